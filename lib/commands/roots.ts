import path from "node:path";
import { isDeepStrictEqual } from "node:util";
import { settle } from "../constructs/emitter/settle";
import { LocalModules } from "../constructs/local-modules";
import type { StackModel } from "../history/comparison";
import { History } from "../history/history";
import { NOTHING_RECORDED } from "../history/replay";
import { getMarkerContext, type MarkerContext } from "../history/versions/context";
import { uniqueBy } from "../model/collections";
import type { Configuration } from "../model/configuration";
import { binaryIn } from "../model/tool";
import { type Outcome, runInParallel, Terraform, type TerraformOptions } from "../terraform";
import { dataDirectoryOf } from "../terraform/files";
import { withOwnDataDirectories } from "../terraform/home";
import { backendIn, readSettings, requireLocalSettings, resolveBackendConfig } from "../terraform/settings";
import { getBackupDirectory } from "./approval";
import { CommandError } from "./errors";
import { type ProjectOptions, projectVarFiles } from "./project";
import { resolveRootDirectories, type RootDirectory } from "./root-directories";
import { stackFilter, type Synthesis, type SynthesizedStack, withSynthesis } from "./synthesis";

export interface Progress {
  /** What has just begun or ended. */
  readonly name: string;
  readonly state: "started" | "done" | "failed";
  readonly finished: number;
  readonly total: number;
}

/** What every command that runs Terraform takes. */
export interface TerraformCommandOptions extends ProjectOptions {
  /**
   * Files for Terraform's `-var-file`.
   * @default - none
   */
  readonly varFile?: readonly string[];
  /**
   * Files or `key=value` pairs for Terraform's `-backend-config`.
   * @default - none
   */
  readonly backendConfig?: readonly string[];
  readonly onProgress?: (progress: Progress) => void;
}

export interface DirectoryOption {
  /**
   * One or more plain Terraform root modules to work on, in place of a CDKTF app. Each is named by the shortest
   * suffix of its path that is unique among them.
   * @default - the app of `cdktf.json`
   */
  readonly dir?: string | readonly string[];
}

/** A root module that Terraform can run in: a stack, or a plain directory. */
export interface Root {
  readonly name: string;
  /** Where its configuration files are. */
  readonly directory: string;
  readonly terraform: Terraform;
  /** Worked out on first use. */
  readonly model: () => StackModel;
  readonly stack?: SynthesizedStack;
  /** Absent for a plain root module, whose markers are blocks like any other. */
  readonly getMarkers?: () => MarkerContext;
}

export interface Roots {
  /** The project's directory, the only plain root module, or `cwd` if there are several. */
  readonly directory: string;
  /** Those that the command was asked about. */
  readonly selected: readonly Root[];
  readonly all: readonly Root[];
  readonly synthesis?: Synthesis;
  /** Present if the app tracks migrations. */
  readonly history?: History;
}

type CommonSettings = Required<Pick<TerraformOptions, "varFiles" | "backendConfig" | "backupDirectories" | "env">> &
  Pick<TerraformOptions, "signal">;

/** What the flags and the project mean to Terraform. */
export function commonSettings(options: TerraformCommandOptions & DirectoryOption): CommonSettings {
  const { cwd = ".", dir = [], varFile = [], backendConfig = [], signal } = options;
  return {
    varFiles: [
      ...([dir].flat().length === 0 ? projectVarFiles(path.resolve(cwd)) : []),
      ...varFile.map((file) => path.resolve(cwd, file)),
    ],
    backendConfig: resolveBackendConfig(backendConfig, cwd),
    backupDirectories: [getBackupDirectory(path.resolve(cwd))],
    env: { ...process.env, ...options.env },
    signal,
  };
}

