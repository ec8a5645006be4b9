/** One place in an object: attribute names, map keys and indexes. */
export type Place = readonly (string | number)[];

/** Stands for every element of a list, set or map. */
export const EACH = null;

/** The places that a declaration names. */
export type AttributePath = readonly (string | number | typeof EACH)[];

const STEP = /(?:^|(?<=.)\.)([A-Za-z_][\w-]*)|(?<=.)\[(?:\*?|(\d{1,9})|"((?:[^"\\]|\\["\\])*)")\]/gy;

/** Reads a path such as `disk[].backup`, `disk[0].size` or `labels["team"]`. */
export function tryParsePath(text: string): AttributePath | undefined {
  const matches = [...text.matchAll(STEP)];
  if (text === "" || matches.map(([whole]) => whole).join("") !== text) return undefined;
  return matches.map(
    ([, name, index, key]) => name ?? key?.replace(/\\(.)/g, "$1") ?? (index === undefined ? EACH : Number(index)),
  );
}

export function formatPath(path: AttributePath): string {
  return path
    .map((step, position) => {
      if (typeof step !== "string") return `[${step ?? ""}]`;
      return /^[A-Za-z_][\w-]*$/.test(step) ? `${position > 0 ? "." : ""}${step}` : `[${JSON.stringify(step)}]`;
    })
    .join("");
}

export function startsWith(place: Place, prefix: Place): boolean {
  return prefix.every((step, position) => place[position] === step);
}

export function valueAt(root: unknown, place: Place): unknown {
  return place.reduce((holder, step) => (holder as Record<string | number, unknown> | undefined)?.[step], root);
}
