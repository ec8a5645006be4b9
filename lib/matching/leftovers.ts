import { append } from "../model/collections";
import { type IdEvidence, likeness } from "./by-ids";
import { canMove, type Comparer, describe, hasUnknownInput, isRepointed } from "./comparison";
import { isTelling } from "./digest";
import { type Graph, isKeyId, type Node } from "./graph";
import type { Leftover } from "./matching";

const MAX_CANDIDATES = 5;
const ID_WEIGHT = 30;

/** Says why each object that is still lost has no partner, and which new ones come closest. */
export function explainLeftovers(graph: Graph, comparer: Comparer, ids: IdEvidence): Leftover[] {
  const lost = graph.lost.filter(isFree);
  if (lost.length === 0) return [];
  const index = new Map<unknown, Node[]>();
  for (const node of graph.added.filter(isFree)) for (const trait of traitsOf(node)) append(index, trait, node);

  return lost.map((from) => {
    // A few from each list, the most specific first, so that thousands of twins stay linear.
    const found = new Set(from.rivals?.slice(0, MAX_CANDIDATES).filter(isFree));
    for (const nodes of ids.namesakes(from))
      for (const node of nodes.slice(0, MAX_CANDIDATES)) if (isFree(node)) found.add(node);
    for (const trait of traitsOf(from))
      for (const node of index.get(trait)?.slice(0, MAX_CANDIDATES) ?? []) found.add(node);
    const ranked = [...found]
      .filter((to) => canMove(from, to) || isRetyped(from, to, index))
      .map((to) => ({ to, score: score(from, to, comparer) }))
      .sort((left, right) => right.score - left.score);
    const candidates = ranked.slice(0, MAX_CANDIDATES).map(({ to }) => to);
    const reason = explain(from, candidates, comparer, ids);
    return { from: from.subject, reason, candidates: candidates.map(({ subject }) => subject) };
  });
}

function isFree(node: Node): boolean {
  return node.isFree;
}

/** What a candidate may share with a lost object. */
function traitsOf(node: Node): unknown[] {
  const neighbours = node.reads.map((block) => (node.isOld ? block.partner : block)).filter(Boolean);
  const digests = Object.values(node.fingerprint).filter(isTelling);
  return [placeOf(node), leafOf(node), node.twins, ...digests, ...neighbours.slice(0, MAX_CANDIDATES), node.type];
}

function placeOf({ ids }: Node): string {
  return `at ${ids.join("/")}`;
}

function leafOf({ ids }: Node): string {
  return `named ${ids.slice(isKeyId(ids.at(-1) ?? "") ? -2 : -1).join("")}`;
}

/** Whether an object of another type took its place, or is the only new one with its id. */
function isRetyped(from: Node, to: Node, index: ReadonlyMap<unknown, readonly Node[]>): boolean {
  if (placeOf(from) === placeOf(to)) return true;
  const providerOf = ({ subject }: Node): string | undefined => subject.address.type.split("_")[0];
  return leafOf(from) === leafOf(to) && index.get(leafOf(to))?.length === 1 && providerOf(from) === providerOf(to);
}

function score(from: Node, to: Node, comparer: Comparer): number {
  const { same, unique, different, hasSameName } = comparer.compare(from, to);
  const place = placeOf(from) === placeOf(to) ? 8 : leafOf(from) === leafOf(to) ? 3 : 0;
  const rival = from.rivals?.includes(to) ? 4 : 0;
  const values = same.length + 3 * unique.length - different.length - (isRepointed(from, to) ? 2 : 0);
  // Ids lead: where values were enough, there would be no question.
  return rival + place + ID_WEIGHT * likeness(from, to) + values + (hasSameName ? ID_WEIGHT : 0);
}

function explain(from: Node, candidates: readonly Node[], comparer: Comparer, ids: IdEvidence): string {
  const [best] = candidates;
  const { type } = from.subject.address;
  if (!best) return `no new ${type} is left to match`;
  if (!canMove(from, best)) {
    return `type changed from ${type} to ${best.subject.address.type}, and Terraform cannot be relied on to move that`;
  }
  if (from.rivals) return "conflicting evidence: its path, values and references do not single out one object";
  if (
    candidates.some(
      (to) => to.twins === from.twins && from.isTelling && from.twins.isOneToOne && ids.pointElsewhere(from, to),
    )
  ) {
    return "conflicting evidence: its id points to one object and its values, as last recorded, to another";
  }
  const comparison = comparer.compare(from, best);
  if (comparison.different.length > 0)
    return `too little in common with the closest candidate: ${describe(comparison)}`;
  if (isRepointed(from, best)) return "the closest candidate reads other objects";
  if (hasUnknownInput(from, best))
    return "the closest candidate has a value that is unknown until apply, and comes from nothing that this one read";
  const { olds, news } = from.twins;
  if (from.twins === best.twins && !from.twins.isOneToOne) {
    return `ambiguous: ${olds.length} old and ${news.length} new objects look alike, and no path or reference tells them apart`;
  }
  if (comparison.withheld.length > 0)
    return `a snapshot has no digest of what would tell it from another object: ${describe(comparison)}`;
  if (comparison.same.length === 0) return "no known value, path or reference ties it to a candidate";
  return `${describe(comparison)}, which unrelated objects may share`;
}
