import type { Address } from "./address";
import { append, groupBy } from "./collections";
import type { Move } from "./statements";

/** A move without a key on either end takes every instance along; with one, it moves that instance alone. */
export function movesWhole({ from, to }: Pick<Move, "from" | "to">): boolean {
  return from.key === undefined && to.key === undefined;
}

/** Names what an end of a move selects. `a` as a whole and the keyless instance of `a` are different things. */
export function selector(address: Address, whole: boolean): string {
  return whole ? address.text : `${address.text}@`;
}

export function sourceOf(move: Move): string {
  return selector(move.from, movesWhole(move));
}

export function targetOf(move: Move): string {
  return selector(move.to, movesWhole(move));
}

/** The selectors that take this one along, innermost first. */
export function containersOf(address: Address, whole: boolean): string[] {
  const containers = whole ? [] : [address.withKey(undefined).text];
  for (let module = address.parent; module; module = module.parent) {
    containers.push(selector(module, false), module.withKey(undefined).text);
  }
  return containers;
}

export interface MoveOrder {
  /** In an order in which Terraform would carry them out. */
  readonly ordered: readonly Move[];
  /** Moves that wait for one another. */
  readonly cyclic: readonly Move[];
}

export type Precede = (first: Move, second: Move) => void;

export function orderMoves(moves: readonly Move[]): MoveOrder {
  if (areIndependent(moves)) return { ordered: moves, cyclic: [] };
  return orderBy(moves, (precede) => findPrecedences(moves, precede));
}

/**
 * A move waits for one that delivers its source, or something around either of its ends.
 * A move that carries something off waits for the moves inside it.
 */
export function findPrecedences(moves: readonly Move[], precede: Precede): void {
  const bySource = groupBy(moves, sourceOf);
  const byTarget = groupBy(moves, targetOf);
  for (const move of moves) {
    byTarget.get(sourceOf(move))?.forEach((other) => precede(other, move));
    const whole = movesWhole(move);
    for (const container of [...containersOf(move.from, whole), ...containersOf(move.to, whole)]) {
      byTarget.get(container)?.forEach((other) => precede(other, move));
      bySource.get(container)?.forEach((other) => precede(move, other));
    }
  }
}

/** Orders moves by the pairs that `link` gives. */
export function orderBy(moves: readonly Move[], link: (precede: Precede) => void): MoveOrder {
  const later = new Map<Move, Move[]>();
  const earlier = new Map<Move, Move[]>();
  link((first, second) => {
    if (first === second) return;
    append(later, first, second);
    append(earlier, second, first);
  });
  const ordered = peel(moves, earlier, later);
  if (ordered.length === moves.length) return { ordered, cyclic: [] };
  // Peeling from the other end too leaves out the moves that merely wait for a cycle.
  const acyclic = new Set([...ordered, ...peel(moves, later, earlier)]);
  return { ordered, cyclic: moves.filter((move) => !acyclic.has(move)) };
}

/** Plain renames in the root module, of which an app can have thousands. */
function areIndependent(moves: readonly Move[]): boolean {
  if (!moves.every((move) => movesWhole(move) && !move.from.parent && !move.to.parent)) return false;
  const sources = new Set(moves.map(sourceOf));
  return !moves.some((move) => sources.has(targetOf(move)));
}

function peel(moves: readonly Move[], waitsFor: Map<Move, Move[]>, releases: Map<Move, Move[]>): Move[] {
  const waiting = new Map([...waitsFor].map(([move, others]) => [move, others.length]));
  const ready = moves.filter((move) => !waiting.has(move));
  for (const move of ready) {
    for (const released of releases.get(move) ?? []) {
      const left = (waiting.get(released) ?? 0) - 1;
      waiting.set(released, left);
      if (left === 0) ready.push(released);
    }
  }
  return ready;
}

/** Follows addresses through moves, as if nothing stood in the way. */
export class MoveRoutes {
  private readonly bySource = new Map<string, Move>();
  private readonly destinations = new Map<string, Address>();

  public constructor(moves: readonly Move[]) {
    for (const move of moves) this.add(move);
  }

  public add(move: Move): void {
    this.bySource.set(sourceOf(move), move);
    if (this.destinations.size > 0) this.destinations.clear();
  }

  public delete(move: Move): void {
    this.bySource.delete(sourceOf(move));
    this.destinations.clear();
  }

  public tryFindMove(source: Address, whole: boolean): Move | undefined {
    return this.bySource.get(selector(source, whole));
  }

  /** Where an instance, or a whole resource or call, ends up. In a cycle, where it comes round. */
  public destination(address: Address, whole: boolean): Address {
    let next = this.step(address, whole);
    if (!next) return address;
    const passed = new Set([selector(address, whole)]);
    let current = address;
    // The bound stops a module that moves into itself.
    while (next && passed.size <= this.bySource.size) {
      current = next;
      const id = selector(current, whole);
      const known = this.destinations.get(id);
      if (known) current = known;
      if (known || passed.has(id)) break;
      passed.add(id);
      next = this.step(current, whole);
    }
    for (const id of passed) this.destinations.set(id, current);
    return current;
  }

  /** Each address that an instance has on its way, its own first. */
  public way(address: Address): Address[] {
    const way = [address];
    for (let at = this.step(address, false); at && way.length <= this.bySource.size; at = this.step(at, false)) {
      way.push(at);
    }
    return way;
  }

  /** Whether some move carries it further. At a {@link destination}, that means a cycle. */
  public movesOn(address: Address, whole: boolean): boolean {
    return this.step(address, whole) !== undefined;
  }

  /** The same address under the final names of the modules around it. */
  public inFinalModule(address: Address): Address {
    return address.parent ? address.withParent(this.destination(address.parent, false)) : address;
  }

  private step(address: Address, whole: boolean): Address | undefined {
    const ownMove = this.tryFindMove(address, whole);
    if (ownMove) return ownMove.to;
    const wholeMove = whole ? undefined : this.tryFindMove(address.withKey(undefined), true);
    if (wholeMove) return wholeMove.to.withKey(address.key);
    const parent = address.parent && this.step(address.parent, false);
    return parent && address.withParent(parent);
  }
}
