import { randomBytes } from "node:crypto";
import { groupBy, uniqueBy } from "../../model/collections";
import { shortHash } from "../../model/logical-id";
import { ChangeStatuses, type GenerateContext } from "./change-status";
import { type Change, type CodeChanges, parseChange } from "./changes";
import {
  createRoot,
  IMPLICIT_ROOT,
  isActive,
  type LoggedStatus,
  RECOVERY,
  type Revision,
  type VersionLog,
} from "./log";

/** Each separate revision doubles the versions that the code has to accept. */
const MAX_SEPARATE_DECLARATIONS = 4;

/** Returns the snapshot's own log if that has all changes of the code, and a new history if there is no log. */
export function updateLog(code: CodeChanges, generate?: GenerateContext): VersionLog {
  const log = code.snapshot?.versionLog;
  const stored = log?.revisions ?? [createRoot(randomBytes(4).toString("hex"))];
  const statuses = new ChangeStatuses(code, stored, generate);
  const revisions = stored.map((revision) => updateStatuses(revision, statuses));
  const activeKeys = new Set(revisions.flatMap(listActiveKeys));
  const added = uniqueBy(
    code.all.filter((change) => !activeKeys.has(change.key) && code.isEffective(change)),
    ({ key }) => key,
  );
  const isCurrent = added.length === 0 && revisions.every((revision, index) => revision === stored[index]);
  if (log && isCurrent && !generate?.recoveredVersion) return log;

  const parentIds = new Set(revisions.flatMap(({ after }) => after));
  let heads = revisions.flatMap(({ id }) => (parentIds.has(id) ? [] : id));
  const isFirstRecord = stored.length === 1 && stored[0] === IMPLICIT_ROOT;
  const createFromBatch = (batch: readonly Change[]): Revision => {
    const address = batch[0]?.address;
    const near = address ? (code.tryFindEntry(address)?.id ?? address.text) : "";
    return createRevision(
      batch.map((change) => code.formatChange(change, isFirstRecord)),
      heads,
      near,
    );
  };
  for (const level of log ? orderChanges(added, code, generate) : [[added]]) {
    const created = level.filter((batch) => batch.length > 0).map(createFromBatch);
    if (created.length > 0) heads = created.map(({ id }) => id);
    revisions.push(...created);
  }
  // Without a revision of its own, a change that lands again would give the very version that is now accepted.
  if (generate?.recoveredVersion)
    revisions.push(createRevision([`${RECOVERY} ${generate.recoveredVersion}`], heads, ""));
  return { revisions, aliases: log?.aliases ?? [] };
}

export function listActiveKeys({ changes }: Revision): string[] {
  return [...changes].flatMap(([text, status]) => (isActive(status) ? parseChange(text).key : []));
}

function updateStatuses(revision: Revision, statuses: ChangeStatuses): Revision {
  const updated = [...revision.changes].flatMap(([text, logged]): [string, LoggedStatus][] => {
    const status = statuses.getStatus(text, logged);
    return status === "present" || status === "missing" || status === logged ? [] : [[text, status]];
  });
  return updated.length === 0 ? revision : { ...revision, changes: new Map([...revision.changes, ...updated]) };
}

/**
 * Groups changes into levels of concurrent batches. A synth in CI records nothing, so states may have applied some of
 * these already: migrations in the order of their numbers, and declarations that add no address in any order.
 */
function orderChanges(changes: readonly Change[], code: CodeChanges, generate?: GenerateContext): Change[][][] {
  const byOrigin = groupBy(changes, ({ origin }) => origin);
  const {
    undeployed = [],
    generated = [],
    declared = [],
  } = Object.groupBy(byOrigin.values(), (batch) => {
    const [{ origin }] = batch;
    if (origin === generate?.newMigration || batch.some((each) => code.isAheadOfSnapshot(each))) return "undeployed";
    return code.tryGetMigrationNumber(origin) === undefined ? "declared" : "generated";
  });
  const byNumber = groupBy(generated, ([{ origin }]) => code.tryGetMigrationNumber(origin) ?? 0);
  // A move to a recorded address is most likely an old one, so the separate revisions go to the other declarations.
  const isMove = ([{ kind }]: readonly [Change, ...Change[]]): number => Number(kind === "move");
  const oldestFirst = declared.toSorted((left, right) => isMove(right) - isMove(left));
  return [
    ...[...byNumber].sort(([left], [right]) => left - right).map(([, level]) => level),
    [oldestFirst.slice(0, -MAX_SEPARATE_DECLARATIONS).flat(), ...oldestFirst.slice(-MAX_SEPARATE_DECLARATIONS)],
    [undeployed.flat()],
  ];
}

function createRevision(changes: readonly string[], heads: readonly string[], near: string): Revision {
  const [texts, after] = [changes.toSorted(), heads.toSorted()];
  return {
    id: shortHash(JSON.stringify([texts, after])),
    after,
    changes: new Map(texts.map((text) => [text, undefined])),
    near,
  };
}
