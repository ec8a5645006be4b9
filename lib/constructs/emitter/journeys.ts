import { Address } from "../../model/address";
import { kindOfKey } from "../../model/repetition";
import type { Removal } from "../../model/statements";
import type { Key, Lineage, Step } from "./lineages";
import { reusesKeys } from "./rekeys";

/** Where the declarations take an instance: to a present address, or out of the state. */
export type End = Address | Removal;

export interface Journey {
  readonly from: Address;
  readonly end: End;
  readonly origin: string;
}

/** With more old names than this it is a merge, and each name has only the keys that it lists. */
const MAX_NAMES_IN_TURN = 20;

/** Goes back through the steps, with the end of each instance that they show to exist at that time. */
export function* journeysOf({ name: presentName, keys: presentKeys, steps }: Lineage): Generator<Journey> {
  const ends = new Map<Key, End>([...presentKeys].map((key) => [key, presentName.withKey(key)]));
  const nextChanges = new Map<Key, { readonly newKey: Key; readonly isRename: boolean }>();
  const isRepeat = ([oldKey, newKey]: readonly [Key, Key]): boolean =>
    nextChanges.has(oldKey) && nextChanges.get(oldKey)?.newKey === newKey;
  const carries = steps.filter(({ oldName }) => oldName).length <= MAX_NAMES_IN_TURN;
  let name = presentName;
  let shifted: ReadonlyMap<Key, End> | undefined;
  for (const step of steps.toReversed()) {
    const { origin, oldName, keys, removal } = step;
    name = oldName ?? name;
    const journeyOf = (key: Key, end: End | undefined): Journey[] =>
      end ? [{ from: name.withKey(key), end, origin }] : [];
    // Before a shift, a declaration gives its keys as they were after it. Nothing else has one sure meaning there.
    if (shifted) {
      for (const [oldKey, newKey] of oldName ? keys : []) yield* journeyOf(oldKey, shifted.get(newKey));
      continue;
    }
    if (oldName && reusesKeys(step))
      shifted = new Map(keys.flat().map((key) => [key, ends.get(key) ?? presentName.withKey(key)]));

    // A declaration for an older name may repeat a later change.
    const own = keys.filter((pair) => !isRepeat(pair));
    const changed = new Map(
      own.map(([oldKey, newKey]) => {
        // A key that stays is listed only in a merge, where the other names are no later steps.
        const stays = oldKey === newKey && nextChanges.get(oldKey)?.isRename;
        return [oldKey, stays ? presentName.withKey(newKey) : ends.get(newKey)];
      }),
    );
    for (const [, newKey] of own) nextChanges.delete(newKey);
    for (const [oldKey, newKey] of own) nextChanges.set(oldKey, { newKey, isRename: oldName !== undefined });
    if (removal) changed.set(removal.from.key, tryEndOf(removal, ends.get(removal.from.key)));

    if (oldName && (!carries || !takesUnlisted(step, ends.keys().next().value))) ends.clear();
    for (const key of [...own.map(([, newKey]) => newKey), ...changed.keys()]) ends.delete(key);
    for (const [key, end] of changed) if (end) ends.set(key, end);
    for (const [key, end] of oldName ? ends : changed) yield* journeyOf(key, end);
  }
}

/** Keys come along unlisted only where all are of one kind. */
function takesUnlisted({ keys }: Step, unlisted: Key): boolean {
  return keys.flat().every((key) => kindOfKey(key) === kindOfKey(unlisted));
}

/** A removal may repeat a later one. What is to be destroyed needs no particular way there. */
function tryEndOf(removal: Removal, later: End | undefined): End | undefined {
  if (removal.destroy) return undefined;
  return later === undefined || later instanceof Address ? removal : later;
}
