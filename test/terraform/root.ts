import { execFileSync } from "node:child_process";
import * as fs from "node:fs";
import * as path from "node:path";
import { Terraform, type TerraformError, type TerraformOptions } from "../../lib/terraform";
import { scratchDirectory, writeFile } from "../support/scratch";
import type { Tool } from "../support/tools";

/** A root module in a directory of its own, with a clean environment. */
export class Root {
  readonly directory = path.join(scratchDirectory(), "root");
  readonly env: NodeJS.ProcessEnv;

  constructor(
    readonly tool: Tool,
    config: object,
    env: NodeJS.ProcessEnv = {},
  ) {
    const { PATH, HOME } = process.env;
    this.env = { PATH, HOME, ...tool.env, TERRAFORM_BINARY_NAME: tool.binary, ...env };
    this.configure(config);
  }

  configure(config: object): void {
    this.write("main.tf.json", JSON.stringify(config));
  }

  write(name: string, text: string): string {
    writeFile(this.path(name), text);
    return this.path(name);
  }

  read(name: string): string {
    return fs.readFileSync(this.path(name), "utf8");
  }

  path(name: string): string {
    return path.join(this.directory, name);
  }

  /** Runs the tool as its user would. */
  run(...args: string[]): string {
    return execFileSync(this.tool.binary, args, {
      cwd: this.directory,
      env: this.env,
      encoding: "utf8",
      stdio: "pipe",
    });
  }

  open(options: Partial<TerraformOptions> = {}): Terraform {
    return Terraform.at({ directory: this.directory, ...options, env: { ...this.env, ...options.env } });
  }
}

export function dataResources(...names: string[]): object {
  return { resource: { terraform_data: Object.fromEntries(names.map((name) => [name, {}])) } };
}

export function dataEntry(name: string, attributes: object = {}): any {
  return {
    mode: "managed",
    type: "terraform_data",
    name,
    provider: 'provider["terraform.io/builtin/terraform"]',
    instances: [
      {
        schema_version: 0,
        attributes: { id: `id-${name}`, input: null, output: null, triggers_replace: null, ...attributes },
      },
    ],
  };
}

export function stateOf(...resources: object[]): any {
  return { version: 4, terraform_version: "1.7.5", serial: 3, lineage: "lineage", outputs: {}, resources };
}

export async function objectsOf(terraform: Terraform): Promise<string[]> {
  return (await terraform.pullState()).objects().map(String);
}

export function failureOf(work: Promise<unknown>): Promise<TerraformError> {
  return work.then(
    () => Promise.reject(new Error("It was expected to fail.")),
    (error) => error,
  );
}
