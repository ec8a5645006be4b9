import * as fc from "fast-check";
import { Configuration } from "../../lib/model/configuration";
import { Deployment } from "../support/terraform";

const variable = {
  names: { default: ["b", "a"] },
  on: { default: true },
  stage: { default: "dev" },
  size: { type: "number", default: "2" },
  absent: { default: null },
  users: { default: { ann: { admin: true }, bob: { admin: false } } },
};
const locals = { names: "${concat(var.names, [var.stage])}", off: "${!var.on}" };

const { condition, list } = fc.letrec<{ condition: string; list: string }>((tie) => ({
  condition: fc.oneof(
    { maxDepth: 3 },
    fc.constantFrom(
      "var.on",
      "local.off",
      'var.stage == "prod"',
      "var.absent != null",
      "var.users.ann.admin",
      'var.users["bob"].admin',
      "var.size * 2 - 1 >= 3",
    ),
    tie("condition").map((inner) => `!(${inner})`),
    fc.tuple(tie("condition"), fc.constantFrom("&&", "||"), tie("condition")).map((parts) => parts.join(" ")),
    tie("list").map((inner) => `length(${inner}) > 2`),
    tie("list").map((inner) => `contains(${inner}, "a")`),
  ),
  list: fc.oneof(
    { maxDepth: 3 },
    fc.constantFrom(
      "var.names",
      "local.names",
      "keys(var.users)",
      '["x-${var.stage}", "a"]',
      "keys(merge(var.users, { c = 1 }))",
      "[for name, user in var.users : name if user.admin]",
      'compact(["", lookup({ k = "v" }, "z", "w")])',
    ),
    fc
      .tuple(tie("condition"), tie("list"), tie("list"))
      .map(([test, yes, no]) => `(${test} ? tolist(${yes}) : tolist(${no}))`),
    fc
      .tuple(fc.constantFrom("distinct(concat(_))", "flatten([_])", "sort(setunion(_))"), tie("list"), tie("list"))
      .map(([call, ...args]) => call.replace("_", () => args.join())),
    tie("list").map((inner) => `[for item in ${inner} : "\${item}s"]`),
  ),
}));

test("the keys under the defaults are those that Terraform plans", async () => {
  const body = fc.oneof(
    condition.map((test) => ({ count: `\${${test} ? var.size : 0}` })),
    list.map((items) => ({ count: `\${length(${items})}` })),
    list.map((items) => ({ for_each: `\${toset(${items})}` })),
    list.map((items) => ({ for_each: `\${{ for item in toset(${items}) : item => 1 }}` })),
  );
  const blocks = Object.fromEntries(
    (await fc.sample(body, { seed: 1, numRuns: 150 })).map((each, index) => [`r${index}`, each]),
  );
  const chained = { source: { for_each: "${var.users}" }, chained: { for_each: "${terraform_data.source}" } };
  const config = { variable, locals, resource: { terraform_data: { ...blocks, ...chained } } };
  const deployment = new Deployment();
  deployment.useConfig(config);
  const predicted = [...new Configuration([config], "main").blocks.values()].flatMap(
    ({ address, defaultKeys, repetition }) =>
      (defaultKeys ?? [...repetition.keys!]).map((key) => address.withKey(key!).text),
  );
  expect(predicted.sort()).toEqual(Object.keys(deployment.plan().actions).sort());
});

test.each([
  "${toset(var.required)}",
  "${toset(local.cycle)}",
  "${toset([random_pet.x.id])}",
  '${toset(split(",", var.stage))}',
  "${{ for name, user in var.users : name => user if data.acme_flag.x.on }}",
  "${toset(var.names[*])}",
  `\${${"(".repeat(5000)}`,
])("keys that only Terraform can compute stay unknown (%#)", (forEach) => {
  const file = {
    variable: { ...variable, required: {} },
    locals: { cycle: "${local.cycle}" },
    resource: { t: { x: { for_each: forEach } } },
  };
  expect(new Configuration([file], "main").blocks.get("t.x")!.defaultKeys).toBeUndefined();
});
