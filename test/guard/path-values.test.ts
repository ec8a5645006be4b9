import { TerraformLocal, TerraformStack, Testing } from "cdktf";
import { Moved } from "cdktf-migrate";
import { toMigrateSafelyFrom } from "cdktf-migrate/jest";
import { Construct } from "constructs";
import { Project } from "../support/project";
import { data, resource } from "../support/resources";
import { applyMigration, changes } from "../support/terraform";
import { oldestTerraform, tools } from "../support/tools";
import { downgradeSnapshot, listAnswers } from "./legacy-snapshot";

const CI = { CI: "true" };
const renderPet = (scope: string, prefix = "pet.friendlyUniqueId") => `provider(stack, "random");
  const pet = resource(${scope}, "db", "random_pet");
  pet.addOverride("prefix", ${prefix});
  data(${scope === "stack" ? scope : "pet.node.scope"}, "reader", pet.getStringAttribute("id"));`;
const WRAPPED = 'group(stack, "storage")';

test.each([oldestTerraform, ...tools])("a logical id in a value is a question, and its pin works on $name", (tool) => {
  const project = new Project({ tool }).deploy(renderPet("stack"));
  const { questions } = project.code(renderPet(WRAPPED)).json(["generate"], 1);
  expect(questions.map(listAnswers)).toEqual([["--keep random_pet.db"]]);
  expect(questions[0].reason).toMatch(/^Attribute "prefix" holds the logical id "storage_db_\w{8}", which was "db"/);
  expect(questions[0].advice).toContain('write "db" in place of friendlyUniqueId');
  project.code(renderPet(WRAPPED, '"db"')).json(["generate"]);
  applyMigration(project.synth(CI).deployment);
});

test("a declared move stops the synth until the change is accepted, and then replaces the object", () => {
  const project = new Project().deploy(renderPet("stack"));
  downgradeSnapshot(project);
  project.code(`${renderPet(WRAPPED)} new Moved(stack, "wrap", { fromPath: "/", to: pet.node.scope });`);
  for (const env of [{}, CI])
    expect(project.attemptSynth(env).output).toContain("[path-dependent-value] main/storage/db");
  expect(project.json(["check"], 1).findings[0].code).toBe("path-dependent-value");
  project.json(["generate", "--keep", "random_pet.db"]);
  expect(Object.values(changes(project.synth(CI).deployment.plan()))).toEqual(["replace", "replace"]);
});

describe("the path of an asset", () => {
  const renderAsset = (asset: string, scope: string) => `const scope = group(stack, "${scope}");
    const asset = new lib.TerraformAsset(${asset}, { path: __dirname + "/code.txt" });
    data(scope, "run", asset.path);
    data(scope, "content", lib.Fn.file(asset.path));`;
  const createProject = () => {
    const project = new Project();
    project.write("code.txt", "one");
    return project;
  };

  test.each([false, true])("is a question when its scope is renamed (legacy snapshot: %s)", (isLegacy) => {
    const project = createProject().deploy(renderAsset('scope, "code"', "blue"));
    if (isLegacy) downgradeSnapshot(project);
    const { questions } = project.code(renderAsset('scope, "code"', "green")).json(["generate"], 1);
    expect(questions).toMatchObject([{ reason: expect.stringContaining('"triggers_replace" holds the asset id') }]);
    const [, id] = /TerraformStack.of\(this\), ("\w+")/.exec(questions[0].advice)!;
    project.code(renderAsset(`stack, ${id}`, "green")).json(["generate"]);
    applyMigration(project.synth(CI).deployment);
  });

  test("stops the synth when the asset alone moves, and not when its content changes", () => {
    const project = createProject().code(renderAsset('scope, "code"', "blue")).synth();
    project.write("code.txt", "two");
    project.synth(CI).code(renderAsset('stack, "code"', "blue"));
    expect(project.attemptSynth(CI).output).toMatch(/1 problem[^]*\[path-dependent-value\] main\/blue\/run/);
    project.json(["generate", "--keep", "main:"]);
    project.synth(CI);
  });
});

