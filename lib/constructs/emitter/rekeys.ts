import type { Address } from "../../model/address";
import { groupBy, uniqueBy } from "../../model/collections";
import { movesWhole } from "../../model/move-graph";
import { kindOfKey } from "../../model/repetition";
import { sourceStillDeclared } from "../../model/rules";
import { Basis, type Draft, type DraftMove, type DraftRemoval, type Rekey } from "./draft";
import { refugesIn } from "./evictions";
import type { Key } from "./lineages";
import { scratchAddress } from "./scratch";

/** All that is declared about the keys of one resource or call, under any of its names. */
class KeyHistory {
  private readonly changes: Map<Key, { readonly newKey: Key; readonly origin: string }[]>;
  private readonly repeats = new Map<Rekey, readonly string[]>();
  /** By old name. */
  private readonly untaken = new Map<string, { declared?: Set<Key>; readonly changed: Set<Key> }>();

  public constructor(
    private readonly draft: Draft,
    private readonly to: Address,
    rekeys: readonly Rekey[],
  ) {
    const pairs = uniqueBy(rekeys, ({ origin }) => origin).flatMap(({ keys, origin }) =>
      keys.map(([oldKey, newKey]) => ({ oldKey, newKey, origin })),
    );
    this.changes = groupBy(pairs, ({ oldKey }) => oldKey);
  }

  /**
   * The keys that a declaration does not list, and that an object under its old name may have: those that some
   * declaration changes, and perhaps the declared ones. Each is given once for an old name, to its first taker.
   */
  public takeUnlisted({ from, keys }: Rekey, alsoDeclared: Iterable<Key> | undefined): Set<Key> {
    const untaken = this.untaken.getOrInsertComputed(from.text, () => ({ changed: new Set(this.changes.keys()) }));
    const { changed } = untaken;
    // Only on demand, since thousands of single resources may merge into one loop.
    const declared =
      alsoDeclared &&
      (untaken.declared ??= new Set([...alsoDeclared].filter((key) => changed.has(key) || !this.changes.has(key))));
    const taken = new Set([...(declared ?? []), ...changed]).difference(new Set(keys.flat()));
    for (const key of taken) for (const pool of [untaken.declared, changed]) pool?.delete(key);
    return taken;
  }

  /** Where an object belongs that has this key, once each change but the one that is `done` has applied. */
  public destination(key: Key, done?: Rekey): Address {
    const applied = new Set([done?.origin, ...(done ? this.repeatedBy(done) : [])]);
    while (this.draft.configuration.declaresInstance(this.to.withKey(key)) !== "yes") {
      const change = this.changes.get(key)?.find((each) => !applied.has(each.origin));
      if (!change) break;
      applied.add(change.origin);
      key = change.newKey;
    }
    return this.to.withKey(key);
  }

  /** The declarations with a shift or swap that this one repeats for another old name. */
  private repeatedBy(rekey: Rekey): readonly string[] {
    return this.repeats.getOrInsertComputed(rekey, () => {
      const alike = (reusesKeys(rekey) ? rekey.keys : []).flatMap(([oldKey, newKey]) =>
        (this.changes.get(oldKey) ?? []).filter((change) => change.newKey === newKey),
      );
      return [...new Set(alike.map(({ origin }) => origin))];
    });
  }
}

/** Turns key changes into instance moves, and takes along the instances whose keys stay. */
export function draftRekeys(draft: Draft): void {
  if (draft.rekeys.length === 0) return;
  const { configuration } = draft;
  const wholeMoves = draft.moves.filter(movesWhole);
  const movedAway = new Set(wholeMoves.map(({ from }) => from.text));
  const movedInto = groupBy(wholeMoves, ({ to }) => to.text);
  const targets = new Map<string, Set<string>>();
  for (const { from, to } of draft.rekeys) {
    if (from.text !== to.text) targets.getOrInsertComputed(from.text, () => new Set()).add(to.text);
  }
  const forgotten = groupBy(
    draft.removals.filter(({ from, destroy }) => from.key !== undefined && !destroy),
    ({ from }) => from.withKey(undefined).text,
  );
  const removedNames = new Set(draft.removals.flatMap(({ from, basis }) => (basis === Basis.named ? from.text : [])));
  // These go to the start of their chains, so that no other state passes through them and a declared move wins.
  const leading: DraftMove[][] = [];
  const wholeSources = new Set<string>();

  for (const rekeys of groupBy(draft.rekeys, ({ to }) => to.text).values()) {
    const [{ to }] = rekeys;
    const history = new KeyHistory(draft, to, rekeys);
    const otherMoves = movedInto.get(to.text) ?? [];
    const declaredKeys = configuration.tryFindBlock(to)?.repetition.keys;
    const oldNames: Address[] = [];
    const drafted = draft.moves.length;
    for (const rekey of rekeys) {
      const { from, keys, basis, origin } = rekey;
      if (from.text === to.text) {
        draftInPlace(draft, rekey, history);
        continue;
      }
      const gone = configuration.declaresWhole(from) !== "yes";
      if (!gone && basis === Basis.possible) continue;
      // Keys that are not listed can follow only where there is one place to go, and it takes their kind of key.
      const renamed = gone && targets.get(from.text)?.size === 1;
      const sameKind = keys.every(
        ([oldKey, newKey]) => oldKey !== undefined && kindOfKey(oldKey) === kindOfKey(newKey),
      );
      if (movedAway.has(from.text)) leading.push(draftStaged(draft, rekey, history));
      else if (renamed && sameKind && !declaredKeys && !removedNames.has(from.text)) {
        leading.push(draftStaged(draft, rekey, history), [{ from, to, basis, origin }]);
        wholeSources.add(from.text);
      } else {
        for (const [oldKey, newKey] of keys)
          draft.moves.push(instanceMove(rekey, oldKey, history.destination(newKey, rekey)));
        if (renamed) leading.push(unlistedMoves(rekey, sameKind ? declaredKeys : undefined, history));
      }
      if (renamed) oldNames.push(from);
      // A state that reaches the target through another rename may arrive there with the old keys.
      if (basis === Basis.named && otherMoves.some((move) => move.basis === Basis.named) && !reusesKeys(rekey)) {
        draftInPlace(draft, { ...rekey, from: to, basis: Basis.possible }, history);
      }
    }
    const names = uniqueBy([...oldNames, to], ({ text }) => text);
    const removals = [...names, ...otherMoves.map(({ from }) => from)].flatMap(({ text }) => forgotten.get(text) ?? []);
    // The key of an evicted instance is not dropped: another has it under the new name.
    const evicted = refugesIn(draft.moves.slice(drafted));
    const dropped = removals.filter(({ from }) => !evicted.has(from.text));
    if (oldNames.length > 0) forgetUnderEachName(draft, dropped, names, to);
  }
  draft.moves = [...leading.flat(), ...draft.moves];
  pinRemovals(draft, wholeSources);
}

