// The changes that a stack's code makes, each as `KIND SUBJECT`. Snapshots store these texts, and versions are sums of
// their hashes, so a text must never change.
import path from "node:path";
import { type Address, selectorsOf } from "../../model/address";
import { childStatements } from "../../model/child-modules";
import type { Certainty } from "../../model/configuration";
import { MoveRoutes, movesWhole } from "../../model/move-graph";
import type { ImportTarget, Move, Removal } from "../../model/statements";
import type { StackTransfer } from "../../model/transfers";
import type { StackModel } from "../comparison";
import { withDeclared } from "../following";
import { getMigrationNumber } from "../migration";
import type { Recorded } from "../replay";
import type { Entry, Snapshot } from "../snapshot";

/** What the constructs of a stack declare, before it is compiled into blocks. */
export interface DeclaredStatements {
  readonly moves: readonly Move[];
  readonly removals: readonly Removal[];
  readonly abandoned: readonly Removal[];
  readonly importTargets: readonly ImportTarget[];
  readonly transfers: readonly StackTransfer[];
  /** `from` is a module that gets provider configurations, and `to` a resource that imports computed keys. */
  readonly declared: readonly {
    readonly origin: string;
    readonly from?: Address;
    readonly to?: Address;
    readonly retiredTransfer?: string;
  }[];
}

export interface VersionedCode {
  readonly declarations: DeclaredStatements;
  readonly recorded: Recorded;
  readonly model: StackModel;
}

export type ChangeKind =
  "migration" | "transfer" | "move" | "move-instance" | "forget" | "destroy" | "import" | "provider";

export interface Change {
  /** Its kind, and the address that it vacates or imports to. Unlike its origin and its target, that is never renamed. */
  readonly key: string;
  readonly kind: ChangeKind;
  readonly origin: string;
  readonly address?: Address;
  /** Where a move or an import puts the object. */
  readonly target?: Address;
}

/** A change as the log has it. The text of a move ends in ` to TARGET`, so that moves to two targets differ in version. */
export interface ParsedChange {
  readonly key: string;
  readonly kind: string;
  readonly subject: string;
  readonly target?: string;
}

