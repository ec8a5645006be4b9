import { describeAppLosses, describeDeadMoves } from "../history/audit";
import { holdsObjects } from "../history/comparison";
import { describeLag, describeUnknownStacks } from "../history/findings";
import { matchLosses } from "../history/losses";
import type { Diagnostic } from "../model/diagnostics";
import type { ProjectOptions } from "./project";
import { trackedApp, tryReview } from "./review";
import { withSynthesis } from "./synthesis";

export interface CheckResult {
  /** Whether there are no findings. */
  readonly ok: boolean;
  readonly stacks: readonly string[];
  readonly findings: readonly Diagnostic[];
}

/** Finds what the snapshots lack, and each loss that nothing explains. It writes nothing. */
export function check(options: ProjectOptions = {}): Promise<CheckResult> {
  return withSynthesis(options, "outline", (synthesis) => {
    const { history, stacks, vanished, diagnostics, snapshotOf, names } = trackedApp(synthesis, options.stacks);
    const problems = [...diagnostics, ...describeUnknownStacks(history.records, names.present, names.elsewhere)];
    const reviews = stacks.flatMap((stack) => {
      const review = tryReview(stack, snapshotOf(stack.name), history.recorded(stack.name), problems);
      return review ? { ...review, matching: matchLosses(review.comparison, review.subjects) } : [];
    });
    // The new home of a loss is missing from the snapshot too, which goes without saying.
    const lags = reviews.flatMap(({ stack, comparison, matching }) =>
      matching.displacements.length > 0 || comparison.lost.some(({ entry }) => holdsObjects(entry))
        ? []
        : (describeLag(stack, history.tryReadSnapshot(stack), comparison) ?? []),
    );
    const dead = reviews.flatMap((review) => describeDeadMoves(review, review.snapshot));
    const findings = [...problems, ...dead, ...describeAppLosses(reviews, vanished), ...lags];
    return { ok: findings.length === 0, stacks: stacks.map(({ name }) => name), findings };
  });
}
