import { type Address, selectorsOf } from "../../model/address";
import { groupBy, uniqueBy } from "../../model/collections";
import { isReorderMarker, markerOf, type Transfer } from "../../model/transfers";
import { type Log, receive } from "./arrivals";
import { EMPTY_RECEIPT, findParcels, type Parcel, parkingOf, receiptFor, type Side } from "./cargo";
import type { StateContents } from "./ledger";
import type { TransferredObject } from "./types";

export interface Outcome extends Log {
  /** In this order, every object is in some state at all times, and a stack that holds a stale copy cannot plan. */
  readonly pushes: { readonly stack: string; readonly contents: StateContents }[];
  readonly objects: TransferredObject[];
  /** Those that their destinations had not seen, and whose sources had nothing to give. */
  readonly emptyHanded: Transfer[];
  /** Those that had anything left to do. */
  readonly pending: Transfer[];
}

const LAST = Number.MAX_SAFE_INTEGER;

/** Carries out on the ledgers whatever their markers say is left to do. It is pure but for the ledgers. */
export function carryOut(transfers: readonly Transfer[], sideOf: (stack: string) => Side): Outcome {
  const outcome: Outcome = { pushes: [], objects: [], emptyHanded: [], pending: [], findings: [], displaced: [] };
  // A renamed stack gets its state before the declarations in its code act on that.
  const renamed = new Set(transfers.flatMap(({ rest, fromStack }) => (rest ? fromStack : [])));
  const steps = groupBy(transfers, ({ step, fromStack }) => step ?? LAST - Number(renamed.has(fromStack)));
  const declared = new Set(transfers.map((transfer) => markerOf(transfer).text));
  for (const [, step] of [...steps].sort(([left], [right]) => left - right)) {
    new Step(step, sideOf, declared, outcome).run();
  }
  return outcome;
}

/** Transfers that apply at once: first a push to each destination, then one to each source. */
class Step {
  /** By the transfer's id. */
  private readonly cargo: Map<string, Parcel[]>;
  /** One transfer for each marker that its source lacks. */
  private readonly leaving: Map<string, Transfer[]>;
  private readonly markers: Transfer[];
  /** The selectors under which each destination holds something, before anything arrives. */
  private readonly occupied = new Map<string, Set<string>>();

  public constructor(
    transfers: readonly Transfer[],
    private readonly sideOf: (stack: string) => Side,
    /** The markers that the code has, of all steps. */
    private readonly declared: ReadonlySet<string>,
    private readonly outcome: Outcome,
  ) {
    const open = transfers.filter((each) => each.byImport || this.receiptIn(each.fromStack, each) === undefined);
    const parcels = [...groupBy(open, ({ fromStack }) => fromStack)].flatMap(([stack, outgoing]) =>
      findParcels(sideOf(stack), outgoing, (finding) => outcome.findings.push(finding)),
    );
    this.cargo = groupBy(parcels, ({ transfer }) => transfer.id);
    this.markers = uniqueBy(
      transfers.filter(({ byImport }) => !byImport),
      ({ id }) => id,
    );
    this.leaving = groupBy(
      this.markers.filter((each) => this.receiptIn(each.fromStack, each) === undefined),
      ({ fromStack }) => fromStack,
    );
  }

  public run(): void {
    const arriving = this.markers.filter((transfer) => {
      const [receipt, parcels] = [this.receiptIn(transfer.toStack, transfer), this.parcelsOf(transfer)];
      return receipt === undefined || (parcels.length > 0 && receipt !== receiptFor(parcels));
    });
    const isArriving = new Set(arriving);
    for (const transfer of this.markers) {
      const parcels = this.parcelsOf(transfer);
      const { fromStack, toStack } = transfer;
      if (parcels.length > 0 || isArriving.has(transfer)) this.outcome.pending.push(transfer);
      if (parcels.length === 0 && isArriving.has(transfer)) this.checkEmptyHanded(transfer);
      if (fromStack === toStack) this.checkRepeat(transfer);
      for (const { from, to, held } of parcels) {
        const moves = fromStack !== toStack || from.text !== to.text;
        if (moves && !held.instance.deposed)
          this.outcome.objects.push({ fromStack, from: from.text, toStack, to: to.text });
      }
    }
    for (const [stack, incoming] of groupBy(arriving, ({ toStack }) => toStack))
      this.arrive(this.sideOf(stack), incoming);
    for (const [stack, outgoing] of this.leaving) this.depart(this.sideOf(stack), outgoing);
  }

