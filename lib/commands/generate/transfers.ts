import type { Crossing, MatchedStack } from "../../history/crossings";
import { followTransfers, type Snapshots } from "../../history/following";
import type { LossMatching } from "../../history/losses";
import type { MigrationStatement, RecordedMove } from "../../history/migration";
import { compactRoutes } from "../../history/routes";
import type { Entry, Snapshot } from "../../history/snapshot";
import { type Address, groupBySelector } from "../../model/address";
import { append, groupBy, uniqueBy } from "../../model/collections";
import type { Move } from "../../model/statements";
import { type Route, type Transfer, transferId, transfersOf } from "../../model/transfers";
import type { SynthesizedStack } from "../synthesis";

export type TransferStatement = MigrationStatement & { readonly action: "transfer" };
export type Displacement = LossMatching["displacements"][number];

const indexes = new WeakMap<Snapshot, ReadonlyMap<string, readonly Entry[]>>();

/** The entries at or inside each address. */
export function entriesBySelector(snapshot: Snapshot): ReadonlyMap<string, readonly Entry[]> {
  return indexes.getOrInsertComputed(snapshot, () => groupBySelector(snapshot.entries, ({ address }) => address));
}

export function transferStatement(
  source: Snapshot,
  stack: string,
  routes: readonly RecordedMove[],
  options: Pick<Transfer, "rest" | "displaced"> = {},
): TransferStatement {
  // A second shift of one list reads like the first, but is about other objects and must have another marker.
  const objects = [...new Set(routes.flatMap(({ from }) => entriesBySelector(source).get(from.text) ?? []))];
  const id = transferId([
    source.stack,
    stack,
    routes.map(({ from, to }) => `${from.text} ${to.text}`).sort(),
    objects.map((entry) => entry.id).sort(),
    source.transfers?.toSorted(),
  ]);
  return { stack, action: "transfer", id, fromStack: source.stack, ...options, routes };
}

/**
 * The declared transfers that a snapshot is about to pass. Once it has, nothing would miss the declaration, so the
 * migration takes it over: it can then be deleted while some state still waits.
 */
export function adoptDeclared(
  stacks: readonly SynthesizedStack[],
  isPending: (transfer: Transfer) => boolean,
): MigrationStatement[] {
  const declared = uniqueBy(
    stacks.flatMap(({ outline }) => outline.transfers),
    ({ origin }) => origin,
  ).filter(isPending);
  const placeOf = ({ fromStack }: Transfer, { from }: Route): string => `${fromStack}:${from.text}`;
  const named = new Set(
    declared.flatMap((each) => each.routes.flatMap((route) => (route.inferred ? [] : placeOf(each, route)))),
  );
  // Blocks do the work of one by import, so there only the forgetting has to outlive the declaration.
  const forgets = declared.flatMap(({ byImport, fromStack: stack, routes }) =>
    byImport ? routes.map(({ from }): MigrationStatement => ({ stack, action: "forget", from })) : [],
  );
  const byId = groupBy(
    declared.filter(({ byImport }) => !byImport),
    ({ id }) => id,
  );
  const transfers = [...byId.values()].map((same, index): TransferStatement => {
    const [{ id, fromStack, toStack: stack, rest, displaced }] = same;
    const routes = same.flatMap((each) =>
      each.routes.flatMap(({ from, to, inferred }) =>
        inferred && named.has(placeOf(each, { from, to })) ? [] : { from, to, why: `declared by ${each.origin}` },
      ),
    );
    return {
      stack,
      action: "transfer",
      id,
      fromStack,
      rest: rest || undefined,
      displaced,
      together: index > 0 || undefined,
      routes,
    };
  });
  return [...transfers, ...forgets];
}

/** One transfer for each pair of stacks. */
export function transfersAcross(
  source: MatchedStack,
  snapshot: Snapshot,
  crossings: readonly Crossing[],
): TransferStatement[] {
  if (crossings.length === 0) return [];
  const places = new Map(source.comparison.lost.map(({ entry, at }) => [entry, at]));
  const all = source.comparison.entries.map((entry) => places.get(entry) ?? entry.address);
  const contents = groupBySelector(all, (address) => address);
  return [...groupBy(crossings, ({ toStack }) => toStack)].map(([stack, own]) => {
    const journeys = own.flatMap(({ losses, object, reason }) =>
      losses.map(({ at }) => ({ from: at, to: object.address, why: reason })),
    );
    return transferStatement(
      snapshot,
      stack,
      compactRoutes(journeys, (selector) => contents.get(selector) ?? []),
    );
  });
}

/** A transfer keeps each object as it is, type included. */
export function canReorder({ moves }: Displacement): boolean {
  return moves.every(({ from, to }) => from.address.type === to.address.type);
}

export function reordering(
  snapshot: Snapshot,
  { kind, moves }: Displacement,
  displaced: Transfer["displaced"],
): TransferStatement {
  const why = { swap: "swapped", shift: "shifted", reuse: "its name has another use" }[kind];
  const journeys = moves.map(({ from, to }) => ({ from: from.address, to: to.address, why }));
  const within = (selector: string): Address[] =>
    (entriesBySelector(snapshot).get(selector) ?? []).map(({ address }) => address);
  return transferStatement(snapshot, snapshot.stack, compactRoutes(journeys, within), { displaced });
}

/** The snapshots once the transfers are carried out, one after the other. */
export function afterTransfers(
  snapshots: Snapshots,
  statements: readonly TransferStatement[],
  movesIn: (stack: string) => readonly Move[] = () => [],
): Snapshots {
  const transfers = statements.map(({ stack, ...rest }, step): Transfer => ({
    ...rest,
    origin: "",
    toStack: stack,
    step,
  }));
  const byStack = new Map<string, Transfer[]>();
  for (const transfer of transfers) {
    for (const stack of new Set([transfer.fromStack, transfer.toStack])) append(byStack, stack, transfer);
  }
  return followTransfers(
    snapshots,
    new Map([...byStack].map(([stack, own]) => [stack, { transfers: transfersOf(stack, own), moves: movesIn(stack) }])),
  );
}
