import type { MigrationStatement } from "../../history/migration";
import type { Recorded } from "../../history/replay";
import type { Entry, Snapshot } from "../../history/snapshot";
import type { Address } from "../../model/address";
import { append } from "../../model/collections";
import { CommandError } from "../errors";
import { emptyStack } from "../review";
import { parseStackAddress } from "../stack-address";
import type { SynthesizedStack } from "../synthesis";
import type { Baseline } from "./baseline";
import type { StateLocation } from "./gone-stacks";
import { afterTransfers, entriesBySelector, type TransferStatement } from "./transfers";
import { BLANK } from "./types";

interface Located {
  readonly stack: SynthesizedStack;
  readonly address: Address;
  readonly entries: readonly Entry[];
}

/** The snapshots while answers are applied to them, and the statements that the answers amount to. */
export class WorkingCopy {
  public readonly statements: MigrationStatement[] = [];
  /** For the stacks in {@link vanished} whose state can be found. */
  public readonly locations = new Map<string, StateLocation>();
  public readonly names: readonly string[];
  public readonly undeployed = new Set<Entry>();
  private readonly gone = new Map<string, SynthesizedStack>();
  private readonly current = new Map<string, Snapshot | undefined>();
  private readonly arrivals = new Map<string, Set<string>>();
  /** The stacks whose snapshots have each block of the root module. */
  private holders?: Map<string, SynthesizedStack[]>;

  public constructor(
    public readonly baseline: Baseline,
    public readonly records: ReadonlyMap<string, Recorded>,
  ) {
    for (const [stack, snapshot] of baseline.stored) this.current.set(stack, snapshot);
    for (const snapshot of baseline.app.vanished) {
      this.current.set(snapshot.stack, snapshot);
      this.gone.set(snapshot.stack, emptyStack(snapshot.stack));
    }
    this.names = [...new Set([...this.snapshots.keys(), ...(baseline.app.names?.present ?? []), ...records.keys()])];
  }

  public get stacks(): SynthesizedStack[] {
    return [...this.baseline.app.stacks, ...this.vanished.values()];
  }

  /** Stacks that are gone, and were neither renamed nor dropped. They declare nothing. */
  public get vanished(): ReadonlyMap<string, SynthesizedStack> {
    return this.gone;
  }

  public get snapshots(): ReadonlyMap<string, Snapshot | undefined> {
    return this.current;
  }

  /** Takes a stack that was renamed or dropped out of {@link vanished}. */
  public dismiss(stack: string): void {
    this.gone.delete(stack);
    this.holders = undefined;
  }

  public setSnapshot(stack: string, snapshot: Snapshot | undefined): void {
    this.current.set(stack, snapshot);
    this.holders = undefined;
  }

  public trySnapshot(stack: string): Snapshot | undefined {
    const snapshot = this.snapshots.get(stack);
    return snapshot && { ...snapshot, entries: snapshot.entries.filter((entry) => !this.undeployed.has(entry)) };
  }

  /** Whether the snapshot has anything at or inside an address. */
  public has(stack: string, address: Address): boolean {
    return this.entriesWithin(stack, address).length > 0;
  }

  /** Whether a migration brings an object here that a state may hold under its earlier address. */
  public hasArrived(stack: string, address: Address): boolean {
    const targets = this.arrivals.getOrInsertComputed(stack, () => {
      const { moves = [], transfers = [] } = this.records.get(stack) ?? {};
      const all = [...moves, ...transfers.flatMap(({ role, routes }) => (role === "source" ? [] : routes))];
      return new Set(all.map(({ to }) => to.text));
    });
    return targets.has(address.text);
  }

  /** How the command line names an address: with its stack only where that is needed. */
  public nameOf(stack: string, address: Address): string {
    const shared = this.holdersOf(address).some(({ name }) => name !== stack && this.has(name, address));
    return shared ? `${stack}:${address.text}` : address.text;
  }

  public addTransfers(transfers: readonly TransferStatement[]): void {
    if (transfers.length === 0) return;
    const after = afterTransfers((stack) => this.trySnapshot(stack), transfers);
    const changed = transfers
      .flatMap(({ fromStack, stack }) => [fromStack, stack])
      .map((stack) => [stack, after(stack)] as const);
    for (const [stack, snapshot] of changed) this.setSnapshot(stack, snapshot);
    for (const transfer of transfers) this.statements.push(transfer);
  }

  public stackNamed(text: string): SynthesizedStack {
    const stack = this.stacks.find(({ name }) => `${name}:` === text);
    if (stack) return stack;
    const names = this.stacks.map(({ name }) => `${name}:`).join(" ");
    throw new CommandError(`${text} is none of the stacks that this run is about, which are written: ${names}`);
  }

  public locate(text: string): Located {
    const { stack: named, address } = parseStackAddress(text, this.names);
    if (!address) {
      throw new CommandError(
        `Nothing here can act on the whole stack ${text} Run "cdktf destroy" on the old code if you want it gone, then pass --forget ${text}`,
      );
    }
    requireKey(address);
    const found = this.holdersOf(address)
      .filter(({ name }) => (named ?? name) === name)
      .map((stack) => ({ stack, address, entries: this.entriesWithin(stack.name, address) }))
      .filter(({ entries }) => entries.length > 0);
    const [only] = found;
    if (!only)
      throw new CommandError(
        `No ${this.baseline.source} has ${text}. Run generate with no answers to see the open questions and their answers.`,
      );
    if (found.length === 1) return only;
    throw new CommandError(
      `Several stacks have ${text}. Write one of: ${found.map(({ stack }) => `${stack.name}:${text}`).join(", ")}.`,
    );
  }

  /** The stacks that may have something at an address, in the order of {@link stacks}. */
  private holdersOf({ outermost }: Address): readonly SynthesizedStack[] {
    if (!this.holders) {
      this.holders = new Map();
      for (const stack of this.stacks) {
        const blocks = this.current.get(stack.name)?.entries.map(({ address }) => address.outermost.block);
        for (const block of new Set(blocks)) append(this.holders, block, stack);
      }
    }
    return this.holders.get(outermost.block) ?? [];
  }

  private entriesWithin(stack: string, address: Address): readonly Entry[] {
    const snapshot = this.snapshots.get(stack);
    if (!snapshot) return [];
    const index = entriesBySelector(snapshot);
    // Where keys are computed, the snapshot has one entry for all instances.
    const loop = index.get(address.withKey(undefined).text) ?? index.get(address.withoutKeys().text);
    return index.get(address.text) ?? loop?.filter(({ computed }) => computed) ?? [];
  }
}

export function keyOf(stack: string, address: Address): string {
  return `${stack}:${address.text}`;
}

export function requireKey({ key, text }: Address): void {
  if (key === BLANK) throw new CommandError(`Write the instance's key in place of ${BLANK} in ${text}.`);
}

export function declares({ configuration }: SynthesizedStack, address: Address, whole: boolean): boolean {
  return (whole ? configuration.declaresWhole(address) : configuration.declaresInstance(address)) === "yes";
}
