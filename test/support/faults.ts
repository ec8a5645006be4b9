import * as fs from "node:fs";
import * as path from "node:path";
import { scratchDirectory } from "./scratch";
import type { Tool } from "./tools";

/** Shell commands, for {@link FaultyTool.inject}. */
export const FAIL = `echo "Error: injected failure" >&2; exit 1`;
/** Kills the program that called the tool, unless it has died already. */
export const KILL = `[ $PPID = 1 ] || kill -9 $PPID; exit 1`;

/** Stands in for a tool as TERRAFORM_BINARY_NAME. It lists its calls, and can misbehave at one of them. */
export class FaultyTool {
  private readonly directory = scratchDirectory();
  private callsDirectory = "";
  readonly binary: string;
  readonly env: { TERRAFORM_BINARY_NAME: string };

  constructor(private readonly tool: Tool) {
    this.binary = path.join(this.directory, tool.name);
    this.env = { TERRAFORM_BINARY_NAME: this.binary };
    this.inject(0, "before", ":");
  }

  /** The subcommand of each call since the last {@link inject}, such as `init` or `state push`. */
  calls(): string[] {
    const calls = this.callsDirectory;
    const numbers = fs.readdirSync(calls).map(Number);
    const commandOf = (call: number) => fs.readFileSync(path.join(calls, `${call}/command`), "utf8");
    return numbers.sort((left, right) => left - right).map((call) => commandOf(call).replace(/ -.*|\s+$/gs, ""));
  }

  /** Counts from 1 again, and runs `script` around that call. `$REAL` is the tool, and it runs in the stack's folder. */
  inject(call: number, when: "before" | "after", script: string): this {
    // A call of a killed program may still be running. It keeps the old script and the old count.
    const calls = (this.callsDirectory = fs.mkdtempSync(path.join(this.directory, "calls-")));
    fs.rmSync(this.binary, { force: true });
    const fault = `if [ $n = ${call} ]; then { ${script}\n} </dev/null >&2; fi`;
    const lines = [
      "#!/bin/sh",
      `REAL='${this.tool.binary}'`,
      // Making a directory is atomic, so parallel calls get different numbers.
      `n=1; until mkdir '${calls}'/$n 2>/dev/null; do [ -d '${calls}' ] || exit 1; n=$((n + 1)); done`,
      `echo "$1 $2" >'${calls}'/$n/command`,
      ...(when === "before" ? [fault, `exec "$REAL" "$@"`] : [`"$REAL" "$@"; status=$?`, fault, "exit $status"]),
    ];
    fs.writeFileSync(this.binary, `${lines.join("\n")}\n`, { mode: 0o755 });
    return this;
  }
}
