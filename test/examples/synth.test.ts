import * as fs from "node:fs";
import * as path from "node:path";
import { scratchDirectory } from "../support/scratch";
import { checkout, run } from "../support/shell";

const examples = fs
  .readdirSync(path.join(checkout, "examples"), { withFileTypes: true })
  .filter((entry) => fs.existsSync(path.join(checkout, "examples", entry.name, "cdktf.json")))
  .map((entry) => entry.name);

test("cdktf synth at the root synthesizes every example, before and after", () => {
  const output = scratchDirectory();
  run(checkout, ["npx", "cdktf", "synth", "--output", output]);

  const stacks = fs.readdirSync(path.join(output, "stacks"));
  expect(stacks).toEqual(expect.arrayContaining(examples.flatMap((name) => [`${name}-before`, `${name}-after`])));
});

// Installing each example's bindings takes too long to do for all of them; the packaging tests install one.
test.each(examples)("%s imports only its own files and its declared dependencies", (example) => {
  const directory = path.join(checkout, "examples", example);
  const read = (file: string) => fs.readFileSync(path.join(directory, file), "utf8");
  const sources = fs.readdirSync(directory).filter((file) => file.endsWith(".ts"));
  const imports = sources.flatMap((file) => [...read(file).matchAll(/ from "((?:@[^/]+\/)?[^/"]+)/g)].map((m) => m[1]));

  // An example may use only the command.
  const packages = new Set([...imports, "cdktf-migrate"].filter((name) => name !== "." && !name.startsWith("node:")));
  expect(Object.keys(JSON.parse(read("package.json")).dependencies).sort()).toEqual([...packages, "tsx"].sort());
});
