import fs from "node:fs";
import path from "node:path";
import pLimit from "p-limit";
import { binaryIn, isOpenTofu } from "../model/tool";
import { type Context, run } from "./binary";
import { hasKind, TerraformError } from "./errors";
import { DATA_DIRECTORY, dataDirectoryOf } from "./files";
import { isHcp, onlyWorkspace, requireHcpWorkspace } from "./hcp";
import { adoptBackend, adoptLockFile, automaticVarFiles, type Home } from "./home";
import { LocalStateFile } from "./local-state-file";
import {
  type Backend,
  backendRecordIn,
  getLocalStatePath,
  isBackendFile,
  localPathsOf,
  readBackendConfig,
  readRecordedConfig,
  readSettings,
  resolveBackendConfig,
} from "./settings";
import { DEFAULT_WORKSPACE, listWorkspaces, missingWorkspace, readSelectedWorkspace } from "./workspaces";

/** Relative paths start at the current directory. */
export interface TerraformOptions {
  /** The root module. */
  readonly directory: string;
  /**
   * The user's ordinary stack directory, when `directory` is a synth of our own. Its lock file, selected workspace,
   * recorded backend settings, automatic variable files and local state are used. It need not exist.
   * @default `directory` is the user's
   */
  readonly homeDirectory?: string;
  /** @default none */
  readonly varFiles?: readonly string[];
  /**
   * Each is `key=value` or a file.
   * @default those of the last `init`
   */
  readonly backendConfig?: readonly string[];
  /**
   * Whether the backend settings of the last `init` stand in for a missing `backendConfig`.
   * @default true
   */
  readonly reuseLastInit?: boolean;
  /**
   * Installs no provider, for a directory from which only state is read.
   * @default false
   */
  readonly withoutProviders?: boolean;
  /**
   * Where to look for the backup of a local state that is truncated.
   * @default none
   */
  readonly backupDirectories?: readonly string[];
  /**
   * Gives TERRAFORM_BINARY_NAME and TF_WORKSPACE, and is Terraform's whole environment.
   * @default process.env
   */
  readonly env?: NodeJS.ProcessEnv;
  /**
   * Interrupts Terraform and waits for it to unlock.
   * @default commands run to their end
   */
  readonly signal?: AbortSignal;
}

/** What the workspaces of one root module share: its settings and its `init`. */
export class WorkingDirectory {
  /** For the selected workspace. */
  public readonly context: Context & { readonly workspace: string };
  public readonly backend: Backend;
  public readonly encrypted: boolean;
  public readonly requiredVersions: readonly unknown[];

  private readonly home: Home | undefined;
  private readonly backendConfig: string[];
  private readonly backupDirectories: readonly string[];
  private readonly reusesLastInit: boolean;
  private readonly withoutProviders: boolean;
  private readonly oneAtATime = pLimit(1);
  private initArguments?: string[];
  private initialized?: Promise<TerraformError | undefined>;
  private workspaces?: Promise<string[]>;

  public constructor({ env = process.env, ...options }: TerraformOptions) {
    const directory = path.resolve(options.directory);
    if (!fs.statSync(directory, { throwIfNoEntry: false })?.isDirectory()) {
      throw new TerraformError("unreadable", `${directory} is not a directory.`);
    }
    const home = path.resolve(options.homeDirectory ?? directory);
    const dataDirectory = dataDirectoryOf(home, env);
    this.home = home === directory ? undefined : { directory: home, dataDirectory };
    this.backendConfig = resolveBackendConfig(options.backendConfig ?? [], ".");
    this.backupDirectories = options.backupDirectories ?? [];

    const { backend, encrypted, requiredVersions } = readSettings(directory);
    this.requiredVersions = requiredVersions;
    // `cloud` takes no settings from `init`.
    this.reusesLastInit =
      options.reuseLastInit !== false && this.backendConfig.length === 0 && backend.type !== "cloud";
    this.withoutProviders = options.withoutProviders ?? false;
    const recorded = this.reusesLastInit ? readRecordedConfig(dataDirectory, backend.type) : {};
    this.backend = {
      ...backend,
      config: { ...recorded, ...backend.config, ...readBackendConfig(this.backendConfig) },
    };

    const binary = binaryIn(env);
    const varFiles = [...(this.home ? automaticVarFiles(this.home) : []), ...(options.varFiles ?? [])];
    this.context = {
      binary: path.basename(binary) === binary ? binary : path.resolve(binary),
      directory,
      env: this.home ? { ...env, TF_DATA_DIR: DATA_DIRECTORY } : env,
      workspace: env.TF_WORKSPACE || (onlyWorkspace(this.backend) ?? readSelectedWorkspace(dataDirectory)),
      varFiles: varFiles.map((file) => path.resolve(file)),
      signal: options.signal,
    };
    this.encrypted = isOpenTofu(binary) && (encrypted || Boolean(env.TF_ENCRYPTION));
  }

