import * as path from "node:path";
import { checkout, run } from "../support/shell";

// Under its defaults, a user's jest cannot require an ES module either.
test.each(["index.js", "commands/index.js", "jest/index.js"])("%s loads without requiring an ES module", (entry) => {
  const script = `globalThis.expect = { extend() {} }; require(process.argv[1]); "loaded"`;
  const file = path.join(process.env.TEST_BUILD!, "dist", entry);
  expect(run(checkout, [process.execPath, "--no-require-module", "--print", script, file])).toBe("loaded\n");
});
