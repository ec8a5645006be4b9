import * as fs from "node:fs";
import { dataEntry, stateOf } from "../terraform/root";
import { Stacks } from "../transfer/stacks";
import { codes, kept, listStates, migrationsOf, table } from "./support";

class TrackedStacks extends Stacks {
  /** Writes the app, which tracks migrations, and does not synthesize it. */
  edit(names: string[], body: string): this {
    const stacks = names.map((name) => `const ${name} = new lib.TerraformStack(app, "${name}");`);
    this.project.code([...stacks, body].join("\n"), { stack: false });
    return this;
  }

  deploy(...stacks: string[]): this {
    this.project.synth();
    return this.apply(...stacks);
  }

  /** Asserts that the guard passes, and that each plan deletes markers at most. */
  expectClean(...stacks: string[]): void {
    this.project.synth({ CI: "true" });
    for (const stack of stacks) {
      const others = Object.entries(this.changes(stack)).filter(([address]) => !address.includes(".cdktf_migrate_"));
      expect(others).toEqual([]);
    }
  }
}

const both = (name: string, status: string) => ({
  "old default": { [name]: status },
  "fresh default": { [name]: status },
});

test("a generated transfer is pending, half done and applied, and is pruned once both states have passed it", () => {
  const app = new TrackedStacks();
  const { project } = app;
  const reader = (stack: string, id: string) =>
    `data(old, "reader", data(${stack}, "${id}", "the database").getStringAttribute("id"));`;
  app.edit(["old"], reader("old", "a")).deploy("old");
  const id = app.ids("old")["terraform_data.a"];
  // The state never gets to apply this rename.
  app.edit(["old"], reader("old", "db")).project.json(["generate"]);
  app.edit(["old", "fresh"], reader("fresh", "db"));
  project.json(["generate", "--move", "old:terraform_data.db=fresh:terraform_data.db"]);

  const pending = project.json(["status"]);
  expect(table(pending)).toEqual({
    "old default": { "0001": "pending", "0002": "pending" },
    "fresh default": { "0002": "pending" },
  });
  expect(pending.states.map(({ migrations }: any) => migrations.at(-1))).toEqual(
    expect.arrayContaining([expect.objectContaining({ pending: ["terraform_data.a"], needsTransfer: true })]),
  );

  // As if the command had been cut off between its two pushes.
  const before = app.text("old");
  app.transfer();
  fs.writeFileSync(app.stateFile("old"), before);
  const halfDone = project.json(["status"], 1);
  expect(table(halfDone)["fresh default"]).toEqual({ "0002": "half done" });
  expect(codes(halfDone)).toEqual(["transfer-half-done old, workspace default", "owned-twice old, workspace default"]);
  expect(project.json(["prune", "--yes"]).migrations).toEqual([]);

  app.transfer();
  expect(table(project.json(["status"]))["old default"]).toMatchObject({ "0002": "applied" });
  expect(kept(project.json(["prune", "fresh", "--yes"]))["0002"]).toBe("The stack old was not named.");
  app.deploy("fresh", "old");
  project.json(["prune", "--yes"]);
  expect(migrationsOf(project)).toEqual([]);
  app.expectClean("old", "fresh");
  expect(project.json(["status"]).findings).toEqual([]);
  expect(project.json(["verify", "--strict"]).ok).toBe(true);
  app.apply("fresh", "old").expectEmptyPlans("fresh", "old");
  expect(app.ids("fresh")).toEqual({ "terraform_data.db": id });
});

