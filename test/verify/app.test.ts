import * as fs from "node:fs";
import { Project } from "../support/project";
import { scratchDirectory } from "../support/scratch";
import { expectEmpty } from "../support/terraform";
import { filesWith, found } from "./support";

describe("a renamed resource and output", () => {
  const SECRET = "hunter2-in-state";
  const code = (name: string, second: string, rest = "") => `
    const first = data(stack, "${name}", "${SECRET}");
    data(stack, "second", "${second}");
    new lib.TerraformOutput(stack, "${name}-id", { value: first.getStringAttribute("id") });
    ${rest}`;
  const move = (from: string) => `new Moved(stack, "rename", { fromPath: "${from}", to: first });`;
  const project = new Project();
  const outputs = ["--allow", "output.old-id=renamed", "--allow", "main:output.new-id=renamed"];
  beforeAll(() => project.deploy(code("old", "1")));

  test("passes with its outputs listed apart, and strictly once they are allowed", () => {
    project.code(code("new", "1", move("old")));
    const state = project.read("terraform.tfstate");
    expect(project.json(["verify"])).toEqual({
      ok: true,
      findings: [],
      allowed: [],
      stacks: [
        {
          stack: "main",
          workspace: "default",
          status: "passed",
          emptyState: false,
          notComparedWith: [],
          moved: [{ from: "terraform_data.old", to: "terraform_data.new" }],
          outputs: [
            { name: "new-id", action: "create" },
            { name: "old-id", action: "delete" },
          ],
          ...{ imported: [], forgotten: [], destroyed: [], created: [], updated: [] },
        },
      ],
    });
    const strict = project.json(["verify", "--strict", ...outputs.slice(0, 2)], 1);
    expect(found(strict)).toEqual(["ordinary-change output.new-id"]);
    expect(project.json(["verify", "--strict", ...outputs]).allowed).toMatchObject([
      { reason: "renamed" },
      { reason: "renamed" },
    ]);
    expect(project.read("terraform.tfstate")).toBe(state);
  });

  test("fails on a replacement with the outputs allowed, and shows and leaves no value", () => {
    project.code(code("new", `${SECRET}-2`, move("old")));
    const TMPDIR = scratchDirectory();
    const holders = filesWith(SECRET, project.directory);
    const [text, markdown, json] = ["text", "markdown", "json"].map((format) => {
      const { status, output } = project.cli(["verify", "--allow", "output.*=renamed", "--format", format], { TMPDIR });
      expect(status).toBe(1);
      expect(output).not.toContain("hunter2");
      return output;
    });
    expect(found(JSON.parse(json!))).toEqual(["undeclared-replace terraform_data.second"]);
    expect(text).toContain("The plan replaces it, because of triggers_replace.");
    expect(markdown).toMatch(
      /^## cdktf-migrate verify\n\nFailed: 1 finding.\n\n### Findings\n\n.*`terraform_data.second`/,
    );
    expect(markdown).toContain("### Moved\n\n- `terraform_data.old` to `terraform_data.new`");
    expect(filesWith(SECRET, project.directory)).toEqual(holders);
    expect(fs.readdirSync(TMPDIR)).toEqual([]);
  });

  test("takes a waiver with a reason, and reports one that matches nothing", () => {
    const waivers = ["--allow", "terraform_data.second=a = b, on purpose", "--allow", "terraform_data.secon=typo"];
    const result = project.json(["verify", ...waivers], 1);
    expect(result.allowed).toMatchObject([{ code: "undeclared-replace", reason: "a = b, on purpose" }]);
    expect(result.findings).toMatchObject([{ code: "waiver-unused", path: "--allow terraform_data.secon" }]);
    const { status, output } = project.cli(["verify", "--allow", "terraform_data.second"]);
    expect([status, output]).toEqual([2, expect.stringContaining("needs a reason")]);
  });

  test("fails on a mistyped move, even if the destruction is waived", () => {
    project.code(code("new", "1", move("olde")));
    const result = project.json(["verify", "--allow", "terraform_data.old=unused"], 1);
    expect(result.findings).toMatchObject([
      { code: "move-unmatched", path: "main/rename", address: "terraform_data.new" },
    ]);
  });

  test("reads a saved plan and its JSON, and tells one of other code", () => {
    const plan = project
      .code(code("new", "1", move("old")))
      .synth()
      .deployment.plan();
    project.write("plan.json", JSON.stringify(plan.raw));
    const saved = project.json(["verify", "--plan", "saved.tfplan"]);
    expect(saved.stacks[0].moved).toHaveLength(1);
    expect(project.json(["verify", "main", "--plan", "plan.json"], 0, { TERRAFORM_BINARY_NAME: "absent" })).toEqual(
      saved,
    );

    project.code(code("newer", "1", move("old")));
    expect(found(project.json(["verify", "--plan", "plan.json"], 1))).toEqual([
      "plan-mismatch terraform_data.new",
      "plan-partial",
    ]);
    const { status, output } = project.cli(["verify", "--plan", "terraform.tfstate"]);
    expect([status, output]).toEqual([2, expect.stringContaining("is not a plan: it is a state")]);
  });
});

