import { type Address, formatKey, type InstanceKey } from "../../model/address";
import { groupBy } from "../../model/collections";
import { quote } from "../../model/hcl/template";
import { kindOfKey, type Repetition } from "../../model/repetition";
import type { FormerBlock, KeyChange } from "./former-blocks";
import { type Exported, index, type Pick, type Read } from "./reading";

/** A former block, with the way to its outputs. */
export interface Origin extends FormerBlock {
  /** Gives nothing where the output's name has another use now. */
  tryRead(suffix: string): string | undefined;
  /** It is in another stack than the producer. */
  readonly foreign?: boolean;
}

/** Gives an expression with the value of a read, whether or not the producer has applied its moves. */
export function withFallbacks(
  { block, suffix }: Exported,
  repetition: Repetition,
  origins: readonly Origin[],
): (read: Read) => string {
  if (suffix !== "" || repetition.kind === "single") {
    return ({ output, steps }) =>
      firstOf([output, ...origins.flatMap((origin) => formerValues(origin, block, suffix))]) + steps;
  }
  const formerPicks = pickFinder(origins, block);
  return ({ output, steps, pick }) =>
    pick ? firstOf([output + steps, ...formerPicks(pick)]) : allInstances(output, block, repetition, origins) + steps;
}

function allInstances(output: string, block: Address, repetition: Repetition, origins: readonly Origin[]): string {
  const own = origins.find(
    (origin) => !origin.foreign && origin.renamed.text === block.text && origin.address.text === block.text,
  );
  const arriving = new Set(origins.flatMap((origin) => changesInto(origin, block).map(({ to }) => to.key)));
  const former = origins.flatMap((origin) => {
    // A loop over a part of the instances would destroy what it made for the others, so it had better fail.
    const complete = origin.renamed.text === block.text || changesInto(origin, block).length >= arriving.size;
    const old = origin !== own && complete ? origin.tryRead("") : undefined;
    return old === undefined ? [] : underNewKeys(old, origin, block, repetition);
  });
  const present = own ? underNewKeys(output, own, block, repetition) : [];
  return firstOf([...(present.length > 0 ? present : [output]), ...former]);
}

function firstOf(expressions: readonly string[]): string {
  const distinct = [...new Set(expressions)];
  return distinct.length === 1 ? distinct.join("") : `try(${distinct.join(", ")})`;
}

function changesInto({ changes }: FormerBlock, block: Address): KeyChange[] {
  return changes.filter(({ to }) => !to.parent && to.block === block.block);
}

function tryStep(expression: string | undefined, step: string): string[] {
  return expression === undefined ? [] : [expression + step];
}

/** Where an origin has the value of an instance, or of one of its attributes. */
function valuesOfInstance(origin: Origin, key: InstanceKey | undefined, suffix: string): string[] {
  const inWhole = tryStep(origin.tryRead(""), index(key) + suffix);
  return key === undefined ? [...tryStep(origin.tryRead(suffix), ""), ...inWhole] : inWhole;
}

function formerValues(origin: Origin, block: Address, suffix: string): string[] {
  return [
    ...(origin.renamed.text === block.text ? tryStep(origin.tryRead(suffix), "") : []),
    ...origin.changes.flatMap(({ key, to }) => (to.text === block.text ? valuesOfInstance(origin, key, suffix) : [])),
  ];
}

/** Finds where the origins, in their order, have the value of one instance. */
function pickFinder(origins: readonly Origin[], block: Address): (pick: Pick) => string[] {
  // Terraform converts between the two kinds of key.
  const textOf = (key: InstanceKey | undefined): string | undefined => key?.toString();
  const ranked = origins.map((origin, rank) => ({ origin, rank }));
  const moved = groupBy(
    ranked.flatMap((each) => changesInto(each.origin, block).map(({ key, to }) => ({ ...each, oldKey: key, to }))),
    ({ to }) => textOf(to.key),
  );
  const renamed = ranked
    .filter(({ origin }) => origin.renamed.text === block.text)
    .map((each) => ({ ...each, changed: new Set(each.origin.changes.map(({ key }) => textOf(key))) }));
  return ({ key, attribute }) => {
    const kept = renamed.flatMap((each) => (each.changed.has(textOf(key)) ? [] : { ...each, oldKey: key }));
    return [...(moved.get(textOf(key)) ?? []), ...kept]
      .sort((left, right) => left.rank - right.rank)
      .flatMap(({ origin, oldKey }) => valuesOfInstance(origin, oldKey, attribute));
  };
}

/** Expressions to try in turn, which give all instances in `old` under their present keys. */
function underNewKeys(old: string, origin: FormerBlock, block: Address, { kind, keys }: Repetition): string[] {
  const whole = origin.renamed.text === block.text;
  const changes = changesInto(origin, block);
  if (changes.length === 0) return whole ? [old] : [];
  // The attributes of a single object would pass for keys.
  if (changes.some(({ key }) => key === undefined)) return [];
  if (kind === "for_each") return [rekeyed(old, new Map(changes.map(({ key, to }) => [key, to.key])), whole)];

  const oldKeys = new Map(changes.map(({ key, to }) => [to.key, key]));
  const wasCounted = changes.some(({ key }) => kindOfKey(key) === "count");
  if (wasCounted && !keys) return [];
  const positions = [...(keys ?? Array(oldKeys.size).keys())].filter(
    (position) => oldKeys.has(position) || (whole && wasCounted),
  );
  if (positions.some((position, expected) => position !== expected)) return [];
  const list = `[${positions.map((position) => old + index(oldKeys.get(position) ?? position)).join(", ")}]`;
  // An output whose name stayed has the new keys once its stack has applied.
  return whole && (!wasCounted || origin.address.text === block.text) ? [list, old] : [list];
}

/** A map of the items of `collection` under other keys. */
export function rekeyed(
  collection: string,
  newKeys: ReadonlyMap<InstanceKey | undefined, InstanceKey | undefined>,
  keepOthers: boolean,
): string {
  const pairs = [...newKeys].map(([key, newKey]) => `${quote(String(key))} = ${formatKey(String(newKey))}`);
  const table = `{ ${pairs.join(", ")} }`;
  return keepOthers
    ? `{ for key, item in ${collection} : lookup(${table}, key, key) => item }`
    : `{ for key, item in ${collection} : ${table}[key] => item if can(${table}[key]) }`;
}