test("a construct that changes stack changes its node.path", () => {
  const renderApp = (home: string) => `const other = new lib.TerraformStack(app, "other");
    data(stack, "a", "stays"); data(other, "b", "stays too");
    const db = resource(${home}, "db", "acme_db", { name: "orders" });
    db.addOverride("description", db.node.path);`;
  const project = new Project().code(renderApp("stack")).synth().code(renderApp("other"));
  const answers: string[] = [];
  const reasons: string[] = [];
  for (let round = 0; round < 3; round++) {
    const [question] = JSON.parse(project.cli(["generate", ...answers, "--format", "json"]).stdout).questions;
    if (!question) break;
    reasons.push(question.reason);
    answers.push(...listAnswers(question)[0]!.split(" "));
  }
  expect(reasons.at(-1)).toContain('holds the node.path "other/db", which was "main/db"');
  project.synth(CI);
});

describe("what counts as made from the path", () => {
  type GetValue = (moved: ReturnType<typeof data>, stack: TerraformStack) => unknown;

  /** Renames `blue/db` to `green/store`. Both it and a resource that stays hold the value. */
  function listReported(attribute: string, getValue: GetValue, config = {}): string[] {
    const createStack = (scope: string, id: string) => {
      const stack = new TerraformStack(Testing.app(), "main");
      const moved = resource(new Construct(stack, scope), id, "acme_db", {}, config);
      const value = getValue(moved, stack);
      for (const each of [moved, resource(stack, "reader", "acme_db", {}, config)]) each.addOverride(attribute, value);
      if (scope === "green") new Moved(stack, "rename", { fromPath: "blue/db", to: moved });
      return stack;
    };
    const message = toMigrateSafelyFrom(createStack("green", "store"), createStack("blue", "db")).message();
    expect(message).not.toContain("hunter2");
    return [...message.matchAll(/^\[(.*)\] (.*)/gm)].map(([, code, path]) => `${code} ${path}`).sort();
  }
  const BOTH = ["path-dependent-value main/green/store", "path-dependent-value main/reader"];

  test.each<[string, GetValue]>([
    ["friendlyUniqueId", (moved) => `hunter2-${moved.friendlyUniqueId}`],
    ["friendlyUniqueId without separators", (moved) => `x${moved.friendlyUniqueId.toLowerCase().replaceAll("_", "")}`],
    ["node.path", (moved) => moved.node.path.replaceAll("/", "-")],
    ["node.id", (moved) => ({ nested: [`${moved.node.id}Bucket`] })],
    ["the scope's node.id", (moved) => `${moved.node.scope!.node.id}-data`],
    ["node.addr", (moved) => `db${moved.node.addr.slice(-8)}`],
    ["the scope's node.addr", (moved) => moved.node.scope!.node.addr],
    ["a function's argument", (moved) => `\${lower("${moved.friendlyUniqueId}")}`],
    ["a local", (moved, stack) => new TerraformLocal(stack, "name", moved.friendlyUniqueId).asString],
  ])("%s, with a digest and without", (_name, getValue) => {
    for (const attribute of ["name", "description", "user_data"])
      expect(listReported(attribute, getValue)).toEqual(BOTH);
  });

  test("in a secret, only text that cannot be a coincidence", () => {
    expect(listReported("password", (moved) => `hunter2-${moved.friendlyUniqueId}`)).toEqual(BOTH);
    expect(listReported("password", (moved) => moved.node.path)).toEqual(BOTH);
    expect(listReported("password", () => "green-store")).toEqual([]);
  });

  test.each(["store", "The db is a store", "green", "blue or green", "main-green-store", "main/green/store"])(
    "not the constant %j in an attribute without a digest",
    (text) => expect(listReported("labels", () => ({ purpose: text }))).toEqual([]),
  );

  test("an id next to a constant that equals the previous id", () => {
    expect(listReported("labels", (moved) => ({ name: moved.node.id, kind: "db" }))).toEqual(BOTH);
  });

  test.each<[string, GetValue]>([
    ["a prefix", (moved) => moved.friendlyUniqueId.slice(0, 4)],
    ["a prefix without separators", (moved) => `x${moved.friendlyUniqueId.replaceAll("_", "").slice(0, 4)}y`],
    ["a suffix", (moved) => `x-${moved.friendlyUniqueId.slice(-6).toLowerCase()}`],
  ])("%s of friendlyUniqueId, where the digest confirms it", (_name, getValue) => {
    expect(listReported("name", getValue)).toEqual(BOTH);
  });

  test("not an edit that starts like the new logical id", () => {
    expect(listReported("name", (moved) => (moved.node.id === "db" ? "one" : "greet"))).toEqual([]);
  });

  test("an id inside a word, where the digest shows a change", () => {
    expect(listReported("name", (moved) => `${moved.node.id}data`)).toEqual(BOTH);
    expect(listReported("password", () => "storeroom")).toEqual([]);
  });

  test("not a reference, a constant, an edit or an ignored attribute", () => {
    expect(listReported("password", (moved) => `\${acme_db.${moved.friendlyUniqueId}.id}`)).toEqual([]);
    expect(listReported("name", () => "green-store")).toEqual([]);
    expect(listReported("name", (moved) => (moved.node.id === "db" ? "one" : "two"))).toEqual([]);
    expect(listReported("name", (moved) => moved.node.path, { lifecycle: { ignoreChanges: ["name"] } })).toEqual([]);
  });
});

