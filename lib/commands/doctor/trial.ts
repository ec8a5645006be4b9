import type { Address } from "../../model/address";
import { tryReadVersion } from "../../model/version-marker";
import { judgeRehearsal, trialOptions, type Verdict } from "../../repair/rehearsal";
import { hasKind, State, type StateWrite, TerraformError } from "../../terraform";
import { tolerate } from "../../terraform/errors";
import { EMPTY_RECEIPT } from "../transfer/cargo";
import { Ledger } from "../transfer/ledger";
import type { Diagnosis } from "./diagnosis";

/** Plans a copy of the repaired state, and tells what the repairs would do. */
export async function runTrial(write: StateWrite, diagnosis: Diagnosis): Promise<Verdict> {
  const { root, destinationOf, markers } = diagnosis;
  const stack = root.name;
  const unstopped = tryLiftStops(write.state(stack), markers());
  const options = trialOptions(diagnosis);
  const judge = async (refresh: boolean): Promise<Verdict> => {
    const plan = await write.rehearseStack(stack, { ...options, refresh }, unstopped);
    return judgeRehearsal(stack, diagnosis, plan, destinationOf);
  };
  try {
    const quick = options.refresh ? undefined : await judge(false).catch(tolerate("destroy-prevented"));
    // Reading the real objects is slow, but may fill in what the state lacks.
    const verdict = quick?.harms.length === 0 ? quick : await judge(true);
    // What this plan creates and deletes is mostly what the transfer will move.
    return unstopped ? { ...verdict, remarks: [{ stack, message: "A transfer is pending. Run it next." }] } : verdict;
  } catch (error) {
    throw explain(error, stack, unstopped !== undefined);
  }
}

/** A pending transfer stops every plan, and cannot itself go ahead on a state that is unreadable. */
function tryLiftStops(state: State, markers: readonly Address[]): State | undefined {
  if (markers.length === 0) return undefined;
  const file = state.exactCopy();
  const ledger = new Ledger(file);
  const missing = markers.filter((marker) => !tryReadVersion(marker) && ledger.tryReadReceipt(marker) === undefined);
  ledger.version = markers.map(tryReadVersion).find(Boolean);
  for (const marker of missing) ledger.mark(marker, EMPTY_RECEIPT);
  return missing.length > 0 ? State.from({ ...file, ...ledger.contents() }) : undefined;
}

function explain(error: unknown, stack: string, awaitsTransfer: boolean): unknown {
  if (!(error instanceof TerraformError) || error.kind === "interrupted") return error;
  const advice = hasKind(error, "state-undecodable")
    ? "If the provider cannot upgrade an older object, declare a StateRepair with schemaVersion for it."
    : "It needs what any plan needs: variables, credentials, and code that Terraform accepts.";
  const lines = [
    `The repaired state of ${stack} failed its trial plan, so nothing was written. ${error.message}`,
    advice,
    ...(awaitsTransfer ? ["If the plan needs the pending transfer, repair with the code from before that."] : []),
  ];
  return new TerraformError(error.kind, lines.join("\n"), error.problems, error.rawOutput);
}
