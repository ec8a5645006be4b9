// Declarations with no snapshot to check them: the plan is right, or the synth or the plan fails.
import * as fs from "node:fs";
import * as path from "node:path";
import { GoogleProvider } from "@cdktf/provider-google/lib/provider";
import { StorageBucket } from "@cdktf/provider-google/lib/storage-bucket";
import { MigrationError, Moved, ProviderMove, Reimport, Removed } from "cdktf-migrate";
import { Construct } from "constructs";
import { frameworks } from "../support/frameworks";
import { data, localModule, provider, resource } from "../support/resources";
import { applyMigration, type Build, Deployment, oldestTerraform, terraform, tools } from "../support/terraform";
import { computed, each, group, nameAt, rootProvider, SETUP, short, summarize } from "./scenarios";
import { problemsOf, synthForRemoteBackend } from "./synth";

const T = "terraform_data";
const MODULES = {
  "modules/a/main.tf": `resource "${T}" "a" { triggers_replace = "v" }\nmoved {\nfrom = ${T}.old\nto = ${T}.a\n}`,
  "modules/outer/main.tf": 'module "inner" { source = "../number" }',
  "modules/number/main.tf": 'locals { max = 9 }\nresource "random_integer" "n" {\nmin = 1\nmax = local.max\n}',
};

function createDeployment(options = {}): Deployment {
  const deployment = new Deployment(options);
  for (const [file, text] of Object.entries(MODULES)) deployment.write(file, text);
  return deployment;
}

const address = (scope: Construct, id: string, key = ""): string => `${T}.${nameAt(scope, id)}${key}`;
const counted = (scope: Construct, id: string, count: number | string, source = "./modules/a") => {
  const module = localModule(scope, id, source);
  module.addOverride("count", count);
  return module;
};

interface Case {
  readonly name: string;
  readonly before: (scope: Construct) => unknown;
  /** With `isComplete`, the declarations account for every instance. */
  readonly after: (scope: Construct, isComplete: boolean) => unknown;
  /** The objects that the incomplete declarations miss, as the plan's errors name them. */
  readonly missed: readonly string[];
  readonly plan: readonly string[];
}

