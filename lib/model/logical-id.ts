import { hash } from "node:crypto";

const MAX_LENGTH = 255;
const MAX_READABLE_LENGTH = 240;
const NOT_IN_NAMES = /[^A-Za-z0-9_-]/g;
const NOT_IN_OLD_NAMES = /[^A-Za-z0-9]/g;

/**
 * CDKTF's rule for the name of the element at a construct path.
 * Before 0.17 it dropped `-` and `_` too, unless a feature flag kept them.
 */
export function logicalId(path: readonly string[], keepSeparators = true): string {
  const disallowed = keepSeparators ? NOT_IN_NAMES : NOT_IN_OLD_NAMES;
  const ids = path.includes("Default") ? path.filter((id) => id !== "Default") : path;
  if (ids.length <= 1) {
    const plain = (ids[0] ?? "").replace(disallowed, "");
    if (plain.length <= MAX_LENGTH) return plain;
  }
  let readable: string | undefined;
  let previous: string | undefined;
  for (const id of ids) {
    if (previous?.endsWith(id)) continue;
    previous = id;
    if (id !== "Resource") readable = (readable === undefined ? "" : `${readable}_`) + id.replace(disallowed, "");
  }
  return `${(readable ?? "").slice(0, MAX_READABLE_LENGTH)}_${shortHash(ids.join("/")).toUpperCase()}`;
}

export function shortHash(text: string): string {
  return hash("md5", text).slice(0, 8);
}
