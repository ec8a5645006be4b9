// Holds the model to real plans. Each case has names of its own, so one plan judges a hundred of them.
import * as path from "node:path";
import * as fc from "fast-check";
import { LocalModules } from "../../lib/constructs/local-modules";
import { Address } from "../../lib/model/address";
import { Configuration } from "../../lib/model/configuration";
import { predictFates } from "../../lib/model/fates";
import { writeFile } from "../support/scratch";
import { Deployment, tools } from "../support/terraform";
import { awkwardKey, literal, runs } from "./keys";

type Key = string | number | undefined;
interface Step {
  readonly name: string;
  readonly key: Key;
}
/** Module steps, then perhaps a resource. */
interface Place {
  readonly modules: readonly Step[];
  readonly resource?: Step;
}
interface Module {
  readonly resources: Record<string, Key[]>;
  readonly calls: Record<string, { keys: Key[]; module: Module }>;
  readonly moves: readonly (readonly [Place, Place])[];
  readonly removals: readonly (readonly [Place, boolean])[];
}
interface Case {
  readonly objects: readonly Place[];
  readonly root: Module;
}

const cases: fc.Arbitrary<Case> = awkwardKey.chain((awkward) => {
  const key = fc.constantFrom<Key>(undefined, undefined, undefined, undefined, 0, 0, 1, awkward);
  const step = (...names: string[]) => fc.record({ name: fc.constantFrom(...names), key });
  const modules = (minLength: number, maxLength: number) => fc.array(step("m", "n"), { minLength, maxLength });
  const resource = (depth: number): fc.Arbitrary<Place> =>
    fc.record({ modules: modules(0, depth), resource: step("a", "b") });
  const call = (depth: number): fc.Arbitrary<Place> => fc.record({ modules: modules(1, depth) });
  const keys = fc.constantFrom<Key[]>([undefined], [undefined], [], [0], [0, 1], [awkward]);
  const module = (depth: number): fc.Arbitrary<Module> =>
    fc.record({
      resources: fc.dictionary(fc.constantFrom("a", "b"), keys, { maxKeys: 1 }),
      calls:
        depth === 0
          ? fc.constant({})
          : fc.dictionary(
              fc.constantFrom("m", "n"),
              fc.record({ keys, module: module(depth - 1).map(withValidMoves) }),
              { maxKeys: 1 },
            ),
      moves: fc.array(
        fc.oneof(
          fc.tuple(resource(depth), resource(depth)),
          ...(depth > 0 ? [fc.tuple(call(depth), call(depth)).filter(staysOutside)] : []),
        ),
        { maxLength: depth === 2 ? 3 : 1 },
      ),
      removals: fc.array(fc.tuple(depth > 0 ? fc.oneof(resource(1), call(1)) : resource(0), fc.boolean()), {
        maxLength: depth === 2 ? 1 : 0,
      }),
    });
  return fc.record({
    objects: fc.array(resource(2), { minLength: 12, maxLength: 30 }),
    root: module(2),
  });
});

/** `m.n1.a` is `module.m.module.n[1].terraform_data.a`. */
function at(text: string): Place {
  const steps = text.split(".").map(([name, key]) => ({ name: name!, key: key === undefined ? key : Number(key) }));
  return /[ab]/.test(steps.at(-1)!.name) ? { modules: steps.slice(0, -1), resource: steps.at(-1) } : { modules: steps };
}

function moving(from: string, to: string, rest: Partial<Module> = {}): Module {
  return { resources: {}, calls: {}, removals: [], moves: [[at(from), at(to)]], ...rest };
}

const calling = (name: string, keys: Key[], module: Module) => ({ calls: { [name]: { keys, module } } });
const renaming = moving("a", "b", { resources: { b: [undefined] } });
const holding = (keys: Key[]): Module => ({ resources: { a: keys }, calls: {}, moves: [], removals: [] });

