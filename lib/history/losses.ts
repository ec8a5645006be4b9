import { matchObjects, type Matching } from "../matching/match";
import type { Subject } from "../matching/subject";
import type { Address } from "../model/address";
import { groupBy } from "../model/collections";
import type { Comparison, Loss } from "./comparison";
import type { Crossing } from "./crossings";
import type { TrackedObject } from "./inventory";
import type { Subjects } from "./subjects";

export interface Match {
  readonly loss: Loss;
  readonly object: TrackedObject;
  readonly reason: string;
  /** Another entry of the same object gets there too. */
  readonly follows?: boolean;
}

export interface Leftover {
  readonly loss: Loss;
  readonly reason: string;
  readonly candidates: readonly Address[];
  /** Where in another stack it seems to be. */
  readonly crossing?: Crossing;
}

export interface LossMatching {
  readonly matches: readonly Match[];
  readonly leftovers: readonly Leftover[];
  readonly displacements: Matching["displacements"];
}

const ONLY_LISTED_KEYS =
  "Its keys are computed, so only the instances that a Moved lists in keys can move. Once all are listed, --destroy gives up none of them, and verify still fails on any other";

export const NO_LOSSES: LossMatching = { matches: [], leftovers: [], displacements: [] };

/** Finds the new home of each lost entry. The objects at the `edited` addresses are known to have stayed. */
export function matchLosses(
  comparison: Comparison,
  subjects: Subjects,
  edited: ReadonlySet<string> = new Set(),
): LossMatching {
  const matches: Match[] = [];
  const leftovers: Leftover[] = [];
  const homes = new Map([...comparison.kept].map(([object, { id }]) => [id, object]));
  const lineages = new Map<Subject, Loss[]>();
  for (const [id, lineage] of groupBy(comparison.lost, ({ entry }) => entry.id)) {
    const object = homes.get(id);
    const { entry, blockedMove } = lineage.at(-1) ?? lineage[0];
    const subject = subjects.ofEntry(entry);
    if (blockedMove) {
      const blocked = `${blockedMove.origin} moves it to ${blockedMove.to.text}, but the snapshot has another object there`;
      const reason = entry.computed ? `${blocked}. ${ONLY_LISTED_KEYS}` : blocked;
      for (const loss of lineage) leftovers.push({ loss, reason, candidates: [] });
    } else if (!object) lineages.set(subject, lineage);
    else
      for (const loss of lineage)
        matches.push({ loss, object, reason: "an earlier address of the same object", follows: true });
  }

  const added = new Map(comparison.added.map((object) => [subjects.ofObject(object), object]));
  const kept = [...comparison.kept].map(([object, entry]) => {
    const after = subjects.ofObject(object);
    const before = subjects.ofEntry(entry);
    const stayed =
      edited.size > 0 &&
      object.address.steps.some((step) => edited.has(step.text) || edited.has(step.withKey(undefined).text));
    return { before: stayed ? { ...before, fingerprint: after.fingerprint } : before, after };
  });
  const matching = matchObjects({
    lost: [...lineages.keys()],
    added: [...added.keys()],
    kept,
    stackId: subjects.stackId,
  });

  for (const { from, to, reason } of matching.pairs) {
    const [object, lineage = []] = [added.get(to), lineages.get(from)];
    if (object) for (const loss of lineage) matches.push({ loss, object, reason, follows: loss !== lineage.at(-1) });
  }
  for (const { from, reason, candidates } of matching.leftovers) {
    const addresses = candidates.map(({ address }) => address);
    for (const loss of lineages.get(from) ?? []) leftovers.push({ loss, reason, candidates: addresses });
  }
  return { matches, leftovers, displacements: matching.displacements };
}
