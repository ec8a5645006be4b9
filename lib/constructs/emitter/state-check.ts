// Runs the model on a local state, and reports the objects that a declaration was meant for but misses.
// An object that the code drops with no related declaration is an ordinary deletion, and is not reported.
import { displayPath } from "../../history/json-file";
import { type Address, selectorsOf } from "../../model/address";
import { uniqueBy } from "../../model/collections";
import type { Configuration } from "../../model/configuration";
import type { Diagnostic } from "../../model/diagnostics";
import { type Fate, predictFates } from "../../model/fates";
import { logicalId } from "../../model/logical-id";
import { createNewScopeTest, traceMoves } from "../../model/move-effects";
import { movesWhole } from "../../model/move-graph";
import { kindOfKey } from "../../model/repetition";
import { markerOf } from "../../model/transfers";
import { idsOf } from "../construct-path";
import { isOldPath } from "../declarations";
import { pathInStack } from "../framework";
import { type LocalState, tryReadPreviousState } from "../local-state";
import { Basis, type DraftMove } from "./draft";
import type { Emission } from "./emit";
import type { PartialSource } from "./partial-sources";
import { isIntermediateAddress } from "./scratch";

export interface StateCheckOptions {
  /** Every instance of these has to be listed. */
  readonly sources: readonly PartialSource[];
  /** Whether to also report failed renames, and declarations that match nothing. */
  readonly checksDeclarations: boolean;
}

interface StateContext {
  readonly emission: Emission;
  readonly state: LocalState;
  readonly fates: readonly Fate[];
}

export function checkLocalState(emission: Emission, state: LocalState, options: StateCheckOptions): Diagnostic[] {
  const { configuration, statements, abandoned, transfers = [] } = emission.model;
  const stored = new Set(state.objects?.map(({ text }) => text));
  // Until `transfer` has changed this state, every plan of it fails.
  if (transfers.some((transfer) => !transfer.byImport && !stored.has(markerOf(transfer).text))) return [];
  const objects = state.objects?.filter(({ name }) => !name.startsWith("cdktf_migrate_")) ?? [];
  if (objects.length === 0) return [];

  const { fates } = predictFates({ objects, configuration, statements, workspace: state.workspace });
  const givenUp = new Set(abandoned.map(({ from }) => from.text));
  const isGivenUp = (address: Address): boolean => address.withoutKeys().steps.some(({ text }) => givenUp.has(text));
  const sources = new Map(options.sources.map((source) => [source.address.text, source]));
  const diagnostics: Diagnostic[] = [];
  const orphans: Address[] = [];
  const remaining: Address[] = [];
  for (const change of fates.filter(({ action, removal }) => action === "destroyed" && !removal)) {
    if (!change.blockedMove && (isGivenUp(change.from) || isGivenUp(change.to))) {
      remaining.push(change.to);
      continue;
    }
    const diagnostic =
      tryDescribeUnlisted(change, sources, emission, state) ??
      (options.checksDeclarations ? tryDescribeFailedMove(change, emission, state) : undefined);
    if (diagnostic) diagnostics.push(diagnostic);
    else orphans.push(change.to);
  }
  if (!options.checksDeclarations || orphans.length + remaining.length === 0) return diagnostics;
  const context = { emission, state, fates };
  return [
    ...diagnostics,
    // `remaining: "destroy"` also covers the resource that a mistyped move was meant for.
    ...findUnmatchedMoves(context, new OrphanIndex([...remaining, ...orphans], configuration)),
    ...findUnmatchedRemovals(context, new OrphanIndex(orphans, configuration)),
  ];
}

/** Among the objects that would be destroyed, finds one that a declaration with a wrong address may have been meant for. */
class OrphanIndex {
  /** Deleted resources and calls. */
  private readonly byType = new Map<string, Address>();
  private readonly byName = new Map<string, Address>();
  /** By each prefix of the name that ends in `_`, as the logical ids below one construct share it. */
  private readonly byPrefix = new Map<string, Address>();
  /** Deleted instances. */
  private readonly byBlock = new Map<string, Address>();
  private readonly byKey = new Map<string, Address>();

