// The names and keys that one resource or call has had, as its declarations tell them in the order of the code.
import type { Address, InstanceKey } from "../../model/address";
import { groupBy } from "../../model/collections";
import { MoveRoutes, movesWhole } from "../../model/move-graph";
import type { Move, Removal } from "../../model/statements";
import type { KeyPair } from "../declarations";
import { Basis, type Draft, type Rekey } from "./draft";

export type Key = InstanceKey | undefined;

/** One change. A rename that several declarations share is one step. */
export interface Step {
  readonly origin: string;
  /** The name that it ends, if it is a rename. */
  readonly oldName?: Address;
  readonly keys: readonly KeyPair[];
  readonly removal?: Removal;
}

export interface Lineage {
  readonly name: Address;
  /** Those that its steps give out, and that are still in use. */
  readonly keys: ReadonlySet<Key>;
  /** Oldest first. */
  readonly steps: readonly Step[];
}

/** Those in which keys change, and of which the declarations tell the whole story. */
export function findLineages(draft: Draft): Lineage[] {
  const { input, configuration, moves, rekeys, removals } = draft;
  if (rekeys.length === 0) return [];
  const positions = new Map(input.declarations.map(({ origin }, position) => [origin, position]));
  const inOrder = (left: { origin: string }, right: { origin: string }): number =>
    (positions.get(left.origin) ?? 0) - (positions.get(right.origin) ?? 0);
  const changes = [...moves.filter(movesWhole).map((move): Rekey => ({ ...move, keys: [] })), ...rekeys]
    .filter(({ basis }) => basis === Basis.named)
    .sort(inOrder);
  const renames = changes.filter(isRename);
  const nameOf = presentNameBy(renames);
  const tangled = findTangled(draft, renames, nameOf);
  const removalsOf = groupBy(
    removals.filter(({ from, basis }) => from.key !== undefined && basis === Basis.named),
    ({ from }) => nameOf(from).text,
  );

  return [...groupBy(changes, ({ to }) => nameOf(to).text)].flatMap(([text, own]): Lineage | [] => {
    const name = nameOf(own[0].to);
    if (own.every(({ keys }) => keys.length === 0) || tangled.has(text)) return [];
    const dropping = (removalsOf.get(text) ?? []).map((removal) => ({ origin: removal.origin, keys: [], removal }));
    const steps = underTheirNames([...stepsOf(own), ...dropping].sort(inOrder), name);
    const keys = keysAfter(steps);
    // Where a key that was given up is declared, the names may have stood side by side, as before a merge.
    const isBack = ([key]: KeyPair): boolean =>
      !keys.has(key) && configuration.declaresInstance(name.withKey(key)) === "yes";
    if (configuration.declaresWhole(name) === "no" || steps.some((step) => step.keys.some(isBack))) return [];
    return { name, keys, steps };
  });
}

function isRename({ from, to }: Move): boolean {
  return from.text !== to.text;
}

function presentNameBy(renames: readonly Move[]): (address: Address) => Address {
  const routes = new MoveRoutes(renames);
  return (address) => routes.destination(address.withKey(undefined), true);
}

/** The present names of those whose instances also come or go in other ways: by a split, a block or a migration. */
function findTangled(
  { input: { recorded }, configuration, moves, removals }: Draft,
  renames: readonly Move[],
  declaredNameOf: (address: Address) => Address,
): Set<string> {
  const all = [...recorded.moves, ...configuration.statements.moves, ...moves];
  const nameOf = presentNameBy([...all.filter(movesWhole), ...renames]);
  const splits = renames.filter(
    ({ from, to }) => configuration.declaresWhole(from) === "yes" || nameOf(from).text !== nameOf(to).text,
  );
  const ends = [...all.filter((move) => !movesWhole(move)), ...splits].flatMap(({ from, to }) => [from, to]);
  const underOtherNames = removals.filter(({ from }) => declaredNameOf(from).text !== nameOf(from).text);
  const dropped = [...recorded.forgotten, ...underOtherNames].map(({ from }) => from);
  return new Set([...ends, ...dropped].map((address) => nameOf(address).text));
}

function stepsOf(changes: readonly Rekey[]): Step[] {
  return [...groupBy(changes, (change) => (isRename(change) ? change.from.text : change)).values()].map((group) => {
    const [first] = group;
    const oldName = isRename(first) ? first.from : undefined;
    return { origin: first.origin, oldName, keys: group.flatMap(({ keys }) => keys) };
  });
}

/** A removal may be declared anywhere, but took place while the name that it gives was in use. */
function underTheirNames(steps: readonly Step[], presentName: Address): Step[] {
  const names = [...steps.flatMap(({ oldName }) => oldName ?? []), presentName];
  const eras = new Map(names.map(({ text }, era) => [text, era]));
  let era = 0;
  const dated = steps.map((step) => {
    if (step.oldName) return { step, time: era++ + 0.5 };
    return { step, time: eras.get(step.removal?.from.withKey(undefined).text ?? "") ?? era };
  });
  return dated.sort((left, right) => left.time - right.time).map(({ step }) => step);
}

function keysAfter(steps: readonly Step[]): Set<Key> {
  const present = new Set<Key>();
  for (const { keys, removal } of steps) {
    if (removal) present.delete(removal.from.key);
    for (const [oldKey] of keys) present.delete(oldKey);
    for (const [, newKey] of keys) present.add(newKey);
  }
  return present;
}
