import * as fs from "node:fs";
import type { Layout } from "../apps/layouts";
import { lowest, type TableLine } from "../measure";
import { cli, Workbench } from "../workbench";

const SIZES = {
  "10": { size: 10 },
  "1,000": { size: 1000 },
  "10,000": { size: 10_000 },
  "200 stacks of 50": { size: 50, stacks: 200 },
} satisfies Record<string, Layout>;

const CONSTRUCTS = ["Moved", "Import", "Removed", "Reimport", "ProviderMove", "Transfer", "StateRepair"] as const;
const COMMANDS = ["generate", "check", "status", "prune --dry-run", "doctor", "verify"] as const;
const RELEASES = 50;

/** Terraform's own plan of this many objects in one stack takes minutes. */
const TOO_MANY_TO_PLAN = 10_000;

export function* scale(): Iterable<TableLine> {
  // The largest shows any cost that grows faster than the app.
  const layouts = { ...SIZES, "40,000": { size: 40_000 } };
  yield { heading: ["Synth, with this on each object", ...Object.keys(layouts)] };
  const bench = new Workbench("layouts");
  for (const construct of [undefined, ...CONSTRUCTS]) {
    const time = (layout: Layout): number =>
      lowest(2, { ours: () => bench.node(["main.js"], { ...layout, construct }).seconds }).ours;
    yield { job: construct ? `\`${construct}\`` : "Nothing", seconds: Object.values(layouts).map(time) };
  }

  yield { heading: ["All objects renamed", "Synth", ...COMMANDS.map((command) => `\`${command.split(" ")[0]}\``)] };
  for (const [job, layout] of Object.entries(SIZES)) yield { job, seconds: timeCommands(layout, 1) };
  yield { job: "One loop of 10,000", seconds: timeCommands({ size: 10_000, loop: true }, 1) };
  yield { job: `100, for the ${RELEASES}th time`, seconds: timeCommands({ size: 100 }, RELEASES) };
}

/** Deploys the first release, and times each command on the last. */
function timeCommands(layout: Layout, releases: number): (number | undefined)[] {
  const bench = new Workbench("layouts");
  const run = (release: number, ...args: string[]): number =>
    bench.node(args, { ...layout, release, tracked: true }).seconds;
  run(0, "main.js");
  writeStates(bench, layout);
  for (let release = 1; release < releases; release++) run(release, cli, "generate");

  const commands = COMMANDS.map((command) =>
    command === "verify" && layout.size >= TOO_MANY_TO_PLAN ? undefined : run(releases, cli, ...command.split(" ")),
  );
  return [run(releases, "main.js"), ...commands];
}

/** What an apply would write, in far less time. */
function writeStates(bench: Workbench, { size, loop }: Layout): void {
  for (const stack of fs.readdirSync(bench.path("cdktf.out/stacks"))) {
    const { resource } = JSON.parse(fs.readFileSync(bench.path(`cdktf.out/stacks/${stack}/cdk.tf.json`), "utf8")) as {
      resource: { terraform_data: Record<string, { triggers_replace: string }> };
    };
    const instance = (value: string): object => ({
      index_key: loop ? value : undefined,
      schema_version: 0,
      attributes: { id: `id-${value}`, input: null, output: null, triggers_replace: { value, type: "string" } },
    });
    const resources = Object.entries(resource.terraform_data).map(([name, { triggers_replace }]) => ({
      mode: "managed",
      type: "terraform_data",
      name,
      provider: 'provider["terraform.io/builtin/terraform"]',
      instances: loop
        ? Array.from({ length: size }, (_, index) => instance(`0-${index}`))
        : [instance(triggers_replace)],
    }));
    const state = { version: 4, terraform_version: "1.7.5", serial: 1, lineage: stack, outputs: {}, resources };
    fs.writeFileSync(bench.path(`terraform.${stack}.tfstate`), JSON.stringify(state));
  }
}
