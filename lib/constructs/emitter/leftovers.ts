import type { Address } from "../../model/address";
import { append } from "../../model/collections";
import type { Configuration } from "../../model/configuration";
import { type Fate, predictFates } from "../../model/fates";
import { MoveRoutes } from "../../model/move-graph";
import type { Statements } from "../../model/statements";
import { tryReadLocalStates } from "../local-state";
import type { Draft } from "./draft";
import type { ProviderHolder } from "./provider-moves";

/**
 * Inside a call that stays, Terraform forgets only what a block names. So `remaining: "forget"` holds there
 * only if nothing is left over, and the synth goes on only where that can be seen.
 */
export function checkLeftovers(
  draft: Draft,
  holders: readonly ProviderHolder[],
  configuration: Configuration,
  statements: Statements,
): void {
  if (holders.length === 0) return;
  const states = tryReadLocalStates(draft.input.rendered, draft.input.directory);
  const fates = states?.flatMap((objects) => predictFates({ objects, configuration, statements }).fates);
  const byModule = new Map<string, Fate[]>();
  for (const fate of fates?.filter(({ action, removal }) => action !== "kept" && !removal) ?? []) {
    for (const { text } of fate.to.steps) append(byModule, text, fate);
  }
  const routes = new MoveRoutes(statements.moves);
  for (const { module, declaration } of holders) {
    const current = routes.destination(module, false);
    const unlisted = fates && (byModule.get(current.text) ?? []);
    const report = (address: Address, message: string, fix: string): void =>
      draft.report({ code: "remaining-unenforceable", path: declaration.origin, address: address.text, message, fix });
    if (!unlisted || unlisted.some(({ action }) => action === "unknown")) {
      report(
        module,
        "The call stays, and there Terraform can forget only what is named. Anything that resources misses would be destroyed.",
        'Compare resources with "terraform state list", then choose remaining: "destroy". If every resource moves to the root, leave providers and remaining out instead.',
      );
      continue;
    }
    for (const { from, to } of unlisted) {
      const inner = to.withKey(undefined).text.slice(current.text.length + 1);
      report(
        from,
        "It is in state, but neither declared nor listed, so it would be destroyed.",
        `Add ${JSON.stringify(inner)}: "forget" to resources.`,
      );
    }
  }
}
