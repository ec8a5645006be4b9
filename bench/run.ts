// `npm run bench [-- SUITE...]` prints the tables of docs/performance.md.
import * as fs from "node:fs";
import * as os from "node:os";
import * as path from "node:path";
import type { Row, Suite } from "./measure";

// Each file in suites/ exports a suite of its own name.
const suites = fs.readdirSync(path.join(__dirname, "suites")).map((file) => path.parse(file).name);

const print = (cells: readonly string[]): void => console.log(`| ${cells.join(" | ")} |`);
const figure = (value: number, unit = "s"): string =>
  `${value.toLocaleString("en-US", value < 1000 ? { maximumSignificantDigits: 3 } : { maximumFractionDigits: 0 })} ${unit}`;

function printHeading(cells: readonly string[]): void {
  console.log();
  print(cells);
  print(cells.map(() => "---"));
}

function printComparison({ job, ours, theirs, against, unit, goal }: Row): void {
  const missed = goal !== undefined && ours / theirs > goal;
  const verdict = goal === undefined ? "" : `≤ ${Number(goal.toPrecision(3))}${missed ? ", **missed**" : ""}`;
  const ratio = (ours / theirs).toFixed(ours < theirs / 10 ? 3 : 2);
  print([job, figure(ours, unit), `${figure(theirs, unit)}, ${against}`, ratio, verdict]);
  if (missed) process.exitCode = 1;
}

async function run(name: string): Promise<void> {
  const suite = ((await import(`./suites/${name}.ts`)) as Record<string, Suite>)[name];
  console.log(`\n## ${name}`);
  let comparisons = 0;
  for await (const line of suite?.() ?? []) {
    if ("heading" in line) printHeading(line.heading);
    else if ("seconds" in line) print([line.job, ...line.seconds.map((time) => (time ? figure(time) : "not run"))]);
    else {
      if (comparisons++ === 0) printHeading(["Job", "Measured", "Against", "Ratio", "Goal"]);
      printComparison(line);
    }
  }
}

async function main(requested: readonly string[]): Promise<void> {
  const unknown = requested.find((name) => !suites.includes(name));
  if (unknown) throw new Error(`There is no suite "${unknown}". The suites are: ${suites.join(", ")}.`);
  console.log(`Node ${process.version}, ${os.availableParallelism()} cores of ${os.cpus()[0]?.model}`);
  for (const name of requested.length > 0 ? requested : suites) await run(name);
}

void main(process.argv.slice(2));
