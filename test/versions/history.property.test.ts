// Random histories with branches, merges, prunes and transfers, deployed in random order on real Terraform.
import * as fs from "node:fs";
import * as fc from "fast-check";
import { runs } from "../properties/keys";
import { oldestTerraform, terraform, tools } from "../support/terraform";
import { Repository } from "./repository";

const STACKS = ["one", "two"];
const ENVIRONMENTS = ["dev", "stage", "prod"];

/** One object of the app. Each has a file of its own, so that git merges the code of two branches. */
interface Definition {
  stack: string;
  id: string;
  /** By the declaration's id, an old construct id. */
  moves: Record<string, string>;
  isImported?: boolean;
  hasImport?: boolean;
}

const APP = `for (const file of require("fs").readdirSync("objects")) {
  const { stack, id, moves, isImported, hasImport } = require("./objects/" + file);
  const [scope, name] = [app.node.findChild(stack), file.replace(".json", "")];
  const to = isImported ? resource(scope, id, "terraform_data") : data(scope, id, name);
  for (const [declaration, fromPath] of Object.entries(moves)) new Moved(scope, declaration, { fromPath, to });
  if (hasImport) new Import(scope, "import-" + name, { to, id: "existing-" + name });
}`;

type Edit = { kind: "add" | "import" | "rename" | "declare" | "transfer" | "forget" | "destroy"; index: number };
type Step = Edit | { kind: "prune" } | { kind: "merge"; edits: [Edit, Edit] };

const edit: fc.Arbitrary<Edit> = fc.record({
  kind: fc.constantFrom("add", "import", "rename", "rename", "declare", "declare", "transfer", "forget", "destroy"),
  index: fc.nat(20),
});
const step: fc.Arbitrary<Step> = fc.oneof(
  { weight: 3, arbitrary: edit },
  { weight: 2, arbitrary: fc.constant({ kind: "prune" as const }) },
  { weight: 2, arbitrary: fc.record({ kind: fc.constant("merge" as const), edits: fc.tuple(edit, edit) }) },
);

class RandomHistory {
  readonly commits: string[] = [];
  /** The last commit before each prune, oldest first. */
  readonly beforePrunes: string[] = [];
  /** For each environment, the id of each object that it holds, by name. */
  private readonly deployed = new Map(ENVIRONMENTS.map((name) => [name, new Map<string, string>()]));
  private readonly removedNames = new Set<string>();
  private readonly importedNames = new Set<string>();
  private counter = 0;

  constructor(private readonly repository: Repository) {
    repository.writeApp(APP, STACKS);
    for (const [index, name] of ["a", "b", "c", "d", "e"].entries())
      this.writeDefinition(name, { stack: STACKS[index % 2]!, id: name, moves: {} });
    this.commit(repository.synth());
    for (const environment of ENVIRONMENTS) expect(this.deploy(this.commits[0]!, environment)).toBe(true);
  }

  applyStep(next: Step): void {
    const { repository } = this;
    repository.checkout("trunk");
    if (next.kind === "prune") return this.prune();
    if (next.kind !== "merge") return void this.applyEdit(next);
    const branch = `branch-${++this.counter}`;
    repository.git("checkout", "-b", branch);
    const editedName = this.applyEdit(next.edits[0]);
    repository.checkout("trunk");
    this.applyEdit(next.edits[1], editedName);
    repository.git("merge", branch, "--no-edit");
    this.commit(repository);
  }

  /** Runs a pipeline, asserts that no object is lost or created a second time, and returns whether it passed. */
  deploy(commit: string, environment: string): boolean {
    const repository = this.repository.checkout(commit).selectEnvironment(environment).synthInCi();
    if (
      STACKS.some((stack) => repository.project.read(`cdktf.out/stacks/${stack}/cdk.tf.json`).includes("_transferred_"))
    )
      expect(repository.project.cli(["transfer", "--yes"]).status).toBeLessThanOrEqual(2);
    const results = STACKS.map((stack) => repository.attempt(stack, "apply", "-auto-approve"));
    for (const { ok, output } of results) if (!ok) expect(output).toContain("cdktf-migrate");

    // An id starts with its object's name.
    const stored = STACKS.flatMap((stack) => Object.entries(repository.ids(stack))).map(
      ([address, id]) => [/^terraform_data\.([a-z]\d*)/.exec(address)![1]!, id] as const,
    );
    const [before, after] = [this.deployed.get(environment)!, new Map(stored)];
    expect(after.size).toBe(stored.length);
    const declaredNames = this.listNames();
    for (const [name, id] of before) {
      // To deploy code from before an addition deletes what was added, as it always has.
      const isRolledBack = name.length > 1 && !this.importedNames.has(name);
      const mayGo = !declaredNames.includes(name) && (this.removedNames.has(name) || isRolledBack);
      if (!mayGo) expect([name, after.get(name)]).toEqual([name, id]);
    }
    for (const [name, id] of after) if (this.importedNames.has(name)) expect(id).toBe(`existing-${name}`);
    this.deployed.set(environment, after);
    return results.every(({ ok }) => ok);
  }

