// Terraform writes a local state in place: it copies it to FILE.backup, truncates FILE, and writes it. A full disk or a
// crash leaves a fragment, or zero bytes, which Terraform reads as an empty state. Pushing to a copy and renaming that
// would be atomic, but would bypass Terraform's lock, which is held on the file's inode.
import fs from "node:fs";
import { replaceFile } from "./atomic-file";
import { type BackedUpPush, findLatestBackup } from "./backup";
import { hasKind, TerraformError } from "./errors";
import { tryReadFile } from "./files";
import { MAX_BYTES, tryParseObject } from "./json-text";
import { State } from "./state";
import { digestOf } from "./state-digest";

/** The state file of one workspace of a local backend. Detects and repairs its truncation. */
export class LocalStateFile {
  private readonly terraformBackupPath: string;

  public constructor(
    public readonly path: string,
    /** Searched for a backup of this file when it is truncated. */
    private readonly backupDirectories: readonly string[],
  ) {
    this.terraformBackupPath = `${path}.backup`;
  }

  /** Whether the file exists and is not complete JSON. That includes zero bytes. */
  public isTruncated(): boolean {
    const size = tryGetSize(this.path);
    return size !== undefined && size <= MAX_BYTES && !tryParseObject(tryReadFile(this.path) ?? "");
  }

  /** Runs a command that reads the state, and throws `state-truncated` if the file is truncated. */
  public async guardRead<T>(read: () => Promise<T>): Promise<T> {
    // A killed first plan leaves zero bytes too. Only a backup shows that the file had content.
    const hadContent = (): boolean =>
      Boolean(tryGetSize(this.terraformBackupPath) || findLatestBackup(this.backupDirectories, this.path));
    if (tryGetSize(this.path) === 0 && hadContent()) throw this.createTruncationError();
    try {
      return await read();
    } catch (error) {
      const isFragment = hasKind(error, "failed", "unreadable") && tryGetSize(this.path) !== 0 && this.isTruncated();
      throw isFragment ? this.createTruncationError() : error;
    }
  }

  /** Runs a push, and rolls the file back if the push fails and leaves it truncated. */
  public async guardPush(push: () => Promise<unknown>): Promise<void> {
    const previous = tryGetSize(this.path) ? fs.readFileSync(this.path) : undefined;
    try {
      await push();
    } catch (error) {
      // After these errors, an incomplete file is that of another writer at work.
      if (hasKind(error, "state-locked", "state-changed") || !(error instanceof TerraformError)) throw error;
      if (!this.isTruncated()) throw error;
      if (!this.tryRollBack(previous)) throw this.createTruncationError(error);
      const note = `The push truncated ${this.path}, so the file was rolled back. Check the free space on its disk.`;
      throw new TerraformError(error.kind, `${error.message}\n${note}`, error.problems, error.rawOutput);
    }
  }

  /**
   * Why the truncated file cannot be recovered from a backup, if so.
   * @param pushes those of the backup for this state, in their order
   */
  public tryFindConflict(pushes: readonly BackedUpPush[]): string | undefined {
    const [first] = pushes;
    const original = tryParseObject(first?.state ?? "");
    const lineage = /"lineage":\s*"([^"]+)"/.exec(tryReadFile(this.path) ?? "")?.[1];
    const isOtherFile =
      first?.file !== undefined &&
      fs.existsSync(first.file) &&
      fs.realpathSync(first.file) !== fs.realpathSync(this.path);
    if (isOtherFile || (original && lineage !== undefined && lineage !== original.lineage))
      return `The backup is not of the state in ${this.path}.`;

    const text = tryReadFile(this.terraformBackupPath) ?? "";
    const latest = tryParseObject(text);
    if (!latest) return undefined;
    if (latest.lineage === original?.lineage && Number(latest.serial) <= Number(original?.serial)) return undefined;
    const digest = "encrypted_data" in latest ? undefined : digestOf(State.parse(text));
    if (pushes.some(({ before, after }) => digest === before || digest === after)) return undefined;
    return `${this.terraformBackupPath} holds a state that was written after the backup. Copy that file to ${this.path}.`;
  }

  /** Replaces the truncated file with `text`, or deletes it if that is empty. Its fragment is kept at `fragmentPath`. */
  public recover(text: string, fragmentPath: string): void {
    if (!this.isTruncated()) {
      const message = `${this.path} changed after it was read, so it was not overwritten. Run the command again.`;
      throw new TerraformError("state-changed", message);
    }
    try {
      const fragment = tryReadFile(this.path);
      if (fragment) replaceFile(fragmentPath, fragment, 0o600);
      if (text === "") fs.rmSync(this.path);
      else replaceFile(this.path, text);
    } catch (error) {
      const message = `Cannot recover ${this.path}: ${(error as Error).message}. Correct that, and run the command again.`;
      throw new TerraformError("state-truncated", message);
    }
  }

  private tryRollBack(previous: Buffer | undefined): boolean {
    const overwrite = (): void => {
      if (!previous) return fs.rmSync(this.path);
      // Overwriting reuses the fragment's blocks, and a second failure cannot turn it into zero bytes.
      fs.writeFileSync(this.path, previous, { flag: "r+", flush: true });
      fs.truncateSync(this.path, previous.length);
    };
    // Another process may have taken the space that the truncation freed. A rename needs none.
    const renameTerraformBackup = (): void => {
      const [expected, actual] = [previous?.toString(), tryReadFile(this.terraformBackupPath)].map((text) =>
        tryParseObject(text ?? ""),
      );
      if (!actual || actual.lineage !== expected?.lineage || actual.serial !== expected?.serial) return;
      fs.chmodSync(this.terraformBackupPath, fs.statSync(this.path).mode);
      fs.renameSync(this.terraformBackupPath, fs.realpathSync(this.path));
    };
    return [overwrite, renameTerraformBackup].some((rollBack) => {
      try {
        rollBack();
        return !this.isTruncated();
      } catch {
        return false;
      }
    });
  }

  private createTruncationError(cause?: TerraformError): TerraformError {
    const backup = findLatestBackup(this.backupDirectories, this.path);
    let fix =
      "Recover it from a copy. If doctor --fix, transfer or restore wrote it last, give `cdktf-migrate restore` the backup of that run.";
    if (backup && this.tryFindConflict(backup.pushes) === undefined) {
      fix = `To recover it, give \`cdktf-migrate restore\` the backup ${backup.file}`;
    } else if (tryParseObject(tryReadFile(this.terraformBackupPath) ?? "")) {
      fix = `To recover the version from before Terraform's last write, replace it with a copy of ${this.terraformBackupPath}`;
    }
    const lines = [
      ...(cause ? [cause.message] : []),
      tryGetSize(this.path) === 0
        ? `The state file ${this.path} is truncated to zero bytes. Do not deploy: Terraform would create every object again. If the state is meant to be empty, delete the file.`
        : `The state file ${this.path} is truncated, or otherwise not valid JSON.`,
      fix,
    ];
    return new TerraformError("state-truncated", lines.join("\n"), [], cause?.rawOutput);
  }
}

function tryGetSize(file: string): number | undefined {
  const stats = fs.statSync(file, { throwIfNoEntry: false });
  return stats?.isFile() ? stats.size : undefined;
}
