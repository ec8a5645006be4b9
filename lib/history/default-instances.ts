// Where a root variable decides a block's instances, a snapshot has one entry for all of them, since a deploy can pass
// any value. The entry also lists the keys that the defaults give, and this file holds those against the code.
import type { Address } from "../model/address";
import { uniqueBy } from "../model/collections";
import type { DefaultKeys } from "../model/default-keys";
import { type Fate, IMPLIED } from "../model/fates";
import { movesWhole } from "../model/move-graph";
import { Departures } from "../model/transfers";
import { type Comparison, explainer, fatesOf, type StackModel } from "./comparison";
import { isPlaceholder, placeOf, slotOf, takeInventory, type TrackedObject, withoutPlaceholders } from "./inventory";
import type { Entry } from "./snapshot";

/** An instance that Terraform destroys in each deployment that uses the variables' defaults. */
export interface LostDefaultInstance {
  /** It has the instance's own address. */
  readonly entry: Entry;
  /** Its address after the moves. */
  readonly at: Address;
  /** The instances that the defaults have gained in the same block. */
  readonly candidates: readonly Address[];
}

const keySets = new WeakMap<DefaultKeys, ReadonlySet<DefaultKeys[number]>>();

function hasKey(keys: DefaultKeys, key: DefaultKeys[number] | undefined): boolean {
  return keySets.getOrInsertComputed(keys, () => new Set(keys)).has(key ?? null);
}

export function findLostDefaultInstances(comparison: Comparison, model: StackModel): LostDefaultInstance[] {
  const instances = listInstances(comparison, model);
  if (instances.length === 0) return [];
  const inventory = takeInventory(model.configuration);
  const isExplained = explainer(model);
  const lost: LostDefaultInstance[] = [];
  const gainedKeys = new Map<TrackedObject, Address[]>();
  for (const [entry, fate] of fatesOf(instances, model)) {
    const to = entry.address.isModule ? (fate.to.parent ?? fate.to) : fate.to;
    const { kind = "single" } = model.configuration.tryFindBlock(to)?.repetition ?? {};
    const { computed = to.steps.map(() => "" as const) } = placeOf(to);
    const object = inventory.get(
      slotOf({ address: to, computed: computed.with(-1, kind === "single" ? "" : kind) }).text,
    );
    const known = object && comparison.kept.get(object);
    const isDropped =
      object?.defaultKeys !== undefined &&
      !hasKey(object.defaultKeys, to.key) &&
      // A literal key is checked once, when its block starts to read a variable.
      (entry.defaultKeys !== undefined || kind === "single" || !known) &&
      !hasExplicitKey(fate);
    if (isExplained(entry, fate, to, isDropped)) continue;
    const candidates = object && gainedKeys.getOrInsertComputed(object, () => listGainedInstances(object, known));
    lost.push({ entry, at: withoutPlaceholders(to), candidates: candidates ?? [] });
  }
  return uniqueBy(lost, ({ at }) => at.text);
}

/** The default instances of an object that its entry does not list. An entry that lists none predates the record. */
export function listGainedInstances({ address, defaultKeys }: TrackedObject, entry: Entry | undefined): Address[] {
  const recorded = entry?.defaultKeys;
  if (!recorded || !defaultKeys) return [];
  return defaultKeys.flatMap((key) => (hasKey(recorded, key) ? [] : address.withKey(key ?? undefined)));
}

/** One entry for each instance that may be missing under the defaults. */
function listInstances({ entries, kept, lost, added }: Comparison, model: StackModel): Entry[] {
  const hasDefaults = ({ defaultKeys }: TrackedObject): boolean => defaultKeys !== undefined;
  const disabled: Entry[] = [];
  kept.forEach((entry, object) => {
    if (object.defaultKeys?.length === 0 && !entry.defaultKeys && !entry.computed?.at(-1)) disabled.push(entry);
  });
  const hasNewLoop = added.some(hasDefaults);
  if (!hasNewLoop && !entries.some(hasDefaults)) return disabled;

  const [lostEntries, keptEntries] = [new Set(lost.map(({ entry }) => entry)), new Set(kept.values())];
  const destroyed = new Set(model.destroyed.flatMap(({ ids }) => ids));
  const departures = new Departures(model.transfers?.filter(({ role }) => role !== "destination") ?? []);
  const instances = entries.flatMap((entry): Entry[] => {
    if (lostEntries.has(entry) || destroyed.has(entry.id)) return [];
    if (!entry.defaultKeys)
      return hasNewLoop && !keptEntries.has(entry) && !isPlaceholder(slotOf(entry).key) ? [entry] : [];
    const slot = slotOf(entry);
    return entry.defaultKeys.flatMap((key) => {
      const instance = slot.withKey(key ?? undefined);
      // A transfer of the whole block has moved the entry already, but one of a single key leaves it where it is.
      const isTransferred = departures.of(instance).length > 0 && departures.of(slot).length === 0;
      // `fatesOf` takes entries of one id for one object at different times.
      return isTransferred ? [] : { ...entry, ...placeOf(instance), id: `${entry.id}\0${key}` };
    });
  });
  return [...disabled, ...instances];
}

/** A move that names the new key is believed, as that key may come from a `.tfvars` file. */
function hasExplicitKey({ moves }: Fate): boolean {
  return moves.some(
    (move) =>
      move.origin !== IMPLIED &&
      !movesWhole(move) &&
      move.to.key !== undefined &&
      // The emitter spells out the move that Terraform implies for a new `count`.
      !(move.to.key === 0 && move.from.text === move.to.withKey(undefined).text),
  );
}
