import { groupBy, uniqueBy } from "../../model/collections";
import { movesWhole } from "../../model/move-graph";
import { removedStillDeclared } from "../../model/rules";
import type { Removal } from "../../model/statements";
import type { AddressDraft, DraftRemoval } from "./draft";
import { scratchAddress } from "./scratch";

/** `removed` takes no keys, so an instance first moves to a tombstone, and that is removed. */
export function buryInstances(draft: AddressDraft): void {
  const { configuration } = draft;
  draft.removals = draft.removals.flatMap((removal) => {
    const { from } = removal;
    if (!from.hasKeys) return [removal];
    const declared = from.key === undefined ? configuration.declaresWhole(from) : configuration.declaresInstance(from);
    if (declared !== "yes") return [bury(draft, removal)];
    draft.report(removedStillDeclared(removal));
    return [];
  });
}

export function bury(draft: AddressDraft, removal: DraftRemoval): DraftRemoval {
  const { from, destroy, origin, basis, pinned } = removal;
  const tombstone = scratchAddress(from, destroy ? "destroyed" : "forgotten");
  draft.moves.push({ from, to: tombstone.withKey(from.key), origin, basis, pinned });
  return { ...removal, from: tombstone };
}

/** Leaves one block for each address, and no two that Terraform and OpenTofu would weigh differently. */
export function settleRemovals(draft: AddressDraft): void {
  if (draft.removals.length === 0) return;
  const existing = draft.configuration.statements;
  const byAddress = groupBy<string, Removal>([...existing.removals, ...draft.removals], ({ from }) => from.text);
  const moves = new Map([...existing.moves, ...draft.moves].filter(movesWhole).map((move) => [move.from.text, move]));
  const aroundForgotten = new Set(
    [...byAddress.values()]
      .flat()
      .flatMap(({ from, destroy }) => (destroy ? [] : from.steps.slice(0, -1).map(({ text }) => text))),
  );

  for (const { from, destroy, origin } of draft.removals) {
    const forgetting = from.steps.flatMap(({ text }) => byAddress.get(text) ?? []).find((other) => !other.destroy);
    const opposite = destroy
      ? forgetting
      : existing.removals.find((other) => other.destroy && other.from.text === from.text);
    const move = moves.get(from.text);
    const rival = opposite
      ? `${opposite.origin} ${opposite.destroy ? "destroys" : "forgets"} ${opposite.from.text}`
      : move && `${move.origin} moves it to ${move.to.text}`;
    if (!rival) continue;
    draft.report({
      code: "conflicting-removal",
      path: origin,
      address: from.text,
      message: `This ${destroy ? "destroys" : "forgets"} it, while ${rival}.`,
      fix: move
        ? `Keep one of the two, or remove ${move.to.text} instead.`
        : "Keep one of the two, or name the module's resources one by one.",
    });
  }

  draft.removals = uniqueBy(draft.removals, ({ from }) => from.text).filter((removal) => {
    // OpenTofu lets the order of blocks decide between a module's and one inside it. Destroying needs no block.
    const redundant = removal.destroy && aroundForgotten.has(removal.from.text);
    if (!redundant || draft.configuration.declaresBlock(removal.from) === "yes") return true;
    draft.abandoned.push(removal);
    return false;
  });
}
