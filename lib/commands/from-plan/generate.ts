import path from "node:path";
import { settle, type Settlement } from "../../constructs/emitter/settle";
import { NOTHING_RECORDED, type Recorded } from "../../history/replay";
import { MigrationError } from "../../model/diagnostics";
import { valuesOrThrow } from "../../terraform";
import { type Baseline, snapshotBaseline } from "../generate/baseline";
import { decide } from "../generate/dialogue";
import type { ComparedState, GenerateOptions, GenerateResult } from "../generate/types";
import { writeHistory } from "../generate/write";
import { trackedApp } from "../review";
import { forEachWithProgress, requireSingleRoot, type Roots, withRoots } from "../roots";
import { IgnoredAttributes } from "./ignored";
import { appendBlocks, asStack, settlePlain } from "./plain-root";
import { PlannedStack } from "./planned-stack";
import { planRoot, requireWholeAndCurrent } from "./plans";
import { proposeForApp, proposeFromPlans } from "./proposal";
import { type RejectedState, tryDescribeRejection } from "./versions";

/** `generate`, with the objects of the deployed states in place of those of the snapshots. */
export function generateFromPlan(options: GenerateOptions): Promise<GenerateResult> {
  const ignored = new IgnoredAttributes(options.ignore);
  return withRoots(options, async (roots) => {
    const app = roots.synthesis && trackedApp(roots.synthesis, options.stacks);
    const snapshots = app && snapshotBaseline(app, roots.directory);
    const rejected: RejectedState[] = [];
    const planned = await planStacks(roots, options, ignored, rejected);
    const recoveredVersions = new Map(rejected.flatMap(({ stack, version }) => (version ? [[stack, version]] : [])));
    const plans = planBaseline(planned, roots);
    const result = await decide(
      options,
      (answers) => (snapshots ? proposeForApp(plans, snapshots, rejected, answers) : proposeFromPlans(plans, answers)),
      (proposal, dryRun) =>
        app
          ? writeHistory(app, proposal, dryRun, recoveredVersions)
          : appendBlocks(roots.all, proposal.statements, dryRun),
    );
    return { ...result, states: planned.map(stateOf) };
  });
}

async function planStacks(
  roots: Roots,
  options: GenerateOptions,
  ignored: IgnoredAttributes,
  rejected: RejectedState[],
): Promise<PlannedStack[]> {
  const { plan: file, cwd = "." } = options;
  const { selected, history } = roots;
  if (file !== undefined) requireSingleRoot(roots, file);
  const outcomes = await forEachWithProgress(selected, options, async (root) => {
    const stack = root.stack ?? asStack(root);
    const recorded = history?.recorded(root.name) ?? NOTHING_RECORDED;
    const settleWith = (statements: Recorded): Settlement =>
      root.stack ? settle(stack.configuration, stack.outline, statements) : settlePlain(stack, statements);
    const { diagnostics, model } = settleWith(recorded);
    if (diagnostics.length > 0) throw new MigrationError(diagnostics);
    const { plan, state } =
      file === undefined
        ? await planRoot(root, stack.configuration)
        : { plan: await root.terraform.readPlanFile(path.resolve(cwd, file)), state: undefined };
    const rejection = state && tryDescribeRejection(root, state, plan, history?.tryReadSnapshot(root.name));
    if (rejection) rejected.push(rejection);
    requireWholeAndCurrent(plan, file ?? `The plan of ${root.name}`, model.configuration);
    ignored.noteUses(plan);
    return new PlannedStack(stack, plan, recorded, ignored, settleWith);
  });
  const planned = valuesOrThrow(outcomes);
  ignored.requireUsed();
  return planned;
}

function planBaseline(planned: readonly PlannedStack[], { history, directory }: Roots): Baseline {
  const byName = new Map(planned.map((each) => [each.stack.name, each]));
  return {
    source: "plan",
    app: { stacks: planned.map(({ stack }) => stack), vanished: [], diagnostics: [] },
    stored: new Map(planned.map(({ snapshot }) => [snapshot.stack, snapshot])),
    migrations: history?.migrations ?? [],
    projectDirectory: directory,
    tryReview: ({ name }, _snapshot, recorded, problems) => byName.get(name)?.tryReview(recorded, problems),
  };
}

function stateOf({ snapshot: { stack, entries } }: PlannedStack): ComparedState {
  return { stack, objects: entries.filter(({ address }) => !address.isModule).length };
}
