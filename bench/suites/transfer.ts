import * as fs from "node:fs";
import type { SplitShape } from "../apps/split";
import { lowest, type Row, thousands } from "../measure";
import { cli, Workbench } from "../workbench";

/** Times `transfer` from synth to the last push, against one `state mv` for each object between two local files. */
function timeSplit(shape: SplitShape, sample: number, rounds: number): Record<"ours" | "theirs", number> {
  const bench = new Workbench("split");
  const terraform = (...args: string[]): string =>
    bench.run([bench.tool.binary, "-chdir=cdktf.out/stacks/a", ...args]).stdout;
  // An apply of thousands takes minutes, so one deployed object is copied.
  bench.node(["main.js"], { size: 1, leaving: 0 });
  terraform("init");
  terraform("apply", "-auto-approve");
  const state = JSON.parse(terraform("state", "pull")) as { resources: object[] };
  const resources = Array.from({ length: shape.size }, (_, index) => ({ ...state.resources[0], name: `pet-${index}` }));
  const rewind = (): void => {
    fs.writeFileSync(bench.path("terraform.a.tfstate"), JSON.stringify({ ...state, resources }));
    bench.remove("terraform.b.tfstate");
  };
  const timed = (objects: number, work: () => number) => (): number => {
    rewind();
    const seconds = work();
    const moved = fs.readFileSync(bench.path("terraform.b.tfstate"), "utf8").match(/"name": "pet-/g)?.length;
    if (moved !== objects) throw new Error(`${moved} objects arrived, and not ${objects}.`);
    return (seconds * shape.leaving) / objects;
  };

  const files = ["-state=terraform.a.tfstate", "-state-out=terraform.b.tfstate", "-backup=-", "-backup-out=-"];
  return lowest(rounds, {
    ours: timed(shape.leaving, () => bench.node([cli, "transfer", "--yes"], { ...shape, split: true }).seconds),
    theirs: timed(sample, () =>
      resources.slice(0, sample).reduce((sum, { name }) => {
        const address = `random_pet.${name}`;
        return sum + bench.run([bench.tool.binary, "state", "mv", ...files, address, address]).seconds;
      }, 0),
    ),
  });
}

export function* transfer(): Iterable<Row> {
  // Each `state mv` reads and writes all objects, so each takes as long as the others.
  for (const { size, leaving, sample, rounds, factor } of [
    { size: 100, leaving: 100, sample: 100, rounds: 3, factor: 3 },
    { size: 5000, leaving: 500, sample: 20, rounds: 1, factor: 15 },
  ]) {
    const job = `\`transfer\`, ${leaving} objects of ${thousands(size)}`;
    const against = `a loop of \`state mv\`${sample < leaving ? `, scaled from its first ${sample}` : ""}`;
    yield { job, ...timeSplit({ size, leaving }, sample, rounds), against, goal: 1 / factor };
  }
}