  /**
   * Initializes once, and checks that the workspace exists: most commands would create it and read it as empty.
   * Returns the error of an `init` that set up the backend but could not install the providers.
   */
  public async open(workspace: string): Promise<TerraformError | undefined> {
    const only = onlyWorkspace(this.backend);
    if (only !== undefined && workspace !== only) throw missingWorkspace(workspace, [only]);
    const hcp = isHcp(this.backend);
    const exists = only !== undefined || (!hcp && workspace === DEFAULT_WORKSPACE);
    if (hcp && !this.initialized) {
      if (!exists && workspace === DEFAULT_WORKSPACE) await this.requireListed(workspace);
      await requireHcpWorkspace({ ...this.context, workspace }, this.backend);
    }
    // Given a missing workspace, `init` can create it. Given none, it selects the only one, as the user's own would.
    const failure = await this.initOnce(!hcp ? DEFAULT_WORKSPACE : only === undefined ? workspace : undefined);
    if (!exists) await this.requireListed(workspace);
    return failure;
  }

  /** Absent unless the backend is local. */
  public tryGetStateFile(workspace: string): LocalStateFile | undefined {
    if (this.backend.type !== "local") return undefined;
    const paths = localPathsOf(this.backend, (this.home ?? this.context).directory);
    return new LocalStateFile(getLocalStatePath(paths, workspace), this.backupDirectories);
  }

  public listWorkspaces(): Promise<string[]> {
    return (this.workspaces ??= this.findWorkspaces());
  }

  /** Runs `init`, which also installs the providers that only this workspace's state still names. */
  public init(workspace: string | undefined): Promise<void> {
    const context = { ...this.context, workspace };
    return this.oneAtATime(async () => {
      const args = (this.initArguments ??= this.prepare());
      try {
        await run(context, "init", args);
      } catch (error) {
        // As `cdktf deploy` does when the code has outgrown the lock file. Only our copy of that file changes.
        const outgrown = hasKind(error, "provider-unavailable") && /init\s+-upgrade/.test(error.rawOutput);
        if (!outgrown || !this.home || this.withoutProviders) throw this.withAdvice(error);
        await run(context, "init", [...args, "-upgrade"]);
      }
    });
  }

  private initOnce(workspace: string | undefined): Promise<TerraformError | undefined> {
    return (this.initialized ??= this.init(workspace).then(
      () => undefined,
      (error: unknown) => {
        if (hasKind(error, "provider-unavailable") && this.hasBackend()) return error;
        throw error;
      },
    ));
  }

  // Newer versions install the configuration's providers first, so a failed `init` may not have reached the backend.
  private hasBackend(): boolean {
    const { home, context, backend, backendConfig } = this;
    if (!home && backendConfig.length > 0) return false;
    const implicit = !home && backend.type === "local" && Object.keys(backend.config).length === 0;
    return implicit || fs.existsSync(backendRecordIn(dataDirectoryOf(context.directory, context.env)));
  }

  private prepare(): string[] {
    const { home, context, backend, backendConfig } = this;
    if (home) adoptBackend(home, context.directory, backend, this.reusesLastInit);
    if (home && !this.withoutProviders) adoptLockFile(home, context.directory);
    // A local backend's settings are in the override that adopting it writes.
    const entries = home && backend.type === "local" ? [] : backendConfig;
    return [
      "-input=false",
      "-no-color",
      // `init` would otherwise download the providers that the state names.
      ...(this.withoutProviders ? [`-plugin-dir=${context.directory}`] : []),
      // Terraform takes a path for a pair if a directory on it has "=" in its name.
      ...entries.map(
        (entry) =>
          `-backend-config=${isBackendFile(entry) ? path.relative(fs.realpathSync(context.directory), entry) : entry}`,
      ),
    ];
  }

  private withAdvice(error: unknown): unknown {
    if (!hasKind(error, "init-needed")) return error;
    const { directory } = this.home ?? this.context;
    const advice = `Run init in ${directory} yourself, since it may have to move state.`;
    return new TerraformError(error.kind, `${error.message}\n${advice}`, error.problems, error.rawOutput);
  }

  private async findWorkspaces(): Promise<string[]> {
    const only = onlyWorkspace(this.backend);
    if (only !== undefined) return [only];
    if (!isHcp(this.backend)) {
      await this.initOnce(DEFAULT_WORKSPACE);
      return listWorkspaces({ ...this.context, workspace: DEFAULT_WORKSPACE });
    }
    await (this.initialized ?? this.initForListing());
    return listWorkspaces({ ...this.context, workspace: undefined });
  }

  // Tags and prefixes have no default workspace. With several to choose from, `remote` fails yet records the backend.
  private async initForListing(): Promise<unknown> {
    const { workspace } = this.context;
    if (workspace !== DEFAULT_WORKSPACE) {
      await requireHcpWorkspace(this.context, this.backend);
      return this.initOnce(workspace);
    }
    return this.init(undefined).catch((error: unknown) => {
      if (!hasKind(error, "workspace-missing")) throw error;
      if (this.backend.type === "remote") return;
      const message = "No workspace is selected. Set TF_WORKSPACE to any one that has the tags of the cloud block.";
      throw new TerraformError(error.kind, message, error.problems, error.rawOutput);
    });
  }

  private async requireListed(workspace: string): Promise<void> {
    const existing = await this.listWorkspaces();
    if (!existing.includes(workspace)) throw missingWorkspace(workspace, existing);
  }
}
