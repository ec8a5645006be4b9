import * as fc from "fast-check";
import { matchObjects } from "../../lib/matching/match";
import { inputOf, subjectsOf } from "../../test/matching/compare";
import { LARGE_STACKS } from "../../test/matching/large-stacks";
import { REFACTORS, scenario, score } from "../../test/matching/refactors";
import { lowest, type Row, thousands } from "../measure";

const SCENARIOS = 50_000;

export async function* matching(): AsyncIterable<Row> {
  yield* growth();
  yield* accuracy();
}

/** The matcher alone, where no synth can hide a cost that grows too fast. */
function* growth(): Iterable<Row> {
  const [small, large] = [10_000, 40_000];
  for (const [shape, build] of Object.entries(LARGE_STACKS)) {
    const timer = (size: number): (() => number) => {
      const input = inputOf(subjectsOf(build(size, "old")), subjectsOf(build(size, "new")));
      return () => {
        const start = performance.now();
        matchObjects(input);
        return (performance.now() - start) / 1000;
      };
    };
    const times = lowest(3, { ours: timer(large), theirs: timer(small) });
    yield { job: `Matching ${thousands(large)} objects: ${shape}`, ...times, against: thousands(small) };
  }
}

/** Not a speed: how much the matcher finds in random refactors whose truth is known. */
async function* accuracy(): AsyncIterable<Row> {
  const parameters = fc.tuple(
    fc.noBias(fc.nat()),
    fc.integer({ min: 2, max: 40 }),
    fc.array(fc.constantFrom(...REFACTORS), { minLength: 1, maxLength: 6 }),
  );
  const scores = (await fc.sample(parameters, { seed: 2, numRuns: SCENARIOS })).map((each) => {
    const made = scenario(...each);
    return score(made, matchObjects(made.input));
  });
  const total = (figure: (one: (typeof scores)[number]) => number): number =>
    scores.reduce((sum, one) => sum + figure(one), 0);
  const [moves, distinct, found] = [
    total((one) => one.moves),
    total((one) => one.distinctMoves),
    total((one) => one.found),
  ];
  const unit = "moves";
  const missed = distinct - total((one) => one.distinctFound);
  yield {
    job: "Left as questions, of those that can be told apart",
    ours: missed,
    theirs: distinct,
    against: "all such",
    unit,
    goal: 0.05,
  };
  yield { job: "Left as questions, of all", ours: moves - found, theirs: moves, against: "all", unit };
  yield {
    job: "Wrong",
    ours: total((one) => one.wrong.length),
    theirs: found,
    against: "the right ones",
    unit,
    goal: 0,
  };
  yield {
    job: "A deleted object paired with an identical new one",
    ours: total((one) => one.doubles),
    theirs: found,
    against: "the right ones",
    unit,
  };
}
