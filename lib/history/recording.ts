import { isDeepStrictEqual } from "node:util";
import { WITHHELD } from "../matching/digest";
import { Departures } from "../model/transfers";
import { compare, type Comparison, type StackModel } from "./comparison";
import { pendingIn, tryReadArrival } from "./following";
import { slotOf, type TrackedObject } from "./inventory";
import { createPathRecord } from "./path-values/record";
import type { Entry, Snapshot } from "./snapshot";
import { digestStateLocation } from "./state-location";
import { type Environment, Subjects } from "./subjects";

/** A stack's code held against its snapshot. */
export interface ComparedStack {
  readonly stack: string;
  /** With the objects where the transfers take them. */
  readonly snapshot?: Snapshot;
  readonly model: StackModel;
  readonly comparison: Comparison;
  readonly subjects: Subjects;
}

/** The snapshot with entries added for new addresses, and none changed. */
export function extendSnapshot(comparison: Comparison, subjects: Subjects, model: StackModel): Entry[] {
  const { entries, added, unrecorded } = comparison;
  return [...entries, ...describe([...unrecorded, ...added], comparison, subjects, model)];
}

/**
 * The stored snapshot with what a synth that has passed the guard adds to it, if anything. The comparison may be of
 * entries that followed transfers.
 */
export function tryExtendSnapshot(
  compared: ComparedStack,
  stored: Snapshot | undefined,
  versionLog = stored?.versionLog,
): Snapshot | undefined {
  if (!stored) return { ...retakeSnapshot(compared), versionLog };
  const entries = [...updateEntries(stored, compared), ...listNewEntries(compared, stored)];
  const isCurrent =
    versionLog === stored.versionLog && entries.every((entry, index) => entry === stored.entries[index]);
  if (isCurrent && !isLegacySnapshot(stored)) return undefined;
  // Environments may share the snapshot and differ in backend, so only `generate` adds a second location.
  return {
    ...stored,
    entries: redactEntries(entries, compared.comparison, compared.subjects),
    versionLog,
    stateLocations: isLegacySnapshot(stored) ? [digestLocation(compared)] : stored.stateLocations,
  };
}

/** Whether release 0.1.0 wrote it, which knew neither `lifecycle.enabled` nor the values that depend on a path. */
export function isLegacySnapshot({ stateLocations = [] }: Snapshot): boolean {
  return stateLocations.length === 0;
}

function digestLocation({ stack: name, model: { configuration }, subjects: { environment } }: ComparedStack): string {
  return digestStateLocation({ name, configuration, environment });
}

/** Updates what the next change is compared with. Fingerprints stay, so that an edit changes no file. */
function updateEntries(stored: Snapshot, { comparison, model, subjects }: ComparedStack): Entry[] {
  const isLegacy = isLegacySnapshot(stored);
  const updated = new Map<Entry, Entry>();
  comparison.kept.forEach((entry, object) => {
    if (entry.address.text !== object.address.text) return;
    const { path, defaultKeys } = object;
    // A legacy entry is about to lose the digests that the code withholds.
    const isDigested = (name: string): boolean =>
      hasDigest(entry.fingerprint, name) && (!isLegacy || hasDigest(subjects.ofObject(object).fingerprint, name));
    const record = createPathRecord(model.configuration, object.address, isDigested, entry.constructIds);
    const isCurrent =
      path === entry.path &&
      isDeepStrictEqual(defaultKeys, entry.defaultKeys) &&
      isDeepStrictEqual(record.assets, entry.assets) &&
      isDeepStrictEqual(record.elementIds, entry.elementIds) &&
      isDeepStrictEqual(record.constructIds, entry.constructIds);
    if (!isCurrent) updated.set(entry, { ...entry, path, defaultKeys, ...record });
    else if (defaultKeys) updated.set(entry, entry);
  });
  for (const entry of comparison.entries)
    if (entry.defaultKeys && !updated.has(entry)) updated.set(entry, withoutDefaultKeys(entry));
  return stored.entries.map((entry) => updated.get(entry) ?? entry);
}

function hasDigest(fingerprint: Entry["fingerprint"], attribute: string): boolean {
  return (fingerprint[attribute] ?? WITHHELD) !== WITHHELD;
}

