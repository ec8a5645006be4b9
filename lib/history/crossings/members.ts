// The objects of all stacks as those of one app, so that they can be paired across stacks.
import { areDifferent, isTelling } from "../../matching/digest";
import type { Subject } from "../../matching/subject";
import { Address } from "../../model/address";
import { groupBy } from "../../model/collections";
import type { Comparison, Loss } from "../comparison";
import type { TrackedObject } from "../inventory";
import type { LossMatching } from "../losses";
import type { MatchedStack } from "./types";

/** An object on one side of the change, with an address and a path that are unique in the app. */
export interface Member {
  readonly stack: string;
  readonly own: Subject;
  readonly inApp: Subject;
}

export interface Old extends Member {
  /** Empty if its loss is explained. */
  readonly losses: readonly Loss[];
  /** Whether something in its own stack was taken for it. */
  readonly matched: boolean;
}

export interface New extends Member {
  readonly object: TrackedObject;
}

export interface Pair {
  readonly from: Old;
  readonly to: New;
  readonly reason: string;
  /** Several stacks lose or gain an object at this place, and the stacks' names chose among them. */
  readonly byName?: boolean;
  /** One end has a counterpart at its place that is not the other end. */
  readonly contested?: boolean;
}

/** The new objects that nothing in their own stack was taken for. */
export function unclaimed({ added }: Comparison, { matches, displacements }: LossMatching): readonly TrackedObject[] {
  const claimed = new Set(matches.map(({ object }) => object));
  const displaced = new Set(displacements.flatMap(({ moves }) => moves.map(({ to }) => to.address.text)));
  return added.filter((object) => !claimed.has(object) && !displaced.has(object.address.text));
}

export function memberOf(stack: string, own: Subject): Member {
  const qualify = ({ type, name, key, parent }: Address): Address =>
    parent ? new Address(type, name, key, qualify(parent)) : new Address(type, `${stack}:${name}`, key);
  const inApp = {
    address: qualify(own.address),
    path: `${stack}/${own.path ?? own.address.outermost.name}`,
    fingerprint: own.fingerprint,
    nonTextAttributes: own.nonTextAttributes,
    references: own.references.map((block) => block.replace(".", () => `.${stack}:`)),
  };
  return { stack, own, inApp };
}

export function oldsOf({ stack, comparison, subjects, matching }: MatchedStack): Old[] {
  const keptIds = new Set([...comparison.kept.values()].map(({ id }) => id));
  const open = groupBy(
    [...matching.leftovers, ...matching.matches].flatMap(({ loss }) => (loss.blockedMove ? [] : loss)),
    ({ entry }) => entry.id,
  );
  const matched = new Set(matching.matches.map(({ loss }) => loss.entry.id));
  // What the user has given up still shows that two stacks are only alike.
  const latest = new Map(comparison.entries.flatMap((entry) => (keptIds.has(entry.id) ? [] : [[entry.id, entry]])));
  return [...latest].map(([id, entry]) => ({
    ...memberOf(stack, subjects.ofEntry(entry)),
    losses: open.get(id) ?? [],
    matched: matched.has(id),
  }));
}

export interface Kept {
  readonly before: Member;
  readonly after: Member;
}

export function keptIn({ stack, comparison, subjects, matching }: MatchedStack): Kept[] {
  const matched = matching.matches.flatMap(({ object, loss, follows }) =>
    follows ? [] : [[object, loss.entry] as const],
  );
  return [...comparison.kept, ...matched].map(([object, entry]) => ({
    before: memberOf(stack, subjects.ofEntry(entry)),
    after: memberOf(stack, subjects.ofObject(object)),
  }));
}

/** References are left out, as one to another stack reads differently. */
export function changedAttributes({ from, to }: Pair): string[] {
  return Object.entries(from.own.fingerprint).flatMap(([name, digest]) => {
    const other = to.own.fingerprint[name] ?? digest;
    return areDifferent(digest, other) && (isTelling(digest) || isTelling(other)) ? [name] : [];
  });
}
