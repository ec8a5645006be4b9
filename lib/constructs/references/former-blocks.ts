import type { Address, InstanceKey } from "../../model/address";
import { append, groupBy, uniqueBy } from "../../model/collections";
import { MoveRoutes, movesWhole } from "../../model/move-graph";
import type { Move } from "../../model/statements";

/** One instance that has another key now, or left its block. */
export interface KeyChange {
  readonly key: InstanceKey | undefined;
  readonly to: Address;
  /** It happened before the block lost its name, so the last output of that name had the new key. */
  readonly earlier: boolean;
}

/** A resource or module call of the root module that a state may still have, with where its instances are now. */
export interface FormerBlock {
  readonly address: Address;
  /** Where the instances go that `changes` leaves out. It is `address` itself unless the block moved as a whole. */
  readonly renamed: Address;
  readonly changes: readonly KeyChange[];
  /** Whether nothing tells if the keys changed before or after the name. */
  readonly unordered: boolean;
}

export interface DatedMove extends Move {
  /** It is from a generated migration, and so names its ends as they were at the time. */
  readonly recorded?: boolean;
}

/** Groups the former blocks by each present block that has instances of theirs, the latest name first. */
export function findFormerBlocks(moves: readonly DatedMove[]): Map<string, FormerBlock[]> {
  const routes = new MoveRoutes(moves);
  const atRoot = moves.filter(({ from }) => !from.parent);
  const instanceMoves = groupBy(
    atRoot.filter((move) => !movesWhole(move)),
    ({ from }) => from.block,
  );
  const formers = uniqueBy(atRoot, ({ from }) => from.block).map(({ from }) => {
    const address = from.withKey(undefined);
    const names = namesOnTheWay(address, routes);
    const ahead = [...names].flatMap((name) => instanceMoves.get(name) ?? []);
    const isInPlace = (move: Move): boolean => move.from.block === move.to.block;
    const changes = uniqueBy(ahead, (move) => move.from.key).map((move) => ({
      key: move.from.key,
      to: routes.destination(address.withKey(move.from.key), false),
      earlier: move.from.block === address.block && isInPlace(move) && names.size > 1,
    }));
    const unordered = ahead.some((move) => move.from.block !== address.block && isInPlace(move) && !move.recorded);
    const former = { address, renamed: routes.destination(address, true), changes, unordered };
    return { former, distance: names.size };
  });

  const byPresent = new Map<string, FormerBlock[]>();
  for (const { former } of formers.sort((left, right) => left.distance - right.distance)) {
    const homes = [former.renamed, ...former.changes.map(({ to }) => to)].filter(({ parent }) => !parent);
    for (const block of new Set(homes.map(({ block }) => block))) append(byPresent, block, former);
  }
  return byPresent;
}

function namesOnTheWay(address: Address, routes: MoveRoutes): Set<string> {
  const names = new Set<string>();
  for (let at: Address | undefined = address; at && !names.has(at.text); at = routes.tryFindMove(at, true)?.to) {
    names.add(at.text);
  }
  return names;
}