test("passes what declarations and generated migrations destroy, but not a later object of that name", () => {
  const project = new Project().deploy(`for (const id of ["a", "b", "c"]) data(stack, id, id);`);
  const removals = `
    new Removed(stack, "rb", { from: "terraform_data.b", destroy: true });
    new Removed(stack, "rc", { from: "terraform_data.c" });`;
  expect(found(project.code(removals).json(["verify"], 1))).toEqual(["undeclared-destroy terraform_data.a"]);
  project.json(["generate", "--destroy", "terraform_data.a"]);
  expect(project.json(["verify", "--strict"]).stacks).toMatchObject([
    { destroyed: ["terraform_data.a", "terraform_data.b"], forgotten: ["terraform_data.c"] },
  ]);

  project.deploy(`${removals} data(stack, "a", "again");`).code(removals);
  expect(found(project.json(["verify"], 1))).toEqual(["undeclared-destroy terraform_data.a"]);
});

test("passes objects that are younger than the declaration whose moves name them", () => {
  const library = `const store = (id) => {
    const scope = group(stack, id);
    new Moved(scope, "shipped", { fromPath: "v1", to: data(scope, "v2") });
  };
  const green = group(stack, "green");
  data(green, "first");
  new Moved(stack, "rename", { fromPath: "blue", to: green });
  store("one");`;
  const project = new Project().deploy(library).code(`${library} data(green, "second"); store("two");`);
  expect(project.json(["verify"]).stacks[0].created).toHaveLength(2);
});

test("an empty state fails code that has a migration, until it is said to be a new environment", () => {
  const project = new Project().code(`data(stack, "a");`);
  expect(project.json(["verify"]).stacks).toMatchObject([{ status: "passed", emptyState: true }]);
  project.deploy(`data(stack, "a");`).code(`new Moved(stack, "rename", { fromPath: "a", to: data(stack, "b") });`);

  const elsewhere = ["verify", "--backend-config", `path=${project.path("typo.tfstate")}`];
  const { findings } = project.json(elsewhere, 1);
  expect(found({ findings })).toEqual(["plan-state-empty"]);
  const [, waiver] = /--allow "(.*)"/.exec(findings[0].fix)!;
  expect(project.json([...elsewhere, "--allow", waiver!]).stacks).toMatchObject([{ status: "passed" }]);
});

