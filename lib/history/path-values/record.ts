import type { Address } from "../../model/address";
import type { Configuration } from "../../model/configuration";
import type { Entry } from "../snapshot";
import { tryGetAssets } from "./assets";
import { tryGetElementIds } from "./elements";
import { getIdCounter, type IdCounts } from "./id-counts";
import { listArguments } from "./literals";

export type PathRecord = Pick<Entry, "assets" | "elementIds" | "constructIds">;

/**
 * What an entry records of the values that may be made from construct paths.
 * @param stored Counts are only raised, so that environments which share a snapshot do not rewrite it in turn.
 */
export function createPathRecord(
  configuration: Configuration,
  address: Address,
  hasDigest: (attribute: string) => boolean,
  stored?: Entry["constructIds"],
): PathRecord {
  const block = address.parent ? undefined : configuration.tryFindBlock(address);
  if (!block) return { assets: undefined, elementIds: undefined, constructIds: undefined };
  const constructIds = new Map<string, IdCounts>(Object.entries(stored ?? {}));
  for (const name of listArguments(block.body)) {
    if (hasDigest(name)) continue;
    const counts = getIdCounter(configuration).countIds(block, name);
    if (counts.size === 0) continue;
    const merged = new Map(Object.entries(constructIds.get(name) ?? {}));
    counts.forEach((count, id) => merged.set(id, Math.max(count, merged.get(id) ?? 0)));
    constructIds.set(name, toSortedObject(merged));
  }
  return {
    assets: tryGetAssets(configuration, address),
    elementIds: tryGetElementIds(configuration, block),
    constructIds: constructIds.size > 0 ? toSortedObject(constructIds) : undefined,
  };
}

function toSortedObject<T>(map: ReadonlyMap<string, T>): Record<string, T> {
  return Object.fromEntries([...map].sort(([left], [right]) => (left < right ? -1 : 1)));
}
