import { run } from "./binary";
import { hasKind } from "./errors";
import { dataDirectoryOf } from "./files";
import { isHcp, onlyWorkspace } from "./hcp";
import { adoptLockFile } from "./home";
import type { LocalStateFile } from "./local-state-file";
import type { Plan } from "./plan";
import { planInSandbox, type RehearsalOptions, sealState } from "./sandbox";
import { State } from "./state";
import { Terraform } from "./terraform";
import { type TerraformOptions, WorkingDirectory } from "./working-directory";
import { DEFAULT_WORKSPACE } from "./workspaces";

/** What a write needs of a workspace. */
export type StateStore = Pick<Terraform, "workspace" | "stateFile" | "pullState" | "pushState" | "rehearse" | "seal">;

/** A workspace that may not exist yet. It then reads as empty, and only a push creates it. */
export class PossibleWorkspace implements StateStore {
  public readonly workspace: string;
  public readonly stateFile: LocalStateFile | undefined;
  /** Known after the first pull. */
  public missing = false;
  private readonly root: WorkingDirectory;
  private terraform: Terraform;

  /** @param options name a synth of our own, with its `homeDirectory` */
  public constructor(private readonly options: TerraformOptions & { readonly homeDirectory: string }) {
    this.root = new WorkingDirectory(options);
    this.terraform = Terraform.at(options);
    this.workspace = this.terraform.workspace;
    this.stateFile = this.terraform.stateFile;
  }

  /** Whether the backend names its only workspace, so that none can be selected. */
  public get isFixed(): boolean {
    return onlyWorkspace(this.root.backend) !== undefined;
  }

  public async pullState(): Promise<State> {
    try {
      if (!this.missing) return await this.terraform.pullState();
    } catch (error) {
      if (!hasKind(error, "workspace-missing") || !this.canCreate()) throw error;
      this.missing = true;
    }
    return State.parse("");
  }

  public async pushState(state: State): Promise<void> {
    if (this.missing) {
      const { backend, context } = this.root;
      // HCP Terraform creates a workspace in `init`, and the other backends when its state is first used.
      await this.root.init(!isHcp(backend) ? DEFAULT_WORKSPACE : this.isFixed ? undefined : this.workspace);
      const push = (): Promise<string> => run({ ...context, signal: undefined }, "state push", ["-"], state.text);
      await (this.stateFile?.guardPush(push) ?? push());
      this.terraform = Terraform.at(this.options);
      this.missing = false;
    } else await this.terraform.pushState(state);
  }

  public async rehearse(state: State, options?: RehearsalOptions): Promise<Plan> {
    if (!this.missing) return this.terraform.rehearse(state, options);
    const { context, backend, encrypted } = this.root;
    // Other backends have had their `init` by now.
    if (isHcp(backend)) {
      const { homeDirectory: directory, env = process.env } = this.options;
      adoptLockFile({ directory, dataDirectory: dataDirectoryOf(directory, env) }, context.directory);
      await run({ ...context, workspace: undefined }, "init", ["-input=false", "-no-color", "-backend=false"]);
    }
    return planInSandbox(context, { text: state.text, encrypt: encrypted }, options);
  }

  public seal(state: State): Promise<string> {
    if (!this.missing) return this.terraform.seal(state);
    return this.root.encrypted && state.exists ? sealState(this.root.context, state.text) : Promise.resolve(state.text);
  }

  private canCreate(): boolean {
    const { backend } = this.root;
    const only = onlyWorkspace(backend);
    return only === undefined ? this.workspace !== DEFAULT_WORKSPACE : only === this.workspace;
  }
}