test("a transfer with an id can go once one stack has imported and the other has forgotten", () => {
  const app = new TrackedStacks();
  const { project } = app;
  const providers = `provider(old, "random"); provider(fresh, "random");`;
  const port = (stack: string) => `resource(${stack}, "port", "random_integer", { min: 1, max: 9 })`;
  app.edit(["old", "fresh"], providers + port("old")).deploy("old");
  const id = `${app.ids("old")["random_integer.port"]},1,9`;
  app.edit(
    ["old", "fresh"],
    `${providers} new Transfer(fresh, "take", { fromStack: old, to: ${port("fresh")}, id: "${id}" });`,
  );
  expect(table(project.json(["status"]))).toEqual(both("fresh/take", "pending"));

  const halfDone = app.deploy("fresh").project.json(["status"], 1);
  expect(table(halfDone)).toEqual(both("fresh/take", "half done"));
  expect(halfDone.findings).toMatchObject([
    { code: "owned-twice", address: "random_integer.port", fix: expect.stringContaining("Deploy old") },
  ]);
  expect(kept(project.json(["prune"]))).toEqual({ "fresh/take": "In old, workspace default, it is pending." });
  expect(table(app.deploy("old").project.json(["status"]))).toEqual(both("fresh/take", "applied"));

  // In another workspace the source has let go, and the destination does not exist yet.
  const workspace = "cdktf.out/stacks/old/terraform.tfstate.d/prod";
  project.write(`${workspace}/terraform.tfstate`, app.text("old"));
  expect(kept(project.json(["prune"]))["fresh/take"]).toContain("to have taken over from old, workspace prod");
  fs.rmSync(project.path(workspace), { recursive: true });

  expect(project.json(["prune", "--yes"]).declarations).toEqual([{ path: "fresh/take" }]);
  app.edit(["old", "fresh"], providers + port("fresh")).expectClean("old", "fresh");
});

test("the transfer out of a stack that is gone stays while any workspace of that stack has objects", () => {
  const app = new TrackedStacks();
  const { project } = app;
  app.edit(["old"], `data(old, "a");`).deploy("old");
  const ids = app.ids("old");
  const fromBackend = { local: { path: app.stateFile("old"), workspace_dir: project.path("old") } };
  project.write("old/prod/terraform.tfstate", JSON.stringify(stateOf(dataEntry("a"))));
  const rename = `new Transfer(fresh, "rename", { fromStack: "old", fromBackend: ${JSON.stringify(fromBackend)}, to: fresh });`;
  app.edit(["fresh"], `data(fresh, "a"); ${rename}`);
  expect(project.cli(["status"])).toMatchObject({
    status: 0,
    stdout: expect.stringMatching(/no longer has this stack[^]*Run "npx cdktf-migrate transfer"/),
  });

  app.transfer();
  expect(table(project.json(["status"]))).toEqual({
    ...both("fresh/rename", "applied"),
    "old prod": { "fresh/rename": "pending" },
  });
  expect(kept(project.json(["prune", "--yes"]))).toEqual({ "fresh/rename": "In old, workspace prod, it is pending." });

  project.write("old/prod/terraform.tfstate", "{");
  const [{ fix }] = project.json(["prune", "--yes"], 2).findings;
  listStates(project, JSON.parse(/\{.*\}/.exec(fix)![0]));
  expect(project.json(["prune", "--yes"]).declarations).toMatchObject([{ path: "fresh/rename" }]);
  expect(Object.keys(project.history())).not.toContain("old.snapshot.json");

  app.edit(["fresh"], `data(fresh, "a");`).expectClean("fresh");
  expect(app.ids("fresh")).toEqual(ids);
  // The guard knows the object in its new place.
  expect(app.edit(["fresh"], "").project.attemptSynth().output).toContain("object-lost");
});

test("a declared transfer that generate has recorded is as far along as its migration", () => {
  const app = new TrackedStacks();
  app.edit(["old"], `data(old, "a", null); data(old, "b", null);`).project.synth();
  fs.writeFileSync(app.stateFile("old"), JSON.stringify(stateOf(dataEntry("a"), dataEntry("b"))));
  app.edit(
    ["old", "fresh"],
    `new Transfer(fresh, "state", { fromStack: old, to: data(fresh, "a", null) });
    new Transfer(fresh, "import", { fromStack: old, to: data(fresh, "b", null), id: "id-b" });`,
  );
  app.project.json(["generate"]);
  const all = { "0001": "pending", "fresh/state": "pending", "fresh/import": "pending" };
  expect(table(app.project.json(["status"]))).toEqual({ "old default": all, "fresh default": all });
});

