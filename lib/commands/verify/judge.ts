import type { Diagnostic } from "../../model/diagnostics";
import type { Plan, ResourceChange } from "../../terraform";
import { describeDestroy, describeReplace, findUndeclaredDestroys } from "./destruction";
import { addressInState, type Evidence, isReplacement } from "./evidence";
import { checkImports, findUpdatedImports } from "./imports";
import { checkCoverage, checkEmptyState, findMismatches } from "./mismatches";
import { findUnmatchedMoves } from "./moves";
import type { PlannedChanges } from "./types";

export interface Judgement {
  readonly findings: readonly Diagnostic[];
  readonly changes: PlannedChanges;
}

/** Holds a plan against what the code declares. It is pure, and no value of the plan is in what it returns. */
export function judge(evidence: Evidence): Judgement {
  const { plan, stack } = evidence;
  const { rejections } = evidence.prediction;
  if (rejections.length > 0) return { findings: rejections, changes: NO_CHANGES };

  const lost = findUndeclaredDestroys(evidence);
  const specific = [
    ...lost.map((object) => describeDestroy(object, stack)),
    ...plan.changes.filter(isReplacement).map((change) => describeReplace(change, stack)),
    ...findUnmatchedMoves(evidence, lost),
    ...checkImports(evidence),
    ...findUpdatedImports(evidence),
  ];
  const explained = new Set(specific.map(({ address }) => address));
  const mismatches = findMismatches(evidence).filter(({ address }) => !explained.has(address));
  const undeclared = new Set(lost.map(({ change }) => change));
  const intended = plan.changes.filter((change) => !undeclared.has(change));
  return {
    findings: [...specific, ...mismatches, ...checkCoverage(evidence), ...checkEmptyState(evidence)],
    changes: listChanges(intended, plan.outputChanges),
  };
}

export const NO_CHANGES = listChanges([], []);

function listChanges(changes: readonly ResourceChange[], outputs: Plan["outputChanges"]): PlannedChanges {
  const having = (action: ResourceChange["action"]): ResourceChange[] =>
    changes.filter((change) => change.action === action);
  const staying = changes.filter(({ action }) => action === "no-op" || action === "update");
  return {
    moved: staying.flatMap(({ address, previousAddress: from }) =>
      from && from.text !== address.text ? { from: from.text, to: address.text } : [],
    ),
    imported: staying.filter(({ importing }) => importing).map(({ address }) => address.text),
    forgotten: having("forget")
      .map((change) => addressInState(change).text)
      .sort(),
    destroyed: having("delete").map(
      (change) => addressInState(change).text + (change.deposed === undefined ? "" : " (deposed)"),
    ),
    created: having("create").map(({ address }) => address.text),
    updated: having("update").map(({ address, changedAttributes }) => ({
      address: address.text,
      attributes: changedAttributes,
    })),
    outputs,
  };
}

/** The changes that only `strict` fails on. */
export function describeOrdinaryChanges({ created, updated, outputs }: PlannedChanges, stack: string): Diagnostic[] {
  const finding = (address: string, message: string): Diagnostic => ({
    code: "ordinary-change",
    path: stack,
    address,
    message,
    fix: "Make this change apart from the refactor, or allow it.",
  });
  return [
    ...created.map((address) => finding(address, "The plan creates it.")),
    ...updated.map(({ address, attributes }) =>
      finding(address, `The plan updates ${attributes.join(", ") || "it"} in place.`),
    ),
    ...outputs.map(({ name, action }) => finding(`output.${name}`, `The plan ${action}s this output.`)),
  ];
}
