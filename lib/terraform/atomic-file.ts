import fs from "node:fs";
import { createRequire } from "node:module";
import type * as Atomic from "write-file-atomic";

// An ordinary synth writes no file, so it does not pay for loading the library.
const load = createRequire(__filename);

/** Replaces `file` with all of `text`, or throws and leaves it unchanged. Without `mode`, an existing file keeps its own. */
export function replaceFile(file: string, text: string, mode?: number): void {
  // The library ignores a short write, as on a full disk, and would commit the fragment. `writeFileSync` throws.
  const tmpfileCreated = (temporaryFile: string): void => fs.writeFileSync(temporaryFile, text);
  (load("write-file-atomic") as typeof Atomic).sync(file, "", { mode, tmpfileCreated });
}
