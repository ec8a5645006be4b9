import * as fs from "node:fs";
import * as path from "node:path";
import { cliScript } from "../support/project";
import { attempt, type Outcome } from "../support/shell";
import type { Root } from "../terraform/root";

/** Runs `verify --dir` on a plain root, from the directory above it. */
export function verifyRoot(root: Root, ...args: string[]): Outcome {
  const command = [cliScript, "verify", "--dir", "root", ...args];
  return attempt(path.dirname(root.directory), [process.execPath, ...command], root.env);
}

/** Each finding as "code address". */
export function found({ findings }: { findings: readonly { code: string; address?: string }[] }): string[] {
  return findings.map(({ code, address }) => [code, address].filter(Boolean).join(" ")).sort();
}

/** The files below a directory that hold a text. Links are not followed. */
export function filesWith(text: string, directory: string): string[] {
  return fs.readdirSync(directory, { withFileTypes: true }).flatMap((entry) => {
    const file = path.join(directory, entry.name);
    if (entry.isDirectory()) return filesWith(text, file);
    return entry.isFile() && fs.readFileSync(file, "latin1").includes(text) ? [file] : [];
  });
}
