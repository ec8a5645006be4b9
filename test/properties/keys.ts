import * as fc from "fast-check";

/** Keys that need escaping, change under normalization, or mean something to JavaScript. */
const AWKWARD_KEYS = [
  "0",
  "",
  'say "hi"',
  "back\\slash\\",
  "${not.this}",
  "$${twice}",
  "%{if}",
  "ends in $",
  "line\nbreak\r\t",
  "\b\u0001\u007f",
  "e\u0301",
  "😀\u00a0",
  "__proto__",
  "//",
  'a"].b["c',
];

export const awkwardKey = fc.constantFrom(...AWKWARD_KEYS);

/** A key as an HCL literal, written with none of the library's code. */
export function literal(key: string | number): string {
  if (typeof key === "number") return String(key);
  const escape = (character: string) => `\\U${character.codePointAt(0)!.toString(16).padStart(8, "0")}`;
  return `"${key.replace(/[^a-z0-9_]/giu, escape)}"`;
}

/** `PROPERTY_SEED` and `PROPERTY_SCALE` run other and more cases than the usual ones. */
const seed = Number(process.env.PROPERTY_SEED ?? 1);
export const runs = (usual: number): { seed: number; numRuns: number } => ({
  seed,
  numRuns: usual * Number(process.env.PROPERTY_SCALE ?? 1),
});
