import type { Configuration } from "../../model/configuration";
import { isObject, objectsIn } from "../../model/json";
import type { Provider } from "../types";

/** How the root module refers to a provider configuration. */
export function rootNameOf({ terraformResourceType: localName, alias }: Provider): string {
  return alias === undefined ? localName : `${localName}.${alias}`;
}

/** The provider's part of a configuration's name. */
export function localNameOf(name: string): string {
  return name.replace(/\..*/, "");
}

/** The source that a module requires under a local name. Terraform assumes `hashicorp/NAME` where it gives none. */
export function providerSource({ files }: Configuration, localName: string): string {
  const entry = files
    .flatMap((file) => objectsIn(file.terraform))
    .flatMap((settings) => objectsIn(settings.required_providers))
    .findLast((required) => Object.hasOwn(required, localName))?.[localName];
  const source = isObject(entry) && typeof entry.source === "string" ? entry.source : localName;
  return source.includes("/") ? source : `hashicorp/${source}`;
}

/** Compares two provider sources without their registry hosts. */
export function isSameSource(left: string, right: string): boolean {
  const stripHost = (source: string): string => source.toLowerCase().split("/").slice(-2).join("/");
  return stripHost(left) === stripHost(right);
}
