import path from "node:path";
import type { Address } from "../model/address";
import type { Diagnostic } from "../model/diagnostics";
import { findDoubles, findReplacedModules, type Loss } from "./comparison";
import { type Crossing, findCrossings, type MatchedStack } from "./crossings";
import { findLostDefaultInstances } from "./default-instances";
import {
  describeDeadMove,
  describeDouble,
  describeLosses,
  describeLostDefault,
  describeLostStack,
  describePathDependentValue,
  describeReplacedModule,
  describeTakeover,
  type Newcomers,
} from "./findings";
import type { TrackedObject } from "./inventory";
import type { LossMatching } from "./losses";
import { findPathDependentValues } from "./path-values";
import { type ComparedStack, isLegacySnapshot } from "./recording";
import type { Entry, Snapshot } from "./snapshot";
import { findTakeovers } from "./takeovers";

export function newcomersOf({
  stack,
  comparison: { entries, added },
}: Pick<MatchedStack, "stack" | "comparison">): Newcomers {
  return { stack, isNew: entries.length === 0, added };
}

/** Says of each object that seems to have left the stack where it went, and withdraws any other match for it. */
export function withCrossings(stack: string, matching: LossMatching, crossings: readonly Crossing[]): LossMatching {
  const byLoss = new Map(
    crossings.flatMap((crossing) =>
      crossing.fromStack === stack ? crossing.losses.map((loss) => [loss, crossing] as const) : [],
    ),
  );
  if (byLoss.size === 0) return matching;
  const withdrawn = matching.matches.flatMap(({ loss, object, reason }) =>
    byLoss.has(loss) ? { loss, reason, candidates: [object.address] } : [],
  );
  return {
    ...matching,
    matches: matching.matches.filter(({ loss }) => !byLoss.has(loss)),
    leftovers: [...matching.leftovers, ...withdrawn].map((leftover) => ({
      ...leftover,
      crossing: byLoss.get(leftover.loss),
    })),
  };
}

/**
 * Each loss of an app with its likely new home, in whichever stack.
 * @param mayBeDeployed A legacy snapshot lists a disabled block like an enabled one. This says whether to report it.
 */
export function describeAppLosses(
  stacks: readonly (MatchedStack & ComparedStack)[],
  vanished: readonly Snapshot[],
  mayBeDeployed: (stack: string, address: Address) => boolean = () => false,
): Diagnostic[] {
  const legacy = new Set(
    stacks.flatMap(({ stack, snapshot }) => (snapshot && isLegacySnapshot(snapshot) ? stack : [])),
  );
  const crossings = findCrossings(stacks);
  const newcomers = stacks.map(newcomersOf);
  return [
    ...vanished.flatMap((snapshot) => describeLostStack(snapshot, newcomers) ?? []),
    ...stacks.flatMap(({ stack, matching, comparison, model }) => {
      const isCertain = ({ entry }: Loss): boolean => !legacy.has(stack) || mayBeDeployed(stack, entry.address);
      const isReported = ({ loss }: { loss: Loss }): boolean =>
        isCertain(loss) || !model.configuration.isDisabled(loss.at);
      const { matches, leftovers, displacements } = withCrossings(stack, matching, crossings);
      return [
        ...describeLosses(stack, {
          matches: matches.filter(isReported),
          leftovers: leftovers.filter(isReported),
          displacements,
        }),
        ...findLostDefaultInstances(comparison, model)
          .filter((loss) => loss.at.key !== undefined || isCertain(loss))
          .map((loss) => describeLostDefault(stack, loss)),
        ...findReplacedModules(comparison).map((call) => describeReplacedModule(stack, call)),
        ...findDoubles(comparison).map((double) => describeDouble(stack, double)),
      ];
    }),
    ...findTakeovers(stacks, crossings).map(describeTakeover),
    ...findPathDependentValues(stacks.map(withoutRecordedMoves)).map(describePathDependentValue),
  ];
}

/**
 * Release 0.1.0 passed a changed path without updating the entry, so in its snapshots only a new address shows a
 * move that is yet to be deployed.
 */
function withoutRecordedMoves(compared: ComparedStack): ComparedStack {
  const { snapshot, comparison } = compared;
  if (!snapshot || !isLegacySnapshot(snapshot)) return compared;
  const kept = [...comparison.kept].map(([object, entry]): [TrackedObject, Entry] => [
    object,
    entry.address.text === object.address.text ? { ...entry, path: object.path, previous: undefined } : entry,
  ]);
  return { ...compared, comparison: { ...comparison, kept: new Map(kept) } };
}

/**
 * The moves that lead nowhere in a migration that no snapshot vouches for, such as one written by hand.
 * Where a stack has a loss, that is the likelier cause, and is reported as such.
 */
export function describeDeadMoves({ model, comparison }: ComparedStack, snapshot: Snapshot | undefined): Diagnostic[] {
  if (comparison.lost.length > 0) return [];
  const vouched = new Set(snapshot?.migrations?.map(({ name }) => name));
  return (model.deadMoves ?? []).filter(({ origin }) => !vouched.has(path.basename(origin))).map(describeDeadMove);
}
