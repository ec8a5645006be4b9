import * as fs from "node:fs";
import { FAIL, FaultyTool, KILL } from "../support/faults";
import { terraform, tools } from "../support/terraform";
import { Stacks } from "./stacks";

const counted = `const counted = (scope, id) => data(scope, id, null, { count: 2 });`;

/** The numbers of the calls that push, from a run that is then undone. */
function findPushes(stacks: Stacks, tool: FaultyTool, rewind: () => void): { pushes: number[]; calls: number } {
  stacks.transfer([], 0, tool.env);
  rewind();
  const calls = tool.calls();
  return { calls: calls.length, pushes: calls.flatMap((call, index) => (call === "state push" ? index + 1 : [])) };
}

function lastBackup({ project }: Stacks): string {
  const files = fs.readdirSync(project.path(".cdktf-migrate/backups")).filter((name) => name.endsWith(".json"));
  const paths = files.map((name) => project.path(`.cdktf-migrate/backups/${name}`));
  return paths.sort((left, right) => fs.statSync(right).mtimeMs - fs.statSync(left).mtimeMs)[0]!;
}

test.each(tools)("killed after any call of $name, it loses nothing, and a rerun or a restore ends well", (real) => {
  const stacks = new Stacks({ tool: real })
    .code(
      ["a", "b"],
      `${counted} counted(a, "stays"); counted(b, "own"); new Transfer(b, "t", { fromStack: a, to: counted(b, "goes") });`,
    )
    .seed("a", { stays: 2, goes: 2 })
    .seed("b", { own: 2 });
  const both = () => [stacks.ids("a"), stacks.ids("b")];
  const before = both();
  const everything = { ...before[0], ...before[1] };
  const rewind = stacks.save("a", "b");
  const tool = new FaultyTool(real);
  const { calls, pushes } = findPushes(stacks, tool, rewind);
  expect(pushes).toHaveLength(2);

  // The calls that only read are the same for both tools.
  for (const call of real === terraform ? Array.from({ length: calls }, (_, index) => index + 1) : pushes) {
    rewind();
    expect(stacks.project.cli(["transfer", "--yes"], tool.inject(call, "after", KILL).env).status).not.toBe(0);
    expect({ ...stacks.ids("a"), ...stacks.ids("b") }).toEqual(everything);
    if (call < pushes[0]!) expect(both()).toEqual(before);
    if (!pushes.includes(call)) continue;

    if (call === pushes[0]) stacks.expectStopped("a");
    const [backup, crashed] = [lastBackup(stacks), stacks.save("a", "b")];
    stacks.project.json(["restore", backup, "--yes"]);
    expect(both()).toEqual(before);

    crashed();
    stacks.transfer();
    expect(both().map((ids) => Object.keys(ids).length)).toEqual([2, 4]);
    expect({ ...stacks.ids("a"), ...stacks.ids("b") }).toEqual(everything);
    stacks.expectEmptyPlans("a", "b");
  }
});

test("a rerun finishes although the destination has replaced the object since the failure", () => {
  const stacks = new Stacks()
    .code(["a", "b"], `${counted} new Transfer(b, "t", { fromStack: a, to: counted(b, "x") });`)
    .seed("a", { x: 2 });
  const tool = new FaultyTool(terraform);
  const { pushes } = findPushes(stacks, tool, stacks.save("a", "b"));
  const failed = stacks.project.cli(["transfer", "--yes"], tool.inject(pushes[1]!, "before", FAIL).env);
  expect(failed).toMatchObject({ status: 2, output: expect.stringContaining("again to finish") });

  stacks.run("b", "apply", "-auto-approve", "-replace=terraform_data.x[0]");
  const replaced = stacks.ids("b");
  stacks.transfer();
  expect([stacks.ids("a"), stacks.ids("b")]).toEqual([{}, replaced]);
});

test("three stacks pass one address round in a ring, through a crash", () => {
  const names = ["a", "b", "c"];
  const stacks = new Stacks().code(
    names,
    `${counted} [[a, b], [b, c], [c, a]].forEach(([fromStack, stack]) => new Transfer(stack, "t", { fromStack, to: counted(stack, "x") }));`,
  );
  const [a, b, c] = names.map((name) => stacks.seed(name, { x: 2 }).ids(name));
  const tool = new FaultyTool(terraform);
  const { pushes } = findPushes(stacks, tool, stacks.save(...names));
  stacks.project.cli(["transfer", "--yes"], tool.inject(pushes[1]!, "after", KILL).env);
  stacks.expectStopped(...names);

  stacks.transfer(["a"]);
  expect(names.map((name) => stacks.ids(name))).toEqual([c, a, b]);
  stacks.expectEmptyPlans(...names);
});
