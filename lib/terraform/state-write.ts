import type { JsonObject } from "../model/json";
import { type BackedUpPush, writeBackup } from "./backup";
import { TerraformError } from "./errors";
import { mapInParallel } from "./parallel";
import type { Plan } from "./plan";
import type { RehearsalOptions } from "./sandbox";
import { State, type StateFile } from "./state";
import { digestOf } from "./state-digest";
import type { StateStore } from "./state-store";

interface Version {
  readonly state: State;
  readonly digest: string;
}

interface Target {
  readonly name: string;
  readonly terraform: StateStore;
  /** What the backend held when it was last pulled. */
  stored: Version;
  /** With all edits so far. */
  draft: Version;
}

interface Push {
  readonly target: Target;
  readonly before: Version;
  after: Version;
}

export interface CommitOptions {
  /** A directory for backups alone, since it gets a `.gitignore` of `*`. */
  readonly backupDirectory: string;
  /**
   * Hears of the backup before the first push, so that it can be named even if a push then fails.
   * @default nobody
   */
  readonly onBackup?: (file: string) => void;
}

/**
 * The one way to write state, to one stack or several: `begin`, `edit`, `rehearseStack`, and `commit` if the plans are good.
 * Nothing is written before `commit`.
 */
export class StateWrite {
  private readonly pushes: Push[] = [];
  private readonly unrehearsed = new Set<string>();

  private constructor(private readonly targets: ReadonlyMap<string, Target>) {}

  /** Pulls the state of each stack. A backup records these names, and the workspaces. */
  public static async begin(stacks: ReadonlyMap<string, StateStore>): Promise<StateWrite> {
    const targets = await mapInParallel([...stacks], async ([name, terraform]) => {
      const stored = versionOf(await terraform.pullState());
      return [name, { name, terraform, stored, draft: stored }] as const;
    });
    return new StateWrite(new Map(targets));
  }

  /** The stacks that `commit` would push to, in the order of their first pushes. */
  public get changed(): string[] {
    return [...new Set(this.pushes.map(({ target }) => target.name))];
  }

  /** A stack's state with the edits so far. */
  public state(name: string): State {
    return this.find(name).draft.state;
  }

  public workspaceOf(name: string): string {
    return this.find(name).terraform.workspace;
  }

  /**
   * Lets `change` alter an exact copy, and returns whether it did. Each edit that does becomes one push, in the order
   * of the calls: add an object to its new state before taking it from the old, and a crash never loses it.
   */
  public edit(name: string, change: (file: StateFile) => void): boolean {
    const target = this.find(name);
    const file = target.draft.state.exactCopy();
    change(file);
    const after = versionOf(State.from(file));
    if (after.digest === target.draft.digest) return false;
    this.pushes.push({ target, before: target.draft, after });
    target.draft = after;
    this.unrehearsed.add(name);
    return true;
  }

  /** Adds outputs that a rehearsal has worked out to the last edit of a stack. No plan reads its own outputs. */
  public recordOutputs(name: string, outputs: JsonObject): void {
    const last = this.pushes.findLast(({ target }) => target.name === name);
    if (!last || Object.keys(outputs).length === 0) return;
    const file = last.after.state.exactCopy();
    last.after = last.target.draft = versionOf(State.from({ ...file, outputs: { ...file.outputs, ...outputs } }));
  }

  /**
   * Plans a changed stack on a copy of its final state. A plan that fails throws; the caller judges the rest.
   * @param standIn is planned in place of that state
   */
  public async rehearseStack(name: string, options?: RehearsalOptions, standIn?: State): Promise<Plan> {
    const { terraform, draft } = this.find(name);
    const plan = await terraform.rehearse(standIn ?? draft.state, options);
    this.unrehearsed.delete(name);
    return plan;
  }

  /** For states that cannot plan, as those of a restore may be, or that hold nothing to destroy. */
  public waiveRehearsal(names: readonly string[] = this.changed): void {
    for (const name of names) this.unrehearsed.delete(name);
  }

  /** Backs up, pushes and compares. Returns the backup's path, or nothing if no edit changed anything. */
  public async commit({ backupDirectory, onBackup }: CommitOptions): Promise<string | undefined> {
    if (this.pushes.length === 0) return undefined;
    if (this.unrehearsed.size > 0) throw new Error("Rehearse the edits before committing them.");
    const records = await mapInParallel(this.pushes, toRecord);
    // A push would notice too, but only after earlier ones were made, and not at all if the state is now empty.
    await mapInParallel(this.changed, (name) => requireUnchanged(this.find(name)));
    const backup = writeBackup(backupDirectory, records);
    onBackup?.(backup);
    for (const { target, after } of this.pushes.splice(0)) await push(target, after);
    return backup;
  }

  private find(name: string): Target {
    const target = this.targets.get(name);
    if (!target) throw new Error(`The state of ${name} was not pulled.`);
    return target;
  }
}

function versionOf(state: State): Version {
  let digest: string | undefined;
  return {
    state,
    get digest() {
      return (digest ??= digestOf(state));
    },
  };
}

async function toRecord({ target: { name, terraform }, before, after }: Push): Promise<BackedUpPush> {
  const state = await terraform.seal(before.state);
  const { workspace, stateFile } = terraform;
  return { name, workspace, file: stateFile?.path, before: before.digest, after: after.digest, state };
}

async function requireUnchanged(target: Target): Promise<void> {
  const now = versionOf(await target.terraform.pullState());
  if (now.state.text !== target.stored.state.text && now.digest !== target.stored.digest) {
    const message = `The state of ${target.name} changed after it was read. Nothing was written; run the command again.`;
    throw new TerraformError("state-changed", message);
  }
  target.stored = now;
}

async function push(target: Target, { state, digest }: Version): Promise<void> {
  // No lock spans a pull and a push. With exactly the next serial, Terraform refuses if anybody wrote in between.
  const { lineage, serial } = target.stored.state.file;
  await target.terraform.pushState(State.from({ ...state.exactFile(), lineage, serial: serial + 1 }));
  target.stored = versionOf(await target.terraform.pullState());
  if (target.stored.digest !== digest) {
    const message = `The state of ${target.name} is not what was just pushed. Somebody else may have written it since.`;
    throw new TerraformError("state-changed", message);
  }
}
