// Ways in which the snapshot could come to say less than a state needs.
import * as fs from "node:fs";
import { synthWithoutState } from "../constructs/synth";
import { Project } from "../support/project";
import { applyMigration, changes } from "../support/terraform";

const flags = (question: any): string[] => question.choices.map(({ flag, value }: any) => `--${flag} ${value}`);
const failure = (project: Project, env?: NodeJS.ProcessEnv) => {
  const { status, output } = project.attemptSynth(env);
  expect(status).toBe(1);
  return output;
};
const variable = (type: string, value: unknown) =>
  `new lib.TerraformVariable(stack, "v", { type: "${type}", default: ${JSON.stringify(value)} })`;
const computedCount = `{ count: ${variable("number", 1)}.numberValue }`;
const computedKeys = `{ forEach: lib.TerraformIterator.fromList(${variable("list(string)", ["eu"])}.listValue) }`;

const list = (...items: string[]) => `const n = lib.TerraformCount.of(${items.length});
  data(stack, "all", lib.Fn.element(${JSON.stringify(items)}, n.index), { count: n });`;

test.each([
  { name: "a new head of a list", before: list("xx", "yy"), after: list("ww", "xx", "yy") },
  {
    name: "a reused name",
    before: `data(stack, "a", "database");`,
    after: `data(stack, "b", "database"); data(stack, "a", "cache");`,
  },
])("$name only adds an address, but is not recorded until someone says what happened", ({ before, after }) => {
  const project = new Project().code(before).synth();
  const recorded = project.history();
  expect(failure(project.code(after))).toContain("objects-displaced");
  expect(project.history()).toEqual(recorded);
  const [question] = project.json(["generate"], 1).questions;
  for (const flag of flags(question)) project.json(["generate", "--dry-run", ...flag.split(" ")]);
});

test("a migration that is missing or says something else fails synth, check and generate", () => {
  const other = `data(new lib.TerraformStack(app, "other"), "x");`;
  const project = new Project().code(`data(stack, "a", "database");${other}`).synth();
  const { migration } = project.code(`data(stack, "b", "database");${other}`).json(["generate"]);
  const text = project.read(migration);
  fs.rmSync(project.path(migration));
  expect(failure(project)).toContain(`[migration-missing] ${migration}`);
  for (const command of ["check", "generate"])
    expect(project.json([command], 1).findings).toMatchObject([{ code: "migration-missing" }]);

  const wrong = [text.replace("data.b", "data.bb"), text.replace('"main"', '"other"')];
  for (const edited of [...wrong, text.replace("data.a", "data.aa")]) {
    project.write(migration, edited);
    expect(failure(project)).toContain("[migration-changed]");
  }
  project.write(migration, JSON.stringify(JSON.parse(text.replace('"why":"', '"why":"Checked. '))));
  project.synth({ CI: "true" });

  // As one written by hand, which no snapshot names.
  const snapshot = "migrations/main.snapshot.json";
  project.write(snapshot, project.read(snapshot).replace(/.*"migration".*/, ""));
  for (const edited of wrong) {
    project.write(migration, edited);
    expect(failure(project)).toContain("[dead-move]");
  }
  expect(project.json(["check"], 1).findings).toMatchObject([{ code: "dead-move", address: "terraform_data.a" }]);
});

test("an address that a migration moves to cannot be called undeployed", () => {
  const project = new Project().code(`data(stack, "a", "database");`).synth();
  project.code(`data(stack, "b", "database");`).json(["generate"]);
  expect(project.code("").json(["generate"], 1).questions.flatMap(flags)).not.toContain(
    "--undeployed terraform_data.b",
  );
  expect(project.json(["generate", "--undeployed", "terraform_data.b"], 2).error).toContain("earlier address");
});

test("a state from before a change of count survives a later rename, and prune frees the migrations", () => {
  const app = (suffix: string, step: number) => `
    data(stack, "gains${suffix}", "one", ${step > 0 ? "{ count: 1 }" : "{}"});
    data(stack, "loses${suffix}", "two", ${step > 0 ? "{}" : "{ count: 1 }"});
    data(stack, "toggles${suffix}", "three", ${step === 1 ? "{ count: 1 }" : "{}"});
    data(stack, "computed${suffix}", "four", ${step > 0 ? computedCount : "{}"});`;
  const project = new Project();
  for (const [step, suffix] of ["", "", "", "-v2"].entries()) {
    project.code(app(suffix, step)).json(["generate"]);
    if (step > 1) continue;
    project.synth().deployment.workspace(`at-${step}`);
    project.deployment.apply();
  }
  project.synth({ CI: "true" });
  for (const step of [0, 1]) {
    project.deployment.workspace(`at-${step}`);
    applyMigration(project.deployment);
  }
  project.json(["prune", "--yes"]);
  expect(Object.keys(project.history())).toEqual([".gitattributes", "main.snapshot.json"]);
  project.synth({ CI: "true" });
});

