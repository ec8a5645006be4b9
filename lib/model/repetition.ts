import type { InstanceKey } from "./address";
import { tryConvertToBoolean } from "./evaluation";
import { tryParseExpression, tryParseTemplate } from "./hcl/parser";
import { tryLiteral } from "./hcl/template";
import { isObject, type JsonObject, objectsIn } from "./json";

/** The instances that a block declares. */
export interface Repetition {
  readonly kind: "single" | "count" | "for_each";
  /** Absent when only Terraform can compute them. A single instance has the key `undefined`. */
  readonly keys?: ReadonlySet<InstanceKey | undefined>;
  /** Only Terraform can compute `lifecycle.enabled`, so the single instance may not exist. */
  readonly isConditional?: boolean;
}

/** An expression in JSON form, with the meaning of references in the module where it was written. */
export interface Term {
  readonly value: unknown;
  readonly lookup: Lookup;
}

/** What a reference such as `local.zones`, `var.names` or `random_pet.all` stands for in `for_each` or `count`. */
export type Lookup = (reference: string) => Term | undefined;

const SINGLE: Repetition = { kind: "single", keys: new Set([undefined]) };
const CONDITIONAL: Repetition = { ...SINGLE, isConditional: true };
const DISABLED: Repetition = { kind: "single", keys: new Set() };
/** Larger counts are treated as computed, so that a stray number cannot exhaust memory. */
export const MAX_LISTED_COUNT = 1_000_000;
const MAX_INDIRECTIONS = 50;
/** `{ for item in LIST : item.name => item }`, which is also what `TerraformIterator.fromComplexList` writes. */
const KEYED_BY_ATTRIBUTE = /^\{\s*for\s+(?:\w+\s*,\s*)?(\w+)\s+in\s([^]+):\s*\1\.([\w-]+)\s*=>\s*\1\s*\}$/;

export function kindOfKey(key: InstanceKey | undefined): Repetition["kind"] {
  return key === undefined ? "single" : typeof key === "number" ? "count" : "for_each";
}

/** OpenTofu's `lifecycle.enabled`, which decides whether a block's one instance exists. */
export function getEnabledArgument({ lifecycle }: JsonObject): unknown {
  return lifecycle === undefined ? undefined : objectsIn(lifecycle).findLast(({ enabled }) => enabled != null)?.enabled;
}

export function readRepetition(body: JsonObject, scope: Pick<Term, "lookup">): Repetition {
  const { for_each: forEach, count } = body;
  if (forEach == null && count == null) {
    const enabled = getEnabledArgument(body);
    const value = enabled === undefined || evaluate({ value: enabled, lookup: scope.lookup }).value;
    const isEnabled = tryConvertToBoolean(value);
    return isEnabled === undefined ? CONDITIONAL : isEnabled ? SINGLE : DISABLED;
  }
  const term = evaluate({ value: forEach ?? count, lookup: scope.lookup });
  if (forEach != null) return { kind: "for_each", keys: literalKeys(term) };
  const size = literalCount(term);
  const listed = typeof size === "number" && Number.isInteger(size) && size >= 0 && size <= MAX_LISTED_COUNT;
  return { kind: "count", keys: listed ? new Set(Array(size).keys()) : undefined };
}

function sourceOf({ value }: Term): string | undefined {
  return typeof value === "string" ? /^\$\{([^]*)\}$/.exec(value)?.[1]?.trim() : undefined;
}

/** Looks through references and conversions, which keep the keys, as far as it can. */
function evaluate(term: Term): Term {
  for (let step = 0; step < MAX_INDIRECTIONS; step++) {
    const source = sourceOf(term);
    if (source === undefined) break;
    const converted = /^to(?:set|map|list)\(([^]*)\)$/.exec(source)?.[1];
    const next = term.lookup(source) ?? { ...term, value: tryParseExpression(converted ?? source) };
    if (next.value === undefined || (next.value === term.value && next.lookup === term.lookup)) break;
    term = next;
  }
  return term;
}

function evaluateSource(source: string, { lookup }: Term): Term {
  return evaluate({ value: `\${${source}}`, lookup });
}

/** Besides a number, it knows the two forms that modules are full of: `var.enabled ? 1 : 0` and `length(var.names)`. */
function literalCount(term: Term): unknown {
  const source = sourceOf(term) ?? "";
  const [, condition, ifTrue, ifFalse] = /^([\w.-]+)\s*\?\s*(\d+)\s*:\s*(\d+)$/.exec(source) ?? [];
  const enabled = condition && evaluateSource(condition, term).value;
  if (typeof enabled === "boolean") return Number(enabled ? ifTrue : ifFalse);

  const measured = /^length\(([\w.-]+)\)$/.exec(source)?.[1];
  const collection = measured === undefined ? undefined : evaluateSource(measured, term);
  if (collection && typeof collection.value === "object" && collection.value) {
    // With repeats, a list and a set differ in length.
    const size = literalKeys(collection)?.size;
    return size === Object.keys(collection.value).length ? size : undefined;
  }
  return typeof term.value === "string" && /^\d+$/.test(term.value) ? Number(term.value) : term.value;
}

function literalKeys(collection: Term): Set<string> | undefined {
  const items = keyTerms(collection);
  if (!items) return undefined;
  const keys = new Set<string>();
  for (const item of items) {
    const { value } = evaluate(item);
    const template = typeof value === "string" ? tryParseTemplate(value) : undefined;
    const key = template && tryLiteral(template);
    if (key === undefined) return undefined;
    keys.add(key.normalize("NFC"));
  }
  return keys;
}

function keyTerms(collection: Term): Term[] | undefined {
  const { value, lookup } = collection;
  if (Array.isArray(value) || isObject(value)) {
    return (Array.isArray(value) ? value : Object.keys(value)).map((key: unknown) => ({ value: key, lookup }));
  }
  const [, , list, attribute] = KEYED_BY_ATTRIBUTE.exec(sourceOf(collection) ?? "") ?? [];
  if (list === undefined || attribute === undefined) return undefined;
  const objects = evaluateSource(list, collection);
  if (!Array.isArray(objects.value)) return undefined;
  return objects.value.map((object: unknown) => ({ ...objects, value: isObject(object) && object[attribute] }));
}
