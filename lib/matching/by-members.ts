import { type Claim, memberCouples } from "./claims";
import { type Comparer, isRepointed, readsAlone } from "./comparison";
import { isTelling, WITHHELD } from "./digest";
import type { Couple, Graph, Node } from "./graph";

/**
 * A plan has no arguments of a module call, and a snapshot has no digest of most. So two instances are one if all that
 * they both hold is the same.
 */
export function claimsByMembers(graph: Graph, comparer: Comparer): Claim[] {
  const candidates = new Map<Node, Set<Node>>();
  for (const node of graph.lost) {
    if (!node.module?.isOpen || !node.isOpen) continue;
    if (!node.isFromPlan && !Object.values(node.module.fingerprint).includes(WITHHELD)) continue;
    const groups = Object.values(node.fingerprint).flatMap((digest) =>
      isTelling(digest) ? (graph.holders.get(digest) ?? []) : [],
    );
    for (const { couple } of node.isTelling ? [node.twins, ...groups] : []) {
      if (!node.isFromPlan && !(couple && comparer.compare(...couple).hasSameIdentity)) continue;
      for (let from: Node | undefined = node, to = couple?.[1]; from.module?.isOpen && to?.module?.isOpen;) {
        if (innerName(from) !== innerName(to)) break;
        [from, to] = [from.module, to.module];
        candidates.getOrInsertComputed(from, () => new Set()).add(to);
      }
    }
  }
  return [...candidates].flatMap(([from, targets]) =>
    [...targets]
      .filter((to) => holdTheSame(graph, comparer, from, to))
      .map((to): Claim => ({ from, to, evidence: { kind: "content", reason: "holds the same objects" } })),
  );
}

function innerName({ subject }: Node): string {
  return subject.address.withParent(undefined).text;
}

function holdTheSame(graph: Graph, comparer: Comparer, before: Node, after: Node): boolean {
  const below = (couple: Couple): Couple[] => memberCouples(graph, ...couple).flatMap((one) => [one, ...below(one)]);
  const couples = below([before, after]);
  if (!before.isFromPlan) {
    const { isAnother, secret } = comparer.compare(before, after);
    if (isAnother || secret.length > 0 || isRepointed(before, after)) return false;
  }
  const inside = new Set(couples.map(([, to]) => to.block));
  return couples.every(([from, to]) => {
    if (!from.isOpen || !to.isOpen) return from.partner === to;
    const { unknownInput } = to.subject;
    const isTraced =
      !unknownInput || (unknownInput === "traced" && readsAlone(to, from).every((one) => inside.has(one)));
    const { different, hasSameName, isVeiled } = comparer.compare(from, to);
    // The members of a nested call are among the couples, and speak for its inputs.
    if (isVeiled && !graph.members.has(from)) return false;
    return different.length === 0 && (isTraced || hasSameName);
  });
}
