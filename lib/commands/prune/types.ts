import type { Diagnostic } from "../../model/diagnostics";
import type { Approval, ApprovalOptions } from "../approval";
import type { StateName, StatusOptions } from "../status/types";

export interface PruneOptions extends Omit<StatusOptions, "all">, ApprovalOptions<PruneResult> {}

/** A declaration that every state has passed. */
export interface SpentDeclaration {
  /** Its construct path. */
  readonly path: string;
  /** What has to take its place, if anything. */
  readonly advice?: string;
}

/** A generated migration or a declaration that has to stay. */
export interface KeptMigration {
  /** The migration's file, or the declaration's construct path. */
  readonly name: string;
  readonly reason: string;
}

export interface PruneResult {
  /** Whether nothing blocked it, and what could go is gone or this was a dry run. */
  readonly ok: boolean;
  /** The states that were read. */
  readonly states: readonly StateName[];
  /** The files of the generated migrations that every state has passed. They are deleted if approved. */
  readonly migrations: readonly string[];
  /** The snapshots that still list an address which only those migrations and declarations explain. */
  readonly snapshots: readonly string[];
  /** For you to delete from the code. */
  readonly declarations: readonly SpentDeclaration[];
  readonly kept: readonly KeptMigration[];
  /** What keeps a whole stack from being pruned. */
  readonly findings: readonly Diagnostic[];
  /** Absent if there was nothing to write, and in a preview. */
  readonly approval?: Approval;
}
