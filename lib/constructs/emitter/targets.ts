import type { Address } from "../../model/address";
import { childStatements } from "../../model/child-modules";
import type { Configuration } from "../../model/configuration";
import { containersOf, MoveRoutes, movesWhole, selector, sourceOf, targetOf } from "../../model/move-graph";
import { targetNotDeclared } from "../../model/rules";
import { Basis, type AddressDraft, type DraftMove } from "./draft";

/**
 * Terraform moves an object to or from index 0 when its resource gains or loses `count`, but not if a block names the
 * resource. The block that restores this does nothing to a state in which `count` did not change.
 */
export function restoreImpliedMoves(draft: AddressDraft): void {
  const { configuration } = draft;
  const candidates = draft.moves.flatMap((move): DraftMove | [] => {
    const { to, origin, pinned, recorded } = move;
    const kind = movesWhole(move) && !pinned ? configuration.tryFindBlock(to)?.repetition.kind : undefined;
    const common = { origin, basis: Basis.possible, restoresImplied: true } as const;
    if (kind === "count") return { from: to, to: to.withKey(0), ...common };
    // `generate` had the old keys, so a recorded move never hides a dropped `count`.
    return kind === "single" && !recorded ? { from: to.withKey(0), to, ...common } : [];
  });
  if (candidates.length === 0) return;
  const modules = candidates.flatMap(({ to }) => to.parent ?? []);
  const nested = childStatements(modules, configuration).flatMap(({ moves }) => moves);
  const instanceMoves = [...configuration.statements.moves, ...draft.moves].filter((move) => !movesWhole(move));
  const named = new Set(instanceMoves.flatMap((move) => [sourceOf(move), targetOf(move)]));
  const nestedSources = new Set(nested.map(sourceOf));
  const nestedTargets = new Set(nested.map(targetOf));
  for (const move of candidates) {
    const [source, target] = [sourceOf(move), targetOf(move)];
    if (named.has(source) || named.has(target) || nestedSources.has(source) || nestedTargets.has(target)) continue;
    if (configuration.declaresInstance(move.to) === "no") continue;
    named.add(source);
    draft.moves.push(move);
  }
}

/** Terraform carries out a move to an address that nothing declares, and then destroys the object. */
export function checkTargets(draft: AddressDraft, configuration: Configuration): void {
  const deadEnds = findDeadEnds(
    draft,
    draft.moves.filter(({ evicts }) => !evicts),
    configuration,
  );
  const sources = new Set([...deadEnds.keys()].map(sourceOf));
  for (const [move, end] of deadEnds) {
    // The move that reaches the end speaks for those before it.
    if (sources.has(targetOf(move))) continue;
    const outcome = "Terraform would move the object there and destroy it";
    draft.report(targetNotDeclared(end, move.origin, configuration, outcome, "keys"));
  }
}

/** Leaves out recorded moves whose object the code has lost, so that the guard can report the loss itself. It returns them. */
export function dropDeadMoves(draft: AddressDraft, inQuestion: (move: DraftMove) => boolean): DraftMove[] {
  const dropped: DraftMove[] = [];
  let alive = draft.moves.filter((move) => move.recorded && inQuestion(move));
  for (;;) {
    const dead = findDeadEnds(draft, alive, draft.configuration);
    if (dead.size === 0) return dropped;
    for (const move of dead.keys()) dropped.push(move);
    alive = alive.filter((move) => !dead.has(move));
    draft.moves = draft.moves.filter((move) => !dead.has(move));
  }
}

/** The moves that lead to an address which is neither declared nor removed, each with that address. */
function findDeadEnds(
  draft: AddressDraft,
  candidates: readonly DraftMove[],
  configuration: Configuration,
): Map<DraftMove, Address> {
  const declares = (address: Address, whole: boolean): boolean =>
    (whole ? configuration.declaresWhole(address) : configuration.declaresInstance(address)) !== "no";
  const deadEnds = new Map<DraftMove, Address>();
  const open = candidates.filter((move) => !declares(move.to, movesWhole(move)));
  if (open.length === 0) return deadEnds;

  const moves = [...configuration.statements.moves, ...draft.moves];
  const routes = new MoveRoutes(moves);
  const departures = draft.transfers.flatMap(({ role, routes }) => (role === "destination" ? [] : routes));
  const removals = [
    ...configuration.statements.removals,
    ...draft.removals,
    ...draft.abandoned,
    ...draft.destroyed,
    ...departures,
  ];
  const finalName = (address: Address): Address => routes.destination(address, address.key === undefined);
  const removed = new Set(removals.flatMap(({ from }) => [from.text, finalName(from).text]));
  const containersUnderAllNames = (address: Address, whole: boolean): string[] => {
    const renamed = whole ? routes.inFinalModule(address) : finalName(address.withKey(undefined));
    return [...containersOf(address, whole), ...containersOf(renamed, whole)];
  };
  // What is taken out of a resource or a module, or removed from it, has to get there first.
  const takenApart = new Set([
    ...moves.flatMap((move) => containersUnderAllNames(move.from, movesWhole(move))),
    ...removals.flatMap(({ from }) => containersUnderAllNames(from, from.key === undefined)),
  ]);
  for (const move of open) {
    const whole = movesWhole(move);
    const end = routes.destination(move.to, whole);
    if (declares(end, whole) || routes.movesOn(end, whole) || takenApart.has(selector(end, whole))) continue;
    if (![...end.steps, ...end.withoutKeys().steps].some(({ text }) => removed.has(text))) deadEnds.set(move, end);
  }
  return deadEnds;
}
