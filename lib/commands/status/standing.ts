import { Basis } from "../../constructs/emitter/draft";
import type { RecordedMove } from "../../history/migration";
import type { RevisionSet } from "../../history/versions/graph";
import { Address } from "../../model/address";
import { childStatements } from "../../model/child-modules";
import { append } from "../../model/collections";
import { type Fate, type Prediction, predictFates } from "../../model/fates";
import { containersOf, MoveRoutes, movesWhole, selector, sourceOf } from "../../model/move-graph";
import type { StoredObject } from "../../model/state";
import type { Removal } from "../../model/statements";
import { getTransferId, markerOf, type Transfer } from "../../model/transfers";
import { getVersionMarker, type Version } from "../../model/version-marker";
import { tryParseProviderAddress } from "../../terraform/provider-address";
import { Passage } from "./passage";
import type { Change, StackView } from "./stack-view";
import type { MigrationStatus } from "./types";

/** A statement, by the address that it takes an object from. */
interface Source {
  readonly origin: string;
  readonly from: Address;
  /** Whether it accepts the object's destruction. */
  readonly excuses: boolean;
}

/** Where one state stands in its stack's history. */
export class Standing {
  public readonly prediction: Prediction;
  public readonly passage: Passage;
  /** What a deploy would destroy although nothing asks for that. */
  public readonly losses: Fate[] = [];
  /** The first object of the code that the state lacks, and that no move brings. */
  public readonly lacking: Address | undefined;
  /** Whether an old address is in use that is known only by putting several declarations together. */
  public readonly usesInferredAddress: boolean;

  private readonly fates: readonly Fate[];
  private readonly routes: MoveRoutes;
  /** What the version marker proves the state to have applied. Without it, only the objects tell. */
  private readonly applied?: RevisionSet;
  private readonly pending = new Map<string, Set<string>>();
  // These three are by each selector that takes in an object.
  private readonly occupied = new Set<string>();
  private readonly reached = new Set<string>();
  /** For a place that objects are still bound for, the newest migration from which one of them sets out. */
  private readonly awaited = new Map<string, number>();

  public constructor(
    private readonly view: StackView,
    private readonly objects: readonly StoredObject[],
    private readonly workspace: string,
    /** The addresses of the markers, which are not among the objects. */
    private readonly markers: ReadonlySet<string> = new Set(),
    private readonly wasEverStored = true,
    private readonly version?: Version,
  ) {
    const status = version && view.markers.versions?.getStatus(version);
    this.applied = status && "applied" in status ? status.applied : undefined;
    const { configuration, statements } = view.settlement.model;
    const addresses = objects.map(({ address }) => address);
    this.prediction = predictFates({ objects: addresses, configuration, statements, workspace });
    this.passage = new Passage(view, addresses, markers);
    // Where there is no plan, nothing moves. `prune` is the cure for a name that came back, so it has to work then too.
    this.fates = this.isRefused
      ? addresses.map((from) => ({ action: "unknown", from, to: from, moves: [] }))
      : this.prediction.fates;
    this.routes = new MoveRoutes(statements.moves);

    for (const fate of this.fates) this.follow(fate);
    this.findStragglers();
    this.findPendingImports();
    this.findPendingProviders();
    // No deploy acts on a stack that is gone. What it recorded only tells a transfer where the objects are.
    if (view.isGone && this.passage.open.size === 0) this.pending.clear();
    for (const { origin, transfers } of view.changes.values()) {
      for (const at of transfers.flatMap(({ id }) => this.passage.pending.get(id) ?? [])) this.addPending(origin, at);
    }
    this.findPendingMarkers();

    const ends = new Set(this.fates.map(({ to }) => to.text));
    this.lacking = view.expected.find(({ text }) => !ends.has(text));
    this.usesInferredAddress = this.fates.some(isInferred);
  }

  public get isRefused(): boolean {
    return this.view.isRefused || this.prediction.rejections.length > 0;
  }

  /** Whether the next plan is sure to hold a change. */
  public get plansChanges(): boolean {
    const { lacking, prediction, fates } = this;
    if (lacking || this.passage.open.size > 0 || prediction.imports.length > 0) return true;
    return fates.some(({ action, moves }) => moves.length > 0 || action === "destroyed" || action === "forgotten");
  }

  public statusOf(change: Change): MigrationStatus {
    const pending = [...(this.pending.get(change.origin) ?? [])];
    return {
      name: change.origin,
      kind: change.position === undefined ? "declaration" : "generated",
      status: pending.length > 0 ? "pending" : this.showsEffectOf(change) ? "applied" : "not applicable",
      pending,
      ...(change.transfers.some((each) => !each.byImport && this.awaits(each)) && { needsTransfer: true }),
    };
  }

