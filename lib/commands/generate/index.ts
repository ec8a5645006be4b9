import { CommandError } from "../errors";
import { generateFromPlan } from "../from-plan/generate";
import { trackedApp } from "../review";
import { withSynthesis } from "../synthesis";
import { snapshotBaseline } from "./baseline";
import { decide } from "./dialogue";
import { propose } from "./proposal";
import type { GenerateOptions, GenerateResult } from "./types";
import { writeHistory } from "./write";

const PLAN_FLAGS = {
  plan: "--plan",
  dir: "--dir",
  ignore: "--ignore",
  varFile: "--var-file",
  backendConfig: "--backend-config",
} as const;

/**
 * Compares the app with its snapshots, or with what is deployed, writes a migration for what moved or left, and
 * updates the snapshots.
 */
export async function generate(options: GenerateOptions = {}): Promise<GenerateResult> {
  if (options.fromPlan) return generateFromPlan(options);
  for (const [option, flag] of Object.entries(PLAN_FLAGS)) {
    if (options[option as keyof typeof PLAN_FLAGS]?.length)
      throw new CommandError(`${flag} needs --from-plan. Without it, generate reads only the app and its snapshots.`);
  }
  return withSynthesis(options, "outline", (synthesis) => {
    const app = trackedApp(synthesis, options.stacks);
    const baseline = snapshotBaseline(app, synthesis.project.directory);
    return decide(
      options,
      (answers) => propose(baseline, answers),
      (proposal, dryRun) => writeHistory(app, proposal, dryRun),
    );
  });
}
