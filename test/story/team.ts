import * as fs from "node:fs";
import * as path from "node:path";
import { npmInstall, packTarball } from "../support/package";
import { changes, expectEmpty, type Plan, readIds, readPlan } from "../support/plan";
import { scratchDirectory, writeFile } from "../support/scratch";
import { attempt, checkout, run } from "../support/shell";
import type { Tool } from "../support/tools";

/** A project outside the checkout with the packed package installed, and what its team does with it. */
export class Team {
  // The space is there to be tripped over.
  readonly directory = path.join(scratchDirectory(), "acme infrastructure");
  /** The configuration that each stack last applied. */
  private readonly deployed = new Map<string, string>();

  constructor(
    files: Record<string, string>,
    public tool: Tool,
    private readonly cloudEnv: NodeJS.ProcessEnv,
  ) {
    for (const [name, text] of Object.entries({ ...files, "package.json": "{}" })) writeFile(this.path(name), text);
    run(this.directory, [...npmInstall, "cdktf@0.21", "cdktn@0.24", "constructs@10.7", packTarball()]);
  }

  path(name: string): string {
    return path.join(this.directory, name);
  }

  read(name: string): string {
    return fs.readFileSync(this.path(name), "utf8");
  }

  /** Replaces the first match of each piece of text. */
  edit(name: string, ...edits: [from: string | RegExp, to: string][]): void {
    for (const [from, to] of edits) {
      expect(this.read(name)).toMatch(from);
      writeFile(this.path(name), this.read(name).replace(from, to));
    }
  }

  cdktfSynth(): void {
    run(this.directory, [path.join(checkout, "node_modules/.bin/cdktf"), "synth"], this.env());
  }

  /** The same without the cdktf command, which takes seconds to start. It throws the app's output. */
  synth(): void {
    const context = JSON.stringify({ cdktfRelativeModules: JSON.parse(this.read("cdktf.json")).terraformModules });
    run(this.directory, [process.execPath, "main.js"], { ...this.env(), CDKTF_CONTEXT_JSON: context });
  }

  /** Runs the installed command, asserts its exit status, and returns its result. */
  migrate(command: string, expectedStatus = 0): any {
    const binary = this.path("node_modules/.bin/cdktf-migrate");
    const { status, stdout, output } = attempt(
      this.directory,
      [binary, ...command.split(" "), "--format=json"],
      this.env(),
    );
    if (status !== expectedStatus) throw new Error(`${command} exited with ${status}:\n${output}`);
    return JSON.parse(stdout);
  }

  /** Synthesizes, and applies each stack of the environments that has changed. Returns what the plans changed. */
  deploy(...environments: string[]): Record<string, string> {
    this.synth();
    const all: Record<string, string> = {};
    for (const stack of this.stacks(environments)) {
      const configuration = this.read(`cdktf.out/stacks/${stack}/cdk.tf.json`);
      if (this.deployed.get(stack) === configuration) continue;
      for (const [address, action] of Object.entries(changes(this.plan(stack)))) all[`${stack}:${address}`] = action;
      this.terraform(stack, "apply", "saved.tfplan");
      this.deployed.set(stack, configuration);
    }
    return all;
  }

  upgradeProviders(stack: string): void {
    this.terraform(stack, "init", "-upgrade");
  }

  plan(stack: string): Plan {
    const plan = () => this.terraform(stack, "plan", "-out=saved.tfplan");
    try {
      plan();
    } catch (error) {
      // `init` hashes each provider, which takes seconds for the large ones.
      if (!/(terraform|tofu)\s+init/.test((error as Error).message)) throw error;
      this.upgradeProviders(stack);
      plan();
    }
    return readPlan(JSON.parse(this.terraform(stack, "show", "-json", "saved.tfplan")));
  }

  expectEmptyPlans(...environments: string[]): void {
    for (const stack of this.stacks(environments)) expectEmpty(this.plan(stack));
  }

  /** Every object's id and any password, whichever state holds it and under whatever address. */
  objects(): string[] {
    const states = fs.readdirSync(this.directory).filter((name) => name.endsWith(".tfstate"));
    return states
      .map((name) => JSON.parse(this.read(name)))
      .flatMap((state) => [
        ...Object.entries(readIds(state)).flatMap(([address, id]) => (address.includes("transfer") ? [] : id)),
        ...state.resources.flatMap(({ instances }: any) => instances.flatMap((i: any) => i.attributes.result ?? [])),
      ])
      .sort();
  }

  /** Producers come first. */
  private stacks(environments: string[]): string[] {
    const stacks: any[] = Object.values(JSON.parse(this.read("cdktf.out/manifest.json")).stacks);
    return stacks
      .filter(({ name }) => environments.includes(name.split("-")[0]))
      .sort((left, right) => left.dependencies.length - right.dependencies.length)
      .map(({ name }) => name);
  }

  private terraform(stack: string, ...args: string[]): string {
    return run(this.path(`cdktf.out/stacks/${stack}`), [this.tool.binary, ...args], this.env());
  }

  private env(): NodeJS.ProcessEnv {
    const { env, binary } = this.tool;
    return { ...env, ...this.cloudEnv, TERRAFORM_BINARY_NAME: binary, TF_CLI_ARGS: "-no-color" };
  }
}
