import type { Root } from "../roots";

/** The stacks in waves. Each reads only from those of earlier waves. The framework refuses a cycle. */
export function inWaves(roots: readonly Root[]): Root[][] {
  const waves: Root[][] = [];
  const waiting = new Map(roots.map((root) => [root.name, root]));
  while (waiting.size > 0) {
    const ready = [...waiting.values()].filter(({ stack }) => !stack?.dependencies.some((name) => waiting.has(name)));
    const wave = ready.length > 0 ? ready : [...waiting.values()];
    for (const { name } of wave) waiting.delete(name);
    waves.push(wave);
  }
  return waves;
}

/** The written stacks and all that read from them, producers first. */
export function deployOrder(all: readonly Root[], written: readonly string[]): string[] {
  const affected = new Set(written);
  return inWaves(all)
    .flat()
    .flatMap(({ name, stack }) => {
      if (stack?.dependencies.some((producer) => affected.has(producer))) affected.add(name);
      return affected.has(name) ? name : [];
    });
}