  private hasMarkerOf(transfer: Transfer): boolean {
    return this.markers.has(markerOf(transfer).text);
  }

  /** Whether this state has done its part of a transfer. One that does not exist has done nothing. */
  public hasDone(transfer: Transfer): boolean {
    return transfer.byImport ? this.wasEverStored && !this.awaits(transfer) : this.hasMarkerOf(transfer);
  }

  /** Whether this state has yet to do its part of a transfer, as either of the two stacks sees that. */
  public awaits(transfer: Transfer): boolean {
    if (transfer.byImport) return this.pending.has(transfer.origin);
    return this.passage.open.size > 0 && !this.hasMarkerOf(transfer);
  }

  /**
   * Why the state may still need a change, if it may. One that has nothing to move can simply be older than the
   * object: deployed release by release, it would get the object at its old address, and then miss the move.
   */
  public tryFindNeed(change: Change): string | undefined {
    if (this.pending.has(change.origin)) return "is pending";
    if (this.tryCheckApplied(change)) return undefined;
    const { moves, position, transfers } = change;
    if (this.view.isGone) return this.passage.open.size > 0 ? "concerns objects that await a transfer" : undefined;
    const underWay = (move: RecordedMove): boolean => this.endsOf(move).some((end) => this.awaited.has(end));
    const unproved = moves.filter((move) => !this.hasPassed(move, position));
    if ((position === undefined ? moves : unproved).some(underWay)) return "leads to an object with a move pending";
    // A state gets a marker from the code that has the transfer, and so all that came before.
    if ((position ?? Infinity) <= this.passage.reached || transfers.some((each) => this.hasMarkerOf(each)))
      return undefined;
    if (!this.lacking || (unproved.length === 0 && (moves.length > 0 || this.showsImportOf(change)))) return undefined;
    return `may still be ahead, since the state lacks ${this.lacking.text}`;
  }

  private follow({ from, to, moves, blockedMove, removal }: Fate): void {
    for (const statement of [...moves, blockedMove, removal]) if (statement) this.addPending(statement.origin, from);
    for (const place of placesOf(from)) this.occupied.add(place);
    const [first] = moves;
    const position = (first && this.view.changes.get(first.origin)?.position) ?? -1;
    for (const place of placesOf(to)) {
      if (first) this.awaited.set(place, Math.max(position, this.awaited.get(place) ?? -1));
      else this.reached.add(place);
    }
  }

  /**
   * Finds the objects that wait for a statement which has no block: a destruction needs none, and a recorded move
   * loses its block while the code is ahead of `generate`.
   */
  private findStragglers(): void {
    const { view } = this;
    const { recorded, code, settlement } = view;
    const sources = new Map<string, Source[]>();
    const addRemovals = (removals: readonly Removal[], excuses: boolean): void => {
      for (const { from, origin } of removals) {
        const whole = from.key === undefined;
        for (const name of [from, this.routes.destination(from, whole)])
          append(sources, selector(name, whole), { origin, from, excuses });
      }
    };
    for (const move of [...recorded.moves, ...(this.isRefused ? code.outline.moves : [])])
      append(sources, sourceOf(move), { origin: move.origin, from: move.from, excuses: false });
    addRemovals([...recorded.forgotten, ...(this.isRefused ? code.outline.removals : [])], false);
    addRemovals([...recorded.destroyed, ...settlement.model.abandoned], true);

    const statementsAt = (addresses: readonly Address[]): Source[] =>
      addresses.flatMap((at) => [at, at.withoutKeys()].flatMap(placesOf)).flatMap((place) => sources.get(place) ?? []);
    // What is said of a name that has come back is about an earlier object than the one on its way there.
    const isBack = (from: Address): boolean =>
      (from.key === undefined ? code.configuration.declaresBlock(from) : code.configuration.declaresInstance(from)) ===
      "yes";
    const onward = this.isRefused ? this.routesWithoutPlan() : undefined;
    for (const fate of this.fates) {
      const { from, to, action, removal, blockedMove } = fate;
      if (removal || (!this.isRefused && action !== "destroyed" && view.isEstablished(to))) continue;
      const ahead = statementsAt(onward?.way(from) ?? []).filter((statement) => !isBack(statement.from));
      const waitedFor = [...statementsAt([from, to]), ...ahead];
      for (const { origin } of waitedFor) this.addPending(origin, from);
      if (view.isGone || this.passage.explains(from)) continue;
      if (action === "destroyed" && (blockedMove || !waitedFor.some(({ excuses }) => excuses))) this.losses.push(fate);
    }
  }

