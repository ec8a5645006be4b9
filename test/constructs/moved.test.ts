import { createHash } from "node:crypto";
import type { Construct } from "constructs";
import { libOf } from "../support/frameworks";
import { data, localModule, pet, provider, resource } from "../support/resources";
import { computed, describeSuite, each, fromEachStep, group, nameAt, type Scenario, setups } from "./scenarios";

const files = {
  "modules/a/main.tf": 'resource "terraform_data" "a" { triggers_replace = "v" }',
  "modules/b/main.tf": 'resource "terraform_data" "b" { triggers_replace = "v" }',
  "modules/empty/main.tf": "# Nothing is left.",
};

const md5 = (text: string): string => createHash("md5").update(text).digest("hex").slice(0, 8).toUpperCase();

function service(scope: Construct): Construct {
  pet(scope, "name");
  data(group(scope, "disks"), "one");
  data(group(scope, "disks"), "two");
  return scope;
}

const paths: Scenario[] = [
  {
    name: "resources directly in the stack are wrapped in a construct",
    before: (s) => ["a", "b"].forEach((id) => data(s.node.scope!, `${s.node.id}_${id}`)),
    after: (s, { Moved }) => {
      for (const id of ["a", "b"]) {
        new Moved(s, id, { fromPath: `/${s.node.id}_${id}`, to: data(group(s, "store"), id) });
      }
    },
    plan: ["a -> store_a", "b -> store_b"],
  },
  {
    name: "a construct had the id of its stack",
    before: (s) => [data(group(s, "main"), "a"), data(group(s.node.scope!, "main"), `${s.node.id}_b`)],
    after: (s, { Moved }) => {
      new Moved(s, "relative", { fromPath: "./main/a", to: data(s, "a") });
      new Moved(s, "absolute", { fromPath: `/./main/${s.node.id}_b`, to: data(s, "b") });
    },
    plan: ["main_a -> a", "main_b -> b"],
  },
  {
    name: "one declaration moves all below a renamed construct",
    before: (s) => service(group(s, "blue")),
    after: (s, { Moved }) => new Moved(s, "m", { fromPath: "blue", to: service(group(s, "green")) }),
    plan: [
      "random_pet.blue_name -> random_pet.green_name",
      "blue_disks_one -> green_disks_one",
      "blue_disks_two -> green_disks_two",
    ],
  },
  {
    name: "all that a scope held is wrapped",
    before: (s) => [data(s, "a"), localModule(s, "m", "./modules/a")],
    after: (s, { Moved }) => {
      data(group(s, "wrap"), "a");
      localModule(group(s, "wrap"), "m", "./modules/a");
      new Moved(s, "move", { fromPath: ".", to: group(s, "wrap") });
    },
    plan: ["a -> wrap_a", "module.m.a -> module.wrap_m.a"],
  },
  {
    name: "a subtree is unwrapped beside a resource that was there already",
    before: (s) => [data(group(s, "wrap"), "a"), data(s, "other")],
    after: (s, { Moved }) => [data(s, "a"), data(s, "other"), new Moved(s, "move", { fromPath: "wrap", to: s })],
    plan: ["wrap_a -> a"],
  },
  {
    name: "except leaves a namesake where it is",
    before: (s) => [data(group(s, "blue"), "a"), data(group(s, "blue"), "b")],
    after: (s, { Moved }) => {
      data(group(s, "blue"), "b");
      data(group(s, "green"), "a");
      new Moved(s, "move", { fromPath: "blue", to: group(s, "green"), except: [data(group(s, "green"), "b")] });
    },
    plan: ["blue_a -> green_a", "create green_b"],
  },
  {
    name: "a declaration beats what a subtree move infers",
    before: (s) => [data(group(s, "blue"), "a"), data(group(s, "blue"), "b")],
    after: (s, { Moved }) => {
      ["a", "b"].forEach((id) => data(group(s, "green"), id));
      new Moved(s, "all", { fromPath: "blue", to: group(s, "green") });
      new Moved(s, "one", { fromPath: "blue/b", to: data(s, "solo") });
    },
    plan: ["blue_a -> green_a", "blue_b -> solo", "create green_b"],
  },
  {
    name: "the ids of cdktf before 0.17, modules included",
    before: (s) => {
      const legacy = (readable: string, path: string) =>
        `main_${s.node.id}_${readable}_${md5(`${s.node.path}/${path}`)}`;
      data(s, "my-link").overrideLogicalId(legacy("mylink", "my-link"));
      pet(group(s, "web_app"), "pet").overrideLogicalId(legacy("webapp_pet", "web_app/pet"));
      localModule(s, "my-net", "./modules/a").overrideLogicalId(legacy("mynet", "my-net"));
    },
    after: (s, { Moved }) => {
      new Moved(s, "move", { to: s, legacyIds: true });
      data(s, "my-link");
      pet(group(s, "web_app"), "pet");
      localModule(s, "my-net", "./modules/a");
    },
    plan: [
      "main_mylink -> my-link",
      "random_pet.main_webapp_pet -> random_pet.web_app_pet",
      "module.main_mynet.a -> module.my-net.a",
    ],
  },
  {
    name: "by old address, with the new name overridden afterwards",
    before: (s) => data(s, "a"),
    after: (s, { Moved }) => {
      const to = data(s, "b");
      new Moved(s, "move", { from: `terraform_data.${nameAt(s, "a")}`, to });
      to.overrideLogicalId(`${s.node.id}_chosen`);
    },
    plan: ["a -> chosen"],
  },
  {
    name: "a type change that the provider supports",
    before: (s) => resource(s, "a", "null_resource", { triggers: { v: "1" } }),
    after: (s, { Moved }) => {
      const to = data(s, "a", { v: "1" });
      new Moved(s, "move", { fromPath: "a", fromType: "null_resource", to });
    },
    plan: ["null_resource.a -> a"],
  },
];

