// No synth knows the keys that Terraform computes, so what a change of keys leaves behind has to show in state.
import { shortHash } from "../../lib/model/logical-id";
import { Project } from "../support/project";
import { applyMigration, expectEmpty } from "../support/terraform";
import { found } from "../verify/support";

const T = "terraform_data";
const HELPERS = `
  const loop = (id, keys) => data(stack, id, "v", { forEach: each(keys) });
  const computed = (id, keys) => data(stack, id, "v", { forEach: lib.TerraformIterator.fromList(lib.Fn.split(",", keys.join())) });
  const counted = (id, size) => data(stack, id, "v", { count: lib.TerraformCount.of(lib.Fn.abs(size)) });
  const move = (fromPath, to, keys) => new Moved(stack, "move-" + stack.node.children.length, { fromPath, to, keys });`;

function expectLosses(project: Project, ...addresses: string[]): void {
  for (const [command, code] of [
    ["status", "deploy-destroys"],
    ["verify", "undeclared-destroy"],
  ] as const) {
    expect(found(project.json([command], 1))).toEqual(addresses.map((address) => `${code} ${T}.${address}`));
  }
}

test("status and verify find each instance that a change of keys leaves behind or overwrites", () => {
  const project = new Project().deploy(`${HELPERS}
    for (const id of ["merged", "overwritten"]) computed(id, ["x", "y"]);
    computed("split", ["x", "y", "z"]);
    computed("all", ["k"]);
    for (const id of ["reshaped", "shifted"]) counted(id, 2);`);
  project.code(`${HELPERS}
    move("merged", computed("all", ["k", "x", "y"]), { x: "x" });
    move("overwritten", computed("fewer", ["y"]), { x: "y" });
    for (const key of ["x", "z"]) move("split", computed("part-" + key, [key]), [[key, key]]);
    move(undefined, computed("reshaped", ["x", "y"]), [[0, "x"]]);
    move("shifted", counted("shorter", 1), [[1, 0]]);`);
  expectLosses(project, 'merged["y"]', 'overwritten["y"]', "reshaped[1]", "shifted[0]", 'split["y"]');
});

test("an overwritten instance stops the synth until something says what becomes of it", () => {
  const ids = ["a", "b", "c", "d"];
  const project = new Project().deploy(`${HELPERS} for (const id of ${JSON.stringify(ids)}) loop(id, ["x", "y"]);`);
  const after = `${HELPERS} for (const id of ${JSON.stringify(ids)}) move(id, computed(id + "2", ["y"]), { x: "y" });`;
  const { output } = project.code(after).attemptSynth();
  for (const id of ids) expect(output).toContain(`Address: ${T}.${id}["y"]`);

  project.code(`${after}
    new Removed(stack, "let-go", { from: '${T}.a["y"]' });
    new Moved(stack, "rescue", { from: '${T}.b["y"]', to: data(stack, "rescued") });`);
  project.json(["generate", "--forget", `${T}.c["y"]`, "--destroy", `${T}.d["y"]`]);
  const [verified] = project.json(["verify", "--strict"]).stacks;
  expect(verified).toMatchObject({ forgotten: [`${T}.a["y"]`, `${T}.c["y"]`], destroyed: [`${T}.d["y"]`] });
  expect(verified.moved.map(({ from, to }: any) => `${from} ${to}`).sort()).toEqual(
    [...ids.map((id) => `${T}.${id}["x"] ${T}.${id}2["y"]`), `${T}.b["y"] ${T}.rescued`].sort(),
  );
  project.json(["status"]);
});

test("an overwritten instance can be removed under the name that it had before a generated rename", () => {
  const project = new Project().deploy(`${HELPERS} loop("a", ["x", "y"]);`);
  project.code(`${HELPERS} loop("b", ["x", "y"]);`).json(["generate", "--move", `${T}.a=${T}.b`]);
  project.code(`${HELPERS}
    move("b", computed("c", ["y"]), { x: "y" });
    new Removed(stack, "let-go", { from: '${T}.a["y"]' });`);
  const before = project.deployment.ids();
  applyMigration(project.synth().deployment, { [`${T}.b_forgotten_${shortHash(`${T}.b`)}["y"]`]: "forget" });
  expect(project.deployment.ids()).toEqual({ [`${T}.c["y"]`]: before[`${T}.a["x"]`] });
});

test("an overwritten instance can move to another key of the same resource", () => {
  const project = new Project().deploy(`${HELPERS} loop("a", ["x", "y", "z"]);`);
  project.code(`${HELPERS}
    move("a", computed("b", ["y", "w", "z"]), { x: "y" });
    new Moved(stack, "rescue", { from: '${T}.a["y"]', to: '${T}.b["w"]' });`);
  const before = project.deployment.ids();
  applyMigration(project.synth().deployment);
  expect(project.deployment.ids()).toMatchObject({
    [`${T}.b["y"]`]: before[`${T}.a["x"]`],
    [`${T}.b["w"]`]: before[`${T}.a["y"]`],
  });
});

