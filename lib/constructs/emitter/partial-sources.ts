// Finds the resources and calls whose instances move one by one, so that an instance which no declaration lists stays behind.
import type { Address } from "../../model/address";
import { groupBy, uniqueBy } from "../../model/collections";
import { MoveRoutes, movesWhole } from "../../model/move-graph";
import { kindOfKey } from "../../model/repetition";
import { Basis } from "./draft";
import type { Emission } from "./emit";
import { isIntermediateAddress } from "./scratch";

export interface PartialSource {
  /** Without a key on its last step. */
  readonly address: Address;
  /** The declared block that one of its instances moves to. */
  readonly target: Address;
  readonly origin: string;
  /** Whether any target has keys that only Terraform can compute. */
  readonly hasComputedTarget: boolean;
  /** Whether the block is still declared, with another kind of key. */
  readonly isDeclared: boolean;
  /** Whether a block moves the remaining instances as a whole, which an occupied target prevents. */
  readonly isRenamed: boolean;
  /** Whether any listed instance has a `count` index. */
  readonly hasIndexes: boolean;
}

export function listPartialSources({ moves, model, draft }: Emission): PartialSource[] {
  const { configuration, statements } = model;
  const listed = moves.filter(
    ({ from, basis, recorded, evicts }) =>
      from.key !== undefined && !recorded && (evicts ?? basis !== Basis.possible) && !isIntermediateAddress(from),
  );
  if (listed.length === 0) return [];
  const routes = new MoveRoutes(statements.moves);
  const instances = listed.flatMap((move) => {
    const end = move.evicts
      ? routes.destination(move.from.withKey(undefined), true)
      : routes.destination(move.to, false);
    const from = move.evicts ? move.to : move.from;
    return configuration.declaresWhole(end) === "no" ? [] : { from, end, origin: move.origin };
  });

  const reached = new Set(statements.moves.flatMap((move) => (movesWhole(move) ? [] : move.to.text)));
  const filled = new Map<string, boolean>();
  const isFilled = (target: Address): boolean =>
    filled.getOrInsertComputed(target.text, () => {
      const keys = configuration.tryFindBlock(target)?.repetition.keys;
      return keys !== undefined && keys.values().every((key) => reached.has(target.withKey(key).text));
    });
  const removed = new Set([...statements.removals, ...model.abandoned].map(({ from }) => from.text));
  const destroyed = model.destroyed.flatMap(({ from }) => [from, routes.destination(from, from.key === undefined)]);
  // The snapshot has the keys of these, so the synth-time check accounts for each instance.
  const enumerated = new Set(destroyed.flatMap((at) => (at.key === undefined ? [] : at.withKey(undefined).text)));
  const confirmed = new Set(destroyed.map(({ text }) => text));

  return [...groupBy(instances, ({ from }) => from.withKey(undefined).text).values()].flatMap((group) => {
    const [{ from, end, origin }] = group;
    const address = from.withKey(undefined);
    if (enumerated.has(address.text) || draft.stubs.has(address.outermost.name)) return [];
    if (address.withoutKeys().steps.some(({ text }) => removed.has(text))) return [];
    const targets = uniqueBy(group, (each) => each.end.withKey(undefined).text).map((each) =>
      each.end.withKey(undefined),
    );
    const hasComputedTarget = targets.some((target) => !configuration.tryFindBlock(target)?.repetition.keys);
    const isDeclared = configuration.declaresWhole(address) !== "no";
    if (isDeclared) {
      // With the same kind of key, the block itself says which instances stay.
      const kind = configuration.tryFindBlock(address)?.repetition.kind;
      if (!kind || group.every((each) => kindOfKey(each.from.key) === kind)) return [];
    }
    const isRenamed = routes.tryFindMove(address, true) !== undefined;
    // A recorded destruction of the whole source does not excuse a blocked move, here as in `verify`.
    if (isRenamed ? !hasComputedTarget : confirmed.has(address.text)) return [];
    // A rename gives every literal key a move, so the remaining instances are those that the code drops.
    const keepsKind = group.every((each) => kindOfKey(each.from.key) === kindOfKey(each.end.key));
    if (!isDeclared && keepsKind && targets.length === 1 && isFilled(end.withKey(undefined))) return [];
    const target = targets.find((each) => configuration.tryFindBlock(each)) ?? end.withKey(undefined);
    const hasIndexes = group.some((each) => typeof each.from.key === "number");
    return { address, target, origin, hasComputedTarget, isDeclared, isRenamed, hasIndexes };
  });
}
