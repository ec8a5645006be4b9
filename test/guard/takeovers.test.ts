// An object leaves its address to a new one. No address is lost, so only its values show that it moved.
import { History } from "../../lib/history/history";
import { Stacks } from "../transfer/stacks";
import { Releases } from "./releases";

const flags = (question: any) => question.choices.map(({ flag, value }: any) => `--${flag} ${value}`);
const db = (name: string, size = 1) => ({ name, size, password: "hunter2" });

test("an object that leaves its stack to a new one at its address is transferred, not replaced", () => {
  const stacks = new Stacks();
  const { project } = stacks;
  const write = (body: string) =>
    project.code(`const [shop, core] = ["shop", "core"].map((id) => new lib.TerraformStack(app, id)); ${body}`, {
      stack: false,
    });
  write(`data(shop, "db", "orders");`).synth();
  const id = stacks.apply("shop").ids("shop")["terraform_data.db"];

  write(`data(shop, "db", "carts"); data(core, "orders", "orders");`);
  expect(project.attemptSynth().output).toContain("are new at terraform_data.orders in the stack core");
  // Either stack alone would show half of the change.
  expect(project.json(["generate", "core"], 1).questions.map(flags)).toEqual([
    ["--move terraform_data.db=core:terraform_data.orders", "--transfer shop:=core:", "--keep terraform_data.db"],
  ]);
  project.json(["generate", "--move", "terraform_data.db=core:terraform_data.orders"]);
  project.synth({ CI: "true" });
  stacks.transfer();
  expect(stacks.changes("shop")).toEqual({ "terraform_data.db": "create" });
  expect(stacks.ids("core")).toEqual({ "terraform_data.orders": id });
});

describe.each<[string, object, object, string]>([
  ["is renamed and resized", { "shop:db": db("a") }, { "shop:db": db("b"), "shop:old": db("a", 2) }, "old"],
  ["leaves and is resized", { "shop:db": db("a") }, { "shop:db": db("b"), "core:db": db("a", 2) }, "core:db"],
  [
    "has no name, and a secret",
    { "shop:db": { member: "a", token: "x" } },
    { "shop:db": { member: "b", token: "y" }, "shop:old": { member: "a", token: "x" } },
    "old",
  ],
  ["is copied twice", { "shop:db": db("a") }, { "shop:db": db("b"), "shop:x": db("a"), "shop:y": db("a") }, "x"],
])("an object that %s", (_name, before, after, home) => {
  test.each(["move", "keep"])("stops the guard until --%s", (flag) => {
    const releases = new Releases(before).edit(after);
    expect(releases.guard()).toEqual(["objects-displaced"]);
    const [question, ...others] = releases.generate().questions;
    expect(others).toEqual([]);
    const { value } = question!.choices.find((choice) => choice.flag === flag)!;
    expect(value).toBe(flag === "keep" ? "acme_db.db" : `acme_db.db=${home.replace(/\w+$/, "acme_db.$&")}`);
    const { statements } = releases.generate({ [flag]: [value] });
    expect(statements.map(({ action }) => action)).toEqual(flag === "keep" ? [] : ["transfer"]);
    expect(releases.guard()).toEqual([]);
  });
});

test("one answer for each environment settles all of its objects", () => {
  const stages = (objects: object) =>
    Object.fromEntries(
      ["dev", "prod"].flatMap((stage) => Object.entries(objects).map(([at, values]) => [`${stage}-${at}`, values])),
    );
  const releases = new Releases(stages({ "shop:x": db("x"), "shop:y": db("y") }));
  releases.edit(stages({ "shop:x": db("x2"), "shop:y": db("y2"), "core:x": db("x"), "core:y": db("y") }));
  expect(flags(releases.generate().questions.at(-1))[0]).toBe("--move prod-shop:acme_db.y=prod-core:acme_db.y");
  expect(releases.generate({ transfer: ["dev-shop:=dev-core:", "prod-shop:=prod-core:"] }).statements).toMatchObject([
    { fromStack: "dev-shop", stack: "dev-core", routes: { length: 2 } },
    { fromStack: "prod-shop", stack: "prod-core", routes: { length: 2 } },
  ]);
  expect(releases.guard()).toEqual([]);
});

test.each<[string, object, object]>([
  [
    "a resize, while another environment starts small",
    { "dev:db": db("a") },
    { "dev:db": db("a", 2), "prod:db": db("a") },
  ],
  [
    "a value that others have too",
    { "shop:a": { role: "viewer" }, "shop:b": { role: "viewer" } },
    { "shop:a": { role: "editor" }, "shop:b": { role: "viewer" }, "core:c": { role: "viewer" } },
  ],
  [
    "the same name in another project",
    { "dev:db": { name: "a", project: "dev" } },
    { "dev:db": { name: "b", project: "dev" }, "prod:db": { name: "a", project: "prod" } },
  ],
])("an edit passes: %s", (_name, before, after) => {
  expect(new Releases(before).edit(after).guard()).toEqual([]);
});

test.each([
  ["core:db", "shop:acme_db.db=core:acme_db.db", [], "transfer"],
  ["shop:copy", "acme_db.db=acme_db.copy", ["acme_db.copy"], "move"],
])("a synth between pasting to %s and deleting does not hide the move", (at, value, undeployed, action) => {
  const after = { "shop:other": db("other"), [at]: db("a") };
  const releases = new Releases({ "shop:other": db("other"), "shop:db": db("a") });
  expect(releases.edit({ ...after, "shop:db": db("a") }).guard()).toEqual([]);
  expect(flags(releases.edit(after).generate().questions[0])[0]).toBe(`--move ${value}`);
  for (const address of undeployed)
    expect(flags(releases.generate({ move: [value] }).questions[0])).toContain(`--undeployed ${address}`);
  releases.generate({ move: [value], undeployed });
  expect(new History(releases.directory).migrations).toMatchObject([{ statements: [{ action }] }]);
  expect(releases.guard()).toEqual([]);
});

test("what one environment deletes is not offered a move to the copy in another", () => {
  const rest = { "dev:net": db("net"), "prod:net": db("net"), "prod:db": db("a") };
  const { questions } = new Releases({ ...rest, "dev:db": db("a") }).edit(rest).generate();
  expect(questions[0]!.choices.map(({ flag }) => flag)).toEqual(["forget", "destroy", "undeployed"]);
});

test("an object can go back to the address that a new one took", () => {
  const before = { "shop:db": db("a"), "core:net": db("net") };
  const releases = new Releases(before);
  releases.edit({ ...before, "shop:db": db("b"), "core:db": db("a") }).generate({ transfer: ["shop:=core:"] });
  expect(releases.edit(before).generate().questions[0]!.advice).toContain("shop:acme_db.db has its values now");
  const answers = { move: ["core:acme_db.db=shop:acme_db.db"], destroy: ["shop:acme_db.db"] };
  expect(releases.generate(answers).statements).toMatchObject([{ action: "transfer", displaced: "destroy" }]);
  expect(releases.guard()).toEqual([]);
});

test("declaring a forgotten object again is pointed to an import", () => {
  const before = { "shop:db": db("a"), "shop:net": db("net") };
  const releases = new Releases(before);
  releases.edit({ "shop:net": db("net") }).generate({ forget: ["acme_db.db"] });
  expect(releases.edit(before).generate().findings).toMatchObject([{ fix: expect.stringContaining("Import") }]);
});
