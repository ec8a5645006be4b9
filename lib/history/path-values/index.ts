import { areDifferent, redactFingerprint, WITHHELD } from "../../matching/digest";
import { uniqueBy } from "../../model/collections";
import type { Block } from "../../model/configuration";
import { objectsIn } from "../../model/json";
import type { TrackedObject } from "../inventory";
import { type ComparedStack, isLegacySnapshot } from "../recording";
import type { Entry } from "../snapshot";
import { getAssetIndex, getIdPrefix, getScopeMove, type ScopeMove, tryGetAssets, tryInferAssetMove } from "./assets";
import { findMovedElements } from "./elements";
import { IdCounter, isCountable } from "./id-counts";
import { listArguments, LiteralSearch } from "./literals";
import { type ConstructMove, type PathToken, PathTokenIndex } from "./tokens";
import { TruncationFinder } from "./truncations";

export type { PathToken };

/** A resource or module call that keeps its objects' addresses, while a move changes the value of an attribute. */
export interface PathDependentValue {
  readonly stack: string;
  /** The first affected instance of the block. */
  readonly object: TrackedObject;
  readonly entry: Entry;
  readonly attributes: readonly { readonly name: string; readonly token: PathToken }[];
}

/**
 * Finds the attributes that hold a logical id, a construct path or an asset path which has changed since the snapshot.
 * No move block helps there: Terraform updates or replaces the object.
 */
export function findPathDependentValues(stacks: readonly ComparedStack[]): PathDependentValue[] {
  const moves = new Map<TrackedObject, ConstructMove>();
  let hasRecords = false;
  for (const compared of stacks) {
    compared.comparison.kept.forEach((entry, object) => {
      const move = tryGetMove(compared, object, entry);
      if (move) moves.set(object, move);
      hasRecords ||= entry.assets !== undefined || entry.elementIds !== undefined;
    });
  }
  if (moves.size === 0 && !hasRecords) return [];
  // The indexes are built on first use, since an attribute with an unchanged digest needs none.
  let index: PathTokenIndex | undefined;
  const getIndex = (): PathTokenIndex =>
    (index ??= new PathTokenIndex([...moves.values()], listExistingScopes(stacks)));
  return stacks.flatMap((compared) => findInStack(compared, moves, getIndex));
}

function tryGetMove({ stack, model }: ComparedStack, object: TrackedObject, entry: Entry): ConstructMove | undefined {
  const { address } = entry.previous ?? entry;
  // What a module holds has no construct, and gets such values only through the inputs of the call.
  if (object.address.parent || address.parent) return undefined;
  const previousStack = entry.previous?.stack ?? stack;
  if (address.name === object.address.name && entry.path === object.path && previousStack === stack) return undefined;
  const stackPath = model.configuration.location.split("/");
  return {
    stack,
    stackPath,
    previousStackPath: previousStack === stack ? stackPath : stackPath.with(-1, previousStack),
    path: object.path?.split("/") ?? [],
    previousPath: entry.path?.split("/") ?? [],
    logicalId: object.address.name,
    previousLogicalId: address.name,
  };
}

function listExistingScopes(stacks: readonly ComparedStack[]): Set<string> {
  const scopes = new Set<string>();
  for (const { stack, model, comparison } of stacks) {
    for (const { path = "", previous } of comparison.entries) {
      if (previous && previous.stack !== stack) continue;
      const text = `${model.configuration.location}/${path}`;
      for (let end = text.indexOf("/"); end >= 0; end = text.indexOf("/", end + 1)) scopes.add(text.slice(0, end));
    }
  }
  return scopes;
}

function findInStack(
  compared: ComparedStack,
  moves: ReadonlyMap<TrackedObject, ConstructMove>,
  getIndex: () => PathTokenIndex,
): PathDependentValue[] {
  const { stack, model, comparison } = compared;
  const findMovedConstructs = moves.size > 0 ? createConstructFinder(compared, moves, getIndex) : undefined;
  const findMovedAssets = createAssetFinder(compared, moves);
  const values: PathDependentValue[] = [];
  for (const [object, entry] of comparison.kept) {
    const block = object.address.parent ? undefined : model.configuration.tryFindBlock(object.address);
    if (!block) continue;
    const attributes = [
      ...findMovedElements(model.configuration, block, entry),
      ...(findMovedConstructs?.(object, entry, block) ?? []),
      ...findMovedAssets(object, entry),
    ].filter(({ name }) => !isIgnored(block, name));
    if (attributes.length > 0) values.push({ stack, object, entry, attributes });
  }
  return uniqueBy(values, ({ object }) => object.address.block);
}

