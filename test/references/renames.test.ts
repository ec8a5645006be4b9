import * as fs from "node:fs";
import * as path from "node:path";
import type { TerraformStack } from "cdktf";
import { Moved, Reimport } from "cdktf-migrate";
import { Construct } from "constructs";
import { frameworks, type Lib } from "../support/frameworks";
import { Project } from "../support/project";
import { data, localModule } from "../support/resources";
import { changes, tools } from "../support/terraform";
import { StackRunner, Stacks, type Version } from "./stacks";

const MODULE = `resource "terraform_data" "this" {}\noutput "id" {\n  value = terraform_data.this.id\n}\n`;
const each = (lib: Lib, keys: string[]) => ({ forEach: lib.TerraformIterator.fromList(keys) });

/** Each step renames all that the consumer reads. The consumer's values stay, so any change shows in its plan. */
function shop(step: 0 | 1 | 2, declared = true): Version {
  return (stack, lib) => {
    // The consumer is rendered first, when the producer's moves are not known yet.
    const [app, core] = [stack("app"), stack("core")];
    const scope = step === 0 ? core : new Construct(core, `v${step}`);
    const db = data(scope, "db");
    const zones = data(scope, "zones", "v", each(lib, ["eu", "us"]));
    const network = localModule(scope, "network", "./modules/named");
    if (declared && step > 0) new Moved(core, "wrap", { fromPath: "/", to: scope });
    if (declared && step > 1) new Moved(core, "rename", { fromPath: "v1", to: scope });

    data(app, "plain", db.getStringAttribute("id"));
    data(app, "in-text", `db-${lib.Fn.upper(db.getStringAttribute("id"))}-${network.getString("id")}`);
    data(app, "picked", lib.Fn.lookupNested(zones.fqn, ["eu", "id"]));
    data(app, "all", `\${join(",", [for key, zone in ${zones.fqn} : format("%s=%s", key, zone.id)])}`);
  };
}

function newStacks(options: ConstructorParameters<typeof Stacks>[0] = {}): Stacks {
  const stacks = new Stacks(options);
  stacks.deployment.write("modules/named/main.tf", MODULE);
  return stacks;
}

const [cdktf, cdktn] = frameworks;
const lastTool = tools.at(-1)!;

test.each([
  { tool: tools[0]!, framework: cdktf, hcl: false },
  { tool: lastTool, framework: cdktn, hcl: true },
])("a renamed producer and its consumer deploy in any order: $tool.name, $framework.name, HCL $hcl", (options) => {
  const stacks = newStacks(options);
  const [first, second, third] = [stacks.synth("0", shop(0)), stacks.synth("1", shop(1)), stacks.synth("2", shop(2))];
  const undeclared = stacks.synth("3", shop(2, false));
  first("core").apply();
  first("app").apply();
  const ids = Object.values(first("core").ids()).sort();

  expect(() => undeclared("app").plan()).toThrow(/Unsupported attribute/);
  third("app").expectNoChanges();

  second("core").apply();
  for (const version of [first, third]) version("app").expectNoChanges();
  third("core").apply();
  for (const version of [first, second, third, undeclared]) version("app").expectNoChanges();

  undeclared("core").apply();
  third("app").expectNoChanges();
  expect(() => first("app").plan()).toThrow(/Unsupported attribute/);
  expect(Object.values(undeclared("core").ids()).sort()).toEqual(ids);
});

/** Every way in which keys change. `renamed` says whether the blocks get new names too. */
function rekeyed(after: boolean, renamed: boolean): Version {
  return (stack, lib) => {
    const [core, app] = [stack("core"), stack("app")];
    const shapes: [id: string, before: Keys, after: Keys][] = [
      ["to-map", [0, 1], ["eu", "u s"]],
      ["to-list", ["eu", "us"], [0, 1]],
      ["one-key", ["eu", "us"], ["eu", 'u"s']],
      ["to-loop", [null], ["only"]],
      ["to-single", ["only"], [null]],
    ];
    for (const [id, oldKeys, newKeys] of shapes) {
      const keys = after ? newKeys : oldKeys;
      const made = repeated(core, lib, after && renamed ? `${id}-2` : id, keys);
      const pairs = oldKeys.map((key, index) => [key, newKeys[index]!] as const).filter(([from, to]) => from !== to);
      if (after) new Moved(core, `move-${id}`, { to: made, keys: pairs, ...(renamed && { fromPath: id }) });

      const last = keys.at(-1)!;
      const picked = last === null ? made.getStringAttribute("id") : `\${${made.fqn}[${JSON.stringify(last)}].id}`;
      data(app, `pick-${id}`, picked);
      if (keys.length > 1) {
        data(app, `loop-${id}`, `\${[for key in ${JSON.stringify(keys)} : ${made.fqn}[key].id]}`);
        data(app, `size-${id}`, lib.Fn.lengthOf(made.fqn));
      }
    }
  };
}

type Keys = (string | number | null)[];

function repeated(scope: TerraformStack, lib: Lib, id: string, keys: Keys) {
  const made = data(scope, id, "v", typeof keys[0] === "number" ? { count: keys.length } : {});
  if (typeof keys[0] === "string") made.addOverride("for_each", Object.fromEntries(keys.map((key) => [key, 1])));
  return made;
}

