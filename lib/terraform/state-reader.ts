import { LocalBackend } from "./local-backend";
import type { State } from "./state";
import { Terraform } from "./terraform";
import { type TerraformOptions, WorkingDirectory } from "./working-directory";

/** Reads the states of a root module's workspaces with the fewest processes, and installs no provider. */
export class StateReader {
  /** The one in TF_WORKSPACE, or else the selected one. */
  public readonly workspace: string;
  public readonly backendType: string;
  private readonly terraform: Terraform;
  private readonly local: LocalBackend | undefined;

  /** @param options name a directory of our own, with its `homeDirectory` */
  public constructor(options: TerraformOptions & { readonly homeDirectory: string }) {
    this.terraform = Terraform.at({ ...options, withoutProviders: true });
    this.workspace = this.terraform.workspace;
    this.backendType = this.terraform.backendType;
    this.local = LocalBackend.tryOpen(new WorkingDirectory(options), options.homeDirectory);
  }

  public async listWorkspaces(): Promise<string[]> {
    return this.local?.tryListWorkspaces() ?? this.terraform.listWorkspaces();
  }

  public async pullState(workspace: string): Promise<State> {
    return (await this.local?.tryPullState(workspace)) ?? this.terraform.inWorkspace(workspace).pullState();
  }
}
