// Why a pair of look-alikes may be two objects after all.
import { isSetting } from "../../matching/attributes";
import { isTelling, WITHHELD } from "../../matching/digest";
import { getRole } from "../../matching/roles";
import type { Subject } from "../../matching/subject";
import type { Address } from "../../model/address";
import { changedAttributes, type Kept, type Pair } from "./members";

/** The names of stacks settle a pair only on a route that other evidence has shown, and unsettle one that goes against them. */
export function nameDoubter(pairs: readonly Pair[], inPlace: readonly Pair[]): (pair: Pair) => string | undefined {
  const namesakes = new Map(inPlace.flatMap(({ from, to, byName }) => (byName ? [[from, to.stack]] : [])));
  const shown = new Set(pairs.filter(({ byName }) => !byName).map(routeOf));
  return (pair) => {
    const namesake = namesakes.get(pair.from) ?? pair.to.stack;
    if (namesake !== pair.to.stack) return `${namesake}, whose name is closer, has gained one like it too`;
    return pair.byName && !shown.has(routeOf(pair))
      ? "other stacks lose or gain the same, and only the stacks' names tell which is which"
      : undefined;
  };
}

function routeOf({ from, to }: Pair): string {
  return JSON.stringify([from.stack, to.stack]);
}

export function doubter(
  pairs: readonly Pair[],
  changing: readonly Subject[],
  kept: ReadonlyMap<string, readonly Kept[]>,
): (pair: Pair) => string | undefined {
  const holders = new Map<string, number>();
  for (const { fingerprint } of [...changing, ...[...kept.values()].flat().map(({ after }) => after.own)]) {
    for (const digest of Object.values(fingerprint)) holders.set(digest, (holders.get(digest) ?? 0) + 1);
  }
  const sharesRareValue = ({ from, to }: Pair): boolean =>
    Object.entries(from.own.fingerprint).some(
      ([name, digest]) => isTelling(digest) && to.own.fingerprint[name] === digest && holders.get(digest) === 2,
    );
  // Text around a reference changes its digest too, once the reference crosses stacks or no longer does.
  const edits = (pair: Pair): string[] =>
    pair.from.own.references.length !== pair.to.own.references.length && sharesRareValue(pair)
      ? []
      : changedAttributes(pair);
  const withEdits = new Set(pairs.filter((pair) => edits(pair).length > 0).map(routeOf));
  const alike = new Map<string, boolean>();
  const addressesIn = (stack: string): Address[] => kept.get(stack)?.map(({ after }) => after.own.address) ?? [];

  return (pair) => {
    const { from, to } = pair;
    if (from.matched) return `it also looks like a new object in ${from.stack}`;
    if (pair.contested) return "another object has the same name";
    if (edits(pair).length > 0) return `they differ in ${edits(pair).join(", ")}`;
    const unseen = listUnknownAttributes(pair);
    if (unseen.length > 0 && !sharesRareValue(pair))
      return `they may differ in ${unseen.join(", ")}, of which a snapshot has no digest`;
    if (alike.getOrInsertComputed(routeOf(pair), () => areAlike(addressesIn(from.stack), addressesIn(to.stack)))) {
      return "the two stacks look like environments of one system";
    }
    return withEdits.has(routeOf(pair)) && !sharesRareValue(pair)
      ? "other objects at the same places in the two stacks differ"
      : undefined;
  };
}

/** The attributes that have no digest because their role is unknown, and so may be what names the object. */
function listUnknownAttributes({ to: { own } }: Pair): string[] {
  const { type } = own.address;
  return Object.keys(own.fingerprint).filter(
    (name) => own.fingerprint[name] === WITHHELD && getRole(type, name) === "unknown" && !isSetting(type, name),
  );
}

/** Whether at least half of the smaller stack has a counterpart in the other. */
export function areAlike(left: readonly Address[], right: readonly Address[]): boolean {
  const addresses = new Set(left.map(({ text }) => text));
  const shared = right.filter(({ text }) => addresses.has(text)).length;
  return shared > 0 && shared * 2 >= Math.min(left.length, right.length);
}
