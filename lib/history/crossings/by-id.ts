// Crossings that the ids in the snapshots give away.
import { isOwnName } from "../../matching/attributes";
import { areDifferent } from "../../matching/digest";
import { groupBy } from "../../model/collections";
import type { Loss } from "../comparison";
import { originOf, tryReadArrival } from "../following";
import type { LossMatching } from "../losses";
import type { Crossing, MatchedStack } from "./types";

/** Objects that another stack's snapshot got by a `Transfer` which was deleted before their own snapshot passed it. */
export function findOnceDeclared(losing: readonly MatchedStack[], stacks: readonly MatchedStack[]): Crossing[] {
  const sources = new Map(
    losing.map(({ stack, snapshot, matching }) => [
      stack,
      { lost: leftoversById(matching), passed: new Set(snapshot?.transfers) },
    ]),
  );
  return stacks.flatMap(({ stack: toStack, comparison }) =>
    [...comparison.kept].flatMap(([object, entry]) => {
      const { id = "", fromStack = "", transfer = "" } = tryReadArrival(entry.id) ?? {};
      const source = sources.get(fromStack);
      const losses = source?.passed.has(transfer) ? undefined : source?.lost.get(id);
      return losses ? { fromStack, toStack, losses, object, reason: "a Transfer declared it" } : [];
    }),
  );
}

/** Objects that two branches took to different places, at least one by a transfer, while the merged code has one of them. */
export function findForked(losing: readonly MatchedStack[], stacks: readonly MatchedStack[]): Crossing[] {
  if (!stacks.some(({ snapshot }) => snapshot?.transfers?.length)) return [];
  const homes = groupBy(
    stacks.flatMap(({ stack, comparison }) =>
      [...comparison.kept].map(([object, entry]) => ({ stack, object, entry })),
    ),
    ({ stack, entry }) => originOf(stack, entry.id),
  );
  const reason = "two branches took it to different places";
  return losing.flatMap(({ stack: fromStack, matching }) => {
    return [...leftoversById(matching)].flatMap(([id, losses]): Crossing | [] => {
      const [home, other] = homes.get(originOf(fromStack, id)) ?? [];
      if (!home || other || losses[0].blockedMove) return [];
      // Once a transfer is pruned, a later object can get the id of the one that left.
      const [before, after] = [losses[0].entry.fingerprint, home.entry.fingerprint];
      if (
        Object.entries(before).some(
          ([name, digest]) => isOwnName(home.object.address.type, name) && areDifferent(digest, after[name]),
        )
      )
        return [];
      const doubt = "only their ids in the snapshots say so, as when two branches take one object to different places";
      return { fromStack, toStack: home.stack, losses, object: home.object, reason, doubt };
    });
  });
}

function leftoversById({ leftovers }: LossMatching): Map<string, [Loss, ...Loss[]]> {
  return groupBy(
    leftovers.map(({ loss }) => loss),
    ({ entry }) => entry.id,
  );
}
