import path from "node:path";
import type { Diagnostic } from "../model/diagnostics";
import type { History } from "./history";
import { displayPath } from "./json-file";
import { digestOf, type Migration } from "./migration";
import type { Snapshot } from "./snapshot";

// A snapshot drops an old address because a migration takes care of it. So it names that migration, as nothing else
// would show that the file is missing or wrong.

/** What is wrong with the migrations that the snapshots of these stacks name. */
export function describeBrokenDependencies(history: History, stacks: readonly string[]): Diagnostic[] {
  const byName = new Map(history.migrations.map((migration) => [fileNameOf(migration), migration]));
  const digests = new Map<Migration, string>();
  return stacks.flatMap((stack) =>
    (history.tryReadSnapshot(stack)?.migrations ?? []).flatMap(({ name, digest }): Diagnostic[] => {
      const migration = byName.get(name);
      if (migration && !digests.has(migration)) digests.set(migration, digestOf(migration.statements));
      if (migration && digests.get(migration) === digest) return [];
      const file = displayPath(path.join(history.directory, name));
      const release = `delete the line that names it from ${displayPath(history.snapshotFile(stack))}`;
      return [
        migration
          ? {
              code: "migration-changed",
              path: file,
              message: `It no longer says what "generate" wrote, and the snapshot of ${stack} has dropped the old addresses. Terraform would destroy what a wrong statement misses.`,
              fix: `Restore it from version control. To keep an edit that you have checked with "npx cdktf-migrate verify", ${release}.`,
            }
          : {
              code: "migration-missing",
              path: file,
              message: `The snapshot of ${stack} depends on this file, which is not there. Terraform would destroy what it moves or forgets.`,
              fix: `Commit it ("git commit -a" leaves new files out), or restore it. "npx cdktf-migrate prune" deletes migrations safely; if every state has applied this one, ${release}.`,
            },
      ];
    }),
  );
}

/** The snapshot without the names of migrations that are about to be deleted, if it has any. */
export function tryWithoutMigrations(snapshot: Snapshot, spent: readonly Migration[]): Snapshot | undefined {
  const names = new Set(spent.map(fileNameOf));
  const { migrations = [] } = snapshot;
  const remaining = migrations.filter(({ name }) => !names.has(name));
  return remaining.length < migrations.length ? { ...snapshot, migrations: remaining } : undefined;
}

function fileNameOf({ name }: Migration): string {
  return path.basename(name);
}