/** The blocks of nested modules, in ways that only one random case in thousands has. */
const RARE_CASES: Case[] = [
  // A child's block takes an object into a grandchild, by itself or with its call.
  {
    objects: [at("m.a")],
    root: moving("a", "b", calling("m", [undefined], moving("a", "n.a", calling("n", [undefined], renaming)))),
  },
  {
    objects: [at("m.m1.a")],
    root: moving("a", "b", calling("m", [undefined], moving("m", "n", calling("n", [0, 1], renaming)))),
  },
  // The root's block clashes with that of a child which holds no object, or forms a cycle with it.
  { objects: [], root: moving("n1.m", "m.m0", calling("n", [0, 1], moving("m", "m1"))) },
  { objects: [], root: moving("n0.m", "n1.m", calling("n", [0, 1], moving("m0", "n"))) },
  // A change of keys alone forms one too, where it and the child's block each continue the other.
  { objects: [], root: moving("m2.n", "m1.n2", calling("m", [0, 1], moving("n2", "n"))) },
  { objects: [], root: moving("m2.n0", "m1.n1", calling("m", [0, 1], moving("m", "n"))) },
  // The implied move of a resource that gains or loses count closes a cycle. One that keeps its key closes none.
  ...["a", "a0"].flatMap((resource) =>
    [[undefined], [0]].flatMap((keys): Case[] => {
      const inner = calling("m", [undefined], holding(keys));
      const objects = [at(`n2.m.${resource}`)];
      return [
        { objects, root: moving("n2", "n1", calling("n", [0, 1], moving("n", "m", inner))) },
        { objects, root: moving("n2.m", "n", calling("n", [0, 1], { ...holding([]), ...inner })) },
      ];
    }),
  ),
];

/** A module that moves into itself ends up at a depth that varies from plan to plan. */
function staysOutside([{ modules: from }, { modules: to }]: [Place, Place]): boolean {
  return from.length >= to.length || from[0]!.name !== to[0]!.name;
}

/** A module that is wrong in itself is Terraform's to report. */
function withValidMoves(module: Module): Module {
  const moves = module.moves.filter(([from, to]) => {
    const { name } = from.modules[0] ?? from.resource!;
    return !(name in module.resources || name in module.calls) && spell(from, "") !== spell(to, "");
  });
  return { ...module, moves };
}

/** OpenTofu alone moves a module that gains or loses `count`. The model assumes the worse, as Terraform does. */
function changesModuleCount({ parent }: Address, configuration: Configuration): boolean {
  return (parent?.steps ?? []).some((step) => {
    const kind = configuration.tryFindBlock(step)?.repetition.kind;
    return (step.key === undefined && kind === "count") || (step.key === 0 && kind === "single");
  });
}

function spell({ modules, resource }: Place, prefix: string, withKeys = true): string {
  const steps = [
    ...modules.map((step) => ["module", step] as const),
    ...(resource ? [["terraform_data", resource] as const] : []),
  ];
  return steps
    .map(([type, { name, key }], index) => {
      return `${type}.${index === 0 ? prefix : ""}${name}${key === undefined || !withKeys ? "" : `[${literal(key)}]`}`;
    })
    .join(".");
}

function repetition(keys: Key[]): object {
  if (typeof keys[0] === "string") return { for_each: `\${toset([${literal(keys[0])}])}` };
  return keys.length === 1 && keys[0] === undefined ? {} : { count: keys.length };
}

/** The JSON of a module. Those that it calls are written below `directory`. */
function write({ resources, calls, moves, removals }: Module, directory: string, prefix: string): any {
  const module = Object.entries(calls).map(([name, { keys, module }]) => {
    const source = `./${prefix}${name}`;
    const child = path.join(directory, source);
    writeFile(path.join(child, "main.tf.json"), JSON.stringify(merge([write(module, child, "")])));
    return [prefix + name, { source, ...repetition(keys) }];
  });
  return {
    resource: Object.entries(resources).map(([name, keys]) => ({
      terraform_data: { [prefix + name]: repetition(keys) },
    })),
    module: module.map((entry) => Object.fromEntries([entry])),
    moved: moves.map(([from, to]) => ({ from: spell(from, prefix), to: spell(to, prefix) })),
    removed: removals.map(([from, destroy]) => ({ from: spell(from, prefix, false), lifecycle: { destroy } })),
  };
}

function merge(files: any[]): Record<string, unknown> {
  const kinds = ["resource", "module", "moved", "removed"].map(
    (kind) => [kind, files.flatMap((file) => file[kind])] as const,
  );
  return Object.fromEntries(kinds.filter(([, blocks]) => blocks.length > 0));
}

