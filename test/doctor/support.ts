import * as fs from "node:fs";
import * as path from "node:path";
import { transformFileSync } from "@swc/core";
import type { ProviderName } from "../../scripts/toolchain";
import { cliScript, type Project } from "../support/project";
import { quickToolchain } from "../support/quick-toolchain";
import { attempt, checkout, type Outcome } from "../support/shell";
import type { Tool } from "../support/tools";
import type { Root } from "../terraform/root";

/** Terraform with old releases of providers, and no others. */
export function withOldProviders(providerVersions: Partial<Record<ProviderName, string>>): Tool {
  const providers = Object.keys(providerVersions) as ProviderName[];
  return quickToolchain({ tools: ["terraform"], providers, providerVersions }).main;
}

/** Makes the files of an example available to a project's app, as `require("./after")`. */
export function installExample(project: Project, example: string): void {
  fs.symlinkSync(path.join(checkout, "node_modules/@cdktf"), project.path("node_modules/@cdktf"));
  const directory = path.join(checkout, "examples", example);
  for (const file of fs.readdirSync(directory).filter((name) => name.endsWith(".ts") && name !== "main.ts")) {
    const jsc = { target: "esnext", parser: { syntax: "typescript" } } as const;
    const { code } = transformFileSync(path.join(directory, file), { module: { type: "commonjs" }, jsc });
    project.write(file.replace(/ts$/, "js"), code);
  }
}

/** Edits the local state by hand. `change` gets the entries of `resources` by name. */
export function editState(project: Project, change: (resources: Record<string, any>) => void): void {
  const state = JSON.parse(project.read("terraform.tfstate"));
  change(Object.fromEntries(state.resources.map((resource: any) => [resource.name, resource])));
  project.write("terraform.tfstate", JSON.stringify(state));
}

/** Each defect as `code address attribute`. */
export function listed(defects: readonly any[]): string[] {
  return defects.map(({ code, address, attribute }) => [code, address, attribute].filter(Boolean).join(" "));
}

/** Runs `doctor --fix --yes` on a plain root module. */
export function fixRoot(root: Root, args: string[] = [], env: NodeJS.ProcessEnv = {}): Outcome {
  const command = [cliScript, "doctor", "--fix", "--yes", "--dir", ".", ...args];
  return attempt(root.directory, [process.execPath, ...command], { ...root.env, ...env });
}
