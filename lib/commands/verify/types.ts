import type { Diagnostic } from "../../model/diagnostics";
import type { DirectoryOption, TerraformCommandOptions } from "../roots";

export interface VerifyOptions extends TerraformCommandOptions, DirectoryOption {
  /**
   * A saved plan of one stack, or its `terraform show -json`.
   * @default - each stack is planned
   */
  readonly plan?: string;
  /**
   * Fails on updates, creations and output changes too.
   * @default false
   */
  readonly strict?: boolean;
  /**
   * Waivers, each `ADDRESS=REASON`. The address may start with `STACK:`, and may be `output.NAME` or `output.*`.
   * @default - none
   */
  readonly allow?: readonly string[];
  /**
   * Gets Terraform's own message for each plan that fails. It can hold secrets, so it is not in the result.
   * @default - the message is dropped
   */
  readonly onTerraformError?: (stack: string, message: string) => void;
}

/** What a plan does that is no finding by itself. It holds addresses and names, never a value. */
export interface PlannedChanges {
  readonly moved: readonly { readonly from: string; readonly to: string }[];
  readonly imported: readonly string[];
  /** By their addresses in state. */
  readonly forgotten: readonly string[];
  /** Those whose destruction is declared, by their addresses in state. */
  readonly destroyed: readonly string[];
  readonly created: readonly string[];
  /** In place. An object that moves or is imported can be among them. */
  readonly updated: readonly { readonly address: string; readonly attributes: readonly string[] }[];
  readonly outputs: readonly { readonly name: string; readonly action: string }[];
}

export interface StackVerification extends PlannedChanges {
  readonly stack: string;
  readonly workspace: string;
  /** `unverified`: its plan is partial or has to wait for another stack, whatever was waived. `errored`: its plan fails. */
  readonly status: "passed" | "failed" | "unverified" | "errored";
  /** The state held nothing, so no migration was put to the test. */
  readonly emptyState: boolean;
  /** The stacks that this plan transfers objects to or from, and whose plans were not judged beside it. */
  readonly notComparedWith: readonly string[];
}

export interface VerifyFinding extends Diagnostic {
  /** Absent if it concerns no one stack. */
  readonly stack?: string;
}

export interface AllowedFinding extends VerifyFinding {
  readonly reason: string;
}

export interface VerifyResult {
  /** Whether there are no findings. */
  readonly ok: boolean;
  readonly stacks: readonly StackVerification[];
  readonly findings: readonly VerifyFinding[];
  /** The findings that a waiver let pass. */
  readonly allowed: readonly AllowedFinding[];
}
