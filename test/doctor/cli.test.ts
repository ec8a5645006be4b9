import * as fs from "node:fs";
import { setTimeout } from "node:timers/promises";
import { FaultyTool, KILL } from "../support/faults";
import { frameworks } from "../support/frameworks";
import { Project } from "../support/project";
import { changes, expectEmpty } from "../support/terraform";
import { terraform, tools } from "../support/tools";
import { dataEntry, Root, stateOf } from "../terraform/root";
import { editState, fixRoot, listed } from "./support";

const options = { track: "" };
const random = `provider(stack, "random");`;
const fix = ["doctor", "--fix", "--yes"];

test("a stale attribute is named, previewed, backed up and dropped, and pending moves stay pending", () => {
  const project = new Project().deploy(`${random} resource(stack, "old", "random_password", { length: 20 });`, options);
  const { deployment } = project;
  const healthy = deployment.state().resources;
  editState(project, ({ old }) => Object.assign(old.instances[0].attributes, { bogus: "s3cret", special: 1 }));
  project.code(
    `${random} new Moved(stack, "m", { fromPath: "old", to: resource(stack, "new", "random_password", { length: 20 }) });`,
    options,
  );
  const broken = project.read("terraform.tfstate");
  expect(() => deployment.run("show", "-json")).toThrow("Failed to marshal state");

  const found = project.cli(["doctor"]);
  const unasked = project.cli(["doctor", "--fix"]);
  const dry = project.cli([...fix, "--dry-run", "--format", "markdown"]);
  expect([found.status, unasked.status, dry.status]).toEqual([1, 1, 0]);
  expect(found.output).toMatch(/\[attribute-unknown\] random_password.old at main\n.*State holds bogus \(string\)/);
  expect(unasked.output).toMatch(/convert special from number 1 to true\n +drop bogus[^]*Nothing was written/);
  for (const { output } of [found, unasked, dry]) {
    for (const secret of ["s3cret", healthy[0].instances[0].attributes.result]) expect(output).not.toContain(secret);
  }
  expect(project.read("terraform.tfstate")).toBe(broken);
  expect(fs.existsSync(project.path(".cdktf-migrate"))).toBe(false);

  const { backup } = project.json(fix);
  expect(deployment.state().resources).toEqual(healthy);
  expect(fs.statSync(backup).mode & 0o777).toBe(0o600);
  deployment.run("show", "-json");

  const repaired = project.read("terraform.tfstate");
  expect(project.json(fix)).toEqual({ ok: true, states: expect.anything(), findings: [], repairs: [], remarks: [] });
  expect(project.read("terraform.tfstate")).toBe(repaired);
  project.json(["restore", backup, "--yes"]);
  expect(deployment.state().resources).toEqual(JSON.parse(broken).resources);
});

test("a password under a former name is kept until the StateRepair that doctor prints renames or drops it", () => {
  const body = `${random} resource(stack, "db", "random_password", { length: 20 });`;
  const project = new Project().deploy(body, options);
  const { deployment } = project;
  const healthy = deployment.state().resources;
  const password = healthy[0].instances[0].attributes.result;
  editState(project, ({ db }) => Object.assign(db.instances[0].attributes, { password, result: null }));
  const broken = project.read("terraform.tfstate");

  const { status, output } = project.cli(fix);
  expect([status, project.read("terraform.tfstate")]).toEqual([1, broken]);
  expect(output).not.toContain(password);
  const [rename, drop] = output.replaceAll("(this", "(stack").match(/new StateRepair.*/g)!;

  // Control: no plan shows the loss, so only the refusal prevents it.
  project.code(body + drop, options).json(fix);
  expect(project.read("terraform.tfstate")).not.toContain(password);
  expect(changes(deployment.plan())).toEqual({});

  // An object that is about to be transferred needs its values too.
  project.write("terraform.tfstate", broken);
  project.code(
    `${random} const other = new lib.TerraformStack(app, "other"); provider(other, "random");
     new Transfer(other, "t", { fromStack: stack, to: resource(other, "db", "random_password", { length: 20 }) });`,
    options,
  );
  expect(listed(project.json(fix, 1).findings)).toEqual(["attribute-unknown random_password.db password"]);

  project.code(body + rename, options).json(fix);
  expect(deployment.state().resources).toEqual(healthy);
  expectEmpty(deployment.plan());
});

