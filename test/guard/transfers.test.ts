import * as fs from "node:fs";
import { frameworks } from "../support/frameworks";
import { terraform, tools } from "../support/terraform";
import { Stacks } from "../transfer/stacks";

const flags = (question: any) => question.choices.map(({ flag, value }: any) => `--${flag} ${value}`);

/** Stacks whose app tracks migrations. */
class Tracked extends Stacks {
  write(names: string[], body: string): this {
    const stacks = names.map((name) => `const ${name} = new lib.TerraformStack(app, "${name}");`);
    this.project.code([...stacks, body].join("\n"), { stack: false });
    return this;
  }

  deploy(names: string[], body: string): this {
    this.write(names, body).project.synth();
    return this.apply(...names);
  }

  /** Generates, holds the files to a synth in CI, and returns the migration's statements. */
  generate(...answers: string[]): any[] {
    const { migration } = this.project.json(["generate", ...answers]);
    this.project.synth({ CI: "true" });
    return JSON.parse(this.project.read(migration)).statements;
  }

  questions(...answers: string[]): any[] {
    return this.project.json(["generate", ...answers], 1).questions;
  }

  allIds(...stacks: string[]): string[] {
    return stacks.flatMap((stack) => Object.values(this.ids(stack))).sort();
  }
}

describe.each([
  { tool: terraform, framework: frameworks[0], hcl: false },
  { tool: tools.at(-1)!, framework: frameworks[1], hcl: true },
])("on $tool.name with $framework.name", (options) => {
  test("what went to another stack is transferred, from a state that lags behind a rename too", () => {
    const moving = (stack: string, db: string) => `
      const db = data(${stack}, "${db}", "the database");
      const zones = each(["eu", "us"]); data(${stack}, "zones", zones.value, { forEach: zones });
      localModule(${stack}, "net", "./modules/net");
      data(shop, "stays", "stays"); data(app_, "reader", db.getStringAttribute("id"));`;
    const stacks = new Tracked(options);
    const { project } = stacks;
    project.write("modules/net/main.tf", `resource "terraform_data" "vpc" {\n  input = "the network"\n}\n`);
    stacks.deploy(["shop", "app_"], moving("shop", "db"));
    const ids = stacks.allIds("shop", "app_");
    stacks.write(["shop", "app_"], moving("shop", "database")).generate();

    stacks.write(["shop", "app_", "core"], moving("core", "postgres"));
    expect(project.attemptSynth().output).toContain("It is likely terraform_data.postgres in the stack core now");
    // Either stack alone would show half of the change.
    expect(stacks.generate("core")).toMatchObject([
      { action: "transfer", fromStack: "shop", stack: "core", routes: { length: 3 } },
    ]);
    stacks.expectStopped("shop", "core");
    stacks.transfer();
    expect(stacks.changes("app_")).toEqual({});
    stacks.apply("shop", "core").expectEmptyPlans("shop", "core", "app_");
    expect(Object.keys(stacks.ids("shop"))).toEqual(["terraform_data.stays"]);
    expect(stacks.allIds("shop", "core", "app_")).toEqual(ids);
    expect(project.json(["generate", "shop", "core"])).toMatchObject({ decisions: [], snapshots: [] });
  });

  test("a renamed stack takes its state along, with what else changed", () => {
    const stacks = new Tracked(options);
    const kept = (stack: string) => ["a", "b", "c"].map((id) => `data(${stack}, "${id}", "value ${id}");`).join("");
    stacks.deploy(["main"], kept("main") + `data(main, "db", "database"); data(main, "logs", "logs");`);
    const ids = stacks.allIds("main");
    stacks.write(["core", "audit"], kept("core") + `data(core, "postgres", "database"); data(audit, "logs", "logs");`);
    expect(stacks.project.attemptSynth().output).toMatch(/stack-lost[^]*renamed to core/);
    expect(stacks.generate("core", "audit")).toMatchObject([
      { action: "transfer", fromStack: "main", stack: "core", rest: true },
      { action: "retire-stack", stack: "main" },
      { action: "transfer", fromStack: "core", stack: "audit" },
      { action: "move", stack: "core", to: "terraform_data.postgres" },
    ]);
    expect(Object.keys(stacks.project.history())).not.toContain("main.snapshot.json");
    stacks.expectStopped("core");
    stacks.transfer();
    stacks.apply("core", "audit").expectEmptyPlans("core", "audit");
    expect([stacks.allIds("core", "audit"), stacks.ids("main")]).toEqual([ids, {}]);
  });

  test("swaps, shifts and a reused name are reordered in state", () => {
    const app = (pair: string[], list: string[], reused: string) => `
      data(main, "a", "name ${pair[0]}"); data(main, "b", "name ${pair[1]}");
      const keys = each({ a: "entry ${pair[0]}", b: "entry ${pair[1]}" }); data(main, "keyed", keys.value, { forEach: keys });
      const list = ${JSON.stringify(list)}, n = lib.TerraformCount.of(list.length);
      list.forEach((value, index) => data(main, "item" + index, "item " + value));
      data(main, "counted", lib.Fn.element(list, n.index), { count: n });
      ${reused}`;
    const stacks = new Tracked(options);
    stacks.deploy(["main"], app(["one", "two"], ["xx", "yy", "zz"], `data(main, "db", "postgres");`));
    const before = stacks.ids("main");
    const renamed = `data(main, "old-db", "postgres"); data(main, "db", "spanner");`;
    stacks.write(["main"], app(["two", "one"], ["yy", "zz"], renamed));

    const questions = stacks.questions();
    expect(questions).toHaveLength(5);
    const answers = questions.map((question) =>
      flags(question).find((flag: string) => /^--(reorder|destroy)/.test(flag)),
    );
    stacks.generate(...answers.flatMap((answer) => answer.split(" ")));
    stacks.expectStopped("main");
    stacks.transfer();
    expect(Object.values(stacks.changes("main")).sort()).toEqual(["create", "delete", "delete"]);
    stacks.apply("main").expectEmptyPlans("main");
    const now = {
      a: "b",
      b: "a",
      'keyed["a"]': 'keyed["b"]',
      item0: "item1",
      "counted[1]": "counted[2]",
      "old-db": "db",
    };
    for (const [to, from] of Object.entries(now))
      expect(stacks.ids("main")[`terraform_data.${to}`]).toBe(before[`terraform_data.${from}`]);
    stacks.project.json(["check"]);
  });
});

