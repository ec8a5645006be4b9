import * as fs from "node:fs";
import { FaultyTool } from "../support/faults";
import { startStandIn } from "../support/stand-ins";
import { hcpSettings } from "../support/stand-ins/hcp";
import { oldestTerraform, terraform, tools } from "../support/tools";
import { dataEntry, dataResources, Root, stateOf } from "../terraform/root";
import { withPostgres } from "./postgres";
import { fixRoot } from "./support";

const stale = stateOf(dataEntry("a", { bogus: "hunter2" }));
const tofu = tools.filter(({ name }) => name === "tofu");

function expectRepair(root: Root, args: string[] = []): void {
  expect(() => root.run("show", "-json")).toThrow('unsupported attribute "bogus"');
  expect(fixRoot(root, args)).toMatchObject({ status: 0, output: expect.stringContaining("1 repair written") });
  expect(JSON.parse(root.run("show", "-json")).values.root_module.resources).toMatchObject([
    { values: { id: "id-a" } },
  ]);
}

test.each([
  { backend: "cloud", tool: oldestTerraform },
  { backend: "remote", tool: terraform },
  ...tofu.map((tool) => ({ backend: "cloud", tool })),
])("a named workspace behind $backend, on $tool.name", async ({ backend, tool }) => {
  const tags = ["app"];
  const hcp = await startStandIn("hcp", { "app-prod": { tags, state: stale }, "app-qa": { tags, state: stale } });
  const settings =
    backend === "cloud"
      ? { cloud: { ...hcpSettings, workspaces: { tags } } }
      : { backend: { remote: { ...hcpSettings, workspaces: { prefix: "app-" } } } };
  const env = { ...hcp.env, TF_WORKSPACE: backend === "cloud" ? "app-prod" : "prod" };
  const root = new Root(tool, { ...dataResources("a"), terraform: settings }, env);
  root.run("init");
  expectRepair(root);
  expect(new Set(hcp.takeWrites())).toEqual(new Set(["create /api/v2/workspaces/ws-app-prod/state-versions"]));
});

test.each(tools)("on $name, a directory that has had its init gets another only if it needs one", (tool) => {
  const backendAt = (path: string) => ({ terraform: { backend: { local: { path } } } });
  const root = new Root(tool, { ...dataResources("a"), ...backendAt("own.tfstate") });
  root.write("own.tfstate", JSON.stringify(stateOf(dataEntry("a"))));
  root.run("init");
  const counter = new FaultyTool(tool);
  expect(fixRoot(root, [], counter.env).status).toBe(0);
  expect(counter.calls().sort()).toEqual(["providers schema", "state pull"]);

  root.configure({ resource: { random_pet: { a: {} } }, ...backendAt("own.tfstate") });
  expect(fixRoot(root, [], counter.env).status).toBe(0);
  expect(counter.calls()).toContain("init");

  root.configure({ ...dataResources("a"), ...backendAt("other.tfstate") });
  expect(fixRoot(root)).toMatchObject({ status: 2, output: expect.stringContaining("Run init in") });
});

test("pg, on a real PostgreSQL, with a named workspace and --backend-config", () =>
  withPostgres((url) => {
    for (const tool of tools) {
      const settings = [`conn_str=${url}`, `schema_name=${tool.name}`];
      const root = new Root(tool, { ...dataResources("a"), terraform: { backend: { pg: {} } } });
      root.run("init", ...settings.map((setting) => `-backend-config=${setting}`));
      root.run("workspace", "new", "prod");
      root.run("state", "push", "-force", root.write("../stale.json", JSON.stringify(stale)));
      expectRepair(root, tool === terraform ? settings.flatMap((setting) => ["--backend-config", setting]) : []);
      expect(root.run("workspace", "list").match(/\w+/g)).toEqual(["default", "prod"]);
    }
  }));

test.each(tofu)("encrypted state is in clear nowhere, on $name", (tool) => {
  const TF_ENCRYPTION = `
    key_provider "pbkdf2" "key" {
      passphrase = "a passphrase for this test"
      iterations = 200000
    }
    method "aes_gcm" "method" { keys = key_provider.pbkdf2.key }
    state { method = method.aes_gcm.method }`;
  const root = new Root(tool, dataResources("a"), { TF_ENCRYPTION });
  root.run("state", "push", root.write("../stale.json", JSON.stringify(stale)));
  expectRepair(root);

  const files = fs
    .readdirSync(root.directory, { recursive: true, withFileTypes: true })
    .filter((entry) => entry.isFile());
  const texts = files.map(({ parentPath, name }) => fs.readFileSync(`${parentPath}/${name}`, "utf8"));
  expect(texts.filter((text) => text.includes("encrypted_data")).length).toBeGreaterThanOrEqual(2);
  expect(texts.join()).not.toMatch(/hunter2|id-a/);
  expect(fixRoot(root, [], { TF_ENCRYPTION: "" })).toMatchObject({
    status: 2,
    output: expect.stringMatching(/encrypt/),
  });
});
