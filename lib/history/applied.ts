import { type Address, selectorsOf } from "../model/address";
import type { Comparison, Loss } from "./comparison";
import { tryReadArrival } from "./following";

/**
 * An earlier address whose declaration was deleted is no loss where the very states that this synth is for are
 * past it. The snapshot keeps the line for the sake of other environments.
 */
export function withoutApplied<T extends { readonly stack: string; readonly comparison: Comparison }>(
  stacks: readonly T[],
  tryReadStates: (stack: string) => readonly Address[][] | undefined,
): readonly T[] {
  if (stacks.every(({ comparison }) => comparison.lost.length === 0)) return stacks;
  const contents = new Map<string, Set<string>>();
  const arrived = new Set<string>();
  for (const { stack, comparison } of stacks) {
    const states = tryReadStates(stack);
    if (!states) continue;
    const held = new Set(states.flat().flatMap(selectorsOf));
    contents.set(stack, held);
    for (const [{ address }, { id }] of comparison.kept) {
      if (!held.has(address.text)) continue;
      const former = tryReadArrival(id);
      arrived.add(`${stack} ${id}`);
      if (former) arrived.add(`${former.fromStack} ${former.id}`);
    }
  }
  return stacks.map((each) => {
    const { stack, comparison } = each;
    const held = contents.get(stack);
    const isOpen = ({ entry: { id, address, computed } }: Loss): boolean =>
      !held || !arrived.has(`${stack} ${id}`) || held.has(computed ? address.outermost.block : address.text);
    return { ...each, comparison: { ...comparison, lost: comparison.lost.filter(isOpen) } };
  });
}
