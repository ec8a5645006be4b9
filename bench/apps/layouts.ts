// An app in layouts that nothing was tuned to. It takes its shape from BENCH_APP.
import { App, TerraformIterator, TerraformResource, TerraformStack } from "cdktf";
import { RandomProvider } from "@cdktf/provider-random/lib/provider";
import * as migrate from "cdktf-migrate";
import { Construct } from "constructs";

export interface Layout {
  /** Objects in each stack: the leaves of a binary tree, or the keys of one loop. */
  readonly size: number;
  readonly stacks?: number;
  readonly loop?: boolean;
  /** Each release renames the construct at the top. */
  readonly release?: number;
  /** What each object declares. `Transfer` also moves it to a stack of its own. */
  readonly construct?: Exclude<keyof typeof migrate, "trackMigrations" | "MigrationError">;
  readonly tracked?: boolean;
}

const { size, stacks = 1, loop, release = 0, construct, tracked } = JSON.parse(process.env.BENCH_APP ?? "") as Layout;
const app = new App();
if (tracked) migrate.trackMigrations(app);

function addObject(scope: Construct, value: string, forEach?: TerraformIterator): TerraformResource {
  const resource = new TerraformResource(scope, "object", { terraformResourceType: "terraform_data", forEach });
  resource.addOverride("triggers_replace", value);
  return resource;
}

for (let stackIndex = 0; stackIndex < stacks; stackIndex++) {
  const fromStack = new TerraformStack(app, `stack-${stackIndex}`);
  const stack = construct === "Transfer" ? new TerraformStack(app, `split-${stackIndex}`) : fromStack;
  const providers = construct === "ProviderMove" ? [new RandomProvider(stack, "random")] : [];
  const top = new Construct(stack, `release-${release}`);

  const declare = (scope: Construct, to: TerraformResource, id: string): unknown =>
    construct &&
    {
      Moved: () => new migrate.Moved(scope, "m", { fromPath: "old", to }),
      Import: () => new migrate.Import(scope, "m", { to, id }),
      Removed: () => new migrate.Removed(scope, "m", { fromPath: "old", type: "terraform_data" }),
      Reimport: () => new migrate.Reimport(scope, "m", { fromPath: "old", to, id }),
      ProviderMove: () => new migrate.ProviderMove(scope, "m", { fromPath: "old", providers, remaining: "forget" }),
      Transfer: () => new migrate.Transfer(scope, "m", { fromStack, to }),
      StateRepair: () => new migrate.StateRepair(scope, "m", { resource: to, drop: ["old"] }),
    }[construct]();
  const grow = (scope: Construct, first: number, count: number): void => {
    const value = `${stackIndex}-${first}`;
    if (count === 1) return void declare(scope, addObject(scope, value), value);
    const half = count >> 1;
    grow(new Construct(scope, "left"), first, half);
    grow(new Construct(scope, "right"), first + half, count - half);
  };

  const keys = Array.from({ length: size }, (_, index) => `${stackIndex}-${index}`);
  if (loop) addObject(top, "${each.key}", TerraformIterator.fromList(keys));
  else grow(top, 0, size);
}
app.synth();
