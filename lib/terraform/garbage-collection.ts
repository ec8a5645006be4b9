import os from "node:os";
import { defaultConcurrency } from "./parallel";

/** Below this, an ordinary provider would come near the limit, where Go does little but collect. */
const LOWEST_LIMIT = 2 ** 30;

/**
 * Settings for Go's runtime, unless the user has chosen their own. Collecting less often saves about a sixth of
 * Terraform's time. Near the limit Go collects as often as it must, so that parallel jobs leave half the memory alone.
 */
export function garbageCollection(env: NodeJS.ProcessEnv, memory: number = usableMemory()): NodeJS.ProcessEnv {
  const limit = Math.floor(memory / 2 / defaultConcurrency());
  return env.GOGC || env.GOMEMLIMIT || limit < LOWEST_LIMIT ? {} : { GOGC: "400", GOMEMLIMIT: String(limit) };
}

let usable: number | undefined;

function usableMemory(): number {
  return (usable ??= Math.min(os.totalmem(), process.constrainedMemory() || Infinity));
}
