import { data, localModule, resource } from "../support/resources";
import { computed, describeSuite, each, fromEachStep, group, nameAt, type Scenario, setups } from "./scenarios";

const scenarios: Scenario[] = [
  ...[false, true].flatMap((destroy): Scenario[] => {
    const verb = destroy ? "delete" : "forget";
    return [
      {
        name: `a resource (${verb})`,
        before: (s) => data(s, "a", "v", { count: 2 }),
        after: (s, { Removed }) =>
          new Removed(s, "r", { fromPath: "a", type: "terraform_data", ...(destroy && { destroy }) }),
        plan: [`${verb} a[0]`, `${verb} a[1]`],
      },
      {
        name: `a module (${verb})`,
        before: (s) => localModule(s, "m", "./modules/pair"),
        after: (s, { Removed }) => new Removed(s, "r", { fromPath: "m", type: "module", destroy }),
        plan: [`${verb} module.m.a`, `${verb} module.m.b`],
      },
      {
        name: `one instance of a resource and of a module (${verb})`,
        before: (s) => [data(s, "a", "v", each(s, "a", "b")), localModule(s, "m", "./modules/b", each(s, "a", "b"))],
        after: (s, { Removed }) => {
          data(s, "a", "v", each(s, "b"));
          localModule(s, "m", "./modules/b", each(s, "b"));
          new Removed(s, "r", { from: `terraform_data.${nameAt(s, "a")}["a"]`, destroy });
          new Removed(s, "q", { from: `module.${nameAt(s, "m")}["a"]`, destroy });
        },
        plan: [`${verb} a["a"]`, `${verb} module.m["a"].b`],
      },
    ];
  }),
  {
    name: "one instance is forgotten and another destroyed, among computed keys",
    before: (s) => data(s, "a", "v", computed(s, "x", "y", "z")),
    after: (s, { Removed }) => {
      data(s, "a", "v", computed(s, "z"));
      new Removed(s, "x", { from: `terraform_data.${nameAt(s, "a")}["x"]` });
      new Removed(s, "y", { from: `terraform_data.${nameAt(s, "a")}["y"]`, destroy: true });
    },
    plan: ['forget a["x"]', 'delete a["y"]'],
  },
  {
    name: "a resource in one instance of a module that stays",
    before: (s) => localModule(s, "m", "./modules/pair", each(s, "x", "y")),
    after: (s, { Removed }) => {
      const module = localModule(s, "m", "./modules/b", each(s, "x", "y"));
      new Removed(s, "r", { from: { module, key: "x", address: "terraform_data.a" } });
    },
    plan: ['forget module.m["x"].a', 'delete module.m["y"].a'],
  },
  {
    name: "a resource in all instances of a module that stays",
    before: (s) => localModule(s, "m", "./modules/pair", each(s, "x", "y")),
    after: (s, { Removed }) => {
      const module = localModule(s, "m", "./modules/b", each(s, "x", "y"));
      new Removed(s, "r", { from: { module, address: "terraform_data.a" } });
    },
    plan: ['forget module.m["x"].a', 'forget module.m["y"].a'],
  },
  {
    name: "a resource is forgotten inside a module that is destroyed",
    before: (s) => localModule(s, "m", "./modules/pair"),
    after: (s, { Removed }) => [
      new Removed(s, "all", { fromPath: "m", type: "module", destroy: true }),
      new Removed(s, "one", { from: `module.${nameAt(s, "m")}.terraform_data.a` }),
    ],
    plan: ["forget module.m.a", "delete module.m.b"],
  },
  {
    name: "a resource is rescued from a module that is forgotten",
    before: (s) => localModule(s, "m", "./modules/pair"),
    after: (s, { Moved, Removed }) => [
      new Removed(s, "all", { fromPath: "m", type: "module" }),
      new Moved(s, "one", {
        from: `module.${nameAt(s, "m")}.terraform_data.a`,
        to: resource(s, "a", "terraform_data"),
      }),
    ],
    plan: ["module.m.a -> a", "forget module.m.b"],
  },
  ...fromEachStep(
    "a resource is dropped from a construct that moved",
    (s, { Moved, Removed }) => {
      data(group(s, "green"), "b");
      new Removed(group(s, "green"), "r", { fromPath: "a", type: "terraform_data" });
      new Moved(s, "move", { fromPath: "blue", to: group(s, "green") });
    },
    Object.fromEntries(
      ["blue", "green"].map((id) => [
        id,
        {
          before: (s) => ["a", "b"].map((name) => data(group(s, id), name)),
          plan: [`forget ${id}_a`, ...(id === "blue" ? ["blue_b -> green_b"] : [])],
        },
      ]),
    ),
  ),
  ...["m", "n"].flatMap((named) =>
    fromEachStep(
      `a resource is dropped from a renamed module, declared under ${named}`,
      (s, { Moved, Removed }) => [
        new Moved(s, "move", { fromPath: "m", to: localModule(s, "n", "./modules/b") }),
        new Removed(s, "r", { from: `module.${nameAt(s, named)}.terraform_data.a` }),
      ],
      {
        m: {
          before: (s) => localModule(s, "m", "./modules/pair"),
          plan: ["forget module.m.a", "module.m.b -> module.n.b"],
        },
        n: { before: (s) => localModule(s, "n", "./modules/pair"), plan: ["forget module.n.a"] },
      },
    ),
  ),
  ...["a", "b"].flatMap((named) =>
    fromEachStep(
      `a key is dropped from a renamed resource, declared under ${named}`,
      (s, { Moved, Removed }) => [
        new Moved(s, "move", { fromPath: "a", to: data(s, "b", "v", each(s, "y")) }),
        new Removed(s, "r", { from: `terraform_data.${nameAt(s, named)}["x"]` }),
      ],
      {
        a: { before: (s) => data(s, "a", "v", each(s, "x", "y")), plan: ['forget a["x"]', 'a["y"] -> b["y"]'] },
        b: { before: (s) => data(s, "b", "v", each(s, "x", "y")), plan: ['forget b["x"]'] },
      },
    ),
  ),
  ...[each, computed].map((loop): Scenario => ({
    name: `a key is dropped while another changes under a new name (${loop.name})`,
    before: (s) => data(s, "a", "v", loop(s, "x", "y", "z")),
    after: (s, { Moved, Removed }) => [
      new Moved(s, "move", { fromPath: "a", to: data(s, "b", "v", loop(s, "k", "z")), keys: { y: "k" } }),
      new Removed(s, "r", { from: `terraform_data.${nameAt(s, "a")}["x"]` }),
    ],
    plan: ['forget a["x"]', 'a["y"] -> b["k"]', 'a["z"] -> b["z"]'],
  })),
  ...[each, computed].flatMap((loop) =>
    (["a rename before the change of keys", "a declaration that repeats the keys"] as const).flatMap((link) => {
      const repeats = link.endsWith("repeats the keys");
      return fromEachStep(
        `an overwritten key is removed under the old name of ${link} (${loop.name})`,
        (s, { Moved, Removed }) => {
          const [a, b] = [`terraform_data.${nameAt(s, "a")}`, `terraform_data.${nameAt(s, "b")}`];
          const rekey = { to: data(s, "c", "v", loop(s, "y", "z")), keys: { x: "y" } };
          new Moved(s, "first", repeats ? { from: a, ...rekey } : { from: a, to: b });
          new Moved(s, "second", { from: b, ...rekey });
          for (const name of repeats ? [a, b] : [a]) new Removed(s, `r-${name}`, { from: `${name}["y"]` });
        },
        {
          ...Object.fromEntries(
            ["a", "b"].map((id) => [
              id,
              {
                before: (s) => data(s, id, "v", loop(s, "x", "y", "z")),
                plan: [`forget ${id}["y"]`, `${id}["x"] -> c["y"]`, `${id}["z"] -> c["z"]`],
              },
            ]),
          ),
          c: { before: (s) => data(s, "c", "v", loop(s, "y", "z")), plan: [], control: "nothing" },
        },
      );
    }),
  ),
  {
    // The same declarations fit a key that was overwritten, if the computed keys hold it. Then the plan fails.
    name: "a computed key changes and is dropped, before a rename",
    before: (s) => data(s, "a", "v", computed(s, "x", "z")),
    after: (s, { Moved, Removed }) => {
      const to = data(s, "b", "v", computed(s, "z"));
      new Moved(s, "rekey", { to, keys: { x: "y" } });
      new Removed(s, "r", { from: `terraform_data.${nameAt(s, "a")}["y"]` });
      new Moved(s, "rename", { fromPath: "a", to });
    },
    plan: ['forget a["x"]', 'a["z"] -> b["z"]'],
  },
];

describeSuite(setups.swapped, {
  files: {
    "modules/pair/main.tf": 'resource "terraform_data" "a" {}\nresource "terraform_data" "b" {}',
    "modules/b/main.tf": 'resource "terraform_data" "b" {}',
  },
  scenarios,
});