test("a higher schema version stops its own stack, and no other", () => {
  const project = new Project().deploy(`data(stack, "a");`, options);
  editState(project, ({ a }) => (a.instances[0].attributes.bogus = 1));
  project.write("other.tfstate", project.read("terraform.tfstate"));
  editState(project, ({ a }) => (a.instances[0].schema_version = 9));
  project.code(
    `data(stack, "a");
     const other = new lib.TerraformStack(app, "other");
     new lib.LocalBackend(other, { path: __dirname + "/other.tfstate" });
     data(other, "a");`,
    options,
  );
  const broken = project.read("terraform.tfstate");

  expect(project.json(fix, 1)).toMatchObject({
    findings: [{ code: "schema-version-newer", path: "main", fix: expect.stringContaining("Upgrade the provider") }],
    repairs: [{ path: "other" }],
  });
  expect(project.read("terraform.tfstate")).toBe(broken);
  expect(project.read("other.tfstate")).not.toContain("bogus");
});

test.each(tools)("on $name, a provider source that cannot be installed any more is replaced", (tool) => {
  const project = new Project({ tool }).deploy(`${random} pet(stack, "a");`, options);
  const { deployment } = project;
  const ids = deployment.ids();
  project.write("terraform.tfstate", project.read("terraform.tfstate").replace("hashicorp/random", "old/random"));
  expect(() => deployment.plan()).toThrow("old/random");

  expect(project.json(fix, 1).findings).toMatchObject([
    {
      code: "provider-source-changed",
      fix: expect.stringMatching(/--replace-provider \S+old\/random=\S+hashicorp\/random/),
    },
  ]);
  expect(project.cli([...fix, "--replace-provider", "old/random=hashicrop/random"])).toMatchObject({
    status: 2,
    output: expect.stringMatching(/does not require \S+hashicrop\/random/),
  });
  expect(project.json([...fix, "--replace-provider", "old/random=hashicorp/random"]).backup).toBeDefined();
  expectEmpty(deployment.plan());
  expect(deployment.ids()).toEqual(ids);
});

test("a source that is gone from the code is a defect only if another has taken its place", () => {
  const project = new Project().deploy(
    `provider(stack, "random", undefined, "acme/random"); pet(stack, "a");`,
    options,
  );
  project.code(`data(stack, "b");`, options).json(["doctor"]);
  expect(listed(project.code(`${random} pet(stack, "a");`, options).json(["doctor"], 1).findings)).toEqual([
    'provider-source-changed provider["registry.terraform.io/acme/random"]',
  ]);
});

test("a provider block that is gone is a defect for the objects that need it", () => {
  const project = new Project();
  project.write("modules/m/main.tf", `provider "random" {}\nresource "random_pet" "inner" {}`);
  project.deploy(
    `const east = provider(stack, "random", "east");
     pet(stack, "gone", { provider: east }); pet(stack, "stays", { provider: east });
     localModule(stack, "m", "./modules/m");`,
    options,
  );
  project.code(`${random} pet(stack, "stays");`, options);
  expect(listed(project.json(["doctor"], 1).findings).sort()).toEqual([
    "provider-block-missing module.m.random_pet.inner",
    "provider-block-missing random_pet.gone",
  ]);
  expect(() => project.synth().deployment.plan()).toThrow(/(Provider configuration not present[^]*){2}/);

  project.code(
    `provider(stack, "random", "east"); pet(stack, "stays");
     new ProviderMove(stack, "p", { module: "module.m", providers: [provider(stack, "random")], remaining: "forget" });`,
    options,
  );
  project.json(["doctor"]);
});

