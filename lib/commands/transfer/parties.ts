import path from "node:path";
import { NOTHING_RECORDED, type Recorded } from "../../history/replay";
import { append, uniqueBy } from "../../model/collections";
import type { JsonObject } from "../../model/json";
import type { Transfer } from "../../model/transfers";
import type { TerraformOptions } from "../../terraform";
import { canonical } from "../../terraform/state-digest";
import { writePrivateFile } from "../../terraform/files";
import { CommandError } from "../errors";
import { formerHomeOf, makeGoneDirectory, renderGoneRoot } from "../gone-root";
import { commonSettings, type Root, type Roots, type TerraformCommandOptions } from "../roots";
import type { SynthesizedStack } from "../synthesis";

/** A stack at either end of a transfer. */
export interface Party {
  readonly name: string;
  /** Absent if the app no longer has the stack. */
  readonly root?: Root;
  readonly recorded: Recorded;
  /** Into and out of it. */
  readonly transfers: readonly Transfer[];
  /** Where a stack that is gone kept its state, if not in CDKTF's local file. */
  readonly backend?: JsonObject;
}

/** The stacks that were asked about and have transfers, and all that transfers connect them with. */
export function findParties({ all, selected, history }: Roots): Map<string, Party> {
  const roots = new Map(all.map((root) => [root.name, root]));
  const recordOf = (name: string): Recorded => history?.recorded(name) ?? NOTHING_RECORDED;
  const byStack = new Map<string, Transfer[]>();
  const names = new Set(roots.keys());
  for (const name of names) {
    for (const transfer of roots.get(name)?.model().transfers ?? recordOf(name).transfers ?? []) {
      for (const end of new Set([transfer.fromStack, transfer.toStack])) {
        if (transfer.toStack === name) append(byStack, end, transfer);
        names.add(end);
      }
    }
  }

  const parties = new Map<string, Party>();
  const reached = new Set(selected.map(({ name }) => name));
  for (const name of reached) {
    const transfers = byStack.get(name) ?? [];
    const direct = transfers.filter(({ byImport }) => !byImport);
    if (direct.length === 0) continue;
    for (const { fromStack, toStack } of direct) reached.add(fromStack).add(toStack);
    parties.set(name, {
      name,
      root: roots.get(name),
      recorded: recordOf(name),
      transfers,
      backend: backendOf(name, direct),
    });
  }
  return parties;
}

function backendOf(stack: string, transfers: readonly Transfer[]): JsonObject | undefined {
  const naming = transfers.filter(({ fromStack, fromBackend }) => fromStack === stack && fromBackend);
  const [first, second] = uniqueBy(naming, ({ fromBackend }) => canonical(fromBackend));
  if (first && second) {
    throw new CommandError(
      `${first.origin} and ${second.origin} give different backends for ${stack}. Give fromBackend once.`,
    );
  }
  return first?.fromBackend;
}

/** Where `cdktf synth` puts a stack, or did while the app had it. */
function homeOf({ name, root }: Party, roots: Roots): string {
  return root?.stack?.homeDirectory ?? formerHomeOf(name, anyStackOf(roots));
}

function anyStackOf({ all }: Roots): SynthesizedStack {
  const stack = all[0]?.stack;
  if (!stack) throw new CommandError("The app has no stack.");
  return stack;
}

/** How Terraform reaches a party's state. One that is gone gets a root module of nothing but its backend. */
export function settingsOf(
  party: Party,
  roots: Roots,
  options: TerraformCommandOptions,
): TerraformOptions & { homeDirectory: string } {
  const { name, root, backend } = party;
  const common = commonSettings(options);
  const stack = root?.stack ?? anyStackOf(roots);
  const homeDirectory = homeOf(party, roots);
  if (root) return { ...common, directory: stack.directory, homeDirectory };

  const directory = makeGoneDirectory(stack);
  writePrivateFile(
    path.join(directory, "main.tf.json"),
    JSON.stringify(renderGoneRoot(name, roots.directory, backend)),
  );
  return { ...common, varFiles: [], directory, homeDirectory, reuseLastInit: false, withoutProviders: true };
}
