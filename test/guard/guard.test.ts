import * as fs from "node:fs";
import { frameworks } from "../support/frameworks";
import { Project } from "../support/project";

function losses(project: Project): string[] {
  const { status, output } = project.attemptSynth();
  expect(status).toBe(1);
  return [...output.matchAll(/\[object-lost\].*\n\s*Address: (.*)/g)].map(([, address]) => address!).sort();
}

test.each([
  { framework: frameworks[0], hcl: false },
  { framework: frameworks[1], hcl: true },
])("a rename fails the synth on $framework.name, and leaves nothing to apply", (options) => {
  const other = `data(new lib.TerraformStack(app, "other"), "x");`;
  const project = new Project(options).code(`data(stack, "db", "database");${other}`).synth();
  const before = project.history();
  const { output } = project
    .code(`data(group(stack, "storage"), "db", "database");${other} trackMigrations(app);`, {
      track: "",
      app: "new lib.App({ skipValidation: true })",
    })
    .attemptSynth();
  expect(output).toMatch(
    /main\/db\n\s*Address: terraform_data.db\n.*likely terraform_data.storage_db_\w+ now.*\n.*npx cdktf-migrate generate/,
  );
  const left = fs.readdirSync(project.path("cdktf.out"), { recursive: true, encoding: "utf8" });
  expect(left.filter((file) => /cdk\.tf|manifest/.test(file))).toEqual([]);
  expect(project.history()).toEqual(before);
});

test("edits pass and change nothing; additions are recorded, except in CI, where they fail", () => {
  const project = new Project().code(`data(stack, "a", "one");`);
  expect(project.attemptSynth({ CI: "true" }).output).toMatch(/snapshot-behind[^]*no snapshot/);
  expect(project.history()).toEqual({});
  const first = project.synth().history();
  expect(project.code(`data(stack, "a", "two");`).synth({ CI: "true" }).synth().history()).toEqual(first);

  project.code(`data(stack, "a", "two"); data(stack, "b");`);
  expect(project.attemptSynth({ CI: "1" }).output).toContain("lacks terraform_data.b");
  expect(project.json(["check"], 1).findings).toMatchObject([{ code: "snapshot-behind" }]);
  expect(project.history()).toEqual(first);
  const lines = project.synth().read("migrations/main.snapshot.json").split("\n");
  expect(lines).toEqual(expect.arrayContaining(first["main.snapshot.json"]!.split("\n")));
  expect(losses(project.code(`data(stack, "a", "two");`))).toEqual(["terraform_data.b"]);
});

test("it sees keys, module calls and what local modules hold", () => {
  const project = new Project();
  project.write(
    "modules/m/main.tf",
    `resource "terraform_data" "x" {\n count = 2\n}\nresource "terraform_data" "y" {}\nresource "terraform_data" "old" {}`,
  );
  project
    .code(
      `
      data(stack, "counted", "v", { count: 3 }); data(stack, "listed", "v", { forEach: each(["a", "b"]) });
      data(stack, "mapped", "v", { forEach: each({ a: 1, b: 2 }) }); data(stack, "gains-for-each"); data(stack, "gains-count");
      localModule(stack, "m", "./modules/m"); localModule(stack, "remote", "acme/vpc/google");
      localModule(stack, "looped", "acme/vpc/google", { forEach: each(["a", "b"]) });`,
    )
    .synth();
  project.write(
    "modules/m/main.tf",
    `resource "terraform_data" "x" {\n count = 1\n}\nresource "terraform_data" "new" {}\nmoved {\n from = terraform_data.old\n to = terraform_data.new\n}`,
  );
  project.code(`
    data(stack, "counted", "v", { count: 2 }); data(stack, "listed", "v", { forEach: each(["a"]) });
    data(stack, "mapped", "v", { forEach: each({ b: 2 }) });
    data(stack, "gains-for-each", "v", { forEach: each(["a"]) }); data(stack, "gains-count", "v", { count: 2 });
    localModule(stack, "m", "./modules/m"); localModule(stack, "looped", "acme/vpc/google", { forEach: each(["a"]) });`);
  expect(losses(project)).toEqual([
    'module.looped["b"]',
    "module.m.terraform_data.x[1]",
    "module.m.terraform_data.y",
    "module.remote",
    "terraform_data.counted[2]",
    "terraform_data.gains-for-each",
    'terraform_data.listed["b"]',
    'terraform_data.mapped["a"]',
  ]);
});

