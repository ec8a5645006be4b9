import type { Address } from "../../model/address";
import { NONE } from "../../model/collections";
import type { Configuration } from "../../model/configuration";
import type { JsonObject } from "../../model/json";
import { logicalId } from "../../model/logical-id";
import type { Entry } from "../snapshot";
import { LiteralSearch } from "./literals";
import type { ConstructMove } from "./tokens";

/** The start of `TerraformAsset.path`: the asset's logical id, and then the hash of its content. */
export const ASSET_PATH = /\bassets\/(?:([\w-]+)\/[0-9A-F]{32}|([\w-]+_[0-9A-F]{8})\/[^/"\s]+)/g;

type AssetIndex = ReadonlyMap<string, NonNullable<Entry["assets"]>>;

const indexes = new WeakMap<Configuration, AssetIndex>();

/** By block of the root module and then by attribute, the logical ids of the assets whose paths it holds. */
export function getAssetIndex(configuration: Configuration): AssetIndex {
  return indexes.getOrInsertComputed(configuration, buildAssetIndex);
}

/** A module call stands for what it holds, as an asset's path gets there only through its inputs. */
export function tryGetAssets(configuration: Configuration, { parent, block }: Address): Entry["assets"] {
  return parent ? undefined : getAssetIndex(configuration).get(block);
}

function mentionsAssets(value: unknown): boolean {
  if (typeof value === "string") return value.includes("assets/");
  if (typeof value !== "object" || value === null) return false;
  for (const key in value) if (key !== "//" && mentionsAssets((value as JsonObject)[key])) return true;
  return false;
}

function buildAssetIndex(configuration: Configuration): AssetIndex {
  const index = new Map<string, NonNullable<Entry["assets"]>>();
  // Far cheaper than the search, which most stacks do not need.
  if (!mentionsAssets(configuration.files)) return index;
  const search = new LiteralSearch(configuration, (text) =>
    text.includes("assets/")
      ? Array.from(text.matchAll(ASSET_PATH), ([, plain, hashed]) => plain ?? hashed ?? "")
      : NONE,
  );
  for (const [name, block] of configuration.blocks) {
    const attributes = search
      .searchBlock(block)
      .map(([attribute, ids]) => [attribute, [...new Set(ids)].sort()] as const);
    if (attributes.length > 0) index.set(name, Object.fromEntries(attributes));
  }
  return index;
}

/** The two paths of a move without their common end, below the stack. */
export interface ScopeMove {
  readonly from: readonly string[];
  readonly to: readonly string[];
}

export function getScopeMove({ previousPath, path }: ConstructMove): ScopeMove {
  const [from, to] = [[...previousPath], [...path]];
  while (from.length > 0 && from.at(-1) === to.at(-1)) {
    from.pop();
    to.pop();
  }
  return { from, to };
}

/** What the logical id of each construct below `scope` starts with. */
export function getIdPrefix(scope: readonly string[]): string {
  return logicalId([...scope, "\0", "Resource"]).replace(/_[0-9A-F]{8}$/, "");
}

/**
 * Judges by its logical id whether an asset has moved along with a scope, where no snapshot recorded its previous id.
 * `previous` is absent if the id does not give away the asset's path.
 */
export function tryInferAssetMove(id: string, { from, to }: ScopeMove): { previous?: string } | undefined {
  const [oldPrefix, newPrefix] = [getIdPrefix(from), getIdPrefix(to)];
  if (!id.startsWith(newPrefix) || (oldPrefix.length >= newPrefix.length && id.startsWith(oldPrefix))) return undefined;
  const name = id.slice(newPrefix.length).replace(/_[0-9A-F]{8}$/, "");
  const rest = [[name], name.split("_")].find((ids) => logicalId([...to, ...ids]) === id);
  // Without a hash, the asset stands directly in the stack.
  if (!rest && !/_[0-9A-F]{8}$/.test(id)) return undefined;
  return { previous: rest && logicalId([...from, ...rest]) };
}
