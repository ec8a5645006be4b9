import * as fs from "node:fs";
import { lowest, type Row, thousands } from "../measure";
import { cli, Workbench } from "../workbench";

const SIZE = 10_000;

/** A plain root with one `random_string` and the state of `size` instances, of which the first `stale` have defects. */
function writeRoot(bench: Workbench, size: number, stale: number): void {
  const values = { length: 8, lower: true, numeric: true, number: true, special: true, upper: true };
  const minimums = { min_lower: 0, min_numeric: 0, min_special: 0, min_upper: 0 };
  const instances = Array.from({ length: size }, (_, index) => {
    const id = String(index).padStart(8, "0");
    const defects = index < stale ? { special: 1, dropped: "value" } : {};
    return { index_key: index, schema_version: 2, attributes: { ...values, ...minimums, id, result: id, ...defects } };
  });
  const provider = 'provider["registry.terraform.io/hashicorp/random"]';
  const resources = [{ mode: "managed", type: "random_string", name: "a", provider, instances }];
  const state = { version: 4, terraform_version: "1.7.5", serial: 1, lineage: "bench", outputs: {}, resources };
  const configuration = {
    terraform: { required_providers: { random: { source: "hashicorp/random" } } },
    resource: { random_string: { a: { count: size, length: 8 } } },
  };
  fs.writeFileSync(bench.path("terraform.tfstate"), JSON.stringify(state, null, 2));
  fs.writeFileSync(bench.path("main.tf.json"), JSON.stringify(configuration));
}

export function* doctor(): Iterable<Row> {
  const bench = new Workbench("resources");
  const command = [cli, "doctor", "--dir", "."];
  const terraform = (...args: string[]): number => bench.run([bench.tool.binary, ...args]).seconds;

  // Loaded ahead of the command, this records its peak memory and how often it starts Terraform.
  fs.writeFileSync(
    bench.path("probe.js"),
    `const children = require("node:child_process"), { spawn } = children;
     let processes = 0;
     children.spawn = (program, ...rest) => ((processes += program === process.env.TERRAFORM_BINARY_NAME), spawn(program, ...rest));
     process.on("exit", () => require("node:fs").writeFileSync("probe.json",
       JSON.stringify({ processes, megabytes: process.resourceUsage().maxRSS / 1000 })));`,
  );
  const probe = (size: number, stale: number, ...flags: string[]): { processes: number; megabytes: number } => {
    writeRoot(bench, size, stale);
    const status = stale > 0 && flags.length === 0 ? 1 : 0;
    const { stdout } = bench.node(["--require", "./probe.js", ...command, ...flags], {}, status);
    const [, found = "0"] = /^(\d+) (?:findings|repairs)/m.exec(stdout) ?? [];
    if (Number(found) !== stale * 2) throw new Error(`doctor found ${found} defects in ${stale} stale objects.`);
    return JSON.parse(fs.readFileSync(bench.path("probe.json"), "utf8")) as ReturnType<typeof probe>;
  };

  const memory = (size: number, stale: number): number => lowest(3, { ours: () => probe(size, stale).megabytes }).ours;
  const base = memory(1, 0);
  for (const stale of [0, SIZE]) {
    const job = `\`doctor\`, ${thousands(SIZE)} ${stale > 0 ? "stale" : "healthy"} objects`;
    const ours = memory(SIZE, stale) - base;
    const times = lowest(3, {
      ours: () => bench.node(command, {}, stale > 0 ? 1 : 0).seconds,
      theirs: () => terraform("state", "pull") + terraform("providers", "schema", "-json"),
    });
    yield { job, ...times, against: "state pull and providers schema", goal: 1.5 };
    const theirs = fs.statSync(bench.path("terraform.tfstate")).size / 1e6;
    yield { job: `${job}, memory above that for one`, ours, theirs, against: "the state", unit: "MB", goal: 10 };
  }

  // From one object to thousands, the memory of the optimizing compiler counts too. From thousands on, it does not.
  const measure = (size: number): { memory: number; state: number } => ({
    memory: memory(size, size),
    state: fs.statSync(bench.path("terraform.tfstate")).size / 1e6,
  });
  const [small, large] = [measure(SIZE), measure(5 * SIZE)];
  yield {
    job: `\`doctor\`, ${thousands(5 * SIZE)} stale objects, memory above that for ${thousands(SIZE)}`,
    ours: large.memory - small.memory,
    theirs: large.state - small.state,
    against: "the added state",
    unit: "MB",
    goal: 10,
  };

  const [ours, theirs] = [200, 1].map((stale) => probe(200, stale, "--fix", "--yes").processes) as [number, number];
  yield { job: "`doctor --fix`, 200 stale objects", ours, theirs, against: "for one", unit: "processes", goal: 1 };
}
