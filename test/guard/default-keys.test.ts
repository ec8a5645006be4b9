import { Project } from "../support/project";
import { applyMigration, changes } from "../support/terraform";
import { oldestTerraform, tools } from "../support/tools";
import { downgradeSnapshot, listAnswers } from "./legacy-snapshot";

const T = "terraform_data";
const CI = { CI: "true" };
const renderLoop = (keys: string[], id = "api") => `
  const names = new lib.TerraformVariable(stack, "names", { type: "list(string)", default: ${JSON.stringify(keys)} });
  const loop = data(stack, "${id}", "v", { forEach: lib.TerraformIterator.fromList(names.listValue) });`;

function listLosses(project: Project, env = {}): string[] {
  const { output } = project.attemptSynth(env);
  return [...output.matchAll(/\[object-lost\].*\n\s*Address: (.*)/g)].map(([, address]) => address!).sort();
}

describe("keys from a variable's default", () => {
  test.each([oldestTerraform, ...tools])("a key that disappears stops the synth, and moves on $name", (tool) => {
    const project = new Project({ tool }).deploy(renderLoop(["zones"]));
    expect(listLosses(project.code(renderLoop(["dns"])), CI)).toEqual([`${T}.api["zones"]`]);
    const [question] = project.json(["generate"], 1).questions;
    expect(listAnswers(question)[0]).toBe(`--move ${T}.api["zones"]=${T}.api["dns"]`);
    project.json(["generate", "--move", question.choices[0].value]);
    applyMigration(project.synth(CI).deployment);
  });

  test("without the guard, the object is destroyed", () => {
    const project = new Project().deploy(renderLoop(["zones"]), { track: "" });
    const plan = project
      .code(renderLoop(["dns"]), { track: "" })
      .synth()
      .deployment.plan();
    expect(changes(plan)).toEqual({ [`${T}.api["zones"]`]: "delete", [`${T}.api["dns"]`]: "create" });
  });

  test("a loop that is renamed as well keeps the instances of other values", () => {
    const project = new Project().code(renderLoop(["zones"])).synth();
    project.write("cdktf.out/stacks/main/terraform.tfvars", 'names = ["zones", "prod"]');
    project.deployment.apply();
    project.code(renderLoop(["dns"], "service"));
    const rename = ["--move", `${T}.api=${T}.service`];
    const [{ choices }] = project.json(["generate", ...rename], 1).questions;
    project.json(["generate", ...rename, "--move", choices[0].value]);
    project.synth(CI).write("cdktf.out/stacks/main/terraform.tfvars", 'names = ["dns", "prod"]');
    applyMigration(project.deployment);
  });

  test("each answer covers its own key, once", () => {
    const project = new Project().deploy(renderLoop(["a", "b", "c", "d"]));
    project.code(renderLoop(["d"]));
    project.json(["generate", "--forget", `${T}.api["a"]`, "--destroy", `${T}.api["b"]`], 1);
    project.json(["generate", "--forget", `${T}.api["a"]`, "--destroy", `${T}.api["b"]`, "--keep", `${T}.api["c"]`]);
    project.synth(CI);
    expect(project.json(["verify"], 1).findings).toMatchObject([
      { code: "undeclared-destroy", address: `${T}.api["c"]` },
    ]);

    expect(project.code(renderLoop(["b", "d"])).attemptSynth(CI).output).toContain(`lacks ${T}.api["b"]`);
    expect(listLosses(project.synth().code(renderLoop(["d"])))).toEqual([`${T}.api["b"]`]);
    expect(listLosses(project.code(""))).toEqual([`${T}.api`]);
  });

  test("a declared move is believed, even between keys that no default has", () => {
    const project = new Project().code(renderLoop(["zones"])).synth();
    project.code(`${renderLoop(["dns"])} new Moved(stack, "rekey", { to: loop, keys: { zones: "dns", old: "new" } });`);
    project.synth().synth(CI).json(["check"]);
  });

  test("it sees through modules, and a change between literal keys and a variable", () => {
    const project = new Project();
    project.write("modules/m/main.tf", `variable "names" {}\nresource "${T}" "x" {\n for_each = toset(var.names)\n}`);
    const renderApp = (keys: string[], isOn: boolean) => `
      stack.addOverride("variable", { names: { default: ${JSON.stringify(keys)} }, on: { default: ${isOn} } });
      stack.addOverride("locals", { names: "\${var.names}" });
      const loop = (block, keys) => block.addOverride("for_each", keys);
      localModule(stack, "m", "./modules/m", { forEach: each(["k"]), variables: { names: "\${local.names}" } });
      loop(localModule(stack, "remote", "acme/vpc/google"), "\${toset(var.names)}");
      data(stack, "optional").addOverride("count", "\${var.on ? 1 : 0}");
      loop(data(stack, "to-variable"), ${isOn} ? { a: 1, b: 1 } : "\${toset(var.names)}");
      loop(data(stack, "to-literal"), ${isOn} ? "\${toset(var.names)}" : { a: 1 });
      data(stack, "gains-count").addOverride("count", ${isOn} ? undefined : "\${var.on ? 1 : 0}");`;
    project.code(renderApp(["a", "b"], true)).synth();
    expect(listLosses(project.code(renderApp(["a"], false)))).toEqual([
      `module.m["k"].${T}.x["b"]`,
      'module.remote["b"]',
      `${T}.gains-count`,
      `${T}.optional[0]`,
      `${T}.to-literal["b"]`,
      `${T}.to-variable["b"]`,
    ]);
    const { questions } = project.json(["generate"], 1);
    project.json([
      "generate",
      ...questions.flatMap((each: any) =>
        listAnswers(each)
          .find((text) => text.startsWith("--destroy"))!
          .split(" "),
      ),
    ]);
    project.synth(CI);
  });

  test("a legacy snapshot passes in CI, and gains the keys elsewhere", () => {
    const project = new Project().code(renderLoop(["zones"])).synth();
    downgradeSnapshot(project);
    const history = project.history();
    project.synth(CI).json(["check"]);
    expect(project.history()).toEqual(history);
    expect(listLosses(project.synth().code(renderLoop([])))).toEqual([`${T}.api["zones"]`]);
  });
});

