import * as fs from "node:fs";
import * as path from "node:path";
import type { App, TerraformStack } from "cdktf";
import type { Lib } from "../support/frameworks";
import { readIds, readPlan } from "../support/plan";
import { attempt } from "../support/shell";
import { Deployment, type DeploymentOptions, type Plan } from "../support/terraform";

/** Runs Terraform on one stack of a synthesized app whose stacks have the default backend. */
export class StackRunner {
  constructor(
    private readonly deployment: Deployment,
    readonly name: string,
    private readonly outdir = "cdktf.out",
  ) {}

  get directory(): string {
    return path.join(this.deployment.directory, this.outdir, "stacks", this.name);
  }

  run(...args: string[]): string {
    const { binary, env } = this.deployment.tool;
    const spawn = (command: string[]) =>
      attempt(this.directory, [binary, ...command], { ...env, TF_INPUT: "0", TF_CLI_ARGS: "-no-color" });
    let outcome = fs.existsSync(path.join(this.directory, ".terraform")) ? spawn(args) : undefined;
    if (!outcome || (outcome.status !== 0 && /(terraform|tofu)\s+init/.test(outcome.output))) {
      outcome = spawn(["init", "-reconfigure"]);
      if (outcome.status === 0) outcome = spawn(args);
    }
    if (outcome.status !== 0) throw new Error(`${args.join(" ")} failed in ${this.name}:\n${outcome.output}`);
    return outcome.stdout;
  }

  apply(): void {
    this.run("apply", "-auto-approve");
  }

  plan(): Plan {
    this.run("plan", "-out=saved.tfplan");
    return readPlan(JSON.parse(this.run("show", "-json", "saved.tfplan")));
  }

  /** Fails unless the plan changes nothing, outputs included. */
  expectNoChanges(): void {
    expect(this.run("plan")).toContain("No changes.");
  }

  ids(): Record<string, string> {
    const file = path.join(this.deployment.directory, `terraform.${this.name}.tfstate`);
    return fs.existsSync(file) ? readIds(JSON.parse(fs.readFileSync(file, "utf8"))) : {};
  }
}

export type Version = (stack: (name: string) => TerraformStack, lib: Lib, app: App) => void;

/** An app with several stacks, of which each version keeps its own output, as each commit would. */
export class Stacks {
  readonly deployment: Deployment;

  constructor(options: DeploymentOptions = {}) {
    this.deployment = new Deployment(options);
  }

  synth(outdir: string, build: Version): (name: string) => StackRunner {
    const { directory, framework, hcl } = this.deployment;
    const { lib } = framework;
    const cwd = process.cwd();
    process.chdir(directory);
    process.env.SYNTH_HCL_OUTPUT = String(hcl);
    try {
      const app = new lib.App({ outdir, context: { cdktfRelativeModules: ["./modules/named"] } });
      build((name) => (app.node.tryFindChild(name) as TerraformStack) ?? new lib.TerraformStack(app, name), lib, app);
      app.synth();
    } finally {
      delete process.env.SYNTH_HCL_OUTPUT;
      process.chdir(cwd);
    }
    return (name) => new StackRunner(this.deployment, name, outdir);
  }
}
