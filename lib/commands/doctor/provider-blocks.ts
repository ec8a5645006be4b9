// What the configuration says of the providers that state names.
import { localNameOf, providerSource } from "../../constructs/emitter/provider-names";
import { providerBlocks } from "../../matching/values/providers";
import { Address } from "../../model/address";
import type { Configuration } from "../../model/configuration";
import type { Fate } from "../../model/fates";
import { isObject, objectsIn } from "../../model/json";
import { unwrapReference } from "../../model/statements";
import { hasMarkerAlias } from "../../model/version-marker";
import type { Defect } from "../../repair/defect";
import { BUILT_IN_PROVIDER, nameOfSource, qualifySource, sourceInEffect } from "../../repair/provider-sources";
import { addressOf, providerOf } from "../../repair/subject";
import { type ProviderAddress, type StateResource, type Terraform, tryParseProviderAddress } from "../../terraform";

/** Asks Terraform only if state names a source that the root module does not, since that reads the state once more. */
export async function requiredSources(
  terraform: Terraform,
  root: Configuration,
  resources: readonly StateResource[],
  wanted: readonly string[],
): Promise<Set<string>> {
  const { openTofu } = terraform;
  const names = root.files
    .flatMap((file) => objectsIn(file.terraform))
    .flatMap((settings) => objectsIn(settings.required_providers))
    .flatMap((required) => Object.keys(required));
  const sources = [...names, ...providerBlocks(root).map(({ name }) => name)].map((name) => providerSource(root, name));
  const known = new Set([BUILT_IN_PROVIDER, ...sources.map((source) => qualifySource(source, openTofu))]);
  const inState = [...new Set(resources.map(({ provider }) => provider))].map((provider = "") =>
    sourceInEffect(tryParseProviderAddress(provider)?.source ?? "", known, openTofu),
  );
  if ([...inState, ...wanted].every((source) => known.has(source))) return known;
  return new Set([BUILT_IN_PROVIDER, ...(await terraform.requiredProviders())]);
}

/** An object that has no block any more needs the very provider configuration that state records for it. */
export function findMissingBlocks(
  stack: string,
  resources: readonly StateResource[],
  configuration: () => Configuration,
  fateOf: (address: string) => Fate | undefined,
): Defect[] {
  const missing = new Map<string, boolean>();
  const isMissing = (provider: string): boolean =>
    missing.getOrInsertComputed(provider, () => {
      const address = tryParseProviderAddress(provider);
      // Terraform supplies an empty default configuration in the root module.
      return address !== undefined && Boolean(address.module ?? address.alias) && !mayExist(address, configuration());
    });
  return resources.flatMap((resource) =>
    resource.instances.flatMap((instance): Defect[] => {
      const provider = providerOf({ resource, instance });
      if (resource.mode === "data" || instance.deposed || hasMarkerAlias(provider) || !isMissing(provider)) return [];
      const address = addressOf({ resource, instance }).text;
      const fate = fateOf(address);
      if (fate?.action !== "destroyed" && fate?.action !== "forgotten") return [];
      if (configuration().declaresBlock(fate.to) !== "no") return [];
      const message = `Its code is gone, and so is ${provider}, which Terraform needs even to forget it.`;
      const fix = provider.startsWith("module.")
        ? "Pass a root provider to the module under that name, which a ProviderMove does, or move the object to a resource that is declared."
        : "Put the provider block back until the object has left the state.";
      return [{ code: "provider-block-missing", path: stack, address, message, fix }];
    }),
  );
}

function mayExist({ module: path, source, alias }: ProviderAddress, root: Configuration): boolean {
  const call = path === undefined ? undefined : Address.parse(path);
  if (call && root.declaresBlock(call) === "no") return false;
  const block = call && root.tryFindBlock(call);
  const module = call ? block?.module : root;
  const passed = block?.body.providers ?? {};
  if (!module || !isObject(passed)) return true;
  const own = providerBlocks(module).map(({ reference }) => reference);
  return [...own, ...Object.keys(passed).map(unwrapReference)].some(
    (name) =>
      name.split(".")[1] === alias?.replace(/\[.*/s, "") &&
      nameOfSource(providerSource(module, localNameOf(name))).toLowerCase() === nameOfSource(source),
  );
}