describe("a move of one resource", () => {
  function getMessage(before: string, after: string, getValues: (moved: ReturnType<typeof data>) => object): string {
    const createStack = (path: string) => {
      const stack = new TerraformStack(Testing.app(), "main");
      const ids = path.split("/");
      const scope = ids.slice(0, -1).reduce<Construct>((parent, id) => new Construct(parent, id), stack);
      const moved = resource(scope, ids.at(-1)!, "acme_db");
      for (const [name, value] of Object.entries(getValues(moved))) moved.addOverride(name, value);
      if (path === after) new Moved(stack, "move", { fromPath: before, to: moved });
      return stack;
    };
    return toMigrateSafelyFrom(createStack(after), createStack(before)).message();
  }

  test.each([
    ["db", "storage/db"],
    ["storage/db", "db"],
    ["storage/db", "storage-v2/db"],
  ])("from %s to %s changes the scope's id in an attribute without a digest", (before, after) => {
    expect(getMessage(before, after, (moved) => ({ labels: { owner: moved.node.scope!.node.id } }))).toMatch(
      /"labels" holds the node.id .* may be a coincidence/,
    );
  });

  test("changes a truncated logical id, in a literal and in a template", () => {
    for (const suffix of ["", "-${terraform.workspace}"]) {
      expect(
        getMessage("db", "replicated-database/db", (moved) => ({ name: moved.friendlyUniqueId.slice(0, 12) + suffix })),
      ).toContain('holds the truncated logical id "replicated-d", which was "db"');
    }
  });
});

test.each([false, true])("a construct can be named after a constant (legacy snapshot: %s)", (isLegacy) => {
  const renderApp = (id: string) => `provider(stack, "random");
    const job = resource(stack, "${id}", "terraform_data", { triggers_replace: "one", input: "nightly backup job" });
    resource(stack, "other", "terraform_data", { triggers_replace: "two", input: { app: "backup" } });`;
  const project = new Project().deploy(renderApp("job"));
  if (isLegacy) downgradeSnapshot(project);
  project.code(renderApp("backup")).json(["generate"]);
  applyMigration(project.synth(CI).deployment);
});

