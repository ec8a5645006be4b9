import * as path from "node:path";
import { parse } from "@cdktf/hcl2json";
import * as fc from "fast-check";
import { LocalModules } from "../../lib/constructs/local-modules";
import { Configuration } from "../../lib/model/configuration";
import { parseHcl } from "../../lib/model/hcl/parser";
import { HclSyntaxError } from "../../lib/model/hcl/scanner";
import { runs } from "../properties/keys";
import { scratchDirectory, writeFile } from "../support/scratch";

const EXPRESSIONS = [
  "2",
  '"a } \\" # b"',
  '"${join("}", ["a"])} $${x}"',
  '["a", /* ] */ "b",\n]',
  '{ a = 1, "b c" : 2\n d = [] }',
  "{ for k, v in var.m : k => v }",
  "var.on ? 1 : 0",
  "(\n1 +\n2\n)",
  '<<-EOT\n  resource "fake" "x" { "\n  ${var.a}\n  EOT',
  '"%{if var.a}x%{endif}"',
];

const block = fc.tuple(
  fc.constantFrom("resource t", 'resource "u"', "module"),
  fc.constantFrom("count", "for_each", "input"),
  fc.constantFrom(...EXPRESSIONS),
  fc.constantFrom("", '# a "{\n', "// }\n", "/* {\n */\n", "lifecycle { ignore_changes = all }\n"),
);
const files = fc
  .tuple(fc.array(block, { minLength: 1, maxLength: 4 }), fc.constantFrom("\n", "\r\n"))
  .map(([blocks, eol]) =>
    blocks
      .map(([header, name, value, extra], index) => `${header} "b${index}" {\n${extra}  ${name} = ${value}\n}\n`)
      .join("")
      .replaceAll("\n", eol),
  );

const outline = ({ blocks }: Configuration) =>
  Object.fromEntries([...blocks].map(([id, { repetition }]) => [id, repetition]));

test("it finds the blocks and keys that HashiCorp's parser finds", async () => {
  const property = fc.property(files, async (text) => {
    const expected = outline(new Configuration([await parse("main.tf", text)], "."));
    expect(outline(new Configuration([parseHcl(text)], "."))).toEqual(expected);
  });
  await fc.assert(property, runs(60));
});

test("damaged text is read, or is a syntax error", async () => {
  const damage = fc.string({ unit: fc.constantFrom(...'{}[]()"$%\\<E\n=,#/*') });
  const property = fc.property(files, fc.nat(200), fc.nat(9), damage, (text, at, length, inserted) => {
    try {
      return typeof parseHcl(text.slice(0, at) + inserted + text.slice(at + length)) === "object";
    } catch (error) {
      return error instanceof HclSyntaxError;
    }
  });
  await fc.assert(property, runs(3000));
});

test.each(["[", "(", '"${', "{a="])("endless nesting of %s is a syntax error", (opener) => {
  expect(() => parseHcl(`a = ${opener.repeat(50_000)}`)).toThrow(HclSyntaxError);
});

test("files may start with a byte order mark", () => {
  const directory = scratchDirectory();
  writeFile(path.join(directory, "a.tf"), '\ufeffresource "t" "a" {}\r\n');
  writeFile(path.join(directory, "b.tf.json"), '\ufeff{"resource":{"t":{"b":{}}}}');
  expect([...new LocalModules().load(directory)!.blocks.keys()]).toEqual(["t.a", "t.b"]);
});
