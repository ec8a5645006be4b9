// Tells a move that a state has applied, or will apply, from one that matches nothing in it.
import type { Address } from "./address";
import type { Configuration } from "./configuration";
import type { Fate } from "./fates";
import { objectsIn } from "./json";
import { containersOf, MoveRoutes, movesWhole, selector } from "./move-graph";
import type { Move } from "./statements";

export interface MoveTrace {
  /** The address at the end of the move's chain. */
  readonly endOf: (move: Move) => Address;
  /** The selector of that address. */
  readonly selectorOf: (move: Move) => string;
  /** Whether the move selects an object, or an object is at the end of its chain. */
  readonly hasEffect: (move: Move) => boolean;
}

/** `present` holds the addresses of the state's objects after the moves. */
export function traceMoves(moves: readonly Move[], fates: readonly Fate[], present: readonly Address[]): MoveTrace {
  const occupied = indexBySelector(present);
  const matched = new Set(fates.flatMap((fate) => [...fate.moves, fate.blockedMove]));
  const routes = new MoveRoutes(moves);
  const endOf = (move: Move): Address => routes.destination(move.to, movesWhole(move));
  const selectorOf = (move: Move): string => selector(endOf(move), movesWhole(move));
  return { endOf, selectorOf, hasEffect: (move) => matched.has(move) || occupied.has(selectorOf(move)) };
}

/** For each selector that matches any of `addresses`, one of the matches. */
export function indexBySelector(addresses: readonly Address[]): Map<string, Address> {
  return new Map(
    addresses.flatMap((address) =>
      [selector(address, false), ...containersOf(address, false)].map((each) => [each, address] as const),
    ),
  );
}

/** Tests whether the declaration at `origin` shares with `target` a construct scope that has no object in `present`. */
export function createNewScopeTest(
  configuration: Configuration,
  present: readonly Address[],
): (origin: string, target: Address) => boolean {
  const getPath = ({ outermost }: Address): string => {
    const [comment] = objectsIn(configuration.blocks.get(outermost.block)?.body["//"]);
    return String(objectsIn(comment?.metadata)[0]?.path);
  };
  const deployed = new Set([configuration.location, ...present.flatMap((address) => listScopes(getPath(address)))]);
  return (origin, target) => {
    const scope = origin.slice(0, origin.lastIndexOf("/"));
    return !deployed.has(scope) && getPath(target).startsWith(`${scope}/`);
  };
}

function listScopes(constructPath: string): string[] {
  return [...constructPath.matchAll(/\//g)].map(({ index }) => constructPath.slice(0, index));
}
