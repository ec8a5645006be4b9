import { isDeepStrictEqual } from "node:util";
import type { Diagnostic } from "../../model/diagnostics";
import { predictFates } from "../../model/fates";
import type { JsonObject } from "../../model/json";
import { FATAL_KINDS, type Plan, type StateWrite, TerraformError } from "../../terraform";
import { tolerate } from "../../terraform/errors";
import { forEachWithProgress, type Root } from "../roots";
import { gatherEvidence } from "../verify/evidence";
import { describePlanFailure } from "../verify/failures";
import { judge } from "../verify/judge";
import type { Member } from "./doubts";
import { inWaves } from "./order";
import { settledOutputs, tryFindReader } from "./outputs";
import type { TransferOptions, TransferState } from "./types";

export interface Rehearsal extends Pick<TransferState, "rehearsal" | "changes"> {
  readonly findings: readonly Diagnostic[];
}

const DESTRUCTIVE: readonly Diagnostic["code"][] = ["undeclared-destroy", "undeclared-replace", "import-replaces"];

/** Plans each changed stack on its future state. A consumer comes after its producers, and sees their future outputs. */
export async function rehearse(
  write: StateWrite,
  memberOf: (stack: string) => Member,
  options: TransferOptions,
): Promise<Map<string, Rehearsal>> {
  const rehearsals = new Map<string, Rehearsal>();
  const futureOutputs = new Map<string, JsonObject>();
  const rehearseOne = async (root: Root): Promise<Rehearsal> => {
    const { name } = root;
    const member = memberOf(name);
    const { configuration } = root.model();
    const remoteOutputs = new Map(
      [...futureOutputs].flatMap(([producer, outputs]) => {
        const reader = tryFindReader(configuration, producer);
        return reader === undefined ? [] : [[reader, outputs] as const];
      }),
    );
    try {
      const attempt = async (refresh: boolean): Promise<[Plan, Rehearsal]> => {
        const plan = await write.rehearseStack(name, { remoteOutputs, refresh });
        return [plan, judgePlan(plan, root, member, write.workspaceOf(name))];
      };
      // Only arrivals have to be looked up in the cloud. But a stale state must not cause a finding.
      const hasArrivals = member.ledger.objects.some(({ cameFrom }) => cameFrom !== undefined);
      const quick = hasArrivals ? undefined : await attempt(false).catch(tolerate("failed", "destroy-prevented"));
      const [plan, rehearsal] = quick?.[1].findings.length === 0 ? quick : await attempt(true);
      const outputs = { ...write.state(name).file.outputs, ...plan.outputValues() };
      if (!isDeepStrictEqual(outputs, member.stored.file.outputs)) futureOutputs.set(name, outputs);
      write.recordOutputs(name, settledOutputs(plan, configuration));
      return rehearsal;
    } catch (error) {
      if (!(error instanceof TerraformError) || FATAL_KINDS.includes(error.kind)) throw error;
      if (error.problems.length > 0 && error.problems.every(({ kind }) => kind === "remote-output-missing")) {
        write.waiveRehearsal([name]);
        return judgeAddresses(root, member);
      }
      if (error.rawOutput !== "") options.onTerraformError?.(name, error.rawOutput);
      return { rehearsal: "errored", findings: describePlanFailure(error, name) };
    }
  };

  const roots = write.changed.map(memberOf).flatMap(({ name, root, ledger }) => {
    if (root && ledger.objects.length > 0) return root;
    write.waiveRehearsal([name]);
    rehearsals.set(name, { rehearsal: "unneeded", findings: [] });
    return [];
  });
  for (const wave of inWaves(roots)) {
    for (const outcome of await forEachWithProgress(wave, options, rehearseOne)) {
      if (!outcome.ok) throw outcome.error;
      rehearsals.set(outcome.item.name, outcome.value);
    }
  }
  return rehearsals;
}

function judgePlan(plan: Plan, { name, model }: Root, { ledger, moves }: Member, workspace: string): Rehearsal {
  const evidence = gatherEvidence(plan, { stack: name, model: model(), workspace });
  const { findings, changes } = judge(evidence);
  // The plan was not judged at all, then.
  if (evidence.prediction.rejections.length > 0) return { rehearsal: "errored", findings };
  const created = new Set([...changes.created, ...plan.vanished.map(({ text }) => text)]);
  const updated = new Map(changes.updated.map(({ address, attributes }) => [address, attributes.join(", ")]));
  const misplaced = ledger.objects.flatMap(({ address: at, cameFrom }): Diagnostic | [] => {
    if (cameFrom === undefined) return [];
    const address = moves.destination(at, false).text;
    if (created.has(address)) {
      return {
        code: "transfer-recreates",
        path: name,
        address,
        message: "The provider of this stack does not find the object, so the plan creates another.",
        fix: "Give the resource a provider for the account, project and region that the object is in. If it was deleted, allow it.",
      };
    }
    // In a state that has the new order already, a swap looks just like this.
    if (cameFrom !== name || !updated.has(address)) return [];
    return {
      code: "transfer-updates",
      path: name,
      address,
      message: `In its new place, the plan changes ${updated.get(address) || "it"}, so it may be the wrong object.`,
      fix: "If this state has the new order already, name the transfer with --skip. If the change is meant, allow it.",
    };
  });
  return {
    rehearsal: "planned",
    changes,
    findings: [...findings.filter(({ code }) => DESTRUCTIVE.includes(code)), ...misplaced],
  };
}

/** Without a plan, the model still tells which objects have no place in the code. */
function judgeAddresses({ name, model }: Root, { ledger }: Member): Rehearsal {
  const { fates } = predictFates({ ...model(), objects: ledger.objects.map(({ address }) => address) });
  const lost = fates
    .filter(({ action, removal }) => action === "destroyed" && !removal)
    .map(({ from }): Diagnostic => ({
      code: "undeclared-destroy",
      path: name,
      address: from.text,
      message: "The code does not declare it, so a deploy would destroy it.",
      fix: "Correct the Transfer that was to take it. If it is to go, declare it removed, or allow it.",
    }));
  const pending: Diagnostic = {
    code: "output-pending",
    path: name,
    message: "It cannot be rehearsed, as it reads an output that will not exist until another stack is applied.",
    fix: `Deploy that stack first, unless it waits for this transfer. In that case allow "${name}:", and verify ${name} before you deploy it.`,
  };
  return { rehearsal: "unverified", findings: [...lost, pending] };
}
