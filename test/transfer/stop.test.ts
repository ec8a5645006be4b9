import { frameworks } from "../support/frameworks";
import { oldestTerraform, terraform, tools } from "../support/terraform";
import { Stacks } from "./stacks";

test.each([
  { tool: oldestTerraform, framework: frameworks[0], hcl: false },
  { tool: terraform, framework: frameworks[1], hcl: true },
  { tool: tools.at(-1)!, framework: frameworks[0], hcl: true },
])("$tool.name stops both stacks of $framework.name (HCL: $hcl), also after -target", (options) => {
  const stacks = new Stacks(options).code(["a"], `data(a, "db")`).apply("a");
  const before = stacks.ids("a");
  stacks.code(["a", "b"], `new Transfer(b, "t", { fromStack: a, to: data(b, "db") })`);
  stacks.expectStopped("a", "b");

  const file = stacks.project.read(`cdktf.out/stacks/b/cdk.tf${options.hcl ? "" : ".json"}`);
  const marker = `terraform_data.${/cdktf_migrate_transferred_\w+/.exec(file)}`;
  expect(stacks.attempt("b", "apply", "-auto-approve", `-target=${marker}`).ok).toBe(false);
  stacks.expectStopped("b");
  expect([stacks.ids("a"), stacks.ids("b")]).toEqual([before, {}]);
});

test.each([
  { tool: oldestTerraform, hcl: false },
  { tool: tools.at(-1)!, hcl: true },
])("on $tool.name, a synth from before the transfer cannot be applied after it (HCL: $hcl)", (options) => {
  const stacks = new Stacks(options)
    .code(["a", "b"], `resource(a, "db", "terraform_data", {}, { count: 1 })`)
    .seed("a", { db: 1 });
  const body = `const [a, b] = ["a", "b"].map((name) => new lib.TerraformStack(app, name));
    new Transfer(b, "t", { fromStack: a, to: resource(b, "db", "terraform_data", {}, { count: 1 }) });`;
  stacks.project.code(body, { stack: false, track: "" });
  stacks.transfer();
  for (const stack of ["a", "b"]) {
    expect(stacks.attempt(stack, "apply", "-auto-approve").output).toContain("run_npx_cdktf-migrate_status");
  }
  expect([stacks.ids("a"), stacks.ids("b")]).toEqual([{}, { "terraform_data.db[0]": "a-db-0" }]);
  stacks.project.synth();
  stacks.expectEmptyPlans("b");
});
