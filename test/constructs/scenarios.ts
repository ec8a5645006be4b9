// Terraform runs are the cost of these tests, so many independent refactors share one deployment.
import type { TerraformMetaArguments, TerraformProvider, TerraformStack } from "cdktf";
import { Import, Moved, ProviderMove, Reimport, Removed } from "cdktf-migrate";
import { Construct } from "constructs";
import { frameworks, libOf } from "../support/frameworks";
import { changes, Deployment, type DeploymentOptions, type Plan, terraform, tools } from "../support/terraform";

const declarations = { Import, Moved, ProviderMove, Reimport, Removed };
export type Declarations = typeof declarations;
const inert = Object.fromEntries(Object.keys(declarations).map((name) => [name, Construct])) as unknown as Declarations;

export interface Scenario {
  readonly name: string;
  readonly before?: (scope: Construct) => void;
  readonly after: (scope: Construct, declarations: Declarations, isControl: boolean) => void;
  /** All that the plan does, as {@link summarize} words it. */
  readonly plan: readonly string[];
  /**
   * What the plan does, among other things, without the declarations; or the error with which it fails.
   * @default "delete"
   */
  readonly control?: "delete" | "create" | "nothing" | "Provider configuration not present";
  /** Attributes in state afterwards, by short address. `provider` is the configuration that state names. */
  readonly state?: Readonly<Record<string, Record<string, unknown>>>;
}

export interface Suite {
  readonly scenarios: readonly Scenario[];
  /** Adds what all scenarios share. */
  readonly common?: (stack: TerraformStack) => void;
  /** Files by path, for both versions of the code. */
  readonly files?: Readonly<Record<string, string>>;
}

const [cdktf, cdktn] = frameworks;
const tofu = tools.at(-1) ?? terraform;

/** Each list has both tools, both frameworks and both formats; together they have every pair of them. */
export const setups = {
  straight: [
    { tool: terraform, framework: cdktf, hcl: false },
    { tool: tofu, framework: cdktn, hcl: true },
  ],
  crossed: [
    { tool: terraform, framework: cdktn, hcl: false },
    { tool: tofu, framework: cdktf, hcl: true },
  ],
  swapped: [
    { tool: terraform, framework: cdktf, hcl: true },
    { tool: tofu, framework: cdktn, hcl: false },
  ],
};

export const SETUP = "$tool.name, $framework.name, hcl: $hcl";

/** Deploys the old code of all scenarios, plans the new code without and with its declarations, and applies that. */
export function describeSuite(setupList: readonly DeploymentOptions[], { scenarios, common, files = {} }: Suite): void {
  describe.each(setupList)(SETUP, (options) => {
    let run: ReturnType<typeof deploy>;

    function deploy() {
      const deployment = new Deployment(options);
      for (const [file, text] of Object.entries(files)) deployment.write(file, text);
      const synth = (build: (scenario: Scenario, scope: Construct) => void): void =>
        deployment.synth((stack) => {
          common?.(stack);
          scenarios.forEach((scenario, index) => build(scenario, new Construct(stack, `s${index}`)));
        });

      synth(({ before }, scope) => before?.(scope));
      deployment.apply();
      const oldIds = deployment.ids();
      synth(({ after }, scope) => after(scope, inert, true));
      const control = planOrError(deployment);
      synth(({ after }, scope) => after(scope, declarations, false));
      const plan = deployment.plan();
      deployment.apply();
      return { oldIds, control, plan, next: deployment.plan(), ids: deployment.ids(), state: deployment.state() };
    }

    beforeAll(() => void (run = deploy()));

    test.each(scenarios.map((scenario, index) => ({ ...scenario, id: `s${index}_` })))("$name", (scenario) => {
      const { id, control = "delete", state = {} } = scenario;
      expect(summarize(run.plan, id)).toEqual(scenario.plan.toSorted());
      expect(summarize(run.next, id)).toEqual([]);

      for (const [address, action] of Object.entries(run.plan.actions)) {
        if (!address.includes(id) || run.plan.importing.includes(address)) continue;
        const oldId = run.oldIds[run.plan.previous[address] ?? address];
        if (action === "no-op" || action === "update") expect(run.ids[address]).toBe(oldId);
      }
      expect(readState(run.state, id)).toMatchObject(state);

      if (typeof run.control === "string") {
        const errors = run.control.split("Error: ").filter((error) => error.includes(id));
        expect(errors[0]?.split("\n")[0] ?? "nothing").toBe(control);
      } else {
        const actions = Object.entries(changes(run.control)).flatMap(([key, action]) =>
          key.includes(id) ? action : [],
        );
        expect(actions.length > 0 ? actions : ["nothing"]).toContain(control);
      }
    });
  });
}

