import { movesWhole, selector, sourceOf } from "../../model/move-graph";
import { Basis, type AddressDraft, type DraftMove, type DraftRemoval } from "./draft";

/** Drops what was only inferred about an address, where the app still uses it or a declaration says otherwise. */
export function settleClaims(draft: AddressDraft): void {
  const { configuration } = draft;
  const statements = [...draft.moves, ...draft.removals];
  if (statements.every(({ basis }) => basis === statements[0]?.basis && basis !== Basis.possible)) return;

  const isWhole = (statement: DraftMove | DraftRemoval): boolean =>
    "to" in statement ? movesWhole(statement) : statement.from.key === undefined;
  const claimOf = (statement: DraftMove | DraftRemoval): string => selector(statement.from, isWhole(statement));
  const best = new Map<string, Basis>(configuration.statements.moves.map((move) => [sourceOf(move), Basis.named]));
  for (const statement of statements) {
    if (statement.basis < (best.get(claimOf(statement)) ?? Infinity)) best.set(claimOf(statement), statement.basis);
  }
  const stands = (statement: DraftMove | DraftRemoval): boolean => {
    const { from, basis } = statement;
    if (basis !== best.get(claimOf(statement))) return false;
    if (basis !== Basis.possible) return true;
    return (isWhole(statement) ? configuration.declaresWhole(from) : configuration.declaresInstance(from)) !== "yes";
  };
  draft.moves = draft.moves.filter(stands);
  draft.removals = draft.removals.filter(stands);
}
