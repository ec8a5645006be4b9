import * as path from "node:path";
import { attempt, checkout } from "../support/shell";
import { oldestTerraform } from "../support/terraform";
import { Stacks } from "./stacks";

const parts = (stack: string, suffix: string, value = "v") => `
  const parts = [
    data(${stack}, "one${suffix}", "${value}"),
    data(${stack}, "keyed${suffix}", "v", { forEach: each(["x", "y.z"]) }),
    localModule(${stack}, "call${suffix}", "./modules/pair", { forEach: each(["k"]) }),
  ];`;
const BEFORE = `data(a, "stays"); ${parts("a", "")}`;
const DECLARATIONS = `["one", "keyed", "call"].forEach((fromPath, index) => new Transfer(b, "t" + index, { fromStack: a, fromPath, to: parts[index] }));`;
const after = (declarations = DECLARATIONS, value?: string) =>
  `data(a, "stays"); ${parts("b", "2", value)} ${declarations}`;

function create(options = {}): Stacks {
  const stacks = new Stacks(options);
  stacks.project.write("modules/pair/main.tf", 'resource "terraform_data" "inner" {\n  count = 2\n}\n');
  return stacks;
}

const allIds = (stacks: Stacks) => ["a", "b"].flatMap((stack) => Object.values(stacks.ids(stack))).sort();

test("no order of applies and transfer destroys or doubles a resource, a keyed resource or a module", () => {
  const stacks = create().code(["a"], BEFORE).apply("a");
  const before = allIds(stacks);
  const rewind = stacks.save("a", "b");

  stacks.code(["a", "b"], after(""));
  expect(Object.values(stacks.changes("a"))).toEqual(Array(5).fill("delete"));

  stacks.code(["a", "b"], after());
  for (const order of ["abT", "baT", "aTb", "bTa", "Tab", "Tba"]) {
    rewind();
    for (const [position, step] of [...order].entries()) {
      if (step === "T") stacks.transfer();
      else if (position < order.indexOf("T")) stacks.expectStopped(step);
      else stacks.apply(step);
      expect({ order, step, ids: allIds(stacks) }).toEqual({ order, step, ids: before });
    }
    expect(Object.keys(stacks.ids("a"))).toEqual(["terraform_data.stays"]);
  }
  stacks.expectEmptyPlans("a", "b");
});

test("with ids, either stack may apply first", () => {
  const numbers = (stack: string) =>
    `provider(a, "random"); const to = resource(${stack}, "n", "random_integer", { min: 7, max: 7 }, { forEach: each(["x", "y"]) });`;
  const stacks = new Stacks().code(["a"], numbers("a")).apply("a");
  const before = stacks.ids("a");
  const rewind = stacks.save("a", "b");
  stacks.code(
    ["a", "b"],
    `provider(b, "random"); ${numbers("b")} new Transfer(b, "t", { fromStack: a, to, ids: { x: "7,7,7", y: "7,7,7" } });`,
  );
  expect(stacks.transfer().states).toEqual([]);
  for (const order of ["ab", "ba"]) {
    rewind();
    for (const stack of order)
      expect(stacks.run(stack, "apply", "-auto-approve")).toContain("0 added, 0 changed, 0 destroyed");
    expect([stacks.ids("a"), stacks.ids("b")]).toEqual([{}, before]);
  }
});

test("cdktf deploy stops with the name of the command, and deploys after it", () => {
  const stacks = create().code(["a"], BEFORE).apply("a");
  const before = allIds(stacks);
  const { tool } = stacks.project.deployment;
  const deploy = () =>
    attempt(
      stacks.project.directory,
      [
        process.execPath,
        path.join(checkout, "node_modules/cdktf-cli/bundle/bin/cdktf"),
        "deploy",
        "a",
        "b",
        "--auto-approve",
        "--skip-synth",
      ],
      { ...tool.env, TERRAFORM_BINARY_NAME: tool.binary, CHECKPOINT_DISABLE: "1", DISABLE_VERSION_CHECK: "1", CI: "1" },
    );
  stacks.code(["a", "b"], after());
  const settings = JSON.parse(stacks.project.read("cdktf.json"));
  stacks.project.write("cdktf.json", JSON.stringify({ ...settings, language: "typescript", sendCrashReports: false }));
  expect(deploy()).toMatchObject({ status: 1, output: expect.stringMatching(/cdktf-migrate\s+transfer/) });
  stacks.transfer();
  expect(deploy().status).toBe(0);
  expect(allIds(stacks)).toEqual(before);
});

test("a new environment, a later replacement and deleting the declarations all work", () => {
  const stacks = create({ tool: oldestTerraform }).code(["a", "b"], after());
  expect(stacks.transfer()).toMatchObject({
    objects: [],
    states: Array(2).fill({ isNew: true, rehearsal: "unneeded" }),
  });
  stacks.apply("a", "b");
  expect(allIds(stacks)).toHaveLength(6);

  stacks.code(["a", "b"], after(DECLARATIONS, "w"));
  expect(stacks.changes("b")).toEqual({ "terraform_data.one2": "replace" });
  expect(stacks.apply("b").transfer().states).toEqual([]);

  const before = allIds(stacks);
  stacks.code(["a", "b"], after(DECLARATIONS.replace("fromStack", "retired: true, fromStack"), "w"));
  stacks.project.json(["verify"]);
  stacks.apply("a", "b").code(["a", "b"], after("", "w")).expectEmptyPlans("a", "b");
  expect(allIds(stacks)).toEqual(before);
  expect(stacks.text("a") + stacks.text("b")).not.toContain("cdktf_migrate");
});
