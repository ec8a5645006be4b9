import * as fs from "node:fs";
import * as path from "node:path";
import { generate, type GenerateOptions, type GenerateResult } from "../../lib/commands";
import { Project } from "../support/project";

/** A root module in HCL, with the commands run in this process. */
export class PlainRoot {
  readonly project = new Project();
  readonly deployment = this.project.deployment;
  readonly directory = this.deployment.stackDirectory;

  constructor() {
    this.deployment.useConfig({});
  }

  write(files: Record<string, string>): this {
    for (const [name, text] of Object.entries(files)) this.deployment.write(`cdktf.out/stacks/main/${name}`, text);
    return this;
  }

  deploy(files: Record<string, string>): this {
    this.write(files).deployment.run("apply", "-auto-approve");
    return this;
  }

  get movesFile(): string {
    return path.join(this.directory, "cdktf-migrate.tf");
  }

  blocks(): string | undefined {
    return fs.existsSync(this.movesFile) ? fs.readFileSync(this.movesFile, "utf8") : undefined;
  }

  /** Plans, and returns the name of the plan's JSON. */
  jsonPlan(edit: (plan: any) => void = () => undefined): string {
    const { raw } = this.deployment.plan();
    edit(raw);
    this.project.write("plan.json", JSON.stringify(raw));
    return this.project.path("plan.json");
  }

  generate(options: GenerateOptions): Promise<GenerateResult> {
    return generate({ fromPlan: true, dir: this.directory, ...options });
  }
}

export function movesOf({ decisions }: GenerateResult): Record<string, string | undefined> {
  return Object.fromEntries(decisions.flatMap(({ action, from, to }) => (action === "move" ? [[from, to]] : [])));
}

export function askedAbout({ questions }: GenerateResult): (string | undefined)[] {
  return questions.map(({ address }) => address).sort();
}
