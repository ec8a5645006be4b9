import * as fs from "node:fs";
import { logicalId } from "../../lib/model/logical-id";
import type { GenerateResult } from "../../lib/commands";
import type { Shape } from "../apps/resources";
import { lowest, type Row, thousands } from "../measure";
import { cli, type Run, Workbench } from "../workbench";

const SIZE = 1000;
const COPIES = 10;
const STACK = "cdktf.out/stacks/main";

/** Terraform takes too long over ten times the objects, so each one of its plan is repeated under other numbers. */
function enlarge(plan: string): string {
  const renumber = (text: string, offset: number): string =>
    text
      .replace(/(blue|green)_([a-z]+)-(\d+)_[0-9A-F]{8}/g, (_, parent: string, prefix: string, index: string) =>
        logicalId([parent, `${prefix}-${Number(index) + offset}`]),
      )
      .replace(/team-(\d+)/g, (_, index: string) => `team-${Number(index) + offset}`);
  const repeat = (list: unknown): unknown[] =>
    Array.from(
      { length: COPIES },
      (_, copy) => JSON.parse(renumber(JSON.stringify(list), copy * SIZE)) as unknown,
    ).flat();
  return JSON.stringify(
    JSON.parse(plan, (key, value: unknown) =>
      key === "resources" || key === "resource_changes" ? repeat(value) : value,
    ),
  );
}

function* compare(content: Shape["content"]): Iterable<Row> {
  const bench = new Workbench("resources");
  const terraform = (...args: string[]): Run => bench.run([bench.tool.binary, `-chdir=${STACK}`, ...args]);
  bench.synth({ size: SIZE, content, parent: "blue" });
  terraform("init");
  terraform("apply", "-auto-approve");
  // Twins can be told apart only by their ids, so there the parent alone is renamed.
  const renamed: Shape = { size: SIZE, content, prefix: content === "twins" ? undefined : "animal" };
  bench.synth(renamed);

  fs.writeFileSync(
    bench.path("peak.js"),
    `process.on("exit", () => require("fs").writeFileSync("peak", String(process.resourceUsage().maxRSS / 1024)));`,
  );
  const generate = (flags: string[], size = SIZE): number => {
    const args = ["--require", "./peak.js", cli, "generate", "--from-plan", "--format", "json", ...flags];
    const { seconds, stdout } = bench.node(args, { ...renamed, size, tracked: true });
    if ((JSON.parse(stdout) as GenerateResult).decisions.length !== size) throw new Error("Some moves were not found.");
    bench.remove("migrations");
    bench.remove(`${STACK}/cdktf-migrate.tf`);
    return seconds;
  };
  const peak = (): number => Number(fs.readFileSync(bench.path("peak"), "utf8"));

  const plan = (): number => terraform("plan", `-out=${bench.path("saved.tfplan")}`).seconds;
  plan();
  const json = terraform("show", "-json", bench.path("saved.tfplan")).stdout;
  fs.writeFileSync(bench.path("plan.json"), json);
  fs.writeFileSync(bench.path("large.json"), enlarge(json));

  const times = lowest(3, {
    plan,
    saved: () => generate(["--plan", "saved.tfplan"]),
    dir: () => generate(["--plan", "plan.json", "--dir", STACK]),
    app: () => generate(["--plan", "plan.json"]),
  });
  const job = (size: number, how: string): string => `${thousands(size)} renamed, ${content}, ${how}`;
  const againstPlan = { theirs: times.plan, against: "their `terraform plan`", goal: 0.5 };
  yield { job: job(SIZE, "JSON plan"), ours: times.app, ...againstPlan };
  yield { job: job(SIZE, "peak memory"), ours: peak(), theirs: 250, against: "the limit", unit: "MB", goal: 1 };
  yield { job: job(SIZE, "saved plan"), ours: times.saved, ...againstPlan };
  yield { job: job(SIZE, "JSON plan with `--dir`"), ours: times.dir, ...againstPlan };

  const size = SIZE * COPIES;
  bench.synth({ ...renamed, size });
  const large = lowest(2, {
    app: () => generate(["--plan", "large.json"], size),
    dir: () => generate(["--plan", "large.json", "--dir", STACK], size),
  });
  const againstSmall = { against: thousands(SIZE), goal: 12 };
  yield { job: job(size, "JSON plan"), ours: large.app, theirs: times.app, ...againstSmall };
  yield { job: job(size, "JSON plan with `--dir`"), ours: large.dir, theirs: times.dir, ...againstSmall };
}

/** `generate --from-plan --plan FILE`, the app's synth included. */
export function* plans(): Iterable<Row> {
  yield* compare("distinct");
  yield* compare("twins");
}
