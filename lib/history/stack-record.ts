import type { Address, InstanceKey } from "../model/address";
import { append } from "../model/collections";
import type { Diagnostic } from "../model/diagnostics";
import type { JsonObject } from "../model/json";
import { MoveRoutes, movesWhole } from "../model/move-graph";
import type { Move, Removal } from "../model/statements";
import type { Destruction } from "./replay";

type Departure = Move | Removal;

/** What has left one resource or call, in order. */
class BlockDepartures {
  public readonly all: Departure[] = [];
  private readonly positions = new Map<InstanceKey | undefined, number[]>();

  public constructor(departures: Iterable<Departure> = []) {
    for (const departure of departures) this.add(departure);
  }

  public add(departure: Departure): void {
    append(this.positions, departure.from.key, this.all.length);
    this.all.push(departure);
  }

  /** Those that can be about one instance: they have its key, or none. */
  public about(key: InstanceKey | undefined): Departure[] {
    const positions = [...new Set([key, undefined])].flatMap((each) => this.positions.get(each) ?? []);
    return positions.sort((left, right) => left - right).flatMap((position) => this.all[position] ?? []);
  }
}

/**
 * The statements about one stack, added in the order in which they were made. Terraform knows no such order, and
 * a state may be at any step. So an address can come back into use only for the object that left it.
 */
export class StackRecord {
  public readonly moves = new Set<Move>();
  public readonly forgotten: Removal[] = [];
  public readonly destroyed: Destruction[] = [];
  public readonly diagnostics: Diagnostic[] = [];
  /** Unlike `moves`, it keeps a migration that a later one cancels, and has none that a transfer inherits. */
  public readonly migrations = new Map<string, Address>();
  /** The last migration that names the stack. */
  public origin?: string;
  public retirement?: { readonly origin: string; readonly backend?: JsonObject };
  private readonly routes = new MoveRoutes([]);
  /** What has left each resource or call, under every name that it has had since. */
  private readonly departures = new Map<string, BlockDepartures>();

  public constructor(public name: string) {}

  /** An object leaves by a transfer, which would take along whatever a later move brings to its address. */
  public handOver(departure: Removal): void {
    this.depart(departure);
  }

  /** A transfer overwrites nothing, and stops every plan until it has run, so no deploy could clear its way either. */
  public receive(route: Move): void {
    const rival = this.departuresFrom(route.to, movesWhole(route)).find(
      (each) => "ids" in each && (movesWhole(route) || isWhole(each) || each.from.key === route.to.key),
    );
    if (rival) this.diagnostics.push(addressReused(route, rival));
  }

  /** A state that lags behind brings along all that the other stack's statements are about. */
  public inherit({ moves, forgotten, destroyed }: StackRecord): void {
    for (const move of moves) this.addMove(move);
    for (const removal of forgotten) this.forget(removal);
    for (const destruction of destroyed) this.destroy(destruction);
  }

  public forget(removal: Removal): void {
    this.forgotten.push(removal);
    this.depart(removal);
  }

  public destroy(destruction: Destruction): void {
    this.destroyed.push(destruction);
    this.depart(destruction);
  }

  public addMoves(moves: readonly Move[]): void {
    for (const move of moves) {
      const rival = this.tryFindRival(move, this.cancelDeparture(move));
      if (rival) this.diagnostics.push(addressReused(move, rival));
      this.addMove(move);
    }
  }

  private addMove(move: Move): void {
    this.moves.add(move);
    this.routes.add(move);
    if (movesWhole(move)) {
      const inherited = this.departuresFrom(move.from, true).filter((each) => !isWhole(each));
      const all = new Set([...this.departuresFrom(move.to, true), ...inherited]);
      this.departures.set(move.to.text, new BlockDepartures(all));
    }
    this.depart(move);
  }

  private depart(departure: Departure): void {
    this.departures
      .getOrInsertComputed(departure.from.withKey(undefined).text, () => new BlockDepartures())
      .add(departure);
  }

  private departuresFrom(address: Address, whole: boolean): Departure[] {
    const block = this.departures.get(address.withKey(undefined).text);
    const all = (whole ? block?.all : block?.about(address.key)) ?? [];
    return all.filter((each) => !("to" in each) || this.moves.has(each));
  }

  /** A move back cancels the move that left: a state that is still there is where it should be. */
  private cancelDeparture({ from, to }: Move): Move | undefined {
    const earlier = this.departuresFrom(to, false).find((each): each is Move => {
      if (!("to" in each) || each.from.key !== to.key || (movesWhole(each) && !movesWhole({ from, to }))) return false;
      return this.routes.destination(each.to, movesWhole(each)).text === from.text;
    });
    if (earlier) {
      this.moves.delete(earlier);
      this.routes.delete(earlier);
    }
    return earlier;
  }

  /** What a state that lags behind would still hold at the move's target, where it would block the move. */
  private tryFindRival(move: Move, cancelled: Move | undefined): Departure | undefined {
    const { to } = move;
    const whole = movesWhole(move);
    if (whole && cancelled && movesWhole(cancelled)) return undefined;
    const own = this.departuresFrom(to, whole).find((each) => whole || isWhole(each) || each.from.key === to.key);
    const around = (to.parent?.steps ?? []).flatMap((module) =>
      this.departuresFrom(module, false).filter(
        (each) => "ids" in each && (isWhole(each) || each.from.key === module.key),
      ),
    );
    return own ?? around[0];
  }
}

function isWhole(departure: Departure): boolean {
  return "to" in departure ? movesWhole(departure) : departure.from.key === undefined;
}

function addressReused({ from, to, origin }: Move, rival: Departure): Diagnostic {
  return {
    code: "address-reused",
    path: origin,
    address: to.text,
    message: `${from.text} is to move here, but a state that has not applied ${rival.origin} still holds ${rival.from.text}, which would block the move.`,
    fix: `Choose an id or key that the stack never had. Or deploy ${rival.origin} everywhere first, and run "npx cdktf-migrate prune", which frees the name.`,
  };
}

const FIXES: Partial<Record<Diagnostic["code"], string>> = {
  "source-still-declared":
    'Give what now has the old address another id or key. Or deploy this migration everywhere first, and run "npx cdktf-migrate prune", which frees the name.',
  "removed-still-declared":
    "Give what now has the address another id. If it is to be the object that was forgotten, add an Import for it, or Terraform creates a second one.",
  "ambiguous-move":
    'If a declaration says otherwise, delete that. If two branches moved one object to different places, drop the migration of one, and run "npx cdktf-migrate generate" again.',
};

/** The same rejection with a fix that suits a generated migration, which has no props to change. */
export function aboutMigration(rejection: Diagnostic): Diagnostic {
  return { ...rejection, fix: FIXES[rejection.code] ?? rejection.fix };
}