const modules: Scenario[] = [
  {
    name: "a looped module is renamed",
    before: (s) => localModule(s, "m", "./modules/a", each(s, "x", "y")),
    after: (s, { Moved }) =>
      new Moved(s, "move", { fromPath: "m", to: localModule(s, "n", "./modules/a", each(s, "x", "y")) }),
    plan: ['module.m["x"].a -> module.n["x"].a', 'module.m["y"].a -> module.n["y"].a'],
  },
  {
    name: "a resource moves into a module",
    before: (s) => data(s, "a"),
    after: (s, { Moved }) => {
      const module = localModule(s, "m", "./modules/a", each(s, "x"));
      new Moved(s, "move", { fromPath: "a", to: { module, key: "x", address: "terraform_data.a" } });
    },
    plan: ['a -> module.m["x"].a'],
  },
  {
    name: "a resource leaves a module that stays",
    before: (s) => localModule(s, "m", "./modules/a"),
    after: (s, { Moved }) => {
      const module = localModule(s, "m", "./modules/empty");
      new Moved(s, "move", { from: { module, address: "terraform_data.a" }, to: data(s, "a") });
    },
    plan: ["module.m.a -> a"],
  },
  {
    name: "a module gains count",
    before: (s) => localModule(s, "m", "./modules/a"),
    after: (s, { Moved }) => {
      const to = localModule(s, "n", "./modules/a");
      to.addOverride("count", 1);
      new Moved(s, "move", { fromPath: "m", to });
    },
    plan: ["module.m.a -> module.n[0].a"],
  },
  {
    name: "a module gains for_each",
    before: (s) => localModule(s, "m", "./modules/a"),
    after: (s, { Moved }) =>
      new Moved(s, "move", { to: localModule(s, "m", "./modules/a", each(s, "x")), keys: [[null, "x"]] }),
    plan: ['module.m.a -> module.m["x"].a'],
  },
  ...(["old", "new", "mixed"] as const).flatMap((spelling) =>
    fromEachStep(
      `a rename inside a renamed module, declared under the ${spelling} module names`,
      (s, { Moved }) => {
        const [m, n] = ["m", "n"].map((id) => `module.${nameAt(s, id)}`);
        new Moved(s, "outer", { fromPath: "m", to: localModule(s, "n", "./modules/b") });
        new Moved(s, "inner", {
          from: `${spelling === "new" ? n : m}.terraform_data.a`,
          to: `${spelling === "old" ? m : n}.terraform_data.b`,
        });
      },
      {
        "the start": { before: (s) => localModule(s, "m", "./modules/a"), plan: ["module.m.a -> module.n.b"] },
        "the outer move": { before: (s) => localModule(s, "n", "./modules/a"), plan: ["module.n.a -> module.n.b"] },
        "the inner move": { before: (s) => localModule(s, "m", "./modules/b"), plan: ["module.m.b -> module.n.b"] },
      },
    ),
  ),
];

const fifty = Array.from({ length: 50 }, (_, index) => `k${index}`);

