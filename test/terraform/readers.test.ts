import * as fs from "node:fs";
import * as path from "node:path";
import { inspect } from "node:util";
import { formatProviderAddress, State, tryParseProviderAddress, tryReadJsonPlan } from "../../lib/terraform";
import { scratchDirectory } from "../support/scratch";
import { dataEntry, stateOf } from "./root";

function read(content: string | Buffer) {
  const file = path.join(scratchDirectory(), "plan.json");
  fs.writeFileSync(file, content);
  return tryReadJsonPlan(file);
}

function planText(actions: string[], rest: object = {}): string {
  const change = {
    mode: "managed",
    module_address: 'module.m["é"]',
    type: "t",
    name: "a",
    index: 0,
    change: { actions },
  };
  return JSON.stringify({ format_version: "1.2", resource_changes: [change], ...rest });
}

describe("a plan file", () => {
  const marked = `\ufeff${planText(["delete"])}\r\n`;

  test.each([
    ["UTF-8", Buffer.from(marked)],
    ["UTF-16LE", Buffer.from(marked, "utf16le")],
    ["UTF-16BE", Buffer.from(marked, "utf16le").swap16()],
  ])("is read in %s with a byte order mark", (_encoding, bytes) => {
    expect(read(bytes)?.changes).toMatchObject([{ action: "delete", address: { text: 'module.m["é"].t.a[0]' } }]);
  });

  test("says when it is partial", () => {
    expect(read(planText(["create"], { errored: true, complete: false }))).toMatchObject({
      errored: true,
      incomplete: true,
    });
  });

  test.each([
    ["", "it is empty"],
    ['{"version":4,"lineage":"hunter2"}', "it is a state"],
    ['{"format_version":"1.0","values":{"a":"hunter2"}}', "it is a state"],
    ['{"format_version":"1.0"}', "JSON of another kind"],
    ['{"@level":"info"}\n{"@level":"info","id":"hunter2"}\n', "plan -json"],
    ['{"format_version":"1.2","a":hunter2', "cut short"],
    ["hunter2 will be created", "not a JSON object"],
    [planText(["delete"], { format_version: "2.0" }), "newer format"],
    [planText(["hunter2"]), "cannot be read"],
  ])("%j is refused without being quoted", (text, cause) => {
    expect(() => read(text)).toThrow(cause);
    expect(() => read(text)).not.toThrow("hunter2");
  });
});

describe("a state", () => {
  test.each(["9007199254740993", "0.12345678901234567890123", "1e400", "7"])(
    "keeps %s and unknown fields",
    (number) => {
      const text = JSON.stringify({ ...stateOf(dataEntry("a", { n: ["N"] })), future: 1 }).replace('"N"', number);
      expect(State.from(State.parse(text).exactCopy()).text).toBe(text);
    },
  );

  test("shows nothing when printed", () => {
    const state = State.from(stateOf(dataEntry("a", { input: "hunter2" })));
    expect(inspect(state, { depth: null }) + JSON.stringify(state)).not.toContain("hunter2");
  });

  test.each(["hunter2", "{}", '{"serial":1,"encrypted_data":"x"}'])("%j is never read as empty", (text) => {
    expect(() => State.parse(text)).toThrow(/^The state is/);
  });
});

test("a provider address is read and written", () => {
  const text = 'module.a.module.b.provider["example.com/acme/random"].east';
  const address = tryParseProviderAddress(text)!;
  expect(address).toEqual({ module: "module.a.module.b", source: "example.com/acme/random", alias: "east" });
  expect(formatProviderAddress(address)).toBe(text);
});
