// A sandbox is the same configuration with a local backend in a private directory.
import fs from "node:fs";
import path from "node:path";
import { templateToJson } from "../model/hcl/template";
import type { JsonObject } from "../model/json";
import { type Context, run } from "./binary";
import { hasKind, tolerate } from "./errors";
import {
  DATA_DIRECTORY,
  dataDirectoryOf,
  LOCK_FILE,
  tryReadFile,
  withPrivateDirectory,
  writePrivateFile,
} from "./files";
import { link, mirrorDirectory } from "./mirror";
import type { Plan } from "./plan";
import { type PlanOptions, runPlan } from "./planning";
import { BACKEND_OVERRIDE, localBackendOverride } from "./settings";
import { State } from "./state";
import { DEFAULT_WORKSPACE } from "./workspaces";

interface Sandbox extends Context {
  readonly stateFile: string;
  /** Where the real directory has its providers. */
  readonly pluginDirectory: string;
}

export interface Seed {
  /** A state in clear. */
  readonly text: string;
  readonly encrypt: boolean;
}

export interface RehearsalOptions extends PlanOptions {
  /**
   * The outputs that `terraform_remote_state` blocks of the root module read in place of the real ones, by their names.
   * @default all read their backends
   */
  readonly remoteOutputs?: ReadonlyMap<string, JsonObject>;
}

/** Plans as if the workspace held the seed. */
export function planInSandbox(real: Context, seed: Seed, options: RehearsalOptions = {}): Promise<Plan> {
  const { remoteOutputs = new Map<string, JsonObject>() } = options;
  return withSandbox(real, seed, async (sandbox) => {
    if (remoteOutputs.size === 0) return runPlan(sandbox, options);
    await redirectReaders(sandbox, remoteOutputs, (text) => text);
    try {
      return await runPlan(sandbox, options);
    } catch (error) {
      // OpenTofu may have been told that the states it reads are encrypted too.
      if (!seed.encrypt || !hasKind(error, "failed") || !/unencrypted/.test(error.rawOutput)) throw error;
      await redirectReaders(sandbox, remoteOutputs, (text) => sealState(real, text));
      return runPlan(sandbox, options);
    }
  });
}

async function redirectReaders(
  { directory }: Context,
  remoteOutputs: ReadonlyMap<string, JsonObject>,
  seal: (text: string) => string | Promise<string>,
): Promise<void> {
  const readers: JsonObject = {};
  for (const [name, outputs] of remoteOutputs) {
    const file = path.join(directory, DATA_DIRECTORY, `${name}.json`);
    // OpenTofu tells a state in clear by this field.
    const state = State.from({ ...State.parse("").file, terraform_version: "1.7.0", outputs });
    writePrivateFile(file, await seal(state.text));
    readers[name] = { backend: "local", workspace: DEFAULT_WORKSPACE, config: { path: templateToJson([file]) } };
  }
  const override = JSON.stringify({ data: { terraform_remote_state: readers } });
  writePrivateFile(path.join(directory, `~${BACKEND_OVERRIDE}`), override);
}

/** Lends an initialized sandbox. The real directory has had its `init`. */
export function withSandbox<T>(
  real: Context,
  seed: Seed | undefined,
  use: (sandbox: Context) => Promise<T>,
): Promise<T> {
  return withPrivateDirectory(async (root) => {
    const sandbox = createSandbox(real, root);
    if (seed?.encrypt) await pushInto(sandbox, seed.text);
    else if (seed) writePrivateFile(sandbox.stateFile, seed.text);
    await initWithProviders(sandbox);
    return use(sandbox);
  });
}

/** Has OpenTofu encrypt a state with the configuration's own key. */
export function sealState(real: Context, text: string): Promise<string> {
  return withPrivateDirectory(async (root) => {
    const sandbox = createSandbox(real, root);
    await pushInto(sandbox, text);
    return fs.readFileSync(sandbox.stateFile, "utf8");
  });
}

export function openSealedState(real: Context, text: string): Promise<string> {
  return withPrivateDirectory(async (root) => {
    const sandbox = createSandbox(real, root);
    writePrivateFile(sandbox.stateFile, text);
    await initOffline(sandbox).catch(tolerate("provider-unavailable"));
    return run(sandbox, "state pull");
  });
}

function createSandbox(real: Context, root: string): Sandbox {
  // `init` would offer to migrate a state that it finds beside the configuration.
  const isOmitted = (name: string): boolean =>
    [DATA_DIRECTORY, LOCK_FILE, BACKEND_OVERRIDE].includes(name) || name.startsWith("terraform.tfstate");
  const directory = mirrorDirectory(real.directory, path.join(root, "tree"), isOmitted);
  const lock = tryReadFile(path.join(real.directory, LOCK_FILE));
  if (lock !== undefined) writePrivateFile(path.join(directory, LOCK_FILE), lock);

  const realData = dataDirectoryOf(real.directory, real.env);
  const modules = path.join(realData, "modules");
  fs.mkdirSync(path.join(directory, DATA_DIRECTORY, "modules"), { recursive: true });
  for (const name of fs.existsSync(modules) ? fs.readdirSync(modules) : []) {
    // `init` rewrites the list of modules, and must not reach the real one.
    (name === "modules.json" ? fs.copyFileSync : link)(
      path.join(modules, name),
      path.join(directory, DATA_DIRECTORY, "modules", name),
    );
  }

  const { workspace = DEFAULT_WORKSPACE } = real;
  const [defaultState, workspaces] = [path.join(root, "default.tfstate"), path.join(root, "workspaces")];
  const stateFile =
    workspace === DEFAULT_WORKSPACE ? defaultState : path.join(workspaces, workspace, "terraform.tfstate");
  fs.mkdirSync(path.dirname(stateFile), { recursive: true });
  writePrivateFile(path.join(directory, BACKEND_OVERRIDE), localBackendOverride(defaultState, workspaces));

  const providers = path.join(realData, "providers");
  const env = { ...real.env, TF_DATA_DIR: DATA_DIRECTORY, TF_CLI_ARGS_init: undefined };
  return { ...real, directory, env, stateFile, pluginDirectory: fs.existsSync(providers) ? providers : workspaces };
}

async function pushInto(sandbox: Sandbox, text: string): Promise<void> {
  await initOffline(sandbox).catch(tolerate("provider-unavailable"));
  await run(sandbox, "state push", ["-"], text);
}

function initOffline(sandbox: Sandbox): Promise<string> {
  fs.mkdirSync(sandbox.pluginDirectory, { recursive: true });
  return run(sandbox, "init", ["-input=false", "-no-color", "-get=false", `-plugin-dir=${sandbox.pluginDirectory}`]);
}

async function initWithProviders(sandbox: Sandbox): Promise<void> {
  try {
    await initOffline(sandbox);
  } catch (error) {
    if (!hasKind(error, "provider-unavailable")) throw error;
    await run(sandbox, "init", ["-input=false", "-no-color", "-get=false"]);
  }
}