/** A digest shows whether a value has changed. Without one, the construct ids that the snapshot records decide. */
function createConstructFinder(
  { stack, snapshot, model: { configuration }, subjects }: ComparedStack,
  moves: ReadonlyMap<TrackedObject, ConstructMove>,
  getIndex: () => PathTokenIndex,
): (object: TrackedObject, entry: Entry, block: Block) => PathDependentValue["attributes"] {
  const isLegacy = snapshot !== undefined && isLegacySnapshot(snapshot);
  const search = new LiteralSearch(configuration, (text) => getIndex().findTokens(stack, text));
  const tokensByBlock = new Map<Block, Map<string, readonly PathToken[]>>();
  let truncations: TruncationFinder | undefined;
  const getTruncations = (): TruncationFinder => (truncations ??= new TruncationFinder(configuration, moves.values()));
  let previousIds: IdCounter | undefined;

  const hasHeldPrevious = (entry: Entry, block: Block, name: string, token: PathToken): boolean => {
    const recorded = new Map(Object.entries(new Map(Object.entries(entry.constructIds ?? {})).get(name) ?? {}));
    if (recorded.size === 0) return false;
    const counter = (previousIds ??= new IdCounter(
      configuration,
      moves.values().flatMap((move) => [...move.previousStackPath, ...move.previousPath, move.previousLogicalId]),
    ));
    const counts = counter.countIds(block, name);
    if (recorded.entries().some(([id, count]) => counter.hasId(id) && (counts.get(id) ?? 0) < count)) return true;
    // No count falls where the new text contains the previous one, as `db-v2` contains `db`.
    const ids = counter.findIds(token.previous ?? "");
    const currentIds = counter.findIds(token.current);
    return !token.isWeak && ids.length > 0 && ids.every((id) => recorded.has(id) && currentIds.includes(id));
  };

  return (object, entry, block) => {
    const stored = redactFingerprint(object.address.type, entry.fingerprint);
    const move = moves.get(object);
    const previousStackPrefix = `${move?.previousStackPath.join("/") ?? configuration.location}/`;
    return listArguments(block.body).flatMap((name) => {
      const [before = WITHHELD, after] = [stored[name], subjects.ofObject(object).fingerprint[name]];
      if (before === after && before !== WITHHELD) return [];
      const tokens = tokensByBlock
        .getOrInsertComputed(block, () => new Map())
        .getOrInsertComputed(name, () => search.searchAttribute(block, name))
        .filter(({ isExistingScope }) => !isExistingScope || move);
      const isChanged = areDifferent(before, after);
      const isEvidence = (token: PathToken): boolean => {
        // Only in a legacy snapshot can an unchanged value lose its digest.
        if (isChanged || (before !== WITHHELD && !isLegacy && !token.isWeak)) return true;
        const isRecorded = !isLegacy && isCountable(block, name) && token.previous?.startsWith(previousStackPrefix);
        return (token.isFullPath === true && !isRecorded) || hasHeldPrevious(entry, block, name, token);
      };
      const token =
        tokens.find(({ isCertain }) => isCertain) ??
        (isChanged ? getTruncations().tryFindToken(block, name, before, move) : undefined) ??
        tokens.find(isEvidence);
      return token ? { name, token } : [];
    });
  };
}

/** Digests leave asset paths out, so the snapshot's own record of them decides, or else the moves of scopes. */
function createAssetFinder(
  { model: { configuration }, comparison }: ComparedStack,
  moves: ReadonlyMap<TrackedObject, ConstructMove>,
): (object: TrackedObject, entry: Entry) => PathDependentValue["attributes"] {
  const inUse = new Set([...getAssetIndex(configuration).values()].flatMap((assets) => Object.values(assets).flat()));
  const scopeMoves = new Map<TrackedObject, ScopeMove>();
  const byPrefix = new Map<string, ScopeMove>();
  for (const object of inUse.size > 0 ? comparison.kept.keys() : []) {
    const move = moves.get(object);
    const scopeMove = move && getScopeMove(move);
    if (!scopeMove || scopeMove.from.length + scopeMove.to.length === 0) continue;
    scopeMoves.set(object, scopeMove);
    byPrefix.set(getIdPrefix(scopeMove.to), scopeMove);
  }
  const inferTokens = (id: string, own: ScopeMove | undefined): PathToken[] =>
    [own, ...Array.from(id.matchAll(/_/g), ({ index }) => byPrefix.get(id.slice(0, index + 1)))].flatMap((move) => {
      const inferred = move && tryInferAssetMove(id, move);
      return inferred ? { kind: "asset id", current: id, ...inferred } : [];
    });

  return (object, entry) =>
    Object.entries(tryGetAssets(configuration, object.address) ?? {}).flatMap(([name, ids]) => {
      const recorded = entry.assets && Object.hasOwn(entry.assets, name) ? entry.assets[name] : undefined;
      if (!recorded) {
        const [token] = ids.flatMap((id) => inferTokens(id, scopeMoves.get(object)));
        return token ? { name, token } : [];
      }
      const current = ids.find((id) => !recorded.includes(id));
      // To choose another asset while the first stays in use is an edit.
      const previous = recorded.find((id) => !ids.includes(id) && (moves.has(object) || !inUse.has(id)));
      return current === undefined || previous === undefined
        ? []
        : { name, token: { kind: "asset id", current, previous, isCertain: true } };
    });
}

function isIgnored({ body }: Block, attribute: string): boolean {
  return objectsIn(body.lifecycle).some(
    ({ ignore_changes: ignored }) => ignored === "all" || (Array.isArray(ignored) && ignored.includes(attribute)),
  );
}