const MOVE_TEXT = /^((move(?:-instance)?) ((?:[^ "]|"(?:[^"\\]|\\.)*")+)) to (.+)$/s;

export function parseChange(text: string): ParsedChange {
  const [, key, kind, subject, target] = MOVE_TEXT.exec(text) ?? [];
  if (key && kind && subject) return { key, kind, subject, target };
  const index = text.indexOf(" ");
  return { key: text, kind: text.slice(0, index), subject: text.slice(index + 1) };
}

function createChange(kind: ChangeKind, origin: string, address: Address, target?: Address): Change {
  return { key: `${kind} ${address.text}`, kind, origin, address, target };
}

function listChanges({ declarations, recorded, model }: VersionedCode, entries: readonly Entry[]): Change[] {
  const { configuration } = model;
  const transfers = withDeclared(recorded.transfers, declarations.transfers);
  const inModules = entries.flatMap(({ address }) => address.parent ?? []);
  const blocks = [configuration.statements, ...childStatements(inModules, configuration)];
  const moves = [declarations.moves, ...blocks.map((each) => each.moves)].flat();
  const removals = [declarations.removals, declarations.abandoned, ...blocks.map((each) => each.removals)].flat();
  const imports = [...declarations.importTargets, ...configuration.statements.imports];
  return [
    ...[...(recorded.migrations ?? [])].map(([origin, address]): Change => {
      return { key: `migration ${path.basename(origin)}`, kind: "migration", origin, address };
    }),
    ...transfers.flatMap(({ id, origin, byImport, role, routes: [route] }): Change | [] => {
      const address = role === "destination" ? route?.to : route?.from;
      return byImport ? [] : { key: `transfer ${id}`, kind: "transfer", origin, address };
    }),
    ...moves.map((move) => createChange(movesWhole(move) ? "move" : "move-instance", move.origin, move.from, move.to)),
    ...removals.map(({ from, destroy, origin }) => createChange(destroy ? "destroy" : "forget", origin, from)),
    ...imports.map(({ to, origin }) => createChange("import", origin, to, to)),
    ...declarations.declared.flatMap(({ origin, from, to }) =>
      from ? createChange("provider", origin, from) : to ? createChange("import", origin, to, to) : [],
    ),
  ];
}

interface SnapshotIndex {
  /** By each selector of their addresses. */
  readonly exact: ReadonlyMap<string, Entry>;
  /** Those that stand for unknown instances or contents, by their addresses without keys. */
  readonly computed: ReadonlyMap<string, Entry>;
}

/** The changes of a stack's code, beside the snapshot that tells which addresses a state can hold. */
export class CodeChanges {
  public readonly all: readonly Change[];
  private cachedRoutes?: MoveRoutes;
  private cachedSnapshotIndex?: SnapshotIndex;

  public constructor(
    public readonly code: VersionedCode,
    public readonly snapshot: Snapshot | undefined,
  ) {
    this.all = listChanges(code, snapshot?.entries ?? []);
  }

  public get routes(): MoveRoutes {
    return (this.cachedRoutes ??= new MoveRoutes(this.code.model.statements.moves));
  }

  /**
   * The text under which the log records a change.
   * @param isFirstRecord whether the log has no change yet. CI may then have deployed a move long before, when its
   * target was the last address that the snapshot has.
   */
  public formatChange({ key, kind, address, target }: Change, isFirstRecord: boolean): string {
    if (!address || !target || kind === "import") return key;
    const getEnd = (start: Address): Address => this.routes.destination(start, kind === "move");
    const end = getEnd(target);
    const passed = isFirstRecord && !this.tryFindEntry(end) ? this.routes.way(address).slice(1) : [];
    const recorded = passed.findLast((each) => this.tryFindEntry(each) && getEnd(each).text === end.text);
    return `${key} to ${(recorded ?? end).text}`;
  }

  /** False for a statement about an address that no state can hold, as for a resource added to a subtree that moved. */
  public isEffective({ kind, address }: Change): boolean {
    if (!address || kind === "migration" || kind === "transfer" || kind === "import") return true;
    return Boolean(this.tryFindEntry(address)) || this.code.model.configuration.declaresInstance(address) === "unknown";
  }

  /** Whether the snapshot lacks the change's target. A synth in CI fails then, so no state can have applied it. */
  public isAheadOfSnapshot({ target }: Change): boolean {
    return target !== undefined && !this.tryFindEntry(target) && this.checkDeclared(target) === "yes";
  }

  /** Undefined for a declaration. */
  public tryGetMigrationNumber(origin: string): number | undefined {
    const { migrations, transfers } = this.code.recorded;
    const isGenerated = migrations?.has(origin) || transfers?.some((transfer) => transfer.origin === origin);
    return isGenerated ? getMigrationNumber(path.basename(origin)) : undefined;
  }

  public tryFindEntry(address: Address): Entry | undefined {
    const { exact, computed } = this.getSnapshotIndex();
    const entry = exact.get(address.text);
    if (entry || computed.size === 0) return entry;
    return address
      .withoutKeys()
      .steps.map(({ text }) => computed.get(text))
      .find(Boolean);
  }

  public checkDeclared(address: Address, isWhole = address.key === undefined): Certainty {
    const { configuration } = this.code.model;
    return isWhole ? configuration.declaresWhole(address) : configuration.declaresInstance(address);
  }

  public getSnapshotIndex(): SnapshotIndex {
    if (this.cachedSnapshotIndex) return this.cachedSnapshotIndex;
    const [exact, computed] = [new Map<string, Entry>(), new Map<string, Entry>()];
    for (const entry of this.snapshot?.entries ?? []) {
      for (const selector of selectorsOf(entry.address)) exact.getOrInsert(selector, entry);
      if (entry.computed ?? entry.opaque) computed.set(entry.address.withoutKeys().text, entry);
    }
    return (this.cachedSnapshotIndex = { exact, computed });
  }
}