/** Only the entry at an object's present address lists default keys, or a key that was given up would be lost again. */
function withoutDefaultKeys(entry: Entry): Entry {
  return { ...entry, defaultKeys: undefined };
}

function listNewEntries({ comparison, subjects, model }: ComparedStack, stored: Snapshot): Entry[] {
  const pending = pendingIn(stored, model.transfers ?? []);
  if (comparison.added.length + comparison.unrecorded.length + pending.length === 0) return [];
  // What a declaration brings from another stack is known here from now on, should the declaration go.
  const known = new Set(stored.entries.map((entry) => slotOf(entry).text));
  const arrived = comparison.entries.filter((entry) => tryReadArrival(entry.id) && !known.has(slotOf(entry).text));
  // A transfer that the snapshot is not past would take a newcomer for the object that left its address.
  const leaving = new Departures(pending.filter(({ role }) => role !== "destination"));
  return [...arrived, ...extendSnapshot(comparison, subjects, model).slice(comparison.entries.length)].filter(
    (entry) => leaving.of(slotOf(entry)).length === 0,
  );
}

/** A snapshot of the code as it is now, in which every object keeps its id, and the old addresses that only code saves. */
export function retakeSnapshot(compared: ComparedStack): Snapshot {
  const { stack, snapshot, comparison, subjects, model } = compared;
  const entries = describe([...comparison.kept.keys(), ...comparison.added], comparison, subjects, model);
  return {
    stack,
    entries: [
      ...redactEntries((comparison.provisional ?? []).map(withoutDefaultKeys), comparison, subjects),
      ...entries,
    ],
    stateLocations: [...(snapshot?.stateLocations ?? []), digestLocation(compared)],
    transfers: model.transfers?.map(({ id }) => id),
  };
}

/** Withholds in stored entries what the code withholds now. A payload inside a block shows only in the block's value. */
export function redactSnapshot(snapshot: Snapshot, model: StackModel, environment: Environment): Snapshot {
  const comparison = compare(snapshot.entries, model);
  const subjects = new Subjects(comparison, model.configuration, environment);
  return { ...snapshot, entries: redactEntries(snapshot.entries, comparison, subjects) };
}

function redactEntries(entries: readonly Entry[], { kept }: Comparison, subjects: Subjects): Entry[] {
  const objects = new Map(entries.length > 0 ? Array.from(kept, ([object, { id }]) => [id, object]) : []);
  return entries.map((entry) => {
    const object = objects.get(entry.id);
    const current = object ? subjects.ofObject(object).fingerprint : {};
    const names = Object.keys(entry.fingerprint).filter((name) => current[name] === WITHHELD);
    if (names.length === 0) return entry;
    return {
      ...entry,
      fingerprint: { ...entry.fingerprint, ...Object.fromEntries(names.map((name) => [name, WITHHELD])) },
    };
  });
}

function describe(
  objects: readonly TrackedObject[],
  comparison: Comparison,
  subjects: Subjects,
  model: StackModel,
): Entry[] {
  const ids = new Map([...comparison.kept].map(([object, { id }]) => [object, id]));
  const taken = new Set([...comparison.entries.map(({ id }) => id), ...model.destroyed.flatMap((each) => each.ids)]);
  const departures = new Departures(model.transfers?.filter(({ role }) => role === "source") ?? []);
  for (const object of comparison.added) {
    // The id of an object that has left for another stack is taken too.
    const left = departures.of(slotOf(object)).at(-1);
    let id = left ? `${object.address.text} after ${left.transfer.id}` : object.address.text;
    for (let repeat = 2; taken.has(id); repeat++) id = `${object.address.text} #${repeat}`;
    taken.add(id);
    ids.set(object, id);
  }
  const idsByBlock = new Map<string, string>();
  for (const [{ address }, id] of ids) {
    const block = address.withoutKeys().text;
    if (id <= (idsByBlock.get(block) ?? id)) idsByBlock.set(block, id);
  }
  return objects.map((object) => {
    const { fingerprint, references } = subjects.ofObject(object);
    const id = ids.get(object) ?? object.address.text;
    return {
      ...object,
      id,
      fingerprint,
      ...createPathRecord(model.configuration, object.address, (name) => hasDigest(fingerprint, name)),
      references: references.flatMap((block) => idsByBlock.get(block) ?? []),
    };
  });
}
