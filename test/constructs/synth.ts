import * as fs from "node:fs";
import * as path from "node:path";
import { type Diagnostic, MigrationError } from "cdktf-migrate";
import type { Project } from "../support/project";
import { type Build, Deployment } from "../support/terraform";

/** The problems that a synth reports. It fails the test if there are none. */
export function problemsOf(build: Build, deployment = new Deployment()): readonly Diagnostic[] {
  try {
    deployment.synth(build);
  } catch (error) {
    if (error instanceof MigrationError) return error.diagnostics;
    throw error;
  }
  throw new Error("The synth reported no problem.");
}

/** Synthesizes for a backend whose state no synth can read, then points the output at the deployment's state. */
export function synthForRemoteBackend(deployment: Deployment, build: Build): void {
  deployment.synth((stack, lib, app) => {
    stack.node.tryRemoveChild("backend");
    new lib.HttpBackend(stack, { address: "http://127.0.0.1:0/state" });
    build(stack, lib, app);
  });
  const local = { path: path.join(deployment.directory, "terraform.tfstate") };
  deployment.write("cdktf.out/stacks/main/override.tf.json", JSON.stringify({ terraform: { backend: { local } } }));
}

/** For a control: synthesizes while the local state, which would stop the synth, is out of reach. */
export function synthWithoutState(project: Project): void {
  const [stateFile, hiddenFile] = [project.path("terraform.tfstate"), project.path("hidden.tfstate")];
  fs.renameSync(stateFile, hiddenFile);
  project.synth();
  fs.renameSync(hiddenFile, stateFile);
}
