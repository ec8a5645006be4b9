import { describeLostStack } from "../../history/findings";
import { groupBy, uniqueBy } from "../../model/collections";
import { valuesOrThrow } from "../../terraform";
import { trackedApp } from "../review";
import { forEachWithProgress, requireSingleRoot, type Roots, withRoots } from "../roots";
import { type Examination, examine } from "./examine";
import { findDestroyedImports } from "./imports";
import { describeOrdinaryChanges } from "./judge";
import { checkTransfers } from "./transfers";
import type { AllowedFinding, StackVerification, VerifyFinding, VerifyOptions, VerifyResult } from "./types";
import { parseWaiver, Waivers } from "./waivers";

/**
 * Plans each stack, or reads a plan, and finds what the migrations did not intend. It writes no state.
 * A stack whose plan fails has the status `errored`, and the others are judged all the same.
 */
export function verify(options: VerifyOptions = {}): Promise<VerifyResult> {
  return withRoots(options, async (roots) => {
    const { selected, all } = roots;
    const names = all.map(({ name }) => name);
    const waivers = new Waivers((options.allow ?? []).map((text) => parseWaiver(text, names)));
    if (options.plan !== undefined) requireSingleRoot(roots, options.plan);

    const outcomes = await forEachWithProgress(selected, options, (root) => examine(root, roots, options));
    const examinations = valuesOrThrow(outcomes);
    for (const { root, rawOutput } of examinations) if (rawOutput) options.onTerraformError?.(root.name, rawOutput);
    return conclude(examinations, findLostStacks(roots, options), waivers, options.strict ?? false);
  });
}

/** No plan shows a stack that is gone, and a renamed one looks like a new environment. */
function findLostStacks({ synthesis, history, all }: Roots, { stacks }: VerifyOptions): VerifyFinding[] {
  if (!synthesis?.tracking || !history) return [];
  // A snapshot that cannot be read ends the command, whether or not a stack is gone.
  for (const { name } of all) history.tryReadSnapshot(name);
  // Matching the whole app against its snapshots takes long, and finds no lost stack while each snapshot has its own.
  const known = new Set([...all.map(({ name }) => name), ...synthesis.tracking.otherStacks]);
  if (history.stacks.every((name) => known.has(name))) return [];
  return trackedApp(synthesis, stacks).vanished.flatMap((snapshot) => {
    const finding = describeLostStack(snapshot, []);
    return finding ? { ...finding, stack: snapshot.stack } : [];
  });
}

function conclude(
  examinations: readonly Examination[],
  general: readonly VerifyFinding[],
  waivers: Waivers,
  strict: boolean,
): VerifyResult {
  const findings = [...general];
  const allowed: AllowedFinding[] = [];
  const plans = new Map(examinations.flatMap(({ root, evidence }) => (evidence ? [[root.name, evidence]] : [])));
  const destroyedImports = groupBy(findDestroyedImports([...plans.values()]), ({ path }) => path);
  const stacks = examinations.map(({ root, outcome, changes, evidence, findings: own }): StackVerification => {
    const { name: stack, terraform } = root;
    const waivable = outcome === "judged" || outcome === "waiting";
    const earlier = findings.length;
    const transfers = evidence && checkTransfers(evidence, plans);
    const jointly = uniqueBy(
      [...(transfers?.findings ?? []), ...(destroyedImports.get(stack) ?? [])],
      ({ address }) => address,
    );
    const updatedImports = new Set(own.flatMap(({ code, address }) => (code === "import-updates" ? [address] : [])));
    const ordinary = describeOrdinaryChanges(changes, stack).filter(({ address }) => !updatedImports.has(address));
    for (const diagnostic of [...own, ...jointly, ...ordinary]) {
      const finding = { ...diagnostic, stack };
      // An ordinary change uses up its waiver without `strict` too, so that one list serves both.
      const waived = waivable ? waivers.tryAllow(finding) : undefined;
      if (finding.code === "ordinary-change" && !strict) continue;
      if (waived) allowed.push(waived);
      else findings.push(finding);
    }
    const status = statusOf(outcome, own, findings.length > earlier);
    const emptyState = evidence?.emptyState ?? false;
    const notComparedWith = transfers?.notComparedWith ?? [];
    return { stack, workspace: terraform.workspace, status, emptyState, notComparedWith, ...changes };
  });

  const unused = waivers.describeUnused((stack) =>
    stack === undefined ? plans.size === stacks.length : plans.has(stack),
  );
  return { ok: findings.length + unused.length === 0, stacks, findings: [...findings, ...unused], allowed };
}

function statusOf(
  outcome: Examination["outcome"],
  findings: Examination["findings"],
  failed: boolean,
): StackVerification["status"] {
  if (outcome === "errored") return "errored";
  if (outcome === "waiting" || findings.some(({ code }) => code === "plan-partial")) return "unverified";
  return failed ? "failed" : "passed";
}
