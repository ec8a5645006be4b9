import { MigrationError } from "../../model/diagnostics";
import type { Declaration } from "../declarations";
import { settleClaims } from "./claims";
import { Draft, type EmitterInput } from "./draft";
import { draftImports, type ImportBlock } from "./imports";
import { findMisroutedKeys } from "./key-routes";
import { checkLeftovers } from "./leftovers";
import { findLineages, type Lineage } from "./lineages";
import { draftAddressMove, draftTreeMoves } from "./moves";
import { OldAddresses } from "./old-addresses";
import { repeatPermutations } from "./permutations";
import { protectImports } from "./protection";
import { draftProviderMoves, type ProviderHolder } from "./provider-moves";
import { draftReimports } from "./reimports";
import { draftRekeys } from "./rekeys";
import { settle, type Settlement } from "./settle";
import { addMarkerDependencies, draftTransfers } from "./transfers";

/** What a stack's declarations and migrations add to its output. It is not to be used if there are diagnostics. */
export interface Emission extends Settlement {
  readonly draft: Draft;
  readonly imports: readonly ImportBlock[];
}

export function emit(input: EmitterInput): Emission {
  const draft = new Draft(input);
  try {
    const { imports, unenforced, lineages } = draftDeclarations(draft);
    const settlement = settle(input.configuration, draft, input.recorded);
    addMarkerDependencies(draft, settlement.model);
    const settled = draft.diagnostics.length;
    checkLeftovers(draft, unenforced, settlement.model.configuration, settlement.model.statements);
    // These stay out of the draft: the commands get that without the generated migrations, and `prune` is the cure.
    const misrouted = settlement.diagnostics.length === 0 ? findMisroutedKeys(lineages, settlement.model) : [];
    const diagnostics = [...settlement.diagnostics, ...draft.diagnostics.slice(settled), ...misrouted];
    return { ...settlement, diagnostics, draft, imports };
  } catch (error) {
    // A module that cannot be read ends the work on this stack, but not the report.
    if (!(error instanceof MigrationError)) throw error;
    error.diagnostics.forEach(draft.report);
    const { configuration } = input;
    const model = { configuration, statements: configuration.statements, abandoned: [], destroyed: [] };
    return { diagnostics: draft.diagnostics, moves: [], removals: [], model, draft, imports: [] };
  }
}

function draftDeclarations(draft: Draft): {
  imports: ImportBlock[];
  unenforced: ProviderHolder[];
  lineages: Lineage[];
} {
  const declared = <K extends Declaration["kind"]>(kind: K): Extract<Declaration, { kind: K }>[] =>
    draft.input.declarations.filter((each): each is Extract<Declaration, { kind: K }> => each.kind === kind);
  const [trees, imports] = [declared("tree"), declared("import")];

  draft.declared = draft.input.declarations.map(({ origin }) => ({ origin }));
  const old = new OldAddresses(draft, trees);
  draftTreeMoves(draft, trees, old);
  for (const move of declared("move")) draftAddressMove(draft, move, old);
  for (const { from, destroy, origin } of declared("removal")) {
    for (const { address, basis } of old.of(from, "", origin))
      draft.removals.push({ from: address, destroy, origin, basis });
  }
  draftReimports(draft, imports, old);
  draftTransfers(draft, declared("transfer"));
  settleClaims(draft);
  const unenforced = draftProviderMoves(draft, declared("provider"), old);
  repeatPermutations(draft, old);
  const lineages = findLineages(draft);
  draftRekeys(draft);

  const { blocks, targets } = draftImports(draft, imports);
  draft.importTargets = targets;
  protectImports(draft, imports);
  return { imports: blocks, unenforced, lineages };
}
