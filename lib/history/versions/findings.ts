import type { Diagnostic } from "../../model/diagnostics";
import type { StoredObject } from "../../model/state";
import { getTransferId, isMarker } from "../../model/transfers";
import { hasMarkerAlias, tryReadVersion, type Version } from "../../model/version-marker";
import type { VersionStatus } from ".";
import { parseChange } from "./changes";
import type { MarkerContext } from "./context";

const MAX_LISTED_CHANGES = 3;
const FROM_PLAN = '"npx cdktf-migrate generate --from-plan"';

/** Names changes that the code no longer has, as the object of a sentence. */
export function describeMissingChanges(changes: readonly string[]): string {
  const names = changes.slice(0, MAX_LISTED_CHANGES).map((change) => {
    const { kind, subject } = parseChange(change);
    if (kind === "migration" || kind === "transfer") return `the deleted ${kind} ${subject}`;
    return `the deleted declaration to ${kind.replace("-instance", "")} ${subject}`;
  });
  const remainingCount = changes.length - names.length;
  return names.join(", ") + (remainingCount > 0 ? ` and ${remainingCount} more` : "");
}

export function tryFindVersion(objects: readonly Pick<StoredObject, "address">[]): Version | undefined {
  return objects
    .values()
    .map(({ address }) => tryReadVersion(address))
    .find(Boolean);
}

/** Why the markers of a state fail every plan of the code, a pending transfer aside. */
export function describeVersionMismatches(
  stateName: string,
  objects: readonly StoredObject[],
  { versions, transferIds }: MarkerContext,
): Diagnostic[] {
  return objects.flatMap(({ address, provider }): Diagnostic | [] => {
    if (!isMarker(address)) return [];
    const version = tryReadVersion(address);
    const isOrphanedTransfer = !version && hasMarkerAlias(provider) && !transferIds.has(getTransferId(address));
    const explanation = version
      ? tryExplainStatus(versions?.getStatus(version), versions?.hasSameTransfers(version))
      : isOrphanedTransfer && explainOrphanedTransfer(address.text);
    return explanation ? { code: "version-mismatch", path: stateName, address: address.text, ...explanation } : [];
  });
}

type Explanation = Pick<Diagnostic, "message" | "fix">;

function tryExplainStatus(status: VersionStatus | undefined, hasSameTransfers = true): Explanation | undefined {
  switch (status?.kind) {
    case "accepted":
    case "transfer-pending":
      return undefined;
    case undefined:
      return {
        message:
          "The state is ahead of the code: it was deployed with trackMigrations, which this code does not call. Terraform refuses the plan, since objects may have moved since.",
        fix: `Deploy the newer code. To go back, add trackMigrations(app) to this code and run ${FROM_PLAN}. To stop tracking, deploy once with trackMigrations(app, { versionMarker: false }).`,
      };
    case "other-history":
      return {
        message:
          "The state was deployed from another history than the one in the migrations directory, as happens when that directory is lost and created again. Terraform refuses the plan.",
        fix: `Restore the directory from version control, and check the backend and the workspace. If the old history is gone, run ${FROM_PLAN}.`,
      };
    case "behind":
      return {
        message: `The code is ahead of the state, which still needs ${describeMissingChanges(status.missing)}. Terraform refuses the plan.`,
        fix: `Restore that from version control, or first deploy the last commit that has it. Otherwise run ${FROM_PLAN}, which writes what the state needs.`,
      };
    case "ahead":
      return {
        message: `The state is ahead of the code: it has applied a ${hasSameTransfers ? "migration or a declaration" : "transfer"} that the code lacks, as after a revert, on an older commit or on another branch. Terraform refuses the plan.`,
        fix: hasSameTransfers
          ? `Deploy the newer code, or merge its branch. To deploy this code, run ${FROM_PLAN}, which writes the way back, and commit the result.`
          : `Deploy the newer code, or merge its branch. To go back, ${TRANSFER_ROLLBACK}`,
      };
  }
}

export const TRANSFER_ROLLBACK =
  'give the backup of the transfer to "npx cdktf-migrate restore". If a stack has been deployed since, run "npx cdktf-migrate generate" on the newer code, revert the code but keep the migrations directory, and run "npx cdktf-migrate generate" and "npx cdktf-migrate transfer".';

function explainOrphanedTransfer(marker: string): Explanation {
  return {
    message:
      "The state is ahead of the code: it has applied a Transfer that the code lacks, as after a revert. Terraform refuses the plan.",
    fix: `To go back, give the backup of the transfer to "npx cdktf-migrate restore", or declare a Transfer the other way and run "npx cdktf-migrate transfer". If you only deleted the declaration, deploy it once more with retired: true, or run "terraform state rm ${marker}".`,
  };
}
