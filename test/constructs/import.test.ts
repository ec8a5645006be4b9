import type { TerraformMetaArguments, TerraformStack } from "cdktf";
import { Import } from "cdktf-migrate";
import type { Construct } from "constructs";
import { libOf } from "../support/frameworks";
import { data, localModule, provider, resource } from "../support/resources";
import { applyMigration, type Build, Deployment } from "../support/terraform";
import { computed, describeSuite, each, type Scenario, SETUP, setups, summarize } from "./scenarios";

/** An import leaves `triggers_replace` empty, so this has none. */
const plain = (scope: Construct, id: string, config?: TerraformMetaArguments) =>
  resource(scope, id, "terraform_data", {}, config);

function variable(scope: Construct, type: string, value: unknown) {
  return new (libOf(scope).TerraformVariable)(scope, "input", { type, default: value });
}

const AWKWARD = 'a"b\\c ${d} %{e} $${f}\n\té';

const scenarios: Scenario[] = [
  {
    name: "one id",
    after: (s, { Import }) => new Import(s, "i", { to: plain(s, "a"), id: "one" }),
    plan: ["import a as one"],
    state: { a: { id: "one" } },
  },
  {
    name: "an id is literal text",
    after: (s, { Import }) => [
      new Import(s, "i", { to: plain(s, "a"), id: AWKWARD }),
      new Import(s, "j", { to: plain(s, "b", { count: 2 }), ids: [AWKWARD, "$"] }),
    ],
    plan: [`import a as ${AWKWARD}`, `import b[0] as ${AWKWARD}`, "import b[1] as $"],
  },
  {
    name: "ids by key, with one key left to be created",
    after: (s, { Import }) =>
      new Import(s, "i", { to: plain(s, "a", each(s, "0", "x", "y")), ids: { 0: "1", x: "2" } }),
    plan: ['import a["0"] as 1', 'import a["x"] as 2', 'create a["y"]'],
  },
  {
    name: "several declarations for one resource with computed keys",
    after: (s, { Import }) => {
      const to = plain(s, "a", computed(s, "x", "y"));
      for (const key of ["x", "y"]) new Import(s, key, { to, ids: { [key]: `id-${key}` } });
    },
    plan: ['import a["x"] as id-x', 'import a["y"] as id-y'],
  },
  {
    name: "an object that is in state already stays as it is",
    before: (s) => plain(s, "a"),
    after: (s, { Import }) => new Import(s, "i", { to: plain(s, "a"), id: "another" }),
    plan: [],
    control: "nothing",
  },
  {
    name: "a variable, alone and within text",
    after: (s, { Import }) => {
      const { stringValue } = variable(s, "string", "acme");
      new Import(s, "i", { to: plain(s, "a"), id: stringValue });
      new Import(s, "j", { to: plain(s, "b"), id: `$${stringValue}/"\${x}/${stringValue}` });
    },
    plan: ["import a as acme", 'import b as $acme/"${x}/acme'],
  },
  {
    name: "a number token and a function call",
    after: (s, { Import }) => {
      const { numberValue } = variable(s, "number", 7);
      const ids = [`n-${numberValue}`, libOf(s).Fn.join("/", ["a", "b"])];
      new Import(s, "i", { to: plain(s, "a", { count: 2 }), ids });
    },
    plan: ["import a[0] as n-7", "import a[1] as a/b"],
  },
  {
    name: "a lazy id, and lazy ids as a whole",
    after: (s, { Import }) => {
      const { Lazy, Token } = libOf(s);
      let late = "too early";
      new Import(s, "i", { to: plain(s, "a"), id: Lazy.stringValue({ produce: () => late }) });
      const ids = Token.asStringMap(Lazy.anyValue({ produce: () => ({ x: late }) }));
      new Import(s, "j", { to: plain(s, "b", each(s, "x")), ids });
      late = "late";
    },
    plan: ["import a as late", 'import b["x"] as late'],
  },
  {
    name: "a map variable as a whole",
    after: (s, { Import }) => {
      const ids = libOf(s).Token.asStringMap(variable(s, "map(string)", { x: "id-x", y: "id-y" }).value);
      new Import(s, "i", { to: plain(s, "a", each(s, "x", "y")), ids });
    },
    plan: ['import a["x"] as id-x', 'import a["y"] as id-y'],
  },
  {
    name: "a list variable as a whole",
    after: (s, { Import }) =>
      new Import(s, "i", { to: plain(s, "a", { count: 2 }), ids: variable(s, "list(string)", ["p", "q"]).listValue }),
    plan: ["import a[0] as p", "import a[1] as q"],
  },
  {
    name: "a variable as a whole, for one workspace",
    after: (s, { Import }) => {
      const value = libOf(s).Token.asStringMap(variable(s, "map(string)", { x: "id-x" }).value);
      new Import(s, "i", { to: plain(s, "a", each(s, "x")), idByWorkspace: { default: value, other: { x: "no" } } });
    },
    plan: ['import a["x"] as id-x'],
  },
  {
    name: "an attribute of a resource that exists",
    before: (s) => resource(s, "source", "terraform_data", { input: "known" }),
    after: (s, { Import }) => {
      const id = resource(s, "source", "terraform_data", { input: "known" }).getStringAttribute("output");
      new Import(s, "i", { to: plain(s, "a"), id });
    },
    plan: ["import a as known"],
  },
  {
    name: "into instances of a module, and into a nested one",
    after: (s, { Import }) => {
      const module = localModule(s, "m", "./modules/outer", each(s, "x", "y"));
      for (const key of ["x", "y"]) {
        new Import(s, key, {
          to: { module, key, address: "module.inner.terraform_data.a" },
          ids: [`${key}0`, `${key}1`],
        });
      }
    },
    plan: ["x", "y"].flatMap((key) =>
      [0, 1].map((i) => `import module.m["${key}"].module.inner.a[${i}] as ${key}${i}`),
    ),
  },
  {
    name: "a resource keeps its own lifecycle settings",
    after: (s, { Import }) => {
      const to = data(s, "a", "v", { lifecycle: { ignoreChanges: ["triggers_replace"] } });
      new Import(s, "i", { to, id: "one" });
    },
    plan: ["import a as one"],
  },
  {
    name: "allowReplace lets the plan replace the object",
    after: (s, { Import }) => new Import(s, "i", { to: data(s, "a"), id: "one", allowReplace: true }),
    plan: ["replace import a as one"],
  },
  {
    name: "beside importFrom",
    after: (s, { Import }) => [
      plain(s, "a").importFrom("built-in"),
      new Import(s, "i", { to: plain(s, "b"), id: "b" }),
    ],
    plan: ["import a as built-in", "import b as b"],
  },
];

