import { randomBytes } from "node:crypto";
import fs from "node:fs";
import path from "node:path";
import { objectsIn } from "../model/json";
import { replaceFile } from "./atomic-file";
import { TerraformError, tolerate } from "./errors";
import { tryReadFile } from "./files";
import { tryParseObject, unreadable } from "./json-text";

const FORMAT = "cdktf-migrate-backup";
const VERSION = 1;
const WHERE = "Backups are the files in .cdktf-migrate/backups, on the machine that wrote the state.";

/** A push that was about to be made. Whether it was is told by the state, so a crash leaves nothing to update. */
export interface BackedUpPush {
  /** The stack. */
  readonly name: string;
  readonly workspace: string;
  /** Digests of the state on either side of the push. */
  readonly before: string;
  readonly after: string;
  /** The text of the state before it: empty if there was none, and encrypted if the backend's is. */
  readonly state: string;
  /** The absolute path of the state, if its backend is local. */
  readonly file?: string;
}

/** Writes a new file, readable by its owner alone, in a directory that git ignores. Returns its path once it is on disk. */
export function writeBackup(directory: string, pushes: readonly BackedUpPush[]): string {
  const time = new Date().toISOString().replace(/[-:]|\.\d+/g, "");
  const file = path.resolve(directory, `${time}-${randomBytes(3).toString("hex")}.json`);
  try {
    fs.mkdirSync(directory, { recursive: true, mode: 0o700 });
    const ignore = path.join(directory, ".gitignore");
    if (!/^\*$/m.test(tryReadFile(ignore) ?? "")) fs.appendFileSync(ignore, "\n# Backups of state hold secrets.\n*\n");
    replaceFile(file, JSON.stringify({ format: FORMAT, version: VERSION, pushes }, null, 2), 0o600);
  } catch (error) {
    const message = `Cannot write the backup ${file}: ${(error as Error).message}. No state was written.`;
    throw new TerraformError("failed", message);
  }
  trySyncDirectory(directory);
  return file;
}

/** Makes a new directory entry survive a power failure. */
function trySyncDirectory(directory: string): void {
  let descriptor: number | undefined;
  try {
    fs.fsyncSync((descriptor = fs.openSync(directory, "r")));
  } catch {
    // Windows and some network file systems cannot sync a directory.
  } finally {
    if (descriptor !== undefined) fs.closeSync(descriptor);
  }
}

/** The newest readable backup that has a push to the local state `stateFile`, with those pushes. */
export function findLatestBackup(
  directories: readonly string[],
  stateFile: string,
): { file: string; pushes: BackedUpPush[] } | undefined {
  const files = directories
    .flatMap((directory) => fs.globSync("*.json", { cwd: directory }).map((name) => path.join(directory, name)))
    .map((file) => ({ file, modifiedAt: fs.statSync(file).mtimeMs }))
    .sort((left, right) => right.modifiedAt - left.modifiedAt);
  for (const { file } of files) {
    try {
      const pushes = readBackup(file).filter((push) => push.file === stateFile);
      if (pushes.length > 0) return { file, pushes };
    } catch (error) {
      tolerate("unreadable")(error);
    }
  }
  return undefined;
}

export function readBackup(file: string): BackedUpPush[] {
  const text = tryReadFile(file);
  if (text === undefined) throw unreadable(`There is no file ${file}. ${WHERE}`);
  const json = tryParseObject(text);
  if (!json && text.includes(FORMAT)) throw damaged(file);
  if (json?.format !== FORMAT) throw unreadable(`${file} is not a backup that cdktf-migrate wrote. ${WHERE}`);
  if (Number(json.version) > VERSION) throw unreadable(`${file} has a newer format. Upgrade cdktf-migrate.`);
  const pushes = objectsIn(json.pushes);
  const fields = ["name", "workspace", "before", "after", "state"] satisfies (keyof BackedUpPush)[];
  if (pushes.length === 0 || !pushes.every((push) => fields.every((field) => typeof push[field] === "string"))) {
    throw damaged(file);
  }
  return pushes as unknown as BackedUpPush[];
}

export function damaged(file: string): TerraformError {
  return unreadable(`${file} is damaged: it was cut short or edited. Use an untouched copy. Nothing was written.`);
}
