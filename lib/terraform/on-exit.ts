// One listener for all, since Node warns past ten.
const pending = new Set<() => void>();

function runPending(): void {
  for (const cleanUp of pending) cleanUp();
}

/** Runs `cleanUp` if the process exits before the returned function is called. */
export function onExit(cleanUp: () => void): () => void {
  if (pending.size === 0) process.on("exit", runPending);
  pending.add(cleanUp);
  return () => {
    pending.delete(cleanUp);
    if (pending.size === 0) process.off("exit", runPending);
  };
}
