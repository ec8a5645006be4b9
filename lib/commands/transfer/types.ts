import type { Diagnostic } from "../../model/diagnostics";
import type { Approval, ApprovalOptions } from "../approval";
import type { TerraformCommandOptions } from "../roots";
import type { AllowedFinding, PlannedChanges } from "../verify/types";

export interface TransferOptions extends TerraformCommandOptions, ApprovalOptions<TransferResult> {
  /**
   * Each is `STACK=WORKSPACE`, for stacks whose workspaces have different names.
   * @default - all are in the workspace of `TF_WORKSPACE`, or in the selected one
   */
  readonly workspace?: readonly string[];
  /**
   * Waivers as for `verify`: `ADDRESS=REASON`, or `STACK:=REASON` for the findings that have no address.
   * @default - none
   */
  readonly allow?: readonly string[];
  /**
   * The construct paths, or migration files, of transfers whose objects are in their new places already.
   * They get their markers and move nothing. The rehearsals still apply.
   * @default - none
   */
  readonly skip?: readonly string[];
  /**
   * Gets Terraform's own message for each rehearsal that fails. It can hold secrets, so it is not in the result.
   * @default - the message is dropped
   */
  readonly onTerraformError?: (stack: string, message: string) => void;
}

export interface TransferredObject {
  readonly fromStack: string;
  readonly from: string;
  readonly toStack: string;
  readonly to: string;
}

/** A state that the command writes. */
export interface TransferState {
  readonly stack: string;
  readonly workspace: string;
  /** The backend has no state there yet. */
  readonly isNew: boolean;
  /**
   * `unneeded`: the stack is gone, or its state holds nothing. `unverified`: its plan needs an output that cannot
   * exist yet, so only its addresses were checked. `not-run`: a finding came first.
   */
  readonly rehearsal: "planned" | "unneeded" | "unverified" | "errored" | "not-run";
  /** What its next deploy does, if it was planned. */
  readonly changes?: PlannedChanges;
}

export interface TransferFinding extends Diagnostic {
  readonly stack: string;
}

export interface TransferResult {
  /** Whether no transfer is pending any more, or this was a dry run without findings. */
  readonly ok: boolean;
  readonly objects: readonly TransferredObject[];
  /** What stood where another object arrives. `destroy` takes effect with the next deploy. */
  readonly displaced: readonly {
    readonly stack: string;
    readonly address: string;
    readonly action: "forget" | "destroy";
  }[];
  /** Empty if nothing was pending. */
  readonly states: readonly TransferState[];
  /** The stacks that were written and those that read from them, each after those that it reads. */
  readonly deployOrder: readonly string[];
  /** With any of these, nothing is written. */
  readonly findings: readonly TransferFinding[];
  readonly allowed: readonly AllowedFinding[];
  /** Absent if nothing was pending, if there are findings, and in a preview. */
  readonly approval?: Approval;
  /** For `restore`. */
  readonly backup?: string;
}
