import { append } from "../model/collections";
import { canMove } from "./comparison";
import { type Couple, couplesBy, type Evidence, type Graph, type Node } from "./graph";

/** A proposed pair. Without evidence it is only a doubt: enough to contest another claim, too little to pair. */
export interface Claim {
  readonly from: Node;
  readonly to: Node;
  readonly evidence?: Evidence;
}

/** Pairs the claims that nothing contests, and makes questions of the rest. */
export function settle(graph: Graph, claims: readonly Claim[]): void {
  const possible = claims.filter(({ from, to }) => from.isOpen && to.isOpen && canMove(from, to));
  const claimed = new Map<Node, Node[]>();
  if (possible.length > 1) {
    for (const { from, to } of possible) {
      append(claimed, from, to);
      append(claimed, to, from);
    }
  }
  const hasRival = (node: Node, partner: Node): boolean => {
    const others = claimed.get(node) ?? [];
    return others.some((other) => other !== partner);
  };
  for (const { from, to, evidence } of possible) {
    if (!evidence || from.partner) continue;
    if (hasRival(from, to) || hasRival(to, from)) {
      from.rivals = claimed.get(from);
      to.rivals = claimed.get(to);
    } else pairWithMembers(graph, from, to, evidence);
  }
}

const SAME_MODULE: Evidence = { kind: "address", reason: "same address inside a module that moved" };

export function pairWithMembers(graph: Graph, from: Node, to: Node, evidence: Evidence): void {
  if (!from.isOpen || !to.isOpen) return;
  graph.pair(from, to, evidence);
  followModule(graph, from, to);
}

/** Pairs what has the same address inside two module instances that are one. */
export function followModule(graph: Graph, from: Node, to: Node): void {
  if (!from.subject.address.isModule) return;
  for (const [before, after] of memberCouples(graph, from, to)) pairWithMembers(graph, before, after, SAME_MODULE);
}

export function memberCouples(graph: Graph, from: Node, to: Node): Couple[] {
  const members = [from, to].flatMap((module) => graph.members.get(module) ?? []);
  return couplesBy(members, ({ subject }) => subject.address.withParent(undefined).text);
}