test("a merge is confirmed once, which hides no instance that its keys leave out", () => {
  const project = new Project().deploy(`${HELPERS} computed("a", ["x", "y"]); computed("all", ["k"]);`);
  const merge = (keys: string) => project.code(`${HELPERS} move("a", computed("all", ["k", "x", "y"]), ${keys});`);
  expect(merge(`{ x: "x" }`).attemptSynth().output).toContain("only the instances that a Moved lists in keys");
  project.json(["generate", "--destroy", `${T}.a`]);
  expectLosses(project, 'a["y"]');
  expect(() => project.synth().deployment.plan()).toThrow("Instance cannot be destroyed");
  applyMigration(merge(`{ x: "x", y: "y" }`).synth().deployment);
});

test("the removal of one instance does not explain the loss of its loop", () => {
  const removal = `${HELPERS} new Removed(stack, "let-go", { from: '${T}.a["old"]' });`;
  const project = new Project().code(`${removal} computed("a", ["x"]);`).synth();
  expect(project.code(`${removal} computed("b", ["x"]);`).attemptSynth().output).toContain("[object-lost] main/a");
});

describe("a key that comes back", () => {
  const earlier = `${HELPERS} move("a", computed("b", ["z"]), { x: "z" });`;
  const latest = `${HELPERS} const c = computed("c", ["x"]);`;
  const [first, second] = [`move("a", c, { x: "z" });`, `move("b", c, { z: "x" });`];
  const afterFirst = () => {
    const project = new Project().deploy(`${HELPERS} computed("a", ["x"]);`);
    applyMigration(project.code(earlier).synth().deployment);
    return project;
  };

  test("stops the synth until the declaration that gave it up is deleted", () => {
    const project = afterFirst();
    const { output } = project.code(latest + first + second).attemptSynth();
    expect(output).toContain("[ambiguous-move]");
    expect(output).toContain(
      `take it to ${T}.c["x"]. For a state that still has it, their blocks would leave it at ${T}.c["z"].`,
    );

    project.code(earlier).json(["prune", "--yes"]);
    applyMigration(project.code(latest + second).synth().deployment);
  });

  test("is cured by prune once every state has applied both", () => {
    const project = afterFirst();
    project.deployment.removeVersionMarker();
    applyMigration(project.code(latest + second, { track: "" }).synth().deployment);
    expect(project.code(latest + first + second).json(["prune", "--yes"]).declarations).toHaveLength(2);
    expectEmpty({ ...project.code(latest).synth().deployment.plan(), versionMarker: undefined });
  });
});

test("a declared change of keys may be continued by generate, or be part of a merge", () => {
  const project = new Project().deploy(`${HELPERS} loop("a", ["x", "k"]); loop("p", ["x"]); loop("q", ["y"]);`);
  const code = (...keys: string[]) => `${HELPERS}
    move("a", loop("b", ${JSON.stringify(keys)}), { x: "y", k: "l" });
    const all = loop("all", ["y", "z"]);
    move("p", all, { x: "y" });
    move("q", all, { y: "z" });`;
  applyMigration(project.code(code("y", "l")).synth().deployment);
  project.code(code("w", "l")).json(["generate", "--move", `${T}.b["y"]=${T}.b["w"]`]);
  applyMigration(project.synth().deployment);
});

test("a merge in which one source keeps a key that another changes stops the synth, and the fix works", () => {
  const project = new Project().deploy(`${HELPERS} counted("a", 1); counted("b", 1);`, { track: "" });
  const merge = (body: string) => project.code(`${HELPERS} const c = counted("c", 2); ${body}`, { track: "" });
  const { output } = merge(`move("a", c, [[0, 0]]); move("b", c, [[0, 1]]);`).attemptSynth();
  expect(output).toMatch(/ambiguous-move.*\n *Address: terraform_data.a\[0\]/);

  const byAddress = ["a", "b"].map(
    (id, index) => `new Moved(stack, "from-${id}", { from: "${T}.${id}[0]", to: "${T}.c[${index}]" });`,
  );
  applyMigration(merge(byAddress.join("")).synth().deployment);
});

test("a rename that drops a computed count stops the synth, since the state may have more than index 0", () => {
  const project = new Project().code(`${HELPERS} counted("a", 2);`).synth();
  const { output } = project.code(`${HELPERS} move("a", data(stack, "b"));`).attemptSynth();
  expect(output).toContain("[object-lost]");
});

test("a rename that drops a count of one needs no keys", () => {
  const project = new Project().deploy(`data(stack, "a", "v", { count: 1 });`);
  project.code(`${HELPERS} move("a", data(stack, "b"));`).synth();
  for (const command of ["check", "status", "verify"]) project.json([command]);
  applyMigration(project.deployment);
});

test("the commands report a mistyped fromPath that stops the synth of an untracked app", () => {
  const project = new Project().deploy(`data(stack, "a");`, { track: "" });
  project.code(`${HELPERS} move("typo", data(stack, "b"));`, { track: "" });
  expect(project.attemptSynth().output).toContain("[move-unmatched]");
  expect(found(project.json(["verify"], 1))).toEqual([`move-unmatched ${T}.b`, `undeclared-destroy ${T}.a`]);
});