test("each workspace imports its own object or creates one, and the declaration can stay", () => {
  const code = (prod: string) => `
    provider(stack, "random");
    const port = resource(stack, "port", "random_integer", { min: 1, max: 5000 });
    new Import(stack, "adopt", { to: port, idByWorkspace: { stage: "11,1,5000", prod: "${prod}" } });`;
  const project = new Project().code(code("22,1,5000")).synth();
  const { deployment } = project;
  for (const [TF_WORKSPACE, verb] of [
    ["dev", "created"],
    ["stage", "imported"],
    ["prod", "imported"],
  ] as const) {
    deployment.workspace(TF_WORKSPACE);
    const [stack] = project.json(["verify"], 0, { TF_WORKSPACE }).stacks;
    expect(stack).toMatchObject({
      workspace: TF_WORKSPACE,
      created: [],
      imported: [],
      [verb]: ["random_integer.port"],
    });
    deployment.apply();
    expect(project.json(["verify", "--strict"], 0, { TF_WORKSPACE }).stacks).toMatchObject([
      { imported: [], emptyState: false },
    ]);
  }
  expect(deployment.ids()).toEqual({ "random_integer.port": "22" });

  // Terraform has nothing to say of an import that another object blocks.
  expectEmpty(project.code(code("3333,1,5000")).synth().deployment.plan());
  const blocked = project.json(["verify"], 1, { TF_WORKSPACE: "prod" });
  expect(blocked.findings).toMatchObject([{ code: "import-ignored", path: "main/adopt" }]);
  expect(JSON.stringify(blocked)).not.toContain("3333");

  const mistyped = project.json(["verify"], 2, { TF_WORKSPACE: "prd" });
  expect(mistyped.findings[0].message).toMatch(/no workspace "prd".*dev, prod, stage/);
});

test.each([true, false])("names what would replace an imported object (allowReplace: %s)", (allowReplace) => {
  const project = new Project().code(`
    provider(stack, "random");
    const name = resource(stack, "name", "random_string", { length: 6, special: false });
    new Import(stack, "adopt", { to: name, id: "s3cr3t", allowReplace: ${allowReplace} });`);
  // A waiver cannot make a plan succeed.
  const waiver = allowReplace ? [] : ["--allow", "random_string.name=try"];
  const { status, output } = project.cli(["verify", ...waiver]);
  expect(status).toBe(1);
  expect(output).toMatch(
    /\[import-replaces\] random_string.name.*\n.*because of .*special.*imported object would be destroyed/,
  );
  expect(output).not.toContain("s3cr3t");
});

describe("several stacks", () => {
  const stacks = (names: string[], body: string) =>
    `for (const name of ${JSON.stringify(names)}) { const stack = new lib.TerraformStack(app, name); ${body} }`;
  const project = new Project();

  test("are each judged when one cannot plan, whose message goes to standard error alone", () => {
    const body = `data(stack, "a", name === "bad" ? '\${tonumber("hunter2")}' : "v");`;
    project.code(stacks(["bad", "good"], body), { stack: false }).synth();
    const { status, stdout, output } = project.cli(["verify", "--allow", "bad:=never", "--format", "json"]);
    expect(status).toBe(2);
    expect(JSON.parse(stdout)).toMatchObject({
      ok: false,
      stacks: [{ status: "errored" }, { status: "passed", created: ["terraform_data.a"] }],
      findings: [{ code: "plan-failed", stack: "bad" }],
    });
    expect(stdout).not.toContain("hunter2");
    expect(output).toMatch(/In bad:\nError: Invalid function argument[^]*hunter2/);
    expect(project.json(["verify", "good"]).stacks).toHaveLength(1);
  });

  test("need a name for a plan, and for a waiver that fits several", () => {
    project.code(stacks(["bad", "good"], `data(stack, "a");`), { stack: false });
    expect(project.json(["verify", "--plan", "x"], 2).error).toContain("Name it: bad, good");
    expect(project.json(["verify", "--allow", "terraform_data.a=new"], 2).error).toContain("STACK:");
  });

  test("fail when one is renamed, although its plan looks like a new environment's", () => {
    project.code(stacks(["better", "good"], `data(stack, "a");`), { stack: false });
    expect(project.json(["verify"], 1).findings).toMatchObject([{ code: "stack-lost", stack: "bad" }]);
  });
});
