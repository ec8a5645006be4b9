import * as path from "node:path";
import { readStatesFile } from "../../lib/commands/status/states-file";
import { checkout } from "../support/shell";

const fixture = path.join(checkout, "test/fixtures/states-1");

test("a stored list of states of format 1 opens whole", () => {
  const defaults = { backendConfig: [], varFile: [], env: {}, emptyWorkspaces: [], deleted: false };
  expect(readStatesFile(fixture).map((entry) => ({ ...entry, fail: undefined }))).toEqual([
    { ...defaults, stack: "web", name: "dev" },
    {
      stack: "web",
      name: "prod",
      backendConfig: [path.join(fixture, "prod.tfbackend"), "bucket=acme"],
      varFile: [path.join(fixture, "prod.tfvars")],
      env: { STAGE: "prod" },
      emptyWorkspaces: ["sandbox"],
      deleted: false,
    },
    { ...defaults, stack: "legacy", name: "gone", deleted: true },
  ]);
});