test("a state that skipped two shifts of one list, given as --move, catches up", () => {
  const app = (...list: string[]) => `const n = lib.TerraformCount.of(${list.length});
    data(main, "all", lib.Fn.element(${JSON.stringify(list)}, n.index), { count: n });`;
  const stacks = new Tracked().deploy(["main"], app("xx", "yy"));
  const { "terraform_data.all[1]": id } = stacks.ids("main");
  const move = (from: number, to: number) => ["--move", `terraform_data.all[${from}]=terraform_data.all[${to}]`];
  stacks.write(["main"], app("yy"));
  expect(stacks.questions().flatMap(flags)).toContain("--forget terraform_data.all[0]");
  stacks.generate("--forget", "terraform_data.all[0]");
  stacks.write(["main"], app("ww", "yy")).generate(...move(0, 1));
  stacks.transfer();
  expect(stacks.changes("main")).toMatchObject({ "terraform_data.all[0]": "create" });
  stacks.apply("main").expectEmptyPlans("main");
  expect(stacks.ids("main")["terraform_data.all[1]"]).toBe(id);
});

test("a stack that is split in two, with its state elsewhere, asks where", () => {
  const part = (stack: string, name: string) => `data(${stack}, "${name}", "the ${name}");`;
  const stacks = new Tracked();
  const state = stacks.project.path("elsewhere.tfstate");
  const backend = `new lib.LocalBackend(main, { path: ${JSON.stringify(state)} });`;
  stacks.deploy(["main"], backend + ["db", "web", "junk"].map((name) => part("main", name)).join(""));
  fs.copyFileSync(state, stacks.stateFile("copy"));
  stacks.write(["one", "two"], part("one", "db") + part("two", "web"));
  expect(stacks.questions().flatMap(flags)).toEqual(
    expect.arrayContaining(["--state main:=default", "--forget main:"]),
  );
  const leaky = stacks.project.json(["generate", "--state", 'main:={"s3":{"key":"k","secret_key":"hunter2"}}'], 2);
  expect(leaky.error).toMatch(/may be secret/);

  const where = ["--state", `main:=${JSON.stringify({ local: { path: state } })}`];
  expect(stacks.questions(...where).map(flags)).toEqual([
    ["--forget terraform_data.junk", "--undeployed terraform_data.junk"],
  ]);
  stacks.generate(...where, "--forget", "terraform_data.junk");
  stacks.transfer();
  stacks.expectEmptyPlans("one", "two");
  expect(stacks.ids("copy")).toMatchObject({ ...stacks.ids("one"), ...stacks.ids("two") });
  expect(stacks.allIds("one", "two")).toHaveLength(2);
});