describe("lifecycle.enabled", () => {
  const tool = tools.at(-1)!;
  const renderApp = (isOn: boolean) => `
    stack.addOverride("variable", { on: { default: ${isOn} } });
    stack.addOverride("locals", { on: ${isOn} });
    data(stack, "literal").addOverride("lifecycle.enabled", ${isOn});
    data(stack, "local").addOverride("lifecycle.enabled", "\${local.on}");
    data(stack, "variable").addOverride("lifecycle.enabled", "\${var.on}");
    data(stack, "gains").addOverride("lifecycle", ${isOn} ? undefined : { enabled: "\${var.on}" });
    localModule(stack, "call", "./modules/m", { variables: { on: true } }).addOverride("lifecycle.enabled", ${isOn});
    localModule(stack, "input", "./modules/m", { variables: { on: ${isOn} } });`;
  const addresses = [
    ...["call", "input"].map((name) => `module.${name}.${T}.x`),
    ...["gains", "literal", "local", "variable"].map((name) => `${T}.${name}`),
  ];
  const createProject = () => {
    const project = new Project({ tool });
    project.write(
      "modules/m/main.tf",
      `variable "on" {}\nresource "${T}" "x" {\n lifecycle {\n enabled = var.on\n }\n}`,
    );
    return project;
  };

  test("the synth stops for exactly the objects that OpenTofu destroys", () => {
    const project = createProject().deploy(renderApp(true));
    expect(listLosses(project.code(renderApp(false)), CI)).toEqual(addresses);
    const answers = project.json(["generate"], 1).questions.flatMap(listAnswers);
    expect(answers.filter((text: string) => /^--(?:move|forget)/.test(text))).toEqual([]);
    project.json(["generate", ...addresses.flatMap((address) => ["--destroy", address])]);
    project.json(["verify"]);
    applyMigration(project.synth(CI).deployment, Object.fromEntries(addresses.map((address) => [address, "delete"])));

    project.code(renderApp(true)).synth();
    expect(listLosses(project.code(renderApp(false)))).toEqual(addresses);
  });

  test("a legacy snapshot, which lists disabled blocks too, passes in CI unless a local state has the objects", () => {
    const project = createProject().code(renderApp(true)).synth();
    downgradeSnapshot(project);
    project.code(renderApp(false)).synth(CI).json(["check"]);
    expect(listLosses(project)).toEqual(addresses);

    project.code(renderApp(true)).synth(CI).deployment.apply();
    expect(listLosses(project.code(renderApp(false)), CI)).toEqual(addresses);
  });
});
