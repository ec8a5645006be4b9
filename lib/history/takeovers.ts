import { isOwnName, isPlace, isSetting, PROVIDER } from "../matching/attributes";
import { areDifferent, isTelling } from "../matching/digest";
import { hasDigestRole } from "../matching/roles";
import type { Subject } from "../matching/subject";
import { selectorsOf } from "../model/address";
import { append } from "../model/collections";
import { type Crossing, type MatchedStack, unclaimed } from "./crossings";
import type { TrackedObject } from "./inventory";
import type { Entry } from "./snapshot";
import { pairByName } from "./stack-names";

const MAX_HOMES = 5;

/** An address in any stack, where an object may be now. */
export interface Home {
  readonly stack: string;
  readonly object: TrackedObject;
}

/** An address that is still declared, with other values, while those that it had are at a new address. */
export interface Takeover {
  readonly stack: string;
  readonly entry: Entry;
  /** The likeliest first. */
  readonly homes: readonly Home[];
}

interface Newcomer extends Home {
  readonly subject: Subject;
}

/**
 * Finds the objects that may have left their address to a new one. No address is lost, so it reads like an edit, and
 * Terraform would replace the object and create its double.
 */
export function findTakeovers(stacks: readonly MatchedStack[], crossings: readonly Crossing[]): Takeover[] {
  if (stacks.every(({ comparison }) => comparison.kept.size === 0)) return [];
  const claimed = new Set(crossings.map(({ object }) => object));
  const newcomers = new Map<string, Newcomer[]>();
  /** For each of their values, whether it may identify an object. */
  const digests = new Map<string, boolean>();
  for (const { stack, comparison, matching, subjects } of stacks) {
    for (const object of unclaimed(comparison, matching).filter((each) => !claimed.has(each))) {
      const subject = subjects.ofObject(object);
      for (const trait of traitsOf(subject)) append(newcomers, trait, { stack, object, subject });
      for (const [name, digest] of Object.entries(subject.fingerprint))
        if (isTelling(digest)) digests.set(digest, !isSetting(object.address.type, name) && !isPlace(name));
    }
  }
  return digests.size === 0 ? [] : stacks.flatMap((stack) => takeoversIn(stack, newcomers, digests));
}

function takeoversIn(
  { stack, comparison, subjects, matching }: MatchedStack,
  newcomers: ReadonlyMap<string, readonly Newcomer[]>,
  digests: ReadonlyMap<string, boolean>,
): Takeover[] {
  // The snapshot alone rules out nearly every object, so that few need a new fingerprint.
  const isSuspect = ({ address, fingerprint }: Entry): boolean =>
    Object.values(fingerprint).some((digest) => digests.get(digest)) ||
    Object.entries(fingerprint).every(
      ([name, digest]) =>
        digests.has(digest) || !isTelling(digest) || name === PROVIDER || !hasDigestRole(address.type, name),
    );
  const suspects = [...comparison.kept].flatMap(([object, entry]) =>
    isSuspect(entry) ? { object, entry, traits: traitsOf(entry) } : [],
  );
  const holders = new Map<string, number>();
  for (const trait of suspects.flatMap(({ traits }) => traits)) holders.set(trait, (holders.get(trait) ?? 0) + 1);
  const displaced = new Set(matching.displacements.flatMap(({ moves }) => moves.map(({ from }) => from.address.text)));
  const ranked = new Map<string, readonly Newcomer[]>();

  const found = suspects.flatMap(({ object, entry, traits }): Takeover | [] => {
    // Where a declaration or a migration says what became of an object, that holds.
    if (entry.address.text !== object.address.text || displaced.has(entry.address.text)) return [];
    // No route can name what is inside computed instances, so there the call speaks for it.
    if (entry.computed?.slice(0, -1).some(Boolean)) return [];
    const shared = traits.filter((trait) => holders.get(trait) === 1 && newcomers.has(trait));
    if (shared.length === 0) return [];
    const [before, after] = [subjects.ofEntry(entry), subjects.ofObject(object)];
    if (!mayBeAnother(before, after)) return [];
    const remaining = new Set(traitsOf(after));
    for (const trait of shared.filter((each) => !remaining.has(each))) {
      const homes = ranked
        .getOrInsertComputed(trait, () => likeliest(stack, newcomers.get(trait) ?? []))
        .filter(
          (home) =>
            !isElsewhere(before, home.subject) && (home.stack !== stack || !readsOthers(before, after, home.subject)),
        );
      if (homes.length > 0) return { stack, entry, homes };
    }
    return [];
  });
  const calls = new Set(found.map(({ entry }) => entry.address.text));
  return found.filter(
    ({ entry: { address } }) => !address.parent || !selectorsOf(address.parent).some((text) => calls.has(text)),
  );
}

/** What an object would be known by: all its values, those that are no settings, and its name. The last two outlast edits. */
export function traitsOf({ address: { type }, fingerprint }: Pick<Subject, "address" | "fingerprint">): string[] {
  // References are left out, as one to another stack reads differently. So is the provider, which each stack has its own of.
  const values = Object.entries(fingerprint).filter(
    ([name, digest]) => name !== PROVIDER && isTelling(digest) && hasDigestRole(type, name),
  );
  const identity = values.filter(([name]) => !isSetting(type, name));
  const traitOf = (kind: string, part: typeof values): string | [] =>
    part.length === 0
      ? []
      : `${kind} ${part
          .map(([, digest]) => digest)
          .sort()
          .join()}`;
  return [
    traitOf("values", values),
    identity.some(([name]) => !isPlace(name)) ? traitOf("identity", identity) : [],
    traitOf(
      "name",
      identity.filter(([name]) => isOwnName(type, name)),
    ),
  ].flat();
}

/** An object that keeps its name and differs in settings alone was edited. */
function mayBeAnother({ address: { type }, fingerprint: before }: Subject, { fingerprint: after }: Subject): boolean {
  const names = Object.keys(before).filter((name) => isTelling(before[name] ?? ""));
  const changed = names.filter((name) => areDifferent(before[name], after[name]));
  const isNamed = names.some((name) => isOwnName(type, name));
  return changed.some((name) => !isNamed || !isSetting(type, name));
}

function isElsewhere({ fingerprint: before }: Subject, { fingerprint: after }: Subject): boolean {
  return Object.entries(before).some(
    ([name, digest]) =>
      name !== PROVIDER &&
      isPlace(name) &&
      [digest, after[name] ?? digest].every(isTelling) &&
      areDifferent(digest, after[name]),
  );
}

/** Whether the address still reads all that it did, and the newcomer none of it, as with a second binding of one role. */
function readsOthers(before: Subject, after: Subject, newcomer: Subject): boolean {
  const read = new Set(before.references);
  const [stays, follows] = [after, newcomer].map(
    ({ references }) => references.filter((each) => read.has(each)).length,
  );
  return read.size > 0 && stays === read.size && follows === 0;
}

/** Its own stack goes first, and then the one whose name is closest, since environments have copies of one object. */
function likeliest(stack: string, homes: readonly Newcomer[]): Newcomer[] {
  const stacks = [...new Set(homes.map((home) => home.stack))];
  const best = stacks.includes(stack) ? stack : stacks[pairByName([stack], stacks)[0]?.[1] ?? -1];
  return homes
    .toSorted((left, right) => Number(right.stack === best) - Number(left.stack === best))
    .slice(0, MAX_HOMES);
}
