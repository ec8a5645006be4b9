import type { StackModel } from "../../history/comparison";
import { Address } from "../../model/address";
import type { Diagnostic } from "../../model/diagnostics";
import { MoveRoutes } from "../../model/move-graph";
import { type End, type Journey, journeysOf } from "./journeys";
import type { Lineage } from "./lineages";

/**
 * Blocks have no order, so they cannot tell every history of keys, such as one in which a key comes back. This holds
 * them against the declarations, for a state at each step.
 */
export function findMisroutedKeys(
  lineages: readonly Lineage[],
  { statements, configuration }: StackModel,
): Diagnostic[] {
  if (lineages.length === 0) return [];
  const routes = new MoveRoutes(statements.moves);
  const removed = new Set(statements.removals.map(({ from }) => from.text));
  const tombstones = new Map<string, End>();
  const tryDescribe = (journey: Journey): Diagnostic | undefined => {
    const { from, end } = journey;
    // The code has dropped that key since, so the declarations were meant in another order.
    if (end instanceof Address && configuration.declaresInstance(end) === "no") return undefined;
    const reached = routes.destination(from, false);
    const isRemoved = removed.has(reached.withoutKeys().text);
    const arrives = end instanceof Address ? reached.text === routes.inFinalModule(end).text : isRemoved;
    if (!arrives) return misrouted(journey, isRemoved ? "remove it" : `leave it at ${reached.text}`);
    const isAlone = end instanceof Address || tombstones.getOrInsert(reached.text, end) === end;
    return isAlone ? undefined : misrouted(journey, "send it where another instance goes");
  };
  return lineages.flatMap((lineage) => journeysOf(lineage).map(tryDescribe).find(Boolean) ?? []);
}

function misrouted({ from, end, origin }: Journey, fault: string): Diagnostic {
  const intent = end instanceof Address ? `take it to ${end.text}` : "forget it";
  return {
    code: "ambiguous-move",
    path: origin,
    address: from.text,
    message: `In their order, the declarations ${intent}. For a state that still has it, their blocks would ${fault}.`,
    fix:
      "Put each Moved and Removed of one resource in the order in which they took place, with the present resource as to. " +
      'Or put off the newest until "npx cdktf-migrate prune" finds that the older ones can go, and they are deleted. ' +
      "For a merge, write a Moved from each instance's old address to its new one.",
  };
}