function stateOf(objects: readonly Address[]): string {
  const resources = new Map<string, any>();
  for (const address of objects) {
    const id = address.withKey(undefined).text;
    const { parent, type, name, key } = address;
    const provider = 'provider["terraform.io/builtin/terraform"]';
    if (!resources.has(id))
      resources.set(id, { module: parent?.text, mode: "managed", type, name, provider, instances: [] });
    resources.get(id).instances.push({ index_key: key, schema_version: 0, attributes: { id: address.text } });
  }
  return JSON.stringify({
    version: 4,
    terraform_version: "1.7.0",
    serial: 1,
    lineage: "cases",
    resources: [...resources.values()],
  });
}

function prepare(deployment: Deployment, samples: readonly Case[]) {
  return samples.map(({ objects: places, root }, index) => {
    const prefix = `c${index}_`;
    const directory = path.join(deployment.directory, "cases");
    const file = write(root, directory, prefix);
    const configuration = new Configuration([file], "root", new LocalModules().loaderIn(directory));
    const texts = new Set(places.map((place) => Address.parse(spell(place, prefix)).text));
    const objects = [...texts]
      .map(Address.parse)
      .filter((address) => deployment.tool.name !== "tofu" || !changesModuleCount(address, configuration));
    const predicted = predictFates({ objects, configuration, statements: configuration.statements });
    const prediction = { ...predicted, rejections: [...predicted.rejections, ...(predicted.impliedCycles ?? [])] };
    for (const call of file.module)
      for (const body of Object.values<any>(call)) body.source = `../../../cases/${body.source}`;
    return { prefix, file, objects, prediction };
  });
}

const FATES: Record<string, string> = { "no-op": "kept", delete: "destroyed", forget: "forgotten" };

describe.each(tools)("$name", (tool) => {
  const deployment = new Deployment({ tool });
  let all: ReturnType<typeof prepare>;
  beforeAll(async () => {
    all = prepare(deployment, [...RARE_CASES, ...(await fc.sample(cases, runs(300)))]);
  });
  const load = (chosen: typeof all) => {
    deployment.useConfig(merge(chosen.map(({ file }) => file)));
    deployment.write("terraform.tfstate", stateOf(chosen.flatMap(({ objects }) => objects)));
  };

  test("each object meets the fate that the model predicts", () => {
    const accepted = all.filter(({ prediction }) => prediction.rejections.length === 0);
    load(accepted);
    const actual = new Map<string, string>();
    for (const { address, change } of deployment.plan().raw.resource_changes) {
      if (change.before) actual.set(change.before.id, `${FATES[change.actions]} at ${Address.parse(address).text}`);
    }
    const wrong = accepted.flatMap(({ prediction, file }) =>
      prediction.fates
        .map(({ from, to, action }) => ({
          from: from.text,
          model: `${action} at ${to.text}`,
          plan: actual.get(from.text),
          moved: file.moved.map(({ from, to }: any) => `${from} -> ${to}`).join("; "),
        }))
        .filter(({ model, plan }) => model !== plan),
    );
    expect(wrong.map((each) => Object.values(each).join(" | "))).toEqual([]);

    const fates = accepted.flatMap(({ prediction }) => prediction.fates);
    expect(new Set(fates.map(({ action }) => action))).toEqual(new Set(Object.values(FATES)));
    expect(fates.filter(({ moves }) => moves.length > 1).length).toBeGreaterThan(0);
    expect(fates.filter(({ blockedMove }) => blockedMove).length).toBeGreaterThan(0);
  });

  test("each configuration that the model rejects fails its plan", () => {
    let rejected = all.filter(({ prediction }) => prediction.rejections.length > 0);
    expect(rejected.length).toBeGreaterThan(20);
    // The tool stops at the first stage that fails, so each round takes out the cases that it has named.
    while (rejected.length > 0) {
      load(rejected);
      let output = "";
      try {
        deployment.run("plan");
      } catch (error) {
        output = (error as Error).message;
      }
      const errors = output
        .split(/^(?=Error: |Warning: )/m)
        .filter((text) => text.startsWith("Error: "))
        .join("");
      const unnamed = rejected.filter(({ prefix }) => !errors.includes(prefix));
      if (unnamed.length === rejected.length)
        expect(unnamed.map(({ prediction }) => prediction.rejections)).toEqual([]);
      rejected = unnamed;
    }
  });
});
