import * as fc from "fast-check";
import { Ledger, type StateContents } from "../../lib/commands/transfer/ledger";
import { carryOut } from "../../lib/commands/transfer/steps";
import { Address } from "../../lib/model/address";
import { Configuration } from "../../lib/model/configuration";
import { MoveRoutes } from "../../lib/model/move-graph";
import { markerOf, type Transfer, transferId } from "../../lib/model/transfers";
import { dataEntry } from "../terraform/root";
import { withoutMarkers } from "./stacks";

const STACKS = ["a", "b", "c"];
const ENTRIES = [{ name: "x" }, { name: "k", key: 0 }, { name: "k", key: 1 }, { name: "x", module: 'module.m["a.b"]' }];
const PLACES = STACKS.flatMap((stack) =>
  ENTRIES.map(({ name, key, module }) => ({
    stack,
    module,
    address: new Address("terraform_data", name, key, module ? Address.parse(module) : undefined),
  })),
);

type World = Record<string, StateContents>;
/** The id of the object at each place. */
type Layout = (string | undefined)[];

function worldOf(layout: Layout): World {
  const world: World = Object.fromEntries(STACKS.map((stack) => [stack, { resources: [], outputs: {} }]));
  PLACES.forEach(({ stack, module, address }, index) => {
    const entry = { ...dataEntry(address.name, { id: layout[index] }), module };
    entry.instances[0].index_key = address.key;
    if (layout[index]) world[stack]!.resources.push(entry);
  });
  return world;
}

/** The world after each push of one run. */
function run(start: World, transfers: Transfer[], gone: string | undefined): World[] {
  const sides = new Map(
    STACKS.map((name) => {
      const configuration = name === gone ? undefined : new Configuration([], name);
      return [name, { name, ledger: new Ledger(start[name]!), moves: new MoveRoutes([]), givenUp: [], configuration }];
    }),
  );
  const { pushes, findings } = carryOut(transfers, (name) => sides.get(name)!);
  expect(findings).toEqual([]);
  let world = start;
  return pushes.map(({ stack, contents }) => (world = { ...world, [stack]: JSON.parse(JSON.stringify(contents)) }));
}

const idsIn = (world: World, stacks = STACKS) => stacks.flatMap((stack) => Object.values(withoutMarkers(world[stack])));

test("through any crashes, each object is in some state, never in two that can plan, and ends in its place", async () => {
  const indexes = PLACES.map((_, index) => index);
  const permutation = fc.shuffledSubarray(indexes, { minLength: indexes.length });
  const property = fc.property(
    fc.subarray(indexes),
    fc.array(fc.tuple(permutation, fc.subarray(indexes)), { minLength: 1, maxLength: 3 }),
    fc.array(fc.nat(), { maxLength: 4 }),
    fc.constantFrom(undefined, "c"),
    (filled, steps, crashes, gone) => {
      let layout: Layout = indexes.map((index) => (filled.includes(index) ? `object-${index}` : undefined));
      let world = worldOf(layout);
      const all = idsIn(world).sort();
      const transfers = steps.flatMap(([shuffled, chosen], step) => {
        // The chosen places trade their objects among themselves.
        const targets = shuffled.filter((index) => chosen.includes(index));
        const old = layout;
        layout = old.map((id, index) => (chosen.includes(index) ? old[chosen[targets.indexOf(index)]!] : id));
        return chosen.map((index, position): Transfer => {
          const [from, to] = [PLACES[index]!, PLACES[targets[position]!]!];
          const routes = [{ from: from.address, to: to.address }];
          return { origin: "t", id: transferId([step, index]), step, fromStack: from.stack, toStack: to.stack, routes };
        });
      });
      const canPlan = (state: World, stack: string) =>
        stack !== gone &&
        transfers
          .filter(({ fromStack, toStack }) => [fromStack, toStack].includes(stack))
          .every((transfer) => state[stack]!.resources.some(({ name }) => name === markerOf(transfer).name));

      for (const crash of [...crashes, undefined]) {
        const worlds = run(world, transfers, gone);
        for (const state of worlds) {
          expect([...new Set(idsIn(state))].sort()).toEqual(all);
          const owned = idsIn(
            state,
            STACKS.filter((stack) => canPlan(state, stack)),
          );
          expect(new Set(owned).size).toBe(owned.length);
        }
        world = worlds.at(crash === undefined ? -1 : crash % worlds.length) ?? world;
      }
      const expected = worldOf(layout);
      for (const stack of STACKS) {
        expect(withoutMarkers(world[stack])).toEqual(withoutMarkers(expected[stack]));
        expect(canPlan(world, stack)).toBe(stack !== gone);
      }
    },
  );
  await fc.assert(property, { seed: 6, numRuns: 300 });
});
