import { Address, MODULE, replaceStep } from "../../model/address";
import { groupBy } from "../../model/collections";
import type { Configuration } from "../../model/configuration";
import type { MoveRoutes } from "../../model/move-graph";
import type { Removal } from "../../model/statements";
import { type Departure, Departures, departuresAlong, type Transfer, transferId } from "../../model/transfers";
import { CommandError } from "../errors";
import type { Held, Ledger } from "./ledger";
import type { TransferFinding } from "./types";

/** A state, and what its stack's code says about it. */
export interface Side {
  readonly name: string;
  readonly ledger: Ledger;
  /** The moves that the state may not have applied yet. */
  readonly moves: MoveRoutes;
  /** Absent if the app no longer has the stack. */
  readonly configuration?: Configuration;
  /** What the migrations of a stack that is gone forget or destroy. */
  readonly givenUp: readonly Removal[];
}

/** An object on its way. `from` is the address that it had before any parking. */
export interface Parcel extends Departure {
  readonly held: Held;
  readonly from: Address;
}

/** Where a state keeps what has yet to leave it, once other objects have arrived and may have taken its address. */
export function parkingOf({ id }: Transfer): Address {
  return new Address(MODULE, `cdktf_migrate_leaving_${id}`);
}

/** The objects of a source that these transfers take. One by import takes none, but still beats a wider route. */
export function findParcels(
  source: Side,
  transfers: readonly Transfer[],
  report: (finding: TransferFinding) => void,
): Parcel[] {
  const byParking = groupBy(transfers, (transfer) => parkingOf(transfer).text);
  const places = groupBy(source.ledger.objects, ({ address: { outermost } }) => byParking.get(outermost.text));
  const unparked = transfers.filter((transfer) => !places.has(byParking.get(parkingOf(transfer).text)));

  return [...places].flatMap(([parkedFor, objects]) => {
    const departuresOf = departureFinder(source, parkedFor ?? unparked);
    return objects.flatMap((held): Parcel | [] => {
      const from = parkedFor ? replaceStep(held.address, held.address.outermost, undefined) : held.address;
      const [first, ...others] = departuresOf(from);
      if (!first && parkedFor) {
        throw new CommandError(
          `${parkedFor[0].origin} was changed while it was half done. Undo that change, or restore the backup.`,
        );
      }
      if (!first || first.transfer.byImport) return [];
      const rival = others.find(
        ({ to, transfer }) => to.text !== first.to.text || transfer.toStack !== first.transfer.toStack,
      );
      if (rival) report(describeRivals(from, first, rival));
      return { ...first, held, from };
    });
  });
}

function departureFinder(source: Side, transfers: readonly Transfer[]): (address: Address) => Departure[] {
  const departures = new Departures(transfers);
  const isGivenUp = givenUpIn(source);
  const rest = transfers.filter((transfer) => transfer.rest);
  return (address) => {
    const way = source.moves.way(address);
    const routed = departuresAlong(way, departures);
    if (routed.length > 0 || isGivenUp(address)) return routed;
    return rest.map((transfer) => ({ transfer, to: way.at(-1) ?? address }));
  };
}

export function givenUpIn({ givenUp, moves }: Side): (address: Address) => boolean {
  const named = new Set(givenUp.map(({ from }) => from.text));
  return (address) => named.size > 0 && moves.way(address).some((at) => tryFindStepIn(named, at));
}

/** The innermost step of an address that one of these names, with or without its key. */
export function tryFindStepIn(named: ReadonlySet<string>, address: Address): Address | undefined {
  return address.steps.findLast((step) => named.has(step.text) || named.has(step.withKey(undefined).text));
}

function describeRivals(from: Address, first: Departure, rival: Departure): TransferFinding {
  const place = ({ to, transfer }: Departure): string => `${to.text} in ${transfer.toStack}`;
  return {
    code: "ambiguous-move",
    stack: first.transfer.fromStack,
    path: rival.transfer.origin,
    address: from.text,
    message: `This takes it to ${place(rival)}, while ${first.transfer.origin} takes it to ${place(first)}.`,
    fix: "Keep one of the two, or give the object a Transfer of its own.",
  };
}

export const EMPTY_RECEIPT = receiptFor([]);

/**
 * Tells a rerun that what the source still holds is what the destination got, whatever became of it there.
 * Terraform logs it as the marker's id, so it rests on nothing but other ids.
 */
export function receiptFor(parcels: readonly Parcel[]): string {
  const lines = parcels.map(({ from, held }) => JSON.stringify([from.text, held.instance.attributes?.id]));
  return transferId(lines.sort());
}
