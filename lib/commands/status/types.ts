import type { Diagnostic } from "../../model/diagnostics";
import type { TerraformCommandOptions } from "../roots";

export interface StatusOptions extends TerraformCommandOptions {
  /**
   * Read every workspace and every listed state, even where `TF_WORKSPACE` or `backendConfig` selects one.
   * @default false
   */
  readonly all?: boolean;
  /**
   * Receives Terraform's own words about a state that cannot be read. They can hold secrets.
   * @default - they are dropped
   */
  readonly onRawOutput?: (text: string) => void;
}

/** One state that was read. */
export interface StateName {
  readonly stack: string;
  /** Its name in `cdktf-migrate.states.json`, if it is listed there. */
  readonly listedAs?: string;
  readonly workspace: string;
  /** Such as `local`, `s3` or `cloud`. */
  readonly backend: string;
  /** The backend's settings that say where it lies, such as `bucket=acme key=prod`. It holds no credentials. */
  readonly location: string;
  /** How many managed objects it holds. */
  readonly objects: number;
  /** Set if the app no longer has the stack, which is the source of a transfer. */
  readonly gone?: boolean;
}

/** A declaration or a generated migration, as one state stands to it. */
export interface MigrationStatus {
  /** The declaration's construct path, or the migration's file. */
  readonly name: string;
  readonly kind: "declaration" | "generated";
  /**
   * `half done`: of the two states of a transfer, one has done its part.
   * `not applicable`: the state holds nothing that it is about, at an old address or a new one.
   */
  readonly status: "pending" | "half done" | "applied" | "not applicable";
  /** The addresses that the next deploy, or `transfer`, acts on because of it. */
  readonly pending: readonly string[];
  /** Set if the state cannot plan until `transfer` has run. */
  readonly needsTransfer?: boolean;
}

export interface StateStatus extends StateName {
  /** Generated migrations, oldest first, and then declarations. */
  readonly migrations: readonly MigrationStatus[];
}

export interface StatusResult {
  /** Whether there are no findings. A pending migration is none. */
  readonly ok: boolean;
  readonly states: readonly StateStatus[];
  readonly findings: readonly Diagnostic[];
}
