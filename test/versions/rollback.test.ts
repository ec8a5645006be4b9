// Code that lacks a change which the state has applied fails Terraform's own plan, and everything else deploys.
import * as fs from "node:fs";
import * as path from "node:path";
import { frameworks } from "../support/frameworks";
import { attempt, checkout } from "../support/shell";
import { oldestTerraform, terraform, tools } from "../support/terraform";
import { Repository } from "./repository";

const database = (id: string) => `data(main, "${id}", "the database");`;

/** A repository whose first commit is deployed. */
function deployFirstCommit(body: string, options = {}): Repository {
  const repository = new Repository(options).writeApp(body).synth();
  repository.commit();
  return repository.deploy();
}

function deployRename(options = {}): Repository {
  const repository = deployFirstCommit(database("old"), options);
  repository.writeApp(database("new")).generate().commit();
  return repository.deployClean();
}

test.each([
  { tool: oldestTerraform, framework: frameworks[0], hcl: true },
  { tool: terraform, framework: frameworks[0], hcl: false },
  { tool: tools.at(-1)!, framework: frameworks[1], hcl: true },
])("$tool.name rejects a reverted rename until generate --from-plan moves it back (HCL: $hcl)", (options) => {
  const repository = deployRename(options).revert().synthInCi();
  for (const flags of [[], ["-destroy"], ["-refresh-only"], ["-target=terraform_data.new"]])
    repository.expectRejected("main", flags);

  const explanation = { code: "version-mismatch", message: expect.stringContaining("The state is ahead of the code") };
  for (const command of ["status", "verify"])
    expect(repository.project.json([command], 1).findings).toMatchObject([explanation]);

  const { decisions } = repository.project.json(["generate", "--from-plan"]);
  expect(decisions).toMatchObject([{ from: "terraform_data.new", to: "terraform_data.old" }]);
  for (const command of [["check"], ["status"], ["verify", "--strict"]]) repository.project.json(command);
  expect(repository.deployClean().listMarkers()).toHaveLength(1);
});

test("control: without the marker, the same revert destroys the object", () => {
  const track = "trackMigrations(app, { versionMarker: false })";
  const repository = new Repository().writeApp(database("old"), ["main"], track).synth().apply("main");
  repository.commit();
  repository.writeApp(database("new"), ["main"], track).generate().commit();
  expect(repository.deployClean().revert().synthInCi().changes("main")).toEqual({
    "terraform_data.new": "delete",
    "terraform_data.old": "create",
  });
});

test("cdktf deploy stops at a revert, and cdktf destroy works", () => {
  const repository = deployRename();
  const { directory, deployment } = repository.project;
  const runCdktf = (command: string) => {
    const settings = { app: "node main.js", language: "typescript", sendCrashReports: false };
    repository.project.write("cdktf.json", JSON.stringify(settings));
    const script = path.join(checkout, "node_modules/cdktf-cli/bundle/bin/cdktf");
    const env = { ...deployment.tool.env, TERRAFORM_BINARY_NAME: deployment.tool.binary, CI: "1" };
    const outcome = attempt(directory, [process.execPath, script, command, "--auto-approve"], env);
    repository.git("checkout", "cdktf.json");
    return outcome;
  };
  const ids = repository.revert().ids("main");
  expect(runCdktf("deploy")).toMatchObject({ status: 1, output: expect.stringContaining("cdktf_migrate_status_") });
  expect(repository.revert().ids("main")).toEqual(ids);
  expect([runCdktf("destroy").status, repository.state("main").resources]).toEqual([0, []]);
});