  /** Returns the name of the object. */
  private applyEdit({ kind, index }: Edit, excludedName?: string): string {
    const { repository } = this;
    const suffix = ++this.counter;
    const names = this.listNames().filter((each) => each !== excludedName);
    if (kind === "add" || kind === "import" || names.length === 0) {
      const [name, isImported] = [`n${suffix}`, kind === "import"];
      if (isImported) this.importedNames.add(name);
      this.writeDefinition(name, { stack: STACKS[index % 2]!, id: name, moves: {}, isImported, hasImport: isImported });
      this.commit(repository.synth());
      return name;
    }
    const name = names[index % names.length]!;
    const old = this.readDefinition(name);
    const [id, stack] = [`${name}-v${suffix}`, STACKS.find((each) => each !== old.stack)!];
    const from = `${old.stack}:terraform_data.${old.id}`;
    // Its declarations name addresses of its stack, so an object that has any stays there.
    if (kind === "declare" || (kind !== "rename" && (old.hasImport || Object.keys(old.moves).length > 0))) {
      this.writeDefinition(name, { ...old, id, moves: { ...old.moves, [`moved-${suffix}`]: old.id } });
      repository.synth();
    } else if (kind === "rename") {
      this.writeDefinition(name, { ...old, id });
      if (Object.keys(old.moves).length > 0)
        this.writeDefinition(name, { ...old, id, moves: { ...old.moves, [`moved-${suffix}`]: old.id } });
      else repository.generate("--move", `${from}=terraform_data.${id}`);
      repository.generate();
    } else if (kind === "transfer") {
      this.writeDefinition(name, { ...old, id, stack });
      repository.generate("--move", `${from}=${stack}:terraform_data.${id}`);
    } else {
      fs.rmSync(repository.project.path(`objects/${name}.json`));
      this.removedNames.add(name);
      repository.generate(`--${kind}`, from);
    }
    this.commit(repository);
    return name;
  }

  /** Prunes what the first environment has applied. The command cannot see the others. */
  private prune(): void {
    const head = this.commits.at(-1)!;
    expect(this.deploy(head, ENVIRONMENTS[0]!)).toBe(true);
    this.beforePrunes.push(head);
    const { declarations, kept } = this.repository.checkout("trunk").project.json(["prune", "--yes"]);
    expect(kept).toEqual([]);
    for (const name of declarations.length > 0 ? this.listNames() : [])
      this.writeDefinition(name, { ...this.readDefinition(name), moves: {}, hasImport: false });
    this.commit(this.repository);
  }

  private commit(repository: Repository): void {
    this.commits.push(repository.commit());
  }

  private listNames(): string[] {
    return fs.readdirSync(this.repository.project.path("objects")).map((file) => file.replace(".json", ""));
  }

  private readDefinition(name: string): Definition {
    return JSON.parse(this.repository.project.read(`objects/${name}.json`));
  }

  private writeDefinition(name: string, definition: Definition): void {
    this.repository.project.write(`objects/${name}.json`, JSON.stringify(definition));
  }
}

test.each([terraform, oldestTerraform, tools.at(-1)!].map((tool, index) => ({ tool, index })))(
  "on $tool.name ($index), any commit either fails its plan or keeps every object, and the newest deploys",
  async ({ tool, index }) => {
    const { seed, numRuns } = runs(1);
    const deployments = fc.array(fc.tuple(fc.nat(50), fc.constantFrom(...ENVIRONMENTS.slice(1))), {
      minLength: 8,
      maxLength: 8,
    });
    const property = fc.property(fc.array(step, { minLength: 5, maxLength: 5 }), deployments, (steps, order) => {
      const history = new RandomHistory(new Repository({ tool }));
      for (const next of steps) history.applyStep(next);
      const { commits, beforePrunes } = history;
      for (const [position, environment] of order) history.deploy(commits[position % commits.length]!, environment);

      for (const environment of ENVIRONMENTS) {
        if (history.deploy(commits.at(-1)!, environment)) continue;
        // The documented step for a state that needs a pruned migration: deploy the last commit that has it.
        expect(beforePrunes).not.toEqual([]);
        for (const commit of beforePrunes) history.deploy(commit, environment);
        expect(history.deploy(commits.at(-1)!, environment)).toBe(true);
      }
    });
    await fc.assert(property, { seed: seed * 10 + index, numRuns, endOnFailure: true });
  },
  3_600_000,
);