function planOrError(deployment: Deployment): Plan | string {
  try {
    return deployment.plan();
  } catch (error) {
    return (error as Error).message;
  }
}

/** An address without the scenario's id, hashes and the type `terraform_data`. */
export function short(address: string): string {
  return address.replace(/(?<![a-z])s\d+_|_[0-9A-F]{8}\b|terraform_data\./g, "");
}

/** Sorted lines such as `a -> b`, `update a -> b`, `forget a` and `import b as ID`. */
export function summarize({ actions, previous, raw }: Plan, id = ""): string[] {
  const lines: string[] = [];
  for (const { address, change } of raw.resource_changes ?? []) {
    const [action, from] = [actions[address], previous[address]];
    if (!action || !`${address} ${from}`.includes(id)) continue;
    const verb = action === "no-op" ? "" : `${action} `;
    if (change.importing) lines.push(`${verb}import ${short(address)} as ${change.importing.id}`);
    else if (action === "delete" || action === "forget") lines.push(verb + short(from ?? address));
    else if (from) lines.push(`${verb}${short(from)} -> ${short(address)}`);
    else if (verb) lines.push(verb + short(address));
  }
  return lines.sort();
}

function readState(state: any, id: string): Record<string, unknown> {
  const entries = state.resources.map(({ module, type, name, provider, instances }: any) => [
    [module, type, name].filter(Boolean).join("."),
    { ...instances[0]?.attributes, provider: provider.replace(/provider\["[^/]+\/(.*)"\]/, "$1") },
  ]) as [string, unknown][];
  return Object.fromEntries(entries.filter(([key]) => key.includes(id)).map(([key, value]) => [short(key), value]));
}

/** The construct at a path below `scope`, made as needed. */
export function group(scope: Construct, path: string): Construct {
  return path.split("/").reduce((parent, id) => parent.node.tryFindChild(id) ?? new Construct(parent, id), scope);
}

/** The name that the framework itself gives an element at a path below `scope`. */
export function nameAt(scope: Construct, path: string): string {
  const lib = libOf(scope);
  const ids = [...scope.node.path.split("/").slice(1), ...path.split("/")];
  const stack = new lib.TerraformStack(new Construct(undefined as never, ""), "main");
  const parent = ids.slice(0, -1).reduce((outer: Construct, id) => new Construct(outer, id), stack);
  return new lib.TerraformElement(parent, ids.at(-1)!).friendlyUniqueId;
}

/** `for_each` over literal keys. */
export function each(scope: Construct, ...keys: string[]): Pick<TerraformMetaArguments, "forEach"> {
  return { forEach: libOf(scope).TerraformIterator.fromList(keys) };
}

/** `for_each` over keys that only Terraform can work out. */
export function computed(scope: Construct, ...keys: string[]): Pick<TerraformMetaArguments, "forEach"> {
  const { Fn, TerraformIterator } = libOf(scope);
  return { forEach: TerraformIterator.fromList(Fn.split(",", keys.join(","))) };
}

/** A provider that {@link Suite.common} added. */
export function rootProvider(scope: Construct, type: string, alias?: string): TerraformProvider {
  const stack = libOf(scope).TerraformStack.of(scope);
  return stack.node.findChild(["provider", type, alias].filter(Boolean).join("-")) as TerraformProvider;
}

/** One scenario for each earlier version of the code, since a state may have stopped at any of them. */
export function fromEachStep(
  name: string,
  after: Scenario["after"],
  steps: Readonly<Record<string, Pick<Scenario, "before" | "plan" | "control">>>,
): Scenario[] {
  return Object.entries(steps).map(([step, rest]) => ({ name: `${name}, from ${step}`, after, ...rest }));
}
