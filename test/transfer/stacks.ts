import { spawnSync } from "node:child_process";
import * as fs from "node:fs";
import { changes, type Plan, readIds, readPlan } from "../support/plan";
import { Project } from "../support/project";
import type { DeploymentOptions } from "../support/terraform";
import { dataEntry, stateOf } from "../terraform/root";

/** A project with several stacks, each on CDKTF's default local backend unless its code says otherwise. */
export class Stacks {
  readonly project: Project;
  /** Added to the environment of Terraform and of the commands. */
  readonly env: NodeJS.ProcessEnv;

  constructor(options: DeploymentOptions = {}) {
    this.project = new Project(options);
    this.env = { ...options.env };
  }

  /** Writes and synthesizes the app. `body` sees a stack under each of `names`, and all that `Project.code` offers. */
  code(names: string[], body: string): this {
    const stacks = names.map((name) => `const ${name} = new lib.TerraformStack(app, "${name}");`);
    this.project.code([...stacks, body].join("\n"), { stack: false, track: "" }).synth(this.env);
    return this;
  }

  /** Runs Terraform in a stack's directory, after `init` if it asks for that. */
  attempt(stack: string, ...args: string[]): { ok: boolean; stdout: string; output: string } {
    const { tool } = this.project.deployment;
    const { PATH, HOME, TMPDIR } = process.env;
    const env = { PATH, HOME, TMPDIR, ...tool.env, TF_INPUT: "0", TF_CLI_ARGS: "-no-color", ...this.env };
    const cwd = this.project.path(`cdktf.out/stacks/${stack}`);
    const run = (words: string[]) => {
      const options = { cwd, env, encoding: "utf8", maxBuffer: Infinity, timeout: 150_000 } as const;
      const { status, stdout, stderr } = spawnSync(tool.binary, words, options);
      return { ok: status === 0, stdout, output: stdout + stderr };
    };
    const first = fs.existsSync(`${cwd}/.terraform`) ? run(args) : undefined;
    if (first && (first.ok || !/(terraform|tofu)\s+init/.test(first.output))) return first;
    const init = run(["init", "-upgrade"]);
    return init.ok ? run(args) : init;
  }

  run(stack: string, ...args: string[]): string {
    const { ok, stdout, output } = this.attempt(stack, ...args);
    if (!ok) throw new Error(`${args.join(" ")} failed in ${stack}:\n${output}`);
    return stdout;
  }

  apply(...stacks: string[]): this {
    for (const stack of stacks) this.run(stack, "apply", "-auto-approve");
    return this;
  }

  plan(stack: string): Plan {
    this.run(stack, "plan", "-out=saved.tfplan");
    return readPlan(JSON.parse(this.run(stack, "show", "-json", "saved.tfplan")));
  }

  changes(stack: string): Record<string, string> {
    return changes(this.plan(stack));
  }

  /** Asserts that a plan has nothing to do: no action, move, import or output change. */
  expectEmptyPlans(...stacks: string[]): void {
    for (const stack of stacks) this.run(stack, "plan", "-detailed-exitcode");
  }

  expectStopped(...stacks: string[]): void {
    for (const stack of stacks) {
      const { ok, output } = this.attempt(stack, "apply", "-auto-approve");
      expect({ stack, ok, output }).toEqual({
        stack,
        ok: false,
        output: expect.stringMatching(/npx\s+cdktf-migrate\s+transfer/),
      });
    }
  }

  stateFile(stack: string): string {
    return this.project.path(`terraform.${stack}.tfstate`);
  }

  /** The text of a local state, which is empty if there is none. */
  text(stack: string): string {
    return fs.existsSync(this.stateFile(stack)) ? fs.readFileSync(this.stateFile(stack), "utf8") : "";
  }

  state(stack: string): any {
    return JSON.parse(this.text(stack) || '{"resources": []}');
  }

  /** The id of each object in a local state, by address. Markers are left out. */
  ids(stack: string): Record<string, string> {
    return withoutMarkers(this.state(stack));
  }

  /** Writes a local state of counted `terraform_data`, which is much quicker than an apply. */
  seed(stack: string, counts: Record<string, number>): this {
    const resources = Object.entries(counts).map(([name, length]) => {
      const entry = dataEntry(name);
      const [{ attributes, ...instance }] = entry.instances;
      const instances = Array.from({ length }, (_, index) => ({
        ...instance,
        index_key: index,
        attributes: { ...attributes, id: `${stack}-${name}-${index}` },
      }));
      return { ...entry, instances };
    });
    fs.writeFileSync(this.stateFile(stack), JSON.stringify({ ...stateOf(...resources), lineage: stack }));
    return this;
  }

  /** Returns a function that puts the local states back as they are now. */
  save(...stacks: string[]): () => void {
    const texts = stacks.map((stack) => [this.stateFile(stack), this.text(stack)] as const);
    return () => {
      for (const [file, text] of texts) {
        if (text === "") fs.rmSync(file, { force: true });
        else fs.writeFileSync(file, text);
      }
    };
  }

  /** Runs `transfer --yes`, asserts that it changes no local state, and lists its findings. */
  findings(args: string[] = [], status = 1): string[] {
    const states = () =>
      fs
        .readdirSync(this.project.directory)
        .flatMap((name) => (name.endsWith(".tfstate") ? this.project.read(name) : []));
    const before = states();
    const { findings } = this.transfer(args, status);
    expect(states()).toEqual(before);
    return findings.map(({ code, stack, address = "" }: any) => `${code} ${stack}:${address}`);
  }

  /** Runs `transfer --yes`, asserts its exit status, and returns its result. */
  transfer(args: string[] = [], status = 0, env: NodeJS.ProcessEnv = {}): any {
    return this.project.json(["transfer", "--yes", ...args], status, { ...this.env, ...env });
  }
}

export function withoutMarkers(state: any): Record<string, string> {
  return Object.fromEntries(
    Object.entries(readIds(state)).filter(([address]) => !address.startsWith("terraform_data.cdktf_migrate_")),
  );
}
