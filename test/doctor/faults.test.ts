import * as fs from "node:fs";
import { setTimeout } from "node:timers/promises";
import { FAIL, FaultyTool, KILL } from "../support/faults";
import { scratchDirectory } from "../support/scratch";
import { terraform } from "../support/tools";
import { dataEntry, dataResources, Root, stateOf } from "../terraform/root";
import { fixRoot } from "./support";

const tool = new FaultyTool(terraform);
const TMPDIR = scratchDirectory();
const root = new Root(terraform, dataResources("a", "theirs"), { TMPDIR });
const stale = JSON.stringify(stateOf(dataEntry("a", { bogus: "hunter2" })));
const [before, after] = [{ a: dataEntry("a", { bogus: "hunter2" }) }, { a: dataEntry("a") }].map(({ a }) => [
  a.instances[0].attributes,
]);

const objects = () => JSON.parse(root.read("terraform.tfstate")).resources.map((r: any) => r.instances[0].attributes);

let calls: string[];
let push: number;

beforeAll(() => {
  root.write("terraform.tfstate", stale);
  expect(fixRoot(root, [], tool.env).status).toBe(0);
  calls = tool.calls();
  push = calls.indexOf("state push") + 1;
  expect(calls.slice(push - 2)).toEqual(["state pull", "state push", "state pull"]);
});

test.each([
  ["killed", KILL, null],
  ["failed", FAIL, 2],
])(
  "%s at each call, the state is the old or the new one, no copy is left, and a rerun finishes",
  async (_, script, status) => {
    root.write("terraform.tfstate", stale);
    // Until the push, each run is also the rerun of the one before.
    for (let call = 1; call <= calls.length; call++) {
      const outcome = fixRoot(root, [], tool.inject(call, "before", script).env);
      expect(outcome).toMatchObject({ status, output: expect.not.stringContaining("hunter2") });
      // After a kill, another process cleans up.
      for (let tries = 0; tries < 100 && fs.readdirSync(TMPDIR).length > 0; tries++) await setTimeout(50);
      expect(fs.readdirSync(TMPDIR)).toEqual([]);
      expect(objects()).toEqual(call > push ? after : before);
    }
    expect(fixRoot(root)).toMatchObject({ status: 0, output: expect.stringContaining("No defects") });
  },
);

test("a push that went through but seems to fail names its backup", () => {
  root.write("terraform.tfstate", stale);
  const { status, output } = fixRoot(root, [], tool.inject(push, "after", FAIL).env);
  expect([status, objects()]).toEqual([2, after]);
  expect(output).toMatch(/restore.*\.cdktf-migrate\/backups/);
});

test("another writer, at any call between the pull and the push, loses nothing", () => {
  const theirs = { ...stateOf(dataEntry("a", { bogus: "hunter2" }), dataEntry("theirs")), serial: 4 };
  const file = root.write("../theirs.json", JSON.stringify(theirs));
  const write = `cd '${root.directory}' && env -u TF_DATA_DIR "$REAL" state push '${file}'; cd - >/dev/null`;
  for (let call = calls.lastIndexOf("init") + 1; call <= push; call++) {
    root.write("terraform.tfstate", stale);
    expect(fixRoot(root, [], tool.inject(call, "before", write).env).status).toBe(2);
    expect(objects()).toMatchObject([{ bogus: "hunter2" }, { id: "id-theirs" }]);
  }
  expect(fixRoot(root).status).toBe(0);
  expect(objects()).toEqual([...after!, expect.objectContaining({ id: "id-theirs" })]);
});
