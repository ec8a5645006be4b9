// What the files of a local module mean for the root's declarations.
import { Moved } from "cdktf-migrate";
import { status } from "cdktf-migrate/commands";
import { Project } from "../support/project";
import { localModule } from "../support/resources";
import { applyMigration, type Build, Deployment, tools } from "../support/terraform";
import { dataResources, Root } from "../terraform/root";
import { found, verifyRoot } from "../verify/support";
import { each } from "./scenarios";
import { problemsOf } from "./synth";

const T = "terraform_data";
const declaring = (name: string) => `resource "${T}" "${name}" {}\n`;
const CALL = `localModule(stack, "m", "./modules/m");`;

describe.each(tools)("$name", (tool) => {
  const isTofu = tool.name === "tofu";

  test("the guard sees the files that the tool reads", () => {
    const project = new Project({ tool });
    project.write("modules/m/main.tf", declaring("for_terraform"));
    project.write("modules/m/main.tofu", declaring("for_tofu"));
    project.write("modules/m/both.tf.json", JSON.stringify(dataResources("both")));
    project.write("modules/m/more.tofu.json", JSON.stringify(dataResources("more")));
    project.deploy(CALL);
    const recorded = JSON.parse(project.read("migrations/main.snapshot.json")).objects.map(
      ({ address }: any) => address,
    );
    expect(recorded.filter((address?: string) => address?.includes(T))).toEqual(
      Object.keys(project.deployment.ids()).sort(),
    );

    project.write(isTofu ? "modules/m/main.tofu" : "modules/m/main.tf", declaring("renamed"));
    expect(project.attemptSynth().output).toContain("[object-lost]");
    project.json(["generate", "--move", `module.m.${T}.for_${tool.name}=module.m.${T}.renamed`]);
    applyMigration(project.synth().deployment);
  });

  test("a command that is called as a function reads the files of the tool in its env", async () => {
    const project = new Project({ tool });
    project.write("modules/m/main.tf", declaring("for_terraform"));
    project.write("modules/m/main.tofu", declaring("for_tofu"));
    project.deploy(CALL);
    const env = { ...tool.env, TERRAFORM_BINARY_NAME: tool.binary };
    expect((await status({ cwd: project.deployment.directory, env })).findings).toEqual([]);
  });

  test("a plain root is read as the tool reads it", () => {
    const root = new Root(tool, {});
    root.write("own.tf", declaring("for_terraform"));
    root.write("own.tofu", declaring("for_tofu"));
    const { stdout } = verifyRoot(root, "--format", "json");
    expect([found(JSON.parse(stdout)), JSON.parse(stdout).stacks[0].created]).toEqual([[], [`${T}.for_${tool.name}`]]);

    root.write(isTofu ? "own.tf" : "own.tofu", 'terraform {\n  backend "local" {\n    path = "unread"\n  }\n}\n');
    expect(verifyRoot(root)).toMatchObject({ status: 2, output: expect.stringContaining("different backends") });
  });

  test("a cycle through a module's own move fails the synth, and the fix works", () => {
    const deployment = new Deployment({ tool });
    deployment.write("modules/m/main.tf", `${declaring("b")}moved {\n  from = ${T}.a\n  to = ${T}.b\n}\n`);
    deployment.synth((s) => localModule(s, "m", "./modules/m", each(s, "x")));
    deployment.apply();
    const declared =
      (id: string): Build =>
      (s) => {
        localModule(s, id, "./modules/m", each(s, "y"));
        new Moved(s, "hop", { from: 'module.m["x"]', to: 'module.between["x"]' });
        new Moved(s, "on", { from: 'module.between["x"]', to: `module.${id}["y"]` });
      };
    expect(problemsOf(declared("m"), deployment)).toMatchObject(Array(2).fill({ code: "move-cycle" }));

    deployment.synth((s) => {
      localModule(s, "m", "./modules/m", each(s, "y"));
      s.addOverride("moved", [
        { from: 'module.m["x"]', to: 'module.between["x"]' },
        { from: 'module.between["x"]', to: 'module.m["y"]' },
      ]);
    });
    expect(() => deployment.plan()).toThrow("Cyclic dependency");

    deployment.synth(declared("n"));
    applyMigration(deployment);
  });

  test("a cycle through the implied move of a resource that gains count fails status, and the fix works", () => {
    const project = new Project({ tool });
    const counted = `resource "${T}" "a" {\n  count = 1\n}\n`;
    const call = (key: string) => `localModule(stack, "m", "./modules/m", { forEach: each(["${key}"]) });`;
    const rekey = `new Moved(stack, "rekey", { from: 'module.m["x"]', to: 'module.m["y"]' });`;
    project.write(
      "modules/m/main.tf",
      'module "n" {\n  source = "./n"\n}\nmoved {\n  from = module.old\n  to = module.n\n}\n',
    );
    project.write("modules/m/n/main.tf", declaring("a"));
    project.deploy(call("x"));

    project.write("modules/m/n/main.tf", counted);
    project.code(call("y") + rekey).synth();
    expect(project.json(["verify"], 2).findings).toMatchObject([{ fix: expect.stringContaining("cycle") }]);
    project.deployment.removeVersionMarker();
    expect(() => project.deployment.plan()).toThrow("Cyclic dependency");
    expect(project.json(["status"], 1).findings).toMatchObject([
      { code: "move-cycle", path: "main/rekey", address: `module.m["x"].module.n.${T}.a` },
    ]);

    project.write("modules/m/n/main.tf", declaring("a"));
    applyMigration(project.synth().deployment);
    project.write("modules/m/n/main.tf", counted);
    applyMigration(project.synth().deployment);
    project.json(["prune", "--yes"]);
  });
});

test("where no tool is named, only a module whose addresses depend on it stops the synth", () => {
  const project = new Project();
  const synth = () => project.code(CALL).attemptSynth({ TERRAFORM_BINARY_NAME: "" });
  project.write("modules/m/main.tofu", declaring("a"));
  expect(synth().status).toBe(0);
  expect(project.read("migrations/main.snapshot.json")).toContain(`module.m.${T}.a`);
  project.write("modules/m/main.tf", declaring("a"));
  expect(synth().status).toBe(0);
  project.write("modules/m/main.tf", declaring("b"));
  expect(synth().output).toMatch(/\[module-unreadable\] modules\/m[^]*TERRAFORM_BINARY_NAME/);

  const looping = (keys: string) =>
    `locals {\n  keys = ${keys}\n}\nresource "${T}" "a" {\n  for_each = toset(local.keys)\n}\n`;
  project.write("modules/m/main.tofu", looping('["x", "y"]'));
  project.write("modules/m/main.tf", looping('["x"]'));
  expect(synth().output).toContain("[module-unreadable]");
});
