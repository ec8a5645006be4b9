import childProcess from "node:child_process";
import * as fs from "node:fs";
import * as path from "node:path";
import type { TerraformElement, TerraformStack } from "cdktf";
import { Import, MigrationError, Moved, ProviderMove, Reimport, Removed } from "cdktf-migrate";
import { frameworks } from "../support/frameworks";
import { data, localModule, provider, resource } from "../support/resources";
import { scratchDirectory } from "../support/scratch";
import { Deployment, expectEmpty, oldestTerraform } from "../support/terraform";
import { each, group, summarize } from "./scenarios";

function declareAll(stack: TerraformStack): void {
  new Moved(stack, "move", { fromPath: "a", to: data(stack, "b") });
  new Import(stack, "import", { to: resource(stack, "i", "terraform_data", {}, { count: 2 }), ids: ["p", "q"] });
  new Removed(stack, "remove", { from: 'terraform_data.gone["k"]' });
  new Reimport(stack, "again", { fromPath: "old", to: resource(stack, "new", "terraform_data"), id: "r" });
  new ProviderMove(stack, "root", { fromPath: "m", providers: [provider(stack, "random")], remaining: "forget" });
}

afterEach(() => jest.restoreAllMocks());

describe.each(frameworks)("$name", (framework) => {
  const { App, TerraformStack, Testing } = framework.lib;
  const newStack = (): TerraformStack => new TerraformStack(Testing.app({ outdir: scratchDirectory() }), "main");

  test("Testing.synth, synthHcl and fullSynth have the blocks, each time, and start no process", () => {
    const spies = (["spawn", "spawnSync", "exec", "execSync", "execFile", "execFileSync", "fork"] as const).map(
      (name) => jest.spyOn(childProcess, name),
    );
    const stack = newStack();
    declareAll(stack);
    const [json, hcl] = [Testing.synth(stack), Testing.synthHcl(stack)];
    const { moved, removed, import: imports } = JSON.parse(json);
    expect([moved.length, removed.length, imports.length]).toEqual([4, 3, 2]);
    expect(hcl.match(/^(moved|removed|import) \{/gm)).toHaveLength(9);
    expect([Testing.synth(stack), Testing.synthHcl(stack)]).toEqual([json, hcl]);

    const directory = path.join(Testing.fullSynth(stack), "stacks", "main");
    const written = JSON.parse(fs.readFileSync(path.join(directory, "cdk.tf.json"), "utf8"));
    expect(written.moved).toEqual(moved);
    expect(fs.readdirSync(path.join(directory, written.module.m.source))).toEqual(["main.tf.json"]);
    for (const spy of spies) expect(spy).not.toHaveBeenCalled();
  });

  test("skipValidation does not turn the checks off", () => {
    const app = new App({ outdir: scratchDirectory(), skipValidation: true });
    new Moved(new TerraformStack(app, "main"), "x", { from: "terraform_data.a", to: "terraform_data.typo" });
    expect(() => app.synth()).toThrow(MigrationError);
  });

  test("old paths follow a custom allocateLogicalId", () => {
    class Custom extends TerraformStack {
      protected override allocateLogicalId({ node }: TerraformElement): string {
        return node.path.replaceAll("/", "-");
      }
    }
    const stack = new Custom(Testing.app(), "main");
    data(group(stack, "green"), "a");
    new Moved(stack, "x", { fromPath: "blue", to: group(stack, "green") });
    expect(JSON.parse(Testing.synth(stack)).moved).toEqual([
      { from: "terraform_data.main-blue-a", to: "terraform_data.main-green-a" },
      { from: "terraform_data.main-green-a[0]", to: "terraform_data.main-green-a" },
    ]);
  });

  test("many instances take one block", () => {
    const stack = newStack();
    const keys = Array.from({ length: 100 }, (_, index) => `k${index}`);
    new Moved(stack, "x", { fromPath: "a", to: data(stack, "b", "v", each(stack, ...keys)) });
    const to = data(stack, "c", "v", each(stack, ...keys));
    for (const key of keys) new Import(stack, key, { to, ids: { [key]: key } });
    expect(JSON.parse(Testing.synth(stack))).toMatchObject({ moved: { length: 1 }, import: { length: 1 } });
  });
});

test("the oldest supported Terraform takes all five constructs, beside an override", () => {
  const deployment = new Deployment({ tool: oldestTerraform });
  deployment.write("modules/m/main.tf", 'provider "random" {}\nresource "random_pet" "x" {}');
  deployment.synth((stack) => {
    for (const id of ["a", "old", "p"]) data(stack, id);
    data(stack, "gone", "v", each(stack, "k"));
    localModule(stack, "m", "./modules/m");
  });
  deployment.apply();
  deployment.synth((stack) => {
    declareAll(stack);
    data(stack, "q");
    stack.addOverride("moved", [{ from: "terraform_data.p", to: "terraform_data.q" }]);
  });
  expect(summarize(deployment.plan())).toEqual([
    "a -> b",
    'forget gone["k"]',
    "forget module.m.random_pet.x",
    "forget old",
    "import i[0] as p",
    "import i[1] as q",
    "import new as r",
    "p -> q",
  ]);
  deployment.apply();
  expectEmpty(deployment.plan());
});

test("blocks given as overrides reach the HCL output, where the framework would drop them", () => {
  const deployment = new Deployment({ hcl: true });
  deployment.synth((stack) => ["a", "p", "gone"].map((id) => data(stack, id)));
  deployment.apply();
  deployment.synth((stack) => {
    new Moved(stack, "move", { fromPath: "a", to: data(stack, "b") });
    data(stack, "q");
    resource(stack, "i", "terraform_data");
    stack.addOverride("moved", [{ from: "terraform_data.p", to: "terraform_data.q" }]);
    stack.addOverride("removed", { "//": "why", from: "terraform_data.gone", lifecycle: { destroy: false } });
    stack.addOverride("import", [{ for_each: { k: 'x"y' }, to: "terraform_data.i", id: "${each.value}" }]);
  });
  expect(summarize(deployment.plan())).toEqual(["a -> b", "forget gone", 'import i as x"y', "p -> q"]);
});
