import * as fs from "node:fs";
import * as path from "node:path";
import { History } from "../../lib/history/history";
import { Project } from "../support/project";
import { applyMigration, oldestTerraform, tools } from "../support/terraform";
import { Releases } from "./releases";

const SNAPSHOT = "migrations/main.snapshot.json";
const readFixture = (name: string) =>
  fs.readFileSync(path.join(__dirname, "../fixtures/payload-digests-1", name), "utf8");
const readFingerprints = (project: Project) =>
  Object.fromEntries(
    new History(project.path("migrations"))
      .tryReadSnapshot("main")!
      .entries.map(({ address, fingerprint }) => [address.name, fingerprint]),
  );

test("a snapshot does not depend on a secret that is read from a file", () => {
  const project = new Project();
  const [first, second] = ["482913", "705264"].map((secret) => {
    project.write("door.txt", secret);
    project.code(`const value = require("node:fs").readFileSync("door.txt", "utf8");
      resource(stack, "door", "gitlab_project_variable", { project: "7", key: "DOOR", value });`);
    project.json(["generate"]);
    return project.read(SNAPSHOT);
  });
  expect(first).toBe(second);
  expect(first).toMatch(/"key":"[\w-]{8}","project":"[\w-]{8}","value":"\?"/);
});

describe("a snapshot that has digests of payloads, and none of some names", () => {
  const app = readFixture("app.txt");
  const createProject = () => {
    const project = new Project();
    project.write(SNAPSHOT, readFixture("main.snapshot.json"));
    return project;
  };
  const expectRedacted = (project: Project) =>
    expect(readFingerprints(project)).toMatchObject({
      variable: { project: "wCkgKDsm", value: "?" },
      north: { triggers_replace: "9FPtVLay", input: "?" },
      page: { bucket: "L070DgvC", content: "?" },
      listener: { priority: "1pDTO6K1", action: "?" },
      settings: { metadata: "?", data: "?" },
    });

  test("passes in CI as it is, also when payloads are swapped", () => {
    const project = createProject();
    const history = project.history();
    for (const code of [app, app.replace(/1{6}|2{6}/g, (digits) => String(333333 - Number(digits)))]) {
      project.code(code).synth({ CI: "true" });
      expect(project.json(["check"], 0, { CI: "true" }).findings).toEqual([]);
    }
    expect(project.history()).toEqual(history);
  });

  test("loses them when a synth adds an entry", () => {
    expectRedacted(createProject().code(`${app} data(stack, "added");`).synth());
  });

  test("loses them when generate finds a move, also in the entry that only a declaration explains", () => {
    const declared = `new Moved(stack, "m", { fromPath: "listener", to: stack.node.findChild("rule") });`;
    const project = createProject().code(app.replace('"south"', '"moved"').replace('"listener"', '"rule"') + declared);
    const { migration } = project.json(["generate"]);
    expect(JSON.parse(project.read(migration)).statements).toMatchObject([
      { from: "terraform_data.south", to: "terraform_data.moved" },
    ]);
    expectRedacted(project);
    expect(readFingerprints(project).secret!.name).toMatch(/^[\w-]{8}$/);
  });

  test("loses them when prune rewrites it", () => {
    const project = new Project().deploy(`data(stack, "a");`);
    project.code(`data(stack, "b");`).json(["generate"]);
    project.synth().deployment.apply();
    const entries = readFixture("main.snapshot.json")
      .match(/\{"address".*\n/g)!
      .join("");
    project.write(
      SNAPSHOT,
      project.read(SNAPSHOT).replace('"end"', () => `${entries}"end"`),
    );
    project.code(`data(stack, "b"); ${app}`).json(["prune", "--yes"]);
    expectRedacted(project);
  });

  test("still shows a swap of triggers", () => {
    const swapped = app.replace(/(?<=triggers_replace: )"(north|south)"/g, (_, name) =>
      name === "north" ? '"south"' : '"north"',
    );
    expect(createProject().code(swapped).json(["check"], 1).findings).toMatchObject([{ code: "objects-displaced" }]);
  });

  test("is matched as a whole with a renamed stack", () => {
    const project = createProject();
    project.write(
      "terraform.main.tfstate",
      JSON.stringify({
        version: 4,
        resources: [{ mode: "managed", type: "terraform_data", name: "north", instances: [{}] }],
      }),
    );
    project.code(`const stack = new lib.TerraformStack(app, "core"); ${app}`, { stack: false });
    const { migration } = project.json(["generate"]);
    expect(JSON.parse(project.read(migration)).statements).toMatchObject([
      { action: "transfer", rest: true },
      { action: "retire-stack" },
    ]);
    expect(project.read("migrations/core.snapshot.json")).not.toMatch(/l39YKAl9|G3_5VGSn/);
  });
});

test("an attribute of unknown role makes a question of a move between stacks, unless a name vouches for it", () => {
  const listQuestions = (values: object) => {
    const other = { "shop:net": { name: "net" } };
    return new Releases({ ...other, "shop:db": { ...values, frobnicator: "a" } })
      .edit({ ...other, "core:db": { ...values, frobnicator: "b" } })
      .generate().questions;
  };
  expect(listQuestions({})).toMatchObject([{ reason: expect.stringContaining("may differ in frobnicator") }]);
  expect(listQuestions({ name: "db" })).toEqual([]);
});

test.each([...new Set([...tools, oldestTerraform])])(
  "a workspace whose name is an input keeps its variables under a new key ($name)",
  (tool) => {
    const getCode = (key: string) => `const forEach = each({ ${key}: "acme-${key}" });
    resource(stack, "workspace", "terraform_data", { input: forEach.value }, { forEach });
    for (const name of ["region", "stage"])
      resource(stack, name, "terraform_data", { triggers_replace: [name, "\${terraform_data.workspace[each.key].id}"], input: "x" }, { forEach });`;
    const project = new Project({ tool }).deploy(getCode("zones"));
    expect(project.code(getCode("dns")).attemptSynth().output).toContain("object-lost");

    const move = 'terraform_data.workspace["zones"]=terraform_data.workspace["dns"]';
    expect(project.json(["generate"], 1).questions.flatMap(({ choices }: any) => choices)).toContainEqual(
      expect.objectContaining({ flag: "move", value: move }),
    );
    project.json(["generate", "--move", move]);
    applyMigration(project.synth().deployment, { 'terraform_data.workspace["dns"]': "update" });
  },
);
