import { append } from "../../model/collections";

/**
 * Drops each dependency that another one implies. A state records all that an object depends on, and the code only
 * what it names, so this is the form in which the two can be compared.
 */
export function withoutImplied(graph: ReadonlyMap<string, readonly string[]>): Map<string, readonly string[]> {
  const direct = new Map([...graph].map(([block, read]) => [block, read.filter((other) => graph.has(other))]));
  if (!direct.values().some((read) => read.length > 1)) return direct;
  const readers = new Map<string, string[]>();
  for (const [block, read] of direct) for (const other of read) append(readers, other, block);
  const waiting = new Map([...direct].map(([block, read]) => [block, read.length]));
  const ready = [...direct.keys()].filter((block) => waiting.get(block) === 0);

  // Sets of blocks are bits, since a chain has a quadratic number of members in all.
  const sets = new Map<string, { readonly self: bigint; readonly below: bigint }>();
  for (const block of ready) {
    const read = direct.get(block) ?? [];
    const implied = read.reduce((all, other) => all | (sets.get(other)?.below ?? 0n), 0n);
    const own = read.filter((other) => (implied & (sets.get(other)?.self ?? 0n)) === 0n);
    direct.set(block, own);
    if (!readers.has(block)) continue;
    const below = own.reduce((all, other) => all | (sets.get(other)?.self ?? 0n), implied);
    sets.set(block, { self: 1n << BigInt(sets.size), below });
    for (const reader of readers.get(block) ?? []) {
      const left = (waiting.get(reader) ?? 0) - 1;
      waiting.set(reader, left);
      if (left === 0) ready.push(reader);
    }
  }
  return direct;
}