describe("a declaration", () => {
  const looped = (key: string) => `data(main, "all", "v", { forEach: each(["${key}"]) })`;
  const computed = (key: string) =>
    `data(main, "all", "v", { forEach: each(lib.Fn.split(",", lib.Fn.trimspace("${key}"))) })`;
  const bare = `resource(main, "adopted", "terraform_data")`;
  const cases: [name: string, before: string, after: string, actions?: Record<string, string>][] = [
    ["Moved", database("old"), `new Moved(main, "m", { fromPath: "old", to: data(main, "new", "the database") })`],
    ["Moved with keys", looped("a"), `new Moved(main, "m", { to: ${looped("b")}, keys: { a: "b" } })`],
    ["Moved with computed keys", computed("a"), `new Moved(main, "m", { to: ${computed("b")}, keys: { a: "b" } })`],
    ["moveFromId", database("old"), `data(main, "new", "the database").moveFromId("terraform_data.old")`],
    ["Import", "", `new Import(main, "i", { to: ${bare}, id: "existing" })`],
    [
      "Removed",
      database("old"),
      `new Removed(main, "r", { from: "terraform_data.old" })`,
      { "terraform_data.old": "forget" },
    ],
  ];

  test.each(cases)("%s cannot be reverted once it is applied", (...[, before, after, actions]) => {
    const repository = deployFirstCommit(before);
    repository.writeApp(after).synth().commit();
    repository.deployClean(actions).revert().synthInCi().expectRejected();
  });

  test("that only a synth in CI has seen cannot be reverted, and is recorded later without a new version", () => {
    const repository = deployFirstCommit(database("a") + database("b"));
    const forget = (id: string) => `new Removed(main, "forget-${id}", { from: "terraform_data.${id}" });`;
    const first = repository.writeApp(forget("a") + database("b")).commit();
    repository.deployClean({ "terraform_data.a": "forget" });
    repository.writeApp(forget("a") + forget("b")).commit();
    repository.deployClean({ "terraform_data.b": "forget" }).synth().commit();
    repository.synthInCi().expectEmptyPlans("main");
    repository.checkout(first).synthInCi().expectRejected();
  });

  test("Removed that is undone in the code rejects the state that applied it, and no other", () => {
    const repository = deployFirstCommit(database("a")).selectEnvironment("prod").deploy();
    repository.writeApp(`new Removed(main, "r", { from: "terraform_data.a" })`).synth().apply("main");
    repository.writeApp(database("a")).synth().expectRejected();
    repository.selectEnvironment("default").deployClean();
  });

  test("Import that is deleted rejects the state that still needs it, until it is restored", () => {
    const repository = deployFirstCommit("").selectEnvironment("prod").deploy().selectEnvironment("default");
    const imported = `new Import(main, "i", { to: ${bare}, id: "existing" })`;
    repository.writeApp(imported).synth().deployClean().writeApp(bare).deployClean();
    expect(repository.selectEnvironment("prod").expectRejected()).toContain("import terraform_data.adopted");
    repository.writeApp(imported).deployClean();
    expect(repository.ids("main")).toEqual({ "terraform_data.adopted": "existing" });
  });

  test("gives a new version each time that an object goes back and forth", () => {
    const moved = (from: string, to: string) =>
      `new Moved(main, "m", { fromPath: "${from}", to: data(main, "${to}", "the database") })`;
    const repository = deployFirstCommit(database("a")).selectEnvironment("prod").deploy().selectEnvironment("default");
    const commits = [moved("a", "b"), moved("b", "a"), moved("a", "b")].map((body) =>
      repository.writeApp(body).synth().deployClean().commit(),
    );
    repository.selectEnvironment("prod").deployClean().checkout(commits[1]!).synthInCi().expectRejected();
  });

  test("in a local module cannot be reverted once it is applied", () => {
    const repository = new Repository();
    repository.project.write("modules/db/main.tf", 'resource "terraform_data" "old" {}');
    repository.writeApp(`localModule(main, "db", "./modules/db")`).synth().apply("main").commit();
    const moved =
      'resource "terraform_data" "new" {}\nmoved {\n from = terraform_data.old\n to = terraform_data.new\n}';
    repository.project.write("modules/db/main.tf", moved);
    repository.synth().commit();
    repository.deployClean().revert().synthInCi().expectRejected();
  });
});

describe("needs no extra step:", () => {
  test("the rollback of an edit and of additions, also below a subtree that has moved", () => {
    const subtree = (id: string, more = "") =>
      `const scope = group(main, "${id}"); data(scope, "a", "first"); ${more}
       ${id === "green" ? `new Moved(main, "m", { fromPath: "blue", to: scope });` : ""}`;
    const repository = deployFirstCommit(subtree("blue"));
    repository.writeApp(subtree("green")).synth().deployClean().commit();
    const markers = repository.listMarkers();
    repository.writeApp(subtree("green", `data(scope, "b", "second");`)).synth().synth().commit();
    expect(repository.deploy().listMarkers()).toEqual(markers);
    expect(Object.values(repository.revert().synthInCi().changes("main"))).toEqual(["delete"]);
  });

  test("a skipped release, a new environment and a destroy", () => {
    const repository = deployFirstCommit(database("a"));
    for (const id of ["b", "c", "a"]) repository.writeApp(database(id)).generate().commit();
    repository.deployClean().selectEnvironment("new").deploy().run("main", "destroy", "-auto-approve");
    expect(repository.state("main").resources).toEqual([]);
  });

  test("a stack that is renamed and keeps its state, and the rollback of that", () => {
    const backend = (stack: string) =>
      `new lib.LocalBackend(${stack}, { path: __dirname + "/terraform.main.tfstate" });`;
    const repository = deployFirstCommit(backend("main") + database("a"));
    repository.writeApp(`${backend("core")} data(core, "a", "the database");`, ["core"]);
    repository.generate("--move", "main:=core:").commit();
    repository.synthInCi().expectEmptyPlans("core");
    repository.revert().synthInCi().expectEmptyPlans("main");
  });

  test("a merge of three branches, from the state of each and of a partial merge", () => {
    const body = `for (const file of require("fs").readdirSync("ids")) data(main, require("./ids/" + file), file);`;
    const repository = new Repository().writeApp(body);
    const names = ["a", "m", "z"];
    for (const name of names) repository.project.write(`ids/${name}.json`, `"${name}"`);
    repository.synth().commit();
    // A hosting service ignores merge=union.
    repository.project.write(".git/info/attributes", "* merge=text\n");
    for (const name of names) {
      repository.git("checkout", "-b", name, "trunk");
      repository.project.write(`ids/${name}.json`, `"${name}-renamed"`);
      repository.generate().commit();
      repository.selectEnvironment(name).deploy();
    }
    repository.checkout("a").synthInCi().expectRejected();

    repository.git("merge", "m", "--no-edit");
    repository.selectEnvironment("a").deployClean().git("merge", "z", "--no-edit");
    for (const name of names) expect(repository.selectEnvironment(name).deployClean().listMarkers()).toHaveLength(1);
    repository.project.json(["check"]);
  });
});