test("declarations and built-in moves explain a loss, and wrong ones do not", () => {
  const project = new Project();
  project.write("modules/m/main.tf", `resource "null_resource" "x" {}`);
  project
    .code(
      `
      for (const id of ["a", "b", "c", "d", "e", "f", "taken"]) data(stack, id, id);
      data(stack, "counted", "v", { count: 2 }); localModule(stack, "m", "./modules/m"); localModule(stack, "n", "./modules/m");`,
    )
    .synth();
  const explained = `
    new Moved(stack, "1", { fromPath: "a", to: data(stack, "a2") });
    data(stack, "b2").moveFromId("terraform_data.b");
    new Removed(stack, "2", { from: "terraform_data.c", destroy: true });
    new Reimport(stack, "3", { fromPath: "d", to: data(stack, "d2"), id: "x" });
    const providers = [provider(stack, "null")];
    new ProviderMove(stack, "4", { module: "module.m", providers, remaining: "destroy" });
    new ProviderMove(stack, "5", { module: "module.n", providers, remaining: "forget" });`;
  project.code(`${explained}
    new Moved(stack, "typo", { fromPath: "ee", to: data(stack, "e2") });
    new Moved(stack, "occupied", { fromPath: "f", to: data(stack, "taken") });
    new Moved(stack, "drops-count", { fromPath: "counted", to: data(stack, "single") });`);
  expect(losses(project)).toEqual(["terraform_data.counted[1]", "terraform_data.e", "terraform_data.f"]);
  const rest = `for (const id of ["e", "f", "taken"]) data(stack, id, id); data(stack, "counted", "v", { count: 2 });`;
  project
    .code(explained + rest)
    .synth()
    .synth({ CI: "true" });
  project.json(["check"]);

  // The address that the declaration led to is guarded too.
  expect(losses(project.code(explained.replace('"a2"', '"a3"') + rest))).toEqual(["terraform_data.a2"]);
});

test("two ids that collide fail the synth", () => {
  const project = new Project().code(`
    data(stack, "a.b"); data(stack, "ab"); new lib.TerraformStack(group(app, "team"), "main");`);
  const { output } = project.attemptSynth();
  expect(output).toMatch(/\[id-collision\] main\/ab\n.*terraform_data.ab\n.*main\/a\.b/);
  expect(output).toContain("[id-collision] team/main");
  expect(project.json(["generate"], 1).findings).toHaveLength(2);
});

test("a vanished stack fails, unless it belongs to another environment", () => {
  const body = `data(new lib.TerraformStack(app, process.env.STAGE + "-db"), "db", process.env.STAGE);`;
  const project = new Project().code(body, { stack: false }).synth({ STAGE: "dev" });
  expect(project.attemptSynth({ STAGE: "prod" }).output).toContain("[stack-lost] dev-db");

  project.code(body, {
    stack: false,
    track: `trackMigrations(app, { otherStacks: [process.env.STAGE === "dev" ? /^prod-/ : "dev-db"] })`,
  });
  project.synth({ STAGE: "prod" }).synth({ STAGE: "dev", CI: "true" });
  expect(project.json(["generate"], 0, { STAGE: "dev" }).snapshots).toEqual([]);

  project.code(body, { stack: false, track: `trackMigrations(app, { directory: "migrations/" + process.env.STAGE })` });
  project.synth({ STAGE: "prod" }).synth({ STAGE: "dev" }).json(["check"], 0, { STAGE: "prod" });

  project.code("", { stack: false }).json(["generate", "--forget", "dev-db:", "--forget", "prod-db:"]);
  project.synth({ CI: "true" });
});

test("the commands synthesize into a folder of their own, even where the app sets one, and remove it", () => {
  const project = new Project()
    .code(`data(stack, "a", "database");`, { app: `new lib.App({ outdir: "out" })` })
    .synth();
  const [stackFile, listing] = [project.read("out/stacks/main/cdk.tf.json"), fs.readdirSync(project.directory)];
  project.code(`data(stack, "b", "database");`, { app: `new lib.App({ outdir: "out" })` }).json(["check"], 1);
  expect(project.read("out/stacks/main/cdk.tf.json")).toBe(stackFile);
  expect(fs.readdirSync(project.directory)).toEqual(listing);
});

test("an app and its snapshot go from cdktf to cdktn with no move", () => {
  const body = `data(group(stack, "storage"), "db", "database");`;
  const [before, after] = frameworks.map((framework) => new Project({ framework }).code(body)) as [Project, Project];
  fs.cpSync(before.synth().path("migrations"), after.path("migrations"), { recursive: true });
  expect(after.synth({ CI: "true" }).json(["generate"])).toMatchObject({ decisions: [], snapshots: [] });
});