/**
 * In a merge the target is occupied, so the move of the whole resource does not happen. A removal of one instance
 * therefore has to apply under the old name too, and not only under the final one.
 */
function pinRemovals(draft: Draft, wholeSources: ReadonlySet<string>): void {
  const moved = new Set(draft.moves.map(({ from }) => from.text));
  const removals = draft.removals.filter(
    ({ from, basis }) =>
      basis === Basis.named && wholeSources.has(from.withKey(undefined).text) && !moved.has(from.text),
  );
  for (const removal of removals) draft.removals.push({ ...removal, pinned: true });
}

function instanceMove({ from, origin, basis }: Rekey, key: Key, to: Address): DraftMove {
  return { from: from.withKey(key), to, origin, basis };
}

/** Whether it is a swap or a shift, after which a key stands for another object than before. */
export function reusesKeys({ keys }: Pick<Rekey, "keys">): boolean {
  const oldKeys = new Set(keys.map(([oldKey]) => oldKey));
  return keys.some(
    ([oldKey, newKey]) => oldKeys.has(newKey) || (typeof oldKey === "number" && typeof newKey === "number"),
  );
}

function draftInPlace(draft: Draft, rekey: Rekey, history: KeyHistory): void {
  const newKeys = new Set(rekey.keys.map(([, newKey]) => newKey));
  for (const [oldKey, newKey] of rekey.keys) {
    if (oldKey === newKey) continue;
    const move = instanceMove(rekey, oldKey, history.destination(newKey, rekey));
    // Terraform would read a shift as a chain, and move both objects to the last key.
    if (!newKeys.has(oldKey) || draft.configuration.declaresInstance(move.from) === "no") draft.moves.push(move);
    else if (rekey.basis !== Basis.possible) draft.report(sourceStillDeclared(move));
  }
}

/** One move for each, since a move of the whole is blocked if the target has objects already. */
function unlistedMoves(rekey: Rekey, declared: Iterable<Key> | undefined, history: KeyHistory): DraftMove[] {
  return [...history.takeUnlisted(rekey, declared)]
    .map((key) => ({ ...instanceMove(rekey, key, history.destination(key)), basis: Basis.possible }))
    .filter((move) => !movesWhole(move));
}

/** Instance moves do not carry a key that is dropped, so it has to be forgotten wherever a state may have it. */
function forgetUnderEachName(
  draft: Draft,
  removals: readonly DraftRemoval[],
  names: readonly Address[],
  to: Address,
): void {
  for (const removal of removals) {
    const { key } = removal.from;
    if (draft.configuration.declaresInstance(to.withKey(key)) === "yes") continue;
    for (const name of names) draft.removals.push({ ...removal, from: name.withKey(key), basis: Basis.possible });
  }
}

/** Takes the listed instances aside while the whole resource moves, and returns the moves to their new keys. */
function draftStaged(draft: Draft, rekey: Rekey, history: KeyHistory): DraftMove[] {
  const { from, origin, basis } = rekey;
  const oldKeys = new Set(rekey.keys.map(([oldKey]) => oldKey));
  const stage = scratchAddress(from, "rekeyed");
  return rekey.keys.map(([oldKey, newKey]) => {
    const aside = stage.withKey(JSON.stringify(oldKey ?? null));
    draft.moves.push({ ...instanceMove(rekey, oldKey, aside), pinned: true });
    // An old instance under the new key has no place left, and would block the move if it came along.
    if (newKey !== undefined && kindOfKey(newKey) === kindOfKey(oldKey) && !oldKeys.has(newKey)) {
      const eviction = instanceMove(rekey, newKey, scratchAddress(from, "displaced").withKey(newKey));
      draft.moves.push({ ...eviction, basis: Basis.possible, pinned: true, evicts: true });
    }
    return { from: aside, to: history.destination(newKey, rekey), origin, basis };
  });
}
