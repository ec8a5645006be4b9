import type { InstanceKey } from "../model/address";
import { append } from "../model/collections";
import { isRekeyed } from "./by-content";
import { leafOf } from "./by-path";
import { type Comparer, hasUnknownInput, isRepointed, readsAlone } from "./comparison";
import { isTelling } from "./digest";
import { isEditedInPlace } from "./displacements";
import type { BlockNode, Graph, Group, Node } from "./graph";

/** Makes questions of the pairs that look doubtful once all else is matched. */
export function withdrawDoubtful(graph: Graph, comparer: Comparer): void {
  withdrawContradicted(graph);
  withdrawInterchangeable(graph, comparer);
  withdrawCopied(graph);
  withdrawRivalled(graph, comparer);
  withdrawUnvouched(graph, comparer);
  withdrawRekeyed(graph, comparer);
  withdrawUnknown(graph, comparer);
}

/** Later matches can show that a pair of look-alikes reads different objects. */
function withdrawContradicted({ lost }: Graph): void {
  for (const from of lost) {
    const { partner: to, evidence } = from;
    if (!to || evidence?.kind === "address" || evidence?.kind === "identity") continue;
    const isEdit = evidence?.kind === "path" && (from.twins !== to.twins || (from.twins.isOneToOne && from.isTelling));
    if (!isEdit && isRepointed(from, to)) withdraw(from);
  }
}

/**
 * Where a look-alike with the same id is gone too, or its address now holds what may be another object, either of the
 * two could be the one that moved.
 */
function withdrawInterchangeable({ nodes, lost }: Graph, comparer: Comparer): void {
  const isGone = (node: Node): boolean =>
    node.partner ? isEditedInPlace(node) && comparer.compare(node, node.partner).same.length === 0 : true;
  const unmatched = new Map<Group, Set<string>>();
  for (const node of nodes)
    if (node.isOld && !node.displaced && isGone(node))
      unmatched.getOrInsertComputed(node.twins, () => new Set()).add(leafOf(node));
  for (const from of lost) {
    const { partner: to, evidence } = from;
    if (!to || evidence?.kind === "address" || from.subject.address.key !== undefined) continue;
    if (unmatched.get(from.twins)?.has(leafOf(from))) withdraw(from);
  }
}

/** Where an object that was unique has a second new copy with the same id, either copy could be the original. */
function withdrawCopied({ added }: Graph): void {
  const copies = added.filter((node) => node.isFree && node.isTelling && node.twins.olds.length === 1);
  for (const copy of copies) {
    const [from] = copy.twins.olds;
    const to = from?.partner;
    if (!to || !from.evidence || from.evidence.kind === "address" || to.twins !== copy.twins) continue;
    if (leafOf(to) === leafOf(copy) && !isRepointed(from, copy)) withdraw(from);
  }
}

/**
 * Neighbours cannot choose between an exact copy and an edited original. So a pair by references yields to a new
 * object that is left over, with the same id and inputs, and with a value or a parent's id that points to the old one.
 */
function withdrawRivalled({ lost, added }: Graph, comparer: Comparer): void {
  const left = added.filter((node) => node.isFree);
  if (left.length === 0) return;
  const parentOf = ({ ids }: Node): string => `in ${ids.at(-2)}`;
  const traitsOf = (node: Node): string[] =>
    [parentOf(node), ...Object.values(node.fingerprint).filter(isTelling)].map((trait) => `${leafOf(node)} ${trait}`);
  const holders = new Map<string, Node[]>();
  for (const from of lost) for (const trait of traitsOf(from)) append(holders, trait, from);
  for (const rival of left) {
    for (const [from, other] of traitsOf(rival).map((trait) => holders.get(trait) ?? [])) {
      if (other || !from?.partner || from.evidence?.kind !== "references") continue;
      const isSingledOut = comparer.compare(from, from.partner).unique.length > 0;
      if (!isSingledOut && readsAlone(from, rival).length === 0) withdraw(from);
    }
  }
}

/** A pair that no value singles out yields to a namesake that is left over, and to values that are another's. */
function withdrawUnvouched({ lost, added }: Graph, comparer: Comparer): void {
  const leavesLeft = (nodes: readonly Node[]): Set<string> => new Set(nodes.filter((node) => node.isFree).map(leafOf));
  const [olds, news] = [leavesLeft(lost), leavesLeft(added)];
  for (const from of lost) {
    const { partner: to, evidence } = from;
    if (!to || (evidence?.kind !== "path" && evidence?.kind !== "references")) continue;
    const hasNamesake = olds.has(leafOf(to)) || news.has(leafOf(from));
    const isCopy = to.twins !== from.twins && to.isTelling && to.twins.olds.length > 0;
    if (!hasNamesake && !isCopy) continue;
    const { same, unique, isAnother, different } = comparer.compare(from, to);
    const isChanged = isAnother || (different.length > 0 && same.length === 0);
    if (unique.length === 0 && (isChanged || (hasNamesake && leafOf(from) !== leafOf(to)))) withdraw(from);
  }
}

/** An unknown argument may hold anything, unless it comes from what the old object read. Only a name outweighs that. */
function withdrawUnknown({ added }: Graph, comparer: Comparer): void {
  const pending = [...added];
  for (const to of pending) {
    const from = to.partner;
    if (!from?.evidence || from.evidence.kind === "address" || !hasUnknownInput(from, to)) continue;
    if (comparer.compare(from, to).hasSameName) continue;
    from.partner = to.partner = undefined;
    if (to.block.instances.length > 1 && to.block.instances.some(({ partner }) => partner)) continue;
    from.block.partner = to.block.partner = undefined;
    for (const reader of to.block.readers) pending.push(reader);
  }
}

/** A value at another key may have been edited there, if both keys live on and each version has an instance to spare. */
function withdrawRekeyed({ lost }: Graph, comparer: Comparer): void {
  const loops = new Map<BlockNode, Set<InstanceKey | undefined>>();
  const keysIfIncomplete = ({ block }: Node): ReadonlySet<InstanceKey | undefined> =>
    loops.getOrInsertComputed(block, () => {
      const isIncomplete = block.instances.some(({ partner }) => !partner);
      return new Set(isIncomplete ? block.instances.map(({ subject }) => subject.address.key) : []);
    });
  const doubtful = lost.filter((from) => {
    const to = from.partner;
    if (!to || !isRekeyed(from, to) || comparer.compare(from, to).hasSameName) return false;
    const [before, after] = [keysIfIncomplete(from), keysIfIncomplete(to)];
    return before.size * after.size > 0 && (after.has(from.subject.address.key) || before.has(to.subject.address.key));
  });
  doubtful.forEach(withdraw);
}

function withdraw(from: Node): void {
  const to = from.partner;
  if (!to) return;
  from.partner = to.partner = undefined;
  from.rivals = [to];
}
