import * as fs from "node:fs";
import type { Shape } from "../apps/resources";
import { lowest, type Row, thousands } from "../measure";
import { cli, Workbench } from "../workbench";

export function* guard(): Iterable<Row> {
  const bench = new Workbench("resources");
  const track = (shape: Shape): Shape => {
    bench.remove("migrations");
    bench.synth({ ...shape, tracked: true });
    return { ...shape, tracked: true };
  };

  for (const [name, shape] of [
    ["10,000 resources", { size: 10_000 }],
    ["200 stacks of 50", { size: 50, stacks: 200 }],
    ["200 chains of 50", { size: 50, stacks: 200, content: "chain" }],
  ] as const) {
    const tracked = track(shape);
    const synth = lowest(9, { ours: () => bench.synth(tracked).seconds, theirs: () => bench.synth(shape).seconds });
    yield { job: `Guarded synth of ${name}`, ...synth, against: "no guard", goal: 1.25 };
    const check = lowest(3, {
      ours: () => bench.node([cli, "check"], tracked).seconds,
      theirs: () => bench.node(["main.js"], shape).seconds,
    });
    yield { job: `\`check\` on ${name}`, ...check, against: "the app's synth" };
  }

  const library = [
    "--eval",
    `require("cdktf-migrate/commands").generate().then(({ ok }) => (process.exitCode = ok ? 0 : 1))`,
  ];
  const timeGenerate = (
    size: number,
    content: Shape["content"],
    through: string[],
    rounds: number,
  ): Record<"ours" | "theirs", number> => {
    const tracked = track({ size, content, parent: "blue" });
    const snapshot = fs.readFileSync(bench.path("migrations/main.snapshot.json"));
    // Twins can be told apart only by their ids, so there the parent alone is renamed.
    const renamed = { ...tracked, parent: "green", prefix: content === "twins" ? undefined : "animal" };
    return lowest(rounds, {
      ours: () => {
        bench.remove("migrations");
        fs.mkdirSync(bench.path("migrations"));
        fs.writeFileSync(bench.path("migrations/main.snapshot.json"), snapshot);
        return bench.node(through, renamed).seconds;
      },
      theirs: () => bench.node(["main.js"], { ...renamed, tracked: false }).seconds,
    });
  };
  const against = "the app's synth";
  yield { job: "`generate`, 10 renamed", ...timeGenerate(10, "distinct", [cli, "generate"], 5), against };
  yield {
    job: "`generate()`, 10,000 renamed, distinct",
    ...timeGenerate(10_000, "distinct", library, 3),
    against,
    goal: 1.5,
  };
  for (const content of ["distinct", "twins", "chain"] as const) {
    const times = timeGenerate(10_000, content, [cli, "generate"], 3);
    yield { job: `\`generate\`, 10,000 renamed, ${content}`, ...times, against, goal: 1.5 };
    const { ours } = timeGenerate(40_000, content, [cli, "generate"], 1);
    yield {
      job: `\`generate\`, 40,000 renamed, ${content}`,
      ours,
      theirs: times.ours,
      against: thousands(10_000),
      goal: 5,
    };
  }

  const help = lowest(15, {
    ours: () => bench.node([cli, "--help"]).seconds,
    theirs: () => bench.node(["--eval", ""]).seconds,
  });
  yield { job: "`--help`", ...help, against: "a bare `node`", goal: 2 };
}
