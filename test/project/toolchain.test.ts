import * as fs from "node:fs";
import * as path from "node:path";
import { ensureProgram, ensureToolchain } from "../../scripts/toolchain";
import { scratchDirectory } from "../support/scratch";
import { terraform } from "../support/tools";

beforeAll(() => jest.spyOn(process.stderr, "write").mockReturnValue(true));
afterAll(() => jest.restoreAllMocks());

test("an install that broke off is done again, and a finished one is not", () => {
  const bin = scratchDirectory();
  const env = { PATH: bin + path.delimiter + process.env.PATH, TOOLCHAIN_CACHE: scratchDirectory() };
  const ensure = () => ensureToolchain({ tools: ["terraform"], providers: [], env });
  const micromamba = (ending: string) => {
    const script = `#!/bin/sh\nuntil [ "$1" = --prefix ]; do shift; done\nmkdir -p "$2/bin"\n${ending}`;
    fs.writeFileSync(path.join(bin, "micromamba"), script, { mode: 0o755 });
  };

  micromamba("echo connection lost >&2; exit 1");
  expect(ensure).toThrow("connection lost");
  expect(fs.readdirSync(env.TOOLCHAIN_CACHE)).toEqual([]);

  micromamba(`ln -s "${terraform.binary}" "$2/bin/terraform"`);
  const installed = ensure();
  expect(fs.realpathSync(installed.main.binary)).toBe(fs.realpathSync(terraform.binary));

  micromamba("exit 1");
  expect(ensure()).toEqual(installed);
});

test("without micromamba a program comes from PATH, and one that is missing is named", () => {
  const bin = scratchDirectory();
  expect(() => ensureProgram("actionlint", { PATH: bin })).toThrow("Found no micromamba or actionlint on PATH");

  fs.writeFileSync(path.join(bin, "actionlint"), "");
  expect(ensureProgram("actionlint", { PATH: bin })).toBe(path.join(bin, "actionlint"));
});
