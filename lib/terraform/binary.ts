import path from "node:path";
import { isOpenTofu } from "../model/tool";
import { TerraformError } from "./errors";
import { describeFailure } from "./failure";
import { garbageCollection } from "./garbage-collection";
import { tryParseObject } from "./json-text";
import { queueInit } from "./plugin-cache";
import { type ProcessResult, runProcess } from "./process";

type Command =
  "init" | "plan" | "show" | "state pull" | "state push" | "workspace list" | "providers" | "providers schema";

/** Where and how commands run. */
export interface Context {
  /** A name on PATH, or an absolute path. */
  readonly binary: string;
  readonly directory: string;
  readonly env: NodeJS.ProcessEnv;
  readonly workspace: string | undefined;
  readonly varFiles: readonly string[];
  readonly signal: AbortSignal | undefined;
}

// TF_CLI_ARGS could otherwise make a command move or overwrite state, or make a plan with changes look like a failure.
const FORBIDDEN_FLAGS =
  /(?<=^|\s)["']?--?(reconfigure|migrate-state|force-copy|force|detailed-exitcode)(=\w+)?["']?(?=\s|$)/g;

/** Runs one command and returns its standard output. */
export async function run(context: Context, command: Command, args: string[] = [], input?: string): Promise<string> {
  // OpenTofu reads variables in every command, for the backend and for encryption.
  const varFiles = command === "plan" || isOpenTofu(context.binary) ? context.varFiles : [];
  const all = [...command.split(" "), ...varFiles.map((file) => `-var-file=${file}`), ...args];
  const start = (): Promise<ProcessResult> => execute(context, all, input);
  const { succeeded, stdout, stderr } = await (command === "init" ? queueInit(context.env, start) : start());
  if (succeeded) return stdout;

  const error = describeFailure(`${path.basename(context.binary)} ${command}`, stdout, stderr);
  if (error.kind === "failed") {
    checkVersion(context, tryParseObject((await execute(context, ["version", "-json"])).stdout)?.terraform_version);
  }
  throw error;
}

/** Plans and pulled states name the version that made them, so a run that succeeds needs no process for this. */
export function checkVersion(context: Context, version: unknown): void {
  const [name, oldest] = isOpenTofu(context.binary) ? ["OpenTofu", "1.11"] : ["Terraform", "1.7"];
  if (typeof version !== "string" || version.localeCompare(oldest, "en", { numeric: true }) >= 0) return;
  throw new TerraformError(
    "binary-too-old",
    `${name} ${version} is too old. Install ${oldest} or later, or name another program in TERRAFORM_BINARY_NAME.`,
  );
}

function execute(context: Context, args: string[], input?: string): Promise<ProcessResult> {
  const env: NodeJS.ProcessEnv = {
    ...context.env,
    ...garbageCollection(context.env),
    TF_WORKSPACE: context.workspace,
    TF_IN_AUTOMATION: "1",
    TF_INPUT: "0",
    CHECKPOINT_DISABLE: "1",
  };
  for (const name of Object.keys(env)) {
    if (name.startsWith("TF_CLI_ARGS")) env[name] = env[name]?.replace(FORBIDDEN_FLAGS, "");
  }
  return runProcess(context.binary, args, { cwd: context.directory, env, input, signal: context.signal });
}
