import type { StackModel } from "../comparison";
import type { Recorded } from "../replay";
import type { Snapshot } from "../snapshot";
import { StackVersions } from ".";
import type { DeclaredStatements } from "./changes";

/** What a stack's code says about markers. */
export interface MarkerContext {
  /** Absent if the app does not track the stack. */
  readonly versions?: StackVersions;
  /** The ids of its transfers, retired ones included. */
  readonly transferIds: ReadonlySet<string>;
}

/** @param tracked is absent for an untracked stack. A tracked one without a snapshot gets a new history. */
export function getMarkerContext(
  declarations: DeclaredStatements,
  model: StackModel,
  tracked: { readonly snapshot: Snapshot | undefined; readonly recorded: Recorded } | undefined,
): MarkerContext {
  const versions = tracked && new StackVersions(tracked.snapshot, { declarations, recorded: tracked.recorded, model });
  const ids = [...(model.transfers ?? []).map(({ id }) => id), ...listRetiredTransfers(declarations, versions)];
  return { versions, transferIds: new Set(ids) };
}

/** The ids of the transfers whose markers the next deploy is to delete. */
export function listRetiredTransfers({ declared }: DeclaredStatements, versions: StackVersions | undefined): string[] {
  return [
    ...declared.flatMap(({ retiredTransfer }) => retiredTransfer ?? []),
    ...(versions?.listDeletedTransfers() ?? []),
  ];
}
