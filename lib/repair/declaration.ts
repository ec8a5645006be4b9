import { isDeepStrictEqual } from "node:util";
import type { AttributePath } from "./attribute-path";

export type ValuePair = readonly [from: unknown, to: unknown];

/** Each path ends in a name. */
export type Edit = { readonly path: AttributePath } & (
  | { readonly kind: "drop" }
  | { readonly kind: "rename"; readonly name: string }
  | { readonly kind: "set"; readonly value: unknown }
  | { readonly kind: "mapValues"; readonly pairs: readonly ValuePair[] }
);

/** A `StateRepair`, as plain JSON. */
export interface DeclaredRepair {
  /** The construct's path. */
  readonly origin: string;
  readonly type?: string;
  /** An address. Each step without a key stands for all its instances. */
  readonly resource?: string;
  readonly schemaVersion?: number;
  readonly skipUpgrader?: boolean;
  readonly forget?: boolean;
  readonly edits: readonly Edit[];
}

/** The keys of a record are text, so `7` and `"7"` count as one value. */
export function isSameValue(left: unknown, right: unknown): boolean {
  const plain = (value: unknown): unknown =>
    typeof value === "number" || typeof value === "boolean" ? String(value) : value;
  return isDeepStrictEqual(plain(left), plain(right));
}
