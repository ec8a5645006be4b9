// What has become of a logged change in the present code.
import { Address, selectorsOf } from "../../model/address";
import { tryReadArrival } from "../following";
import { type ChangeKind, type CodeChanges, parseChange, type ParsedChange } from "./changes";
import { HISTORY, type LoggedStatus, RECOVERY, type Revision } from "./log";

/** `present`: the code still applies it to a state that lacks it. `missing`: it was deleted, and may come back. */
export type ChangeStatus = "present" | "missing" | LoggedStatus;

/** What `generate` knows beyond the code. */
export interface GenerateContext {
  /** The origin of the migration that it is about to write. */
  readonly newMigration?: string;
  /** The selectors of the addresses that, by an answer, no state holds. */
  readonly undeployed: ReadonlySet<string>;
  /** The rejected version of a state from which it has found the way to the code. */
  readonly recoveredVersion?: string;
}

/** The addresses that the statements of the code name, each as its text. */
type StatementIndex = Record<
  "sources" | "sourceBlocks" | "targets" | "removed" | "transferred" | "imported" | "loggedSources",
  ReadonlySet<string>
>;

export class ChangeStatuses {
  private readonly keys: ReadonlySet<string>;
  private cachedIndex?: StatementIndex;

  public constructor(
    private readonly changes: CodeChanges,
    private readonly revisions: readonly Revision[],
    private readonly generate?: GenerateContext,
  ) {
    this.keys = new Set(changes.all.map(({ key }) => key));
  }

  /** @param logged the status that the log has for the change */
  public getStatus(text: string, logged: LoggedStatus | undefined): ChangeStatus {
    if (logged && logged !== "deleted") return logged;
    const change = parseChange(text);
    const { key, kind, subject } = change;
    if (this.isTargetAbandoned(change)) return "retracted";
    if (this.keys.has(key) || kind === HISTORY || kind === RECOVERY) return "present";
    if (kind === "transfer") return logged ?? this.getTransferStatus(subject);
    // Without its passthrough, Terraform's own plan fails for a state that needs it.
    if (kind === "provider") return "superseded";
    const address = kind === "migration" ? undefined : Address.tryParse(subject);
    if (!address) return "missing";
    return kind === "import" ? this.getImportStatus(address) : this.getVacatingStatus(change, address);
  }

  /** Whether a move was edited, so that nothing takes the object on from where a state that has applied it holds it. */
  private isTargetAbandoned({ key, kind, subject, target }: ParsedChange): boolean {
    if (target === undefined) return false;
    if (this.generate?.undeployed.has(target)) return true;
    // Where the target is a literal address, the guard misses it.
    if (!this.keys.has(key) || this.changes.getSnapshotIndex().computed.size === 0) return false;
    const [from, to] = [Address.tryParse(subject), Address.tryParse(target)];
    if (!from || !to) return false;
    const getEnd = (start: Address): Address => this.changes.routes.destination(start, kind === "move");
    const end = getEnd(to);
    const isUnknown = this.changes.checkDeclared(end, kind === "move") === "unknown";
    return isUnknown && getEnd(from).text !== end.text && !this.index.loggedSources.has(target);
  }

  private getTransferStatus(id: string): ChangeStatus {
    const { entries = [], transfers: passed = [] } = this.changes.snapshot ?? {};
    if (passed.includes(id)) return "deleted";
    // The snapshot still has the addresses from before the transfer, so it shows whether the code is back at them.
    const isUndone = entries.every(({ id: objectId, address }) => {
      const isDeclared = this.changes.checkDeclared(address) !== "no";
      return tryReadArrival(objectId)?.transfer === id ? !isDeclared : isDeclared || this.isVacatedByDeploy(address);
    });
    return isUndone ? "retracted" : "superseded";
  }

  private getImportStatus(address: Address): ChangeStatus {
    const target = this.changes.routes.destination(address, address.key === undefined);
    if (this.index.imported.has(target.text)) return "present";
    if (this.generate?.undeployed.has(target.text)) return "retracted";
    return this.changes.checkDeclared(target) === "no" ? "superseded" : "missing";
  }

  /** For a move or a removal that the code no longer has under its own key. */
  private getVacatingStatus({ kind, target }: ParsedChange, address: Address): ChangeStatus {
    const { changes, index } = this;
    const isWhole = kind !== "move-instance" && address.key === undefined;
    const isVacated =
      this.isVacatedByDeploy(address) || selectorsOf(address).some((selector) => index.transferred.has(selector));
    const declared = changes.checkDeclared(address, isWhole);
    if (declared === "yes" || (declared === "unknown" && !isVacated && index.targets.has(address.text))) {
      if (!changes.tryFindEntry(address)) return "pruned";
      // A state that has forgotten the object would create a second one.
      if (kind === "forget") return index.imported.has(address.text) ? "superseded" : "retracted";
      const to = target === undefined ? address : Address.tryParse(target);
      return to && changes.routes.destination(to, isWhole).text === address.text ? "superseded" : "pruned";
    }
    // The guard holds the code to each address that the snapshot lists, so there a statement of any form saves it.
    const entry = changes.getSnapshotIndex().exact.get(address.text);
    const isGuarded = entry !== undefined && (isWhole || !entry.computed);
    if (!isVacated && !(isGuarded && index.sourceBlocks.has(address.outermost.block))) return "missing";
    // `generate` is about to drop the entry, and its migration takes over.
    return isGuarded && this.generate && !this.generate.undeployed.has(address.text) ? "superseded" : "present";
  }

  private isVacatedByDeploy(address: Address): boolean {
    const { sources, removed } = this.index;
    return (
      this.changes.routes.way(address).some(({ text }) => sources.has(text)) ||
      selectorsOf(address).some((selector) => removed.has(selector))
    );
  }

  private get index(): StatementIndex {
    return (this.cachedIndex ??= indexStatements(this.changes, this.revisions));
  }
}

function indexStatements(
  { all, code: { recorded, model } }: CodeChanges,
  revisions: readonly Revision[],
): StatementIndex {
  const listAddresses = (...kinds: ChangeKind[]): Address[] =>
    all.flatMap(({ kind, address }) => (address && kinds.includes(kind) ? address : []));
  const listSources = (statements: readonly { from: Address }[]): Address[] => statements.map(({ from }) => from);
  const toSet = (addresses: readonly Address[]): Set<string> => new Set(addresses.map(({ text }) => text));
  const sources = [...listAddresses("move", "move-instance"), ...listSources(recorded.moves)];
  const removed = [
    ...listAddresses("forget", "destroy"),
    ...listSources([...recorded.forgotten, ...recorded.destroyed]),
  ];
  const transferred =
    model.transfers?.flatMap(({ role, routes }) => (role === "source" ? listSources(routes) : [])) ?? [];
  return {
    sources: toSet(sources),
    sourceBlocks: new Set([...sources, ...removed, ...transferred].map(({ outermost }) => outermost.block)),
    targets: toSet(model.statements.moves.map(({ to }) => to)),
    removed: toSet(removed),
    transferred: toSet(transferred),
    imported: toSet(listAddresses("import").flatMap((address) => [address, address.withKey(undefined)])),
    loggedSources: new Set(
      revisions.flatMap(({ changes }) => [...changes.keys()].map((text) => parseChange(text).subject)),
    ),
  };
}
