import { Address } from "../model/address";
import { groupBy, uniqueBy } from "../model/collections";
import type { Configuration } from "../model/configuration";
import { MigrationError } from "../model/diagnostics";
import { type Fate, IMPLIED, predictFates } from "../model/fates";
import { movesWhole } from "../model/move-graph";
import { kindOfKey } from "../model/repetition";
import type { Move, Removal, Statements } from "../model/statements";
import type { StackTransfer } from "../model/transfers";
import { isPlaceholder, slotOf, takeInventory, type TrackedObject, withoutPlaceholders } from "./inventory";
import type { Destruction } from "./replay";
import type { Entry } from "./snapshot";

/** A stack as Terraform will see it, with the blocks of all sources, and the losses that its authors accept. */
export interface StackModel {
  readonly configuration: Configuration;
  readonly statements: Statements;
  /** Modules whose undeclared objects a declaration gives up. */
  readonly abandoned: readonly Removal[];
  readonly destroyed: readonly Destruction[];
  /** Into and out of the stack, recorded ones first. Their markers are not in `configuration`. */
  readonly transfers?: readonly StackTransfer[];
  /** The origins of the statements that migration files hold. */
  readonly recordedOrigins?: ReadonlySet<string>;
  /** Recorded moves that get no block, as nothing declares or removes their target. */
  readonly deadMoves?: readonly Move[];
}

export interface Loss {
  readonly entry: Entry;
  /** Its address after the moves. */
  readonly at: Address;
  readonly blockedMove?: Move;
}

/** A snapshot held against the code. Entries that are neither kept nor lost have an explanation. */
export interface Comparison {
  readonly entries: readonly Entry[];
  /** Each declared object that the snapshot knows, with its entry; the one at its present address, or else the last. */
  readonly kept: ReadonlyMap<TrackedObject, Entry>;
  /** It includes calls of readable modules, which are no loss in themselves but help to match what they hold. */
  readonly lost: readonly Loss[];
  readonly added: readonly TrackedObject[];
  /** Kept objects that have no entry at their present address. */
  readonly unrecorded: readonly TrackedObject[];
  /** Old addresses that only code saves, such as a declaration, which anyone may delete before every state has applied it. */
  readonly provisional?: readonly Entry[];
  /** What Terraform moves by itself, as a resource gains or loses `count`. */
  readonly implied?: readonly Move[];
}

export function holdsObjects({ address, opaque }: TrackedObject): boolean {
  return !address.isModule || opaque === true;
}

/** Runs the model on a snapshot. The statements must be ones that Terraform accepts. */
export function compare(entries: readonly Entry[], model: StackModel): Comparison {
  const inventory = takeInventory(model.configuration);
  const kept = new Map<TrackedObject, Entry>();
  const lost: Loss[] = [];
  const named = new Set(model.statements.moves.flatMap(({ from, to }) => [from.outermost.block, to.outermost.block]));

  // Most entries are still declared and out of every move's way, and need no prediction.
  const open = entries.filter((entry) => {
    const { address } = entry;
    const object = address.parent || named.has(address.block) ? undefined : inventory.get(slotOf(entry).text);
    if (object) kept.set(object, entry);
    return !object;
  });
  const isExplained = explainer(model);
  const isProvisional = provisionalTester(model);
  const tryFindReimport = reimportFinder(model);
  const provisional: Entry[] = [];
  const implied: Move[] = [];
  const destroyed = new Set(model.destroyed.flatMap(({ ids }) => ids));
  for (const [entry, fate] of fatesOf(open, model)) {
    const to = entry.address.isModule ? (fate.to.parent ?? fate.to) : fate.to;
    const object = inventory.get(to.text);
    if (!object && !isExplained(entry, fate, to)) {
      lost.push({ entry, at: withoutPlaceholders(to), blockedMove: fate.blockedMove });
      continue;
    }
    const home = object ?? inventory.get(tryFindReimport(fate)?.text ?? "");
    const earlier = home && kept.get(home);
    const isNewer = object && earlier && (fate.moves.length === 0 || slotOf(earlier).text !== to.text);
    if (home && (!earlier || isNewer)) kept.set(home, entry);
    if (!inventory.has(slotOf(entry).text) && isProvisional(entry, fate)) provisional.push(entry);
    if (!object && destroyed.has(entry.id)) continue;
    for (const move of fate.moves) if (move.origin === IMPLIED) implied.push(move);
  }

  const added: TrackedObject[] = [];
  const unrecorded: TrackedObject[] = [];
  inventory.forEach((object, slot) => {
    const entry = kept.get(object);
    if (!entry) added.push(object);
    else if (slotOf(entry).text !== slot) unrecorded.push(object);
  });
  return { entries, kept, lost, added, unrecorded, provisional, implied };
}

