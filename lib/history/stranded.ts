// Where a state holds an object that a migration moved, after the code went back without a migration of its own.
import path from "node:path";
import { groupBySelector, replaceStep } from "../model/address";
import type { StackModel } from "./comparison";
import type { Entry, Snapshot } from "./snapshot";

/**
 * The entries of a snapshot, and one more at the target of each dead move whose source it lists. A revert of a revert,
 * or a merge, restores the line of the source and keeps the migration, which states may have applied.
 */
export function listEntriesWithStranded(
  snapshot: Snapshot | undefined,
  { deadMoves = [] }: StackModel,
): readonly Entry[] {
  const { entries = [], migrations = [] } = snapshot ?? {};
  if (deadMoves.length === 0) return entries;
  const vouched = new Set(migrations.map(({ name }) => name));
  const bySelector = groupBySelector(entries, ({ address }) => address);
  const stranded = deadMoves
    .filter(({ origin, to }) => vouched.has(path.basename(origin)) && !bySelector.has(to.text))
    .flatMap(({ from, to }) =>
      (bySelector.get(from.text) ?? []).map((entry): Entry => {
        const step = entry.address.steps.find(({ text }) => text === from.text);
        const keyed = step ?? entry.address.steps.find((each) => each.withKey(undefined).text === from.text);
        const replacement = step ? to : to.withKey(keyed?.key);
        return keyed ? { ...entry, address: replaceStep(entry.address, keyed, replacement) } : entry;
      }),
    );
  return [...new Set([...stranded, ...entries])];
}