test.each(frameworks)("on $name, a StateRepair finds its resource before a move, in each workspace", (framework) => {
  const project = new Project({ framework, tool: framework.name === "cdktn" ? tools.at(-1) : terraform });
  const { deployment } = project;
  project.deploy(`${random} resource(stack, "old", "random_pet", { prefix: "db" });`, options);
  const healthy = deployment.state().resources;
  editState(project, ({ old: { instances } }) => {
    const { prefix, ...rest } = instances[0].attributes;
    instances[0].attributes = { ...rest, start: prefix, length: "two" };
  });
  project.write("workspaces/prod/terraform.tfstate", project.read("terraform.tfstate"));
  const declare = (props: string) =>
    project.code(
      `${random} const to = resource(stack, "new", "random_pet", { prefix: "db" });
       new Moved(stack, "m", { fromPath: "old", to });
       new StateRepair(stack, "fix", { resource: to, ${props} });`,
      { ...options, app: `new lib.App({ outdir: "own" })` },
    );

  declare(`rename: { start: "prefix" }, mapValues: { length: { two: 2 } }`);
  expect(project.json(fix, 0, { TF_WORKSPACE: "prod" }).states).toMatchObject([{ workspace: "prod" }]);
  expect(JSON.parse(project.read("workspaces/prod/terraform.tfstate")).resources).toEqual(healthy);
  expect(project.read("terraform.tfstate")).toContain("start");
  project.json(fix);
  expect(deployment.state().resources).toEqual(healthy);
});

test("a repair that would get an object replaced or created twice is not written", () => {
  const body = `${random} data(stack, "reader", resource(stack, "a", "random_pet", { prefix: "db" }).getStringAttribute("id"));`;
  const project = new Project().deploy(body, options);
  const healthy = project.read("terraform.tfstate");
  const refusalOf = (state: string, declaration = "") => {
    project.write("terraform.tfstate", state);
    const { findings } = project.code(body + declaration, options).json(fix, 1);
    expect(project.read("terraform.tfstate")).toBe(state);
    const harms = findings.filter(({ code }: any) => code === "repair-harmful");
    return harms.map(({ message }: any) => message).join("\n");
  };
  const unreadable = healthy.replace('"length": 2', '"length": []');
  const repair = (props: string) => `new StateRepair(stack, "fix", { type: "random_pet", ${props} });`;

  expect(refusalOf(healthy.replace('"prefix": "db"', '"start": { "text": "db" }'))).toContain(
    "for lack of prefix, which may be what state holds in start",
  );
  expect(refusalOf(unreadable, repair("set: { length: 3 }"))).toContain("writes to length");
  expect(refusalOf(unreadable, repair("forget: true"))).toContain("a second time");
  expect(refusalOf(healthy.replace(/"id": "db-.*"/, '"id": []'), repair('set: { id: "other" }'))).toContain(
    "It depends on random_pet.a",
  );
  const forget = `new StateRepair(stack, "fix", { type: "random_gone", forget: true });`;
  expect(refusalOf(healthy.replace('"random_pet"', '"random_gone"'), forget)).toContain("a forgotten random_gone");
});

test("skipUpgrader gets past a version that has no upgrader, unless the plan then replaces the object", () => {
  const body = `${random} resource(stack, "a", "random_string", { length: 8 });`;
  const project = new Project().deploy(body, options);
  const { deployment } = project;
  const healthy = deployment.state().resources;
  editState(project, ({ a: { instances } }) => {
    instances[0].schema_version = 0;
    delete instances[0].attributes.min_upper;
  });
  expect(() => deployment.plan()).toThrow("Unable to Upgrade Resource State");
  const declare = (props: string) =>
    project.code(
      `${body} new StateRepair(stack, "fix", { type: "random_string", schemaVersion: 0, skipUpgrader: true, ${props} });`,
      options,
    );

  expect(declare("").json(fix, 1).findings[0]).toMatchObject({
    code: "repair-harmful",
    message: expect.stringContaining("because of min_upper"),
  });
  declare("set: { min_upper: 0 }").json(fix);
  expect(deployment.state().resources).toEqual(healthy);
  expectEmpty(deployment.plan());
});

test("a state that waits for a transfer is repaired, and still waits", () => {
  const body = `${random} pet(stack, "a");`;
  const project = new Project().deploy(`${body} data(stack, "db");`, options);
  editState(project, ({ a }) => (a.instances[0].attributes.keepers = true));
  project.code(
    `${body} new StateRepair(stack, "fix", { type: "random_pet", drop: ["keepers"] });
     const other = new lib.TerraformStack(app, "other");
     new Transfer(other, "t", { fromStack: stack, to: data(other, "db") });`,
    options,
  );
  project.json(["transfer", "--yes"], 2);
  expect(project.json(fix).remarks).toEqual([{ stack: "main", message: "A transfer is pending. Run it next." }]);
  expect(project.read("terraform.tfstate")).not.toContain("cdktf_migrate");
  expect(project.json(["transfer", "--yes"]).objects).toHaveLength(1);
});

