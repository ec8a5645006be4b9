import type { Address } from "../../model/address";
import { uniqueBy } from "../../model/collections";
import type { Diagnostic } from "../../model/diagnostics";
import { createNewScopeTest, indexBySelector, traceMoves } from "../../model/move-effects";
import type { Move } from "../../model/statements";
import type { Evidence, PlannedObject } from "./evidence";

/** Finds the moves that neither carry an object nor have done so, and whose target the plan creates. */
export function findUnmatchedMoves(evidence: Evidence, lost: readonly PlannedObject[]): Diagnostic[] {
  const { plan, objects, model, emptyState } = evidence;
  const { moves } = model.statements;
  const created = plan.changes.filter(({ action }) => action === "create").map(({ address }) => address);
  // An empty state is one finding, and not one for each move.
  if (emptyState || moves.length === 0 || created.length === 0) return [];

  const present = [...objects.map(({ change }) => change.address), ...plan.vanished];
  const creations = indexBySelector(created);
  const { endOf, selectorOf, hasEffect } = traceMoves(
    moves,
    objects.map(({ fate }) => fate),
    present,
  );

  const leaving = [...lost, ...objects.filter(({ change }) => change.action === "forget")];
  const leavingTypes = new Set(leaving.map(({ fate }) => fate.from.type));
  const proven = new Set(moves.filter(hasEffect).map(({ origin }) => origin));
  const isInNewScope = createNewScopeTest(model.configuration, present);
  // A declaration also yields moves for objects that are younger than it: a resource added to a subtree that moved,
  // or a new instance of a construct that ships its own moves. Those have nothing to match.
  const isNewcomer = ({ origin }: Move, target: Address): boolean =>
    origin.startsWith(`${model.configuration.location}/`) && (proven.has(origin) || isInNewScope(origin, target));

  const unmatched = moves.filter((move) => {
    const target = hasEffect(move) || move.restoresImplied ? undefined : creations.get(selectorOf(move));
    return target && (leavingTypes.has(target.type) || !isNewcomer(move, target));
  });
  return uniqueBy(unmatched, selectorOf).map((move) => ({
    code: "move-unmatched",
    path: move.origin,
    address: endOf(move).text,
    message: `The state has nothing at ${move.from.text} to move here, so the plan creates a new object.`,
    fix: 'Take the old address from "terraform state list". If this environment never had the object, allow it.',
  }));
}