test.each([
  { tool: tools[0]!, framework: cdktn, renamed: true },
  { tool: lastTool, framework: cdktf, renamed: true },
  { tool: tools[0]!, framework: cdktf, renamed: false },
])("a consumer follows keys that change: $tool.name, $framework.name, renamed $renamed", ({ renamed, ...options }) => {
  const stacks = newStacks(options);
  const [before, after] = [stacks.synth("0", rekeyed(false, renamed)), stacks.synth("1", rekeyed(true, renamed))];
  before("core").apply();
  before("app").apply();
  after("app").expectNoChanges();
  expect(changes(after("core").plan())).toEqual({});
  after("core").apply();
  after("app").expectNoChanges();
  // One output cannot have two shapes, so old code fails where the name stays.
  if (renamed) before("app").expectNoChanges();
  else expect(() => before("app").plan()).toThrow(/Invalid index/);
});

test("a loop over instances that came from several blocks fails rather than see a part of them", () => {
  const stacks = newStacks();
  const before = stacks.synth("0", (stack, lib) => {
    for (const id of ["eu", "us"]) data(stack("app"), id, lib.Fn.lengthOf(repeated(stack("core"), lib, id, [id]).fqn));
  });
  const after = (read: (zones: string, lib: Lib) => unknown): Version => {
    return (stack, lib) => {
      const zones = repeated(stack("core"), lib, "zones", ["eu", "us"]);
      for (const id of ["eu", "us"]) new Moved(stack("core"), id, { fromPath: id, to: zones, keys: { [id]: id } });
      data(stack("app"), "read", read(zones.fqn, lib));
    };
  };
  before("core").apply();
  const picking = stacks.synth(
    "1",
    after((zones, lib) => lib.Fn.lookupNested(zones, ["us", "id"])),
  );
  const looping = stacks.synth(
    "2",
    after((zones, lib) => lib.Fn.keys(zones)),
  );
  const [change] = picking("app").plan().raw.resource_changes;
  expect(change.change.after.triggers_replace).toBe(before("core").ids()['terraform_data.us["us"]']);
  expect(() => looping("app").plan()).toThrow(/Unsupported attribute/);

  before("app").apply();
  looping("core").apply();
  before("app").expectNoChanges();
});

test("a generated migration keeps the references too", () => {
  const project = new Project();
  const code = (id: string) =>
    `const core = new lib.TerraformStack(app, "core");
     data(new lib.TerraformStack(app, "app"), "reader", data(core, "${id}", "the database").getStringAttribute("id"));`;
  const [core, app] = ["core", "app"].map((name) => new StackRunner(project.deployment, name)) as [
    StackRunner,
    StackRunner,
  ];
  project.code(code("db"), { stack: false }).synth();
  core.apply();
  app.apply();
  fs.cpSync(project.path("cdktf.out"), project.path("old"), { recursive: true });

  project.code(code("database"), { stack: false });
  expect(project.json(["generate"]).decisions).toMatchObject([{ action: "move", to: "terraform_data.database" }]);
  project.synth();
  app.expectNoChanges();
  core.apply();
  app.expectNoChanges();
  new StackRunner(project.deployment, "app", "old").expectNoChanges();
});

describe("what is written", () => {
  const json = (runner: StackRunner) => JSON.parse(fs.readFileSync(path.join(runner.directory, "cdk.tf.json"), "utf8"));

  test("a reference to something that never moved stays as the framework wrote it", () => {
    const version = (declared: boolean): Version => {
      return (stack) => {
        data(stack("app"), "reader", data(stack("core"), "db").getStringAttribute("id"));
        const other = data(stack("core"), "other");
        if (declared) new Moved(stack("core"), "rename", { fromPath: "old", to: other });
      };
    };
    const stacks = newStacks();
    const [bare, declared] = [stacks.synth("0", version(false)), stacks.synth("1", version(true))];
    expect(json(declared("app"))).toEqual(json(bare("app")));
    expect(json(declared("core")).output).toEqual(json(bare("core")).output);
  });

  test("an old name that another output has taken is neither overwritten nor read", () => {
    const synthesized = newStacks().synth("0", (stack) => {
      const [renamed, other] = [data(stack("core"), "new"), data(stack("core"), "a")];
      new Moved(stack("core"), "rename", { fromPath: "aout", to: renamed });
      data(stack("app"), "reader", renamed.getStringAttribute("put"));
      data(stack("app"), "other", other.getStringAttribute("output"));
    });
    expect(json(synthesized("core")).output["cross-stack-output-terraform_dataaoutput"].value).toBe(
      "${terraform_data.a.output}",
    );
    expect(json(synthesized("app")).resource.terraform_data.reader.triggers_replace).not.toContain("aoutput");
  });

  test("a re-import counts as a rename", () => {
    const synthesized = newStacks().synth("0", (stack) => {
      const db = data(stack("core"), "db-2");
      new Reimport(stack("core"), "again", { fromPath: "db", to: db, id: "x" });
      data(stack("app"), "reader", db.getStringAttribute("id"));
    });
    const name = "cross-stack-output-terraform_datadbid";
    expect(json(synthesized("core")).output[name]).toEqual({ value: "${terraform_data.db-2.id}", sensitive: true });
    expect(json(synthesized("app")).resource.terraform_data.reader.triggers_replace).toContain(name);
  });
});
