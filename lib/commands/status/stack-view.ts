import type { Outline } from "../../constructs/emitter/draft";
import { settle, type Settlement } from "../../constructs/emitter/settle";
import { takeInventory } from "../../history/inventory";
import { type Migration, type MigrationStatement, movesIn, type RecordedMove } from "../../history/migration";
import { NOTHING_RECORDED, type Recorded, replay } from "../../history/replay";
import type { Snapshot } from "../../history/snapshot";
import { getMarkerContext, type MarkerContext } from "../../history/versions/context";
import type { Address } from "../../model/address";
import { append } from "../../model/collections";
import type { Configuration } from "../../model/configuration";
import type { ImportTarget } from "../../model/statements";
import type { StackTransfer } from "../../model/transfers";

/** What one declaration or generated migration says about one stack. */
export interface Change {
  readonly origin: string;
  /** A generated migration's place in the history. Declarations have no order. */
  readonly position?: number;
  readonly moves: RecordedMove[];
  /** Whether it forgets or destroys anything. */
  removes: boolean;
  readonly imports: ImportTarget[];
  /** Resources into which it imports keys that only Terraform can compute. */
  readonly computedImports: Address[];
  /** Modules to which it passes provider configurations. */
  readonly providerHolders: Address[];
  readonly transfers: StackTransfer[];
  /** The id of the transfer that it declares as retired. */
  retiredTransfer?: string;
}

export interface StackCode {
  readonly name: string;
  readonly configuration: Configuration;
  readonly outline: Outline;
}

/** A stack's code and history, as far as they are the same for all its states. */
export class StackView {
  public readonly recorded: Recorded;
  public readonly settlement: Settlement;
  public readonly markers: MarkerContext;
  /** Generated migrations, oldest first, and then declarations. */
  public readonly changes = new Map<string, Change>();
  /** The objects that every state holds once it has caught up with the snapshot. */
  public readonly expected: readonly Address[];
  private readonly inSnapshot?: ReadonlySet<string>;

  public constructor(
    public readonly code: StackCode,
    migrations: readonly Migration[],
    public readonly snapshot: Snapshot | undefined,
    records: ReadonlyMap<string, Recorded> = replay(migrations),
    /** The app no longer has the stack, so nothing but a transfer acts on its states. */
    public readonly isGone = false,
    isTracked = false,
  ) {
    const { name, configuration, outline } = code;
    this.recorded = records.get(name) ?? NOTHING_RECORDED;
    this.settlement = settle(configuration, outline, this.recorded);
    this.markers = getMarkerContext(
      outline,
      this.settlement.model,
      isTracked && !isGone ? { snapshot, recorded: this.recorded } : undefined,
    );
    this.addMigrations(migrations);
    this.addDeclarations(outline);
    // A declaration that `generate` has recorded stands under both names.
    for (const transfer of [...(this.recorded.transfers ?? []), ...outline.transfers])
      this.change(transfer.origin).transfers.push(transfer);
    this.inSnapshot =
      snapshot &&
      new Set(
        snapshot.entries.map(({ address, computed, opaque }) =>
          computed || opaque ? wildcard(address) : address.text,
        ),
      );
    this.expected = [...takeInventory(configuration).values()].flatMap(({ address, computed }) =>
      address.isModule || computed || !this.isEstablished(address) ? [] : address,
    );
  }

  /** Whether Terraform, or a synth, would refuse the stack's blocks. */
  public get isRefused(): boolean {
    return !this.isGone && this.settlement.diagnostics.length > 0;
  }

  /** False for an address that the code has gained since the last synth that passed the guard. */
  public isEstablished(address: Address): boolean {
    const { inSnapshot } = this;
    return !inSnapshot || inSnapshot.has(address.text) || address.steps.some((step) => inSnapshot.has(wildcard(step)));
  }

  private addMigrations(migrations: readonly Migration[]): void {
    for (const { origin, position, statement } of statementsByStack(migrations).get(this.code.name) ?? []) {
      const change = this.change(origin, position);
      for (const move of movesIn(statement)) change.moves.push(move);
      change.removes ||= statement.action === "forget" || statement.action === "destroy";
    }
  }

  private addDeclarations({ declared, moves, removals, abandoned, importTargets }: Outline): void {
    for (const { origin, from, to, retiredTransfer } of declared) {
      const change = this.change(origin);
      change.retiredTransfer ??= retiredTransfer;
      if (from) change.providerHolders.push(from);
      if (to) change.computedImports.push(to);
    }
    for (const move of moves) this.change(move.origin).moves.push(move);
    for (const { origin } of [...removals, ...abandoned]) this.change(origin).removes = true;
    for (const target of importTargets) this.change(target.origin).imports.push(target);
  }

  private change(origin: string, position?: number): Change {
    return this.changes.getOrInsertComputed(origin, () => ({
      origin,
      position,
      moves: [],
      removes: false,
      imports: [],
      computedImports: [],
      providerHolders: [],
      transfers: [],
    }));
  }
}

function wildcard(address: Address): string {
  return `${address.withoutKeys().text}*`;
}

interface Placed {
  readonly origin: string;
  readonly position: number;
  readonly statement: MigrationStatement;
}

const placements = new WeakMap<readonly Migration[], Map<string, Placed[]>>();

/** Each statement under its stack's present name. Those of a stack that was dropped are left out. */
export function statementsByStack(migrations: readonly Migration[]): ReadonlyMap<string, readonly Placed[]> {
  return placements.getOrInsertComputed(migrations, () => {
    const stacks = new Map<string, Placed[]>();
    for (const [position, { name: origin, statements }] of migrations.entries()) {
      for (const statement of statements) {
        if (statement.action === "rename-stack") {
          stacks.set(statement.stack, stacks.get(statement.fromStack) ?? []);
          stacks.delete(statement.fromStack);
        }
        if (statement.action === "drop-stack") stacks.delete(statement.stack);
        else append(stacks, statement.stack, { origin, position, statement });
        if (statement.action === "transfer") append(stacks, statement.fromStack, { origin, position, statement });
      }
    }
    return stacks;
  });
}
