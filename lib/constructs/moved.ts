import { Construct, type IConstruct } from "constructs";
import { formatKey, type InstanceKey } from "../model/address";
import { NONE } from "../model/collections";
import { isObject } from "../model/json";
import { isOldPath, type KeyPair, type LegacyIdScheme } from "./declarations";
import { isMovable, isResource, isTerraformElement } from "./framework";
import { PropsReader } from "./props-reader";
import type { InModule } from "./types";

/** A resource, a module call, any other construct (all below it moves), an address, or an address in a module. */
export type MoveTarget = IConstruct | string | InModule;

/**
 * Old instance keys and their new ones. In a pair, a number is a `count` index and `null` is "no key".
 * A record holds `for_each` keys only, and refuses one such as `"0"`, which could mean either.
 */
export type KeyChanges = Readonly<Record<string, string>> | readonly (readonly (InstanceKey | null)[])[];

export interface MovedProps {
  /** Where the objects are now. A list goes with `keys` or `legacyIds`, and applies them to each item. */
  readonly to: MoveTarget | readonly MoveTarget[];
  /**
   * The old construct path, relative to the scope. `..` climbs, and a leading `/` starts at the stack.
   * @default - the path has not changed, or `from` is given
   */
  readonly fromPath?: string;
  /**
   * The old Terraform address.
   * @default - the address has not changed, or `fromPath` is given
   */
  readonly from?: string | InModule;
  /**
   * The resource type at `fromPath`. The new type's provider must support the move.
   * @default - the type of `to`
   */
  readonly fromType?: string;
  /**
   * The instances whose keys change.
   * @default - every instance keeps its key
   */
  readonly keys?: KeyChanges;
  /**
   * The old names were made by cdktf before 0.17. Pass its feature flags if the project had one of them on.
   * @default false
   */
  readonly legacyIds?: boolean | LegacyIdScheme;
  /**
   * Constructs below `to` that did not come from the old path.
   * @default - everything below `to` moves
   */
  readonly except?: readonly IConstruct[];
}

const PROPS = ["to", "fromPath", "from", "fromType", "keys", "legacyIds", "except"] satisfies (keyof MovedProps)[];

/** Says that objects have a new address, so that Terraform moves them instead of recreating them. */
export class Moved extends Construct {
  public constructor(scope: Construct, id: string, props: MovedProps) {
    super(scope, id);
    const reader: PropsReader = new PropsReader(this, props, PROPS);
    const { origin } = reader;
    const targets: readonly unknown[] = Array.isArray(props.to) ? props.to : [props.to];
    const from = reader.trySource("from", props.from, { fromPath: props.fromPath, type: props.fromType });
    const legacyIds = isObject(props.legacyIds) ? props.legacyIds : reader.flag("legacyIds", props.legacyIds) && {};
    const keys = props.keys === undefined ? undefined : readKeys(reader, props.keys);
    if (!from && !keys && !legacyIds) {
      reader.fail("It does not say what changed.", 'Add fromPath: "OLD_ID", from: "OLD_ADDRESS", keys or legacyIds.');
    }
    if (targets.length === 0 || (from && targets.length > 1)) {
      reader.fail(
        "One old location needs exactly one target.",
        "Write one Moved for each, or move their common parent.",
      );
    }

    const oldPath = from && isOldPath(from) ? from : undefined;
    const byPath = !keys && from === oldPath && targets.every((target) => Construct.isConstruct(target));
    if (byPath || legacyIds) {
      const to = targets.map((target) => reader.constructInStack("to", target));
      for (const target of to) if (isTerraformElement(target) && !isMovable(target)) reader.reference("to", target);
      if (byPath && oldPath?.type !== undefined && !isResource(to[0])) {
        reader.fail("fromType needs a resource as to.", "Write one Moved for each resource whose type changes.");
      }
      const except = props.except?.map((item) => reader.constructInStack("except", item)) ?? NONE;
      reader.declare({
        kind: "tree",
        origin,
        to,
        from: byPath ? oldPath : undefined,
        legacyIds: legacyIds || undefined,
        except,
      });
    } else if (props.except) reader.fail("except goes with the move of a subtree.", "Leave it out.");
    if (byPath) return;

    const to = targets.map((target) => reader.reference("to", target));
    const keyed = [...to, from].find((end) => end && !isOldPath(end) && end.address?.key !== undefined);
    if (keys && keyed) reader.fail("It has a key both in an address and in keys.", "Leave the key out of the address.");
    reader.declare({ kind: "move", origin, from, to, keys });
  }
}

export function readKeys(reader: PropsReader, changes: KeyChanges): KeyPair[] {
  const pairs = (
    isObject(changes) && !(changes instanceof Map) ? recordPairs(reader, changes) : listPairs(reader, changes)
  ).map((pair) => pair.map((key) => (key === null ? undefined : reader.key("keys", key))) as unknown as KeyPair);
  if (pairs.length === 0) reader.fail("keys is empty.", "List the keys that change, or leave keys out.");
  for (const side of [0, 1] as const) {
    const seen = new Set<InstanceKey | undefined>();
    for (const { [side]: key } of pairs) {
      if (seen.size < seen.add(key).size) continue;
      reader.fail(
        `The ${side === 0 ? "old" : "new"} key ${key === undefined ? "null" : formatKey(key)} stands in keys twice, but one address holds one object.`,
        "Give each old key one new key of its own.",
      );
    }
  }
  return pairs;
}

function recordPairs(reader: PropsReader, record: object): unknown[][] {
  const pairs = Object.entries(record);
  const unclear = pairs.find(([from, to]) => /^\d+$/.test(from) || typeof to !== "string");
  if (!unclear) return pairs;
  const [from, to] = [unclear[0], JSON.stringify(unclear[1])];
  return reader.fail(
    `A record cannot tell a count index from a for_each key, as in ${JSON.stringify(from)}: ${to}.`,
    `Write pairs: ${/^\d+$/.test(from) ? `keys: [[${from}, ${to}]] for count, or ` : ""}keys: [[${JSON.stringify(from)}, ${to}]].`,
  );
}

function listPairs(reader: PropsReader, list: unknown): unknown[][] {
  const pairs: unknown = list instanceof Map ? [...list] : list;
  if (Array.isArray(pairs) && pairs.every((pair) => Array.isArray(pair) && pair.length === 2))
    return pairs as unknown[][];
  return reader.fail(
    "keys is neither a record nor a list of pairs.",
    'Write keys: { old: "new" } or keys: [[0, "eu"]].',
  );
}
