import * as fc from "fast-check";
import { listRevisionSets } from "../../lib/history/versions/graph";
import { createRoot, type Revision } from "../../lib/history/versions/log";
import { formatVersion } from "../../lib/model/version-marker";
import { runs } from "../properties/keys";

/** Revision `index + 1` follows those of `parents[index]`, and the root is 0. */
function createRevisions(parents: number[][]): Revision[] {
  const getId = (index: number) => String(index).padStart(8, "0");
  return [
    createRoot(getId(0)),
    ...parents.map((after, index) => ({
      id: getId(index + 1),
      after: after.map((parent) => getId(parent % (index + 1))),
      changes: new Map([[`move a.b${index}`, undefined]]),
      near: "",
    })),
  ];
}

test("the sets are exactly those that hold the parents of each member, and each has its own version", async () => {
  const parents = fc.array(fc.array(fc.nat(9), { minLength: 1, maxLength: 3 }), { maxLength: 7 });
  const property = fc.property(parents, (lists) => {
    const revisions = createRevisions(lists);
    const has = (mask: number, id: string) => (mask >> Number(id)) % 2 === 1;
    const expected = Array.from({ length: 2 ** revisions.length }, (_, mask) => mask).filter(
      (mask) =>
        mask > 0 && revisions.every(({ id, after }) => !has(mask, id) || after.every((each) => has(mask, each))),
    );
    const sets = listRevisionSets(revisions);
    expect(sets.map(({ members }) => Number(members)).sort((left, right) => left - right)).toEqual(expected);
    expect(new Set(sets.map(({ version }) => formatVersion(version))).size).toBe(expected.length);
    expect(listRevisionSets(revisions.toReversed())[0]!.version).toEqual(sets[0]!.version);
  });
  await fc.assert(property, runs(200));
});

test("of 40 concurrent branches, a bounded number of merges and the version of every branch are recognized", () => {
  const revisions = createRevisions(Array.from({ length: 40 }, () => [0]));
  const versions = listRevisionSets(revisions).map(({ version }) => version);
  expect(versions.length).toBeLessThan(400);
  for (const revision of revisions.slice(1))
    expect(versions).toContainEqual(listRevisionSets([revisions[0]!, revision])[0]!.version);
});
