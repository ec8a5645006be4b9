import type { TerraformMetaArguments } from "cdktf";
import { Reimport } from "cdktf-migrate";
import type { Construct } from "constructs";
import { localModule, provider, resource } from "../support/resources";
import { Deployment, expectEmpty, migrate } from "../support/terraform";
import { computed, describeSuite, each, fromEachStep, group, nameAt, type Scenario, SETUP, setups } from "./scenarios";

const plain = (scope: Construct, id: string, config?: TerraformMetaArguments) =>
  resource(scope, id, "terraform_data", {}, config);

const scenarios: Scenario[] = [
  {
    name: "a resource",
    before: (s) => plain(s, "a"),
    after: (s, { Reimport }) => new Reimport(s, "r", { fromPath: "a", to: plain(s, "b"), id: "same" }),
    plan: ["forget a", "import b as same"],
  },
  {
    name: "every instance",
    before: (s) => plain(s, "a", { count: 2 }),
    after: (s, { Reimport }) =>
      new Reimport(s, "r", { fromPath: "a", to: plain(s, "b", { count: 2 }), ids: ["p", "q"] }),
    plan: ["forget a[0]", "forget a[1]", "import b[0] as p", "import b[1] as q"],
  },
  ...[each, computed].map((loop): Scenario => ({
    name: `chosen instances, while the others move (${loop.name})`,
    before: (s) => plain(s, "a", loop(s, "x", "y")),
    after: (s, { Reimport }) =>
      new Reimport(s, "r", { fromPath: "a", to: plain(s, "b", loop(s, "x", "y")), ids: { x: "p" } }),
    plan: ['forget a["x"]', 'import b["x"] as p', 'a["y"] -> b["y"]'],
  })),
  {
    name: "count becomes for_each, with a new instance",
    before: (s) => plain(s, "a", { count: 2 }),
    after: (s, { Reimport }) => {
      const to = plain(s, "b", each(s, "x", "y", "z"));
      new Reimport(s, "r", { fromPath: "a", to, ids: { x: "p", y: "q" }, allowReplace: true });
    },
    plan: ["forget a[0]", "forget a[1]", 'import b["x"] as p', 'import b["y"] as q', 'create b["z"]'],
  },
  ...[each, computed].map((loop): Scenario => ({
    name: `a single resource becomes a loop (${loop.name})`,
    before: (s) => plain(s, "a"),
    after: (s, { Reimport }) =>
      new Reimport(s, "r", {
        fromPath: "a",
        to: plain(s, "b", loop(s, "x", "y")),
        ids: { x: "p" },
        allowReplace: true,
      }),
    plan: ["forget a", 'import b["x"] as p', 'create b["y"]'],
  })),
  {
    name: "one instance under a new key",
    before: (s) => plain(s, "a", each(s, "x", "y")),
    after: (s, { Reimport }) => {
      const to = plain(s, "a", each(s, "x2", "y"));
      new Reimport(s, "r", { from: `terraform_data.${nameAt(s, "a")}["x"]`, to, ids: { x2: "p" } });
    },
    plan: ['forget a["x"]', 'import a["x2"] as p'],
  },
  {
    name: "inside a module",
    before: (s) => localModule(s, "m", "./modules/a"),
    after: (s, { Reimport }) => {
      const module = localModule(s, "m", "./modules/b");
      const [from, to] = ["a", "b"].map((name) => ({ module, address: `terraform_data.${name}` }));
      new Reimport(s, "r", { from, to: to!, id: "p" });
    },
    plan: ["forget module.m.a", "import module.m.b as p"],
  },
  ...fromEachStep(
    "a second re-import of a resource",
    (s, { Reimport }) => {
      const to = plain(s, "c");
      for (const fromPath of ["a", "b"]) new Reimport(s, `from-${fromPath}`, { fromPath, to, id: "p" });
    },
    {
      a: { before: (s) => plain(s, "a"), plan: ["forget a", "import c as p"] },
      b: { before: (s) => plain(s, "b"), plan: ["forget b", "import c as p"] },
      c: { before: (s) => plain(s, "c"), plan: [], control: "nothing" },
    },
  ),
  ...fromEachStep(
    "a second re-import, of another instance",
    (s, { Reimport }) => {
      const to = plain(s, "c", each(s, "x", "y", "z"));
      new Reimport(s, "first", { fromPath: "a", to, ids: { x: "p" } });
      new Reimport(s, "second", { fromPath: "b", to, ids: { y: "q" } });
    },
    {
      a: {
        before: (s) => plain(s, "a", each(s, "x", "y", "z")),
        plan: ['forget a["x"]', 'forget a["y"]', 'import c["x"] as p', 'import c["y"] as q', 'a["z"] -> c["z"]'],
      },
      b: {
        before: (s) => plain(s, "b", each(s, "x", "y", "z")),
        plan: ['b["x"] -> c["x"]', 'forget b["y"]', 'import c["y"] as q', 'b["z"] -> c["z"]'],
      },
    },
  ),
  ...fromEachStep(
    "inside a construct that moved",
    (s, { Moved, Reimport }) => {
      const green = group(s, "green");
      new Reimport(green, "r", { fromPath: "a", to: plain(green, "b"), id: "p" });
      new Moved(s, "move", { fromPath: "blue", to: green });
    },
    {
      "the start": { before: (s) => plain(group(s, "blue"), "a"), plan: ["forget blue_a", "import green_b as p"] },
      "the re-import": { before: (s) => plain(group(s, "blue"), "b"), plan: ["blue_b -> green_b"] },
      "the move": { before: (s) => plain(group(s, "green"), "a"), plan: ["forget green_a", "import green_b as p"] },
    },
  ),
];

describeSuite(setups.straight, {
  files: {
    "modules/a/main.tf": 'resource "terraform_data" "a" {}',
    "modules/b/main.tf": 'resource "terraform_data" "b" {}',
  },
  scenarios,
});

describe.each(setups.crossed)(SETUP, (options) => {
  test("a type change that the provider cannot move, and deleting the declaration afterwards", () => {
    const deployment = new Deployment(options);
    const secret = (stack: Construct, type: string) => {
      provider(stack, "random");
      return resource(stack, "secret", type, { length: 12 });
    };
    const result = () => deployment.state().resources[0].instances[0].attributes.result;
    let id = "";
    migrate(
      deployment,
      (stack) => secret(stack, "random_string"),
      (stack) => {
        id = result();
        new Reimport(stack, "r", {
          fromPath: "secret",
          fromType: "random_string",
          to: secret(stack, "random_password"),
          id,
        });
      },
      { "random_string.secret": "forget" },
    );
    expect([deployment.state().resources[0].type, result()]).toEqual(["random_password", id]);

    deployment.synth((stack) => secret(stack, "random_password"));
    expectEmpty(deployment.plan());
  });

  test("a workspace without an id fails its plan instead of forgetting", () => {
    const deployment = new Deployment(options);
    deployment.synth((stack) => plain(stack, "a"));
    deployment.apply();
    deployment.synth(
      (stack) => new Reimport(stack, "r", { fromPath: "a", to: plain(stack, "b"), idByWorkspace: { prod: "p" } }),
    );
    expect(() => deployment.plan()).toThrow(/Invalid index[^]*terraform\.workspace is "default"/);

    deployment.workspace("prod");
    expect(deployment.plan().importing).toEqual(["terraform_data.b"]);
  });
});
