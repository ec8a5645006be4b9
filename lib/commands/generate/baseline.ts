import type { Snapshots } from "../../history/following";
import type { Migration } from "../../history/migration";
import type { Snapshot } from "../../history/snapshot";
import { type TrackedApp, tryReview } from "../review";

/** The objects that the code is compared with. */
export interface Baseline {
  /** Where they were read, as messages name it. */
  readonly source: "snapshot" | "plan";
  readonly app: Pick<TrackedApp, "stacks" | "vanished" | "diagnostics"> & Partial<Pick<TrackedApp, "names">>;
  /** By stack. */
  readonly stored: ReadonlyMap<string, Snapshot | undefined>;
  /** The snapshots as their files have them, before any declared transfer. */
  readonly committed?: Snapshots;
  readonly migrations: readonly Migration[];
  readonly projectDirectory: string;
  readonly tryReview: typeof tryReview;
}

export function snapshotBaseline(app: TrackedApp, projectDirectory: string): Baseline {
  const { history, stacks, snapshotOf } = app;
  const stored = new Map(stacks.map(({ name }) => [name, snapshotOf(name)]));
  const committed: Snapshots = (stack) => history.tryReadSnapshot(stack);
  return { source: "snapshot", app, stored, committed, migrations: history.migrations, projectDirectory, tryReview };
}
