import * as fs from "node:fs";
import * as fc from "fast-check";
import { LosslessNumber } from "lossless-json";
import { mayBeRounded, parseExact, stringifyExact } from "../../lib/terraform/exact-json";
import { MAX_BYTES, MAX_DEPTH } from "../../lib/terraform/json-text";
import { FaultyTool } from "../support/faults";
import { scratchDirectory } from "../support/scratch";
import { terraform } from "../support/tools";
import { dataEntry, dataResources, Root, stateOf } from "../terraform/root";
import { fixRoot, listed } from "./support";

const BIG = "12345678901234567890123";

/** A root whose one object has these attributes besides its id, given as JSON text. */
function rootWith(attributes: string, env?: NodeJS.ProcessEnv): Root {
  const root = new Root(terraform, dataResources("a"), env);
  root.write("terraform.tfstate", JSON.stringify(stateOf(dataEntry("a"))).replace('"input":null', attributes));
  return root;
}

test("any JSON is written as it was read, whatever its keys and numbers", async () => {
  const numbers = [BIG, `-${BIG}`, "0.1234567890123456789", "1e400"];
  const text = fc.oneof(
    fc.constantFrom("__proto__", "isLosslessNumber", "toJSON", "constructor"),
    fc.string({ unit: fc.constantFrom('"', "\\", ":", " ", "$&", BIG) }),
  );
  const { json } = fc.letrec<{ json: string }>((tie) => ({
    json: fc.oneof(
      fc.constantFrom(...numbers, "true", "null", "1.5", "9007199254740991"),
      text.map((value) => JSON.stringify(value)),
      fc.array(tie("json"), { maxLength: 3 }).map((elements) => `[${elements.join()}]`),
      fc
        .uniqueArray(fc.tuple(text, tie("json")), { maxLength: 3, selector: ([key]) => key })
        .map((entries) => `{${entries.map(([key, value]) => `${JSON.stringify(key)}:${value}`).join()}}`),
    ),
  }));
  const property = fc.property(json, (value) => {
    const document = `[${value}]`;
    expect(stringifyExact(parseExact(document) as object)).toBe(document);
    expect(mayBeRounded(document)).toBe(JSON.stringify(JSON.parse(document)) !== document);
  });
  await fc.assert(property, { seed: 1, numRuns: 1000 });
  expect(parseExact(`{"a":\n\t${BIG}}`)).toEqual({ a: new LosslessNumber(BIG) });
});

test("__proto__ is a name like any other, and a secret ends up only in the state and its backups", () => {
  const type = '["object",{"__proto__":["map","number"],"isLosslessNumber":"bool"}]';
  const input = `"input":{"value":{"__proto__":{"__proto__":${BIG}},"isLosslessNumber":true},"type":${type}}`;
  const TMPDIR = scratchDirectory();
  const root = rootWith(`${input},"__proto__":{"key-hunter2":"hunter2"},"constructor":["hunter2"]`, { TMPDIR });

  for (const format of ["text", "markdown"]) {
    const outcome = fixRoot(root, ["--dry-run", "--format", format]);
    expect(outcome).toMatchObject({ status: 0, output: expect.not.stringContaining("hunter2") });
  }
  const { stdout, output } = fixRoot(root, ["--format", "json"]);
  const { repairs, backup } = JSON.parse(stdout);
  expect(listed(repairs)).toEqual(["__proto__", "constructor"].map((n) => `attribute-unknown terraform_data.a ${n}`));
  expect(output).not.toContain("hunter2");
  expect(root.read("terraform.tfstate").replace(/\s/g, "")).toContain(`"id":"id-a",${input},"output"`);

  const holders = fs
    .readdirSync(root.directory, { recursive: true, encoding: "utf8" })
    .filter((file) => fs.statSync(root.path(file)).isFile() && root.read(file).includes("hunter2"))
    // Terraform's own.
    .filter((file) => !/^terraform\.tfstate.*\.backup$/.test(file));
  expect([holders.map((file) => root.path(file)), fs.readdirSync(TMPDIR)]).toEqual([[backup], []]);
});

test("a state is repaired up to the limit of depth, and refused past it", () => {
  // The attributes are the sixth level.
  const nested = (levels: number) =>
    rootWith(`"input":null,"bogus":${"[".repeat(levels - 6)}${BIG}${"]".repeat(levels - 6)}`);
  expect(fixRoot(nested(MAX_DEPTH)).status).toBe(0);
  for (const levels of [MAX_DEPTH + 1, 3000]) {
    expect(fixRoot(nested(levels))).toMatchObject({
      status: 2,
      output: expect.stringMatching(/^The state is nested deeper than the limit of 200 levels/),
    });
  }
});

test("a state past the limit of size is refused", () => {
  const tool = new FaultyTool(terraform);
  fs.writeFileSync(
    tool.binary,
    `#!/bin/sh\n[ "$2" = pull ] && exec head -c ${MAX_BYTES * 2} /dev/zero\nexec '${terraform.binary}' "$@"\n`,
  );
  expect(fixRoot(rootWith('"bogus":1'), [], tool.env)).toMatchObject({
    status: 2,
    output: expect.stringContaining("over the limit of 500 MB"),
  });
});
