import * as fs from "node:fs";
import { logicalId } from "../../lib/model/logical-id";
import { applyMigration } from "../support/migrate";
import { changes } from "../support/plan";
import { Project } from "../support/project";
import { startStandIn } from "../support/stand-ins";
import { hcpSettings } from "../support/stand-ins/hcp";
import { askedAbout, movesOf } from "./plain";

/** The same code, as an app that was deployed before it tracked anything, or as the root module that it yields. */
describe.each(["an app", "--dir"])("with %s", (mode) => {
  const isApp = mode === "an app";
  const untracked = { track: "" };
  const deploy = (body: string) => new Project().deploy(body, untracked);
  const refactor = (project: Project, body: string) => {
    project.code(body, untracked).synth();
    if (isApp) project.code(body);
  };
  const command = ["generate", "--from-plan", ...(isApp ? [] : ["--dir", "cdktf.out/stacks/main"])];
  const written = ({ deployment, directory }: Project) =>
    fs.existsSync(isApp ? `${directory}/migrations` : `${deployment.stackDirectory}/cdktf-migrate.tf`);
  const apply = (project: Project, actions?: Record<string, string>) =>
    applyMigration((isApp ? project.synth() : project).deployment, actions);
  const data = (...path: string[]) => `terraform_data.${logicalId(path)}`;

  it("finds wrapped, chained, retyped and rekeyed objects in one run, and asks about the rest", () => {
    const code = (isNew: boolean) => `
      provider(stack, "random"); provider(stack, "null");
      const scope = ${isNew} ? group(stack, "wrapper") : stack;
      for (const hub of ["north", "south", "east", "west"]) {
        const head = data(scope, hub, hub === "west" && ${isNew} ? "edited" : "value of " + hub);
        for (const spoke of ["x", "y", "z"]) data(scope, hub + spoke, head.getStringAttribute("id"));
      }
      for (const [value, ids] of ${isNew} ? [["one", "zyx"], ["two", "cba"]] : [["one", "def"], ["two", "uvw"]])
        [...ids].reduce((input, id) => data(stack, id, input).getStringAttribute("id"), value);
      for (const id of ${isNew} ? ["left", "right"] : ["castor", "pollux"]) data(stack, id, "twin");
      if (${isNew}) data(stack, "cache", pet(stack, "seed").getStringAttribute("id"));
      else data(stack, "audit", "s3cr3t-value");
      if (${isNew}) data(stack, "hook", { on: "push" });
      else resource(stack, "trigger", "null_resource", { triggers: { on: "push" } });
      resource(stack, "salt", ${isNew} ? "random_password" : "random_string", { length: 12 });
      data(stack, "loop", "\${each.value}").addOverride("for_each",
        '\${zipmap(split(",", "${isNew ? "eu,us" : "first,second"}"), ["Dublin", "Ohio"])}');`;
    const project = deploy(code(false));
    const before = project.deployment.ids();
    refactor(project, code(true));
    const harm = Object.values(changes(project.deployment.plan())).filter((action) => action === "delete");
    expect(harm).toHaveLength(Object.keys(before).length);

    const open = project.json(command, 1);
    const wrapped = ["north", "south", "east", "west"].flatMap((hub) => ["", "x", "y", "z"].map((end) => hub + end));
    expect(movesOf(open)).toEqual({
      ...Object.fromEntries(wrapped.map((id) => [data(id), data("wrapper", id)])),
      ...Object.fromEntries([..."defuvw"].map((id, index) => [data(id), data("zyxcba"[index])])),
      "null_resource.trigger": data("hook"),
      [`${data("loop")}["first"]`]: `${data("loop")}["eu"]`,
      [`${data("loop")}["second"]`]: `${data("loop")}["us"]`,
    });
    expect(askedAbout(open)).toEqual(["random_string.salt", data("audit"), data("castor"), data("pollux")]);
    const question = (address: string) => open.questions.find((each: any) => each.address === address);
    expect(question("random_string.salt").reason).toContain("type changed from random_string to random_password");
    expect(question(data("castor")).reason).toContain("ambiguous");
    expect(question(data("castor")).choices.map(({ flag, value }: any) => `${flag} ${value}`)).toEqual(
      expect.arrayContaining(["left", "right"].map((id) => `move ${data("castor")}=${data(id)}`)),
    );
    expect(question(data("audit")).choices.map(({ flag }: any) => flag)).not.toContain("undeployed");
    expect(written(project)).toBe(false);

    const answers = [
      ...["--move", `${data("castor")}=${data("right")}`, "--move", `${data("pollux")}=${data("left")}`],
      ...["--destroy", data("audit"), "--forget", "random_string.salt"],
    ];
    const { status, output } = project.cli([...command, "--plan", "saved.tfplan", ...answers]);
    expect([status, output]).toEqual([0, expect.stringContaining("Wrote ")]);
    const files = isApp ? Object.values(project.history()) : project.read("cdktf.out/stacks/main/cdktf-migrate.tf");
    const said = JSON.stringify([open, output, files]);
    for (const value of ["s3cr3t", "Dublin", "value of", ...Object.values(before)]) expect(said).not.toContain(value);

    expect(project.json(command)).toMatchObject({ decisions: [], questions: [], snapshots: [] });
    apply(project, {
      ...Object.fromEntries(wrapped.slice(-4).map((id) => [data("wrapper", id), "replace"])),
      [data("audit")]: "delete",
      [data("cache")]: "create",
      "random_pet.seed": "create",
      "random_string.salt": "forget",
      "random_password.salt": "create",
    });
  });

  it("reports swaps and shifts, and moves everything once the names are new", () => {
    const code = (isNew: boolean, id = (name: string) => name) => `
      data(stack, "${id("a")}", ${isNew ? 2 : 1}); data(stack, "${id("b")}", ${isNew ? 1 : 2});
      const keyed = each(${JSON.stringify(isNew ? { a: "two", b: "one" } : { a: "one", b: "two" })});
      data(stack, "${id("keyed")}", keyed.value, { forEach: keyed });
      const items = ${JSON.stringify(isNew ? ["y", "z"] : ["x", "y", "z"])};
      items.forEach((item, index) => data(stack, "${id("item")}" + index, "item " + item));
      data(stack, "${id("counted")}", "\${" + JSON.stringify(items) + "[count.index]}", { count: items.length });`;
    const project = deploy(code(false));
    const before = project.deployment.ids();
    refactor(project, code(true));

    const open = project.json(command, 1);
    const reasons = open.questions.map(({ reason }: any) => reason.replaceAll("terraform_data.", "")).sort();
    expect(reasons).toEqual([
      expect.stringContaining(
        "a shift: counted[2] is now at counted[1], counted[1] is now at counted[0]; counted[0] is",
      ),
      expect.stringContaining("a shift: item2 is now at item1, item1 is now at item0; item0 is gone"),
      expect.stringContaining("a swap: a is now at b, b is now at a"),
      expect.stringContaining('a swap: keyed["a"] is now at keyed["b"], keyed["b"] is now at keyed["a"]'),
    ]);
    expect(open.questions[0].advice).toContain("never used, and run this again");
    expect([open.decisions, written(project)]).toEqual([[], false]);

    refactor(
      project,
      code(true, (name) => `${name}-next`),
    );
    const answered = [...command, "--destroy", data("item0"), "--destroy", `${data("counted")}[0]`];
    // "a-next" has the id of one and the value of the other.
    expect(askedAbout(project.json(answered, 1))).toEqual([data("a"), data("b")]);
    project.json([...answered, "--move", `${data("a")}=${data("b-next")}`, "--move", `${data("b")}=${data("a-next")}`]);
    apply(project, { [data("item0")]: "delete", [`${data("counted")}[0]`]: "delete" });
    expect(project.deployment.ids()).toMatchObject({
      [data("b-next")]: before[data("a")],
      [`${data("keyed-next")}["b"]`]: before[`${data("keyed")}["a"]`],
      [data("item-next0")]: before[data("item1")],
      [`${data("counted-next")}[1]`]: before[`${data("counted")}[2]`],
    });
  });

  it("finds a move to another provider alias, although the unaided plan fails", () => {
    const project = deploy(`pet(stack, "a", { provider: provider(stack, "random", "east") })`);
    const state = project.read("terraform.tfstate");
    refactor(project, `pet(stack, "b", { provider: provider(stack, "random", "primary") })`);
    expect(() => project.deployment.plan()).toThrow("Provider configuration not present");

    expect(movesOf(project.json(command))).toEqual({ "random_pet.a": "random_pet.b" });
    expect(project.read("terraform.tfstate")).toBe(state);
    apply(project);
    expect(project.deployment.state().resources[0].provider).toMatch(/\.primary$/);
  });

  it("serves a cloud block: live without a write, and from a JSON plan without the backend", async () => {
    const hcp = await startStandIn("hcp", { main: {} });
    const project = new Project({ env: hcp.env });
    const { deployment } = project;
    const code = (id: string, track: string) =>
      project.code(
        `const stack = new lib.TerraformStack(app, "main");
        new lib.CloudBackend(stack, { ...${JSON.stringify(hcpSettings)}, workspaces: new lib.NamedCloudWorkspace("main") });
        data(stack, "${id}", "value")`,
        { stack: false, track },
      );
    const terraform = (...args: string[]) => deployment["spawn"](args);
    code("old", "").synth();
    terraform("init");
    terraform("apply", "-auto-approve");
    const id = () =>
      JSON.parse(terraform("state", "pull")).resources.map((r: any) => [r.name, r.instances[0].attributes.id]);
    const [[, oldId]] = id();
    code("new", "").synth();
    terraform("plan", "-out=../../../saved.tfplan");
    project.write("plan.json", terraform("show", "-json", "../../../saved.tfplan"));
    if (isApp) code("new", "trackMigrations(app)");
    hcp.takeWrites();

    const expected = { [data("old")]: data("new") };
    expect(movesOf(project.json([...command, "--dry-run"], 0, hcp.env))).toEqual(expected);
    expect(hcp.takeWrites().filter((write) => !/lock$/.test(write))).toEqual([]);
    expect(written(project)).toBe(false);
    // The framework asks for the version while it synthesizes.
    const versionOnly = `#!/bin/sh\n[ "$1" = version ] && exec "${deployment.tool.binary}" "$@"\n`;
    fs.writeFileSync(project.path("version-only"), versionOnly, { mode: 0o755 });
    const noTerraform = { ...hcp.env, TERRAFORM_BINARY_NAME: project.path("version-only") };
    expect(movesOf(project.json([...command, "--plan", "plan.json"], 0, noTerraform))).toEqual(expected);

    if (isApp) project.synth();
    expect(deployment.config().terraform.cloud).toEqual({ ...hcpSettings, workspaces: { name: "main" } });
    // An app gains its version marker.
    expect(terraform("apply", "-auto-approve")).toContain(`${Number(isApp)} added, 0 changed, 0 destroyed`);
    expect(id().slice(Number(isApp))).toEqual([["new", oldId]]);
  });
});
