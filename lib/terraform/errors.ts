export type TerraformErrorKind =
  | "binary-missing"
  | "binary-too-old"
  | "init-needed"
  | "provider-unavailable"
  | "provider-configuration-missing"
  | "state-undecodable"
  | "state-locked"
  /** `prevent_destroy` stopped the plan. */
  | "destroy-prevented"
  /** The marker of a `Transfer` is not in state yet. */
  | "transfer-pending"
  /** Another state, or one of its outputs, is not there to be read. */
  | "remote-output-missing"
  /** The workspace runs plans remotely, and cannot save one. */
  | "plan-not-saved"
  /** Somebody else wrote the state after it was pulled or backed up. */
  | "state-changed"
  /** A local state file is incomplete, as after a full disk or a crash. */
  | "state-truncated"
  | "workspace-missing"
  /** A plan, state or backup that is not what it should be. */
  | "unreadable"
  | "too-large"
  | "interrupted"
  | "failed";

/** One of Terraform's errors, fit for a report. */
export interface TerraformProblem {
  readonly kind: TerraformErrorKind;
  /** Without the parts that may be values. */
  readonly summary: string;
  /** As Terraform wrote it, which may be a data source. */
  readonly address?: string;
}

/** Every expected failure of this layer. Its message holds no value from a plan or a state. */
export class TerraformError extends Error {
  public override readonly name = "TerraformError";
  readonly #rawOutput: string;

  public constructor(
    public readonly kind: TerraformErrorKind,
    message: string,
    public readonly problems: readonly TerraformProblem[] = [],
    rawOutput = "",
  ) {
    super(message);
    this.#rawOutput = rawOutput;
  }

  /** Terraform's own text. It can hold secrets, so it is for standard error alone, and logging the error omits it. */
  public get rawOutput(): string {
    return this.#rawOutput;
  }
}

/** These end a command, as they are no fault of one stack or state. */
export const FATAL_KINDS: readonly TerraformErrorKind[] = ["interrupted", "binary-missing", "binary-too-old"];

export function hasKind(error: unknown, ...kinds: TerraformErrorKind[]): error is TerraformError {
  return error instanceof TerraformError && kinds.includes(error.kind);
}

/** For `catch`: lets these kinds pass and throws the rest. */
export function tolerate(...kinds: TerraformErrorKind[]): (error: unknown) => undefined {
  return (error) => {
    if (!hasKind(error, ...kinds)) throw error;
  };
}
