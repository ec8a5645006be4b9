import { groupBy } from "../../model/collections";
import { movesWhole } from "../../model/move-graph";
import { kindOfKey } from "../../model/repetition";
import type { KeyPair } from "../declarations";
import { Basis, type Draft, type DraftMove } from "./draft";
import type { OldAddresses } from "./old-addresses";
import { reusesKeys } from "./rekeys";

/** All that is declared for one old name of a resource or call. */
interface OldName {
  readonly move: DraftMove;
  readonly keys: readonly KeyPair[];
}

/**
 * The blocks of a swap or shift select one old name. A state at an older name needs the same change of keys, so this
 * repeats it on the declarations for those names.
 */
export function repeatPermutations(draft: Draft, old: OldAddresses): void {
  if (draft.rekeys.length === 0) return;
  const indexes = new Map(draft.input.declarations.map(({ origin }, index) => [origin, index]));
  const rekeyedTargets = new Set(draft.rekeys.map(({ to }) => to.text));
  const plainMoves = draft.moves.filter((move) => movesWhole(move) && !move.pinned && rekeyedTargets.has(move.to.text));
  const renames = [...plainMoves.map((move) => ({ ...move, keys: [] })), ...draft.rekeys]
    .filter(({ from, basis }) => basis === Basis.named && draft.configuration.declaresWhole(from) !== "yes")
    .sort((left, right) => (indexes.get(left.origin) ?? 0) - (indexes.get(right.origin) ?? 0));

  const getId = ({ origin, to }: DraftMove): string => `${to.text} ${origin}`;
  const addedKeys = new Map<string, readonly KeyPair[]>();
  for (const sameTarget of groupBy(renames, ({ to }) => to.text).values()) {
    const names = [...groupBy(sameTarget, ({ from }) => from.text).values()].map((group): OldName => ({
      move: group[0],
      keys: group.flatMap(({ keys }) => keys),
    }));
    let later: OldName | undefined;
    for (const name of names.toReversed()) {
      const added = later ? listKeysToRepeat(draft, name, later) : [];
      if (added.length > 0) addedKeys.set(getId(name.move), added);
      const changes = name.keys.filter(([oldKey, newKey]) => oldKey !== newKey);
      if (reusesKeys({ keys: changes })) later = { ...name, keys: [...changes, ...added] };
    }
  }
  if (addedKeys.size === 0) return;

  for (const [index, rekey] of draft.rekeys.entries()) {
    const added = addedKeys.get(getId(rekey));
    if (added) draft.rekeys[index] = { ...rekey, keys: [...rekey.keys, ...added] };
  }
  // An old path has further addresses if a construct around it moved, and those carry the other declaration's origin.
  const keysBySource = new Map<string, readonly KeyPair[]>();
  for (const move of plainMoves) {
    const { to, origin, basis } = move;
    const keys = addedKeys.get(getId(move));
    if (!keys) continue;
    const declaration = draft.input.declarations[indexes.get(origin) ?? -1];
    const path = basis === Basis.named && declaration?.kind === "tree" ? declaration.from : undefined;
    const sources = path ? old.of(path, to.type, origin).map(({ address }) => address) : [move.from];
    for (const { text } of sources) keysBySource.set(`${to.text} ${text}`, keys);
  }
  draft.moves = draft.moves.filter((move) => {
    const keys = movesWhole(move) ? keysBySource.get(`${move.to.text} ${move.from.text}`) : undefined;
    if (keys) draft.rekeys.push({ ...move, keys });
    return !keys;
  });
}

/** The pairs of `later` that `older` lacks. Reports the declarations if they have more than one reading. */
function listKeysToRepeat(draft: Draft, older: OldName, later: OldName): readonly KeyPair[] {
  const { from, to, origin } = older.move;
  const [oldKeys, newKeys] = [new Set(later.keys.map(([key]) => key)), new Set(later.keys.map(([, key]) => key))];
  const affected = oldKeys.union(newKeys);
  const kind = kindOfKey(later.keys[0]?.[0]);
  // Unlisted keys do not follow a change of the kind of key, so such a declaration is complete as it is.
  if ([...older.keys.flat(), ...affected].some((key) => kindOfKey(key) !== kind)) return [];
  const listed = new Set(older.keys.flat());
  if (affected.isSubsetOf(listed)) return [];

  // The two names may also be the sources of a merge. Repeating is harmless if `older` cannot have these keys then:
  // `later` fills them, or the target lacks them, or `later` fills index 0, which every `count` has.
  const isHarmless =
    newKeys.has(0) ||
    [...oldKeys.difference(newKeys)].every((key) => draft.configuration.declaresInstance(to.withKey(key)) === "no");
  if (isHarmless && listed.isDisjointFrom(affected)) return later.keys;
  if (!isHarmless && !listed.isDisjointFrom(oldKeys)) return [];

  const listedOldKeys = new Set(older.keys.map(([key]) => key));
  const pairs = [...older.keys, ...later.keys.filter(([key]) => !listedOldKeys.has(key))];
  const finalKeys = new Map(later.keys);
  const suggested = pairs.map(([oldKey, newKey], index) => [
    oldKey,
    index < older.keys.length ? (finalKeys.get(newKey) ?? newKey) : newKey,
  ]);
  // A key that `older` assigns did not exist under the old name.
  const assigned = new Set(older.keys.map(([, key]) => key)).difference(listedOldKeys);
  const keys = JSON.stringify(suggested.filter(([oldKey]) => !assigned.has(oldKey)));
  draft.report({
    code: "ambiguous-move",
    path: origin,
    address: from.text,
    message: `${later.move.origin} shifts or swaps keys of ${later.move.from.text}, and this declaration does not say whether that applies to ${from.text} too.`,
    fix: `If ${from.text} is an older name of ${later.move.from.text}, give each instance its present key: keys: ${keys}. If the two are merged, put this declaration after ${later.move.origin}.`,
  });
  return [];
}
