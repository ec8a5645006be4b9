import { type Address, selectorsOf } from "../model/address";
import { append } from "../model/collections";
import type { MoveRoutes } from "../model/move-graph";
import { type Departure, Departures, departuresAlong, type Transfer } from "../model/transfers";
import { slotOf } from "./inventory";
import type { Entry } from "./snapshot";

/** The entries of a snapshot while transfers change it. A step looks only at those that it names. */
export class Occupants {
  /** In the order of their arrival, which the number repeats. */
  private readonly present = new Map<Entry, number>();
  /** Under their slots and where the moves lead those. An entry that has left stays listed. */
  private readonly bySelector = new Map<string, Entry[]>();
  private arrivals = 0;

  public constructor(
    entries: readonly Entry[],
    private readonly moves: MoveRoutes,
  ) {
    for (const entry of entries) this.add(entry);
  }

  public get entries(): Entry[] {
    return [...this.present.keys()];
  }

  public takeOut(transfers: readonly Transfer[]): { entry: Entry; departure: Departure }[] {
    const departures = new Departures(transfers);
    const rest = transfers.find((transfer) => transfer.rest);
    const candidates = rest
      ? this.entries
      : this.within(transfers.flatMap(({ routes }) => routes.map(({ from }) => from)));
    return candidates.flatMap((entry) => {
      const slot = slotOf(entry);
      const moved = this.moves.destination(slot, false);
      const departure = departuresAlong([slot, moved], departures)[0] ?? (rest && { transfer: rest, to: moved });
      if (!departure) return [];
      this.present.delete(entry);
      return { entry, departure };
    });
  }

  /** Each takes the place of what stands in its slot. */
  public putIn(entries: readonly Entry[]): void {
    const slots = entries.map(slotOf);
    const taken = new Set(slots.map(({ text }) => text));
    for (const entry of this.within(slots)) if (taken.has(slotOf(entry).text)) this.present.delete(entry);
    for (const entry of entries) this.add(entry);
  }

  private add(entry: Entry): void {
    this.present.set(entry, this.arrivals++);
    const slot = slotOf(entry);
    for (const text of new Set([slot, this.moves.destination(slot, false)].flatMap(selectorsOf)))
      append(this.bySelector, text, entry);
  }

  private within(addresses: readonly Address[]): Entry[] {
    const listed = new Set(addresses.flatMap(({ text }) => this.bySelector.get(text) ?? []));
    const position = (entry: Entry): number => this.present.get(entry) ?? 0;
    return [...listed]
      .filter((entry) => this.present.has(entry))
      .sort((left, right) => position(left) - position(right));
  }
}
