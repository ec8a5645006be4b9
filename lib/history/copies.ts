import { hasOtherValues } from "../matching/digest";
import type { Address } from "../model/address";
import { groupBy } from "../model/collections";
import { areAlike } from "./crossings";
import type { ComparedStack } from "./recording";
import type { Entry } from "./snapshot";
import { type Home, traitsOf } from "./takeovers";

/** A declared object with all the values of a lost one, at an address that the snapshot knows. */
export interface Copy extends Home {
  /** Whether the snapshot has other values there, and so another object. */
  readonly isOccupied: boolean;
}

export type CopyFinder = (stack: string, lost: Entry) => Copy | undefined;

/**
 * Finds where an object may be although no address is new: a synth between pasting and deleting has recorded the
 * copy as an object of its own, or it has taken the place of another.
 */
export function copyFinder(stacks: readonly ComparedStack[]): CopyFinder {
  const index = (): Map<string | undefined, Copy[]> => {
    const all = stacks.flatMap(({ stack, comparison, subjects }) =>
      [...comparison.kept].map(([object, entry]) => {
        const subject = subjects.ofObject(object);
        return {
          stack,
          object,
          values: traitsOf(subject)[0],
          isOccupied: hasOtherValues(subjects.ofEntry(entry).fingerprint, subject.fingerprint),
        };
      }),
    );
    return groupBy(all, ({ values }) => values);
  };
  let byValues: ReturnType<typeof index> | undefined;
  const alike = new Map<string, boolean>();
  const addressesIn = (name: string): Address[] =>
    [...(stacks.find(({ stack }) => stack === name)?.comparison.kept.keys() ?? [])].map(({ address }) => address);

  return (stack, lost) => {
    const [values] = traitsOf(lost);
    const [copy, other] = values === undefined ? [] : ((byValues ??= index()).get(values) ?? []);
    if (!copy || other) return undefined;
    // Within a stack, the matcher sees what takes another's place.
    if (copy.stack === stack) return copy.isOccupied ? undefined : copy;
    // Another environment has a copy of everything.
    const isEnvironment = (): boolean => areAlike(addressesIn(stack), addressesIn(copy.stack));
    return alike.getOrInsertComputed(JSON.stringify([stack, copy.stack]), isEnvironment) ? undefined : copy;
  };
}
