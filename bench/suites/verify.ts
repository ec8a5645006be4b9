import type { Shape } from "../apps/resources";
import { lowest, type Row, thousands } from "../measure";
import { cli, Workbench } from "../workbench";

/** Deploys the stacks, and returns the times of `verify` and of its unavoidable steps, one after another, on a rename. */
function timeRename(shape: Shape, rounds: number): Record<"ours" | "theirs", number> {
  const bench = new Workbench("resources");
  const stacks = shape.stacks ? Array.from({ length: shape.stacks }, (_, index) => `stack-${index}`) : ["main"];
  const terraform = (stack: string, ...args: string[]): number =>
    bench.run([bench.tool.binary, `-chdir=cdktf.out/stacks/${stack}`, ...args]).seconds;
  bench.synth({ ...shape, parent: "blue" });
  for (const stack of stacks) {
    terraform(stack, "init");
    terraform(stack, "apply", "-auto-approve");
  }

  const renamed: Shape = { ...shape, migration: "subtree" };
  return lowest(rounds, {
    ours: () => bench.node([cli, "verify"], renamed).seconds,
    theirs: () =>
      stacks.reduce(
        (sum, stack) =>
          sum +
          terraform(stack, "init") +
          terraform(stack, "plan", "-out=saved") +
          terraform(stack, "show", "-json", "saved"),
        bench.node(["main.js"], renamed).seconds,
      ),
  });
}

export function* verify(): Iterable<Row> {
  const against = "synth, init, plan and show";
  for (const size of [100, 1000]) {
    yield { job: `\`verify\`, ${thousands(size)} renamed`, ...timeRename({ size }, 3), against, goal: 1.15 };
  }
  const parallel = timeRename({ size: 50, stacks: 8 }, 3);
  yield { job: "`verify`, 8 stacks of 50", ...parallel, against: `${against} in series`, goal: 0.65 };
}