  public constructor(objects: readonly Address[], configuration: Configuration) {
    for (const step of objects.flatMap(({ steps }) => steps)) {
      if (configuration.declaresInstance(step) !== "no") continue;
      const { type, name, key } = step;
      const block = step.withKey(undefined);
      this.byBlock.set(block.text, step);
      if (key !== undefined) this.byKey.set(JSON.stringify([type, key]), step);
      if (configuration.declaresWhole(block) !== "no") continue;
      this.byType.set(type, block);
      this.byName.set(name, block);
      for (const { index } of name.matchAll(/_/g)) this.byPrefix.set(name.slice(0, index + 1), block);
    }
  }

  /** One that differs from `from` in its name, its type or its key. `type` is that of the move's target. */
  public tryFindSimilar(from: Address, type = from.type): Address | undefined {
    const { name, key } = from;
    const types = [from.type, type];
    const inBlock = this.tryFindInBlock(from);
    if (key !== undefined)
      return inBlock ?? types.map((each) => this.byKey.get(JSON.stringify([each, key]))).find(Boolean);
    return inBlock ?? this.byName.get(name) ?? types.map((each) => this.byType.get(each)).find(Boolean);
  }

  public tryFindInBlock(address: Address): Address | undefined {
    return this.byBlock.get(address.withKey(undefined).text);
  }

  public tryFindByPrefix(prefix: string): Address | undefined {
    return this.byPrefix.get(prefix);
  }
}

function tryDescribeUnlisted(
  change: Fate,
  sources: ReadonlyMap<string, PartialSource>,
  { model }: Emission,
  state: LocalState,
): Diagnostic | undefined {
  for (const step of change.to.steps) {
    const source = sources.get(step.withKey(undefined).text);
    // With a key of the declared kind, the instance is past the change of keys.
    if (!source || model.configuration.tryFindBlock(step)?.repetition.kind === kindOfKey(step.key)) continue;
    const instance = getStoredStep(change, step);
    return describeLoss(source.origin, instance, state, "no declaration lists its key", "Add its key to keys");
  }
  return undefined;
}

/** The address in state of the resource or module instance that is at `step` after the moves. */
function getStoredStep({ from, to }: Fate, step: Address): Address {
  return from.steps.at(step.steps.length - to.steps.length - 1) ?? from;
}

function tryDescribeFailedMove(change: Fate, { model }: Emission, state: LocalState): Diagnostic | undefined {
  const { from, to, moves, blockedMove } = change;
  if (blockedMove) {
    const cause = `the state has another object at ${blockedMove.to.text}, so the move there does not happen`;
    return describeLoss(
      blockedMove.origin,
      from,
      state,
      cause,
      "List its key in keys, or move it to an unused address",
    );
  }
  for (const step of to.steps) {
    const kind = model.configuration.tryFindBlock(step)?.repetition.kind;
    const block = step.withKey(undefined).text;
    const rename = moves.find((move) => movesWhole(move) && move.to.text === block);
    if (!rename || !kind || kind === kindOfKey(step.key)) continue;
    const cause = `${block} ${kind === "single" ? "has neither count nor for_each" : `has ${kind}`}, so its key does not fit`;
    const keys = `keys: [[${JSON.stringify(step.key ?? null)}, ${kind === "single" ? "null" : "NEW_KEY"}]]`;
    return describeLoss(rename.origin, getStoredStep(change, step), state, cause, `Add ${keys}`);
  }
  return undefined;
}

function describeLoss(origin: string, address: Address, state: LocalState, cause: string, fix: string): Diagnostic {
  return {
    code: "object-lost",
    path: origin,
    address: address.text,
    message: `Terraform would destroy ${address.text} in ${displayPath(state.file)}: ${cause}.`,
    fix: `${fix}. To delete it, add: ${formatRemoval(address)}`,
  };
}

function formatRemoval({ text, name }: Address): string {
  return `new Removed(this, ${JSON.stringify(`delete-${name}`)}, { from: ${JSON.stringify(text)}, destroy: true });`;
}

function describeUnmatched(origin: string, from: Address, orphan: Address, state: LocalState): Diagnostic {
  return {
    code: "move-unmatched",
    path: origin,
    address: from.text,
    message: `${displayPath(state.file)} has nothing at ${from.text}, and Terraform would destroy ${orphan.text}, which no declaration names.`,
    fix: `If this declaration is for that object, correct its old path or key, or add one for ${JSON.stringify(orphan.text)}. If that object is to be deleted, add: ${formatRemoval(orphan)}`,
  };
}

