import type { Progress } from "../commands";
import { printable } from "./formats";

/** Keeps one line of a terminal up to date with what is running, and clears it when all is done. */
export function progressLine(): ((progress: Progress) => void) | undefined {
  const { stderr } = process;
  if (!stderr.isTTY) return undefined;
  const running = new Set<string>();
  return ({ name, state, finished, total }) => {
    if (state === "started") running.add(name);
    else running.delete(name);
    stderr.cursorTo(0);
    stderr.clearLine(0);
    if (running.size > 0)
      stderr.write(
        printable(`${finished}/${total} done; running ${[...running].join(", ")}`).slice(0, (stderr.columns || 80) - 1),
      );
  };
}
