import * as fs from "node:fs";
import * as path from "node:path";
import { scratchDirectory } from "./scratch";
import { checkout, run } from "./shell";

export const npmInstall = ["npm", "install", "--prefer-offline", "--no-audit", "--no-fund"] as const;

/** The working tree as a commit would hold it, so that nothing ignored or stale can help. */
export function copyOfCheckout(directory = "."): string {
  const copy = scratchDirectory();
  const source = path.join(checkout, directory);
  const files = run(source, ["git", "ls-files", "-z", "--cached", "--others", "--exclude-standard"]).split("\0");
  for (const file of files.filter((name) => name && fs.existsSync(path.join(source, name)))) {
    fs.cpSync(path.join(source, file), path.join(copy, file));
  }
  return copy;
}

/** Runs `npm pack`, and returns the tarball's path. */
export function packTarball(): string {
  const source = copyOfCheckout();
  fs.symlinkSync(path.join(checkout, "node_modules"), path.join(source, "node_modules"));
  return path.join(source, run(source, ["npm", "pack", "--silent"]).trim());
}
