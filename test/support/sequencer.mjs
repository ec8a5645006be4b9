import Sequencer from "@jest/test-sequencer";

/** Long for their size, which is all that jest goes by in a fresh clone. Started late, they would run on alone. */
const SLOW = ["story/year", "project/packaging", "project/commands"];

export default class SlowFirst extends Sequencer {
  sort(tests) {
    const isSlow = ({ path }) => SLOW.some((name) => path.endsWith(`/${name}.test.ts`));
    return super.sort(tests).toSorted((left, right) => isSlow(right) - isSlow(left));
  }
}
