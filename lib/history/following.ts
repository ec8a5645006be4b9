import { append, groupBy } from "../model/collections";
import { MoveRoutes } from "../model/move-graph";
import type { Move } from "../model/statements";
import { type Departure, Departures, type StackTransfer, type Transfer } from "../model/transfers";
import { placeOf, slotOf } from "./inventory";
import { Occupants } from "./occupants";
import type { Entry, Snapshot } from "./snapshot";

export type Snapshots = (stack: string) => Snapshot | undefined;

/** What is declared or recorded for one stack. */
export interface StackChanges {
  readonly transfers: readonly StackTransfer[];
  readonly moves: readonly Move[];
}

/** An object from another stack keeps its id, followed by that stack and the transfer. */
function idOnArrival(id: string, { fromStack, id: transfer }: Transfer): string {
  return `${id} < ${fromStack} ${transfer}`;
}

/** What the snapshot of another stack called an object, if the object came from one. */
export function tryReadArrival(id: string): { id: string; fromStack: string; transfer: string } | undefined {
  const [, former, fromStack = "", transfer = ""] = /^(.*) < (\S+) ([0-9a-f]{12})$/s.exec(id) ?? [];
  return former === undefined ? undefined : { id: former, fromStack, transfer };
}

/** The stack and the id that an object had before all of its transfers. */
export function originOf(stack: string, id: string): string {
  const former = tryReadArrival(id);
  return former ? originOf(former.fromStack, former.id) : `${stack} ${id}`;
}

/** All transfers of a stack. A declaration that `generate` has recorded counts once, at its place in the history. */
export function withDeclared(
  recorded: readonly StackTransfer[] | undefined,
  declared: readonly StackTransfer[],
): StackTransfer[] {
  const ids = new Set(recorded?.map(({ id }) => id));
  return [...(recorded ?? []), ...declared.filter(({ id }) => !ids.has(id))];
}

/** Those of the transfers that a snapshot is not past. */
export function pendingIn<T extends Transfer>(snapshot: Snapshot | undefined, transfers: readonly T[]): T[] {
  const passed = new Set(snapshot?.transfers);
  return transfers.filter(({ id }) => !passed.has(id));
}

/**
 * Carries out on the snapshots what `cdktf-migrate transfer` does to states, so that an object is guarded in its
 * new place. Like a state, a snapshot notes the transfers that it is past.
 */
export function followTransfers(stored: Snapshots, stacks: ReadonlyMap<string, StackChanges>): Snapshots {
  const followed = new Map<string, Snapshot>();
  const current: Snapshots = (stack) => followed.get(stack) ?? stored(stack);
  // Both of its stacks have each transfer, unless the app lacks one of them.
  const transfers = [...stacks.values()].flatMap((stack) =>
    stack.transfers.filter(({ role, toStack }) => role !== "source" || !stacks.has(toStack)),
  );
  for (const [stack, outgoing] of groupBy(transfers, ({ fromStack }) => fromStack)) {
    const cleaned = tryWithoutDeparted(stack, outgoing, stored);
    if (cleaned) followed.set(stack, cleaned);
  }
  const passed = new Map<string, Set<string>>();
  const passedIn = (stack: string): Set<string> =>
    passed.getOrInsertComputed(stack, () => new Set(current(stack)?.transfers));
  const changed = new Map<string, Occupants>();
  const occupantsOf = (stack: string): Occupants =>
    changed.getOrInsertComputed(
      stack,
      () => new Occupants(current(stack)?.entries ?? [], new MoveRoutes(stacks.get(stack)?.moves ?? [])),
    );

  const steps = groupBy(transfers, ({ step = Number.MAX_SAFE_INTEGER }) => step);
  for (const [, step] of [...steps].sort(([left], [right]) => left - right)) {
    const touched = new Set<string>();
    const arriving = new Map<string, { entry: Entry; transfer: Transfer }[]>();
    for (const [stack, outgoing] of groupBy(step, ({ fromStack }) => fromStack)) {
      const pending = outgoing.filter(({ id }) => !passedIn(stack).has(id));
      if (pending.length === 0 || !(changed.has(stack) || current(stack))) continue;
      touched.add(stack);
      for (const { entry, departure } of occupantsOf(stack).takeOut(pending))
        append(arriving, departure.transfer.toStack, { ...departure, entry: onArrival(entry, departure) });
    }
    for (const [stack, arrivals] of arriving) {
      touched.add(stack);
      occupantsOf(stack).putIn(
        arrivals.flatMap(({ entry, transfer }) => (passedIn(stack).has(transfer.id) ? [] : entry)),
      );
    }
    for (const { id, fromStack, toStack } of step) {
      for (const stack of [fromStack, toStack]) if (touched.has(stack)) passedIn(stack).add(id);
    }
  }
  for (const [stack, { entries }] of changed)
    followed.set(stack, { ...current(stack), stack, entries, transfers: [...passedIn(stack)] });
  return current;
}

/** Where another branch has changed a neighbouring line, a merge brings back the line of an object that has left. */
function tryWithoutDeparted(stack: string, outgoing: readonly Transfer[], stored: Snapshots): Snapshot | undefined {
  const snapshot = stored(stack);
  const noted = new Set(snapshot?.transfers);
  const passed = outgoing.filter(({ id, toStack }) => toStack !== stack && noted.has(id));
  if (!snapshot || passed.length === 0) return undefined;
  const departures = new Departures(passed);
  const ids = new Map<string, Set<string>>();
  const idsIn = (other: string): Set<string> =>
    ids.getOrInsertComputed(other, () => new Set(stored(other)?.entries.map(({ id }) => id)));
  const entries = snapshot.entries.filter(
    (entry) =>
      !departures
        .of(slotOf(entry))
        .some(({ transfer }) => idsIn(transfer.toStack).has(idOnArrival(entry.id, transfer))),
  );
  return entries.length < snapshot.entries.length ? { ...snapshot, entries } : undefined;
}

function onArrival(entry: Entry, { transfer, to }: Departure): Entry {
  const previous = entry.previous ?? { stack: transfer.fromStack, address: entry.address };
  if (transfer.fromStack === transfer.toStack) return { ...entry, ...placeOf(to), previous };
  const references = entry.references.map((id) => idOnArrival(id, transfer));
  return { ...entry, ...placeOf(to), id: idOnArrival(entry.id, transfer), references, previous };
}
