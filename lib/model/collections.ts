export function append<K, V>(map: Map<K, V[]>, key: K, value: V): void {
  const values = map.get(key);
  if (values) values.push(value);
  else map.set(key, [value]);
}

export const NONE: readonly never[] = [];

/** Grows a list that started as {@link NONE}. A first `push` would make room for 17 items, and most lists keep one. */
export function grown<V>(list: readonly V[], value: V): readonly V[] {
  if (list.length === 0) return [value];
  (list as V[]).push(value);
  return list;
}

/** `Map.groupBy`, with a type that says that no group is empty. */
export function groupBy<K, V>(values: Iterable<V>, keyOf: (value: V) => K): Map<K, [V, ...V[]]> {
  return Map.groupBy(values, (value) => keyOf(value)) as Map<K, [V, ...V[]]>;
}

/** The first value of each key, in order. */
export function uniqueBy<V>(values: readonly V[], keyOf: (value: V) => unknown): V[] {
  const seen = new Set<unknown>();
  return values.filter((value) => seen.size < seen.add(keyOf(value)).size);
}
