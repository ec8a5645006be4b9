import * as fs from "node:fs";
import { startStandIn } from "../support/stand-ins";
import { Stacks } from "./stacks";

const app = (names: string[], body: string) =>
  new Stacks().code(names, `const one = (scope, id, count = 1) => data(scope, id, null, { count }); ${body}`);
const PLAIN = `new Transfer(b, "t", { fromStack: a, to: one(b, "x") });`;

test("a mistyped path would destroy in the source, and only a waiver with a reason gets past that", () => {
  const stacks = app(["a", "b"], `new Transfer(b, "t", { fromStack: a, fromPath: "typo", to: one(b, "x") });`).seed(
    "a",
    { x: 1 },
  );
  expect(stacks.findings()).toEqual(["undeclared-destroy a:terraform_data.x[0]"]);
  expect(stacks.transfer(["--allow", "terraform_data.x"], 2).error).toContain("needs a reason");
  expect(stacks.transfer(["--allow", "terraform_data.x=obsolete"]).allowed).toMatchObject([{ reason: "obsolete" }]);
});

test("a rehearsal that fails stops both writes, and its text goes to standard error alone", () => {
  const stacks = app(["a", "b"], `${PLAIN} data(a, "broken", '\${tonumber("hunter2")}'); one(a, "y");`).seed("a", {
    x: 1,
    y: 1,
  });
  const { status, stdout, output } = stacks.project.cli(["transfer", "--yes", "--allow", "a:=try anyway"]);
  expect([status, stdout.includes("plan-failed"), stdout.includes("hunter2"), output.includes("hunter2")]).toEqual([
    2,
    true,
    false,
    true,
  ]);
  expect([Object.keys(stacks.ids("a")).length, stacks.text("b")]).toEqual([2, ""]);
});

test("an object in the way is never overwritten, but a copy of the same object is none", () => {
  const stacks = app(["a", "b"], PLAIN).seed("a", { x: 1 }).seed("b", { x: 1 });
  expect(stacks.findings(["--allow", "terraform_data.x=sure"])).toEqual(["transfer-occupied b:terraform_data.x[0]"]);
  fs.copyFileSync(stacks.stateFile("a"), stacks.stateFile("b"));
  expect(stacks.findings().join()).toContain("transfer-same-state");
  fs.writeFileSync(stacks.stateFile("b"), JSON.stringify({ ...stacks.state("a"), lineage: "b" }));
  stacks.transfer();
  expect([stacks.ids("a"), stacks.ids("b")]).toEqual([{}, { "terraform_data.x[0]": "a-x-0" }]);
});

test("an entry that stands for the arriving object itself is never destroyed", () => {
  const stacks = app(["a", "b"], `new Transfer(b, "t", { fromStack: a, to: one(b, "x"), displaced: "destroy" });`);
  const imported = { ...stacks.seed("a", { x: 1 }).state("a"), lineage: "b" };
  imported.resources[0].instances[0].attributes.input = { value: "as imported", type: "string" };
  fs.writeFileSync(stacks.stateFile("b"), JSON.stringify(imported));
  expect(stacks.findings()).toEqual(["transfer-occupied b:terraform_data.x[0]"]);
});

test("objects that came back can leave again, with no deploy in between", () => {
  const stacks = app(["a", "b"], PLAIN).seed("a", { x: 1 });
  const move = (from: string, to: string) =>
    stacks.code(
      ["a", "b"],
      `new Transfer(${to}, "t", { fromStack: ${from}, to: data(${to}, "x", null, { count: 1 }) });`,
    );
  stacks.transfer();
  move("b", "a").transfer();
  expect(move("a", "b").transfer().objects).toHaveLength(1);
});

test("objects that go on to a third stack are fetched from whichever stack has them", () => {
  const twice = (first: string) =>
    `const to = one(c, "x"); new Transfer(c, "second", { fromStack: b, to }); new Transfer(${first});`;
  const names = ["a", "b", "c"];
  expect(() => app(names, twice(`b, "first", { fromStack: a, to: "terraform_data.x" }`))).toThrow(
    "move this Transfer there",
  );
  for (const holder of ["a", "b"]) {
    const stacks = app(names, twice(`c, "first", { fromStack: a, to }`)).seed(holder, { x: 1 });
    stacks.transfer();
    expect(stacks.ids("c")).toEqual({ "terraform_data.x[0]": `${holder}-x-0` });
  }
});