describe("prune", () => {
  test.each([oldestTerraform, tools.at(-1)!])(
    "rejects a state that it did not see, and $name names the migration",
    (tool) => {
      const repository = deployFirstCommit(database("old"), { tool }).selectEnvironment("prod").deploy();
      const beforePrune = repository.selectEnvironment("default").writeApp(database("new")).generate().commit();
      const [file] = repository.deployClean().project.json(["prune", "--yes"]).migrations;
      repository.commit();
      repository.synthInCi().expectEmptyPlans("main");
      repository.checkout(beforePrune).synthInCi().expectEmptyPlans("main");

      repository.checkout("trunk").selectEnvironment("prod").synthInCi();
      expect(repository.expectRejected()).toContain(path.basename(file));
      const explanation = { code: "version-mismatch", message: expect.stringContaining(path.basename(file)) };
      for (const command of ["status", "verify"])
        expect(repository.project.json([command], 1).findings).toMatchObject([explanation]);

      const restoreState = repository.save("main");
      repository.git("checkout", beforePrune, "--", file);
      repository.deployClean().git("reset", "--hard");
      restoreState();
      repository.generate("--from-plan").deployClean().selectEnvironment("default").deployClean();
    },
  );

  test("keeps a migration that moves nothing in a state until that state has recorded it", () => {
    const repository = deployFirstCommit("");
    repository.writeApp(database("old")).synth().writeApp(database("new")).generate();
    expect(repository.project.json(["status"]).states[0].migrations).toMatchObject([{ status: "pending" }]);
    expect(repository.project.json(["prune", "--yes"]).migrations).toEqual([]);
    // The marker proves the deploy, although the state lacks an object of the code.
    repository
      .deploy()
      .writeApp(database("new") + `data(main, "later");`)
      .synth();
    expect(repository.project.json(["prune", "--yes"]).migrations).toHaveLength(1);
    repository.deployClean({ "terraform_data.later": "create" });
  });
});

describe("the history", () => {
  test("that is lost rejects every state, until generate --from-plan has read it", () => {
    const repository = deployFirstCommit(database("old"));
    repository.writeApp(database("new")).generate();
    fs.rmSync(repository.project.path("migrations"), { recursive: true });
    repository.synth().expectRejected();
    expect(repository.project.json(["status"], 1).findings[0].message).toContain("another history");
    repository.generate("--from-plan").deployClean().project.json(["check"]);
  });

  test("is found from any working directory", () => {
    const repository = deployFirstCommit(database("old"));
    const { project } = repository.writeApp(database("new")).generate();
    const expected = JSON.parse(project.synth().read("cdktf.out/stacks/main/cdk.tf.json")).moved;
    project.write("src/stacks/.keep", "");
    const parent = fs.mkdtempDisposableSync(`${project.directory}-`);
    for (const directory of [project.path("src/stacks"), parent.path]) {
      expect(attempt(directory, [process.execPath, project.path("main.js")])).toMatchObject({ status: 0 });
      const output = fs.readFileSync(path.join(directory, "cdktf.out/stacks/main/cdk.tf.json"), "utf8");
      expect([JSON.parse(output).moved, fs.existsSync(path.join(directory, "migrations"))]).toEqual([expected, false]);
    }
    fs.cpSync(project.path("migrations"), path.join(parent.path, "migrations"), { recursive: true });
    expect(attempt(parent.path, [process.execPath, project.path("main.js")]).output).toContain("beside cdktf.json");
    parent.remove();
  });
});

test.each([
  { tool: oldestTerraform, hcl: false },
  { tool: tools.at(-1)!, hcl: true },
])("versionMarker: false deletes the marker on $tool.name, and then code without tracking deploys", (options) => {
  const repository = deployFirstCommit(database("a"), options);
  const ids = repository.ids("main");
  repository.writeApp(database("a"), ["main"], "").synth().expectRejected();
  expect(repository.project.json(["status"], 1).findings[0].fix).toContain("versionMarker: false");
  repository.writeApp(database("a"), ["main"], "trackMigrations(app, { versionMarker: false })").deploy();
  repository.writeApp(database("a"), ["main"], "").deployClean();
  expect([repository.listMarkers(), repository.ids("main")]).toEqual([[], ids]);
});
