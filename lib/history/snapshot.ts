import { redactFingerprint } from "../matching/digest";
import type { Fingerprint } from "../matching/subject";
import type { Address } from "../model/address";
import { groupBy, NONE } from "../model/collections";
import { compareText } from "../model/diagnostics";
import { type Computed, slotOf, type TrackedObject } from "./inventory";
import type { JsonFile } from "./json-file";
import { formatVersionLog, type VersionLog, VersionLogReader } from "./versions/log";

const FORMAT = "cdktf-migrate snapshot";
/** Format 2 adds the version log, the state's locations, and `defaultKeys`, `assets`, `elementIds` and `constructIds`. */
const VERSION = 2;
/** Closes the list, so that every object's line ends in a comma and none changes when a neighbour does. */
const END = "end";

export interface Entry extends TrackedObject {
  /** The address at which the object was first seen. Entries that share an id are one object at different times. */
  readonly id: string;
  readonly fingerprint: Fingerprint;
  /** The ids of what it reads. */
  readonly references: readonly string[];
  /** By attribute, the logical ids of the assets whose paths it holds. */
  readonly assets?: Readonly<Record<string, readonly string[]>>;
  /** By attribute, the hashed logical ids of the locals, data sources, variables and outputs that it holds as text. */
  readonly elementIds?: Readonly<Record<string, readonly string[]>>;
  /** By attribute without a digest, how often it contains each construct id of the stack. */
  readonly constructIds?: Readonly<Record<string, Readonly<Record<string, number>>>>;
  /** Where it was before a transfer or a stack's rename that the stored snapshot is not past. Never stored. */
  readonly previous?: { readonly stack: string; readonly address: Address };
}

/** A migration without which the entries are wrong. */
export interface Dependency {
  /** Its file, without the directory. */
  readonly name: string;
  readonly digest: string;
  /** The id above which its line stands. Two branches then add theirs in different places. */
  readonly near: string;
}

export interface Snapshot {
  readonly stack: string;
  readonly entries: readonly Entry[];
  /** The ids of the transfers that the entries are past. */
  readonly transfers?: readonly string[];
  readonly migrations?: readonly Dependency[];
  /** Absent until the snapshot is first written. */
  readonly versionLog?: VersionLog;
  /** A digest for each known location of the stack's state. Release 0.1.0 recorded none. */
  readonly stateLocations?: readonly string[];
}

export function readSnapshot(file: JsonFile): Snapshot {
  file.expectFormat(FORMAT, VERSION);
  const entries: Entry[] = [];
  const transfers = new Set<string>();
  const stateLocations: string[] = [];
  const migrations = new Map<string, Dependency>();
  const logReader = new VersionLogReader(file);
  file.list(file.root.objects, ["objects"]).forEach((item, index) => {
    if (item === END) return;
    const at = (member: string): (string | number)[] => ["objects", index, member];
    const line = file.object(item, ["objects", index]);
    if (line.address === undefined && logReader.tryRead(line, at)) return;
    if (line.transfer !== undefined) {
      transfers.add(file.string(line.transfer, at("transfer")));
      return;
    }
    if (line.stateLocation !== undefined) {
      stateLocations.push(file.string(line.stateLocation, at("stateLocation")));
      return;
    }
    if (line.migration !== undefined) {
      const text = (member: string): string => file.string(line[member], at(member));
      migrations.set(text("migration"), { name: text("migration"), digest: text("digest"), near: text("near") });
      return;
    }
    const address = file.address(line.address, at("address"));
    const computed = line.computed === undefined ? undefined : file.strings(line.computed, at("computed"));
    if (computed && (computed.length !== address.steps.length || !computed.every(isComputed))) {
      file.fail(at("computed"), 'computed needs "count", "for_each" or "" for each step of the address.');
    }
    const entry: Entry = {
      address,
      computed: computed?.filter(isComputed),
      defaultKeys:
        line.defaultKeys === undefined ? undefined : readDefaultKeys(file, line.defaultKeys, at("defaultKeys")),
      assets: line.assets === undefined ? undefined : readIdLists(file, line.assets, at("assets")),
      elementIds: line.elementIds === undefined ? undefined : readIdLists(file, line.elementIds, at("elementIds")),
      constructIds:
        line.constructIds === undefined ? undefined : readIdCounts(file, line.constructIds, at("constructIds")),
      path: line.path === undefined ? undefined : file.string(line.path, at("path")),
      opaque: line.opaque === true || undefined,
      source: line.source === undefined ? undefined : file.string(line.source, at("source")),
      ownProviders: line.ownProviders === true || undefined,
      id: line.id === undefined ? address.text : file.string(line.id, at("id")),
      fingerprint:
        line.fingerprint === undefined ? {} : (file.object(line.fingerprint, at("fingerprint")) as Fingerprint),
      references: line.references === undefined ? NONE : file.strings(line.references, at("references")),
    };
    entries.push(entry);
  });
  return {
    stack: file.string(file.root.stack, ["stack"]),
    entries: oneForEachAddress(entries),
    transfers: [...transfers],
    migrations: [...migrations.values()],
    versionLog: logReader.getLog(),
    stateLocations,
  };
}