test("a shift does not happen again when its resource is renamed", () => {
  const shift = (name: string) => `const to = data(a, "${name}", null, { count: 2 });
    new Transfer(a, "t", { to, keys: [[1, 0], [2, 1]], displaced: "forget" });`;
  const stacks = app(["a"], shift("x")).seed("a", { x: 3 });
  stacks.transfer();
  stacks.code(["a"], `${shift("y")} new Moved(a, "m", { fromPath: "x", to });`);
  expect(stacks.findings()).toEqual(["transfer-repeated a:"]);
  stacks.transfer(["--skip", "a/t"]);
  expect(Object.values(stacks.ids("a"))).toEqual(["a-x-1", "a-x-2"]);
});

test("a renamed stack that still has the old state is left alone", () => {
  const backend = `new lib.LocalBackend(core, { path: __dirname + "/terraform.main.tfstate" });`;
  const stacks = app(["core"], `${backend} one(core, "x"); new Transfer(core, "t", { fromStack: "main", to: core });`);
  expect(stacks.seed("main", { x: 1 }).findings().join()).toContain("transfer-same-state");
});

test("a second object that old code made in the source does not displace the first", () => {
  const stacks = app(["a", "b"], `new Transfer(b, "t", { fromStack: a, to: one(b, "x"), displaced: "destroy" });`);
  stacks.seed("a", { x: 1 }).transfer();
  fs.writeFileSync(stacks.stateFile("a"), stacks.seed("a", { x: 1 }).text("a").replace("a-x-0", "second"));
  expect(stacks.transfer([], 1).findings).toMatchObject([
    { code: "transfer-occupied", stack: "b", fix: expect.stringContaining("has had the transfer before") },
  ]);
});

test("a state that is not where it should be is not taken for a new environment", () => {
  const gone = (fromStack: string, fromPath: string) =>
    app(["b"], `new Transfer(b, "t", { fromStack: "${fromStack}", fromPath: "${fromPath}", to: one(b, "x") });`);
  expect(gone("main", "x").transfer().states).toMatchObject([{ stack: "b", isNew: true }]);
  expect(gone("mian", "x").seed("main", { x: 1 }).findings()).toEqual(["transfer-source-empty mian:"]);
  expect(gone("main", "typo").seed("main", { x: 1 }).findings()).toEqual(["transfer-left-behind main:"]);

  const stacks = app(["a", "b"], `${PLAIN} one(b, "own");`).seed("b", { own: 1 });
  expect(stacks.findings()).toEqual(["transfer-source-empty a:"]);
  stacks.seed("a", { x: 1 }).transfer();
  fs.rmSync(stacks.stateFile("b"));
  expect(stacks.findings()).toEqual(["transfer-destination-empty b:"]);
  expect(stacks.transfer(["--allow", "b:=destroyed"]).states).toMatchObject([{ stack: "b" }]);
});

test("a provider that cannot see the object would create a second one", async () => {
  const google = await startStandIn("google");
  const network = (stack: string) => `
    const { GoogleProvider } = require(${JSON.stringify(require.resolve("@cdktf/provider-google/lib/provider"))});
    new GoogleProvider(${stack}, "google", { project: "acme" });
    const to = resource(${stack}, "net", "google_compute_network", { name: "net" });`;
  const stacks = new Stacks({ env: google.env }).code(["a"], network("a")).apply("a");
  // Another cloud stands for another account.
  Object.assign(stacks.env, (await startStandIn("google")).env);
  stacks.code(["a", "b"], `${network("b")} new Transfer(b, "t", { fromStack: a, to });`);
  expect(stacks.findings()).toEqual(["transfer-recreates b:google_compute_network.net"]);
});

