import * as fs from "node:fs";
import * as path from "node:path";
import { Deployment, type DeploymentOptions } from "./deployment";
import { attempt, checkout, type Outcome } from "./shell";

const build = process.env.TEST_BUILD!;
export const cliScript = path.join(build, "dist", "cli", "main.js");

export interface CodeOptions {
  /** The call that turns tracking on. @default "trackMigrations(app)" */
  readonly track?: string;
  /** @default "new lib.App()" */
  readonly app?: string;
  /** Whether to make the stack `main`, as `stack`, with the deployment's state. @default true */
  readonly stack?: boolean;
}

/** A project on disk, with the package installed, whose app and commands run as processes. */
export class Project {
  /** Runs Terraform on the stack `main`. */
  readonly deployment: Deployment;
  readonly directory: string;

  constructor(options: DeploymentOptions = {}) {
    this.deployment = new Deployment(options);
    this.directory = this.deployment.directory;
    fs.mkdirSync(this.path("node_modules"));
    fs.symlinkSync(build, this.path("node_modules/cdktf-migrate"));
    for (const name of ["cdktf", "cdktn", "constructs"]) {
      fs.symlinkSync(path.join(checkout, "node_modules", name), this.path(`node_modules/${name}`));
    }
    this.write(".gitignore", "node_modules\ncdktf.out\n*.tfstate*\nsaved.tfplan\n");
  }

  path(relative: string): string {
    return path.join(this.directory, relative);
  }

  write(relative: string, text: string): void {
    this.deployment.write(relative, text);
  }

  read(relative: string): string {
    return fs.readFileSync(this.path(relative), "utf8");
  }

  /** The text of each file in `migrations`, by name. */
  history(): Record<string, string> {
    const names = fs.existsSync(this.path("migrations")) ? fs.readdirSync(this.path("migrations")) : [];
    return Object.fromEntries(names.map((name) => [name, this.read(`migrations/${name}`)]));
  }

  /**
   * Writes the app. `body` sees `app`, `stack`, `lib`, the package's exports, the makers of `resources.ts`,
   * `group(scope, id)` for a plain construct and `each(keys)` for a `forEach`.
   */
  code(body: string, { track = "trackMigrations(app)", app = "new lib.App()", stack = true }: CodeOptions = {}): this {
    const backend = `{ path: __dirname + "/terraform.tfstate", workspaceDir: __dirname + "/workspaces" }`;
    const lines = [
      `require(${JSON.stringify(path.join(build, "support/without-archiver"))});`,
      `const lib = require("${this.deployment.framework.name}");`,
      `Object.assign(globalThis, require("cdktf-migrate"), require(${JSON.stringify(path.join(build, "support/resources"))}));`,
      `const group = (scope, id) => new (require("constructs").Construct)(scope, id);`,
      `const each = (keys) => Array.isArray(keys) ? lib.TerraformIterator.fromList(keys) : lib.TerraformIterator.fromMap(keys);`,
      `const app = ${app};`,
      track,
      stack ? `const stack = new lib.TerraformStack(app, "main");\nnew lib.LocalBackend(stack, ${backend});` : "",
      body,
      "app.synth();",
    ];
    this.write("main.js", lines.join("\n"));
    this.write("cdktf.json", JSON.stringify({ app: "node main.js", terraformModules: this.modules() }));
    return this;
  }

  /** Runs the app as `cdktf synth` does. */
  attemptSynth(env: NodeJS.ProcessEnv = {}): Outcome {
    const context = JSON.stringify({ cdktfRelativeModules: this.modules() });
    const variables = { CDKTF_CONTEXT_JSON: context, SYNTH_HCL_OUTPUT: String(this.deployment.hcl), ...env };
    return attempt(this.directory, [process.execPath, "main.js"], this.environment(variables));
  }

  synth(env?: NodeJS.ProcessEnv): this {
    const { status, output } = this.attemptSynth(env);
    if (status !== 0) throw new Error(`The synth failed:\n${output}`);
    return this;
  }

  /** Synthesizes and applies the first version of the code. */
  deploy(body: string, options?: CodeOptions): this {
    this.code(body, options).synth().deployment.apply();
    return this;
  }

  cli(args: string[], env?: NodeJS.ProcessEnv): Outcome {
    return attempt(this.directory, [process.execPath, cliScript, ...args], this.environment(env));
  }

  /** Runs a command, asserts its exit status, and returns its result. */
  json(args: string[], expectedStatus = 0, env?: NodeJS.ProcessEnv): any {
    const { status, stdout, output } = this.cli([...args, "--format", "json"], env);
    if (status !== expectedStatus) throw new Error(`${args.join(" ")} exited with ${status}:\n${output}`);
    return JSON.parse(stdout);
  }

  private environment(env: NodeJS.ProcessEnv = {}): NodeJS.ProcessEnv {
    const { tool } = this.deployment;
    return { ...tool.env, TERRAFORM_BINARY_NAME: tool.binary, ...env };
  }

  private modules(): string[] {
    const modules = this.path("modules");
    return fs.existsSync(modules) ? fs.readdirSync(modules).map((name) => `./modules/${name}`) : [];
  }
}
