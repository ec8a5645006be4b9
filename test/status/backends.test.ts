import * as fs from "node:fs";
import { Project } from "../support/project";
import { startStandIn } from "../support/stand-ins";
import { hcpSettings } from "../support/stand-ins/hcp";
import { tools } from "../support/terraform";
import { dataEntry, stateOf } from "../terraform/root";
import { codes, listStates, migrationsOf, table, writeMigration } from "./support";

const holding = (name: string, id = name) => ({ tags: ["app"], state: stateOf(dataEntry(name, { id })) });

/** A stack that has renamed `a` to `b`, with these settings in its `terraform` block. */
function renamed(settings: object, options = {}): Project {
  const project = new Project(options).code(
    `const stack = new lib.TerraformStack(app, "main");
    stack.addOverride("terraform", ${JSON.stringify({ ...settings, backend: { local: null, ...(settings as any).backend } })});
    resource(stack, "b", "terraform_data");`,
    { stack: false },
  );
  writeMigration(project, "0001", "main a b");
  return project;
}

describe.each(tools)("on $name", (tool) => {
  test.each([
    { settings: { cloud: { ...hcpSettings, workspaces: { tags: ["app"] } } }, prefix: "app-" },
    { settings: { backend: { remote: { ...hcpSettings, workspaces: { prefix: "app-" } } } }, prefix: "" },
  ])("a workspace that lags in HCP Terraform keeps a migration (prefix $prefix)", async ({ settings, prefix }) => {
    const hcp = await startStandIn("hcp", { "app-dev": holding("b"), "app-prod": holding("a"), other: {} });
    const project = renamed(settings, { tool, env: { ...hcp.env, TF_WORKSPACE: `${prefix}prod` } });
    // Terraform cannot set up `cloud` with tags until it is told one workspace.
    const env = { ...hcp.env, ...(prefix && { TF_WORKSPACE: "app-dev" }) };

    expect(table(project.json(["status", "--all"], 0, env))).toEqual({
      [`main ${prefix}dev`]: { "0001": "applied" },
      [`main ${prefix}prod`]: { "0001": "pending" },
    });
    project.json(["prune", "--yes"], 0, env);
    expect(migrationsOf(project)).toEqual(["0001"]);
    expect(hcp.takeWrites()).toEqual([]);

    project.synth();
    const run = (...args: string[]) => (project.deployment as any).spawn(args);
    run("init");
    run("apply", "-auto-approve");
    project.json(["prune", "--yes"], 0, env);
    expect(migrationsOf(project)).toEqual([]);
    project.synth();
    run("plan", "-detailed-exitcode");
  });
});

test("a backend that is completed at init is pruned only from the list of its states", async () => {
  const hcp = await startStandIn("hcp", { dev: holding("b"), prod: holding("a"), stage: holding("b", "other") });
  const project = renamed({ backend: { remote: hcpSettings } });
  for (const name of ["dev", "stage", "prod"])
    project.write(`${name}.tfbackend`, `workspaces {\n  name = "${name}"\n}\n`);
  const entry = (name: string) => ({ stack: "main", name, backendConfig: [`${name}.tfbackend`] });
  const dev = ["--backend-config", "dev.tfbackend"];

  for (const flags of [[], dev]) {
    const refused = project.json(["prune", "--yes", ...flags], 1, hcp.env);
    expect(codes(refused)).toEqual(["states-unlisted main"]);
    expect(refused.migrations).toEqual([]);
  }

  listStates(project, entry("dev"), entry("prod"));
  expect(table(project.json(["status"], 0, hcp.env))).toEqual({
    "main dev default": { "0001": "applied" },
    "main prod default": { "0001": "pending" },
  });
  expect(table(project.json(["status", ...dev], 0, hcp.env))).toEqual({ "main default": { "0001": "applied" } });
  // The flag must not redirect each listed state to the one that has passed.
  expect(project.json(["prune", "--yes", ...dev], 0, hcp.env).migrations).toEqual([]);

  listStates(project, entry("dev"), { ...entry("dev"), name: "prod" });
  expect(project.json(["prune", "--yes"], 2, hcp.env).error).toContain('"prod" reaches the same state as "dev"');

  listStates(project, entry("dev"), entry("stage"));
  project.json(["prune", "--yes"], 0, hcp.env);
  expect(migrationsOf(project)).toEqual([]);
  expect(hcp.takeWrites()).toEqual([]);
});

test("a state that the app picks by a variable has to be listed, and is then read with that variable", () => {
  const project = new Project().code(
    `const stack = new lib.TerraformStack(app, "main");
    new lib.LocalBackend(stack, { path: __dirname + "/" + (process.env.STAGE ?? "dev") + ".tfstate" });
    resource(stack, "b", "terraform_data");`,
    { stack: false },
  );
  writeMigration(project, "0001", "main a b");
  project.write("dev.tfstate", JSON.stringify(holding("b").state));
  project.write("qa.tfstate", JSON.stringify(holding("a").state));

  const [finding] = project.json(["prune", "--yes"], 1, { STAGE: "dev" }).findings;
  expect(finding.message).toContain("path holds the value of the variable STAGE");

  // The fix is a file that can be pasted.
  project.write("prod.tfbackend", "");
  project.write("cdktf-migrate.states.json", finding.fix.slice(finding.fix.indexOf("\n")));
  expect(codes(project.json(["prune", "--yes"], 1))).toEqual(["state-empty main (prod), workspace default"]);

  listStates(project, ...["dev", "qa"].map((name) => ({ stack: "main", name, env: { STAGE: name } })));
  expect(project.json(["prune", "--yes"], 0, { STAGE: "dev" }).kept).toMatchObject([
    { reason: "In main (qa), workspace default, it is pending." },
  ]);
});

