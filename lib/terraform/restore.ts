import { groupBy } from "../model/collections";
import { type BackedUpPush, damaged, readBackup } from "./backup";
import { TerraformError, tolerate } from "./errors";
import { tryParseObject } from "./json-text";
import type { LocalStateFile } from "./local-state-file";
import { State } from "./state";
import { digestOf } from "./state-digest";
import { StateWrite } from "./state-write";
import type { Terraform } from "./terraform";

export type PreparedRestore = Pick<StateWrite, "changed" | "workspaceOf" | "commit">;

/**
 * Prepares the write that undoes a backup's pushes, last first and as far as they got, and that recovers each truncated
 * local state. `commit` carries it out, and `changed` is empty if there is nothing to undo. Throws if a state has
 * changed in any other way since.
 *
 * @param stackNamed finds a stack by the name that the write gave it; the workspace comes from the backup
 */
export async function beginRestore(
  file: string,
  stackNamed: (name: string, allNames: readonly string[]) => Terraform,
): Promise<PreparedRestore> {
  const pushes = readBackup(file);
  const pushesByStack = groupBy(pushes, ({ name }) => name);
  const names = [...pushesByStack.keys()];
  const intactStacks = new Map<string, Terraform>();
  const truncatedStacks = new Map<string, { stateFile: LocalStateFile; firstPush: BackedUpPush }>();
  for (const [name, ownPushes] of pushesByStack) {
    const [firstPush] = ownPushes;
    const terraform = stackNamed(name, names).inWorkspace(firstPush.workspace);
    const { stateFile } = terraform;
    if (stateFile?.isTruncated()) {
      requireRecoverable(file, stateFile, ownPushes);
      truncatedStacks.set(name, { stateFile, firstPush });
    } else intactStacks.set(name, terraform);
  }

  const intactPushes = pushes.filter(({ name }) => intactStacks.has(name));
  const write = await beginUndo(file, intactPushes, intactStacks);
  if (truncatedStacks.size === 0) return write;
  return {
    changed: [...write.changed, ...truncatedStacks.keys()],
    workspaceOf: (name) => truncatedStacks.get(name)?.firstPush.workspace ?? write.workspaceOf(name),
    // It returns no backup: that of the intact states alone would not undo this restore.
    async commit({ backupDirectory }) {
      await write.commit({ backupDirectory });
      // Last, so that commands refuse to run until every state is consistent with the others.
      for (const [index, { stateFile, firstPush }] of [...truncatedStacks.values()].entries())
        stateFile.recover(firstPush.state, `${file}.${index}.fragment`);
      return undefined;
    },
  };
}

/** A truncated file has no digest to compare with the backup's. */
function requireRecoverable(
  file: string,
  stateFile: LocalStateFile,
  pushes: readonly [BackedUpPush, ...BackedUpPush[]],
): void {
  const [{ state, before }] = pushes;
  const json = tryParseObject(state);
  // OpenTofu authenticates an encrypted state when it reads it.
  const isEncrypted = json !== undefined && "encrypted_data" in json;
  if ((!json && state !== "") || (!isEncrypted && digestOf(State.parse(state)) !== before)) throw damaged(file);
  const conflict = stateFile.tryFindConflict(pushes);
  if (conflict !== undefined) throw new TerraformError("state-changed", `${conflict} Nothing was written.`);
}

async function beginUndo(
  file: string,
  pushes: readonly BackedUpPush[],
  stacks: ReadonlyMap<string, Terraform>,
): Promise<StateWrite> {
  // Reversed, so that each stack's first push is the one that stays.
  const firstPushes = new Map(pushes.toReversed().map((push) => [push.name, push]));
  for (const { name, state } of [...firstPushes.values()]) {
    // The write may have ended before the push that creates this workspace.
    if (state === "" && (await stacks.get(name)?.isWorkspaceMissing())) firstPushes.delete(name);
  }
  const write = await StateWrite.begin(new Map([...stacks].filter(([name]) => firstPushes.has(name))));

  for (const { name, before, after, state } of pushes.toReversed()) {
    if (!firstPushes.has(name) || digestOf(write.state(name)) !== after) continue;
    const old = await stacks.get(name)?.unseal(state).catch(tolerate("unreadable"));
    if (!old || digestOf(old) !== before) throw damaged(file);
    write.edit(name, (draft) => Object.assign(draft, old.exactCopy()));
  }

  for (const { name, workspace, before } of firstPushes.values()) {
    if (digestOf(write.state(name)) === before) continue;
    const advice =
      "If that was a later doctor --fix or transfer, restore its backup first. Otherwise declare the way back, as a Transfer or a StateRepair.";
    throw new TerraformError(
      "state-changed",
      `The state of ${name} (workspace ${workspace}) has changed since the backup, and a restore would lose that. Nothing was written.\n${advice}`,
    );
  }
  write.waiveRehearsal();
  return write;
}
