import { Address } from "../../model/address";
import { uniqueBy } from "../../model/collections";
import { type Diagnostic, formatDiagnostic } from "../../model/diagnostics";
import { isMarker } from "../../model/transfers";
import type { TerraformError, TerraformErrorKind } from "../../terraform";

const STATE_CURE = 'Run "cdktf-migrate doctor", which names what the provider cannot read, and repairs it with --fix.';

const CURES: Partial<Record<TerraformErrorKind, string>> = {
  "provider-configuration-missing":
    "The state binds it to a provider configuration that the code no longer has. If the object lives on at a new address, declare that with Moved. " +
    "If the provider block left a module, declare a ProviderMove. If an alias is gone, keep it for one more apply.",
  "state-undecodable": STATE_CURE,
  "provider-unavailable":
    'Check the source and version of each provider. If only the state still names this one, run "cdktf-migrate doctor".',
  "destroy-prevented":
    "Undo the change that destroys it. If that is meant, take prevent_destroy off, or delete the Import that sets it.",
  "state-locked": "Wait for the run that holds the lock, and verify again.",
  "plan-not-saved":
    'A workspace that plans remotely saves no plan with the "remote" backend, or if it is connected to VCS. Download the JSON plan of a run, and give it with --plan.',
  "transfer-pending":
    'A Transfer has yet to move objects between states. Run "cdktf-migrate transfer", and verify again.',
};

// A marker that the code accepts is left behind only where Terraform carries out no move at all.
const MARKER_FIX = 'The moved blocks may form a cycle. Run "cdktf-migrate status", which names it.';

function isAboutMarker(text = ""): boolean {
  const address = Address.tryParse(text);
  return address !== undefined && isMarker(address);
}

/** Says why a stack has no plan, and what cures it, without any of Terraform's text that could hold a value. */
export function describePlanFailure(error: TerraformError, stack: string): Diagnostic[] {
  const { problems, kind, message } = error;
  const fixOf = (each: TerraformErrorKind): string =>
    CURES[each] ??
    (error.rawOutput === "" ? "Correct that, and verify again." : "See Terraform's message on standard error.");
  // Ours says more where it adds advice, and where Terraform did not run at all.
  if (problems.length === 0 || kind === "init-needed" || kind === "workspace-missing")
    return [{ code: "plan-failed", path: stack, message, fix: fixOf(kind) }];
  const command = message.split("\n", 1)[0]?.replace(/\.$/, "");
  const findings = problems.map(({ kind: each, summary, address }): Diagnostic => ({
    code: "plan-failed",
    path: stack,
    address,
    message: `${command}: ${summary.replace(/\.$/, "")}.`,
    fix: isAboutMarker(address) ? MARKER_FIX : fixOf(each),
  }));
  return uniqueBy(findings, formatDiagnostic);
}
