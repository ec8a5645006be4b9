// The app under test. It takes its shape from BENCH_APP, and prints its own time and peak memory.
import { Pet } from "@cdktf/provider-random/lib/pet";
import { RandomProvider } from "@cdktf/provider-random/lib/provider";
import { App, TerraformStack } from "cdktf";
import type * as Migrate from "cdktf-migrate";
import { Construct } from "constructs";

export interface Shape {
  /** Resources in each stack. */
  readonly size: number;
  readonly stacks?: number;
  /** How the resources differ: by a value, not at all, or only by reading the one before. */
  readonly content?: "distinct" | "twins" | "chain";
  /** The id of the construct that holds them. */
  readonly parent?: string;
  /** What their own ids start with. */
  readonly prefix?: string;
  readonly migration?: "empty" | "Moved" | "single" | "subtree" | "moveFromId" | "Import" | "importFrom";
  readonly tracked?: boolean;
}

const shape = JSON.parse(process.env.BENCH_APP ?? "") as Shape;
const { size, stacks = 1, content = "distinct", parent = "green", prefix = "pet", migration, tracked } = shape;

const start = performance.now();
// eslint-disable-next-line @typescript-eslint/no-require-imports -- an app without migrations does not load the package.
const migrate = (): typeof Migrate => require("cdktf-migrate") as typeof Migrate;
const app = new App();
if (tracked) migrate().trackMigrations(app);
const { Moved, Import } = migration && /^[A-Z]|single|subtree/.test(migration) ? migrate() : ({} as typeof Migrate);

for (let stackIndex = 0; stackIndex < stacks; stackIndex++) {
  const stack = new TerraformStack(app, stacks === 1 ? "main" : `stack-${stackIndex}`);
  new RandomProvider(stack, "random");
  const scope = new Construct(stack, parent);
  let previous: Pet | undefined;
  for (let index = 0; index < size; index++) {
    // Reading an attribute makes a token, which costs a quarter of a resource, so only the chain does.
    const owner = content === "chain" ? (previous?.id ?? "head") : content === "twins" ? "same" : `team-${index}`;
    const pet = (previous = new Pet(scope, `${prefix}-${index}`, { length: 2, keepers: { owner } }));
    if (migration === "Moved" || (migration === "single" && index === 0))
      new Moved(scope, `move-${index}`, { fromPath: `old-${index}`, to: pet });
    else if (migration === "empty") new Construct(scope, `move-${index}`);
    else if (migration === "moveFromId") pet.moveFromId(`random_pet.old-${index}`);
    else if (migration === "Import") new Import(scope, `import-${index}`, { to: pet, id: `id-${index}` });
    else if (migration === "importFrom") pet.importFrom(`id-${index}`);
  }
  if (migration === "subtree") new Moved(stack, "rename", { fromPath: "blue", to: scope });
}
app.synth();
console.log(
  JSON.stringify({ seconds: (performance.now() - start) / 1000, megabytes: process.resourceUsage().maxRSS / 1024 }),
);
