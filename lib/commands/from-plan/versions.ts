// A state whose version the code rejects is planned without its marker. Once the migration for it is written, the log
// accepts that version.
import type { Snapshot } from "../../history/snapshot";
import { describeVersionMismatches, TRANSFER_ROLLBACK, tryFindVersion } from "../../history/versions/findings";
import { selectorsOf } from "../../model/address";
import type { Diagnostic } from "../../model/diagnostics";
import { storedObjects } from "../../model/state";
import { isMarker } from "../../model/transfers";
import { getVersionMarker, type Version } from "../../model/version-marker";
import type { Plan, State } from "../../terraform";
import type { Question } from "../generate/types";
import type { Root } from "../roots";

/** A state that the code's markers reject. */
export interface RejectedState {
  readonly stack: string;
  readonly version?: Version;
  /** Asked where the plan may not show the whole way from that version to the code. */
  readonly question?: Question;
  /** The markers that no entry in the log can make acceptable. */
  readonly findings: readonly Diagnostic[];
}

export function tryDescribeRejection(
  root: Root,
  state: State,
  plan: Plan,
  snapshot?: Snapshot,
): RejectedState | undefined {
  if (!root.getMarkers) return undefined;
  const [stack, objects] = [root.name, storedObjects(state.file)];
  const context = root.getMarkers();
  const mismatches = describeVersionMismatches(stack, objects, context);
  if (mismatches.length === 0) return undefined;

  const version = tryFindVersion(objects);
  const findings = mismatches.filter(({ address }) => address !== (version && getVersionMarker(version).text));
  const { versions } = context;
  if (!version || !versions) return { stack, findings };
  const { kind } = versions.getStatus(version);
  if (kind === "other-history") return { stack, version, findings };
  const question =
    (versions.hasSameTransfers(version) ? undefined : tryAskAboutTransfer(stack, plan)) ??
    tryAskAboutEmptyBlock(stack, plan, snapshot);
  return { stack, version, question, findings };
}

/** A plan of one state cannot undo a transfer. */
function tryAskAboutTransfer(stack: string, plan: Plan): Question | undefined {
  const affected = plan.changes.find(
    ({ address, action }) => !isMarker(address) && !["no-op", "update"].includes(action),
  );
  return (
    affected && {
      stack,
      reason: `The state of ${stack} and the code differ in a transfer, and the plan would ${affected.action} ${affected.address.text}. That object may be in another state or at another address.`,
      advice: `If the state lacks a transfer, restore it from version control. To undo one, ${TRANSFER_ROLLBACK}`,
      choices: [{ flag: "keep", value: `${stack}:`, meaning: "No transfer concerns the objects in this plan" }],
    }
  );
}

/** Every state at the version is accepted, and another one may have instances of a block that is empty in this one. */
function tryAskAboutEmptyBlock(stack: string, plan: Plan, snapshot: Snapshot | undefined): Question | undefined {
  const planned = new Set(plan.changes.flatMap(({ address }) => selectorsOf(address.withoutKeys())));
  const empty = snapshot?.entries.find(
    ({ address, computed, opaque }) => (computed ?? opaque) && !planned.has(address.withoutKeys().text),
  );
  return (
    empty && {
      stack,
      reason: `${empty.address.withoutKeys().text} has no instance in this plan, so the plan cannot show whether it moved in another environment's state at the same version.`,
      advice: "Run this command against an environment that has instances of it.",
      choices: [
        { flag: "keep", value: `${stack}:`, meaning: "No block that is empty in this plan has moved in any state" },
      ],
    }
  );
}
