import { uniqueBy } from "../../model/collections";
import { findForked, findOnceDeclared } from "./by-id";
import { findLookAlikes } from "./look-alikes";
import type { Crossing, MatchedStack } from "./types";

export { areAlike } from "./doubts";
export { unclaimed } from "./members";
export type { Crossing, MatchedStack } from "./types";

/**
 * Finds the objects that left one stack and appeared in another. It asks for more than a match inside a stack does,
 * since stacks are often environments, where one gains what another loses and nothing has moved.
 */
export function findCrossings(stacks: readonly MatchedStack[]): Crossing[] {
  const losing = stacks.filter(({ comparison }) => comparison.lost.length > 0);
  if (losing.length === 0) return [];
  const known = uniqueBy(
    [...findOnceDeclared(losing, stacks), ...findForked(losing, stacks)],
    ({ losses }) => losses[0],
  );
  const settled = new Set(known.flatMap(({ losses }) => losses));
  return [
    ...known,
    ...findLookAlikes(losing, stacks).filter(({ losses }) => !losses.some((loss) => settled.has(loss))),
  ];
}
