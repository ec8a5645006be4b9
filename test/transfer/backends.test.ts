import * as fs from "node:fs";
import { startStandIn } from "../support/stand-ins";
import { hcpSettings } from "../support/stand-ins/hcp";
import { terraform, tools } from "../support/terraform";
import { dataEntry, stateOf } from "../terraform/root";
import { Stacks, withoutMarkers } from "./stacks";

const settings = JSON.stringify(hcpSettings).slice(1, -1);
const cloud = (stack: string, workspaces: string) =>
  `new lib.CloudBackend(${stack}, { ${settings}, workspaces: ${workspaces} });`;
const pulled = (stacks: Stacks, stack: string) => withoutMarkers(JSON.parse(stacks.run(stack, "state", "pull")));
const DB = { "terraform_data.db": "id-db" };

test.each(tools)("$name takes a stack that is gone from cloud to a local state, and back by restore", async (tool) => {
  const pet = {
    ...dataEntry("name"),
    type: "random_pet",
    provider: `provider["registry.${tool.name === "tofu" ? "opentofu.org" : "terraform.io"}/hashicorp/random"]`,
    instances: [
      { schema_version: 0, attributes: { id: "a-b", keepers: null, length: 2, prefix: null, separator: "-" } },
    ],
  };
  const hcp = await startStandIn("hcp", { old: { state: stateOf(dataEntry("db"), pet) } });
  const stacks = new Stacks({ tool, env: hcp.env });
  const code = (name: string) =>
    stacks.code(
      ["core"],
      `provider(core, "random"); pet(core, "name"); data(core, "db", null);
      new Transfer(core, "t", { fromStack: "main", to: core, fromBackend: { cloud: { ${settings}, workspaces: { name: "${name}" } } } });`,
    );
  expect(code("mistyped").findings()).toEqual(["transfer-source-empty main:"]);
  expect(hcp.takeWrites()).toEqual([]);

  const { backup } = code("old").transfer();
  stacks.expectEmptyPlans("core");
  expect(stacks.transfer().states).toEqual([]);
  stacks.project.json(["restore", backup, "--yes"], 0, hcp.env);
  expect(stacks.ids("core")).toEqual({});
  expect(stacks.transfer(["--dry-run"]).objects).toHaveLength(2);
});

test("workspaces with tags are named for each stack, and a dry run creates none", async () => {
  const hcp = await startStandIn("hcp", {
    "a-prod": { tags: ["a"], state: stateOf(dataEntry("db")) },
    "b-prod": { tags: ["b"] },
  });
  const stacks = new Stacks({ env: hcp.env }).code(
    ["a", "b"],
    `${cloud("a", 'new lib.TaggedCloudWorkspaces(["a"])')} ${cloud("b", 'new lib.TaggedCloudWorkspaces(["b"])')}
    new Transfer(b, "t", { fromStack: a, to: data(b, "db", null) });`,
  );
  const flags = (destination: string) => ["--workspace", "a=a-prod", "--workspace", `b=${destination}`];
  expect(stacks.transfer([...flags("b-new"), "--dry-run"]).states[0]).toMatchObject({
    isNew: true,
    rehearsal: "planned",
  });
  expect(hcp.takeWrites()).toEqual([]);
  stacks.transfer(flags("b-prod"));
  stacks.env.TF_WORKSPACE = "b-prod";
  expect(pulled(stacks, "b")).toEqual(DB);
  stacks.env.TF_WORKSPACE = "a-prod";
  expect(pulled(stacks, "a")).toEqual({});
});

