// The other tests trust this harness to notice harm, so it is tested without the library.
import { frameworks } from "./frameworks";
import { data, localModule, pet, provider, resource } from "./resources";
import { applyMigration, changes, Deployment, migrate, oldestTerraform, tools } from "./terraform";

const setups = frameworks.flatMap((framework, index) =>
  [false, true].map((hcl) => ({ framework, hcl, tool: tools[(index + Number(hcl)) % tools.length] })),
);

test.each(setups)("deploys on $framework.name and $tool.name (hcl: $hcl)", (options) => {
  const deployment = new Deployment(options);
  deployment.write("modules/inner/main.tf", 'resource "terraform_data" "x" {}');
  deployment.synth((stack) => data(stack, "kept"));
  deployment.apply();

  deployment.synth((stack, lib) => {
    data(stack, "kept");
    data(stack, "counted", 7, { count: 1 });
    data(stack, "looped", ["a", "b"], { forEach: lib.TerraformIterator.fromList(["k"]) });
    provider(stack, "null");
    resource(stack, "map", "null_resource", { triggers: { a: "b" } });
    pet(stack, "pet", { provider: provider(stack, "random", "east", "acme/random") });
    localModule(stack, "m", "./modules/inner");
  });

  expect(deployment.text().startsWith("{")).toBe(!options.hcl);
  expect(deployment.plan().actions).toEqual({
    "terraform_data.kept": "no-op",
    "terraform_data.counted[0]": "create",
    'terraform_data.looped["k"]': "create",
    "null_resource.map": "create",
    "random_pet.pet": "create",
    "module.m.terraform_data.x": "create",
  });
});

test("migrate fails on a refactor that destroys", () => {
  const rename = () =>
    migrate(
      new Deployment(),
      (stack) => data(stack, "a"),
      (stack) => data(stack, "b"),
    );
  expect(rename).toThrow(/terraform_data\.a.*delete/);
});

test.each(tools)("state and plan spell awkward keys alike on $name", (tool) => {
  const deployment = new Deployment({ tool });
  const keys = ['q"\\', "$${a}", "%%{b}", "\n\t\b", "é😀\u00a0"];
  const resources = { for_each: Object.fromEntries(keys.map((key) => [key, 1])) };
  deployment.useConfig({ resource: { terraform_data: { a: resources } } });
  deployment.apply();

  deployment.useConfig({
    resource: { terraform_data: { b: resources } },
    moved: [{ from: "terraform_data.a", to: "terraform_data.b" }],
  });
  const plan = applyMigration(deployment);

  expect(Object.keys(plan.previous)).toHaveLength(keys.length);
  expect(Object.keys(deployment.ids()).sort()).toEqual(Object.keys(plan.actions).sort());
});

test("each workspace has its own state", () => {
  const deployment = new Deployment({ tool: oldestTerraform });
  deployment.workspace("prod");
  deployment.synth((stack) => data(stack, "a"));
  deployment.apply();
  expect(Object.keys(deployment.ids())).toEqual(["terraform_data.a"]);

  deployment.workspace("default");
  expect(deployment.ids()).toEqual({});
  expect(changes(deployment.plan())).toEqual({ "terraform_data.a": "create" });
});
