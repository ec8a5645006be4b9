import { spawn } from "node:child_process";
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { decodeText } from "./json-text";
import { onExit } from "./on-exit";

export const LOCK_FILE = ".terraform.lock.hcl";
export const DATA_DIRECTORY = ".terraform";

export function dataDirectoryOf(directory: string, env: NodeJS.ProcessEnv): string {
  return path.resolve(directory, env.TF_DATA_DIR || DATA_DIRECTORY);
}

export function tryReadFile(file: string): string | undefined {
  return fs.statSync(file, { throwIfNoEntry: false })?.isFile() ? decodeText(fs.readFileSync(file)) : undefined;
}

export function writePrivateFile(file: string, text: string): void {
  fs.mkdirSync(path.dirname(file), { recursive: true });
  fs.writeFileSync(file, text, { mode: 0o600 });
}

/** Lends a directory of mode 0700. */
export function withPrivateDirectory<T>(use: (directory: string) => Promise<T>): Promise<T> {
  const directory = fs.mkdtempSync(path.join(os.tmpdir(), "cdktf-migrate-"));
  return removeAfter(directory, () => use(directory));
}

/** Removes a directory when `use` settles or the process ends, even by SIGKILL. */
export async function removeAfter<T>(directory: string, use: () => T | Promise<T>): Promise<T> {
  const remove = (): void => fs.rmSync(directory, { recursive: true, force: true, maxRetries: 3 });
  const cancel = onExit(remove);
  const dismiss = removeIfKilled(directory);
  try {
    return await use();
  } finally {
    cancel();
    dismiss();
    remove();
  }
}

/** A killed process runs no handler, but its pipes close. So a shell waits on one, until the result is called. */
function removeIfKilled(directory: string): () => void {
  if (process.platform === "win32") return () => undefined;
  const shell = spawn("/bin/sh", ["-c", 'read _; rm -rf -- "$0"', directory], {
    detached: true,
    stdio: ["pipe", "ignore", "ignore"],
  }).on("error", () => undefined);
  return () => void (shell.pid !== undefined && shell.kill());
}
