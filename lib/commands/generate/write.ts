import path from "node:path";
import type { Outline } from "../../constructs/emitter/draft";
import { displayPath, writeAtomically } from "../../history/json-file";
import { digestOf, type Migration, type MigrationStatement, movesIn, stacksNamedBy } from "../../history/migration";
import { retakeSnapshot } from "../../history/recording";
import { NOTHING_RECORDED, replay } from "../../history/replay";
import type { Dependency } from "../../history/snapshot";
import { StackVersions } from "../../history/versions";
import type { VersionLog } from "../../history/versions/log";
import { append } from "../../model/collections";
import { formatVersion, type Version } from "../../model/version-marker";
import type { Review, TrackedApp } from "../review";
import { isWithin } from "../stack-address";
import type { Written } from "./dialogue";
import type { Proposal } from "./proposal";

/** The migration goes first: with it in place, the old snapshots still pass. */
export function writeHistory(
  { history, stacks, vanished }: TrackedApp,
  { statements, reviews, undeployed }: Proposal,
  dryRun: boolean,
  /** By stack, a rejected version of a state that the proposal leads from. */
  recoveredVersions: ReadonlyMap<string, Version> = new Map(),
): Written {
  const migration = statements[0] && history.nextMigration(titleOf(statements[0]), statements);
  const added = migration ? [{ name: migration.file, statements }] : [];
  const concerning = mentionsByStack([...history.migrations, ...added]);
  const records = migration ? replay([...history.migrations, ...added]) : history.records;
  const outlines = new Map(stacks.map(({ name, outline }) => [name, outline]));
  const updateLog = ({ stack, model, snapshot }: Review): VersionLog => {
    const code = {
      declarations: outlines.get(stack) as Outline,
      recorded: records.get(stack) ?? NOTHING_RECORDED,
      model,
    };
    // The stored snapshot still has the addresses that this run drops. A renamed stack brings its own.
    const stored = history.tryReadSnapshot(stack);
    const base = stored?.entries.length ? stored : (snapshot ?? stored);
    const recovered = recoveredVersions.get(stack);
    const versions = new StackVersions(base, code, {
      newMigration: migration?.file,
      undeployed: new Set(
        base?.entries
          .filter((entry) => undeployed?.has(entry))
          .flatMap(({ address }) => [address.text, address.withKey(undefined).text]),
      ),
      recoveredVersion: recovered && formatVersion(recovered),
    });
    return recovered ? versions.getLogAccepting(recovered) : versions.log;
  };
  const changes = reviews.flatMap((review) => {
    const named = review.snapshot?.migrations ?? [];
    const names = new Set(named.map(({ name }) => name));
    // Besides the new one, that is one whose run was cut off before the snapshots, or one written by hand.
    const unnamed = (concerning.get(review.stack) ?? []).filter(({ name }) => !names.has(name));
    const migrations = [...named, ...unnamed.map((mention) => dependencyOn(mention, review))];
    const snapshot = { ...retakeSnapshot(review), migrations, versionLog: updateLog(review) };
    const text = history.trySnapshotChange(snapshot);
    return text === undefined ? [] : [{ snapshot, text }];
  });
  if (!dryRun) {
    if (migration) writeAtomically(migration.file, migration.text);
    // A destination learns what it gets from the source's old snapshot.
    const sources = new Set(statements.flatMap((each) => (each.action === "transfer" ? each.fromStack : [])));
    const rank = ({ snapshot }: (typeof changes)[number]): number => Number(sources.has(snapshot.stack));
    for (const { snapshot, text } of changes.toSorted((left, right) => rank(left) - rank(right)))
      history.writeSnapshot(snapshot, text);
    for (const { stack } of vanished) history.deleteSnapshot(stack);
  }
  const touched = [...changes.map(({ snapshot }) => snapshot), ...vanished];
  return {
    migration: migration && displayPath(migration.file),
    snapshots: touched.map(({ stack }) => displayPath(history.snapshotFile(stack))),
  };
}

/** A migration, with its first statement about one stack. */
interface Mention extends Omit<Dependency, "near"> {
  readonly statement: MigrationStatement;
}

function mentionsByStack(migrations: readonly Migration[]): Map<string, Mention[]> {
  const mentions = new Map<string, Mention[]>();
  for (const { name: file, statements } of migrations) {
    const [name, digest] = [path.basename(file), digestOf(statements)];
    for (const statement of statements) {
      for (const stack of stacksNamedBy(statement))
        if (mentions.get(stack)?.at(-1)?.name !== name) append(mentions, stack, { name, digest, statement });
    }
  }
  return mentions;
}

function dependencyOn({ name, digest, statement }: Mention, { stack, snapshot }: Review): Dependency {
  const [route] = statement.action === "transfer" ? statement.routes : movesIn(statement);
  const about =
    "from" in statement ? statement.from : statement.stack === stack && "routes" in statement ? route?.to : route?.from;
  const entry = about && snapshot?.entries.find(({ address }) => isWithin(address, about));
  return { name, digest, near: entry?.id ?? about?.text ?? "" };
}

function titleOf(statement: MigrationStatement): string {
  switch (statement.action) {
    case "move":
      return `move ${statement.from.name} to ${statement.to.name}`;
    case "move-tree":
      return `move ${statement.fromPath === "/" ? "" : statement.fromPath} to ${statement.toPath === "/" ? "root" : statement.toPath}`;
    case "rename-stack":
      return `rename ${statement.fromStack} to ${statement.stack}`;
    case "drop-stack":
      return `drop ${statement.stack}`;
    case "retire-stack":
      return `retire ${statement.stack}`;
    case "transfer":
      return statement.fromStack === statement.stack
        ? `reorder ${statement.stack}`
        : `transfer ${statement.fromStack} to ${statement.stack}`;
    default:
      return `${statement.action} ${statement.from.name}`;
  }
}
