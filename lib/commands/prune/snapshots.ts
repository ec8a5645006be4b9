import { settle } from "../../constructs/emitter/settle";
import { compare } from "../../history/comparison";
import { tryWithoutMigrations } from "../../history/dependencies";
import { followTransfers, type StackChanges } from "../../history/following";
import type { History } from "../../history/history";
import { displayPath } from "../../history/json-file";
import type { Migration } from "../../history/migration";
import { extendSnapshot, redactSnapshot } from "../../history/recording";
import { NOTHING_RECORDED, type Recorded, replay } from "../../history/replay";
import type { Snapshot } from "../../history/snapshot";
import { type Environment, Subjects } from "../../history/subjects";
import type { Site } from "../status/sites";
import type { StackView } from "../status/stack-view";

export interface SnapshotChange {
  readonly file: string;
  readonly write: () => void;
}

/** What has to change in the snapshots, for the guard to pass without these migrations and declarations. */
export function planSnapshots(
  history: History,
  sites: readonly Site[],
  migrations: readonly Migration[],
  declarations: ReadonlySet<string>,
): SnapshotChange[] {
  const remaining = replay(history.migrations.filter((migration) => !migrations.includes(migration)));
  const spent = new Set([...declarations, ...migrations.map(({ name }) => name)]);
  const changes = sites.map(({ stack, view }): [string, StackChanges] => {
    const { recorded, settlement } = view();
    const { transfers = [], statements } = settlement.model;
    const moves = [...recorded.moves, ...statements.moves];
    return [stack.name, { transfers: transfers.filter(({ origin }) => spent.has(origin)), moves }];
  });
  const followed = followTransfers((stack) => history.tryReadSnapshot(stack), new Map(changes));

  return sites.flatMap(({ stack: { name, environment }, view, isGone }): SnapshotChange | [] => {
    const [stored, moved] = [view().snapshot, followed(name)];
    if (!moved) return [];
    const recorded = remaining.get(name) ?? NOTHING_RECORDED;
    const trimmed = (isGone ? undefined : tryTrimSnapshot(view(), moved, environment, recorded, declarations)) ?? moved;
    const pruned = tryWithoutMigrations(trimmed, migrations) ?? trimmed;
    // A change that was never recorded would leave the version along with its file or declaration.
    const versionLog = view().markers.versions?.log;
    const isRecorded =
      !versionLog ||
      versionLog === pruned.versionLog ||
      ![...view().changes.keys()].some((origin) => spent.has(origin));
    const snapshot =
      isRecorded && pruned === stored ? pruned : { ...pruned, versionLog: versionLog ?? pruned.versionLog };
    if (snapshot === stored) return [];
    const isSpent = isGone && snapshot.entries.length === 0;
    if (isSpent && !stored) return [];
    const redacted =
      isGone || view().isRefused ? snapshot : redactSnapshot(snapshot, view().settlement.model, environment);
    const write = (): void => (isSpent ? history.deleteSnapshot(name) : history.writeSnapshot(redacted));
    return { file: displayPath(history.snapshotFile(name)), write };
  });
}

/**
 * A synth, or a merge, leaves an object's old address in the snapshot beside its new one. Once what explains that
 * line is gone, the guard would take it for a loss. Returns the snapshot without such lines, if it has any.
 */
function tryTrimSnapshot(
  { code, settlement, isRefused }: StackView,
  snapshot: Snapshot,
  environment: Environment,
  remaining: Recorded,
  spentDeclarations: ReadonlySet<string>,
): Snapshot | undefined {
  if (isRefused) return undefined;
  const { outline, configuration } = code;
  const stays = ({ origin }: { origin: string }): boolean => !spentDeclarations.has(origin);
  const after = settle(
    configuration,
    {
      ...outline,
      moves: outline.moves.filter(stays),
      removals: outline.removals.filter(stays),
      abandoned: outline.abandoned.filter(stays),
    },
    remaining,
  );
  if (after.diagnostics.length > 0) return undefined;

  const before = compare(snapshot.entries, settlement.model);
  const stale = new Set(compare(snapshot.entries, after.model).lost.map(({ entry }) => entry));
  for (const { entry } of before.lost) stale.delete(entry);
  if (stale.size === 0) return undefined;
  // An object whose only line goes gets one at its present address. New objects are left to the guard.
  const subjects = new Subjects(before, settlement.model.configuration, environment);
  const entries = extendSnapshot({ ...before, added: [] }, subjects, settlement.model);
  return { ...snapshot, entries: entries.filter((entry) => !stale.has(entry)) };
}
