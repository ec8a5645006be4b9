import * as fc from "fast-check";
import { PathIndex, prefixesOf } from "../../lib/constructs/construct-path";
import { runs } from "../properties/keys";

test("an index finds what is at each prefix of a path, the nearest first and then as added", async () => {
  const path = fc.array(fc.constantFrom("a", "b", "aa", "ab"), { maxLength: 4 }).map((ids) => ids.join("/"));
  const property = fc.property(fc.array(path, { maxLength: 30 }), path, (paths, asked) => {
    const items = paths.map((each, order) => ({ path: each, order }));
    const index = new PathIndex();
    for (const item of items) index.add(item);
    const expected = prefixesOf(asked).flatMap((prefix) => items.filter((item) => item.path === prefix));
    expect(index.atOrAbove(asked)).toEqual(expected);
  });
  await fc.assert(property, runs(500));
});
