import type { Address } from "../../model/address";
import { groupBy, uniqueBy } from "../../model/collections";
import { movesWhole, sourceOf, targetOf } from "../../model/move-graph";
import type { Move } from "../../model/statements";
import type { DraftMove } from "./draft";
import { scratchAddress } from "./scratch";

/**
 * Terraform allows one move into an address, so several old addresses of one object are strung into a chain.
 * A state at any of them reaches the end. The `existing` moves cannot be changed, so they come last.
 */
export function chainMoves(moves: readonly DraftMove[], existing: readonly Move[]): readonly DraftMove[] {
  if (new Set([...moves, ...existing].map(targetOf)).size === moves.length + existing.length) return moves;
  const pairOf = (move: Move): string => `${sourceOf(move)} ${targetOf(move)}`;
  const existingPairs = new Set(existing.map(pairOf));
  const distinct = uniqueBy(moves, pairOf);
  // Terraform accepts a repeat, and HCL output loses a block that came from an override.
  const repeats = distinct.filter((move) => existingPairs.has(pairOf(move)));
  const own = distinct.filter((move) => !existingPairs.has(pairOf(move)));

  return [...link(own, existing), ...repeats];
}

function link(own: readonly DraftMove[], existing: readonly Move[]): DraftMove[] {
  const all = [...own, ...existing];
  const sources = groupBy(all, sourceOf);
  const incoming = groupBy(all, targetOf);
  const fixed = new Set(existing);
  const newTargets = new Map<Move, Address>();
  for (const [end, last] of incoming) {
    if (sources.has(end)) continue;
    const chain: Move[] = [];
    const pending: Move[] = [...last];
    for (let move = pending.pop(); move; move = pending.pop()) {
      // A source with two targets stays as it was declared, to be reported.
      if (sources.get(sourceOf(move))?.length !== 1) continue;
      chain.push(move);
      for (const earlier of incoming.get(sourceOf(move)) ?? []) pending.push(earlier);
    }
    let next: Move | undefined;
    for (const move of chain.some((each) => fixed.has(each)) ? chain : stayingInCall(chain, last[0].to)) {
      if (next) newTargets.set(move, next.from);
      else if (targetOf(move) !== end) newTargets.set(move, last[0].to);
      next = move;
    }
  }
  return own.flatMap((move) => redirect(move, newTargets.get(move)));
}

/**
 * Orders a chain, given from its end backwards, so that it enters the final module call once. One that left the call
 * and came back would form a cycle with any `moved` block of the module itself.
 */
function stayingInCall(chain: readonly Move[], end: Address): readonly Move[] {
  if (!end.isModule) return chain;
  const isOutside = ({ from }: Move): number => Number(from.withoutKeys().text !== end.withoutKeys().text);
  return chain.toSorted((left, right) => isOutside(left) - isOutside(right));
}

function redirect(move: DraftMove, to: Address | undefined): DraftMove[] {
  if (!to) return [move];
  if (movesWhole(move) || !movesWhole({ from: move.from, to })) return [{ ...move, to }];
  // A block between two keyless addresses would take all instances along, so this one goes by way of a key.
  const hop = scratchAddress(move.from, "rekeyed").withKey("keyless");
  return [
    { ...move, to: hop },
    { ...move, from: hop, to },
  ];
}
