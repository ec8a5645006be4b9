import * as fc from "fast-check";
import { matchObjects } from "../../lib/matching/match";
import { inputOf, subjectsOf } from "./compare";
import { LARGE_STACKS } from "./large-stacks";
import { REFACTORS, scenario, score } from "./refactors";

const scenarios = fc.tuple(
  fc.noBias(fc.nat()),
  fc.integer({ min: 2, max: 40 }),
  fc.array(fc.constantFrom(...REFACTORS), { minLength: 1, maxLength: 6 }),
);

it("makes no wrong match, and finds 95% of the moves that can be told apart", async () => {
  let [moves, found] = [0, 0];
  const property = fc.property(scenarios, (parameters) => {
    const made = scenario(...parameters);
    const matching = matchObjects(made.input);
    const { wrong, distinctMoves, distinctFound } = score(made, matching);
    expect(wrong).toEqual([]);
    expect(matching.pairs.length + matching.leftovers.length).toBe(made.input.lost.length);
    moves += distinctMoves;
    found += distinctFound;
  });
  await fc.assert(property, { seed: 1, numRuns: 600 });
  expect(moves).toBeGreaterThan(1000);
  expect(found / moves).toBeGreaterThanOrEqual(0.95);
});

it.each<[string, Parameters<typeof scenario>]>([
  ["a look-alike moved and its address was used again", [15371, 16, ["delete", "move", "add", "add", "duplicate"]]],
  [
    "the path fits one object, and a value another",
    [29869, 4, ["delete", "stale", "delete", "wrap", "unwrap", "stale"]],
  ],
  ["a new construct is a copy of one that stays", [67318, 15, ["delete", "rename", "duplicate"]]],
  ["two objects had the id of one that changed", [70697, 8, ["move", "stale", "unwrap", "delete", "move"]]],
  ["references fit one object, and the id another", [94766, 25, ["wrap", "duplicate", "delete"]]],
  ["the path fits one object, and all values two others", [184983, 13, ["wrap", "rename", "duplicate", "move"]]],
  ["only a common id is the same", [218410, 14, ["delete", "delete", "rename", "wrap", "delete", "add"]]],
  ["an object moved and was copied", [225819, 31, ["rename", "move", "move", "duplicate"]]],
])("makes no wrong match where %s", (_name, parameters) => {
  const made = scenario(...parameters);
  expect(score(made, matchObjects(made.input)).wrong).toEqual([]);
});

it("finds the same pairs in any order", async () => {
  const property = fc.property(scenarios, (parameters) => {
    const { lost, added, kept } = scenario(...parameters).input;
    const [forwards, backwards] = [
      { lost, added, kept },
      { lost: lost.toReversed(), added: added.toReversed(), kept: kept.toReversed() },
    ].map((input) => matchObjects(input).pairs.map(({ from, to }) => `${from.path} ${to.path}`));
    expect(backwards!.sort()).toEqual(forwards!.sort());
  });
  await fc.assert(property, { seed: 1, numRuns: 200 });
});

it.each(Object.entries(LARGE_STACKS))("handles 10,000 objects: %s", (shape, build) => {
  const { pairs, leftovers } = matchObjects(
    inputOf(subjectsOf(build(10_000, "old")), subjectsOf(build(10_000, "new"))),
  );
  expect(pairs).toHaveLength(shape === "twins, each renamed" ? 0 : 10_000);
  expect(leftovers.every(({ candidates }) => candidates.length === 5)).toBe(true);
});
