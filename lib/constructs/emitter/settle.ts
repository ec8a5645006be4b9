import type { StackModel } from "../../history/comparison";
import { aboutMigration } from "../../history/stack-record";
import { withDeclared } from "../../history/following";
import type { Recorded } from "../../history/replay";
import { Configuration } from "../../model/configuration";
import type { Diagnostic } from "../../model/diagnostics";
import { movesWhole } from "../../model/move-graph";
import { findRejections } from "../../model/rules";
import { mergeStatements, type Removal } from "../../model/statements";
import { chainMoves } from "./chains";
import { settleClaims } from "./claims";
import { AddressDraft, Basis, type DraftMove, type Outline } from "./draft";
import { settleEvictions } from "./evictions";
import { useFinalNames } from "./final-names";
import { buryInstances, settleRemovals } from "./removals";
import { STUB_FOLDER } from "./stubs";
import { checkTargets, dropDeadMoves, restoreImpliedMoves } from "./targets";

export interface Settlement {
  readonly diagnostics: readonly Diagnostic[];
  /** The blocks to add. */
  readonly moves: readonly DraftMove[];
  readonly removals: readonly Removal[];
  readonly model: StackModel;
}

/** Turns declared and recorded statements into the fewest blocks that are right for a state at any step. */
export function settle(bare: Configuration, outline: Outline, recorded: Recorded): Settlement {
  const draft = new AddressDraft(bare);
  const asRecorded = <T>(statement: T): T & { basis: Basis; recorded: true } => ({
    ...statement,
    basis: Basis.named,
    recorded: true,
  });
  draft.moves = [...recorded.moves.map(asRecorded), ...outline.moves];
  draft.removals = [...recorded.forgotten.map(asRecorded), ...outline.removals];
  draft.destroyed = recorded.destroyed;
  draft.transfers = withDeclared(recorded.transfers, outline.transfers);
  draft.abandoned = [...outline.abandoned];
  draft.diagnostics = [...outline.diagnostics, ...recorded.diagnostics];

  // Nothing is to be restated under a name that is gone, and instances can be followed only once it is restated.
  const deadRenames = dropDeadMoves(draft, (move) => movesWhole(move) && !move.to.parent);
  settleEvictions(draft);
  settleClaims(draft);
  useFinalNames(draft);
  const deadMoves = [...deadRenames, ...dropDeadMoves(draft, () => true)];
  buryInstances(draft);
  settleRemovals(draft);
  restoreImpliedMoves(draft);
  const configuration = withStubs(bare, outline);
  checkTargets(draft, configuration);

  const { removals, abandoned, transfers, diagnostics } = draft;
  const moves = chainMoves(draft.moves, bare.statements.moves);
  const statements = mergeStatements(bare.statements, { moves, removals, imports: outline.importTargets });
  const recordedOrigins = new Set([...recorded.moves, ...recorded.forgotten].map(({ origin }) => origin));
  for (const rejection of findRejections(statements, configuration))
    draft.report(recordedOrigins.has(rejection.path) ? aboutMigration(rejection) : rejection);
  return {
    diagnostics,
    moves,
    removals,
    model: {
      configuration,
      statements,
      abandoned,
      transfers,
      destroyed: recorded.destroyed,
      deadMoves,
      recordedOrigins,
    },
  };
}

function withStubs(bare: Configuration, { stubs }: Outline): Configuration {
  if (stubs.size === 0) return bare;
  return new Configuration([...bare.files, { module: Object.fromEntries(stubs) }], bare.location, (source) =>
    source.startsWith(STUB_FOLDER) ? new Configuration([], source) : bare.loadModule(source),
  );
}
