// Keys come and go, and come back for other objects. Blocks cannot tell all such histories, so a synth may refuse one.
import { Moved, MigrationError, Removed } from "cdktf-migrate";
import * as fc from "fast-check";
import { Address } from "../../lib/model/address";
import { Configuration } from "../../lib/model/configuration";
import { predictFates } from "../../lib/model/fates";
import { frameworks } from "../support/frameworks";
import { data } from "../support/resources";
import { scratchDirectory } from "../support/scratch";
import { runs } from "./keys";

const KEYS = ["u", "w", "x", "y", "z"];
const T = "terraform_data";
const outdir = scratchDirectory();

/** Each key holds one object, which keeps its number. */
interface Release {
  readonly name: string;
  readonly objects: ReadonlyMap<string, number>;
}

const change = fc.record({
  kind: fc.constantFrom("rename", "rekey", "rename and rekey", "rename and rekey", "drop"),
  picks: fc.tuple(fc.nat(4), fc.nat(4)),
  byAddress: fc.boolean(),
});
const history = fc.record({
  keys: fc.subarray(KEYS, { minLength: 1, maxLength: 4 }),
  changes: fc.array(change, { minLength: 2, maxLength: 4, size: "max" }),
  computed: fc.boolean(),
});
type History = typeof history extends fc.Arbitrary<infer Value> ? Value : never;

function unfold({ keys, changes }: History) {
  const releases: Release[] = [{ name: "v0", objects: new Map(keys.map((key, object) => [key, object])) }];
  const declarations: ((scope: any, id: string, present: any) => unknown)[] = [];
  for (const { kind, picks, byAddress } of changes) {
    const before = releases.at(-1)!;
    const objects = new Map(before.objects);
    const free = KEYS.filter((key) => !objects.has(key));
    const [oldKey, newKey] = [[...objects.keys()][picks[0] % objects.size]!, free[picks[1] % free.length]!];
    const name = kind.startsWith("rename") ? `v${releases.length}` : before.name;
    if (kind === "drop" && objects.size === 1) continue;
    if (kind.endsWith("rekey")) objects.set(newKey, objects.get(oldKey)!);
    if (kind !== "rename") objects.delete(oldKey);
    releases.push({ name, objects });

    const keys = kind === "rename" ? undefined : { [oldKey]: newKey };
    const fromPath = name === before.name ? undefined : before.name;
    declarations.push((scope, id, to) => {
      if (kind === "drop") return new Removed(scope, id, { from: `${T}.${before.name}["${oldKey}"]` });
      return new Moved(
        scope,
        id,
        byAddress ? { from: `${T}.${before.name}`, to: `${T}.${name}`, keys } : { fromPath, to, keys },
      );
    });
  }
  return { releases, declarations };
}

function trySynth(each: History): Configuration | undefined {
  const { lib } = frameworks[0];
  const { releases, declarations } = unfold(each);
  const { name, objects } = releases.at(-1)!;
  const stack = new lib.TerraformStack(new lib.App({ outdir }), "main");
  const present = data(stack, name);
  present.addOverride("for_each", each.computed ? "${toset(var.keys)}" : Object.fromEntries(objects));
  declarations.forEach((declare, index) => declare(stack, `change-${index}`, present));
  try {
    return new Configuration([stack.toTerraform()], "main");
  } catch (error) {
    if (error instanceof MigrationError) return undefined;
    throw error;
  }
}

test("a synth that passes leads each object of every release to its place", async () => {
  const passed: boolean[] = [];
  const property = fc.property(history, (each) => {
    const configuration = trySynth(each);
    passed.push(configuration !== undefined);
    if (!configuration) return;
    const { releases } = unfold(each);
    const last = releases.at(-1)!;
    const places = new Map([...last.objects].map(([key, object]) => [object, `${T}.${last.name}["${key}"]`]));
    for (const { name, objects } of releases) {
      const { fates } = predictFates({
        objects: [...objects.keys()].map((key) => new Address(T, name, key)),
        configuration,
        statements: configuration.statements,
      });
      expect(fates.map(({ action, to }) => (action === "kept" || action === "unknown" ? to.text : action))).toEqual(
        [...objects.values()].map((object) => places.get(object) ?? "forgotten"),
      );
    }
  });
  await fc.assert(property, runs(1500));
  expect(passed.filter(Boolean).length).toBeGreaterThan(passed.length / 4);
});

test("a swap applies to a state at each earlier name", async () => {
  const keys = ["x", "y", "z"];
  const swaps = fc.record({
    swapIndex: fc.nat(3),
    nameCount: fc.integer({ min: 4, max: 5 }),
    computed: fc.boolean(),
    swapped: fc.shuffledSubarray(keys, { minLength: 2 }),
  });
  const property = fc.property(swaps, ({ swapIndex, nameCount, computed, swapped }) => {
    const { lib } = frameworks[0];
    const stack = new lib.TerraformStack(new lib.App({ outdir }), "main");
    const to = data(stack, "present");
    to.addOverride("for_each", computed ? "${toset(var.keys)}" : Object.fromEntries(keys.map((key) => [key, key])));
    const rotation = Object.fromEntries(swapped.map((key, index) => [key, swapped.at(index - 1)!]));
    for (let index = 0; index < nameCount; index++)
      new Moved(stack, `from-v${index}`, {
        fromPath: `v${index}`,
        to,
        keys: index === swapIndex ? rotation : undefined,
      });
    const configuration = new Configuration([stack.toTerraform()], "main");
    for (let index = 0; index < nameCount; index++) {
      const objects = keys.map((key) => new Address(T, `v${index}`, key));
      const { fates } = predictFates({ objects, configuration, statements: configuration.statements });
      const expected = keys.map((key) => `${T}.present["${(index <= swapIndex && rotation[key]) || key}"]`);
      expect(fates.map(({ to }) => to.text)).toEqual(expected);
    }
  });
  await fc.assert(property, runs(100));
});