test.each(["new lib.App()", `new lib.App({ outdir: "nested/own" })`])(
  "a kill leaves no synth of %s, which can hold a backend's password",
  async (app) => {
    const project = new Project().code(`data(stack, "a");`, { app });
    fs.mkdirSync(project.path("nested"));
    const synths = () =>
      [".", "nested"]
        .flatMap((folder) => fs.readdirSync(project.path(folder)))
        .filter((n) => /^\.cdktf-migrate-/.test(n));
    expect(project.cli(["doctor"], new FaultyTool(terraform).inject(1, "before", KILL).env).status).toBeNull();
    for (let tries = 0; tries < 100 && synths().length > 0; tries++) await setTimeout(50);
    expect(synths()).toEqual([]);
  },
);

test("an object that cannot be repaired is read afresh with the constructs that doctor prints", () => {
  const body = `${random} resource(stack, "n", "random_integer", { min: 1, max: 1000 }, { count: 2 });`;
  const project = new Project().deploy(body, options);
  const { deployment } = project;
  const ids = deployment.ids();
  editState(project, ({ n }) => (n.instances[1].attributes.keepers = true));

  const printed = project
    .json(["doctor"], 1)
    .findings[0].fix.match(/new .*/g)
    .slice(1)
    .join("\n");
  project.code(
    body + printed.replaceAll("this", "stack").replace(/<.*>/, `${ids["random_integer.n[1]"]},1,1000`),
    options,
  );
  project.json(fix);
  project.synth().deployment.apply();
  expect(deployment.ids()).toEqual(ids);
  expect(project.json(fix).repairs).toEqual([]);
});

test.each(tools)("on $name, what else the next plan would create or delete is noted", (tool) => {
  const root = new Root(tool, { resource: { terraform_data: { a: {}, added: { for_each: { "a.b": 1 } } } } });
  const gone = { ...dataEntry("gone"), module: 'module.m["k"]' };
  root.write("terraform.tfstate", JSON.stringify(stateOf(dataEntry("a", { bogus: 1 }), gone)));
  const counter = new FaultyTool(tool);
  const { remarks } = JSON.parse(fixRoot(root, ["--format", "json"], counter.env).stdout);
  expect(remarks.map(({ address, message }: any) => `${address}: ${message}`).sort()).toEqual([
    'module.m["k"].terraform_data.gone: The next plan would delete it.',
    'terraform_data.added["a.b"]: The next plan would create it.',
  ]);
  expect(counter.calls()).not.toContain("show");
});

test("the number of Terraform processes does not depend on the number of defects, and like defects are told once", () => {
  const project = new Project().deploy(`data(stack, "a", "v", { count: 50 });`, options);
  const tool = new FaultyTool(terraform);
  const callsWith = (defects: number) => {
    editState(project, ({ a }) => a.instances.slice(0, defects).forEach((i: any) => (i.attributes.bogus = 1)));
    expect(project.json(fix, 0, tool.inject(0, "before", ":").env).repairs).toHaveLength(defects);
    return tool.calls().sort();
  };
  expect(callsWith(0)).toEqual(["init", "providers schema", "state pull"]);
  expect(callsWith(50)).toEqual(callsWith(1));

  editState(project, ({ a }) => a.instances.slice(0, 2).forEach((i: any) => (i.attributes.bogus = 1)));
  expect(project.cli(["doctor"]).stdout).toMatch(
    /a\[0\] at main\n.*\n.*\n +The same in:\n +terraform_data.a\[1\]\n\n2 f/,
  );
  expect(changes(project.deployment.plan())).toEqual({});
});

test.each(["old", "old/random", "random=hashicorp/random", "a/b=c/d=e/f"])(
  "--replace-provider %s is refused",
  (text) => {
    expect(new Project().cli(["doctor", "--replace-provider", text])).toMatchObject({
      status: 2,
      output: expect.stringContaining("not of the form OLD=NEW"),
    });
  },
);
