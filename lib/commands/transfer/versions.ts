// A tracked stack's code accepts only a version that has all of its transfers, so the command rewrites the marker.
import { describeVersionMismatches } from "../../history/versions/findings";
import { storedObjects } from "../../model/state";
import type { Roots } from "../roots";
import type { Member } from "./doubts";
import type { TransferFinding } from "./types";

export interface VersionUpdate {
  /** Whether the version marker has to be pushed even if no object or other marker changes. */
  readonly isRequired: boolean;
  /** Why the state is not one for this code. They count only if it is to be written. */
  readonly findings: readonly TransferFinding[];
}

/**
 * Sets the markers that stop a rollback, before any transfer is applied to the ledger. So they arrive with the first
 * push, and no crash leaves a state that has objects of the transfer and accepts older code.
 */
export function updateVersion({ name, root, ledger, stored }: Member, { synthesis, history }: Roots): VersionUpdate {
  const isEnabled = synthesis?.tracking?.versionMarker ?? true;
  const versions = history?.tryReadSnapshot(name) && root?.getMarkers?.().versions;
  ledger.bindsTransferMarkers = isEnabled && !versions;
  const { version } = ledger;
  if (!root) ledger.version = undefined;
  if (!versions || !(version ?? isEnabled)) return { isRequired: false, findings: [] };

  const status = version && versions.getStatus(version);
  if (status?.kind === "accepted") return { isRequired: false, findings: [] };
  const applied = status?.kind === "transfer-pending" ? status.applied : undefined;
  ledger.version = applied
    ? { ...applied.version, transfers: versions.current.transfers }
    : versions.getOldestAccepted();
  const markers = storedObjects(stored.file).filter(({ address }) => !ledger.markers.has(address.text));
  const mismatches = applied ? [] : describeVersionMismatches(name, markers, { versions, transferIds: new Set() });
  return {
    isRequired: applied !== undefined,
    findings: mismatches.map(({ code, path, message, fix }) => ({
      code,
      stack: name,
      path,
      message,
      fix: `${fix} If the pending transfer is the way back, allow "${name}:".`,
    })),
  };
}