export async function withRoots<T>(
  options: TerraformCommandOptions & DirectoryOption,
  use: (roots: Roots) => Promise<T>,
): Promise<T> {
  const directories = resolveRootDirectories(options.cwd ?? ".", options.dir);
  if (directories.length > 0) return withPlainRoots(directories, options, use);

  const common = commonSettings(options);
  return withSynthesis(options, "full", (synthesis) => {
    const history = synthesis.tracking && new History(synthesis.tracking.directory);
    const all = synthesis.stacks.map((stack): Root => {
      const { name, directory, homeDirectory, configuration, outline } = stack;
      let settled: StackModel | undefined;
      const model = (): StackModel =>
        (settled ??= settle(configuration, outline, history?.recorded(name) ?? NOTHING_RECORDED).model);
      const getMarkers = (): MarkerContext =>
        getMarkerContext(
          outline,
          model(),
          history && { snapshot: history.tryReadSnapshot(name), recorded: history.recorded(name) },
        );
      return {
        name,
        directory,
        stack,
        model,
        getMarkers,
        terraform: Terraform.at({ ...common, directory, homeDirectory }),
      };
    });
    const wanted = stackFilter(
      options.stacks,
      all.map(({ name }) => name),
    );
    const selected = all.filter(({ name }) => wanted(name));
    if (selected.every(({ terraform }) => terraform.backendType === "local"))
      requireLocalSettings(common.backendConfig);
    return use({
      directory: synthesis.project.directory,
      selected,
      all,
      synthesis,
      history,
    });
  });
}

async function withPlainRoots<T>(
  directories: readonly RootDirectory[],
  options: TerraformCommandOptions & DirectoryOption,
  use: (roots: Roots) => Promise<T>,
): Promise<T> {
  if (options.stacks?.length)
    throw new CommandError("A plain Terraform root has no stacks. Give either --dir or stack names.");
  const common = commonSettings(options);
  if (uniqueBy(directories, ({ directory }) => dataDirectoryOf(directory, common.env)).length < directories.length) {
    throw new CommandError(
      `With TF_DATA_DIR=${common.env.TF_DATA_DIR}, several --dir roots would share one record of their backend. Unset the variable, or run the command once for each root.`,
    );
  }
  const [first, second] = directories;
  const baseDirectory = first && !second ? first.directory : path.resolve(options.cwd ?? ".");

  const useWith = (getEnv: (directory: string) => NodeJS.ProcessEnv): Promise<T> => {
    const all = directories.map(({ name, directory }): Root => {
      const configuration = readPlainRoot(directory, common.env);
      const model = (): StackModel => ({
        configuration,
        statements: configuration.statements,
        abandoned: [],
        destroyed: [],
      });
      const backupDirectories = [...common.backupDirectories, getBackupDirectory(directory)];
      const terraform = Terraform.at({ ...common, directory, backupDirectories, env: getEnv(directory) });
      return { name, directory, model, terraform };
    });
    return use({ directory: baseDirectory, selected: all, all });
  };
  // `init` would record these settings, for the user's next apply to follow, or refuse them for those of the last one.
  return common.backendConfig.length > 0 ? withOwnDataDirectories(common.env, useWith) : useWith(() => common.env);
}

/** `--plan` holds the plan of one root module, so exactly one must be selected. */
export function requireSingleRoot({ selected, synthesis }: Roots, planFile: string): void {
  if (selected.length === 1) return;
  const names = selected.map(({ name }) => name).join(", ");
  const [noun, fix] = synthesis ? ["stack", "Name it"] : ["root module", "Give only its --dir"];
  throw new CommandError(`The plan ${planFile} is of one ${noun}. ${fix}: ${names}.`);
}

function readPlainRoot(directory: string, env: NodeJS.ProcessEnv): Configuration {
  const configuration = new LocalModules(binaryIn(env)).load(directory);
  if (!configuration?.files.length) {
    throw new CommandError(
      `${directory} has no .tf or .tf.json files. For .tofu files, set TERRAFORM_BINARY_NAME to tofu.`,
    );
  }
  // The runner looks for the backend in the files of both tools, and must not find another than the tool will.
  if (!isDeepStrictEqual(backendIn(configuration.files), readSettings(directory).backend))
    throw new CommandError(`The .tf and .tofu files of ${directory} name different backends. Keep one of them.`);
  return configuration;
}

/** Runs a job for each item in parallel, and reports progress. */
export function forEachWithProgress<Item extends { readonly name: string }, Value>(
  items: readonly Item[],
  { onProgress }: TerraformCommandOptions,
  job: (item: Item) => Promise<Value>,
): Promise<Outcome<Item, Value>[]> {
  let done = 0;
  return runInParallel(items, job, {
    onStart: ({ name }) => onProgress?.({ name, state: "started", finished: done, total: items.length }),
    onFinish: ({ item, ok }, finished, total) => {
      done = finished;
      onProgress?.({ name: item.name, state: ok ? "done" : "failed", finished, total });
    },
  });
}
