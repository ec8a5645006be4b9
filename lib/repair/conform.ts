import { isSafeNumber, LosslessNumber } from "lossless-json";
import type { JsonObject } from "../model/json";
import type { Place } from "./attribute-path";
import { isNumber, isRecord, type Shape, tryShapeAt } from "./shape";

/** A value that does not fit the schema. */
export interface Misfit {
  readonly place: Place;
  readonly value: unknown;
  /** Absent where the schema has no such attribute. */
  readonly expected?: Shape;
  /** The same meaning in the expected shape, if there is such a value. */
  readonly converted?: unknown;
}

export interface Conformed {
  /** With unknown attributes dropped and conversions made. Whatever is unchanged is shared with the original. */
  readonly value: unknown;
  readonly misfits: readonly Misfit[];
}

/**
 * Holds a value against its shape. As in Terraform, null and a missing attribute fit anything.
 * @param keepsUnknown selects the unknown attributes that are not dropped
 */
export function conform(root: unknown, rootShape: Shape, keepsUnknown?: (place: Place) => boolean): Conformed {
  const misfits: Misfit[] = [];
  const place: (string | number)[] = [];

  function visitChild(value: unknown, parent: Shape, step: string | number): unknown {
    const shape = tryShapeAt(parent, step);
    place.push(step);
    if (!shape) misfits.push({ place: [...place], value });
    const result = shape ? visit(value, shape) : keepsUnknown?.(place) ? value : undefined;
    place.pop();
    return result;
  }

  function visit(value: unknown, shape: Shape): unknown {
    if (value === null) return value;
    if (!fits(value, shape)) {
      const converted = tryConvert(value, shape);
      misfits.push({ place: [...place], value, expected: shape, converted });
      return converted ?? value;
    }
    if (shape.kind === "dynamic") return value;
    const before = misfits.length;
    if (Array.isArray(value)) {
      const elements = value.map((element, index) => visitChild(element, shape, index));
      return misfits.length === before ? value : elements;
    }
    if (!isRecord(value)) return value;
    let changes: Map<string, unknown> | undefined;
    for (const name in value) {
      const child = visitChild(value[name], shape, name);
      if (child !== value[name]) (changes ??= new Map()).set(name, child);
    }
    return changes ? withChanges(value, changes) : value;
  }

  return { value: visit(root, rootShape), misfits };
}

/** A change to `undefined` drops the name. */
function withChanges(record: JsonObject, changes: ReadonlyMap<string, unknown>): JsonObject {
  // The copy has each name as its own, so that not even `__proto__` is special.
  const copy = { ...record };
  for (const [name, child] of changes) {
    if (child === undefined) Reflect.deleteProperty(copy, name);
    else copy[name] = child;
  }
  return copy;
}

/** Whether repairing it would take a guess. */
export function isStubborn({ expected, converted }: Misfit): boolean {
  return expected !== undefined && converted === undefined;
}

function fits(value: unknown, shape: Shape): boolean {
  switch (shape.kind) {
    case "string":
      return typeof value === "string";
    case "number":
      return isNumber(value);
    case "bool":
      return typeof value === "boolean";
    case "list":
    case "set":
      return Array.isArray(value);
    case "tuple":
      return Array.isArray(value) && value.length === shape.elements.length;
    case "map":
    case "object":
      return isRecord(value);
    case "dynamic":
      return isRecord(value) && Object.keys(value).sort().join() === "type,value";
  }
}

const BOOLS = new Map<unknown, boolean>([
  ...[1, "1", "true"].map((value) => [value, true] as const),
  ...[0, "0", "false"].map((value) => [value, false] as const),
]);

/** A number as Terraform writes it. "007" and "1.10" say more than their numbers do. */
const PLAIN_NUMBER = /^(?!-0$)-?(?:0|[1-9]\d*)(?:\.\d*[1-9])?$/;

function tryConvert(value: unknown, { kind }: Shape): unknown {
  if (kind === "bool") return BOOLS.get(value);
  if (kind === "string" && typeof value === "boolean") return String(value);
  if (kind === "string" && isNumber(value) && PLAIN_NUMBER.test(value.toString())) return value.toString();
  if (kind !== "number" || typeof value !== "string" || !PLAIN_NUMBER.test(value)) return undefined;
  return isSafeNumber(value) ? Number(value) : new LosslessNumber(value);
}