/** A merge can leave two lines for one address. After a swap, the stale one is that whose object has another line. */
function oneForEachAddress(entries: Entry[]): Entry[] {
  const bySlot = new Map<string, Entry>();
  for (const entry of entries) bySlot.set(slotOf(entry).text, entry);
  if (bySlot.size === entries.length) return entries;
  const lines = groupBy(entries, ({ id }) => id);
  for (const [entry, ...others] of lines.values()) {
    const slot = slotOf(entry).text;
    const rivals = lines.get(bySlot.get(slot)?.id ?? "") ?? [];
    if (others.length === 0 && rivals.some((each) => slotOf(each).text !== slot)) bySlot.set(slot, entry);
  }
  return [...bySlot.values()];
}

function readDefaultKeys(file: JsonFile, value: unknown, at: (string | number)[]): Entry["defaultKeys"] {
  const keys = file.list(value, at);
  if (
    keys.every((key): key is string | number | null => key === null || typeof key === "string" || Number.isInteger(key))
  )
    return keys;
  return file.fail(at, "Each item of defaultKeys has to be a string, a whole number or null.");
}

function readIdLists(file: JsonFile, value: unknown, at: (string | number)[]): Entry["assets"] {
  const attributes = Object.entries(file.object(value, at));
  return Object.fromEntries(attributes.map(([name, ids]) => [name, file.strings(ids, [...at, name])]));
}

function readIdCounts(file: JsonFile, value: unknown, at: (string | number)[]): Entry["constructIds"] {
  const attributes = file.object(value, at);
  for (const [name, counts] of Object.entries(attributes)) {
    if (!Object.values(file.object(counts, [...at, name])).every(Number.isInteger))
      file.fail([...at, name], "Each count in constructIds has to be a whole number.");
  }
  return attributes as Entry["constructIds"];
}

function isComputed(kind: string): kind is Computed {
  return ["count", "for_each", ""].includes(kind);
}

/** Sorted by id, with blank lines between, so that a rename changes one line and git merges it with its neighbours'. */
export function formatSnapshot(snapshot: Snapshot): string {
  const { stack, entries, transfers = [], migrations = [], stateLocations, versionLog } = snapshot;
  const lines = [
    ...(versionLog ? formatVersionLog(versionLog) : []),
    ...migrations.map(({ name, digest, near }) => ({
      id: near,
      text: JSON.stringify({ migration: name, digest, near }),
    })),
    ...entries.map((entry) => ({ id: entry.id, text: formatEntry(entry) })),
  ]
    .sort((left, right) => compareText(left.id, right.id))
    .map(({ text }) => text);
  const passed = [...new Set(transfers)].sort().map((transfer) => JSON.stringify({ transfer }));
  const locations = [...new Set(stateLocations)].sort().map((stateLocation) => JSON.stringify({ stateLocation }));
  const header = `"format": "${FORMAT}",\n  "version": ${VERSION},\n  "stack": ${JSON.stringify(stack)}`;
  return `{\n  ${header},\n  "objects": [\n\n    ${[...lines, ...passed, ...locations, `"${END}"`].join(",\n\n    ")}\n  ]\n}\n`;
}

function formatEntry({
  address,
  computed,
  defaultKeys,
  path,
  opaque,
  source,
  ownProviders,
  id,
  fingerprint,
  references,
  assets,
  elementIds,
  constructIds,
}: Entry): string {
  const digests = Object.entries(redactFingerprint(address.type, fingerprint)).sort(([left], [right]) =>
    compareText(left, right),
  );
  return JSON.stringify({
    address: address.text,
    computed,
    defaultKeys,
    path,
    opaque,
    source,
    ownProviders,
    id: id === address.text ? undefined : id,
    fingerprint: digests.length > 0 ? Object.fromEntries(digests) : undefined,
    references: references.length > 0 ? references.toSorted() : undefined,
    assets,
    elementIds,
    constructIds,
  });
}