describeSuite(setups.crossed, {
  files: {
    "modules/outer/main.tf": 'module "inner" {\n  source = "./inner"\n}',
    "modules/outer/inner/main.tf": 'resource "terraform_data" "a" {\n  count = 2\n}',
  },
  scenarios: scenarios.map((scenario) => ({ control: "create", ...scenario })),
});

describe.each(setups.swapped)(SETUP, (options) => {
  test("each workspace imports its own object, and one without an id creates it", () => {
    const deployment = new Deployment(options);
    deployment.synth((stack) => {
      provider(stack, "random");
      const to = resource(stack, "n", "random_integer", { min: 1, max: 99 });
      new Import(stack, "i", { to, idByWorkspace: { stage: "11,1,99", prod: "22,1,99" } });
    });
    for (const [workspace, id] of Object.entries({ stage: "11", prod: "22" })) {
      deployment.workspace(workspace);
      expect(applyMigration(deployment).importing).toEqual(["random_integer.n"]);
      expect(deployment.ids()).toEqual({ "random_integer.n": id });
    }
    deployment.workspace("dev");
    expect(summarize(deployment.plan())).toEqual(["create random_integer.n"]);
  });

  test("an import that would replace its object fails the plan, in a module too", () => {
    const deployment = new Deployment(options);
    const replaced = 'resource "terraform_data" "a" {\n  triggers_replace = "v"\n}';
    deployment.write("modules/asset/main.tf", replaced);
    deployment.write("elsewhere/outer/main.tf", 'module "inner" {\n  source = "../inner"\n}');
    deployment.write("elsewhere/inner/main.tf", replaced);
    const build =
      (allowReplace: boolean): Build =>
      (stack) => {
        const asset = localModule(stack, "asset", "./modules/asset");
        const direct = localModule(stack, "direct", "../../../elsewhere/outer", {
          skipAssetCreationFromLocalModules: true,
        });
        const targets = [
          data(stack, "a"),
          { module: asset, address: "terraform_data.a" },
          { module: direct, address: "module.inner.terraform_data.a" },
        ];
        targets.forEach((to, index) => new Import(stack, `i${index}`, { to, id: "one", allowReplace }));
      };
    const addresses = [
      "terraform_data.a",
      "module.asset.terraform_data.a",
      "module.direct.module.inner.terraform_data.a",
    ];

    deployment.synth(build(false));
    const error = errorOf(() => deployment.plan());
    for (const address of addresses) expect(error).toMatch(new RegExp(` ${address} has (lifecycle.)?prevent_destroy`));

    deployment.synth(build(true));
    expect(deployment.plan().actions).toEqual(Object.fromEntries(addresses.map((address) => [address, "replace"])));
  });

  test("an id that turns out empty fails the plan", () => {
    const deployment = new Deployment({ ...options, env: { TF_VAR_input: "" } });
    const id = (stack: TerraformStack) => new (libOf(stack).TerraformVariable)(stack, "input", {}).stringValue;
    deployment.synth((stack) => {
      const empty = id(stack);
      new Import(stack, "i", { to: plain(stack, "a"), id: empty });
      new Import(stack, "j", { to: plain(stack, "b", { count: 2 }), ids: ["fine", empty] });
    });
    expect(errorOf(() => deployment.plan()).match(/no non-null, non-empty-string arguments/g)).toHaveLength(2);
  });

  test("an id comes from another stack", () => {
    const deployment = new Deployment(options);
    deployment.synth((stack, lib, app) => {
      const producer = new lib.TerraformStack(app, "producer");
      const source = resource(producer, "source", "terraform_data", { input: "from-producer" });
      new Import(stack, "i", { to: plain(stack, "a"), id: `${source.getStringAttribute("output")}/a` });
    });
    deployment.run("-chdir=../producer", "init");
    deployment.run("-chdir=../producer", "apply", "-auto-approve");
    expect(summarize(applyMigration(deployment))).toEqual(["import a as from-producer/a"]);
  });
});

function errorOf(run: () => unknown): string {
  try {
    run();
  } catch (error) {
    return (error as Error).message.replace(/\s+/g, " ");
  }
  throw new Error("It did not fail.");
}