// prettier-ignore
const cases: Case[] = [
  {
    name: "a rename drops count",
    before: (s) => [data(s, "a", "v", { count: 1 }), counted(s, "m", 1)],
    after: (s) => [new Moved(s, "r", { fromPath: "a", to: data(s, "b") }), new Moved(s, "q", { fromPath: "m", to: localModule(s, "n", "./modules/a") })],
    missed: [],
    plan: ["a[0] -> b", "module.m[0].a -> module.n.a"],
  },
  {
    name: "a rename keeps or gains count, or has none",
    before: (s) => [data(s, "a", "v", { count: 2 }), data(s, "c"), data(s, "e"), localModule(s, "m", "./modules/a")],
    after: (s) => [["a", data(s, "b", "v", { count: 2 })], ["c", data(s, "d", "v", { count: 1 })], ["e", data(s, "f")], ["m", localModule(s, "n", "./modules/a")]].map(([fromPath, to]: any) => new Moved(s, `from-${fromPath}`, { fromPath, to })),
    missed: [],
    plan: ["a[0] -> b[0]", "a[1] -> b[1]", "c -> d[0]", "e -> f", "module.m.a -> module.n.a"],
  },
  {
    name: "a rename drops a count of two",
    before: (s) => data(s, "a", "v", { count: 2 }),
    after: (s, isComplete) => [new Moved(s, "r", { fromPath: "a", to: data(s, "b") }), isComplete && new Removed(s, "q", { from: address(s, "a", "[1]") })],
    missed: ["a[1]"],
    plan: ["a[0] -> b", "forget a[1]"],
  },
  ...([["for_each", ["x"], undefined, '["x"]', ""], ["for_each for count", ["x"], 1, '["x"]', "[0]"], ["count for for_each", 1, ["x"], "[0]", '["x"]'], ["no key for for_each", undefined, ["x"], "", '["x"]']] as const).map(([name, was, is, oldKey, newKey]): Case => {
    const create = (s: Construct, id: string, shape: any) => data(s, id, "v", Array.isArray(shape) ? each(s, ...shape) : { count: shape });
    const parseKey = (key: string) => JSON.parse(key.slice(1, -1) || "null");
    return {
      name: `a rename drops ${name}`,
      before: (s) => create(s, "a", was),
      after: (s, isComplete) => new Moved(s, "r", { fromPath: "a", to: create(s, "b", is), keys: isComplete ? [[parseKey(oldKey), parseKey(newKey)]] : undefined }),
      missed: [Array.isArray(is) ? `b${oldKey || '["no key"]'}` : `a${oldKey}`],
      plan: [`a${oldKey} -> b${newKey}`],
    };
  }),
  {
    name: "a rename has an occupied target",
    before: (s) => [data(s, "a"), data(s, "b")],
    after: (s, isComplete) => { const b = data(s, "b"); return new Moved(s, "r", { fromPath: "a", to: isComplete ? data(s, "c") : b }); },
    missed: ["a[0]"],
    plan: ["a -> c"],
  },
  {
    name: "two loops merge with no keys",
    before: (s) => [data(s, "a", "v", computed(s, "x")), data(s, "b", "v", computed(s, "y"))],
    after: (s, isComplete) => { const to = data(s, "c", "v", computed(s, "x", "y")); return [["a", "x"], ["b", "y"]].map(([fromPath, key]) => new Moved(s, `from-${fromPath}`, { fromPath, to, keys: isComplete ? [[key!, key!]] : undefined })); },
    missed: ['a["x"]'],
    plan: ['a["x"] -> c["x"]', 'b["y"] -> c["y"]'],
  },
  ...(["listed", "removed", "removed with the rest"] as const).map((outcome): Case => ({
    name: `a merge misses a key, which is then ${outcome}`,
    before: (s) => [data(s, "a", "v", computed(s, "x", "y")), data(s, "all", "v", computed(s, "k"))],
    after: (s, isComplete) => {
      const isListed = outcome === "listed";
      const to = data(s, "all", "v", computed(s, "k", "x", ...(isListed ? ["y"] : [])));
      new Moved(s, "r", { fromPath: "a", to, keys: { x: "x", ...(isComplete && isListed && { y: "y" }) } });
      if (isComplete && !isListed) new Removed(s, "q", { from: address(s, "a", outcome === "removed" ? '["y"]' : "") });
    },
    missed: ['a["y"]'],
    plan: ['a["x"] -> all["x"]', outcome === "listed" ? 'a["y"] -> all["y"]' : 'forget a["y"]'],
  })),
  {
    name: "a split misses a key of a type with required arguments and a provider alias",
    before: (s) => resource(s, "a", "random_integer", { min: 1, max: "${length(each.key) + 1}" }, { ...computed(s, "x", "y", "z"), provider: rootProvider(s, "random", "east") }),
    after: (s, isComplete) => [["x"], ["y", "z"]].map((keys) => {
      const to = resource(s, `part-${keys[0]}`, "random_integer", { min: 1, max: "${length(each.key) + 1}" }, { ...computed(s, ...keys), provider: rootProvider(s, "random", "east") });
      return new Moved(s, `to-${keys[0]}`, { fromPath: "a", to, keys: keys.slice(0, isComplete ? 2 : 1).map((key) => [key, key]) });
    }),
    missed: ['random_integer.a["z"]'],
    plan: ["x", "y", "z"].map((key) => `random_integer.a["${key}"] -> random_integer.part-${key === "x" ? "x" : "y"}["${key}"]`),
  },
  ...["a", "b"].map((id): Case => ({
    name: `count becomes for_each ${id === "a" ? "in place" : "under a new name"}, and an index is missed`,
    before: (s) => data(s, "a", "v", { count: 2 }),
    after: (s, isComplete) => new Moved(s, "r", { fromPath: id === "a" ? undefined : "a", to: data(s, id, "v", computed(s, "x", "y")), keys: [[0, "x"], [1, "y"]].slice(0, isComplete ? 2 : 1) }),
    missed: ["a[1]"],
    plan: [`a[0] -> ${id}["x"]`, `a[1] -> ${id}["y"]`],
  })),
  ...["m", "n"].map((id): Case => ({
    name: `a nested module's count becomes for_each ${id === "m" ? "in place" : "under a new name"}, and an index is missed`,
    before: (s) => counted(s, "m", 2, "./modules/outer"),
    after: (s, isComplete) => new Moved(s, "r", { fromPath: id === "m" ? undefined : "m", to: localModule(s, id, "./modules/outer", computed(s, "x", "y")), keys: [[0, "x"], [1, "y"]].slice(0, isComplete ? 2 : 1) }),
    missed: ["module.m[1].module.inner.random_integer.n"],
    plan: ["x", "y"].map((key, index) => `module.m[${index}].module.inner.random_integer.n -> module.${id}["${key}"].module.inner.random_integer.n`),
  })),
  {
    name: "a computed key is overwritten",
    before: (s) => data(s, "a", "v", computed(s, "x", "y")),
    after: (s, isComplete) => [new Moved(s, "r", { fromPath: "a", to: data(s, "b", "v", computed(s, "y")), keys: { x: "y" } }), isComplete && new Removed(s, "q", { from: address(s, "a", '["y"]'), destroy: true })],
    missed: ['a_displaced["y"]'],
    plan: ['a["x"] -> b["y"]', 'delete a["y"]'],
  },
  ...[each, computed].flatMap((loop): Case[] => [undefined, { z: "w" }].map((keys) => ({
    name: `a state is older than a swap, with ${keys ? "other keys" : "no keys"} declared for its name (${loop.name})`,
    before: (s) => data(s, "v1", "v", loop(s, "a", "b", "z")),
    after: (s) => {
      const to = data(s, "v3", "v", loop(s, "a", "b", keys?.z ?? "z"));
      return [new Moved(s, "r", { fromPath: "v1", to, keys }), new Moved(s, "q", { fromPath: "v2", to, keys: { a: "b", b: "a" } })];
    },
    missed: [],
    plan: ['v1["a"] -> v3["b"]', 'v1["b"] -> v3["a"]', `v1["z"] -> v3["${keys?.z ?? "z"}"]`],
  }))),
  ...[each, computed].map((loop): Case => ({
    name: `a state is older than a swap and than the move of its construct (${loop.name})`,
    before: (s) => data(group(s, "blue"), "v1", "v", loop(s, "a", "b")),
    after: (s) => {
      const green = group(s, "green");
      const to = data(green, "v3", "v", loop(s, "a", "b"));
      new Moved(green, "r", { fromPath: "v1", to });
      new Moved(green, "q", { fromPath: "v2", to, keys: { a: "b", b: "a" } });
      new Moved(s, "p", { fromPath: "blue", to: green });
    },
    missed: [],
    plan: ['blue_v1["a"] -> green_v3["b"]', 'blue_v1["b"] -> green_v3["a"]'],
  })),
];