test("computed keys are not saved by a move of another kind of key, nor by a count of 0", () => {
  const project = new Project().deploy(`data(stack, "a", "v", ${computedCount});`);
  const rekey = (key: string) =>
    `new Moved(stack, "m", { to: data(stack, "a", "v", { forEach: each(["eu"]) }), keys: [[${key}, "eu"]] });`;
  project.deployment.removeVersionMarker();
  for (const body of [rekey('"first"'), `data(stack, "a", "v", { count: 0 });`]) {
    synthWithoutState(project.code(body, { track: "" }));
    expect(Object.values(changes(project.deployment.plan()))).toContain("delete");
    expect(failure(project.code(body))).toContain("object-lost");
  }
  const [question] = project.json(["generate"], 1).questions;
  for (const flag of flags(question)) project.json(["generate", "--dry-run", ...flag.split(" ")]);
  const [unsettled] = project.json(["generate", "--forget", "terraform_data.a[0]"], 1).questions;
  expect(unsettled.advice).toContain("give it a new id");
  applyMigration(project.code(rekey("0")).synth().deployment);
});

test("a resource that gains or loses computed keys is offered the move", () => {
  const project = new Project().deploy(`data(stack, "a", "v");`);
  const [question] = project.code(`data(stack, "a", "v", ${computedKeys});`).json(["generate"], 1).questions;
  const offer = 'terraform_data.a=terraform_data.a["<key>"]';
  expect(flags(question)[0]).toBe(`--move ${offer}`);
  expect(project.json(["generate", "--move", offer], 2).error).toContain("in place of <key>");
  project.json(["generate", "--move", offer.replace("<key>", "eu")]);
  applyMigration(project.synth().deployment);

  const [back] = project.code(`data(stack, "a", "v");`).json(["generate"], 1).questions;
  project.json(["generate", ...flags(back)[0]!.replace("<key>", "eu").split(" ")]);
  applyMigration(project.synth().deployment);
});

test("a declaration that is deleted before any apply is missed, even after generate", () => {
  const project = new Project().deploy(`data(stack, "a", "one"); data(stack, "kept", "kept");`);
  const removed = `new Removed(stack, "r", { from: "terraform_data.kept" });`;
  project.code(`new Moved(stack, "m", { fromPath: "a", to: data(stack, "b", "one") });${removed}`).json(["generate"]);
  expect(project.json(["generate"]).snapshots).toEqual([]);
  expect(failure(project.code(`data(stack, "b", "one");`))).toMatch(/terraform_data.a\n[^]*terraform_data.kept\n/);
  expect(failure(project.code(`data(stack, "b", "one"); data(stack, "a", "new");${removed}`))).toContain(
    "address-reused",
  );
  project.code(`data(stack, "b", "one");`).json(["generate", "--forget", "terraform_data.kept"]);
  applyMigration(project.synth({ CI: "true" }).deployment, { "terraform_data.kept": "forget" });
});

test("a Moved or a Reimport can be deleted once the state is past it", () => {
  const project = new Project().deploy(`data(stack, "a", "one"); resource(stack, "c", "terraform_data");`);
  const id = project.deployment.ids()["terraform_data.c"];
  const bare = `const b = data(stack, "b", "one"), d = resource(stack, "d", "terraform_data");`;
  const declared = `${bare} new Moved(stack, "m", { fromPath: "a", to: b }); new Reimport(stack, "r", { fromPath: "c", to: d, id: "${id}" });`;
  project.code(declared).synth();
  expect(failure(project.code(bare))).toContain("earlier address of terraform_data.d");
  project.code(declared).synth().deployment.apply();
  applyMigration(project.code(bare).synth({ CI: "true" }).deployment);

  // Where the state is out of sight, generate settles it with no question.
  fs.rmSync(project.path("terraform.tfstate"));
  failure(project);
  project.json(["generate"]);
  project.synth({ CI: "true" });
});

test("another module under the same call is noticed, and another version of it is not", () => {
  const app = (source: string) => `localModule(stack, "vpc", "${source}");`;
  const project = new Project().code(app("git::https://example.com/acme/vpc.git?ref=v1")).synth();
  project.code(app("git@example.com:acme/vpc.git?ref=v2")).synth();
  expect(failure(project.code(app("acme/dns/google")))).toContain("[module-replaced] main/vpc");
  expect(project.json(["generate"], 1).questions.flatMap(flags)).toEqual(["--keep module.vpc"]);
  project.json(["generate", "--keep", "module.vpc"]);
  project.synth({ CI: "true" });
});

test("a module with its own provider block is pointed to ProviderMove", () => {
  const project = new Project();
  project.write("modules/m/main.tf", `provider "random" {}\nresource "random_pet" "x" {}`);
  project.code(`localModule(stack, "m", "./modules/m");`).synth();
  expect(project.code("").json(["generate"], 1).questions[0].advice).toContain("ProviderMove");
  expect(project.cli(["generate", "--forget", "module.m"]).output).toContain("ProviderMove");
});

test("a name that Terraform refuses is never recorded", () => {
  const project = new Project().code(`data(stack, "2024-logs"); data(stack, "x").overrideLogicalId("a b");`);
  expect(failure(project)).toMatch(/\[invalid-address\] main\/2024-logs[^]*\[invalid-address\] main\/x/);
  for (const command of ["generate", "check"])
    expect(project.json([command], 1).findings[0].code).toBe("invalid-address");
  expect(project.history()).toEqual({});
});
