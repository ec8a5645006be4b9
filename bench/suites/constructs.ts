import * as path from "node:path";
import type { Shape } from "../apps/resources";
import { lowest, type Row, thousands } from "../measure";
import { Workbench } from "../workbench";

export function* constructs(): Iterable<Row> {
  const bench = new Workbench("resources");
  const seconds = (shape: Shape) => (): number => bench.synth(shape).seconds;

  for (const [app, goal, rounds] of [
    [{ size: 10_000 }, 0.5, 7],
    [{ size: 10_000, content: "chain" }, 0.5, 7],
    [{ size: 40_000 }, 0.1, 2],
  ] as const) {
    const times = lowest(rounds, {
      bare: seconds(app),
      builtIn: seconds({ ...app, migration: "moveFromId" }),
      each: seconds({ ...app, migration: "Moved" }),
      subtree: seconds({ ...app, migration: "subtree" }),
      single: seconds({ ...app, migration: "single" }),
    });
    const all = thousands(app.size) + ("content" in app ? " in a chain" : "");
    const common = { theirs: times.builtIn - times.bare, against: "what `moveFromId` adds", goal };
    yield { job: `Time added by a \`Moved\` on each of ${all}`, ours: times.each - times.bare, ...common };
    yield { job: `Time added by one \`Moved\` over ${all}`, ours: times.subtree - times.bare, ...common };
    yield {
      job: `Synth with a \`Moved\` on one of ${all}`,
      ours: times.single,
      theirs: times.bare,
      against: "no migration",
    };
  }

  const imports = lowest(1, {
    ours: seconds({ size: 1000, migration: "Import" }),
    theirs: seconds({ size: 1000, migration: "importFrom" }),
  });
  yield { job: "Synth with 1,000 `Import`", ...imports, against: "`importFrom`", goal: 1 / 20 };

  for (const app of [{ size: 1000 }, { size: 10_000 }, { size: 40_000 }, { size: 50, stacks: 200 }]) {
    const megabytes = (migration?: Shape["migration"]) => (): number => bench.synth({ ...app, migration }).megabytes;
    const { bare, each, empty } = lowest(3, { bare: megabytes(), each: megabytes("Moved"), empty: megabytes("empty") });
    const all = app.stacks ? `${app.size} in ${app.stacks} stacks` : thousands(app.size);
    const common = { theirs: bare, against: "no migration", unit: "MB" };
    yield { job: `Peak memory, a \`Moved\` on each of ${all}`, ours: each, ...common, goal: 1.3 };
    yield { job: `Peak memory, an empty construct on each of ${all}`, ours: empty, ...common };
  }

  const load = (name: string) => (): number => {
    const script = `require("constructs"); const start = performance.now(); require("${name}"); (performance.now() - start) / 1000`;
    return Number(bench.node(["--print", script]).stdout);
  };
  yield {
    job: "Loading the package",
    ...lowest(9, { ours: load("cdktf-migrate"), theirs: load("cdktf") }),
    against: "loading cdktf",
    goal: 0.2,
  };

  const cdktf = path.join(path.dirname(require.resolve("cdktf-cli/package.json")), "bundle", "bin", "cdktf");
  for (const size of [10, 10_000]) {
    const synth = (shape: Shape) => (): number => bench.node([cdktf, "synth"], shape).seconds;
    const times = lowest(3, {
      ours: synth({ size, migration: "Moved" }),
      theirs: synth({ size, migration: "moveFromId" }),
    });
    yield { job: `\`cdktf synth\`, a \`Moved\` on each of ${thousands(size)}`, ...times, against: "`moveFromId`" };
  }
}
