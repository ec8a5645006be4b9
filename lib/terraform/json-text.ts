import { isObject, type JsonObject } from "../model/json";
import { TerraformError } from "./errors";

/** The largest plan, state or schema that can be read. Node holds no string past 512 MiB. */
export const MAX_BYTES = 500_000_000;

export function tooLarge(what: string): TerraformError {
  return new TerraformError("too-large", `${what} is over the limit of ${MAX_BYTES / 1e6} MB. Split the stack.`);
}

/** Values are walked by recursion, and the stack holds about ten times this. */
export const MAX_DEPTH = 200;

export function checkDepth(what: string, value: unknown, depth = 1): void {
  if (typeof value !== "object" || value === null) return;
  if (depth > MAX_DEPTH) {
    const fix = "Store the value that nests so deeply as a string, with jsonencode.";
    throw new TerraformError("too-large", `${what} is nested deeper than the limit of ${MAX_DEPTH} levels. ${fix}`);
  }
  if (Array.isArray(value)) for (const child of value) checkDepth(what, child, depth + 1);
  else for (const key in value) checkDepth(what, (value as JsonObject)[key], depth + 1);
}

export function unreadable(message: string): TerraformError {
  return new TerraformError("unreadable", message);
}

/** Decodes UTF-8, or the UTF-16 that `>` writes in Windows PowerShell, and drops a byte order mark. */
export function decodeText(bytes: Buffer): string {
  const [first, second] = bytes;
  const littleEndian = (first === 0xff && second === 0xfe) || second === 0;
  const bigEndian = (first === 0xfe && second === 0xff) || first === 0;
  return new TextDecoder(littleEndian ? "utf-16le" : bigEndian ? "utf-16be" : "utf-8").decode(bytes);
}

/** Drops the parser's error, which quotes the text. */
export function tryParseObject(text: string): JsonObject | undefined {
  try {
    const value: unknown = JSON.parse(text);
    return isObject(value) ? value : undefined;
  } catch {
    return undefined;
  }
}
