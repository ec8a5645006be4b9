import type { Address } from "../../model/address";
import { MoveRoutes, movesWhole } from "../../model/move-graph";
import type { AddressDraft, DraftMove } from "./draft";

/** Where each instance goes whose key another takes, by its old address. */
export function refugesIn(moves: readonly DraftMove[]): Map<string, Address> {
  return new Map(moves.filter(({ evicts }) => evicts).map(({ from, to }) => [from.text, to]));
}

/** A statement about an evicted instance cannot be restated under the new name, which is another object's. */
export function settleEvictions(draft: AddressDraft): void {
  const refuges = refugesIn(draft.moves);
  if (refuges.size === 0) return;
  followRenames(draft, refuges);
  // A removal takes the place of the eviction.
  const removed = new Set(draft.removals.map(({ from }) => from.text));
  draft.removals = draft.removals.map((removal) =>
    refuges.has(removal.from.text) ? { ...removal, pinned: true } : removal,
  );
  // A move goes on from where the eviction ends, since its target may lie in the resource that has yet to move.
  draft.moves = draft.moves.flatMap((move) => {
    const refuge = refuges.get(move.from.text);
    if (!refuge) return move;
    if (move.evicts) return removed.has(move.from.text) ? [] : move;
    return removed.has(move.from.text) ? { ...move, pinned: true } : { ...move, from: refuge };
  });
}

/** Restates the removal of an evicted instance that gives a still older name, which leads to that of the eviction. */
function followRenames(draft: AddressDraft, refuges: ReadonlyMap<string, Address>): void {
  const moves = [...draft.configuration.statements.moves, ...draft.moves];
  const renames = new MoveRoutes(moves.filter(movesWhole));
  const tryFindEvicted = (address: Address): Address | undefined =>
    address.key === undefined ? undefined : renames.way(address).find(({ text }) => refuges.has(text));
  // A move to that key is restated under the final name, so its object would miss the removal.
  const filled = new Set(moves.map(({ to }) => tryFindEvicted(to)?.text));
  draft.removals = draft.removals.map((removal) => {
    const from = tryFindEvicted(removal.from);
    return from && !filled.has(from.text) ? { ...removal, from } : removal;
  });
}
