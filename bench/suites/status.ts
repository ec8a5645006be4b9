import * as fs from "node:fs";
import type { StatusResult } from "../../lib/commands";
import type { StateFile } from "../../lib/terraform/state";
import type { Shape } from "../apps/resources";
import { lowest, type Row, thousands } from "../measure";
import { cli, Workbench } from "../workbench";

export function* status(): Iterable<Row> {
  const size = 3000;
  const bench = new Workbench("resources");
  const terraform = (...args: string[]): number =>
    bench.run([bench.tool.binary, "-chdir=cdktf.out/stacks/main", ...args]).seconds;

  // Terraform rewrites the state after each object, so one is applied and the rest are copies of it.
  bench.synth({ size: 1, parent: "blue" });
  terraform("init");
  terraform("apply", "-auto-approve");
  bench.synth({ size, parent: "blue" });
  multiplyState(bench);

  const renamed: Shape = { size, migration: "subtree" };
  bench.synth(renamed);
  const times = lowest(2, {
    ours: () => {
      const { seconds, stdout } = bench.node([cli, "status", "--format", "json"], renamed);
      const pending = (JSON.parse(stdout) as StatusResult).states[0]?.migrations[0]?.pending.length;
      if (pending !== size) throw new Error(`status found ${pending} pending moves.`);
      return seconds;
    },
    theirs: () => terraform("plan"),
  });
  yield { job: `\`status\`, ${thousands(size)} pending moves`, ...times, against: "their plan", goal: 1 / 3 };
}

/** Gives each resource of the synthesized stack a copy of the state's only object. */
function multiplyState(bench: Workbench): void {
  const read = (file: string): unknown => JSON.parse(fs.readFileSync(bench.path(file), "utf8"));
  const state = read("terraform.main.tfstate") as StateFile;
  const { resource } = read("cdktf.out/stacks/main/cdk.tf.json") as {
    resource: { random_pet: Record<string, { keepers: object }> };
  };
  const [original] = state.resources;
  const resources = Object.entries(resource.random_pet).map(([name, { keepers }]) => ({
    ...original,
    name,
    instances: original?.instances.map((each) => ({ ...each, attributes: { ...each.attributes, id: name, keepers } })),
  }));
  fs.writeFileSync(bench.path("terraform.main.tfstate"), JSON.stringify({ ...state, resources }));
}
