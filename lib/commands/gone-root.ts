// A stack that the app no longer has may still have a state. Terraform reaches it through a root module made for that.
import fs from "node:fs";
import path from "node:path";
import type { JsonObject } from "../model/json";
import type { SynthesizedStack } from "./synthesis";

/** Where CDKTF keeps the state of a stack that names no backend, from the project's directory. */
export function defaultStateName(stack: string): string {
  return `terraform.${stack}.tfstate`;
}

export function defaultStateFile(projectDirectory: string, stack: string): string {
  return path.join(projectDirectory, defaultStateName(stack));
}

/**
 * A root module of nothing but the stack's backend.
 * @param backend as a transfer gives it; absent for CDKTF's default file
 */
export function renderGoneRoot(stack: string, projectDirectory: string, backend?: JsonObject): JsonObject {
  const { cloud, ...other } = backend ?? { local: { path: defaultStateFile(projectDirectory, stack) } };
  return { terraform: cloud ? { cloud } : { backend: other } };
}

/** Where `cdktf synth` put the stack while the app had it. */
export function formerHomeOf(stack: string, sibling: SynthesizedStack): string {
  return path.join(path.dirname(sibling.homeDirectory), stack);
}

/** An empty directory in the synth's own folder, which goes when the command ends. */
export function makeGoneDirectory(sibling: SynthesizedStack): string {
  return fs.mkdtempSync(path.join(path.dirname(sibling.directory), "gone-"));
}
