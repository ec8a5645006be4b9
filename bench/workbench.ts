import { spawnSync } from "node:child_process";
import * as fs from "node:fs";
import * as os from "node:os";
import * as path from "node:path";
import * as ts from "typescript";
import { ensureToolchain, type Tool } from "../scripts/toolchain";

const checkout = path.resolve(__dirname, "..");
export const cli = path.join(checkout, "dist", "cli", "main.js");

const scratch = fs.mkdtempDisposableSync(path.join(os.tmpdir(), "cdktf-migrate-bench-"));
process.on("exit", () => scratch.remove());

export interface Run {
  /** From the start of the process to its end. */
  readonly seconds: number;
  readonly stdout: string;
}

/** A project outside the checkout, with the built package installed and one of `apps` as its app. */
export class Workbench {
  public readonly directory = fs.mkdtempSync(path.join(fs.realpathSync(scratch.path), "project-"));
  public readonly tool: Tool = ensureToolchain().main;

  public constructor(app: string) {
    fs.mkdirSync(this.path("node_modules"));
    fs.symlinkSync(checkout, this.path("node_modules/cdktf-migrate"));
    for (const name of ["cdktf", "constructs", "@cdktf"]) {
      fs.symlinkSync(path.join(checkout, "node_modules", name), this.path(`node_modules/${name}`));
    }
    // Compiled ahead, since a loader's time would flatter every ratio.
    const source = fs.readFileSync(path.join(__dirname, "apps", `${app}.ts`), "utf8");
    fs.writeFileSync(
      this.path("main.js"),
      ts.transpile(source, { module: ts.ModuleKind.CommonJS, target: ts.ScriptTarget.ES2025 }),
    );
    fs.writeFileSync(
      this.path("cdktf.json"),
      JSON.stringify({ language: "typescript", app: "node main.js", sendCrashReports: false }),
    );
  }

  public path(relative: string): string {
    return path.join(this.directory, relative);
  }

  public remove(relative: string): void {
    fs.rmSync(this.path(relative), { recursive: true, force: true });
  }

  /** Runs a program, which has to end with `expectedStatus`. The app reads `shape`. */
  public run([command, ...args]: readonly [string, ...string[]], shape: object = {}, expectedStatus = 0): Run {
    const { PATH, HOME } = process.env;
    const env = {
      PATH,
      HOME,
      ...this.tool.env,
      TERRAFORM_BINARY_NAME: this.tool.binary,
      DISABLE_VERSION_CHECK: "1",
      BENCH_APP: JSON.stringify(shape),
    };
    const start = performance.now();
    const { status, stdout, stderr } = spawnSync(command, args, {
      cwd: this.directory,
      env,
      encoding: "utf8",
      maxBuffer: Infinity,
    });
    const seconds = (performance.now() - start) / 1000;
    if (status !== expectedStatus)
      throw new Error(`${args.join(" ")} ended with ${status}:\n${stderr}${stdout.slice(0, 2000)}`);
    return { seconds, stdout };
  }

  public node(args: readonly string[], shape?: object, expectedStatus?: number): Run {
    return this.run([process.execPath, ...args], shape, expectedStatus);
  }

  /** Runs the app, and returns what it measured of itself: its constructors and `app.synth()`. */
  public synth(shape: object): { seconds: number; megabytes: number } {
    return JSON.parse(this.node(["main.js"], shape).stdout) as { seconds: number; megabytes: number };
  }
}