/** The moves whose target the plan creates, while it destroys an object that they may have been meant for. */
function findUnmatchedMoves({ emission, state, fates }: StateContext, orphans: OrphanIndex): Diagnostic[] {
  const { configuration, statements } = emission.model;
  const present = fates.map(({ to }) => to);
  const { endOf, hasEffect } = traceMoves(statements.moves, fates, present);
  const declared = emission.moves.filter(({ from, basis }) => basis !== Basis.possible && !isIntermediateAddress(from));
  // An occupied target proves nothing about the keys that a merge lists, so those count separately.
  const getGroup = (move: DraftMove): string => `${movesWhole(move)} ${move.origin}`;
  const applied = new Set(declared.filter(hasEffect).map(getGroup));
  const pending = new Set(fates.flatMap(({ moves }) => moves.map(({ origin }) => origin)));
  const isInNewScope = createNewScopeTest(configuration, present);
  const scopePrefixes = mapScopePrefixes(emission);

  const tryFindOrphan = (move: DraftMove): Address | undefined => {
    const { from, origin } = move;
    const end = endOf(move);
    if (hasEffect(move) || configuration.tryFindBlock(end)?.repetition.keys?.size === 0) return undefined;
    if ((movesWhole(move) ? configuration.declaresWhole(end) : configuration.declaresInstance(end)) === "no")
      return undefined;
    // The declaration's old address is right, so either a key is wrong or this target is younger than the declaration.
    if (pending.has(origin))
      return movesWhole(move) ? undefined : (orphans.tryFindInBlock(from) ?? orphans.tryFindInBlock(end));
    if (applied.has(getGroup(move))) return undefined;
    // A new instance of a construct that ships its own moves has no old object, unless one is named after its scope.
    const prefix = scopePrefixes.get(origin);
    const orphan = orphans.tryFindSimilar(from, end.type);
    return orphan && prefix !== undefined && isInNewScope(origin, end) ? orphans.tryFindByPrefix(prefix) : orphan;
  };
  const unmatched = declared.flatMap((move) => {
    const orphan = tryFindOrphan(move);
    return orphan ? { move, orphan } : [];
  });
  return uniqueBy(unmatched, ({ move }) => move.origin).map(({ move, orphan }) =>
    describeUnmatched(move.origin, move.from, orphan, state),
  );
}

/** For each move whose old path is inside its scope, the prefix of the logical ids in that scope. */
function mapScopePrefixes({ draft }: Emission): Map<string, string> {
  const prefixes = new Map<string, string>();
  for (const declaration of draft.input.declarations) {
    const from = declaration.kind === "tree" || declaration.kind === "move" ? declaration.from : undefined;
    if (from && !(isOldPath(from) && `${from.inStack}/`.startsWith(`${pathInStack(from.scope)}/`))) continue;
    const scope = declaration.origin.slice(draft.configuration.location.length + 1).replace(/\/?[^/]*$/, "");
    // "?" is dropped from the readable part, which leaves the separator and the hash.
    prefixes.set(declaration.origin, logicalId([...idsOf(scope), "?"]).replace(/_[0-9A-F]{8}$/, ""));
  }
  return prefixes;
}

/** The removals that forget nothing, while the plan destroys an object that they may have been meant for. */
function findUnmatchedRemovals({ emission, state, fates }: StateContext, orphans: OrphanIndex): Diagnostic[] {
  const removals = emission.draft.removals.filter(({ destroy }) => !destroy);
  if (removals.length === 0) return [];
  const { statements } = emission.model;
  const present = new Set(fates.map(({ to }) => to.text));
  // An applied removal leaves no trace in the state, except for the import of a `Reimport`. The backup may show it.
  const known = new Set(
    [...fates.map(({ from }) => from), ...(tryReadPreviousState(state) ?? [])].flatMap(selectorsOf),
  );
  const proven = new Set([
    ...fates.flatMap(({ removal, moves }) => (removal ? [removal, ...moves].map(({ origin }) => origin) : [])),
    ...statements.imports.flatMap(({ to, origin }) => (present.has(to.text) ? origin : [])),
    ...removals.flatMap(({ from, origin }) => (known.has(from.text) ? origin : [])),
  ]);
  const unmatched = removals.filter(({ origin, basis }) => basis === Basis.named && !proven.has(origin));
  return uniqueBy(unmatched, ({ origin }) => origin).flatMap(({ from, origin }) => {
    const orphan = orphans.tryFindSimilar(from);
    return orphan ? describeUnmatched(origin, from, orphan, state) : [];
  });
}
