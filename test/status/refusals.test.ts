// What prune does while no plan is possible.
import { Project } from "../support/project";
import { applyMigration } from "../support/terraform";

const T = "terraform_data";
const declaring = (name: string) => `resource "${T}" "${name}" {}\n`;

test.each(["move", "forget"])("prune frees the name of a generated %s for an object that moves there", (action) => {
  const project = new Project().deploy(`data(stack, "a", "first"); data(stack, "x", "second");`);
  const others = action === "move" ? `data(stack, "b", "first");` : "";
  project.code(`${others} data(stack, "x", "second");`).json(["generate", ...(others ? [] : ["--forget", `${T}.a`])]);
  project.synth().deployment.apply();

  project.code(`${others} new Moved(stack, "back", { fromPath: "x", to: data(stack, "a", "second") });`);
  expect(project.attemptSynth().output).toContain("still-declared]");
  expect(project.json(["prune", "--yes"]).migrations).toHaveLength(1);
  applyMigration(project.synth().deployment);
});

test.each([
  ["a cycle through an implied move", `resource "${T}" "a" {\n  count = 1\n}\n`, ""],
  ["a refusal at synth", declaring("a"), `new Moved(stack, "wrong", { from: "${T}.gone", to: "${T}.nowhere" });`],
])("while %s stops the plan, prune keeps a migration that waits behind a move", (_, inner, wrong) => {
  const project = new Project();
  const call = (id: string, module: string, key: string) =>
    `localModule(stack, "${id}", "./modules/${module}", { forEach: lib.TerraformIterator.fromList(lib.Fn.split(",", "${key}")) });`;
  project.write(
    "modules/m/main.tf",
    'module "n" {\n  source = "./n"\n}\nmoved {\n  from = module.old\n  to = module.n\n}\n',
  );
  project.write("modules/m/n/main.tf", declaring("a"));
  project.write("modules/db/main.tf", declaring("keep") + declaring("precious"));
  project.deploy(call("m", "m", "x") + call("p", "db", "k"));

  const renamed = `${call("q", "db", "k")} new Moved(stack, "rename", { from: "module.p", to: "module.q" });`;
  project.code(call("m", "m", "x") + renamed).json(["generate"]);
  project.write("modules/db/main.tf", declaring("keep"));
  project.json(["generate", "--forget", `module.q.${T}.precious`]);
  const before = project.history();

  const latest = `${call("m", "m", "y") + renamed} new Moved(stack, "rekey", { from: 'module.m["x"]', to: 'module.m["y"]' });`;
  project.write("modules/m/n/main.tf", inner);
  project.code(latest + wrong).cli(["prune", "--yes"]);
  expect(project.history()).toEqual(before);

  project.write("modules/m/n/main.tf", declaring("a"));
  applyMigration(project.code(latest).synth().deployment, { [`module.q["k"].${T}.precious`]: "forget" });
});
