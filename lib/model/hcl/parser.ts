import type { JsonObject } from "../json";
import { HclSyntaxError, IDENTIFIER, Scanner } from "./scanner";
import { type Template, templateToJson, tryLiteral } from "./template";

// Synth is synchronous and starts no process, which rules out the parsers that wrap HashiCorp's Go code.
// This one reads structure and literals, and leaves every other expression as text.

const NOT_LITERAL = Symbol();
const SCALAR = /-?\d+(?:\.\d+)?|true|false|null/y;
const BARE_KEY = /[\p{ID_Continue}.-]+/uy;

/** Reads a `.tf` file into the shape of the equivalent `.tf.json` file. */
export function parseHcl(text: string): JsonObject {
  const scanner = new Scanner(text);
  const body = readBody(scanner);
  if (scanner.next !== undefined) scanner.fail("expected an argument or a block");
  return body;
}

/** Reads an expression into its JSON form, where whatever is not literal is a `"${...}"` string. */
export function tryParseExpression(text: string): unknown {
  return orUndefined(() => {
    const scanner = new Scanner(text.trim());
    const value = readValue(scanner);
    return scanner.next === undefined ? value : undefined;
  });
}

/** Splits a string of a `.tf.json` file into text and sequences. */
export function tryParseTemplate(text: string): Template | undefined {
  return orUndefined(() => new Scanner(text).readUnquoted());
}

function orUndefined<T>(read: () => T): T | undefined {
  try {
    return read();
  } catch (error) {
    if (error instanceof HclSyntaxError) return undefined;
    throw error;
  }
}

function readBody(scanner: Scanner): JsonObject {
  const body = Object.create(null) as JsonObject;
  for (;;) {
    scanner.skipLines();
    const name = scanner.match(IDENTIFIER);
    if (name === undefined) return body;
    scanner.skipSpace();
    if (scanner.accept("=")) body[name] = readValue(scanner);
    else if (Array.isArray((body[name] ??= []))) (body[name] as unknown[]).push(readBlock(scanner));
    else scanner.fail(`${name} is both an argument and a block`);
  }
}

function readBlock(scanner: Scanner): JsonObject {
  return scanner.nested(() => {
    scanner.skipSpace();
    if (scanner.accept("{")) {
      const body = readBody(scanner);
      scanner.expect("}");
      return body;
    }
    const label = scanner.next === '"' ? tryLiteral(scanner.readQuoted()) : scanner.match(IDENTIFIER);
    return { [label ?? scanner.fail("expected =, a label or {")]: readBlock(scanner) };
  });
}

function readValue(scanner: Scanner): unknown {
  scanner.skipSpace();
  const start = scanner.position;
  const literal = scanner.nested(() => readLiteral(scanner));
  scanner.skipSpace();
  if (literal !== NOT_LITERAL && (scanner.next === undefined || ",\n)]}".includes(scanner.next))) return literal;

  scanner.position = start;
  scanner.skipExpression();
  const source = scanner.text.slice(start, scanner.position);
  if (source === "") scanner.fail("expected an expression");
  // A heredoc's closing marker needs its line to itself.
  return `\${${source}${source.startsWith("<<") ? "\n" : ""}}`;
}

function readLiteral(scanner: Scanner): unknown {
  if (scanner.next === '"') return templateToJson(scanner.readQuoted());
  if (scanner.accept("[")) return readItems(scanner, "]", () => readValue(scanner));
  if (scanner.accept("{")) {
    const entries = readItems(scanner, "}", () => readEntry(scanner));
    return entries === NOT_LITERAL ? entries : Object.fromEntries(entries);
  }
  const scalar = scanner.match(SCALAR);
  return scalar === undefined ? NOT_LITERAL : /\d/.test(scalar) ? Number(scalar) : JSON.parse(scalar);
}

function readEntry(scanner: Scanner): [string, unknown] | typeof NOT_LITERAL {
  const key = scanner.next === '"' ? templateToJson(scanner.readQuoted()) : scanner.match(BARE_KEY);
  scanner.skipSpace();
  return key !== undefined && scanner.match(/[=:]/y) ? [key, readValue(scanner)] : NOT_LITERAL;
}

function readItems<T>(
  scanner: Scanner,
  closer: string,
  readItem: () => T | typeof NOT_LITERAL,
): T[] | typeof NOT_LITERAL {
  const items: T[] = [];
  scanner.skipLines();
  if (scanner.match(/for\s/y)) return NOT_LITERAL;
  while (!scanner.accept(closer)) {
    const item = readItem();
    if (item === NOT_LITERAL) return NOT_LITERAL;
    items.push(item);
    scanner.skipLines();
    // Only in an object does a line end separate items; in a list the expression goes on.
    if (!scanner.accept(",") && closer === "]" && scanner.next !== closer) return NOT_LITERAL;
    scanner.skipLines();
  }
  return items;
}
