import * as fs from "node:fs";
import * as fc from "fast-check";
import type { Choice, Question } from "../../lib/commands";
import { changes } from "../support/plan";
import { PlainRoot } from "./plain";

interface Resource {
  /** Stays the same through every refactor. */
  readonly serial: number;
  name: string;
  /** The call that holds it; empty in the root module. */
  module: string;
  /** Only Terraform can compute them. */
  keys?: string[];
  input?: string;
  reads: number[];
  /** It has a value that is never known before an apply. */
  isRandom?: boolean;
}

const WORDS = ["logs", "data", "main", "edge"];
const SIZE = 24;
const pick = <T>(items: readonly T[], index: number): T => items[index % items.length];

function world(choices: readonly number[][]): Resource[] {
  return choices.map(([word, module, input, loop, read], serial) => ({
    serial,
    name: `r${serial}_${pick(WORDS, word)}`,
    module: pick(["", "", "", "net", "db"], module),
    input: pick([`own ${serial}`, `own ${serial}`, "shared", undefined], input),
    keys: loop % 5 === 0 ? ["a", "b"] : undefined,
    reads: serial > 0 && read % 3 > 0 ? [Math.floor(read / 3) % serial] : [],
  }));
}

const REFACTORS: Record<string, (all: Resource[], one: Resource, step: number) => void> = {
  rename: (_, one, step) => (one.name = `n${step}_${pick(WORDS, step)}`),
  prefix: (all, one, step) =>
    all.forEach((each) => each.module === one.module && (each.name = `p${step}_${each.name}`)),
  renameModule: (all, { module }, step) =>
    all.forEach((each) => module !== "" && each.module === module && (each.module = `m${step}`)),
  relocate: (all, one, step) => (one.module = pick(["", `m${step}`, pick(all, step).module], one.serial + step)),
  rekey: (_, one, step) => (one.keys &&= one.keys.map((key) => `${key}${step}`)),
  edit: (_, one, step) => (one.input &&= `edited ${step}`),
  // The newcomer has all that is known in common with what it replaces.
  replace: (all, one, step) => {
    if (all.some(({ reads }) => reads.includes(one.serial))) return;
    all[all.indexOf(one)] = {
      ...one,
      serial: 100 + step,
      name: `x${step}_${one.name.split("_").at(-1)}`,
      isRandom: true,
    };
  },
};

function render(all: readonly Resource[]): Record<string, string> {
  const modules = new Map([...new Set(["", ...all.map(({ module }) => module)])].map((name) => [name, {} as any]));
  const add = (module: string, ...path: [string, ...string[]]) =>
    path.reduce((parent, name) => (parent[name] ??= {}), modules.get(module));
  const idOf = ({ name, keys }: Resource) =>
    keys ? `values(terraform_data.${name})[0].id` : `terraform_data.${name}.id`;
  const reach = (from: string, target: Resource): string => {
    const name = `r${target.serial}`;
    if (target.module === from) return idOf(target);
    if (target.module) add(target.module, "output", name).value = `\${${idOf(target)}}`;
    add("", "locals")[name] = `\${${target.module ? `module.${target.module}.${name}` : idOf(target)}}`;
    if (from === "") return `local.${name}`;
    add(from, "variable", name);
    add("", "module", from)[name] = `\${local.${name}}`;
    return `var.${name}`;
  };
  for (const { name, module, keys, input, reads, isRandom } of all) {
    if (module) add("", "module", module).source = `./${module}`;
    const ids = reads.map(
      (serial) =>
        `\${${reach(
          module,
          all.find((other) => other.serial === serial)!,
        )}}`,
    );
    Object.assign(add(module, "resource", "terraform_data", name), {
      for_each: keys && `\${zipmap(split(",", "${keys.join()}"), [1, 2])}`,
      input: input && (keys ? `${input} \${each.value}` : input),
      triggers_replace: isRandom ? "${uuid()}" : ids[0],
    });
  }
  return Object.fromEntries([...modules].map(([name, json]) => [`${name || "."}/main.tf.json`, JSON.stringify(json)]));
}

function addresses(all: readonly Resource[]): Map<string, string> {
  return new Map(
    all.flatMap(({ serial, module, name, keys }) =>
      (keys?.map((key) => `["${key}"]`) ?? [""]).map((key, index): [string, string] => [
        `${serial} ${index}`,
        `${module && `module.${module}.`}terraform_data.${name}${key}`,
      ]),
    ),
  );
}

const numbers = (length: number) => fc.array(fc.noBias(fc.nat(999)), { minLength: length, maxLength: length });
const steps = fc.array(fc.tuple(fc.constantFrom(...Object.keys(REFACTORS)), fc.noBias(fc.nat(999))), {
  minLength: 4,
  maxLength: 12,
});

it("moves each object to its true address or asks, and has nothing to add on a second run", async () => {
  let [moved, asked] = [0, 0];
  const worlds = fc.array(numbers(5), { minLength: SIZE, maxLength: SIZE });
  const property = fc.property(worlds, steps, async (choices, refactors) => {
    const all = world(choices);
    const root = new PlainRoot().deploy(render(all));
    const before = addresses(all);
    refactors.forEach(([name, index], step) => REFACTORS[name](all, pick(all, index), step));
    const after = addresses(all);
    const truth = new Map([...before].map(([object, address]) => [address, after.get(object)]));
    for (const module of ["net", "db"]) fs.rmSync(`${root.directory}/${module}`, { recursive: true, force: true });
    const plan = root.write(render(all)).jsonPlan();

    const answered = new Set<string>();
    const ask = async ({ address = "", choices: [first] }: Question): Promise<Choice> => {
      if (first.flag === "keep") return first;
      const within = ([from]: [string, unknown]) =>
        from === address || from.startsWith(`${address}.`) || from.startsWith(`${address}[`);
      const open = [...truth].filter((entry) => within(entry) && entry[0] !== entry[1] && !answered.has(entry[0]));
      const [from, to] = open[0] ?? fail(`${address} was asked about, and is not lost`);
      answered.add(from);
      asked += Number(to !== undefined);
      return to ? { flag: "move", value: `${from}=${to}`, meaning: "" } : { flag: "forget", value: from, meaning: "" };
    };
    expect(await root.generate({ plan, ask })).toMatchObject({ ok: true });
    expect(await root.generate({ plan, ask })).toMatchObject({ ok: true, decisions: [] });

    const outcome = root.deployment.plan();
    const expected = [...truth].flatMap(([from, to]) => (to && to !== from ? [[to, from]] : []));
    const arrived = Object.entries(outcome.previous).filter(([to]) => outcome.actions[to] !== "forget");
    expect(arrived.sort()).toEqual(expected.sort());
    expect(Object.values(changes(outcome))).not.toContain("delete");
    moved += expected.length;
  });
  await fc.assert(property, { seed: 1, numRuns: 6, endOnFailure: true });
  expect(moved).toBeGreaterThan(40);
  expect(asked / moved).toBeLessThan(0.25);
});

function fail(message: string): never {
  throw new Error(message);
}