function workspaces(scope: Construct, names: Record<string, string>) {
  const entries = Object.entries(names).map((entry) => entry.join(' = "') + '"');
  const all = resource(scope, "workspace", "terraform_data", { input: "${each.value}" });
  all.addOverride("for_each", `\${{ ${entries.join(", ")} }}`);
  const variables = ["region", "token"].map((id) =>
    data(scope, id, `\${terraform_data.${all.friendlyUniqueId}[each.key].id}`, each(scope, ...Object.keys(names))),
  );
  return [all, ...variables];
}

const keys: Scenario[] = [
  {
    name: "a name from before a swap gives the keys of today",
    before: (s) => data(s, "a", "v", { count: 2 }),
    after: (s, { Moved }) => {
      const to = data(s, "c", "v", each(s, "x", "y"));
      new Moved(s, "first", { fromPath: "a", to, keys: ["y", "x"].map((key, index) => [index, key]) });
      new Moved(s, "second", { fromPath: "b", to, keys: { x: "y", y: "x" } });
    },
    plan: ['a[0] -> c["y"]', 'a[1] -> c["x"]'],
  },
  {
    name: "computed keys are kept through a rename, and one is added",
    before: (s) => data(s, "a", "v", computed(s, ...fifty)),
    after: (s, { Moved }) => new Moved(s, "move", { fromPath: "a", to: data(s, "b", "v", computed(s, ...fifty, "z")) }),
    plan: [...fifty.map((key) => `a["${key}"] -> b["${key}"]`), 'create b["z"]'],
  },
  {
    name: "one rule gives every key a prefix",
    before: (s) => data(s, "a", "v", computed(s, ...fifty)),
    after: (s, { Moved }) => {
      const to = data(s, "a", "v", computed(s, ...fifty.map((key) => `eu-${key}`)));
      new Moved(s, "move", { to, keys: fifty.map((key) => [key, `eu-${key}`]) });
    },
    plan: fifty.map((key) => `a["${key}"] -> a["eu-${key}"]`),
  },
  {
    name: "a workspace and its variables change key together",
    before: (s) => workspaces(s, { zones: "zones", web: "web" }),
    after: (s, { Moved }) =>
      new Moved(s, "move", { to: workspaces(s, { dns: "dns", web: "web" }), keys: { zones: "dns" } }),
    plan: [
      'update workspace["zones"] -> workspace["dns"]',
      'region["zones"] -> region["dns"]',
      'token["zones"] -> token["dns"]',
    ],
  },
  ...(
    [
      [
        "count becomes for_each",
        { count: 2 },
        ["eu", "us"],
        [
          [0, "eu"],
          [1, "us"],
        ],
      ],
      [
        "for_each becomes count",
        ["eu", "us"],
        { count: 2 },
        [
          ["eu", 1],
          ["us", 0],
        ],
      ],
      ["a resource gains for_each", {}, ["eu"], [[null, "eu"]]],
      ["a resource loses for_each", ["eu"], {}, [["eu", null]]],
      ["one index of a count is left", { count: 1 }, {}, [[0, null]]],
    ] as const
  ).flatMap(([name, was, is, pairs]) =>
    ["a", "b"].map((id): Scenario => {
      const make = (s: Construct, id: string, shape: object) =>
        data(s, id, "v", Array.isArray(shape) ? each(s, ...shape) : shape);
      const index = (key: unknown) => (key === null ? "" : `[${JSON.stringify(key)}]`);
      return {
        name: id === "a" ? name : `${name}, under a new name`,
        before: (s) => make(s, "a", was),
        after: (s, { Moved }) =>
          new Moved(s, "move", { fromPath: id === "a" ? undefined : "a", to: make(s, id, is), keys: pairs }),
        plan: pairs.map(([from, to]) => `a${index(from)} -> ${id}${index(to)}`),
        control: id === "a" && pairs[0][0] === 0 && pairs[0][1] === null ? "nothing" : "delete",
      };
    }),
  ),
  ...[each, computed].flatMap((loop): Scenario[] => [
    {
      name: `a rename carries the keys that it does not list (${loop.name})`,
      before: (s) => data(s, "a", "v", loop(s, "x", "y")),
      after: (s, { Moved }) =>
        new Moved(s, "move", { fromPath: "a", to: data(s, "b", "v", loop(s, "z", "y")), keys: { x: "z" } }),
      plan: ['a["x"] -> b["z"]', 'a["y"] -> b["y"]'],
    },
    {
      name: `a rename with a declaration for each key carries those that none lists (${loop.name})`,
      before: (s) => data(s, "a", "v", loop(s, "w", "x", "y", "z")),
      after: (s, { Moved }) => {
        const to = data(s, "b", "v", loop(s, "w2", "x2", "y2", "z"));
        for (const key of ["w", "x", "y"]) new Moved(s, key, { fromPath: "a", to, keys: { [key]: `${key}2` } });
      },
      plan: ['a["w"] -> b["w2"]', 'a["x"] -> b["x2"]', 'a["y"] -> b["y2"]', 'a["z"] -> b["z"]'],
    },
    ...fromEachStep(
      `a swap is repeated for an older name (${loop.name})`,
      (s, { Moved }) => {
        const to = data(s, "c", "v", loop(s, "x", "y"));
        for (const id of ["a", "b"]) new Moved(s, `from-${id}`, { fromPath: id, to, keys: { x: "y", y: "x" } });
      },
      Object.fromEntries(
        ["a", "b"].map((id) => [
          id,
          {
            before: (s) => data(s, id, "v", loop(s, "x", "y")),
            plan: [`${id}["x"] -> c["y"]`, `${id}["y"] -> c["x"]`],
          },
        ]),
      ),
    ),
    {
      name: `a loop and a single resource merge (${loop.name})`,
      before: (s) => [data(s, "a", "v", loop(s, "x")), data(s, "b")],
      after: (s, { Moved }) => {
        const to = data(s, "c", "v", loop(s, "x", "y"));
        new Moved(s, "loop", { fromPath: "a", to, keys: { x: "x" } });
        new Moved(s, "single", { fromPath: "b", to, keys: [[null, "y"]] });
      },
      plan: ['a["x"] -> c["x"]', 'b -> c["y"]'],
    },
    {
      name: `keys swap under a new name (${loop.name})`,
      before: (s) => data(s, "a", "v", loop(s, "x", "y", "z")),
      after: (s, { Moved }) => {
        const to = data(s, "b", "v", loop(s, "x", "y", "z"));
        new Moved(s, "move", { fromPath: "a", to, keys: { x: "y", y: "x" } });
      },
      plan: ['a["x"] -> b["y"]', 'a["y"] -> b["x"]', 'a["z"] -> b["z"]'],
    },
    {
      name: `a renamed module changes one key (${loop.name})`,
      before: (s) => localModule(s, "m", "./modules/a", loop(s, "x", "y")),
      after: (s, { Moved }) => {
        const to = localModule(s, "n", "./modules/a", loop(s, "z", "y"));
        new Moved(s, "move", { fromPath: "m", to, keys: { x: "z" } });
      },
      plan: ['module.m["x"].a -> module.n["z"].a', 'module.m["y"].a -> module.n["y"].a'],
    },
  ]),
  {
    name: "indexes shift under a new name",
    before: (s) => data(s, "a", "v", { count: 3 }),
    after: (s, { Moved }) =>
      new Moved(s, "move", {
        fromPath: "a",
        to: data(s, "b", "v", { count: 2 }),
        keys: [
          [1, 0],
          [2, 1],
        ],
      }),
    plan: ["delete a[0]", "a[1] -> b[0]", "a[2] -> b[1]"],
  },
  {
    name: "a resource is split in two",
    before: (s) => data(s, "a", "v", each(s, "x", "y")),
    after: (s, { Moved }) =>
      ["x", "y"].forEach(
        (key) => new Moved(s, `${key}-move`, { fromPath: "a", to: data(s, key), keys: [[key, null]] }),
      ),
    plan: ['a["x"] -> x', 'a["y"] -> y'],
  },
  ...[each, computed].map((loop): Scenario => ({
    name: `two loops are merged into one (${loop.name})`,
    before: (s) => [data(s, "a", "v", loop(s, "x", "y")), data(s, "b", "v", loop(s, "x"))],
    after: (s, { Moved }) => {
      const to = data(s, "c", "v", loop(s, "ax", "ay", "bx"));
      new Moved(s, "first", { fromPath: "a", to, keys: { x: "ax", y: "ay" } });
      new Moved(s, "second", { fromPath: "b", to, keys: { x: "bx" } });
    },
    plan: ['a["x"] -> c["ax"]', 'a["y"] -> c["ay"]', 'b["x"] -> c["bx"]'],
  })),
  {
    name: "two resources are merged into a loop",
    before: (s) => [data(s, "x"), data(s, "y")],
    after: (s, { Moved }) => {
      const to = data(s, "a", "v", each(s, "x", "y"));
      for (const key of ["x", "y"]) new Moved(s, `${key}-move`, { fromPath: key, to, keys: [[null, key]] });
    },
    plan: ['x -> a["x"]', 'y -> a["y"]'],
  },
];

