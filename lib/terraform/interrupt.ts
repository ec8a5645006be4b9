import { setMaxListeners } from "node:events";

const SIGNALS = ["SIGINT", "SIGTERM", "SIGHUP"] as const;
/** `npx` passes on a Ctrl-C that the terminal has delivered already, so one that follows at once is the same one. */
const ECHO_MS = 2000;
const GRACE_MS = 60_000;

// The command line and the commands are separate bundles, and have to share this.
const STOPPING = Symbol.for("cdktf-migrate/stopping");
const stopping = ((process as { [STOPPING]?: Set<() => void> })[STOPPING] ??= new Set());

/** Kills a process that was told to stop and hangs, unless the returned function is called first. */
export function killIfStuck(kill: () => void): () => void {
  const timer = setTimeout(kill, GRACE_MS).unref();
  stopping.add(kill);
  return () => {
    clearTimeout(timer);
    stopping.delete(kill);
  };
}

/** Turns Ctrl-C into an abort while `work` runs. Without this Node dies at once, and cleans nothing up. */
export async function interruptible<T>(work: (signal: AbortSignal) => Promise<T>): Promise<T> {
  const controller = new AbortController();
  setMaxListeners(0, controller.signal);
  let timer: NodeJS.Timeout | undefined;
  let warned = false;
  const warn = (): void => {
    warned = stopping.size > 0;
    if (warned)
      process.stderr.write(
        "Waiting for Terraform to stop. In a minute, or at another Ctrl-C, it is killed, which can leave the state locked.\n",
      );
  };
  const onSignal = (signal: NodeJS.Signals): void => {
    if (warned && signal === "SIGINT") for (const kill of stopping) kill();
    controller.abort();
    timer ??= setTimeout(warn, ECHO_MS);
  };
  for (const signal of SIGNALS) process.on(signal, onSignal);
  try {
    return await work(controller.signal);
  } finally {
    clearTimeout(timer);
    for (const signal of SIGNALS) process.off(signal, onSignal);
  }
}
