import fs from "node:fs";
import path from "node:path";
import { JsonFile } from "../history/json-file";
import { isObject, type JsonObject } from "../model/json";
import { CommandError } from "./errors";

/** What every command on a CDKTF app takes. */
export interface ProjectOptions {
  /**
   * The directory that holds `cdktf.json`.
   * @default - the current directory
   */
  readonly cwd?: string;
  /**
   * The stacks to work on.
   * @default - all
   */
  readonly stacks?: readonly string[];
  /**
   * The command that synthesizes the app.
   * @default - `app` in `cdktf.json`
   */
  readonly app?: string;
  /**
   * Variables to set for the app and for Terraform.
   * @default - none beyond those of this process
   */
  readonly env?: Readonly<Record<string, string>>;
  /** Ends the programs that the command has started, and cleans up. */
  readonly signal?: AbortSignal;
}

export interface Project {
  readonly directory: string;
  readonly app: string;
  /** Where `cdktf synth` writes. */
  readonly output: string;
  readonly context: JsonObject;
  readonly env: NodeJS.ProcessEnv;
}

/** Reads `cdktf.json` as the cdktf command does. */
export function readProject({ cwd = ".", app, env: added }: ProjectOptions): Project {
  const env = { ...process.env, ...added };
  const directory = path.resolve(cwd);
  const name = path.join(directory, "cdktf.json");
  if (!fs.existsSync(name))
    throw new CommandError(`There is no cdktf.json in ${directory}. Run this in the project's directory.`);
  const file: JsonFile = new JsonFile(name);
  const { root } = file;
  const command = app ?? root.app;
  if (typeof command !== "string" || command.trim() === "") {
    file.fail(["app"], "It does not say how to run the app.", 'Add, for example, "app": "npx ts-node main.ts".');
  }
  const modules = file.list(root.terraformModules ?? [], ["terraformModules"]);
  const cdktfRelativeModules = modules.filter((module) =>
    /^\.\.?\//.test(String(isObject(module) ? module.source : module)),
  );
  // The cdktf command lets the file's context beat the shell's. One that is given for this run is meant to count.
  const context =
    root.context === undefined
      ? contextIn(env)
      : { ...file.object(root.context, ["context"]), ...contextIn(added ?? {}) };
  return {
    directory,
    app: command,
    output: path.resolve(directory, file.string(root.output ?? "cdktf.out", ["output"])),
    context: { ...context, cdktfRelativeModules },
    env,
  };
}

/** The variable files beside `cdktf.json` that `cdktf deploy` passes to Terraform unasked, in its order. */
export function projectVarFiles(directory: string): string[] {
  const names = fs.existsSync(directory) ? fs.readdirSync(directory).sort() : [];
  return [/^terraform\.tfvars(\.json)?$/, /^[^.].*\.auto\.tfvars$/, /^[^.].*\.auto\.tfvars\.json$/]
    .flatMap((pattern) => names.filter((name) => pattern.test(name)))
    .map((name) => path.join(directory, name));
}

function contextIn(env: NodeJS.ProcessEnv): JsonObject {
  try {
    return JSON.parse(env.CDKTF_CONTEXT_JSON || "{}") as JsonObject;
  } catch {
    throw new CommandError("The variable CDKTF_CONTEXT_JSON is not valid JSON. Correct it, or unset it.");
  }
}