test("a password in fromBackend is not recorded", () => {
  const stacks = new Tracked().write(["main"], `data(main, "db");`);
  stacks.project.synth();
  const fromBackend = `{ pg: { conn_str: "postgres://me:hunter2@127.0.0.1/db" } }`;
  stacks.write(
    ["core"],
    `data(core, "db"); new Transfer(core, "t", { fromStack: "main", to: core, fromBackend: ${fromBackend} });`,
  );
  expect(stacks.project.json(["generate"], 2).error).toMatch(/^fromBackend of core\/t .* may be secret/);
  expect(JSON.stringify(stacks.project.history())).not.toContain("hunter2");
});

test("a renamed stack whose state is not at hand is a question, and one that has the old state needs no transfer", () => {
  const app = (name: string, prefix: string) =>
    `new lib.GcsBackend(${name}, { bucket: "acme", prefix: "${prefix}", credentials: "hunter2" }); data(${name}, "db", "database");`;
  const stacks = new Tracked().write(["main"], app("main", "main"));
  stacks.project.synth();
  expect(stacks.write(["core"], app("core", "core")).questions("core").map(flags)).toEqual([
    [
      '--state main:={"gcs":{"bucket":"acme","prefix":"main"}}',
      "--state main:=default",
      "--state main:=core:",
      "--forget main:",
    ],
  ]);
  expect(stacks.write(["core"], app("core", "main")).generate("core", "--move", "main:=core:")).toEqual([
    { stack: "core", action: "rename-stack", fromStack: "main" },
  ]);
  // The default file follows the name, so it can never be the same state.
  const { project } = stacks.write(["shop"], `data(shop, "db", "database");`);
  expect(project.json(["generate", "--move", "core:=shop:"], 2).error).toContain("core had another location");
  const local = new Tracked().write(["core"], `data(core, "db", "database");`);
  local.project.synth();
  const [first] = local.write(["shop"], `data(shop, "db", "database");`).generate("--move", "core:=shop:");
  expect(first).toMatchObject({ action: "transfer", rest: true });
});

test("what one environment loses and another gains is a question", () => {
  const app = (home: string) =>
    `for (const stack of [dev, prod]) data(stack, "db", stack.node.id); data(${home}, "cache", "cache");`;
  const stacks = new Tracked().write(["dev", "prod"], app("dev"));
  stacks.project.synth();
  const [question] = stacks.write(["dev", "prod"], app("prod")).questions();
  expect(question.reason).toContain("environments");
  const answers = flags(question).slice(0, 2);
  expect(answers).toEqual(["--move terraform_data.cache=prod:terraform_data.cache", "--transfer dev:=prod:"]);
  for (const answer of answers) {
    expect(stacks.project.json(["generate", "--dry-run", ...answer.split(" ")]).decisions).toMatchObject([
      { action: "transfer", fromStack: "dev", stack: "prod", to: "terraform_data.cache" },
    ]);
  }
});

test("an instance that is given up does not travel with the rest of its resource", () => {
  const loop = (stack: string, keys: string) =>
    `{ const all = each(${keys}); data(${stack}, "all", all.value, { forEach: all }); }`;
  const stacks = new Tracked().write(["one", "two"], loop("one", `["eu", "us", "old"]`));
  stacks.project.synth();
  stacks.write(["one", "two"], loop("two", `["eu", "us"]`));
  const { routes } = stacks.generate("--forget", 'terraform_data.all["old"]').at(-1);
  expect(routes.map(({ from }: any) => from)).toEqual(['terraform_data.all["eu"]', 'terraform_data.all["us"]']);
});

test("a Transfer that is deleted too early is missed, or outlived by what generate recorded", () => {
  const before = `data(one, "db", "database"); data(one, "a", "first"); data(one, "b", "second");`;
  const bare = `const db = data(two, "postgres", "database"), a = data(one, "a", "second"), b = data(one, "b", "first");`;
  const declared = `${bare} new Transfer(two, "move", { fromStack: one, fromPath: "db", to: db });
    new Transfer(one, "ab", { fromPath: "a", to: b }); new Transfer(one, "ba", { fromPath: "b", to: a });`;
  const stacks = new Tracked().deploy(["one", "two"], before);
  const { project } = stacks;
  const ids = stacks.allIds("one");
  stacks.write(["one", "two"], declared).project.synth().synth({ CI: "true" }).json(["check"]);
  expect(stacks.write(["one", "two"], bare).project.attemptSynth().output).toContain("a Transfer declared it");

  expect(stacks.write(["one", "two"], declared).generate()).toHaveLength(3);
  expect(project.json(["generate"])).toMatchObject({ decisions: [], snapshots: [] });
  stacks.write(["one", "two"], bare).project.synth({ CI: "true" });
  stacks.expectStopped("one", "two");
  stacks.transfer();
  stacks.expectEmptyPlans("one", "two");
  expect(stacks.allIds("one", "two")).toEqual(ids);
});

