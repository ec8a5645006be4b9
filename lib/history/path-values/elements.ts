import type { Block, Configuration } from "../../model/configuration";
import { forEachLabel } from "../../model/json";
import type { Entry } from "../snapshot";
import { LiteralSearch } from "./literals";
import { findByHash, type PathToken } from "./tokens";

/** The hashed logical ids of a stack's locals, data sources, variables and outputs, which have no snapshot entry. */
interface ElementIndex {
  readonly ids: ReadonlySet<string>;
  readonly search: LiteralSearch<string>;
}

const indexes = new WeakMap<Configuration, ElementIndex>();

function getElementIndex(configuration: Configuration): ElementIndex {
  return indexes.getOrInsertComputed(configuration, () => {
    const byHash = new Map<string, string>();
    const addId = (id: string): void => {
      if (/_[0-9A-F]{8}$/.test(id)) byHash.set(id.slice(-8).toLowerCase(), id);
    };
    for (const file of configuration.files) {
      for (const named of [file.locals, file.variable, file.output]) forEachLabel(named, addId);
      forEachLabel(file.data, (_type, named) => forEachLabel(named, addId));
    }
    return {
      ids: new Set(byHash.values()),
      search: new LiteralSearch(configuration, (text) => findByHash(text, byHash)),
    };
  });
}

export function tryGetElementIds(configuration: Configuration, block: Block): Entry["elementIds"] {
  const { ids, search } = getElementIndex(configuration);
  const attributes = ids.size > 0 ? search.searchBlock(block) : [];
  return attributes.length > 0
    ? Object.fromEntries(attributes.map(([name, found]) => [name, [...new Set(found)].sort()]))
    : undefined;
}

/** The attributes in which the id of a new element replaces that of one which is gone. */
export function findMovedElements(
  configuration: Configuration,
  block: Block,
  entry: Entry,
): { name: string; token: PathToken }[] {
  return Object.entries(entry.elementIds ?? {}).flatMap(([name, recorded]) => {
    const { ids, search } = getElementIndex(configuration);
    const previous = recorded.find((id) => !ids.has(id));
    const current = previous && search.searchAttribute(block, name).find((id) => !recorded.includes(id));
    return current ? { name, token: { kind: "logical id", current, previous, isCertain: true } } : [];
  });
}