test.each(tools)("$name serves one named workspace at a time, and creates it in the destination", (tool) => {
  const backend = `for (const stack of [a, b]) new lib.LocalBackend(stack, { workspaceDir: __dirname + "/" + stack.node.id });`;
  const stacks = new Stacks({ tool }).code(
    ["a", "b"],
    `${backend} new Transfer(b, "t", { fromStack: a, to: data(b, "db", null) });`,
  );
  const { project } = stacks;
  for (const workspace of ["dev", "prod"])
    project.write(`a/${workspace}/terraform.tfstate`, JSON.stringify(stateOf(dataEntry("db"))));
  const idsAt = (place: string) => withoutMarkers(JSON.parse(project.read(`${place}/terraform.tfstate`)));

  project.write("cdktf.out/stacks/a/.terraform/environment", "prod");
  expect(stacks.transfer([], 2).error).toMatch(
    /a has the workspace prod selected, and b has default|b has the workspace default/,
  );
  stacks.env.TF_WORKSPACE = "prod";
  stacks.transfer(["--dry-run"]);
  expect(fs.existsSync(project.path("b"))).toBe(false);

  stacks.transfer();
  expect([idsAt("a/prod"), idsAt("b/prod"), idsAt("a/dev")]).toEqual([{}, DB, DB]);
  stacks.expectEmptyPlans("a", "b");
  stacks.env.TF_WORKSPACE = "dev";
  stacks.expectStopped("a");
});

test("each object is bound to the provider of its new resource, and keeps all else", () => {
  const stacks = new Stacks({ tool: terraform });
  const required = 'terraform {\n  required_providers {\n    random = { source = "hashicorp/random" }\n  }\n}\n';
  stacks.project.write("modules/names/main.tf", `${required}resource "random_pet" "inner" {}\n`);
  const parts = (stack: string, alias: string, prefix: string) => `
    const own = provider(${stack}, "random", "${alias}"), scope = group(${stack}, "${prefix}");
    const secret = resource(scope, "secret", "random_password", { length: 12 }, { provider: own });
    data(scope, "user", secret.getStringAttribute("result"), { lifecycle: { createBeforeDestroy: true } });
    localModule(scope, "names", "./modules/names").addOverride("providers", { random: "random.${alias}" });`;
  stacks.code(["a"], parts("a", "east", "old")).apply("a");
  const byType = (stack: string) =>
    Object.fromEntries(
      stacks
        .state(stack)
        .resources.flatMap((entry: any) => (entry.name.startsWith("cdktf_") ? [] : [[entry.type, entry]])),
    );
  const before = byType("a");

  stacks
    .code(
      ["a", "b"],
      `${parts("b", "primary", "new")} new Transfer(b, "t", { fromStack: a, fromPath: "old", to: scope });`,
    )
    .transfer();
  const after = byType("b");
  for (const type of ["random_password", "random_pet"]) {
    expect(after[type].provider).toBe(before[type].provider.replace(/\.east$/, ".primary"));
    expect(after[type].instances).toEqual(before[type].instances);
  }
  expect(after.terraform_data.instances).toEqual([
    { ...before.terraform_data.instances[0], dependencies: [`random_password.${after.random_password.name}`] },
  ]);
  stacks.expectEmptyPlans("a", "b");
  // An object that loses its block needs the provider that the state names.
  const marker = stacks.state("b").resources.find(({ name }: any) => name.includes("_transferred_"));
  stacks.code(["b"], `provider(b, "random", "primary");`).run("b", "state", "rm", `terraform_data.${marker.name}`);
  expect(new Set(Object.values(stacks.changes("b")))).toEqual(new Set(["delete"]));
});

test.each(tools.filter(({ name }) => name === "tofu"))("encrypted states stay so, and so does the backup", (tool) => {
  const TF_ENCRYPTION = `
    key_provider "pbkdf2" "key" {
      passphrase = "a passphrase for this test"
      iterations = 200000
    }
    method "aes_gcm" "aes" { keys = key_provider.pbkdf2.key }
    state { method = method.aes_gcm.aes }
    remote_state_data_sources {
      default { method = method.aes_gcm.aes }
    }`;
  const code = (stack: string) =>
    `const to = data(${stack}, "db", "hunter2"); data(a, "reader", to.getStringAttribute("id"));`;
  const stacks = new Stacks({ tool, env: { TF_ENCRYPTION } }).code(["a"], code("a")).apply("a");
  const { backup } = stacks.code(["a", "b"], `${code("b")} new Transfer(b, "t", { fromStack: a, to });`).transfer();
  expect(stacks.text("a") + stacks.text("b") + fs.readFileSync(backup, "utf8")).not.toContain("hunter2");
  stacks.expectEmptyPlans("a", "b");
});