const at =
  (path: string, config: (s: Construct) => object = () => ({})) =>
  (s: Construct) => {
    const ids = path.split("/");
    return data(ids.length > 1 ? group(s, ids.slice(0, -1).join("/")) : s, ids.at(-1)!, "v", config(s));
  };

const chains: Scenario[] = [
  ...fromEachStep(
    "two old paths of one resource",
    (s, { Moved }) => {
      const to = data(s, "c");
      for (const fromPath of ["a", "b"]) new Moved(s, `from-${fromPath}`, { fromPath, to });
    },
    {
      a: { before: at("a"), plan: ["a -> c"] },
      b: { before: at("b"), plan: ["b -> c"] },
      c: { before: at("c"), plan: [], control: "nothing" },
    },
  ),
  ...fromEachStep(
    "a reusable construct's own move inside a construct that moved",
    (s, { Moved }) => {
      const green = group(s, "green");
      new Moved(green, "own", { fromPath: "old", to: data(green, "new") });
      new Moved(s, "move", { fromPath: "blue", to: green });
    },
    {
      "the start": { before: at("blue/old"), plan: ["blue_old -> green_new"] },
      "its own move": { before: at("blue/new"), plan: ["blue_new -> green_new"] },
      "the outer move": { before: at("green/old"), plan: ["green_old -> green_new"] },
    },
  ),
  ...fromEachStep(
    "a rename, and count gained later",
    (s, { Moved }) => new Moved(s, "move", { fromPath: "a", to: data(s, "b", "v", { count: 1 }) }),
    {
      a: { before: at("a"), plan: ["a -> b[0]"] },
      "a with count": { before: at("a", () => ({ count: 1 })), plan: ["a[0] -> b[0]"] },
      b: { before: at("b"), plan: ["b -> b[0]"], control: "nothing" },
    },
  ),
  ...[each, computed].flatMap((loop) =>
    fromEachStep(
      `a rename and two changes of key (${loop.name})`,
      (s, { Moved }) => {
        const to = data(s, "b", "v", loop(s, "z", "k"));
        new Moved(s, "rename", { fromPath: "a", to });
        new Moved(s, "first", { to, keys: { x: "y" } });
        new Moved(s, "second", { to, keys: { y: "z" } });
      },
      {
        'a["x"]': { before: at("a", (s) => loop(s, "x", "k")), plan: ['a["x"] -> b["z"]', 'a["k"] -> b["k"]'] },
        'a["y"]': { before: at("a", (s) => loop(s, "y", "k")), plan: ['a["y"] -> b["z"]', 'a["k"] -> b["k"]'] },
        'b["x"]': { before: at("b", (s) => loop(s, "x", "k")), plan: ['b["x"] -> b["z"]'] },
        'b["y"]': { before: at("b", (s) => loop(s, "y", "k")), plan: ['b["y"] -> b["z"]'] },
      },
    ),
  ),
  ...fromEachStep(
    "a built-in move that continues a declared one",
    (s, { Moved }) => {
      const to = data(s, "c");
      to.moveFromId(`terraform_data.${nameAt(s, "b")}`);
      new Moved(s, "move", { fromPath: "a", to });
    },
    {
      a: { before: at("a"), plan: ["a -> c"] },
      b: { before: at("b"), plan: ["b -> c"], control: "nothing" },
    },
  ),
  {
    name: "beside moveTo",
    before: (s) => [data(s, "a"), data(s, "x")],
    after: (s, { Moved }) => {
      data(s, "y").addMoveTarget(s.node.id);
      data(s, "x").moveTo(s.node.id);
      new Moved(s, "move", { fromPath: "a", to: data(s, "b") });
    },
    plan: ["a -> b", "x -> y"],
  },
  {
    name: "beside MigrateIds",
    before: (s) => data(s, "a"),
    after: (s, { Moved }) => {
      const { Aspects, MigrateIds } = libOf(s);
      Aspects.of(s).add(new MigrateIds());
      new Moved(s, "move", { fromPath: "a", to: data(s, "b") });
    },
    plan: ["a -> b"],
  },
];

describeSuite(setups.straight, {
  files,
  common: (stack) => [provider(stack, "null"), provider(stack, "random")],
  scenarios: [...paths, ...modules, ...keys, ...chains],
});
