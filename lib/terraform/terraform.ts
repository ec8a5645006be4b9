import fs from "node:fs";
import path from "node:path";
import { isOpenTofu } from "../model/tool";
import { checkVersion, type Context, run } from "./binary";
import { hasKind, type TerraformError, tolerate } from "./errors";
import { dataDirectoryOf, LOCK_FILE, tryReadFile } from "./files";
import { isHcp, pushThroughRemoteBackend } from "./hcp";
import { versionsIn } from "./home";
import type { LocalStateFile } from "./local-state-file";
import { type Plan, parsePlan } from "./plan";
import { tryReadJsonPlan } from "./plan-file";
import { type PlanOptions, runPlan } from "./planning";
import { openSealedState, planInSandbox, type RehearsalOptions, sealState, withSandbox } from "./sandbox";
import { parseSchemas, type ProviderSchemas } from "./schemas";
import { State } from "./state";
import { type TerraformOptions, WorkingDirectory } from "./working-directory";
import { DEFAULT_WORKSPACE } from "./workspaces";

/** One workspace of a root module. Each method runs `init` if it has to, and fails with a {@link TerraformError}. */
export class Terraform {
  /** Present if the backend is local. */
  public readonly stateFile: LocalStateFile | undefined;
  private readonly context: Context;
  private opened?: Promise<TerraformError | undefined>;

  private constructor(
    private readonly root: WorkingDirectory,
    public readonly workspace: string,
    /** Whether the user's own `init` may be enough for reading. */
    private readonly seemsReady = false,
  ) {
    this.context = { ...root.context, workspace };
    this.stateFile = root.tryGetStateFile(workspace);
  }

  /** For the workspace in TF_WORKSPACE, or else the selected one. Starts no process. Make one for each directory. */
  public static at(options: TerraformOptions): Terraform {
    const root = new WorkingDirectory(options);
    const { directory, env, workspace } = root.context;
    // Any other workspace has to be looked for first, since reading it would create it.
    const exists = workspace === DEFAULT_WORKSPACE && !isHcp(root.backend);
    const reconfigured = Boolean(options.homeDirectory ?? (options.backendConfig?.length || env.TF_CLI_ARGS_init));
    return new Terraform(root, workspace, exists && !reconfigured && fs.existsSync(dataDirectoryOf(directory, env)));
  }

  /** Another workspace. It shares this one's `init`, and is never selected or created. */
  public inWorkspace(name: string): Terraform {
    return name === this.workspace ? this : new Terraform(this.root, name);
  }

  /** Such as `local`, `s3` or `remote`; `cloud` for that block. */
  public get backendType(): string {
    return this.root.backend.type;
  }

  public get openTofu(): boolean {
    return isOpenTofu(this.context.binary);
  }

  public listWorkspaces(): Promise<string[]> {
    return this.root.listWorkspaces();
  }

  public isWorkspaceMissing(): Promise<boolean> {
    return this.open().then(
      () => false,
      (error: unknown) => tolerate("workspace-missing")(error) ?? true,
    );
  }

  public plan(options?: PlanOptions): Promise<Plan> {
    return this.guardRead(() => this.withProviders(() => runPlan(this.context, options)));
  }

  /** Reads a saved plan or its `show -json`. The JSON needs no Terraform. */
  public async readPlanFile(file: string): Promise<Plan> {
    const show = (): Promise<string> => run(this.context, "show", ["-json", path.resolve(file)]);
    return tryReadJsonPlan(file) ?? parsePlan(await this.withProviders(show), file);
  }

  /** Works when the providers cannot decode the state, and when they cannot be installed. */
  public async pullState(): Promise<State> {
    const pull = (): Promise<string> => run(this.context, "state pull");
    const state = State.parse(
      await this.guardRead(async () => (await this.tryWithoutInit(pull)) ?? this.open().then(pull)),
    );
    if (state.exists) checkVersion(this.context, state.file.terraform_version);
    return state;
  }

  public async providerSchemas(): Promise<ProviderSchemas> {
    const read = async (context: Context): Promise<ProviderSchemas> =>
      parseSchemas(await run(context, "providers schema", ["-json"]));
    try {
      const readHere = (): Promise<ProviderSchemas> => read(this.context);
      return (await this.tryWithoutInit(readHere)) ?? (await this.withProviders(readHere));
    } catch (error) {
      if (!hasKind(error, "provider-unavailable")) throw error;
      // The state may name a provider that is gone. Those of the configuration can still be asked.
      return withSandbox(this.context, undefined, read);
    }
  }

  /** The versions that `init` has chosen, by source. Nothing if it could not install them. */
  public async tryReadProviderVersions(): Promise<Map<string, string> | undefined> {
    if (await this.open()) return undefined;
    return versionsIn(tryReadFile(path.join(this.context.directory, LOCK_FILE)) ?? "");
  }

  /** The provider sources of the configuration, with those of all its modules. None need be installed. */
  public async requiredProviders(): Promise<string[]> {
    await this.open();
    const [tree = ""] = (await run(this.context, "providers", ["-no-color"])).split("Providers required by state:");
    return tree.match(/(?<=provider\[)[^\]]+/g) ?? [];
  }

  /** Plans as if the workspace held this state. The real backend is neither read nor written. */
  public async rehearse(state: State, options?: RehearsalOptions): Promise<Plan> {
    await this.open();
    return planInSandbox(this.context, { text: state.text, encrypt: this.root.encrypted }, options);
  }

  /** Use `StateWrite`. Never forced, and never interrupted once it has begun. */
  public async pushState(state: State): Promise<void> {
    await this.open();
    const context = { ...this.context, signal: undefined };
    const push = (): Promise<string> => run(context, "state push", ["-"], state.text);
    try {
      await (this.stateFile?.guardPush(push) ?? push());
    } catch (error) {
      const { backend, encrypted } = this.root;
      // The detour has none of the configuration, so it would not encrypt.
      if (backend.type !== "cloud" || encrypted || !hasKind(error, "state-undecodable", "init-needed")) throw error;
      await pushThroughRemoteBackend(context, backend, state.text);
    }
  }

  /** The state as it may lie on disk: encrypted, if the configuration encrypts state. */
  public async seal(state: State): Promise<string> {
    await this.open();
    return this.root.encrypted && state.exists ? sealState(this.context, state.text) : state.text;
  }

  /** Undoes {@link seal}. */
  public async unseal(text: string): Promise<State> {
    await this.open();
    return State.parse(this.root.encrypted && text !== "" ? await openSealedState(this.context, text) : text);
  }

  private open(): Promise<TerraformError | undefined> {
    return (this.opened ??= this.root.open(this.workspace));
  }

  private guardRead<T>(read: () => Promise<T>): Promise<T> {
    return this.stateFile?.guardRead(read) ?? read();
  }

  /** `init` reads the whole state too, which doubles the time of a read. Terraform fails if it was needed. */
  private async tryWithoutInit<T>(read: () => Promise<T>): Promise<T | undefined> {
    if (!this.seemsReady || this.opened) return undefined;
    return read().catch((error: unknown) => {
      if (hasKind(error, "interrupted", "too-large")) throw error;
      return undefined;
    });
  }

  private async withProviders<T>(work: () => Promise<T>): Promise<T> {
    // The first `init` may have read another workspace's state, which can name other providers.
    if (!(await this.open())) {
      try {
        return await work();
      } catch (error) {
        if (!hasKind(error, "init-needed")) throw error;
      }
    }
    await this.root.init(this.workspace);
    return work();
  }
}
