import { Construct } from "constructs";
import { isIdentifier } from "../model/address";
import { isObject } from "../model/json";
import { type AttributePath, EACH, formatPath, tryParsePath } from "../repair/attribute-path";
import { type Edit, isSameValue, type ValuePair } from "../repair/declaration";
import { type Reference, resolveReference } from "./declarations";
import { hasToken, isResolvable, onSynthesize, type Stack, tryFindStack } from "./framework";
import { Inspection } from "./inspection";
import { PropsReader } from "./props-reader";
import { appendRepair } from "./repair-file";
import type { InModule, Resource } from "./types";

/** A value as state holds it. It must be known at synth. */
export type StateValue =
  string | number | boolean | null | readonly StateValue[] | { readonly [name: string]: StateValue };

/**
 * Attributes are named by paths in the provider's own names, such as `memory`, `disk[].backup`, `disk[0].size` or
 * `labels["team"]`. The edits are made in the order `rename`, `mapValues`, `set`, `drop`.
 */
export interface StateRepairProps {
  /**
   * Selects every object of a resource type.
   * @default - `resource` is given
   */
  readonly type?: string;
  /**
   * Selects the objects of one resource. An address with a key selects that instance alone.
   * @default - `type` is given
   */
  readonly resource?: Resource | InModule | string;
  /**
   * From the path of an attribute to its new name in the same block.
   * @default - none
   */
  readonly rename?: Readonly<Record<string, string>>;
  /**
   * For each path, old values and their new ones: pairs, or a record by the old value's text.
   * @default - none
   */
  readonly mapValues?: Readonly<
    Record<string, readonly (readonly [from: StateValue, to: StateValue])[] | Readonly<Record<string, StateValue>>>
  >;
  /**
   * Values for attributes that are missing, null or unreadable. A value that the provider can read stays.
   * @default - none
   */
  readonly set?: Readonly<Record<string, StateValue>>;
  /**
   * Attributes to drop, where the provider cannot read them.
   * @default - only those that the schema lacks
   */
  readonly drop?: readonly string[];
  /**
   * Takes the objects that the provider cannot read out of state, such as all of a type that it has dropped.
   * @default false
   */
  readonly forget?: boolean;
  /**
   * Selects only objects with this `schema_version`. A lower one is edited before the provider's upgrader reads it.
   * @default - objects with a lower version than the provider's are left to its upgrader
   */
  readonly schemaVersion?: number;
  /**
   * Gives the edited objects the provider's schema version, where it has no upgrader for `schemaVersion`.
   * @default false
   */
  readonly skipUpgrader?: boolean;
}

const PROPS = ["type", "resource", "rename", "mapValues", "set", "drop", "forget", "schemaVersion", "skipUpgrader"];

/** Says how to repair state where that cannot be inferred. It adds no block: `cdktf-migrate doctor --fix` carries it out. */
export class StateRepair extends Construct {
  public constructor(scope: Construct, id: string, props: StateRepairProps) {
    super(scope, id);
    const reader = new PropsReader(this, props, PROPS);
    const { type, schemaVersion } = props;
    const target = readTarget(reader, props);
    const edits = readEdits(reader, props);
    const forget = reader.flag("forget", props.forget);
    const skipUpgrader = reader.flag("skipUpgrader", props.skipUpgrader);
    if (!forget && !skipUpgrader && edits.length === 0) {
      reader.fail("It repairs nothing.", "Add rename, mapValues, set, drop or forget.");
    }
    if (schemaVersion === undefined ? skipUpgrader : !Number.isSafeInteger(schemaVersion) || schemaVersion < 0) {
      reader.fail("schemaVersion is not a whole number.", "Give the schema_version that state has for the objects.");
    }

    if (!Inspection.tryOf(this.node.root)) return;
    onSynthesize(this, tryFindStack(this) as Stack, ({ directory }) => {
      const resource = target && resolveReference(target).text;
      appendRepair(directory, { origin: reader.origin, type, resource, schemaVersion, skipUpgrader, forget, edits });
    });
  }
}

function readTarget(reader: PropsReader, { type, resource }: StateRepairProps): Reference | undefined {
  if ((type === undefined) === (resource === undefined)) {
    reader.fail("It needs either type or resource.", 'Give one of them, such as type: "proxmox_vm_qemu".');
  }
  if (resource === undefined) {
    if (typeof type === "string" && isIdentifier(type)) return undefined;
    reader.fail("type is not a resource type.", 'Give it as Terraform does, such as "proxmox_vm_qemu".');
  }
  const target = reader.reference("resource", resource);
  if (target.address ? target.address.isModule : target.element?.terraformResourceType === undefined) {
    reader.fail("resource is a module call.", 'Name a resource in it, as { module, address: "TYPE.NAME" }.');
  }
  return target;
}