  private arrive(side: Side, incoming: readonly Transfer[]): void {
    const { name, ledger } = side;
    const outgoing = this.leaving.get(name) ?? [];
    const parcels = new Map(outgoing.flatMap((each) => this.parcelsOf(each)).map((parcel) => [parcel.held, parcel]));
    // What leaves is parked, or else marked as gone, so that a rerun cannot take an arrival for it.
    ledger.objects = ledger.objects.flatMap((held) => {
      const parcel = parcels.get(held);
      if (!parcel) return held;
      if (parcel.transfer.toStack === name) return [];
      return { ...held, address: parcel.from.within(parkingOf(parcel.transfer)) };
    });
    for (const transfer of outgoing) if (this.parcelsOf(transfer).length === 0) this.mark(side, transfer);

    receive(
      side,
      incoming.flatMap((transfer) => this.parcelsOf(transfer)),
      this.outcome,
    );
    for (const transfer of incoming) {
      this.mark(side, transfer);
      if (transfer.rest && this.parcelsOf(transfer).length > 0) inherit(side, this.sideOf(transfer.fromStack));
    }
    this.push(side);
  }

  private depart(side: Side, outgoing: readonly Transfer[]): void {
    const across = outgoing.filter(({ toStack }) => toStack !== side.name);
    if (across.length === 0) return;
    const gone = new Set(across.flatMap((transfer) => this.parcelsOf(transfer)).map(({ held }) => held));
    const parkings = new Set(across.map((transfer) => parkingOf(transfer).text));
    side.ledger.objects = side.ledger.objects.filter(
      (held) => !gone.has(held) && !parkings.has(held.address.outermost.text),
    );
    for (const transfer of across) this.mark(side, transfer);
    this.push(side);
  }

  private checkEmptyHanded(transfer: Transfer): void {
    const { fromStack, toStack, origin: path, routes } = transfer;
    const { ledger, moves, configuration } = this.sideOf(toStack);
    if (fromStack === toStack || !configuration || routes.length === 0) return;
    const occupied = this.occupied.getOrInsertComputed(
      toStack,
      () => new Set(ledger.objects.flatMap(({ address }) => selectorsOf(address))),
    );
    if (routes.some(({ to }) => moves.way(to).some(({ text }) => occupied.has(text)))) return;
    if ((this.receiptIn(fromStack, transfer) ?? EMPTY_RECEIPT) === EMPTY_RECEIPT) {
      this.outcome.emptyHanded.push(transfer);
      return;
    }
    this.outcome.findings.push({
      code: "transfer-destination-empty",
      stack: toStack,
      path,
      message: `The state of ${fromStack} has handed its objects over, but this state of ${toStack} does not have them. A deploy would create them again.`,
      fix: `Check the backend and the workspace of ${toStack}. If its objects were destroyed, allow "${toStack}:".`,
    });
  }

  /** The marker of a swap or a shift is named after its path, so a later rename makes it look pending again. */
  private checkRepeat(transfer: Transfer): void {
    const { fromStack: stack, origin: path } = transfer;
    const { moves } = this.sideOf(stack);
    const formerHomes = this.parcelsOf(transfer).flatMap(({ from, held: { cameFrom = stack } }) =>
      cameFrom !== stack || moves.way(from).length > 1 ? cameFrom : [],
    );
    const markers = [...new Set(formerHomes)].flatMap((home) => this.undeclaredMarkersIn(this.sideOf(home)));
    if (!markers.some(isReorderMarker)) return;
    this.outcome.findings.push({
      code: "transfer-repeated",
      stack,
      path,
      message:
        "Its objects have been renamed, and their state has been through a swap or a shift that the code no longer names. If that was this one, it would happen twice.",
      fix: `If so, run with --skip ${path}. If this is another one, allow "${stack}:".`,
    });
  }

  private undeclaredMarkersIn({ ledger }: Side): Address[] {
    return [...ledger.markers.values()].flatMap(({ address }) => (this.declared.has(address.text) ? [] : address));
  }

  private parcelsOf({ id }: Transfer): readonly Parcel[] {
    return this.cargo.get(id) ?? [];
  }

  private receiptIn(stack: string, transfer: Transfer): string | undefined {
    return this.sideOf(stack).ledger.tryReadReceipt(markerOf(transfer));
  }

  private mark({ ledger }: Side, transfer: Transfer): void {
    ledger.mark(markerOf(transfer), receiptFor(this.parcelsOf(transfer)));
  }

  private push(side: Side): void {
    const { name, ledger, configuration } = side;
    // The next deploy would delete these. Until then, objects that came back could leave again with no stop.
    for (const marker of this.undeclaredMarkersIn(side)) {
      if (isReorderMarker(marker)) ledger.unbind(marker);
      else ledger.markers.delete(marker.text);
    }
    const contents = ledger.contents();
    // A removed stack keeps only the markers that stop its old code. One that has no state gets none.
    if (!configuration && ledger.objects.length === 0) {
      const isMarked = ledger.bindsTransferMarkers && !ledger.wasEmpty;
      contents.resources = contents.resources.filter(({ mode }) => isMarked && mode === "managed");
    }
    this.outcome.pushes.push({ stack: name, contents });
  }
}

/** A swap that the stack has been through under its old name must not happen again. */
function inherit({ ledger }: Side, { ledger: old }: Side): void {
  for (const [text, marker] of old.markers) if (isReorderMarker(marker.address)) ledger.markers.set(text, marker);
  ledger.outputs = { ...old.outputs, ...ledger.outputs };
}
