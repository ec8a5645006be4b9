import { Project } from "../support/project";
import { changes, expectEmpty, tools } from "../support/terraform";
import { codes, kept, migrationsOf, short, table } from "./support";

describe.each(tools)("on $name", (tool) => {
  test("a chain is pruned from its start, as the slowest workspace passes it", () => {
    const project = new Project({ tool });
    const { deployment } = project;
    const applyIn = (...workspaces: string[]) => {
      for (const name of workspaces) {
        deployment.workspace(name);
        deployment.apply();
      }
    };
    project.code(`data(stack, "a", "one"); data(stack, "old", "two");`).synth();
    applyIn("dev", "prod");
    const ids = deployment.ids();
    project.code(`data(stack, "b", "one"); data(stack, "old", "two");`).json(["generate"]);
    project.synth();
    applyIn("dev", "prod");
    project.code(`data(stack, "c", "one");`).json(["generate", "--forget", "terraform_data.old"]);
    project.synth();
    applyIn("dev");

    const status = project.json(["status"]);
    expect(table(status)).toEqual({
      "main dev": { "0001": "applied", "0002": "applied" },
      "main prod": { "0001": "applied", "0002": "pending" },
    });
    expect(status.states[1].migrations[1].pending).toEqual(["terraform_data.b", "terraform_data.old"]);
    expect(JSON.stringify(status)).not.toContain(ids["terraform_data.a"]);

    // The selected workspace is the one that has passed everything.
    const second = Object.entries(project.history()).find(([name]) => name.startsWith("0002"))!;
    const pruned = project.json(["prune", "--yes"], 0, { TF_WORKSPACE: "dev" });
    expect(pruned.states.map(({ workspace }: any) => workspace)).toEqual(["dev", "prod"]);
    expect(pruned.migrations.map(short)).toEqual(["0001"]);
    expect(kept(pruned)).toEqual({ "0002": "In main, workspace prod, it is pending." });
    expect(Object.entries(project.history()).filter(([name]) => /^\d/.test(name))).toEqual([second]);

    project.synth({ CI: "true" });
    deployment.workspace("prod");
    const plan = deployment.plan();
    expect(changes(plan)).toEqual({ "terraform_data.old": "forget" });
    expect(plan.previous).toEqual({ "terraform_data.c": "terraform_data.b" });
    deployment.apply();

    // Old names come back for new objects, which the history forbids.
    project.code(`data(stack, "c", "one"); data(stack, "b", "new"); data(stack, "old", "newer");`);
    expect(project.attemptSynth().output).toContain("still-declared");
    project.json(["prune", "--yes"]);
    expect(migrationsOf(project)).toEqual([]);
    project.synth();
    expect(changes(deployment.plan())).toEqual({ "terraform_data.b": "create", "terraform_data.old": "create" });
    expect(deployment.ids()).toEqual({ "terraform_data.c": ids["terraform_data.a"] });
  });

  test("a provider configuration that only an empty plan would rebind is reported", () => {
    const project = new Project({ tool });
    const { deployment } = project;
    const petUnder = (id: string, alias: string) =>
      `const p = pet(stack, "${id}", { provider: provider(stack, "random", "${alias}") });`;
    const moved = `new Moved(stack, "rename", { fromPath: "a", to: p });`;
    project.deploy(petUnder("a", "east"));
    const ids = deployment.ids();

    // The move makes the plan one that gets applied.
    project.code(petUnder("b", "primary") + moved).synth();
    expect(table(project.json(["status"]))).toEqual({ "main default": { "main/rename": "pending" } });
    deployment.apply();
    expect(deployment.state().resources[0].provider).toMatch(/\.primary$/);

    // The snapshot has a line for each name, and the guard would miss the older without the declaration.
    const pruned = project.json(["prune", "--yes"]);
    expect(pruned).toMatchObject({ declarations: [{ path: "main/rename" }], snapshots: { length: 1 } });
    project.code(petUnder("b", "west")).synth({ CI: "true" });

    expectEmpty(deployment.plan());
    const status = project.json(["status"], 1);
    expect(codes(status)).toEqual(["provider-not-rebound main, workspace default"]);
    expect(status.findings[0].message).toContain('random"].primary');
    deployment.run("apply", "-refresh-only", "-auto-approve");
    expect(project.json(["status"]).findings).toEqual([]);
    expect(deployment.ids()).toEqual({ "random_pet.b": ids["random_pet.a"] });
  });
});

test("an import for some workspaces can go once each of them has its object", () => {
  const project = new Project();
  const { deployment } = project;
  const integer = `provider(stack, "random"); const n = resource(stack, "n", "random_integer", { min: 1, max: 99 });`;
  project.code(`${integer} new Import(stack, "adopt", { to: n, idByWorkspace: { stage: "7,1,99", prod: "8,1,99" } });`);
  project.synth();
  for (const name of ["dev", "stage"]) {
    deployment.workspace(name);
    deployment.apply();
  }
  expect(kept(project.json(["prune"]))["main/adopt"]).toContain("the workspace prod, which has no state yet");

  deployment.workspace("prod");
  expect(table(project.json(["status"]))).toEqual({
    "main dev": { "main/adopt": "not applicable" },
    "main prod": { "main/adopt": "pending" },
    "main stage": { "main/adopt": "applied" },
  });
  deployment.apply();
  expect(project.json(["prune"]).declarations).toEqual([{ path: "main/adopt" }]);

  project.code(integer).synth({ CI: "true" });
  expectEmpty(deployment.plan());
  expect(deployment.ids()).toEqual({ "random_integer.n": "8" });
});
