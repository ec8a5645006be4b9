import { providerSource } from "../../constructs/emitter/provider-names";
import type { Address } from "../../model/address";
import type { Configuration } from "../../model/configuration";
import { followProvider, impliedProviderOf, tryFindProviderOf } from "../../model/provider-binding";
import { formatProviderAddress, type ProviderAddress, tryParseProviderAddress } from "../../terraform";
import type { Held } from "./ledger";

/**
 * The provider configuration that the resource at `to` uses, if the object's state names another. Terraform needs
 * the recorded one whenever an object has no block, as when it is deleted from the code before the next apply.
 */
export function tryRebind(held: Held, to: Address, root: Configuration): string | undefined {
  const recorded = tryParseProviderAddress(String(held.provider ?? held.instance.provider ?? held.resource.provider));
  if (!recorded) return undefined;
  const wanted = providerAt(to, root, recorded, held.address);
  // OpenTofu records which one of a repeated provider an instance uses, and only a plan can work that out.
  const unkeyed = { ...recorded, alias: recorded.alias?.replace(/\[.*/s, "") };
  return formatProviderAddress(wanted) === formatProviderAddress(unkeyed)
    ? held.provider
    : formatProviderAddress(wanted);
}

function providerAt(to: Address, root: Configuration, recorded: ProviderAddress, from: Address): ProviderAddress {
  const known = tryFindProviderOf(root, to);
  if (known) return { ...known, source: fullSource(providerSource(known.holder, known.localName), recorded.source) };
  // The module cannot be read. A provider block inside it has come along.
  const depth = from
    .withoutKeys()
    .steps.reverse()
    .findIndex(({ text }) => text === recorded.module);
  const holder = depth > 0 ? to.withoutKeys().steps.reverse()[depth] : undefined;
  if (holder) return { ...recorded, module: holder.text };
  return { ...followProvider(root, impliedProviderOf(to), to.parent), source: recorded.source };
}

function fullSource(required: string, recorded: string): string {
  const source = required.toLowerCase();
  if (recorded.startsWith("terraform.io/builtin/")) return recorded;
  return source.split("/").length > 2 ? source : `${recorded.split("/", 1).join()}/${source}`;
}
