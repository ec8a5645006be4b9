import { hash } from "node:crypto";
import { Address } from "./address";
import { append } from "./collections";
import type { JsonObject } from "./json";
import { movesWhole, selector } from "./move-graph";
import { MARKER_TYPE, tryReadVersion } from "./version-marker";

/** Its ends read as those of a `moved` block do: with no key on either, every instance comes along. */
export interface Route {
  readonly from: Address;
  readonly to: Address;
  /** It follows from a subtree, so a route that is named outright beats it. */
  readonly inferred?: boolean;
}

/** Objects that change state, or that change places within one state in a way that `moved` blocks cannot say. */
export interface Transfer {
  /** The construct path, or the file, that asked for it. */
  readonly origin: string;
  /** From {@link transferId}. It names the marker in users' states, so it must never change. */
  readonly id: string;
  readonly fromStack: string;
  readonly toStack: string;
  /** They apply all at once, so two of them may swap. */
  readonly routes: readonly Route[];
  /** The source stack is gone as a whole: what no route selects comes along under its address. */
  readonly rest?: boolean;
  /** Where a source stack that is gone kept its state, as in `{ gcs: { bucket, prefix } }` or `{ cloud: { ... } }`. */
  readonly fromBackend?: JsonObject;
  /** What becomes of an object that stands where another arrives. Without it, such a transfer is refused. */
  readonly displaced?: "forget" | "destroy";
  /** `removed` and `import` blocks carry it out, so it has no marker. */
  readonly byImport?: boolean;
  /** Transfers of one step apply at once, and after those of lower steps. Without one, it comes last. */
  readonly step?: number;
}

/** A transfer as one of its stacks sees it. */
export interface StackTransfer extends Transfer {
  readonly role: "source" | "destination" | "both";
}

/** Those of the transfers that concern a stack. */
export function transfersOf(stack: string, transfers: readonly Transfer[]): StackTransfer[] {
  return transfers.flatMap((transfer): StackTransfer[] => {
    const [leaves, arrives] = [transfer.fromStack === stack, transfer.toStack === stack];
    if (!leaves && !arrives) return [];
    return [{ ...transfer, role: leaves && arrives ? "both" : leaves ? "source" : "destination" }];
  });
}

/** The stored names of all releases depend on this function. */
export function transferId(identity: readonly unknown[]): string {
  return hash("sha256", JSON.stringify(identity)).slice(0, 12);
}

/** What a marker holds in `triggers_replace`. States store it, so it must never change. */
export const MARKER_VALUE = "cdktf-migrate";

const MARKER_NAME = /^cdktf_migrate_(transferred|reordered)_[0-9a-f]{12}$/;

/** The object whose presence in a state says that this state's part of the transfer is done. Without it, every plan fails. */
export function markerOf({ id, fromStack, toStack }: Transfer): Address {
  return new Address(MARKER_TYPE, `cdktf_migrate_${fromStack === toStack ? "reordered" : "transferred"}_${id}`);
}

/** Whether it is a version marker or that of a transfer. Those stand for no infrastructure, so deleting one is no loss. */
export function isMarker(address: Address): boolean {
  const { type, name, parent } = address;
  return type === MARKER_TYPE && !parent && (MARKER_NAME.test(name) || tryReadVersion(address) !== undefined);
}

export function getTransferId({ name }: Address): string {
  return name.slice(name.lastIndexOf("_") + 1);
}

/** Whether it is the marker of a swap or a shift, which does not depend on the stack's name. */
export function isReorderMarker(address: Address): boolean {
  return isMarker(address) && address.name.includes("_reordered_");
}

export interface Departure<T extends Transfer = Transfer> {
  readonly transfer: T;
  /** The object's address in the destination. */
  readonly to: Address;
}

/** Finds where transfers out of one stack take an object. It leaves `rest` to the caller. */
export class Departures<T extends Transfer = Transfer> {
  private readonly bySource = new Map<string, { transfer: T; route: Route }[]>();

  public constructor(transfers: readonly T[]) {
    for (const transfer of transfers) {
      for (const route of transfer.routes)
        append(this.bySource, selector(route.from, movesWhole(route)), { transfer, route });
    }
  }

  /** The most specific route wins. More than one result means that routes contradict each other. */
  public of(instance: Address): Departure<T>[] {
    for (const whole of [false, true]) {
      const all = this.bySource.get(selector(whole ? instance.withKey(undefined) : instance, whole));
      if (!all) continue;
      const named = all.filter(({ route }) => !route.inferred);
      return (named.length > 0 ? named : all).map(({ transfer, route: { to } }) => ({
        transfer,
        to: whole ? to.withKey(instance.key) : to,
      }));
    }
    const around = instance.parent ? this.of(instance.parent) : [];
    return around.map(({ transfer, to }) => ({ transfer, to: instance.withParent(to) }));
  }
}

/** Where transfers take an object whose moves lead it along `way`. The first address that any route selects decides. */
export function departuresAlong<T extends Transfer>(
  way: readonly Address[],
  departures: Departures<T>,
): Departure<T>[] {
  return (
    way
      .values()
      .map((at) => departures.of(at))
      .find((found) => found.length > 0) ?? []
  );
}
