import fs from "node:fs";
import type { History } from "../../history/history";
import { groupBy, uniqueBy } from "../../model/collections";
import type { Diagnostic } from "../../model/diagnostics";
import { seekApproval } from "../approval";
import { type Reading, readStates } from "../status/readings";
import { type Site, withSites } from "../status/sites";
import { isKnownEmpty, tryDescribeEmpty, tryDescribeUnlisted } from "./blockers";
import { NOT_IN_APP, selectDeclarations, type Selection, selectMigrations, type Witnesses } from "./selection";
import { planSnapshots, type SnapshotChange } from "./snapshots";
import { twinKeeper } from "./twins";
import type { PruneOptions, PruneResult, SpentDeclaration } from "./types";

/** Deletes the generated migrations that every state has passed, and lists the declarations that can go too. */
export function prune(options: PruneOptions = {}): Promise<PruneResult> {
  return withSites(options, true, async (all) => {
    const sites = all.filter((site) => site.view().changes.size > 0);
    const findings: Diagnostic[] = [];
    const blocked = new Set<string>();
    const blocks = (site: Site, finding: Diagnostic | undefined): boolean => {
      if (!finding) return false;
      findings.push(finding);
      blocked.add(site.stack.name);
      return true;
    };

    const discoverable = sites.filter((site) => !blocks(site, tryDescribeUnlisted(site, options.backendConfig)));
    const { readings, failures } = await readStates(discoverable, options, true);
    for (const { site, finding } of failures) blocks(site, finding);
    for (const { site, mismatches } of readings) for (const finding of mismatches) blocks(site, finding);
    const inUse = readings.filter((each) => !isKnownEmpty(each) && !blocks(each.site, tryDescribeEmpty(each)));

    const groups = [...groupBy(all, ({ history }) => history)].map(([history, own]) => {
      const witnesses = witnessesAmong(own, inUse, blocked, options);
      return { history, own, witnesses, declarations: declarationsOf(own, witnesses) };
    });
    const keepTwins = twinKeeper(
      all,
      groups.map(({ declarations }) => declarations),
    );
    const plans = groups.map(({ history, own, witnesses, declarations }) =>
      planFor(history, own, witnesses, keepTwins(declarations)),
    );
    const preview: PruneResult = {
      ok: findings.length === 0,
      states: readings.map(({ state }) => state),
      migrations: plans.flatMap(({ migrations }) => migrations),
      snapshots: plans.flatMap(({ snapshots }) => snapshots.map(({ file }) => file)),
      declarations: plans.flatMap(({ declarations }) => declarations),
      kept: plans.flatMap(({ kept }) => kept),
      findings,
    };
    if (preview.migrations.length + preview.snapshots.length === 0) return preview;
    const approval = await seekApproval(options, preview);
    if (approval === "approved") {
      // In this order, the files are right wherever a crash stops it.
      for (const { write } of plans.flatMap(({ snapshots }) => snapshots)) write();
      for (const file of preview.migrations) fs.rmSync(file);
    }
    return { ...preview, approval, ok: preview.ok && (approval === "approved" || approval === "dry-run") };
  });
}

function witnessesAmong(
  sites: readonly Site[],
  readings: readonly Reading[],
  blocked: ReadonlySet<string>,
  { stacks: requested }: PruneOptions,
): Witnesses {
  const own = new Set(sites);
  const byStack = groupBy(
    readings.filter(({ site }) => own.has(site)),
    ({ state }) => state.stack,
  );
  const names = new Set(sites.map(({ stack }) => stack.name));
  return (stack) => {
    if (blocked.has(stack)) return "has a finding";
    if (!names.has(stack)) {
      const { retired, transfers = [] } = sites[0]?.history?.recorded(stack) ?? {};
      if (retired && transfers.length === 0) return [];
      return requested?.length ? "was not named" : NOT_IN_APP;
    }
    const states = byStack.get(stack) ?? [];
    return states.map((each) => ({ ...each, view: each.site.view(), workspace: each.state.workspace }));
  };
}

interface Plan extends Pick<PruneResult, "migrations" | "declarations" | "kept"> {
  readonly snapshots: readonly SnapshotChange[];
}

function declarationsOf(sites: readonly Site[], witnesses: Witnesses): Selection<SpentDeclaration> {
  const selections = [...groupBy(sites, ({ stack }) => stack.name)].map(([name, own]) =>
    selectDeclarations(name, [...new Set(own.map((site) => site.view()))], witnesses),
  );
  // Both stacks of a retired transfer list it.
  return {
    spent: uniqueBy(
      selections.flatMap(({ spent }) => spent),
      ({ path }) => path,
    ),
    kept: selections.flatMap(({ kept }) => kept),
  };
}

/** What can go from one migrations directory, and from the code of the stacks that use it. */
function planFor(
  history: History | undefined,
  sites: readonly Site[],
  witnesses: Witnesses,
  { spent, kept }: Selection<SpentDeclaration>,
): Plan {
  const migrations = selectMigrations(history?.migrations ?? [], witnesses);
  const firstSites = uniqueBy(sites, ({ stack }) => stack.name);
  return {
    migrations: migrations.spent.map(({ name }) => name),
    declarations: spent,
    kept: [...migrations.kept, ...kept],
    snapshots: history
      ? planSnapshots(history, firstSites, migrations.spent, new Set(spent.map(({ path }) => path)))
      : [],
  };
}