test("settings that only the last init had are noticed, and an ordinary init is no such sign", () => {
  const project = new Project().deploy(`data(stack, "a");`);
  project.code(`data(stack, "b");`).json(["generate"]);
  project.synth().deployment.apply();
  expect(project.json(["prune", "--dry-run"]).migrations).toHaveLength(1);

  project.deployment.run("init", "-reconfigure", "-backend-config=path=other.tfstate");
  expect(project.json(["prune", "--yes"], 1).findings[0].message).toContain("its last init used another path");
  fs.rmSync(project.path("cdktf.out"), { recursive: true });
  const viaVariable = project.json(["prune", "--yes"], 1, { TF_CLI_ARGS_init: "-backend-config=path=x" });
  expect(codes(viaVariable)).toEqual(["states-unlisted main"]);
  expect(migrationsOf(project)).toEqual(["0001"]);
});

describe("a backend that the app picks by a default or by context", () => {
  const picking = (stage: string, { name = '"main"', context }: { name?: string; context?: object } = {}) => {
    const project = new Project().code(
      `const stage = ${stage};
      const stack = new lib.TerraformStack(app, ${name});
      new lib.LocalBackend(stack, { path: __dirname + "/" + stage + ".tfstate" });
      resource(stack, "b", "terraform_data");`,
      { stack: false },
    );
    project.write("cdktf.json", JSON.stringify({ app: "node main.js", context }));
    writeMigration(project, "0001", "main a b");
    project.write("dev.tfstate", JSON.stringify(holding("b").state));
    project.write("live.tfstate", JSON.stringify(holding("a").state));
    return project;
  };

  test.each([
    [`process.env.STAGE ?? "dev"`, "holds the name of a stage"],
    [`app.node.getContext("target").colour`, "holds a value of the context key target"],
  ])("keeps the migration: %s", (stage, cause) => {
    const project = picking(stage, { context: { target: { colour: "blue" } } });
    const { findings } = project.json(["prune", "--yes"], 1);
    expect(findings).toMatchObject([{ code: "states-unlisted", message: expect.stringContaining(cause) }]);
    expect(migrationsOf(project)).toEqual(["0001"]);
  });

  test("is noticed where the stage is only part of a word in the stack's name", () => {
    const project = picking(`process.env.STAGE ?? "dev"`, { name: '"devices"' });
    writeMigration(project, "0001", "devices a b");
    expect(codes(project.json(["prune", "--yes"], 1))).toEqual(["states-unlisted devices"]);
  });

  test("is read under each context that is listed", () => {
    const project = picking(`app.node.getContext("stage")`, { context: { stage: "dev" } });
    expect(codes(project.json(["prune", "--yes"], 1))).toEqual(["states-unlisted main"]);
    const entry = (name: string) => ({ stack: "main", name, env: { CDKTF_CONTEXT_JSON: `{"stage":"${name}"}` } });
    listStates(project, entry("dev"), entry("live"));
    expect(project.json(["prune", "--yes"]).kept).toMatchObject([
      { reason: "In main (live), workspace default, it is pending." },
    ]);
  });

  test("is not suspected where another stage gives another stack", () => {
    const project = picking(`process.env.STAGE ?? "dev"`, { name: '"web-" + stage' });
    writeMigration(project, "0001", "web-dev a b");
    project.json(["prune", "--yes"]);
    expect(migrationsOf(project)).toEqual([]);
  });
});

test("a declaration stays while the line that makes it serves a stack that lags, or that was not read", () => {
  const project = new Project();
  const code = (stages: string, track = "") =>
    project.code(
      `for (const stage of ${stages}) {
        const stack = new lib.TerraformStack(app, stage);
        new Moved(stack, "rename", { fromPath: "a", to: resource(stack, "b", "terraform_data") });
      }`,
      { stack: false, track },
    );
  const deletable = (...stacks: string[]) =>
    project.json(["prune", "--dry-run", ...stacks]).declarations.map(({ path }: any) => path);
  project.write("terraform.dev.tfstate", JSON.stringify(holding("b").state));
  project.write("terraform.prod.tfstate", JSON.stringify(holding("a").state));

  code(`["dev", "prod"]`);
  expect([deletable(), deletable("dev")]).toEqual([[], []]);
  code(`[process.env.STAGE ?? "dev"]`, `trackMigrations(app, { otherStacks: ["dev", "prod"] })`);
  writeMigration(project, "0001", "prod x y");
  expect(deletable()).toEqual([]);

  listStates(project, ...["dev", "prod"].map((name) => ({ stack: name, name, env: { STAGE: name } })));
  expect(deletable()).toEqual([]);
  project.write("terraform.prod.tfstate", JSON.stringify(holding("b", "other").state));
  expect(deletable()).toEqual(["dev/rename", "prod/rename"]);
});
