import { scratchAddress } from "../../constructs/emitter/scratch";
import type { Address } from "../../model/address";
import { append } from "../../model/collections";
import { MoveRoutes } from "../../model/move-graph";
import type { Move } from "../../model/statements";
import { Departures, departuresAlong, markerOf, type StackTransfer } from "../../model/transfers";
import { parkingOf, tryFindStepIn } from "../transfer/cargo";
import type { StackView } from "./stack-view";

/** Where one state stands in the transfers into and out of its stack. */
export class Passage {
  /** Those that `cdktf-migrate transfer` has yet to carry out on this state. */
  public readonly open: ReadonlySet<StackTransfer>;
  /** The newest generated migration that a marker proves the state to have reached, or -1. */
  public readonly reached: number;
  /** The objects that leave, or change places, by address. */
  public readonly leaving = new Map<string, StackTransfer>();
  /** By the transfer's id, the addresses that wait for it, or for the deploy that destroys what it displaced. */
  public readonly pending = new Map<string, Address[]>();
  private readonly graves = new Set<string>();

  public constructor(view: StackView, objects: readonly Address[], markers: ReadonlySet<string>) {
    const { transfers = [], statements } = view.settlement.model;
    // The state of a stack that is gone ends empty, with no marker.
    const isSpent = view.isGone && objects.length === 0;
    const marked = transfers.filter((transfer) => markers.has(markerOf(transfer).text));
    this.open = new Set(isSpent ? [] : transfers.filter((each) => !each.byImport && !markers.has(markerOf(each).text)));
    this.reached = Math.max(-1, ...marked.map(({ step = -1 }) => step));

    const outgoing = transfers.filter((each) => each.role !== "destination" && (each.byImport || this.open.has(each)));
    if (outgoing.length > 0) this.findLeaving(objects, outgoing, [...view.recorded.moves, ...statements.moves]);
    for (const { id, role, routes } of this.open) {
      if (role === "destination") for (const { to } of routes) append(this.pending, id, to);
    }
    for (const transfer of this.open) {
      if (!this.pending.has(transfer.id)) append(this.pending, transfer.id, markerOf(transfer));
    }
    for (const transfer of marked) this.findGraves(objects, transfer);
  }

  /** Whether a transfer accounts for an object that the code does not declare. */
  public explains({ text }: Address): boolean {
    const transfer = this.leaving.get(text);
    return (transfer !== undefined && !transfer.byImport) || this.graves.has(text);
  }

  private findLeaving(objects: readonly Address[], outgoing: readonly StackTransfer[], moves: readonly Move[]): void {
    const [departures, routes] = [new Departures(outgoing), new MoveRoutes(moves)];
    const parkings = new Map(outgoing.map((transfer) => [parkingOf(transfer).text, transfer]));
    const rest = outgoing.find((transfer) => transfer.rest);
    for (const address of objects) {
      const [departure] = departuresAlong(routes.way(address), departures);
      const transfer = parkings.get(address.outermost.text) ?? departure?.transfer ?? rest;
      if (!transfer) continue;
      this.leaving.set(address.text, transfer);
      append(this.pending, transfer.id, address);
    }
  }

  private findGraves(objects: readonly Address[], { displaced, role, routes, id }: StackTransfer): void {
    if (displaced !== "destroy" || role === "source") return;
    const graves = new Set(routes.map(({ to }) => scratchAddress(to, "destroyed").text));
    for (const address of objects.filter((each) => tryFindStepIn(graves, each))) {
      this.graves.add(address.text);
      append(this.pending, id, address);
    }
  }
}