test("a generated rename of a stack is pruned with all that the old stack recorded", () => {
  const app = new TrackedStacks();
  const { project } = app;
  app.edit(["old"], `data(old, "a", "one");`).deploy("old");
  app.edit(["old"], `data(old, "b", "one");`).project.json(["generate"]);
  app.edit(["fresh"], `data(fresh, "b", "one");`).project.json(["generate", "--move", "old:=fresh:"]);
  expect(project.json(["prune", "--yes"], 1).migrations).toEqual([]);
  app.transfer();
  project.json(["prune", "--yes"]);
  expect(migrationsOf(project)).toEqual([]);
  app.expectClean("fresh");
});

test("a shift is pending until what it displaced is destroyed, and its objects are no loss", () => {
  const app = new TrackedStacks();
  const { project } = app;
  const list = (items: string) =>
    `const list = data(main, "list", '\${${items}[count.index]}', { count: ${items}.length });`;
  app.edit(["main"], list('["x", "y", "z"]')).deploy("main");
  app.edit(
    ["main"],
    `${list('["y", "z"]')} new Transfer(main, "shift", { to: list, keys: [[1, 0], [2, 1]], displaced: "destroy" });`,
  );
  const migration = () => project.json(["status"]).states[0].migrations[0];
  expect(migration()).toMatchObject({ status: "pending", needsTransfer: true });
  app.transfer();
  expect(migration()).toMatchObject({ status: "pending", pending: [expect.stringContaining("list_destroyed_")] });

  app.deploy("main");
  expect(project.json(["prune", "--yes"]).declarations).toMatchObject([{ path: "main/shift" }]);
  app.edit(["main"], list('["y", "z"]')).expectClean("main");
});

test("an object that two stacks own is reported, and two objects of one name are not", () => {
  const app = new TrackedStacks();
  const arn = (account: number) => `arn:aws:iam::11111111111${account}:role/admin`;
  const entries = (account: number): [string, object][] => [
    ["aws_vpc", { id: "vpc-0a1b2c3d4e5f60718" }],
    ["aws_iam_role", { id: "admin", arn: arn(account) }],
    ["aws_iam_role_policy", { id: "admin:read" }],
    ["aws_s3_bucket", { id: "logs", arn: "arn:aws:s3:::logs" }],
    ["azurerm_resource_group", { id: `/subscriptions/1/${account ? "resourcegroups" : "resourceGroups"}/app` }],
    ["google_compute_network", { id: "n", self_link: `https://example.com/v${account}/projects/p/networks/n` }],
    ["google_sql_database_instance", { id: "db", self_link: `https://example.com/v1/projects/p${account}/db` }],
    ["helm_release", { id: "ingress" }],
    ["random_integer", { id: "7" }],
    ["random_password", { id: "none" }],
    ["random_pet", { id: "calm-owl", length: 2 }],
    ["random_string", { id: "hunter2hunter2" }],
    ["tfe_workspace", { id: "ws-Ab3dEf6hIj9kLm2n" }],
  ];
  const declare = entries(0).map(
    ([type]) => `resource(group(stack, "${type}"), "x", "${type}").overrideLogicalId("x");`,
  );
  app.edit(["dev", "prod"], `for (const stack of [dev, prod]) { ${declare.join("\n")} }`);
  for (const [account, stack] of ["dev", "prod"].entries()) {
    const resources = entries(account).map(([type, attributes]) => ({ ...dataEntry("x", attributes), type }));
    fs.writeFileSync(app.stateFile(stack), JSON.stringify(stateOf(...resources)));
  }
  const result = app.project.json(["status"], 1);
  const shared =
    "aws_s3_bucket aws_vpc azurerm_resource_group google_compute_network random_pet random_string tfe_workspace";
  expect(result.findings).toMatchObject(
    shared.split(" ").map((type) => ({ code: "owned-twice", address: `${type}.x` })),
  );
  expect(JSON.stringify(result)).not.toContain("hunter2");
});
