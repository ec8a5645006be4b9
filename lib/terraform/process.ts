import type { ChildProcess } from "node:child_process";
import { spawn } from "cross-spawn";
import { TerraformError } from "./errors";
import { killIfStuck } from "./interrupt";
import { MAX_BYTES, tooLarge } from "./json-text";
import { onExit } from "./on-exit";

export interface ProcessOptions {
  readonly cwd: string;
  readonly env: NodeJS.ProcessEnv;
  readonly input?: string;
  readonly signal?: AbortSignal;
}

export interface ProcessResult {
  readonly succeeded: boolean;
  readonly stdout: string;
  readonly stderr: string;
}

// There a signal kills outright, and the console delivers Ctrl-C to the child by itself.
const WINDOWS = process.platform === "win32";

function throwIfInterrupted(signal: AbortSignal | undefined): void {
  if (signal?.aborted) throw new TerraformError("interrupted", "Interrupted.");
}

/** Runs a process to its end. When told to stop, it sends one SIGINT and waits, so that Terraform can unlock. */
export async function runProcess(binary: string, args: string[], options: ProcessOptions): Promise<ProcessResult> {
  const { cwd, env, input, signal } = options;
  throwIfInterrupted(signal);
  // In our process group it would get the terminal's SIGINT as well, and a second one ends it with the lock held.
  const child = spawn(binary, args, { cwd, env, detached: !WINDOWS });
  let spare: (() => void) | undefined;
  const interrupt = (): void => {
    if (spare) return;
    if (!WINDOWS) signalGroup(child, "SIGINT");
    spare = killIfStuck(() => (WINDOWS ? child.kill() : signalGroup(child, "SIGKILL")));
  };

  const [stdout, stderr]: [Buffer[], Buffer[]] = [[], []];
  let size = 0;
  const collectInto = (chunks: Buffer[]) => (chunk: Buffer) => {
    size += chunk.length;
    if (size > MAX_BYTES) interrupt();
    else chunks.push(chunk);
  };
  child.stdout?.on("data", collectInto(stdout));
  child.stderr?.on("data", collectInto(stderr));
  // A child that stops reading reports that through its exit code.
  child.stdin?.on("error", () => undefined).end(input);

  signal?.addEventListener("abort", interrupt);
  const cancel = onExit(interrupt);
  const code = await new Promise<number | null>((resolve, reject) => {
    child.once("close", resolve).once("error", (error: NodeJS.ErrnoException) => {
      const fix = "Install Terraform or OpenTofu, or name the program in TERRAFORM_BINARY_NAME.";
      reject(new TerraformError("binary-missing", `Cannot run ${binary} (${error.code}). ${fix}`));
    });
  }).finally(() => {
    signal?.removeEventListener("abort", interrupt);
    cancel();
    spare?.();
  });

  throwIfInterrupted(signal);
  if (size > MAX_BYTES) throw tooLarge(`The output of ${binary} ${args[0]}`);
  return { succeeded: code === 0, stdout: drain(stdout), stderr: drain(stderr) };
}

/** The binary may be a version manager's script, which would not pass a signal on to Terraform. */
function signalGroup({ pid }: ChildProcess, signal: NodeJS.Signals): void {
  try {
    if (pid !== undefined) process.kill(-pid, signal);
  } catch {
    // It has ended already.
  }
}

function drain(chunks: Buffer[]): string {
  return Buffer.concat(chunks.splice(0)).toString();
}
