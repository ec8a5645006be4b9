import type { Address } from "../../model/address";
import { groupBy } from "../../model/collections";
import { MoveRoutes, movesWhole } from "../../model/move-graph";
import { Basis, type AddressDraft, type DraftMove, type DraftRemoval } from "./draft";

/**
 * Restates what happens inside a renamed module or resource under its new name.
 * Only then is a block right for a state on either side of the rename.
 */
export function useFinalNames(draft: AddressDraft): void {
  const { configuration } = draft;
  const depth = draft.moves.reduce((most, { from, to }) => Math.max(most, nesting(from), nesting(to)), 0);
  if (depth === 0 && draft.removals.length === 0) return;

  const renamer = (): ((address: Address, whole: boolean, mayKeepName: boolean) => Address) => {
    const routes = new MoveRoutes([...configuration.statements.moves, ...draft.moves]);
    return (address, whole, mayKeepName) => {
      const inModule = routes.inFinalModule(address);
      const renamed = whole ? inModule : routes.destination(inModule.withKey(undefined), true).withKey(address.key);
      // Where the new name has a new use, a declaration can only mean the old one. A recorded statement gets no such
      // leeway, since it would later take the newcomer for the object that it was about.
      const reused =
        mayKeepName &&
        (whole ? configuration.declaresWhole(renamed) : configuration.declaresInstance(renamed)) === "yes";
      return reused ? address : renamed;
    };
  };

  // Each round settles the names of one more level.
  for (let round = 0; round < depth; round++) {
    const rename = renamer();
    draft.moves = draft.moves.flatMap((move): DraftMove[] => {
      if (move.pinned) return [move];
      const whole = movesWhole(move);
      const [from, to] = [rename(move.from, whole, !move.recorded), rename(move.to, whole, false)];
      const redundant = from.text === to.text && move.from.text !== move.to.text;
      return redundant ? [] : [{ ...move, from, to }];
    });
  }

  const rename = renamer();
  const followModules = moduleFollower(draft);
  draft.removals = draft.removals.flatMap((removal) => {
    if (removal.pinned) return [removal];
    const { from } = removal;
    return from.hasKeys
      ? [{ ...removal, from: rename(from, from.key === undefined, !removal.recorded) }]
      : followModules(removal);
  });
}

function nesting(address: Address): number {
  return Number(address.key !== undefined) + (address.parent ? 1 + nesting(address.parent) : 0);
}

/** A `removed` block covers all instances of its modules, so it has to follow each of them wherever it goes. */
function moduleFollower({ moves, configuration }: AddressDraft): (removal: DraftRemoval) => DraftRemoval[] {
  const moduleMoves = [...configuration.statements.moves, ...moves].filter(({ from }) => from.isModule);
  const byCall = groupBy(moduleMoves, ({ from }) => from.withoutKeys().text);
  return (removal) => {
    const found = new Map([[removal.from.text, removal]]);
    const superseded = new Set<string>();
    for (const { from, basis } of found.values()) {
      const { steps } = from;
      // The bound stops a module that moves into itself.
      for (const [index, call] of steps.slice(0, found.size > moduleMoves.length ? 0 : -1).entries()) {
        for (const move of byCall.get(call.text) ?? []) {
          const moved = steps.slice(index + 1).reduce((parent, step) => step.withParent(parent), move.to.withoutKeys());
          const complete = movesWhole(move) && !move.from.hasKeys;
          if (found.has(moved.text) || (!complete && configuration.declaresBlock(moved) === "yes")) continue;
          if (complete) superseded.add(from.text);
          found.set(moved.text, { ...removal, from: moved, basis: complete ? basis : Basis.possible });
        }
      }
    }
    return [...found.values()].filter(({ from }) => !superseded.has(from.text));
  };
}
