import path from "node:path";
import { compare, type StackModel } from "../../history/comparison";
import type { History } from "../../history/history";
import { describeVersionMismatches } from "../../history/versions/findings";
import { selectorsOf } from "../../model/address";
import type { Diagnostic } from "../../model/diagnostics";
import { findRejections } from "../../model/rules";
import { storedObjects } from "../../model/state";
import {
  FATAL_KINDS,
  hasKind,
  type Plan,
  TerraformError,
  type TerraformErrorKind,
  type TerraformProblem,
} from "../../terraform";
import type { Root, Roots } from "../roots";
import { describeReplace } from "./destruction";
import { type Evidence, gatherEvidence, isReplacement } from "./evidence";
import { describePlanFailure } from "./failures";
import { type Judgement, judge, NO_CHANGES } from "./judge";
import { findPendingOutputs } from "./pending-outputs";
import type { VerifyOptions } from "./types";

/** What came of one stack. */
export interface Examination extends Judgement {
  readonly root: Root;
  /**
   * `judged`: there was a plan. `waiting`: there can be none until another stack is applied.
   * `stopped`: the findings stop the plan, so no waiver helps. `errored`: it failed for another reason.
   */
  readonly outcome: "judged" | "waiting" | "stopped" | "errored";
  /** Present if it was judged. */
  readonly evidence?: Evidence;
  /** Terraform's own text, for standard error alone. */
  readonly rawOutput?: string;
}

/** These end the command. Any other error is that of one stack's plan. */
const BEYOND_THE_STACK: readonly TerraformErrorKind[] = [...FATAL_KINDS, "unreadable", "too-large"];

export async function examine(
  root: Root,
  roots: Roots,
  { cwd = ".", plan: file }: VerifyOptions,
): Promise<Examination> {
  const { name, terraform } = root;
  let plan: Plan;
  let prevented: Diagnostic[] = [];
  const onPrevented = (partial: Plan): void => void (prevented = replacedImports(partial, name));
  try {
    plan = await (file === undefined
      ? terraform.plan({ onPrevented })
      : terraform.readPlanFile(path.resolve(cwd, file)));
  } catch (error) {
    if (!(error instanceof TerraformError) || BEYOND_THE_STACK.includes(error.kind)) throw error;
    return explainFailure(error, prevented, root, roots);
  }

  if (plan.errored) {
    const message = "Terraform saved this plan after an error, so it is not whole.";
    const failure: Diagnostic = {
      code: "plan-failed",
      path: name,
      message,
      fix: "Correct that error, and plan again.",
    };
    return withoutPlan(root, "errored", [...replacedImports(plan, name), failure]);
  }
  const model = withoutOutdatedDestructions(root, roots.history);
  const evidence = gatherEvidence(plan, { stack: name, model, workspace: terraform.workspace });
  return { ...judge(evidence), root, outcome: "judged", evidence };
}

async function explainFailure(
  error: TerraformError,
  prevented: readonly Diagnostic[],
  root: Root,
  { all }: Roots,
): Promise<Examination> {
  if (root.getMarkers && hasKind(error, "provider-configuration-missing")) {
    const objects = storedObjects((await root.terraform.pullState()).file);
    const mismatches = describeVersionMismatches(root.name, objects, root.getMarkers());
    if (mismatches.length > 0) return withoutPlan(root, "stopped", mismatches);
  }
  const allAre = (test: (problem: TerraformProblem) => boolean): boolean =>
    error.problems.length > 0 && error.problems.every(test);
  // An `Import` sets `prevent_destroy`, so this error is the finding itself.
  const explained = new Set(prevented.map(({ address }) => address));
  if (allAre(({ kind, address }) => kind === "destroy-prevented" && explained.has(address)))
    return withoutPlan(root, "stopped", prevented);

  const pending = allAre(({ kind }) => kind === "remote-output-missing") ? await findPendingOutputs(root, all) : [];
  if (pending.length > 0) return withoutPlan(root, "waiting", pending);

  const { statements, configuration } = root.model();
  const findings = [
    ...prevented,
    ...findRejections(statements, configuration),
    ...describePlanFailure(error, root.name),
  ];
  return { ...withoutPlan(root, "errored", findings), rawOutput: error.rawOutput };
}

function withoutPlan(root: Root, outcome: Examination["outcome"], findings: readonly Diagnostic[]): Examination {
  return { root, outcome, findings, changes: NO_CHANGES };
}

function replacedImports({ changes }: Plan, stack: string): Diagnostic[] {
  return changes
    .filter((change) => change.importing && isReplacement(change))
    .map((change) => describeReplace(change, stack));
}

/** A migration that destroys an object says nothing of a later one under the same name, which the snapshot knows. */
function withoutOutdatedDestructions(root: Root, history: History | undefined): StackModel {
  const model = root.model();
  const snapshot = model.destroyed.length > 0 ? history?.tryReadSnapshot(root.name) : undefined;
  if (!snapshot) return model;
  const guarded = new Set(
    compare(snapshot.entries, model).lost.flatMap(({ entry, at }) => [entry.address, at].flatMap(selectorsOf)),
  );
  return { ...model, destroyed: model.destroyed.filter(({ from }) => !guarded.has(from.text)) };
}
