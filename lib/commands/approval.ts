import path from "node:path";
import { type StateWrite, TerraformError } from "../terraform";

/** What every command that asks before it writes takes. With none of these, it writes nothing. */
export interface ApprovalOptions<Preview> {
  /**
   * Write without asking.
   * @default false
   */
  readonly yes?: boolean;
  /**
   * Write nothing, whatever else is given.
   * @default false
   */
  readonly dryRun?: boolean;
  /**
   * Sees what is about to be written, and decides.
   * @default - nobody is asked
   */
  readonly confirm?: (preview: Preview) => Promise<boolean>;
}

/** `unasked`: there was neither `yes` nor anybody to ask. */
export type Approval = "approved" | "dry-run" | "declined" | "unasked";

export async function seekApproval<Preview>(options: ApprovalOptions<Preview>, preview: Preview): Promise<Approval> {
  if (options.dryRun) return "dry-run";
  if (options.yes) return "approved";
  if (!options.confirm) return "unasked";
  return (await options.confirm(preview)) ? "approved" : "declined";
}

export function getBackupDirectory(projectDirectory: string): string {
  return path.join(projectDirectory, ".cdktf-migrate", "backups");
}

/** Commits with a backup below the project's directory, and returns the backup's path. A failure names it too. */
export async function commitWithBackup(
  write: Pick<StateWrite, "commit">,
  directory: string,
): Promise<string | undefined> {
  let backup: string | undefined;
  try {
    const backupDirectory = getBackupDirectory(directory);
    return await write.commit({ backupDirectory, onBackup: (file) => (backup = file) });
  } catch (error) {
    // A rerun cannot finish on a truncated state, whose error names the backup itself.
    if (backup === undefined || !(error instanceof TerraformError) || error.kind === "state-truncated") throw error;
    const advice = `Run the command again to finish. To undo what was written, give \`cdktf-migrate restore\` the backup ${backup}`;
    throw new TerraformError(error.kind, `${error.message}\n${advice}`, error.problems, error.rawOutput);
  }
}
