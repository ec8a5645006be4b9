import type { Diagnostic } from "../../model/diagnostics";
import { tryFindLocalBackend, tryListLocalStates } from "../local-state";
import type { Emission } from "./emit";
import { listPartialSources, type PartialSource } from "./partial-sources";
import { checkLocalState } from "./state-check";
import { UnlistedModule } from "./unlisted-module";
import { UnlistedMoves } from "./unlisted-moves";

/** Terraform's time is quadratic in the number of `moved` blocks. This many add about two seconds to a plan. */
const MAX_ADDED_MOVES = 1000;

interface Routing {
  readonly moves: Emission["moves"];
  readonly module: UnlistedModule;
  /** The sources with computed keys whose unlisted instances no block can stop. */
  readonly unprotected: readonly PartialSource[];
}

export interface LossPreventionOptions {
  /** Whether the synth compares the stack with a snapshot. */
  readonly isTracked: boolean;
  /** False where the stack is only rendered, as in `Testing.synth`. */
  readonly readsState: boolean;
}

/**
 * Makes the synth or the plan fail where a declaration misses an object. The added blocks only turn a destroy into an
 * error, so they are in the rendered output alone: `model`, and with it the snapshot and the commands, has none.
 */
export function preventLosses(emission: Emission, { isTracked, readsState }: LossPreventionOptions): Emission {
  const { draft } = emission;
  const { declarations, rendered, directory } = draft.input;
  if (declarations.length === 0 || emission.diagnostics.length > 0) return emission;

  const sources = listPartialSources(emission);
  const hasOtherCheck = isTracked || tryFindLocalBackend(rendered) !== undefined;
  let routing = routeUnlisted(emission, sources, hasOtherCheck ? undefined : "all");
  if (!hasOtherCheck && routing.moves.length > emission.moves.length + MAX_ADDED_MOVES) {
    const reduced = routeUnlisted(emission, sources, "computed");
    if (reduced.moves.length < routing.moves.length)
      draft.warnings.push(describeSkippedRenames(draft.configuration.location));
    routing = reduced;
  }
  const { moves, unprotected, module } = routing;
  module.addToDraft(draft);

  const diagnostics = hasOtherCheck
    ? []
    : unprotected.filter(({ isDeclared, isRenamed }) => !isDeclared && !isRenamed).map(describeRemainder);
  // The snapshot accounts for everything but computed keys, and its findings come with a `generate` command.
  if (readsState && (!isTracked || unprotected.length > 0)) {
    const options = { sources: isTracked ? unprotected : sources, checksDeclarations: !isTracked };
    for (const state of tryListLocalStates(rendered, directory) ?? [])
      for (const diagnostic of checkLocalState(emission, state, options)) diagnostics.push(diagnostic);
  }
  return { ...emission, moves, diagnostics };
}

function routeUnlisted(emission: Emission, sources: readonly PartialSource[], renames?: "all" | "computed"): Routing {
  const module = new UnlistedModule(emission.model.configuration);
  if (sources.length === 0 && !renames) return { moves: emission.moves, module, unprotected: [] };
  const unlisted = new UnlistedMoves(emission, module);
  const unprotected = sources.filter((source) => !unlisted.tryProtectSource(source) && source.hasComputedTarget);
  if (renames) unlisted.protectRenames(renames);
  return { moves: unlisted.listMoves(), module, unprotected };
}

function describeSkippedRenames(stack: string): Diagnostic {
  return {
    code: "remaining-unenforceable",
    path: stack,
    message: `Checking every rename of ${stack} in the plan would take more than ${MAX_ADDED_MOVES} further moved blocks, so only those with computed keys are checked. Call trackMigrations(app), or delete the declarations that every state has applied.`,
    fix: "Call trackMigrations(app).",
  };
}

/** Neither a block nor a state can show an unlisted instance of `source`, so the user has to say what becomes of it. */
function describeRemainder({ address, target, origin }: PartialSource): Diagnostic {
  return {
    code: "remaining-required",
    path: origin,
    address: address.text,
    message: `Terraform would destroy each instance of ${address.text} that no declaration lists. The plan cannot be made to fail instead, because ${target.text} or its provider cannot be copied at synth.`,
    fix: `Compare the listed keys with "terraform state list", then add: new Removed(this, "rest", { from: ${JSON.stringify(address.text)} }). An unlisted instance is then forgotten, not destroyed.`,
  };
}
