// A local backend is a few files. Knowing where they lie spares an `init` and a `workspace list` for each stack.
import fs from "node:fs";
import path from "node:path";
import { checkVersion, type Context, run } from "./binary";
import { hasKind } from "./errors";
import { writePrivateFile } from "./files";
import { getLocalStatePath, LOCAL_SETTINGS, type LocalPaths, localPathsOf, STATE_FILE } from "./settings";
import { State } from "./state";
import type { WorkingDirectory } from "./working-directory";
import { DEFAULT_WORKSPACE } from "./workspaces";

/** Each method gives nothing where it is not sure, and leaves the answer, or the error, to an initialized backend. */
export class LocalBackend {
  private constructor(
    private readonly root: WorkingDirectory,
    private readonly paths: LocalPaths,
  ) {}

  /** @param root a directory of our own */
  public static tryOpen(root: WorkingDirectory, homeDirectory: string): LocalBackend | undefined {
    const { backend, encrypted, context } = root;
    // Few Windows users may make a link to a file.
    if (backend.type !== "local" || encrypted || process.platform === "win32") return undefined;
    const isPlain = ([name, value]: [string, unknown]): boolean =>
      LOCAL_SETTINGS.includes(name) && (value === null || (typeof value === "string" && !/[$%]\{/.test(value)));
    const isRedirected = [context.env.TF_CLI_ARGS, context.env.TF_CLI_ARGS_init].join().includes("-backend");
    if (isRedirected || !Object.entries(backend.config).every(isPlain)) return undefined;
    return new LocalBackend(root, localPathsOf(backend, homeDirectory));
  }

  /** In Terraform's order. */
  public tryListWorkspaces(): string[] | undefined {
    try {
      const entries = fs.readdirSync(this.paths.workspaces, { withFileTypes: true });
      const names = entries.filter((entry) => entry.isDirectory()).map(({ name }) => name);
      return names.every((name) => /^[\w.-]+$/.test(name)) ? [DEFAULT_WORKSPACE, ...names.sort()] : undefined;
    } catch (error) {
      return (error as NodeJS.ErrnoException).code === "ENOENT" ? [DEFAULT_WORKSPACE] : undefined;
    }
  }

  /** Terraform still reads and checks the file: as that of a root module without a backend, which needs no `init`. */
  public async tryPullState(workspace: string): Promise<State | undefined> {
    if (workspace !== DEFAULT_WORKSPACE && !this.tryListWorkspaces()?.includes(workspace)) return undefined;
    const file = getLocalStatePath(this.paths, workspace);
    // Inside the root, so that a version manager finds the same settings above it.
    const directory = fs.mkdtempSync(path.join(this.root.context.directory, "state-"));
    const terraform = this.root.requiredVersions.map((required_version) => ({ required_version }));
    writePrivateFile(path.join(directory, "main.tf.json"), JSON.stringify({ terraform }));
    const context: Context = { ...this.root.context, directory, workspace: DEFAULT_WORKSPACE };
    try {
      fs.symlinkSync(file, path.join(directory, STATE_FILE));
      const state = State.parse(await run(context, "state pull"));
      if (state.exists) checkVersion(context, state.file.terraform_version);
      // A file that reads as no state may be truncated.
      return state.exists || !fs.existsSync(file) ? state : undefined;
    } catch (error) {
      if (hasKind(error, "interrupted", "too-large")) throw error;
      return undefined;
    }
  }
}
