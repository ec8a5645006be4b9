// Enough of Azure to sign in and to keep any resource under its id.
import { execFileSync } from "node:child_process";
import * as fs from "node:fs";
import * as path from "node:path";
import { proxyEnv } from "../../../scripts/toolchain";
import { failure, type Json, listen, type Reply, type Request, type Route, type Start } from "./server";

const tenantId = "aaaaaaaa-0000-0000-0000-000000000000";
const clientId = "bbbbbbbb-0000-0000-0000-000000000000";

function describeCloud({ origin }: Request): Reply {
  const authentication = { loginEndpoint: origin, audiences: [origin], tenant: "common", identityProvider: "AAD" };
  const suffixes = { keyVaultDns: "vault.invalid", storage: "storage.invalid" };
  return {
    body: { name: "Loopback", resourceManager: origin, microsoftGraphResourceId: origin, authentication, suffixes },
  };
}

// The provider reads the token's claims and leaves the signature to the server.
function issueToken(): Reply {
  const encode = (part: Json): string => Buffer.from(JSON.stringify(part)).toString("base64url");
  const token = `${encode({ alg: "none" })}.${encode({ tid: tenantId, appid: clientId, oid: clientId })}.`;
  return { body: { token_type: "Bearer", access_token: token, expires_in: 3600 } };
}

function routes(seed: Record<string, Json>): Route[] {
  // Azure compares ids without case.
  const objects = new Map<string, Json>();
  const store = (id: string, body: Json): Reply => {
    const properties = { ...(body.properties as Json), provisioningState: "Succeeded" };
    const object = { ...body, id, name: path.posix.basename(id), properties };
    objects.set(id.toLowerCase(), object);
    return { body: object };
  };
  const read = ({ path: id }: Request): Reply => {
    const body = objects.get(id.toLowerCase());
    return body ? { body } : failure(404, `${id} was not found.`);
  };
  const remove = (request: Request): Reply =>
    objects.delete(request.path.toLowerCase()) ? { body: {} } : read(request);
  for (const [id, body] of Object.entries(seed)) store(id, body);

  const resource = /^\/subscriptions\/[^/]+\/.+/;
  return [
    { method: "GET", pattern: /^\/metadata\/endpoints$/, handle: describeCloud },
    { method: "POST", pattern: /\/oauth2\/v2\.0\/token$/, handle: issueToken },
    { method: "GET", pattern: /^\/subscriptions\/[^/]+\/providers$/, handle: () => ({ body: { value: [] } }) },
    { method: "GET", pattern: resource, handle: read },
    { method: "PUT", pattern: resource, effect: "create", handle: (request) => store(request.path, request.body) },
    { method: "DELETE", pattern: resource, effect: "delete", handle: remove },
  ];
}

export const startAzurerm: Start = async (setup) => {
  // The provider speaks only TLS to its metadata host.
  const cert = path.join(setup.directory, "cert.pem");
  const key = path.join(setup.directory, "key.pem");
  const request = "req -x509 -newkey rsa:2048 -nodes -days 1 -subj /CN=stand-in -addext subjectAltName=IP:127.0.0.1";
  execFileSync("openssl", [...request.split(" "), "-out", cert, "-keyout", key], { stdio: "pipe" });

  const api = await listen(setup, routes(setup.seed), { cert: fs.readFileSync(cert), key: fs.readFileSync(key) });
  const proxy = await listen(setup, []);
  return {
    ...proxyEnv(`http://${proxy}`),
    SSL_CERT_FILE: cert,
    ARM_METADATA_HOSTNAME: api,
    ARM_TENANT_ID: tenantId,
    ARM_CLIENT_ID: clientId,
    ARM_CLIENT_SECRET: "stand-in",
    ARM_USE_CLI: "false",
    ARM_USE_OIDC: "false",
    ARM_USE_MSI: "false",
    ARM_MSI_ENDPOINT: `http://${proxy}/msi`,
    ARM_RESOURCE_PROVIDER_REGISTRATIONS: "none",
  };
};