function provisionalTester({
  recordedOrigins,
  abandoned,
  destroyed,
}: StackModel): (entry: Entry, fate: Fate) => boolean {
  const isCode = ({ origin }: Move | Removal): boolean => origin !== IMPLIED && !recordedOrigins?.has(origin);
  const spared = new Set(abandoned.flatMap(({ from, destroy }) => (destroy ? [] : from.text)));
  const givenUp = new Set(destroyed.flatMap(({ ids }) => ids));
  return ({ id, address }, { moves, removal }) =>
    !givenUp.has(id) &&
    !removal?.destroy &&
    ([...moves, ...(removal ? [removal] : [])].some(isCode) ||
      (spared.size > 0 && address.withoutKeys().steps.some(({ text }) => spared.has(text))));
}

/** Finds where the declaration that forgets an object imports it again. */
function reimportFinder({ statements, configuration }: StackModel): (fate: Fate) => Address | undefined {
  // Blocks that were written by hand all have one origin, and nothing to do with each other.
  const declared = statements.imports.filter(({ origin }) => origin !== configuration.location);
  const targets = new Map(declared.map(({ origin, to }) => [JSON.stringify([origin, to.key]), to]));
  return ({ from, removal }) => removal && targets.get(JSON.stringify([removal.origin, from.key]));
}

/** Module calls that stayed while their source changed, so that nothing tells what they hold now. */
export function findReplacedModules({ kept }: Comparison): TrackedObject[] {
  const replaced: TrackedObject[] = [];
  kept.forEach(({ source, opaque }, object) => {
    if (object.source !== source && (source !== undefined || !opaque)) replaced.push(object);
  });
  return uniqueBy(replaced, ({ address }) => address.withoutKeys().text);
}

/** Entries that say they are one object at two times, while the code declares both addresses. */
export function findDoubles({ kept }: Comparison): [earlier: Entry, later: Entry][] {
  const seen = new Map<string, Entry>();
  const doubles: [Entry, Entry][] = [];
  for (const entry of kept.values()) {
    const earlier = seen.get(entry.id);
    if (earlier && holdsObjects(entry)) doubles.push([earlier, entry]);
    seen.set(entry.id, entry);
  }
  return doubles;
}

/** Entries of one object never share a state, so each round of the model takes one of them. */
export function fatesOf(entries: readonly Entry[], { configuration, statements }: StackModel): Map<Entry, Fate> {
  const fates = new Map<Entry, Fate>();
  const lineages = [...groupBy(entries, ({ id }) => id).values()];
  for (let round = 0; fates.size < entries.length; round++) {
    const chosen = lineages.map((lineage) => lineage[round] ?? lineage[0]);
    const objects = chosen.map((entry) =>
      entry.address.isModule ? new Address("cdktf_migrate", "contents", undefined, slotOf(entry)) : slotOf(entry),
    );
    const prediction = predictFates({ objects, configuration, statements });
    if (prediction.rejections.length > 0) throw new MigrationError(prediction.rejections);
    for (const [index, entry] of chosen.entries()) {
      const fate = prediction.fates[index];
      if (fate && !fates.has(entry)) fates.set(entry, fate);
    }
  }
  return fates;
}

/** `isUndeclared` says that `to` is known not to exist, although its keys are computed. */
export function explainer(
  model: StackModel,
): (entry: Entry, fate: Fate, to: Address, isUndeclared?: boolean) => boolean {
  const { configuration, statements } = model;
  const abandoned = new Set(model.abandoned.map(({ from }) => from.text));
  const destroyed = new Set(model.destroyed.flatMap(({ ids }) => ids));
  const keysOf = (address: Address): string => `${address.withoutKeys().text} ${kindOfKey(address.key)}`;
  // The removal of one instance, which goes by way of a move, says nothing of the others.
  const removed = new Set(statements.removals.map(({ from }) => from.text));
  const isRekey = (move: Move): boolean =>
    !movesWhole(move) && !move.restoresImplied && !removed.has(move.to.withKey(undefined).text);
  const rekeyed = new Set(statements.moves.filter(isRekey).map(({ from }) => keysOf(from)));

  // With computed keys, all that can be told is whether the block still takes any key of that kind.
  const mayBeDeclared = (address: Address): boolean =>
    configuration.declaresBlock(address) !== "no" &&
    address.steps.every((step) => {
      const block = configuration.tryFindBlock(step);
      if (!block || !isPlaceholder(step.key)) return block?.declares(step.key) !== "no";
      return block.repetition.kind === kindOfKey(step.key) && block.repetition.keys?.size !== 0;
    });

  return (entry, fate, to, isUndeclared = false) => {
    if (fate.removal || destroyed.has(entry.id)) return true;
    // A blocked move is a fault even where the user gave up the rest of the module.
    if (fate.blockedMove) return false;
    if ([fate.from, to].some((address) => address.withoutKeys().steps.some(({ text }) => abandoned.has(text))))
      return true;
    if (to.steps.some((step) => isPlaceholder(step.key) && rekeyed.has(keysOf(step)))) return true;
    return !isUndeclared && mayBeDeclared(to);
  };
}
