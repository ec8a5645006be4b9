import { spawnSync } from "node:child_process";
import * as path from "node:path";

export const checkout = path.resolve(__dirname, "..", "..");

export interface Outcome {
  readonly status: number | null;
  readonly stdout: string;
  /** Standard output, then standard error. */
  readonly output: string;
}

/** Runs a command as from a user's terminal: without the variables of the `npm test` that may be running. */
export function attempt(cwd: string, [command, ...args]: [string, ...string[]], env: NodeJS.ProcessEnv = {}): Outcome {
  const inherited = Object.entries(process.env).filter(
    ([name]) => !/^(npm_(?!config_)|npm_config_(local_)?prefix$|JEST_|NODE_ENV$|FORCE_COLOR$)/.test(name),
  );
  const { status, stdout, stderr, error } = spawnSync(command, args, {
    cwd,
    env: { ...Object.fromEntries(inherited), npm_config_update_notifier: "false", ...env },
    encoding: "utf8",
    timeout: 600_000,
  });
  if (error) throw error;
  return { status, stdout, output: stdout + stderr };
}

/** Like {@link attempt}, but returns standard output and throws when the command fails. */
export function run(cwd: string, command: [string, ...string[]], env?: NodeJS.ProcessEnv): string {
  const { status, stdout, output } = attempt(cwd, command, env);
  if (status !== 0) throw new Error(`${command.join(" ")} exited with ${status}:\n${output}`);
  return stdout;
}
