import fs from "node:fs";
import path from "node:path";
import { unescape } from "node:querystring";
import { MigrationError } from "../model/diagnostics";
import { shortHash } from "../model/logical-id";
import { displayPath, JsonFile, writeAtomically } from "./json-file";
import {
  formatMigration,
  getMigrationNumber,
  type Migration,
  type MigrationStatement,
  readStatements,
} from "./migration";
import { NOTHING_RECORDED, type Recorded, replay } from "./replay";
import { formatSnapshot, readSnapshot, type Snapshot } from "./snapshot";

const SNAPSHOT_SUFFIX = ".snapshot.json";
const MAX_SLUG_LENGTH = 48;

// Where two branches add or delete neighbouring lines, git then keeps both sides. The reader tolerates the surplus.
const GIT_ATTRIBUTES = `*${SNAPSHOT_SUFFIX} merge=union\n`;

/** The directory of snapshots and generated migrations. It is read on demand, and each file once. */
export class History {
  private readonly names: readonly string[];
  private readonly snapshotNames: ReadonlyMap<string, string>;
  private readonly snapshots = new Map<string, Snapshot>();
  private cachedMigrations?: readonly Migration[];
  private cachedRecords?: ReadonlyMap<string, Recorded>;

  public constructor(public readonly directory: string) {
    this.names = listDirectory(directory)
      .filter((name) => name.endsWith(".json") && !name.startsWith("."))
      .sort();
    this.snapshotNames = new Map(this.names.filter(isSnapshot).map((name) => [stackOfFile(name), name]));
  }

  /** The stacks that have a snapshot. */
  public get stacks(): string[] {
    return [...this.snapshotNames.keys()];
  }

  /** Oldest first. */
  public get migrations(): readonly Migration[] {
    return (this.cachedMigrations ??= this.names
      .filter((name) => !isSnapshot(name))
      .sort((left, right) => getMigrationNumber(left) - getMigrationNumber(right))
      .map((name) => {
        const file = path.join(this.directory, name);
        return { name: displayPath(file), statements: readStatements(new JsonFile(file)) };
      }));
  }

  /** By stack. */
  public get records(): ReadonlyMap<string, Recorded> {
    return (this.cachedRecords ??= replay(this.migrations));
  }

  public recorded(stack: string): Recorded {
    return this.records.get(stack) ?? NOTHING_RECORDED;
  }

  public tryReadSnapshot(stack: string): Snapshot | undefined {
    return this.snapshotNames.has(stack)
      ? this.snapshots.getOrInsertComputed(stack, () => this.readSnapshot(stack))
      : undefined;
  }

  private readSnapshot(stack: string): Snapshot {
    const file = new JsonFile(this.snapshotFile(stack));
    const snapshot = readSnapshot(file);
    if (snapshot.stack === stack) return snapshot;
    const fix = 'Give the file its old name back. "cdktf-migrate generate" renames it when a stack is renamed.';
    return file.fail(
      ["stack"],
      `It is the snapshot of the stack "${snapshot.stack}", but is named after "${stack}".`,
      fix,
    );
  }

  public snapshotFile(stack: string): string {
    return path.join(
      this.directory,
      this.snapshotNames.get(stack) ?? encodeURIComponent(stack).replace(/^\./, "%2E") + SNAPSHOT_SUFFIX,
    );
  }

  /** The text to write, unless the file says that already. */
  public trySnapshotChange(snapshot: Snapshot): string | undefined {
    const text = formatSnapshot(snapshot);
    const stored = this.snapshotNames.has(snapshot.stack) && fs.readFileSync(this.snapshotFile(snapshot.stack), "utf8");
    return stored && stored.replaceAll("\r\n", "\n") === text ? undefined : text;
  }

  public writeSnapshot(snapshot: Snapshot, text = formatSnapshot(snapshot)): void {
    writeAtomically(this.snapshotFile(snapshot.stack), text);
    this.snapshots.delete(snapshot.stack);
    const attributes = path.join(this.directory, ".gitattributes");
    if (!fs.existsSync(attributes)) writeAtomically(attributes, GIT_ATTRIBUTES);
  }

  public deleteSnapshot(stack: string): void {
    fs.rmSync(this.snapshotFile(stack));
  }

  /** The number orders it after all that it builds on, and the hash keeps two branches from choosing one name. */
  public nextMigration(title: string, statements: readonly MigrationStatement[]): { file: string; text: string } {
    const text = formatMigration(statements);
    const number =
      1 + this.names.reduce((most, name) => (isSnapshot(name) ? most : Math.max(most, getMigrationNumber(name))), 0);
    const slug = (title.toLowerCase().match(/[a-z0-9]+/g) ?? ["migration"]).join("-").slice(0, MAX_SLUG_LENGTH);
    const name = `${String(number).padStart(4, "0")}-${slug.replace(/-$/, "")}-${shortHash(text).slice(0, 6)}.json`;
    return { file: path.join(this.directory, name), text };
  }
}

function listDirectory(directory: string): string[] {
  try {
    return fs.readdirSync(directory);
  } catch (error) {
    const { code } = error as NodeJS.ErrnoException;
    if (code === "ENOENT") return [];
    if (code !== "ENOTDIR") throw error;
    const message = "Snapshots and migrations are kept in a directory, but this path is or leads through a file.";
    const fix = "Move that file, or choose another place with trackMigrations(app, { directory }).";
    throw new MigrationError([{ code: "file-invalid", path: displayPath(directory), message, fix }]);
  }
}

function isSnapshot(name: string): boolean {
  return name.endsWith(SNAPSHOT_SUFFIX);
}

function stackOfFile(name: string): string {
  return unescape(name.slice(0, -SNAPSHOT_SUFFIX.length));
}