test("a state that has the new order already is not swapped back", () => {
  const pair = `const [x, y] = [resource(main, "x", "terraform_data", { input: 2 }), resource(main, "y", "terraform_data", { input: 1 })];`;
  const stacks = new Stacks().code(["main"], pair).apply("main");
  const before = stacks.ids("main");
  stacks.code(
    ["main"],
    `${pair} new Transfer(main, "to-x", { fromPath: "y", to: x }); new Transfer(main, "to-y", { fromPath: "x", to: y });`,
  );
  expect(stacks.findings().sort()).toEqual(["x", "y"].map((name) => `transfer-updates main:terraform_data.${name}`));
  expect(stacks.transfer(["--skip", "to-x"], 2).error).toContain("The transfers are: main/to-x, main/to-y.");
  stacks.transfer(["--skip", "main/to-x", "--skip", "main/to-y"]);
  expect(stacks.ids("main")).toEqual(before);
  stacks.expectEmptyPlans("main");
});

test("a consumer of an output that cannot exist yet is not passed as checked", () => {
  const stacks = app(["a", "b"], `${PLAIN} one(a, "y"); data(a, "reader", data(b, "fresh").getStringAttribute("id"));`);
  stacks.seed("a", { x: 1, y: 1, lost: 1 });
  expect(stacks.findings()).toEqual(["undeclared-destroy a:terraform_data.lost[0]", "output-pending a:"]);
  const { states } = stacks.seed("a", { x: 1, y: 1 }).transfer(["--allow", "a:=b comes first"]);
  expect(states).toMatchObject([{ rehearsal: "planned" }, { stack: "a", rehearsal: "unverified" }]);
});

test("states that have yet to apply a move give and take under the new names", () => {
  const stacks = app(
    ["a", "b"],
    `const to = one(b, "all", 2);
    new Moved(b, "m", { fromPath: "former", to });
    new Moved(a, "m", { from: "terraform_data.older", to: one(a, "x") });
    new Transfer(b, "t", { fromStack: a, fromPath: "x", to, keys: [[1, 1]] });`,
  );
  stacks.seed("a", { older: 2 }).seed("b", { former: 1 }).transfer();
  stacks.apply("a", "b");
  expect([stacks.ids("a"), stacks.ids("b")]).toEqual([
    { "terraform_data.x[0]": "a-older-0" },
    { "terraform_data.all[0]": "b-former-0", "terraform_data.all[1]": "a-older-1" },
  ]);
});

test("an import beats a subtree, and rival subtrees are refused", () => {
  const rivals = `for (const stack of [b, c]) { one(stack, "x"); new Transfer(stack, "t", { fromStack: a, to: stack }); }`;
  expect(app(["a", "b", "c"], rivals).seed("a", { x: 1 }).findings()).toEqual(["ambiguous-move a:terraform_data.x[0]"]);

  const imported = `new Transfer(c, "t", { fromStack: a, to: one(c, "x"), ids: ["a-x-0"] });`;
  const stacks = app(
    ["a", "b", "c"],
    `one(b, "x"); one(b, "y"); new Transfer(b, "t", { fromStack: a, to: b }); ${imported}`,
  );
  expect(stacks.seed("a", { x: 1, y: 1 }).transfer().objects).toMatchObject([{ from: "terraform_data.y[0]" }]);
});

test("a shift of module instances displaces the whole of the first, and can forget it", () => {
  const stacks = new Stacks();
  stacks.project.write(
    "modules/m/main.tf",
    'variable "names" {}\nresource "terraform_data" "each" {\n  for_each = toset(var.names)\n}\n',
  );
  const call = (lists: string) =>
    `const to = localModule(main, "m", "./modules/m", { variables: { names: '\${${lists}[count.index]}' } });
    to.addOverride("count", ${lists}.length);`;
  stacks.code(["main"], call('[["x", "y"], ["y"]]')).apply("main");
  const { 'module.m[1].terraform_data.each["y"]': kept } = stacks.ids("main");
  const shift = (displaced: string) =>
    stacks.code(
      ["main"],
      `${call('[["y"]]')} new Transfer(main, "t", { to, keys: [[1, 0]], displaced: "${displaced}" });`,
    );
  expect(shift("destroy").transfer(["--dry-run"]).states[0].changes.destroyed).toHaveLength(2);
  expect(shift("forget").transfer().displaced).toHaveLength(2);
  expect(stacks.ids("main")).toEqual({ 'module.m[0].terraform_data.each["y"]': kept });
  stacks.expectEmptyPlans("main");
});
