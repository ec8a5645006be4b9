import fs from "node:fs";
import { decodeText, MAX_BYTES, tooLarge, tryParseObject, unreadable } from "./json-text";
import { type Plan, readPlan } from "./plan";

/** Reads a JSON plan. Returns nothing for a saved plan, which only Terraform can open, and refuses any other file. */
export function tryReadJsonPlan(file: string): Plan | undefined {
  const bytes = readBytes(file);
  if (bytes.toString("latin1", 0, 4) === "PK\x03\x04") return undefined;
  const text = decodeText(bytes);
  const json = tryParseObject(text);
  // HCP Terraform saves a pointer to a run, and OpenTofu can save an encrypted envelope.
  const saved = json && ("remote_plan_format" in json || ("encrypted_data" in json && !("lineage" in json)));
  return saved ? undefined : readPlan(json, text, file);
}

function readBytes(file: string): Buffer {
  try {
    if (fs.statSync(file).size <= MAX_BYTES) return fs.readFileSync(file);
  } catch (error) {
    throw unreadable(`Cannot read ${file} (${(error as NodeJS.ErrnoException).code}).`);
  }
  throw tooLarge(file);
}
