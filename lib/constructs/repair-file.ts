// How the command line learns of a stack's `StateRepair` declarations: one on each line of a file in its own synth.
import fs from "node:fs";
import path from "node:path";
import type { DeclaredRepair } from "../repair/declaration";

const REPAIR_FILE = "cdktf-migrate.repairs.jsonl";

export function appendRepair(stackDirectory: string, repair: DeclaredRepair): void {
  fs.mkdirSync(stackDirectory, { recursive: true });
  fs.appendFileSync(path.join(stackDirectory, REPAIR_FILE), `${JSON.stringify(repair)}\n`);
}

export function readRepairs(stackDirectory: string): DeclaredRepair[] {
  const file = path.join(stackDirectory, REPAIR_FILE);
  const lines = fs.existsSync(file) ? fs.readFileSync(file, "utf8").trimEnd().split("\n") : [];
  // An app may call `synth` twice.
  return [...new Set(lines)].map((line) => JSON.parse(line) as DeclaredRepair);
}
