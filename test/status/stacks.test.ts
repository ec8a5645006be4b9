import * as fs from "node:fs";
import { prune } from "../../lib/commands";
import { Project } from "../support/project";
import { dataEntry, stateOf } from "../terraform/root";
import { codes, kept, listStates, migrationsOf, short, table, writeMigration } from "./support";

/** Stacks with the default backend, each with resources of these names. */
function appOf(stacks: Record<string, string>, track?: string): Project {
  const body = `for (const [name, ids] of Object.entries(${JSON.stringify(stacks)})) {
    if (name.startsWith("prod-") !== (process.env.STAGE === "prod")) continue;
    const stack = new lib.TerraformStack(app, name);
    for (const id of ids.split(" ")) resource(stack, id, "terraform_data");
  }`;
  return new Project().code(body, { stack: false, track });
}

function store(project: Project, stack: string, names: string, workspace?: string): void {
  const file = workspace
    ? `cdktf.out/stacks/${stack}/terraform.tfstate.d/${workspace}/terraform.tfstate`
    : `terraform.${stack}.tfstate`;
  const entries = (names.match(/\S+/g) ?? []).map((name) => dataEntry(name, { id: `${stack} ${name}` }));
  project.write(file, JSON.stringify(stateOf(...entries)));
}

test("a migration of several stacks waits for all of them, and holds back the later ones of each", () => {
  const project = appOf({ net: "c", db: "y", web: "q" });
  writeMigration(project, "0001", "net a b", "db x y");
  writeMigration(project, "0002", "net b c");
  writeMigration(project, "0003", "web p q");
  store(project, "net", "c");
  store(project, "db", "x");
  store(project, "web", "q");

  const result = project.json(["prune", "--yes"]);
  expect(migrationsOf(project)).toEqual(["0001", "0002"]);
  expect(kept(result)["0002"]).toBe("It follows migrations/0001-change.json, which stays.");

  store(project, "db", "y");
  expect(kept(project.json(["prune", "net", "--yes"]))["0001"]).toBe("The stack db was not named.");
  project.json(["prune", "--yes"]);
  expect(migrationsOf(project)).toEqual([]);
});

test("the migrations of a renamed stack are judged by its state, and those of a dropped one by none", () => {
  const project = appOf({ core: "b" });
  writeMigration(project, "0001", "main a b", "gone x y");
  writeMigration(project, "0002", { stack: "core", action: "rename-stack", fromStack: "main" });
  writeMigration(project, "0003", { stack: "gone", action: "drop-stack" });
  store(project, "core", "a");
  expect(table(project.json(["status"]))).toEqual({ "core default": { "0001": "pending", "0002": "applied" } });
  expect(project.json(["prune", "--yes"]).migrations).toEqual([]);

  store(project, "core", "b");
  expect(project.json(["prune", "--yes"]).migrations.map(short)).toEqual(["0001", "0002", "0003"]);
});

test("the migrations of another environment's stack stay until its state is listed and read", () => {
  const project = appOf({ "dev-net": "b", "prod-net": "b" }, "trackMigrations(app, { otherStacks: [/-net$/] })");
  writeMigration(project, "0001", "dev-net a b");
  writeMigration(project, "0002", "prod-net a b");
  for (const stack of ["dev-net", "prod-net"]) store(project, stack, "b");

  // The variable is in the state's path only as a part of the stack's name, so it hides no state.
  expect(kept(project.json(["prune", "--yes"], 0, { STAGE: "dev" }))["0002"]).toContain("prod-net is not in this app");
  expect(migrationsOf(project)).toEqual(["0002"]);

  listStates(project, { stack: "prod-net", name: "prod" });
  expect(project.json(["prune", "--yes"], 2).error).toContain('The app has no stack "prod-net"');
  listStates(project, { stack: "prod-net", name: "prod", env: { STAGE: "prod" } });
  project.json(["prune", "--yes"]);
  expect(migrationsOf(project)).toEqual([]);
});

test("an empty or unreadable state blocks its stack", () => {
  const project = appOf({ main: "b" });
  writeMigration(project, "0001", "main a b");
  expect(codes(project.json(["prune", "--yes"], 1))).toEqual(["state-empty main, workspace default"]);

  store(project, "main", "b");
  store(project, "main", "", "sandbox");
  expect(table(project.json(["status"]))["main sandbox"]).toEqual({ "0001": "not applicable" });
  expect(codes(project.json(["prune", "--yes"], 1))).toEqual(["state-empty main, workspace sandbox"]);

  listStates(project, { stack: "main", name: "all", emptyWorkspaces: ["sandbox"] });
  project.write("cdktf.out/stacks/main/terraform.tfstate.d/prod/terraform.tfstate", '{"version": 4, "resources": [');
  const status = project.json(["status"], 2);
  expect(codes(status)).toEqual(["state-unreadable main (all), workspace prod"]);
  expect(status.states).toHaveLength(2);
  project.json(["prune", "--yes"], 2);
  expect(migrationsOf(project)).toEqual(["0001"]);

  store(project, "main", "b", "prod");
  project.json(["prune", "--yes"]);
  expect(migrationsOf(project)).toEqual([]);
});

test("it names the states and asks before it deletes, and leaves nothing behind", async () => {
  const project = appOf({ main: "b" });
  writeMigration(project, "0001", "main a b");
  store(project, "main", "b");
  const files = fs.readdirSync(project.directory);

  const { status, output } = project.cli(["prune"]);
  expect(status).toBe(1);
  expect(output).toContain("main, workspace default: 1 object, local backend\n      path=terraform.main.tfstate\n");
  expect(output).toContain("Nothing was written. To go ahead, run it again with --yes");
  expect(project.json(["prune", "--yes", "--dry-run"]).approval).toBe("dry-run");

  const { tool } = project.deployment;
  const options = { cwd: project.directory, env: { ...tool.env, TERRAFORM_BINARY_NAME: tool.binary } as any };
  const confirm = jest.fn().mockResolvedValueOnce(false).mockResolvedValueOnce(true);
  expect(await prune({ ...options, confirm })).toMatchObject({ ok: false, approval: "declined" });
  expect(confirm.mock.calls[0][0].states).toMatchObject([{ stack: "main", workspace: "default" }]);
  expect(migrationsOf(project)).toEqual(["0001"]);
  expect(await prune({ ...options, confirm })).toMatchObject({ ok: true, approval: "approved" });
  expect(migrationsOf(project)).toEqual([]);
  expect(fs.readdirSync(project.directory)).toEqual(files);
});
