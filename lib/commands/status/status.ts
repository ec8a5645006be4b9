import { findingsOf } from "./findings";
import { findDoubleOwners } from "./ownership";
import { Pairs } from "./pairs";
import { readStates } from "./readings";
import { withSites } from "./sites";
import type { StatusOptions, StatusResult } from "./types";

/** Tells which declarations and generated migrations each state has applied. It reads state, and runs no provider. */
export function status(options: StatusOptions = {}): Promise<StatusResult> {
  const oneWorkspace = !options.all && Boolean(options.env?.TF_WORKSPACE ?? process.env.TF_WORKSPACE);
  const oneBackend = !options.all && Boolean(options.backendConfig?.length);
  return withSites(options, !oneWorkspace && !oneBackend, async (sites) => {
    const { readings, failures } = await readStates(sites, options, !oneWorkspace);
    const pairs = new Pairs(readings);
    const present = sites.filter(({ isGone }) => !isGone);
    const findings = [
      ...failures.map(({ finding }) => finding),
      ...[...new Set(present.map((site) => site.view()))].flatMap(({ settlement }) => settlement.diagnostics),
      ...readings.flatMap((reading) => [...findingsOf(reading), ...pairs.describeBrokenOff(reading)]),
      ...findDoubleOwners(readings, pairs),
    ];
    const states = readings.map((reading) => ({
      ...reading.state,
      migrations: [...reading.site.view().changes.values()].map((change) => ({
        ...reading.standing.statusOf(change),
        ...(pairs.isHalfDone(reading, change) && { status: "half done" as const }),
      })),
    }));
    return { ok: findings.length === 0, states, findings };
  });
}
