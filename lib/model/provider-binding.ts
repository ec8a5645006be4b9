import type { Address } from "./address";
import type { Configuration } from "./configuration";
import { isObject, objectsIn } from "./json";
import { unwrapReference } from "./statements";

/** A provider configuration, as the module that holds it names it. */
export interface ProviderBinding {
  /** Absent for the root module. */
  readonly module?: string;
  readonly holder: Configuration;
  readonly localName: string;
  readonly alias?: string;
}

/** Follows a resource's provider outwards through the calls around it, to the module that configures it. */
export function tryFindProviderOf(root: Configuration, address: Address): ProviderBinding | undefined {
  const block = root.tryFindBlock(address);
  return block && followProvider(root, nameIn(block.body.provider) || impliedProviderOf(address), address.parent);
}

export function impliedProviderOf({ type }: Address): string {
  return type.replace(/_.*/, "");
}

/** The configuration that a module instance means by `name`. Modules that cannot be read are taken to inherit it. */
export function followProvider(root: Configuration, name: string, call: Address | undefined): ProviderBinding {
  const [localName = "", alias] = name.split(".");
  if (!call) return { holder: root, localName, alias };
  const { body, module } = root.tryFindBlock(call) ?? {};
  const passed = isObject(body?.providers) && Object.hasOwn(body.providers, name) && nameIn(body.providers[name]);
  if (passed) return followProvider(root, passed, call.parent);
  const own = module?.files
    .flatMap((file) => objectsIn(file.provider))
    .flatMap((named) => (Object.hasOwn(named, localName) ? objectsIn(named[localName]) : []));
  return module && own?.some((settings) => settings.alias === alias)
    ? { module: call.withoutKeys().text, holder: module, localName, alias }
    : followProvider(root, name, call.parent);
}

/** Without the key by which OpenTofu picks one of a repeated provider. */
function nameIn(reference: unknown): string {
  return unwrapReference(reference).replace(/\[.*/s, "");
}
