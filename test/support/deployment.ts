import { spawnSync } from "node:child_process";
import * as fs from "node:fs";
import * as path from "node:path";
import type { App, TerraformStack } from "cdktf";
import { type Framework, frameworks, type Lib } from "./frameworks";
import { expectHealthy } from "./healthy";
import { isVersionMarker, type Plan, readIds, readPlan } from "./plan";
import { scratchDirectory, writeFile } from "./scratch";
import { terraform, type Tool } from "./tools";

export type Build = (stack: TerraformStack, lib: Lib, app: App) => void;

export type StackClass = new (app: App, id: string) => TerraformStack;

export interface DeploymentOptions {
  /** @default Terraform */
  readonly tool?: Tool;
  /** @default cdktf */
  readonly framework?: Framework;
  /** @default false */
  readonly hcl?: boolean;
  /** Added to the tool's environment. */
  readonly env?: Readonly<Record<string, string>>;
}

/** A project with one stack, whose state outlives each version of its code. */
export class Deployment {
  readonly directory = scratchDirectory();
  /** Where the configuration is written and the tool runs. */
  readonly stackDirectory = path.join(this.directory, "cdktf.out", "stacks", "main");
  readonly tool: Tool;
  readonly framework: Framework;
  readonly hcl: boolean;

  private readonly env: NodeJS.ProcessEnv;
  private readonly statePath = path.join(this.directory, "terraform.tfstate");
  private readonly workspaceDirectory = path.join(this.directory, "workspaces");
  private readonly planPath = path.join(this.directory, "saved.tfplan");
  private currentWorkspace = "default";
  private initialized = false;
  private planned = false;

  constructor({ tool = terraform, framework = frameworks[0], hcl = false, env }: DeploymentOptions = {}) {
    this.tool = tool;
    this.framework = framework;
    this.hcl = hcl;
    // A developer's own Terraform settings and cloud credentials must never reach a test.
    const { PATH, HOME, TMPDIR } = process.env;
    this.env = {
      PATH,
      HOME,
      TMPDIR,
      ...tool.env,
      TF_IN_AUTOMATION: "1",
      TF_INPUT: "0",
      TF_CLI_ARGS: "-no-color",
      ...env,
    };
  }

  write(relativePath: string, text: string): void {
    writeFile(path.join(this.directory, relativePath), text);
  }

  /** Synthesizes a new app as the cdktf CLI would, with each of `modules/*` listed in `terraformModules`. */
  synth(build: Build, Stack: StackClass = this.framework.lib.TerraformStack): void {
    this.clear();
    const { lib } = this.framework;
    const modules = path.join(this.directory, "modules");
    const cdktfRelativeModules = fs.existsSync(modules) ? fs.readdirSync(modules).map((m) => `./modules/${m}`) : [];
    const cwd = process.cwd();
    process.chdir(this.directory);
    process.env.SYNTH_HCL_OUTPUT = String(this.hcl);
    try {
      const app = new lib.App({ outdir: path.join(this.directory, "cdktf.out"), context: { cdktfRelativeModules } });
      const stack = new Stack(app, "main");
      new lib.LocalBackend(stack, { path: this.statePath, workspaceDir: this.workspaceDirectory });
      build(stack, lib, app);
      app.synth();
    } finally {
      delete process.env.SYNTH_HCL_OUTPUT;
      process.chdir(cwd);
    }
  }

  /** Synthesizes a stack that builds itself, such as an example. */
  synthStack(Stack: StackClass): void {
    this.synth(() => undefined, Stack);
  }

  /** Uses Terraform JSON in place of an app. It gets this deployment's backend, and may call `./modules/x`. */
  useConfig(json: any): void {
    this.clear();
    const backend = { local: { path: this.statePath, workspace_dir: this.workspaceDirectory } };
    const config = { ...json, terraform: { ...json.terraform, backend } };
    writeFile(path.join(this.stackDirectory, "cdk.tf.json"), JSON.stringify(config, null, 2));
    const modules = path.join(this.directory, "modules");
    if (fs.existsSync(modules)) fs.cpSync(modules, path.join(this.stackDirectory, "modules"), { recursive: true });
  }

  /** The synthesized file, JSON or HCL. */
  text(): string {
    const hcl = path.join(this.stackDirectory, "cdk.tf");
    return fs.readFileSync(fs.existsSync(hcl) ? hcl : `${hcl}.json`, "utf8");
  }

  /** The synthesized JSON, without the moves of the version marker. HCL has only {@link text}. */
  config(): any {
    const { moved = [], ...json } = JSON.parse(fs.readFileSync(path.join(this.stackDirectory, "cdk.tf.json"), "utf8"));
    const ownMoves = moved.filter(({ from }: any) => !isVersionMarker(from));
    return ownMoves.length > 0 ? { ...json, moved: ownMoves } : json;
  }

  /** Plans, and saves the plan for {@link apply}. */
  plan(): Plan {
    this.planned = false;
    this.run("plan", `-out=${this.planPath}`);
    this.planned = true;
    return readPlan(JSON.parse(this.run("show", "-json", this.planPath)));
  }

  /** Applies the saved plan, or a new one if the code changed since. */
  apply(): void {
    const plan = this.planned ? this.planPath : "-auto-approve";
    this.planned = false;
    this.run("apply", plan);
    expectHealthy(this);
  }

  state(): any {
    const file =
      this.currentWorkspace === "default"
        ? this.statePath
        : path.join(this.workspaceDirectory, this.currentWorkspace, "terraform.tfstate");
    return fs.existsSync(file) ? JSON.parse(fs.readFileSync(file, "utf8")) : { resources: [] };
  }

  /** For a control, which shows what untracked code does to the state. */
  removeVersionMarker(): void {
    this.run("state", "rm", ...this.run("state", "list").split("\n").filter(isVersionMarker));
  }

  /** The id of each object in state, by address. */
  ids(): Record<string, string> {
    return readIds(this.state());
  }

  /** Selects a workspace, new or not. It may be called before the first synth. */
  workspace(name: string): void {
    if (name !== "default") fs.mkdirSync(path.join(this.workspaceDirectory, name), { recursive: true });
    this.env.TF_WORKSPACE = this.currentWorkspace = name;
    this.planned = false;
  }

  /** Returns the tool's standard output, or throws all its output. Runs `init` at first, and when the tool asks. */
  run(...args: string[]): string {
    if (this.initialized) {
      try {
        return this.spawn(args);
      } catch (error) {
        if (!/(terraform|tofu)\s+init/.test((error as Error).message)) throw error;
      }
    }
    this.initialized = false;
    this.spawn(["init", "-upgrade", "-reconfigure"]);
    this.initialized = true;
    return this.spawn(args);
  }

  private spawn(args: string[]): string {
    const { status, stdout, stderr, error } = spawnSync(this.tool.binary, args, {
      cwd: this.stackDirectory,
      env: this.env,
      encoding: "utf8",
      maxBuffer: Infinity,
      timeout: 150_000, // Jest cannot time out a synchronous test.
    });
    if (status === 0) return stdout;
    throw new Error(`${this.tool.name} ${args.join(" ")} failed:\n${error?.message ?? ""}${stderr}${stdout}`);
  }

  /** Drops the last configuration and keeps what `init` made. */
  private clear(): void {
    this.planned = false;
    fs.mkdirSync(this.stackDirectory, { recursive: true });
    for (const entry of fs.readdirSync(this.stackDirectory)) {
      if (!entry.startsWith(".terraform")) fs.rmSync(path.join(this.stackDirectory, entry), { recursive: true });
    }
  }
}
