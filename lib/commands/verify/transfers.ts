import type { Address } from "../../model/address";
import { groupBy } from "../../model/collections";
import type { Diagnostic } from "../../model/diagnostics";
import { MoveRoutes } from "../../model/move-graph";
import { Departures, type StackTransfer } from "../../model/transfers";
import type { ResourceChange } from "../../terraform";
import { type Evidence, identityOf, type PlannedObject } from "./evidence";

export interface TransferCheck {
  readonly findings: readonly Diagnostic[];
  /** The stacks at the other end of what this plan transfers, for which there is no plan. */
  readonly notComparedWith: readonly string[];
}

type PlanOf = (stack: string) => Evidence | undefined;

/** Holds what one plan forgets or imports for a transfer with ids against the plan of the other stack. */
export function checkTransfers(evidence: Evidence, plans: ReadonlyMap<string, Evidence>): TransferCheck {
  const transfers = evidence.model.transfers?.filter(({ byImport }) => byImport) ?? [];
  const missing = new Set<string>();
  const planOf: PlanOf = (stack) => {
    if (!plans.has(stack)) missing.add(stack);
    return plans.get(stack);
  };
  const having = (wanted: StackTransfer["role"]): StackTransfer[] => transfers.filter(({ role }) => role === wanted);
  const findings =
    transfers.length === 0
      ? []
      : [
          ...checkDepartures(evidence, having("source"), planOf),
          ...checkArrivals(evidence, having("destination"), planOf),
        ];
  return { findings, notComparedWith: [...missing].sort() };
}

/** Each object that the source forgets has to be imported by the destination, or be there already. */
function checkDepartures({ objects }: Evidence, transfers: readonly StackTransfer[], planOf: PlanOf): Diagnostic[] {
  const departures = new Departures(transfers);
  const routes = new Map<Evidence, MoveRoutes>();
  return objects.flatMap((object): Diagnostic | [] => {
    const { change, fate } = object;
    const [departure] = change.action === "forget" ? addressesOnTheWay(object).flatMap((at) => departures.of(at)) : [];
    const destination = departure && planOf(departure.transfer.toStack);
    if (!destination) return [];

    const onward = routes.getOrInsertComputed(destination, () => new MoveRoutes(destination.model.statements.moves));
    const to = onward.destination(departure.to, false);
    const fault = tryFindFault(change, destination.changes.get(to.text));
    if (fault === undefined) return [];
    return {
      code: "transfer-mismatch",
      path: departure.transfer.origin,
      address: fate.from.text,
      message: `This stack forgets it, but ${destination.stack} ${fault} at ${to.text}. Nothing would manage the object.`,
      fix: "Give the Transfer the id of this object, for this key and workspace.",
    };
  });
}

/** A state that lags behind has the object at an earlier address than the one that the transfer names. */
function addressesOnTheWay({ change, fate }: PlannedObject): Address[] {
  const afterEachMove = fate.moves.map((_, index) =>
    new MoveRoutes(fate.moves.slice(0, index + 1)).destination(fate.from, false),
  );
  return [fate.from, ...afterEachMove, change.address];
}

function tryFindFault(forgotten: ResourceChange, arrival: ResourceChange | undefined): string | undefined {
  if (!arrival || arrival.action === "delete" || arrival.action === "forget") return "keeps nothing";
  if (arrival.action === "create") return "creates a new object";
  const [left, right] = [identityOf(forgotten)?.key, identityOf(arrival)?.key];
  const comparable = left !== undefined && right !== undefined && forgotten.address.type === arrival.address.type;
  if (!comparable || left === right) return undefined;
  return `${arrival.importing ? "imports" : "has"} an object with another id`;
}

/** No object that the destination imports may stay with the source, or be destroyed by it. */
function checkArrivals(
  { model, changes }: Evidence,
  transfers: readonly StackTransfer[],
  planOf: PlanOf,
): Diagnostic[] {
  const byOrigin = new Map(transfers.map((transfer) => [transfer.origin, transfer]));
  // An id that Terraform computes yields no target, so the routes tell the rest.
  const targets = new Map(model.statements.imports.map(({ to, origin }) => [to.text, byOrigin.get(origin)]));
  const byRoute = new Map(transfers.flatMap((transfer) => transfer.routes.map(({ to }) => [to.text, transfer])));
  const held = new Map<Evidence, Map<string | undefined, PlannedObject[]>>();

  return [...changes.values()].flatMap((change): Diagnostic | [] => {
    const { address, importing } = change;
    const transfer = targets.get(address.text) ?? byRoute.get(address.withKey(undefined).text);
    const source = importing && transfer && planOf(transfer.fromStack);
    const identity = source ? identityOf(change)?.key : undefined;
    if (!source || identity === undefined) return [];

    const same = held
      .getOrInsertComputed(source, () => groupBy(source.objects, (each) => identityOf(each.change)?.key))
      .get(identity);
    if (!same?.[0] || same.some((each) => each.change.action === "forget")) return [];
    const { change: other, fate } = same[0];
    const outcome = other.action === "delete" ? "would destroy it" : "keeps it, so both stacks would own it";
    return {
      code: "transfer-mismatch",
      path: transfer.origin,
      address: address.text,
      message: `This imports the object that ${source.stack} has at ${fate.from.text}. That stack ${outcome}.`,
      fix: `Correct the id, or name ${fate.from.text} in the Transfer and delete it from ${source.stack}.`,
    };
  });
}
