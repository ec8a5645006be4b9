import * as fs from "node:fs";
import { changes } from "../support/plan";
import { run } from "../support/shell";
import type { DeploymentOptions } from "../support/terraform";
import { Stacks } from "../transfer/stacks";

export const REJECTED = /Provider configuration not present[^]*cdktf-migrate/;

/** A tracked project in git, with several environments whose states take turns in CDKTF's default files. */
export class Repository extends Stacks {
  private environment = "default";

  constructor(options: DeploymentOptions = {}) {
    super(options);
    this.project.write(".gitignore", "node_modules\ncdktf.out\n*.tfstate*\nenvironments\n.cdktf-migrate\n");
    this.git("init", "--initial-branch=trunk");
  }

  git(...args: string[]): string {
    return run(this.project.directory, ["git", "-c", "user.name=test", "-c", "user.email=test@example.com", ...args]);
  }

  /** Writes the app without synthesizing it. `body` sees a stack under each of `names`. */
  writeApp(body: string, names = ["main"], track = "trackMigrations(app)"): this {
    const stacks = names.map((name) => `const ${name} = new lib.TerraformStack(app, "${name}");`);
    this.project.code([...stacks, body].join("\n"), { stack: false, track });
    return this;
  }

  synth(): this {
    this.project.synth();
    return this;
  }

  generate(...args: string[]): this {
    this.project.json(["generate", ...args]);
    return this;
  }

  /** Returns the commit's hash. */
  commit(): string {
    this.git("add", ".");
    this.git("commit", "--allow-empty", "-m", "Change");
    return this.git("rev-parse", "HEAD").trim();
  }

  revert(): this {
    this.git("revert", "HEAD", "--no-edit");
    return this;
  }

  checkout(commit: string): this {
    this.git("checkout", "--quiet", commit);
    return this;
  }

  /** Synthesizes as a pipeline does, which has to leave the checkout as it is. */
  synthInCi(): this {
    const before = this.project.history();
    this.project.synth({ CI: "true" });
    expect(this.project.history()).toEqual(before);
    return this;
  }

  deploy(...stacks: string[]): this {
    return this.synthInCi().apply(...(stacks.length > 0 ? stacks : ["main"]));
  }

  /** Deploys a plan that has only the given actions, and asserts that all other objects keep their ids. */
  deployClean(expectedActions: Record<string, string> = {}, stack = "main"): this {
    const ids = Object.entries(this.ids(stack)).flatMap(([address, id]) => (expectedActions[address] ? [] : id));
    const plan = this.synthInCi().plan(stack);
    expect(changes(plan)).toEqual(expectedActions);
    expect([undefined, "no-op", "move"]).toContain(plan.versionMarker);
    this.run(stack, "apply", "saved.tfplan");
    this.expectEmptyPlans(stack);
    expect(Object.values(this.ids(stack))).toEqual(expect.arrayContaining(ids));
    return this;
  }

  /** Asserts that Terraform rejects the apply and changes no object. Returns its output on one line. */
  expectRejected(stack = "main", flags: string[] = [], pattern = REJECTED): string {
    const before = this.ids(stack);
    const { ok, output } = this.attempt(stack, "apply", "-auto-approve", ...flags);
    const text = output.replace(/\s+/g, " ");
    expect({ ok, text, ids: this.ids(stack) }).toEqual({
      ok: false,
      text: expect.stringMatching(pattern),
      ids: before,
    });
    return text;
  }

  listMarkers(stack = "main"): string[] {
    return this.state(stack).resources.flatMap(({ name }: any) => (name.startsWith("cdktf_migrate_") ? name : []));
  }

  /** Puts the states of the present environment aside, where no command finds them, and brings in those of another. */
  selectEnvironment(name: string): this {
    const moveStates = (from: string, to: string) => {
      for (const directory of [from, to]) fs.mkdirSync(this.project.path(directory), { recursive: true });
      for (const file of fs.readdirSync(this.project.path(from)).filter((each) => each.endsWith(".tfstate")))
        fs.renameSync(this.project.path(`${from}/${file}`), this.project.path(`${to}/${file}`));
    };
    moveStates(".", `environments/${this.environment}`);
    moveStates(`environments/${(this.environment = name)}`, ".");
    return this;
  }
}
