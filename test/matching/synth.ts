import { App, TerraformStack } from "cdktf";
import type { ModuleLoader } from "../../lib/model/configuration";
import { Configuration } from "../../lib/model/configuration";
import { parseHcl } from "../../lib/model/hcl/parser";
import type { Subject } from "../../lib/matching/subject";
import { scratchDirectory } from "../support/scratch";
import { NO_ENVIRONMENT, subjectsOf } from "./compare";

export type Build = (stack: TerraformStack) => unknown;

const outdir = scratchDirectory();

const MODULES: Record<string, string> = {
  "/modules/service": `
    variable "label" {}
    variable "hidden" {
      default   = "none"
      sensitive = true
    }
    resource "terraform_data" "labelled" { triggers_replace = var.label }
    resource "terraform_data" "constant" { triggers_replace = "constant" }
    resource "terraform_data" "guarded" { input = [var.hidden, terraform_data.constant.id] }`,
};

const loadModule: ModuleLoader = (source) =>
  MODULES[source] === undefined ? undefined : new Configuration([parseHcl(MODULES[source])], source);

/** The objects of a stack as the real framework synthesizes it. */
export function synth(build: Build, environment = NO_ENVIRONMENT, context: Record<string, unknown> = {}): Subject[] {
  const stack = new TerraformStack(new App({ outdir, context }), "main");
  build(stack);
  return subjectsOf(JSON.parse(JSON.stringify(stack.toTerraform())), loadModule, environment);
}
