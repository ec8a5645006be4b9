import { tryFindProviderOf } from "../../model/provider-binding";
import type { StoredObject } from "../../model/state";
import { tryParseProviderAddress } from "../../terraform/provider-address";
import type { StackView } from "./stack-view";

/** The objects for which state names another provider configuration than an apply would record. */
export function findUnbound(view: StackView, objects: readonly StoredObject[]): StoredObject[] {
  const { configuration } = view.code;
  const holders = [...view.changes.values()].flatMap(({ providerHolders }) => providerHolders);
  const vacated = new Set<string | undefined>(holders.map((module) => module.withoutKeys().text));
  // What a declaration passes to a call is not in the configuration yet.
  const passedTo = new Set(holders.map(({ outermost }) => outermost.block));
  return objects.filter(({ address, provider }) => {
    const recorded = tryParseProviderAddress(provider);
    if (!recorded) return false;
    if (passedTo.has(address.outermost.block)) return vacated.has(recorded.module);
    const used = tryFindProviderOf(configuration, address);
    const alias = recorded.alias?.replace(/\[.*/s, "");
    return used !== undefined && (used.module !== recorded.module || used.alias !== alias);
  });
}