  /** Once a refusal is cured, objects move on, and meet the statements about their later addresses. */
  private routesWithoutPlan(): MoveRoutes {
    const { recorded, code, settlement } = this.view;
    const moves = [...recorded.moves, ...code.outline.moves, ...settlement.model.statements.moves];
    const rootRoutes = new MoveRoutes(moves);
    const passed = this.objects.flatMap(({ address }) => rootRoutes.way(address));
    return new MoveRoutes([...moves, ...childStatements(passed, code.configuration).flatMap((child) => child.moves)]);
  }

  private findPendingImports(): void {
    const taken = new Set(this.fates.flatMap(({ to }) => [to.text, to.withKey(undefined).text]));
    for (const change of this.view.changes.values()) {
      for (const to of this.importsOf(change)) if (!taken.has(to.text)) this.addPending(change.origin, to);
    }
  }

  private findPendingProviders(): void {
    const holders = new Map<string | undefined, string[]>();
    for (const { origin, providerHolders } of this.view.changes.values()) {
      for (const module of providerHolders) append(holders, module.withoutKeys().text, origin);
    }
    for (const { address, provider } of holders.size > 0 ? this.objects : []) {
      for (const origin of holders.get(tryParseProviderAddress(provider)?.module) ?? [])
        this.addPending(origin, address);
    }
  }

  /** A deploy also has to record a change that moves nothing in this state, or the code could never drop it. */
  private findPendingMarkers(): void {
    const { markers, version } = this;
    const transferMarkers = new Map(
      [...markers].map((text) => Address.parse(text)).map((marker) => [getTransferId(marker), marker]),
    );
    for (const change of this.view.changes.values()) {
      const { origin, retiredTransfer = "" } = change;
      const isUnrecorded = version && !this.pending.has(origin) && this.tryCheckApplied(change) === false;
      const marker = isUnrecorded ? getVersionMarker(version) : transferMarkers.get(retiredTransfer);
      if (marker) this.addPending(origin, marker);
    }
  }

  private tryCheckApplied({ origin }: Change): boolean | undefined {
    return this.applied && this.view.markers.versions?.tryCheckApplied(origin, this.applied);
  }

  private addPending(origin: string, { text }: Address): void {
    this.pending.getOrInsertComputed(origin, () => new Set()).add(text);
  }

  private showsEffectOf(change: Change): boolean {
    if (change.transfers.some(({ byImport }) => !byImport)) return true;
    if (change.imports.length + change.computedImports.length > 0) return this.showsImportOf(change);
    if (change.moves.some((move) => this.hasPassed(move, change.position))) return true;
    // What was removed leaves no trace, so its absence from a state in use is all that there is to see.
    const isInUse = change.transfers.length > 0 ? this.wasEverStored : this.objects.length + this.markers.size > 0;
    return (change.removes || change.moves.length === 0) && isInUse;
  }

  private showsImportOf(change: Change): boolean {
    return this.importsOf(change).some((to) => this.occupied.has(selector(to, to.key === undefined)));
  }

  private importsOf({ imports, computedImports }: Change): Address[] {
    const { workspace } = this;
    return [
      ...imports.flatMap((each) => ((each.workspace ?? workspace) === workspace ? each.to : [])),
      ...computedImports,
    ];
  }

  /** Whether an object is at the move's target, or further along. */
  private hasPassed(move: RecordedMove, position = Infinity): boolean {
    if (this.occupied.has(selector(move.to, movesWhole(move)))) return true;
    return this.endsOf(move).some((end) => this.reached.has(end) || (this.awaited.get(end) ?? -1) > position);
  }

  private endsOf(move: RecordedMove): string[] {
    const end = (whole: boolean): string => selector(this.routes.destination(move.to, whole), whole);
    return movesWhole(move) ? [end(true), end(false)] : [end(false)];
  }
}

function placesOf(address: Address): string[] {
  return [selector(address, false), ...containersOf(address, false)];
}

function isInferred({ moves, removal }: Fate): boolean {
  // An object may get to the name of its removal only through a chain that a third declaration is part of.
  if (removal && moves.some(({ origin }) => origin !== removal.origin)) return true;
  return [...moves, removal].some(
    (statement) => statement && "basis" in statement && statement.basis === Basis.possible,
  );
}
