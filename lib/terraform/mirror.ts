import fs from "node:fs";
import path from "node:path";

/**
 * Rebuilds the path to `directory` below `root`, with links to all that lies beside it on the way, so that a source
 * such as `../modules/network` means the same there. Returns the new directory, which lacks the entries to `omit`.
 */
export function mirrorDirectory(directory: string, root: string, omit: (name: string) => boolean): string {
  const real = fs.realpathSync(directory);
  const parent = path.dirname(real);
  const name = path.basename(real);
  const copy =
    parent === real
      ? root
      : path.join(
          mirrorDirectory(parent, root, (entry) => entry === name),
          name,
        );
  fs.mkdirSync(copy);
  for (const entry of tryList(real)) if (!omit(entry)) link(path.join(real, entry), path.join(copy, entry));
  return copy;
}

export function link(target: string, file: string): void {
  // Windows lets anybody make a junction to a directory, but few a link to a file.
  if (process.platform !== "win32") return fs.symlinkSync(target, file);
  try {
    if (fs.statSync(target).isDirectory()) fs.symlinkSync(target, file, "junction");
    else fs.linkSync(target, file);
  } catch {
    if (/\.(tf|tofu|tfvars)(\.json)?$/.test(target)) fs.copyFileSync(target, file);
  }
}

// An ancestor may allow passage and no listing.
function tryList(directory: string): string[] {
  try {
    return fs.readdirSync(directory);
  } catch {
    return [];
  }
}