const buildAll =
  (build: (each: Case, scope: Construct) => unknown): Build =>
  (stack) => {
    for (const alias of [undefined, "east"]) provider(stack, "random", alias);
    cases.forEach((each, index) => build(each, new Construct(stack, `s${index}`)));
  };
const [before, incomplete, complete] = [
  buildAll(({ before }, scope) => before(scope)),
  buildAll(({ after }, scope) => after(scope, false)),
  buildAll(({ after }, scope) => after(scope, true)),
];

describe.each([
  { tool: oldestTerraform, framework: frameworks[0], hcl: false },
  { tool: terraform, framework: frameworks[1], hcl: true },
  { tool: tools.at(-1) ?? terraform, framework: frameworks[0], hcl: false },
])(SETUP, (options) => {
  test("each missed instance fails the plan, or with a local state the synth; complete declarations are clean", () => {
    const deployment = createDeployment(options);
    deployment.synth(before);
    deployment.apply();
    const byCase = (lines: readonly string[]) =>
      Object.fromEntries(
        cases.map(({ name }, index) => [
          name,
          lines
            .filter((line) => line.includes(`s${index}_`))
            .map(short)
            .sort(),
        ]),
      );
    const missed = Object.fromEntries(cases.map(({ name, missed }) => [name, missed]));

    const stopped = byCase(problemsOf(incomplete, deployment).map(({ code, address }) => `${code} ${address}`));
    for (const { name, missed } of cases)
      expect([name, stopped[name]]).toEqual([name, missed.map(() => expect.stringMatching(/^object-lost /))]);

    synthForRemoteBackend(deployment, incomplete);
    let failure = "";
    try {
      deployment.plan();
    } catch (error) {
      failure = (error as Error).message.replace(/\s+/g, " ");
    }
    expect(failure).toContain("Instance cannot be destroyed");
    const refused = failure.matchAll(/module\.cdktf_migrate_unlisted\[0\]\.(\S+(?: key"\])?) has \S*prevent_destroy/g);
    expect(byCase([...refused].map(([, address]) => address!.replace(/_\w{8}(_displaced)_\w{8}/, "$1")))).toEqual(
      missed,
    );

    // The control: with `prevent_destroy` off, the same plan deletes exactly those objects.
    const directory = path.join(deployment.stackDirectory, "cdktf-migrate");
    for (const name of fs.globSync("**/main.tf.json", { cwd: directory })) {
      const file = path.join(directory, name);
      fs.writeFileSync(file, fs.readFileSync(file, "utf8").replaceAll('_destroy": true', '_destroy": false'));
    }
    const deleted = Object.values(deployment.plan().actions).filter((action) => action === "delete");
    expect(deleted).toHaveLength(cases.flatMap(({ missed }) => missed).length);

    deployment.synth(complete);
    const localPlan = deployment.plan();
    synthForRemoteBackend(deployment, complete);
    const removals = Object.entries(localPlan.actions).filter(([, action]) => ["forget", "delete"].includes(action));
    const remotePlan = applyMigration(deployment, Object.fromEntries(removals));
    for (const plan of [localPlan, remotePlan]) {
      const actual = cases.map(({ name }, index) => [name, summarize(plan, `s${index}_`)]);
      expect(actual).toEqual(cases.map(({ name, plan }) => [name, plan.toSorted()]));
    }
    deployment.run("destroy", "-auto-approve");
    expect(deployment.ids()).toEqual({});
  });
});

describe("a local state", () => {
  /** The problems of a synth for a workspace that has these objects. */
  function listProblems(objects: string[], build: Build, file = "terraform.tfstate", deployment = createDeployment()) {
    writeState(deployment, file, objects);
    try {
      deployment.synth(build);
      return [];
    } catch (error) {
      if (!(error instanceof MigrationError)) throw error;
      return error.diagnostics.map(({ code, path }) => `${code} ${path}`);
    }
  }

  function writeState(deployment: Deployment, file: string, objects: string[]): void {
    const resources = objects.map((text) => {
      const [, module, type = T, name, key] = /^(?:(module\.\w+)\.)?(?:(\w+)\.)?(\w+)(?:\[(.*)\])?$/.exec(text)!;
      return { mode: "managed", module, type, name, instances: [{ index_key: key && JSON.parse(key) }] };
    });
    deployment.write(file, JSON.stringify({ version: 4, resources }));
  }

  const inScope = (path: string): string => {
    const stack = new frameworks[0].lib.TerraformStack(new Construct(undefined as never, ""), "main");
    return nameAt(stack, path);
  };
  const rename =
    (fromPath: string): Build =>
    (s) =>
      new Moved(s, "x", { fromPath, to: data(s, "new") });
  const reusable =
    (id: string, fromPath: string): Build =>
    (s) =>
      new Moved(group(s, id), "x", { fromPath, to: data(group(s, id), "new") });
  const subtree: Build = (s) => [
    ["a", "b"].map((id) => data(group(s, "green"), id)),
    new Moved(s, "x", { fromPath: "blue", to: group(s, "green") }),
  ];
  const removal: Build = (s) => new Removed(s, "x", { fromPath: "later", type: T });

  // prettier-ignore
  test.each<[string, string[], Build, string?]>([
    ["a mistyped fromPath", ["old"], rename("odl")],
    ["a mistyped from", ["old"], (s) => new Moved(s, "x", { from: `${T}.odl`, to: data(s, "new") })],
    ["a missing fromType", ["null_resource.old"], rename("old")],
    ["a mistyped key", ['a["zones"]', 'a["web"]'], (s) => new Moved(s, "x", { to: data(s, "a", "v", each(s, "dns", "web")), keys: { zone: "dns" } })],
    ["a mistyped key in a rename", ['a["zones"]', 'a["web"]'], (s) => new Moved(s, "x", { fromPath: "a", to: data(s, "b", "v", each(s, "dns", "web")), keys: { zone: "dns" } })],
    ...[each, computed].map((loop): [string, string[], Build] => [`a mistyped source of a merge (${loop.name})`, ['a["x"]', 'all["k"]'], (s) => new Moved(s, "x", { fromPath: "typo", to: data(s, "all", "v", loop(s, "k", "x")), keys: { x: "x" } })]),
    ["a mistyped module", ["module.old.a"], (s) => new Moved(s, "x", { fromPath: "odl", to: localModule(s, "new", "acme/net/aws") })],
    ["a mistyped subtree", [inScope("bleu/a")], subtree],
    ["a mistyped path in a reusable construct", [inScope("db/old")], reusable("db", "odl"), "main/db/x"],
    ["a mistyped path out of a new construct", ["old"], reusable("db", "../odl"), "main/db/x"],
    ["a mistyped re-import", ["old"], (s) => new Reimport(s, "x", { fromPath: "odl", to: data(s, "new"), id: "i" })],
    ["a mistyped resource of a ProviderMove", ["module.m.old"], (s) => new ProviderMove(s, "x", { module: "module.m", providers: [provider(s, "random")], resources: { [`${T}.odl`]: data(s, "new") }, remaining: "destroy" })],
    ["a Removed for a later name", ["earlier"], removal],
    ["a Removed for a key under a later name", ['earlier["k"]'], (s) => new Removed(s, "x", { from: `${T}.later["k"]` })],
  ])("stops the synth on %s", (_, objects, build, origin = "main/x") => {
    expect(listProblems(objects, build)).toEqual([`move-unmatched ${origin}`]);
  });

  // prettier-ignore
  test.each<[string, string[], Build]>([
    ["a new environment", [], rename("old")],
    ["a pending move and a deletion", ["old", "dropped"], rename("old")],
    ["an applied move and a deletion", ["new", "dropped"], rename("old")],
    ["a target that is younger than its declaration", ["other"], (s, ...rest) => [data(s, "other"), rename("old")(s, ...rest)]],
    ["a young target and the deletion of another type", ["random_pet.dropped"], rename("old")],
    ["a young target and a dropped key", ['a["x"]', 'a["y"]'], (s, ...rest) => [data(s, "a", "v", each(s, "x")), rename("old")(s, ...rest)]],
    ["a resource added to a subtree that moves, and a deletion", [inScope("blue/a"), "dropped"], subtree],
    ["a resource added to a subtree that moved, and a deletion", [inScope("green/a"), "dropped"], subtree],
    ["a new reusable construct and a deletion", ["dropped"], reusable("db", "old")],
    ["a pending removal and a deletion", ["later", "dropped"], removal],
    ["an applied removal and the deletion of another type", ["random_pet.dropped"], removal],
    ["an applied re-import and a deletion", ["new", "dropped"], (s) => new Reimport(s, "x", { fromPath: "old", to: data(s, "new"), id: "i" })],
    ["the marker of a transfer that was pruned", ["cdktf_migrate_transferred_0123456789ab"], removal],
  ])("passes %s", (_, objects, build) => {
    expect(listProblems(objects, build)).toEqual([]);
  });

  test("is checked in every workspace, also beside one that cannot be read", () => {
    const deployment = createDeployment();
    deployment.write("terraform.tfstate", '{ "encrypted_data": "" }');
    expect(listProblems(["old"], rename("odl"), "workspaces/prod/terraform.tfstate", deployment)).toEqual([
      "move-unmatched main/x",
    ]);
  });

  test("shows unlisted keys of a for_each that becomes count in place", () => {
    const build: Build = (s) => new Moved(s, "x", { to: data(s, "a", "v", { count: 2 }), keys: [["x", 0]] });
    expect(listProblems(['a["x"]', 'a["y"]'], build)).toEqual(["object-lost main/x"]);
  });

  test("tells an applied removal by its backup, and the printed fix deletes an object otherwise", () => {
    const deployment = createDeployment();
    deployment.synth((s) => ["later", "first", "second"].map((id) => data(s, id)));
    deployment.apply();
    const keep =
      (...ids: string[]): Build =>
      (s, ...rest) => [ids.map((id) => data(s, id)), removal(s, ...rest)];
    deployment.synth(keep("first", "second"));
    deployment.apply();
    deployment.synth(keep("second"));
    deployment.apply();

    const fix = problemsOf(keep(), deployment)[0]!.fix.replace(/.*add: /, "");
    deployment.synth((s, ...rest) => [keep()(s, ...rest), new Function("Removed", fix).call(s, Removed)]);
    applyMigration(deployment, { [`${T}.second`]: "delete" });
  });
});

test("a split of a remote module's computed keys needs a Removed for the rest, where no state can be read", () => {
  const split =
    (hasRemoval: boolean): Build =>
    (s) => {
      s.addOverride("terraform.cloud", { organization: "acme" });
      for (const key of ["x", "y"]) {
        const to = localModule(s, key, "acme/net/aws", computed(s, key));
        new Moved(s, `to-${key}`, { fromPath: "m", to, keys: [[key, key]] });
      }
      if (hasRemoval) new Removed(s, "rest", { from: "module.m" });
    };
  expect(problemsOf(split(false))).toMatchObject([{ code: "remaining-required", address: "module.m" }]);
  const deployment = new Deployment();
  deployment.synth(split(true));
  expect(deployment.config().removed).toEqual([{ from: "module.m", lifecycle: { destroy: false } }]);
});

test("a shift that may be a merge stops the synth, and both printed fixes give the right moves", () => {
  const build =
    (order: string[], keys?: [number, number][]): Build =>
    (s) => {
      const to = data(s, "c", "v", { count: 2 });
      for (const fromPath of order) new Moved(s, fromPath, { fromPath, to, keys: fromPath === "b" ? [[0, 1]] : keys });
    };
  expect(problemsOf(build(["a", "b"]))).toMatchObject([
    { code: "ambiguous-move", path: "main/a", fix: expect.stringContaining("keys: [[0,1]]") },
  ]);
  const deployment = new Deployment();
  deployment.synth((s) => data(s, "a", "v", { count: 1 }));
  deployment.apply();
  deployment.synth(build(["a", "b"], [[0, 1]]));
  expect(summarize(deployment.plan())).toEqual(["a[0] -> c[1]", "create c[0]"]);

  deployment.synth((s) => ["a", "b"].map((id) => data(s, id, "v", { count: 1 })));
  deployment.apply();
  deployment.synth(build(["b", "a"]));
  expect(summarize(deployment.plan())).toEqual(["a[0] -> c[0]", "b[0] -> c[1]"]);
});

test("the copy of a real resource is valid, with nested and dynamic blocks and only an aliased provider", () => {
  const deployment = new Deployment();
  deployment.write(
    "modules/bucket/main.tf",
    `terraform {
      required_providers { google = { source = "hashicorp/google" } }
    }
    resource "google_storage_bucket" "this" {
      name     = lower("ACME")
      location = "EU"
      labels   = { (lower("KEY")) = "v" }
      versioning { enabled = true }
      dynamic "lifecycle_rule" {
        for_each = [1]
        iterator = rule
        content {
          action { type = "Delete" }
          condition { age = rule.value }
        }
      }
    }`,
  );
  synthForRemoteBackend(deployment, (s) => {
    const google = new GoogleProvider(s, "google", { alias: "eu" });
    const { forEach } = computed(s, "x");
    const rule = { action: { type: "Delete" }, condition: { age: 1 } };
    const settings = { name: forEach!.key, location: "EU", lifecycleRule: [rule], provider: google, forEach };
    new Moved(s, "r", { fromPath: "a", to: new StorageBucket(s, "b", settings) });
    new Moved(s, "q", { fromPath: "m", to: localModule(s, "n", "./modules/bucket", { providers: [google] }) });
  });
  const readCopy = (directory: string) =>
    JSON.parse(
      fs.readFileSync(path.join(deployment.stackDirectory, "cdktf-migrate", directory, "main.tf.json"), "utf8"),
    );
  expect(readCopy("unlisted").resource.google_storage_bucket.a).toMatchObject({
    location: "EU",
    provider: "google.eu",
  });
  expect(readCopy("unlisted/m").resource.google_storage_bucket.this).toHaveProperty("dynamic");
  expect(JSON.parse(deployment.run("validate", "-json"))).toMatchObject({ valid: true, diagnostics: [] });
});

test("a re-import with computed keys stops if the old instances have indexes", () => {
  const deployment = new Deployment();
  deployment.synth((s) => data(s, "a", "v", { count: 1 }));
  deployment.apply();
  const build: Build = (s) =>
    new Reimport(s, "x", {
      fromPath: "a",
      to: resource(s, "b", T, {}, computed(s, "k")),
      ids: { k: "i" },
      allowReplace: true,
    });
  expect(problemsOf(build, deployment)).toMatchObject([{ code: "object-lost", address: `${T}.a[0]` }]);
  synthForRemoteBackend(deployment, build);
  expect(() => deployment.plan()).toThrow("Instance cannot be destroyed");
});

test("a renamed module gets its provider alias from a ProviderMove, and the copy uses a root configuration", () => {
  const deployment = new Deployment();
  const writeModule = (header: string) =>
    deployment.write("modules/m/main.tf", `${header}\nresource "random_pet" "x" { provider = random.inner }`);
  writeModule('provider "random" { alias = "inner" }');
  deployment.synth((s) => localModule(s, "m", "./modules/m"));
  deployment.apply();
  writeModule("terraform {\nrequired_providers {\nrandom = { configuration_aliases = [random.inner] }\n}\n}");
  synthForRemoteBackend(deployment, (s) => {
    const module = localModule(s, "n", "./modules/m");
    new Moved(s, "x", { fromPath: "m", to: module });
    new ProviderMove(s, "p", {
      module,
      providers: [{ provider: provider(s, "random", "root"), moduleAlias: "inner" }],
    });
  });
  expect(deployment.config().module.cdktf_migrate_unlisted.providers).toEqual({ "random.root": "random.root" });
  expect(summarize(applyMigration(deployment))).toEqual(["module.m.random_pet.x -> module.n.random_pet.x"]);
});

test("hundreds of renames get a warning in place of the blocks that would slow every plan, and a merge keeps its own", () => {
  const deployment = new Deployment();
  synthForRemoteBackend(deployment, (s) => {
    for (let index = 0; index < 501; index++)
      new Moved(s, `x${index}`, { fromPath: `a${index}`, to: data(s, `b${index}`) });
    new Moved(s, "merge", { fromPath: "loop", to: data(s, "all", "v", computed(s, "k")) });
  });
  const targets = deployment.config().moved.map(({ to }: any) => to);
  expect(targets).toContain(`module.cdktf_migrate_unlisted[0].${T}.loop`);
  expect(targets).toHaveLength(501 * 2 + 4);
  expect(fs.readFileSync(path.join(deployment.directory, "cdktf.out/manifest.json"), "utf8")).toContain(
    "only those with computed keys are checked",
  );
});