test("a wrap that would replace a password is a question, also if an edit added the keeper", () => {
  const renderApp = (scope: string, keepers: string) => `provider(stack, "random");
    const scope = ${scope};
    resource(scope, "pw", "random_password", { length: 16, keepers: ${keepers} });`;
  const project = new Project().code(renderApp("stack", "undefined")).synth();
  project.deploy(renderApp("stack", "{ owner: scope.node.id }"));
  project.code(
    `${renderApp(WRAPPED, "{ owner: scope.node.id }")} new Moved(stack, "wrap", { fromPath: "/", to: scope });`,
  );
  const [question] = project.json(["generate"], 1).questions;
  expect(question.reason).toContain('"keepers" holds the node.id "storage", which was "main"');
  project.json(["generate", "--keep", question.choices[0].value]);
  expect(Object.values(changes(project.synth(CI).deployment.plan()))).toEqual(["replace"]);
});

test("the logical id of a local stops the synth when its scope is renamed", () => {
  const renderApp = (scope: string) => `const local = new lib.TerraformLocal(group(stack, "${scope}"), "config", "x");
    data(stack, "name", local.friendlyUniqueId);
    data(stack, "reference", local.asString);`;
  const project = new Project().code(renderApp("blue")).synth().code(renderApp("green"));
  expect(project.attemptSynth(CI).output).toMatch(/1 problem[^]*"green_config_\w{8}", which was "blue_config_/);
  project.json(["generate", "--keep", "terraform_data.name"]);
  project.synth(CI);
});

test("the recorded ids depend on no secret", () => {
  const [first, second] = [
    ["db", "12", "xQ9Db7ZkP3Lm"],
    ["other", "34", "xQ9Ef7ZkP3Lm"],
  ].map(([word, pin, random]) => {
    const project = new Project().code(`data(group(stack, "list"), "12", "one");
      const secret = new lib.TerraformVariable(stack, "setting", { default: "${word}", sensitive: true });
      resource(stack, "db", "acme_db", {
        password: "${word}", value: "${word}", input: ["${pin}", "${random}", secret.stringValue],
        env: { DB_PASSWORD: "${word}" }, user_data: "hostname db\\nPASSWORD=${word}",
      });`);
    // The other lines include the history's random id.
    return /.*"address":"acme_db.db".*/.exec(project.synth().read("migrations/main.snapshot.json"))![0];
  });
  expect(first).toContain('"constructIds":{"user_data":{"db":1}}');
  expect(second).toEqual(first);
});

test("a renamed stack changes the values made from its id", () => {
  const renderApp = (name: string) => `const stack = new lib.TerraformStack(app, "${name}");
    new lib.GcsBackend(stack, { bucket: "acme", prefix: "state" });
    resource(stack, "db", "acme_db", { name: stack.node.id + "-orders" });`;
  const project = new Project().code(renderApp("main"), { stack: false }).synth();
  const rename = ["generate", "--move", "main:=core:"];
  const [question] = project.code(renderApp("core"), { stack: false }).json(rename, 1).questions;
  expect(question.reason).toContain('holds the node.id "core", which was "main"');
  project.json([...rename, "--keep", question.choices[0].value]);
  project.synth(CI);
});

test("the pin is the id at the most recent of several old addresses", () => {
  const renderApp = (ids: string[], prefix: string) => `provider(stack, "random");
    const pet = resource(stack, "${ids.at(-1)}", "random_pet");
    pet.addOverride("prefix", ${prefix});
    for (const id of ${JSON.stringify(ids.slice(0, -1))}) new Moved(stack, "from-" + id, { fromPath: id, to: pet });`;
  const project = new Project().code(renderApp(["blue"], '"fixed"')).synth();
  project.code(renderApp(["blue", "green"], '"fixed"')).synth();
  const { output } = project.code(renderApp(["blue", "green", "red"], "pet.friendlyUniqueId")).attemptSynth();
  expect(output).toContain('holds the logical id "red", which was "green"');
});
