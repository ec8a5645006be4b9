import type { InstanceKey } from "../model/address";
import type { IdEvidence } from "./by-ids";
import type { Claim } from "./claims";
import { type Comparer, describe, hasUnknownInput, isRepointed, mayDifferUnseen } from "./comparison";
import { isTelling } from "./digest";
import type { Evidence, Graph, Group, Node } from "./graph";

/** Claims from values that one old and one new object have, and no other. */
export function claimsByContent(graph: Graph, comparer: Comparer, ids: IdEvidence): Claim[] {
  const claims: Claim[] = [];
  const loops = new Map<Group, Map<InstanceKey | undefined, Node>>();
  for (const from of graph.lost) {
    if (!from.isOpen) continue;
    const twin =
      from.twins.couple?.[1] ??
      loops.getOrInsertComputed(from.twins, () => instancesByKey(from.twins)).get(from.subject.address.key);
    // An object that is the same in every respect outweighs one that shares a value.
    for (const to of twin ? [twin] : soleSharers(graph, from).filter(({ twins }) => !twins.isOneToOne)) {
      const evidence = to.isOpen && weigh(from, to, comparer);
      if (evidence) claims.push(ids.pointElsewhere(from, to) ? { from, to } : { from, to, evidence });
    }
  }
  return claims;
}

/** The new instances, if the twins are all instances of one old and one new loop. Their keys tell them apart. */
function instancesByKey({ olds, news }: Group): Map<InstanceKey | undefined, Node> {
  const isOneLoop = (nodes: readonly Node[]): boolean =>
    nodes.every(({ block, module }) => block === nodes[0]?.block && module === nodes[0].module);
  return new Map(isOneLoop(olds) && isOneLoop(news) ? news.map((node) => [node.subject.address.key, node]) : []);
}

/** The objects of the other version with which it has a value in common that no third object has. */
export function soleSharers(graph: Graph, node: Node): Node[] {
  const sharers = new Set<Node>();
  for (const digest of Object.values(node.fingerprint)) {
    const other = isTelling(digest) ? graph.holders.get(digest)?.couple?.[node.isOld ? 1 : 0] : undefined;
    if (other) sharers.add(other);
  }
  return [...sharers];
}

function weigh(from: Node, to: Node, comparer: Comparer): Evidence | undefined {
  const comparison = comparer.compare(from, to);
  const { same, different, identifying, isAnother, isVeiled, isLopsided, hasSameName } = comparison;
  if (same.length === 0 || isAnother || isVeiled || isRepointed(from, to)) return undefined;
  if (comparer.readOthers(from, to)) return undefined;
  if (isLopsided && !hasSameName) return undefined;
  // Instances of one block share whatever does not depend on the key, so any difference is in what does.
  if (different.length > 0 && isRekeyed(from, to) && !hasSameName) return undefined;
  if (identifying.length > 0 && (hasSameName || different.length <= same.length)) {
    return { kind: "identity", reason: describe(comparison) };
  }
  const isWhole = from.twins === to.twins || (different.length === 0 && (to.isFromPlan || same.length > 1));
  if (!isWhole || mayDifferUnseen(comparison) || hasUnknownInput(from, to) || isSameInAnotherCall(from, to))
    return undefined;
  return { kind: "content", reason: describe(comparison) };
}

export function isRekeyed({ subject: from }: Node, { subject: to }: Node): boolean {
  return from.address.key !== undefined && to.address.key !== undefined && from.address.key !== to.address.key;
}

/** Every call of a module has the values that the module's own code sets. */
export function isSameInAnotherCall(from: Node, to: Node): boolean {
  if (!from.module || !to.module || from.module.partner === to.module) return false;
  return from.subject.address.block === to.subject.address.block;
}
