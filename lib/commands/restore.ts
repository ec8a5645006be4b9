import path from "node:path";
import { beginRestore, Terraform } from "../terraform";
import { type Approval, type ApprovalOptions, commitWithBackup, seekApproval } from "./approval";
import { CommandError } from "./errors";
import { listPathSuffixes } from "./root-directories";
import { type DirectoryOption, type Root, type TerraformCommandOptions, withRoots } from "./roots";
import { findParties, settingsOf } from "./transfer/parties";

export interface RestoreOptions
  extends Omit<TerraformCommandOptions, "stacks">, DirectoryOption, ApprovalOptions<RestoreResult> {
  /** A file that `doctor --fix` or `transfer` wrote. */
  readonly backup: string;
}

export interface RestoreResult {
  /** Whether the states are as they were before the write, or this was a dry run. */
  readonly ok: boolean;
  /** The states that differ from the backup. */
  readonly states: readonly { readonly stack: string; readonly workspace: string }[];
  /** Absent if there was nothing to undo, and in a preview. */
  readonly approval?: Approval;
  /** A new backup, which undoes this restore. Absent if a truncated state was recovered. */
  readonly backup?: string;
}

/**
 * Undoes a `doctor --fix` or a `transfer`, as far as it got, and recovers a local state that it left truncated.
 * It refuses if a state has changed since.
 */
export function restore(options: RestoreOptions): Promise<RestoreResult> {
  const file = path.resolve(options.cwd ?? ".", options.backup);
  return withRoots({ ...options, stacks: [] }, async (roots) => {
    const { all, directory } = roots;
    const write = await beginRestore(file, (stack, stackNames): Terraform => {
      if (!roots.synthesis) return findPlainRoot(all, stack, stackNames).terraform;
      const root = all.find(({ name }) => name === stack);
      if (root) return root.terraform;
      const gone = findParties(roots).get(stack);
      if (gone) return Terraform.at(settingsOf(gone, roots, options));
      throw new CommandError(
        `The backup is of the stack "${stack}", which the app does not have. Check out the code that it was taken with, or add --dir.`,
      );
    });
    const states = write.changed.map((stack) => ({ stack, workspace: write.workspaceOf(stack) }));
    if (states.length === 0) return { ok: true, states };
    const approval = await seekApproval(options, { ok: false, states });
    if (approval !== "approved") return { ok: approval === "dry-run", states, approval };
    return { ok: true, states, approval, backup: await commitWithBackup(write, directory) };
  });
}

/** A root's name depends on the other roots of a run, so `name` can be any suffix of its path. */
function findPlainRoot(roots: readonly Root[], name: string, namesInBackup: readonly string[]): Root {
  // The only root may have been renamed since. The backup's digests still tell whether it has the same state.
  const isOnlyPair = roots.length === 1 && namesInBackup.length === 1;
  const [root, other] = roots.filter(({ directory }) => isOnlyPair || listPathSuffixes(directory).includes(name));
  if (root && !other) return root;
  throw new CommandError(
    `The backup has a state of "${name}", and ${root ? "several --dir paths end" : "no --dir path ends"} in that name. Give one --dir for each of: ${namesInBackup.join(", ")}.`,
  );
}