test("a Transfer can be deleted once the states are past it, and its object is guarded in the new stack", () => {
  const stacks = new Tracked().deploy(["one", "two"], `data(one, "db", "database");`);
  const bare = `const db = data(two, "db", "database");`;
  stacks.write(["one", "two"], `${bare} new Transfer(two, "move", { fromStack: one, to: db });`).project.synth();
  stacks.transfer();
  stacks.write(["one", "two"], bare).project.synth().synth({ CI: "true" });
  expect(stacks.write(["one", "two"], "").project.attemptSynth().output).toContain("[object-lost] two/db");
});

test("a Transfer by import still forgets once generate has run and the declaration is gone", () => {
  const stacks = new Tracked().deploy(["one", "two"], `data(one, "db", "database");`);
  const bare = `const db = data(two, "db", "database");`;
  stacks.write(["one", "two"], `${bare} new Transfer(two, "move", { fromStack: one, to: db, id: "x" });`).generate();
  expect(stacks.project.json(["generate"]).decisions).toEqual([]);
  stacks.write(["one", "two"], bare).project.synth({ CI: "true" });
  expect(stacks.changes("one")).toEqual({ "terraform_data.db": "forget" });
});

test("copies of a stack for several environments are never paired across them", () => {
  const app = (home: string, named: boolean) => `for (const stage of ["stage", "dev", "prod"]) {
    const stacks = { services: new lib.TerraformStack(app, stage + "-services"), billing: new lib.TerraformStack(app, stage + "-billing") };
    data(stacks.services, "web", "web");
    const queue = data(stacks.${home}, "queue", ${named} ? stage : "queue");
    data(stacks.${home}, "worker", queue.getStringAttribute("id")); data(stacks.${home}, "flag", "on"); }`;
  const routes = ["dev", "prod", "stage"].map((stage) => `${stage}-services:=${stage}-billing:`);
  const routesOf = (all: any[]) =>
    all.map(({ fromStack, stack, routes: { length } }) => `${fromStack}:=${stack}: ${length}`).sort();
  for (const named of [false, true]) {
    const stacks = new Tracked().write([], app("services", named));
    stacks.project.synth();
    const { output } = stacks.write([], app("billing", named)).project.attemptSynth();
    expect(output).toMatch(/dev-services\/flag\n.*\n.* in the stack dev-billing/);
    const offered = named
      ? []
      : stacks
          .questions()
          .flatMap(flags)
          .filter((flag) => flag.startsWith("--transfer"));
    expect([...new Set(offered)].sort()).toEqual(named ? [] : routes.map((route) => `--transfer ${route}`));
    expect(routesOf(stacks.generate(...offered.flatMap((flag) => flag.split(" "))))).toEqual(
      routes.map((route) => `${route} 3`),
    );
  }
});

test("5,000 objects of which 500 leave are one statement", () => {
  const app = (count: number) =>
    `for (let i = 0; i < 5000; i++) data(i < ${count} ? two : one, "item-" + i, "value " + i);`;
  const stacks = new Tracked().write(["one", "two"], app(0));
  stacks.project.synth();
  expect(stacks.write(["one", "two"], app(500)).generate()).toMatchObject([{ routes: { length: 500 } }]);
});

test("a migration cannot name an unknown stack, nor a new stack take the name of one that still hands over", () => {
  const stacks = new Tracked().write(["main"], `data(main, "db", "database");`);
  const { project } = stacks;
  project.synth();
  stacks.write(["core"], `data(core, "db", "database");`).generate("--state", "main:=default");
  stacks.write(["core", "main"], `data(core, "db", "database");`);
  expect(project.attemptSynth().output).toContain("[stack-name-reused]");

  stacks.write(["core"], `data(core, "db", "database");`);
  const statements = [{ stack: "croe", action: "forget", from: "terraform_data.old" }];
  project.write(
    "migrations/0002-x.json",
    JSON.stringify({ format: "cdktf-migrate migration", version: 1, statements }),
  );
  expect(project.attemptSynth().output).toContain("[stack-unknown] migrations/0002-x.json");
  stacks.generate("--forget", "croe:");
});