function readEdits(reader: PropsReader, { rename, mapValues, set, drop = [] }: StateRepairProps): Edit[] {
  const entriesOf = (prop: string, record: unknown = {}): [AttributePath, unknown][] =>
    isObject(record)
      ? Object.entries(record).map(([text, value]) => [readPath(reader, prop, text), value])
      : reader.fail(`${prop} is not a record.`, `Write ${prop}: { "PATH": ... }.`);
  if (!Array.isArray(drop)) reader.fail("drop is not a list.", 'Write drop: ["PATH"].');
  return [
    ...entriesOf("rename", rename).map(([path, to]): Edit => ({
      kind: "rename",
      path,
      name: readName(reader, path, to),
    })),
    ...entriesOf("mapValues", mapValues).map(([path, pairs]): Edit => ({
      kind: "mapValues",
      path,
      pairs: readPairs(reader, pairs),
    })),
    ...entriesOf("set", set).map(([path, value]): Edit => ({
      kind: "set",
      path,
      value: readValue(reader, "set", value),
    })),
    ...drop.map((text): Edit => ({ kind: "drop", path: readPath(reader, "drop", text) })),
  ];
}

function readPath(reader: PropsReader, prop: string, text: unknown): AttributePath {
  const parsed = typeof text === "string" && !hasToken(text) ? tryParsePath(text) : undefined;
  // Values are mapped in each element anyway.
  const path = prop === "mapValues" ? parsed?.slice(0, parsed.findLastIndex((step) => step !== EACH) + 1) : parsed;
  if (path && typeof path.at(-1) === "string") return path;
  return reader.fail(
    `${prop} has ${JSON.stringify(text)}, which is not the path of an attribute.`,
    'Write it as memory, disk[].backup, disk[0].size or labels["team"]. It ends in a name or a key.',
  );
}

/** The new name may be given alone, or as a whole path. */
function readName(reader: PropsReader, from: AttributePath, text: unknown): string {
  const to = readPath(reader, "rename", text);
  const name = String(to.at(-1));
  if (name === from.at(-1) || (to.length > 1 && formatPath(to) !== formatPath(from.with(-1, name)))) {
    reader.fail(
      `rename does not give ${formatPath(from)} a new name in the same block.`,
      "To move a value to another block, use set there.",
    );
  }
  return name;
}

function readPairs(reader: PropsReader, given: unknown): ValuePair[] {
  const list = readValue(reader, "mapValues", isObject(given) ? Object.entries(given) : given);
  if (!Array.isArray(list) || !list.every((pair) => Array.isArray(pair) && pair.length === 2)) {
    reader.fail("mapValues has something other than pairs of values.", 'Write mapValues: { "PATH": [[OLD, NEW]] }.');
  }
  const pairs = list as ValuePair[];
  const isAmbiguous = ([from, to]: ValuePair): boolean =>
    pairs.some(([other, next]) => (isSameValue(other, from) || isSameValue(other, to)) && !isSameValue(next, to));
  if (pairs.some(isAmbiguous)) {
    reader.fail(
      "mapValues maps a value twice, or maps one of its own results. A second run would change the state again.",
      "Give each old value one new value, which is not itself an old one.",
    );
  }
  return pairs;
}

/** Not an instance of a class. It may come from another realm, as under jest. */
function isPlain(value: object): boolean {
  return Object.getPrototypeOf(Object.getPrototypeOf(value) ?? Object.prototype) === null;
}

function readValue(reader: PropsReader, prop: string, value: unknown): unknown {
  if (value === null || typeof value === "boolean") return value;
  if ((typeof value === "string" || Number.isFinite(value)) && !hasToken(`${value as string | number}`)) return value;
  if (Array.isArray(value)) return Array.from(value, (element) => readValue(reader, prop, element));
  if (isObject(value) && !isResolvable(value) && isPlain(value)) {
    const entries = Object.entries(value).map((entry) => entry.map((part) => readValue(reader, prop, part)));
    return Object.fromEntries(entries);
  }
  return reader.fail(
    `${prop} has a value that is not plain JSON.`,
    "Give the value itself. State is repaired before any plan, so a token cannot stand for it.",
  );
}
