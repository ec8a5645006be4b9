import { History } from "../../lib/history/history";
import { omitCredentials, requireNoCredentials } from "../../lib/commands/generate/backend-settings";
import { Project } from "../support/project";

const SECRET = "482913";

test.each<[Record<string, object>, string, string]>([
  [{ http: { address: `http://${SECRET}@host/state` } }, "address", "TF_HTTP_ADDRESS"],
  [{ http: { address: `https://host/state?sig=${SECRET}` } }, "address", "TF_HTTP_ADDRESS"],
  [{ http: { lock_address: `https://host/state#${SECRET}` } }, "lock_address", "TF_HTTP_LOCK_ADDRESS"],
  [{ http: { username: SECRET } }, "username", "TF_HTTP_USERNAME"],
  [{ http: { password: Number(SECRET) } }, "password", "TF_HTTP_PASSWORD"],
  [{ http: { headers: { "X-Door": SECRET } } }, "headers", "--backend-config"],
  [{ pg: { conn_str: `postgres://${SECRET}@host/db` } }, "conn_str", "PG_CONN_STR"],
  [{ pg: { conn_str: `postgres://host/db?sslmode=require&password=${SECRET}` } }, "conn_str", "PG_CONN_STR"],
  [{ pg: { conn_str: `host=db password = '${SECRET}'` } }, "conn_str", "PG_CONN_STR"],
  [{ s3: { bucket: "a", sse_customer_key: SECRET } }, "sse_customer_key", "AWS_SSE_CUSTOMER_KEY"],
  [{ s3: { endpoints: { s3: `https://${SECRET}@host` } } }, "endpoints.s3", "AWS_ENDPOINT_URL_S3"],
  [{ s3: { assume_role: [{ role_arn: "arn", external_id: SECRET }] } }, "assume_role.external_id", "--backend-config"],
  [{ s3: { key: { door: SECRET } } }, "key", "--backend-config"],
  [{ s3: { allowed_account_ids: [[SECRET]] } }, "allowed_account_ids", "--backend-config"],
  [{ gcs: { credentials: SECRET } }, "credentials", "GOOGLE_BACKEND_CREDENTIALS"],
  [{ azurerm: { client_certificate: SECRET } }, "client_certificate", "ARM_CLIENT_CERTIFICATE"],
  [{ consul: { address: `${SECRET}@host:8500` } }, "address", "CONSUL_HTTP_ADDR"],
  [{ kubernetes: { exec: { command: "aws", args: ["get", SECRET] } } }, "exec.args", "--backend-config"],
  [{ kubernetes: { exec: [{ env: { DOOR: SECRET } }] } }, "exec.env", "--backend-config"],
  [{ oss: { access_key: SECRET } }, "access_key", "ALICLOUD_ACCESS_KEY"],
  [{ cos: { secret_id: SECRET } }, "secret_id", "TENCENTCLOUD_SECRET_ID"],
  [{ oci: { private_key: SECRET } }, "private_key", "OCI_private_key"],
  [{ remote: { token: SECRET } }, "token", "TF_TOKEN_<hostname>"],
  [{ cloud: { hostname: `${SECRET}@host` } }, "hostname", "--backend-config"],
  [{ acme: { bucket: SECRET } }, "bucket", "--backend-config"],
  [{ constructor: { toString: SECRET } } as any, "toString", "--backend-config"],
])("%j is refused by the setting's name, and left out of a suggestion", (backend, setting, channel) => {
  const check = () => requireNoCredentials(backend, "--state");
  expect(check).toThrow(new RegExp(`^--state .* Remove "${setting}" from .* ${channel}\\.$`));
  expect(check).not.toThrow(SECRET);
  expect(JSON.stringify(omitCredentials(backend).backend)).not.toContain(SECRET);
});

test.each([
  { local: { path: "C:\\state\\main.tfstate", workspace_dir: "workspaces" } },
  { s3: { bucket: "secrets", key: "keys/main", encrypt: true, assume_role: [{ role_arn: "arn:aws:iam::1:role/a" }] } },
  { s3: { endpoints: { s3: "http://[::1]:9000" }, shared_credentials_files: ["~/.aws/credentials"], max_retries: 3 } },
  { gcs: { bucket: "acme", prefix: "main", kms_encryption_key: "projects/a/locations/b/keyRings/c/cryptoKeys/d" } },
  { azurerm: { storage_account_name: "a", container_name: "b", key: "main.tfstate", use_oidc: true } },
  { http: { address: "https://gitlab.example.com/api/v4/projects/7/terraform/state/main", lock_method: "POST" } },
  { pg: { conn_str: "postgres://db.example.com:5432/state?sslmode=require", schema_name: "main" } },
  { pg: { conn_str: "host=db dbname=state" } },
  { consul: { address: "consul.example.com:8500", path: "state/main" } },
  { kubernetes: { secret_suffix: "main", labels: { team: "shop" } } },
  { oci: { bucket: "a", namespace: "b", key: "main" } },
  { remote: { organization: "acme", workspaces: [{ prefix: "main-" }] } },
  { cloud: { hostname: "localhost:8443", organization: "acme", workspaces: { tags: ["main"] } } },
  { cloud: { organization: "acme", workspaces: { tags: { stack: "main" } } } },
])("%j is recorded whole", (backend) => {
  expect(omitCredentials(backend)).toEqual({ backend, omitted: [] });
});

test("generate records a backend only without its token, and a migration that has one still opens", () => {
  const project = new Project().code(`data(stack, "db");`).synth();
  const history = project.history();
  const writeCode = (declaration: string) =>
    project.code(`const core = new lib.TerraformStack(app, "core"); data(core, "db"); ${declaration}`, {
      stack: false,
    });
  const getTransfer = (backend: object) =>
    `new Transfer(core, "t", { fromStack: "main", to: core, fromBackend: ${JSON.stringify(backend)} });`;
  const withToken = { http: { address: `http://${SECRET}@127.0.0.1/state` } };
  for (const { status, output } of [
    writeCode(getTransfer(withToken)).cli(["generate"]),
    writeCode("").cli(["generate", "--state", `main:=${JSON.stringify(withToken)}`]),
  ]) {
    expect(status).toBe(2);
    expect(output).toContain("TF_HTTP_ADDRESS");
    expect(output).not.toContain(SECRET);
  }
  expect(project.history()).toEqual(history);

  const { migration } = writeCode(getTransfer({ http: { address: "http://127.0.0.1/state" } })).json(["generate"]);
  project.write(migration, project.read(migration).replace("127.0.0.1", `${SECRET}@127.0.0.1`));
  expect(new History(project.path("migrations")).migrations[0]!.statements.at(-1)).toMatchObject({
    backend: withToken,
  });
  writeCode("").synth({ CI: "true" });
});
