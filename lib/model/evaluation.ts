import { tryParseTemplate } from "./hcl/parser";
import { HclSyntaxError, IDENTIFIER, Scanner } from "./hcl/scanner";
import type { Template } from "./hcl/template";
import { isObject } from "./json";
import type { Lookup, Term } from "./repetition";

// Evaluates the part of Terraform's language that usually decides which instances exist. Throughout, `undefined` is
// a value that only Terraform can compute; a collection may hold such values and still have known keys.

interface Context {
  readonly lookup: Lookup;
  /** The symbols of the enclosing `for` expressions. */
  readonly symbols: ReadonlyMap<string, unknown>;
  readonly depth: number;
}

type Expression = (context: Context) => unknown;

const MAX_DEPTH = 50;
const MAX_SIZE = 1_000_000;
/** By ascending precedence. */
const OPERATORS = [/\|\|/y, /&&/y, /[=!]=/y, /[<>]=?/y, /[+-]/y, /\*/y];
const KEYWORDS = new Map<string, unknown>(Object.entries({ true: true, false: false, null: null }));

const FUNCTIONS = new Map<string, (...args: unknown[]) => unknown>(
  Object.entries({
    toset: tryDeduplicate,
    distinct: tryDeduplicate,
    setunion: (...sets: unknown[]) => tryDeduplicate(tryConcatenate(...sets)),
    concat: tryConcatenate,
    tolist: (list: unknown) => list,
    tomap: (map: unknown) => map,
    tobool: tryConvertToBoolean,
    tonumber: tryConvertToNumber,
    flatten: (list: unknown) => {
      const items = Array.isArray(list) ? (list as unknown[]).flat(MAX_DEPTH) : undefined;
      return items?.includes(undefined) ? undefined : items;
    },
    compact: (list: unknown) => (isScalarList(list) ? list.filter((item) => item !== "" && item !== null) : undefined),
    sort: (list: unknown) => (isScalarList(list) ? list.map(String).sort() : undefined),
    contains: (list: unknown, item: unknown) =>
      isScalarList(list) && isScalar(item) ? list.includes(item) : undefined,
    length: (collection: unknown) => tryListEntries(collection)?.length,
    keys: (map: unknown) => tryListEntries(map)?.map(([key]) => key),
    values: (map: unknown) => tryListEntries(map)?.map(([, value]) => value),
    merge: (...maps: unknown[]) =>
      maps.every(isObject) ? Object.fromEntries(maps.flatMap(Object.entries)) : undefined,
    lookup: (map: unknown, key: unknown, fallback?: unknown) =>
      isObject(map) && typeof key === "string" ? (Object.hasOwn(map, key) ? map[key] : fallback) : undefined,
  }),
);

const referenceCache = new WeakMap<Lookup, Map<string, unknown>>();

/** The value of an expression in JSON form, or `undefined` if only Terraform can compute it. */
export function evaluateTerm({ value, lookup }: Term, depth = 0): unknown {
  if (depth > MAX_DEPTH) return undefined;
  const evaluateItem = (item: unknown): unknown => evaluateTerm({ value: item, lookup }, depth + 1);
  if (Array.isArray(value)) return value.map(evaluateItem);
  if (isObject(value)) return tryBuildObject(Object.entries(value).map((entry) => entry.map(evaluateItem)));
  if (typeof value !== "string" || !value.includes("{")) return value;
  const template = tryParseTemplate(value);
  return template && compileTemplate(template)({ lookup, symbols: new Map(), depth });
}

export function tryConvertToBoolean(value: unknown): boolean | undefined {
  return value === true || value === "true" ? true : value === false || value === "false" ? false : undefined;
}

export function tryConvertToNumber(value: unknown): number | undefined {
  if (typeof value === "string" && /^-?\d+$/.test(value)) return Number(value);
  return typeof value === "number" ? value : undefined;
}

function isScalar(value: unknown): value is string | number | boolean | null {
  return value === null || (value !== undefined && typeof value !== "object");
}

function isScalarList(value: unknown): value is (string | number | boolean | null)[] {
  return Array.isArray(value) && value.every(isScalar);
}

function tryDeduplicate(list: unknown): unknown[] | undefined {
  return isScalarList(list) ? [...new Set(list)] : undefined;
}

function tryConcatenate(...lists: unknown[]): unknown[] | undefined {
  const items = lists.every(Array.isArray) ? (lists as unknown[][]).flat() : undefined;
  return items && items.length <= MAX_SIZE ? items : undefined;
}

function tryListEntries(collection: unknown): [string | number, unknown][] | undefined {
  if (Array.isArray(collection)) return [...(collection as unknown[]).entries()];
  if (!isObject(collection)) return undefined;
  return Object.keys(collection)
    .sort()
    .map((key) => [key, collection[key]]);
}

function tryBuildObject(entries: readonly (readonly unknown[])[]): unknown {
  if (!entries.every(([key]) => isScalar(key) && key !== null)) return undefined;
  return Object.fromEntries(entries.map(([key, value]) => [String(key), value]));
}

function compileTemplate(template: Template): Expression {
  const parts = template.map((part): Expression =>
    typeof part === "string" ? () => part : compileSource(part.source),
  );
  if (parts.length === 1 && parts[0]) return parts[0];
  return (context) => {
    const values = parts.map((part) => part(context));
    const text = isScalarList(values) && !values.includes(null) ? values.join("") : undefined;
    return text !== undefined && text.length <= MAX_SIZE ? text : undefined;
  };
}

/** `source` includes its delimiters. Unsupported syntax has an unknown value. */
function compileSource(source: string): Expression {
  const scanner = new Scanner(source);
  try {
    scanner.expect("${");
    const expression = parseExpression(scanner);
    expectToken(scanner, /\}$/y);
    return expression;
  } catch (error) {
    if (error instanceof HclSyntaxError) return () => undefined;
    throw error;
  }
}

function matchToken(scanner: Scanner, pattern: RegExp): string | undefined {
  scanner.skipLines();
  return scanner.match(pattern);
}

function expectToken(scanner: Scanner, pattern: RegExp): string {
  return matchToken(scanner, pattern) ?? scanner.fail(`expected ${pattern.source}`);
}

function parseExpression(scanner: Scanner): Expression {
  return scanner.nested(() => {
    const condition = parseBinary(scanner, 0);
    if (!matchToken(scanner, /\?/y)) return condition;
    const ifTrue = parseExpression(scanner);
    expectToken(scanner, /:/y);
    const ifFalse = parseExpression(scanner);
    return (context) => {
      const isTrue = tryConvertToBoolean(condition(context));
      return isTrue === undefined ? undefined : (isTrue ? ifTrue : ifFalse)(context);
    };
  });
}

function parseBinary(scanner: Scanner, level: number): Expression {
  const pattern = OPERATORS[level];
  if (!pattern) return parseUnary(scanner);
  const first = parseBinary(scanner, level + 1);
  const rest: [string, Expression][] = [];
  for (let operator; (operator = matchToken(scanner, pattern));) rest.push([operator, parseBinary(scanner, level + 1)]);
  if (rest.length === 0) return first;
  return (context) =>
    rest.reduce((left, [operator, right]) => applyOperator(operator, left, right(context)), first(context));
}

function applyOperator(operator: string, left: unknown, right: unknown): unknown {
  if (operator === "&&" || operator === "||") {
    const operands = [left, right].map(tryConvertToBoolean);
    const decisive = operator === "||";
    return operands.includes(decisive) ? decisive : operands.includes(undefined) ? undefined : !decisive;
  }
  if (operator === "==" || operator === "!=") {
    // A variable's type constraint may convert either operand, so different types prove nothing.
    const isComparable = left === null || right === null || (isScalar(left) && typeof left === typeof right);
    if (left === undefined || right === undefined || !isComparable) return undefined;
    return (left === right) === (operator === "==");
  }
  const [x, y] = [left, right].map(tryConvertToNumber);
  if (x === undefined || y === undefined) return undefined;
  return { "<": x < y, "<=": x <= y, ">": x > y, ">=": x >= y, "+": x + y, "-": x - y, "*": x * y }[operator];
}

function parseUnary(scanner: Scanner): Expression {
  if (matchToken(scanner, /!/y)) {
    const operand = scanner.nested(() => parseUnary(scanner));
    return (context) => applyOperator("==", tryConvertToBoolean(operand(context)), false);
  }
  const start = parsePrimary(scanner);
  const steps: Expression[] = [];
  for (let opener; (opener = scanner.match(/[.[]/y));) {
    if (opener === ".") {
      const name = expectToken(scanner, /[\p{ID_Continue}-]+/uy);
      steps.push(() => name);
    } else {
      steps.push(parseExpression(scanner));
      expectToken(scanner, /\]/y);
    }
  }
  return (context) => steps.reduce((value, step) => tryGetItem(value, step(context)), start(context));
}

function tryGetItem(collection: unknown, key: unknown): unknown {
  if (Array.isArray(collection)) return collection[tryConvertToNumber(key) ?? -1];
  return isObject(collection) && isScalar(key) && Object.hasOwn(collection, String(key))
    ? collection[String(key)]
    : undefined;
}

function parsePrimary(scanner: Scanner): Expression {
  const digits = matchToken(scanner, /-?\d+(?:\.\d+)?/y);
  if (digits !== undefined) return () => Number(digits);
  if (scanner.next === '"') return compileTemplate(scanner.readQuoted());
  if (scanner.accept("(")) {
    const inner = parseExpression(scanner);
    expectToken(scanner, /\)/y);
    return inner;
  }
  const opener = scanner.match(/[[{]/y);
  if (opener && matchToken(scanner, /for\s/y)) return parseForExpression(scanner, opener === "{");
  if (opener === "[") {
    const items = parseItems(scanner, /\]/y, parseExpression);
    return (context) => items.map((item) => item(context));
  }
  if (opener) {
    const entries = parseItems(scanner, /\}/y, parseEntry);
    return (context) => tryBuildObject(entries.map((entry) => entry.map((part) => part(context))));
  }
  return parseName(scanner);
}

function parseName(scanner: Scanner): Expression {
  const name = expectToken(scanner, IDENTIFIER);
  if (KEYWORDS.has(name)) return () => KEYWORDS.get(name);
  if (scanner.accept("(")) {
    const args = parseItems(scanner, /\)/y, parseExpression);
    return (context) => FUNCTIONS.get(name)?.(...args.map((arg) => arg(context)));
  }
  const attribute = scanner.accept(".") ? expectToken(scanner, IDENTIFIER) : undefined;
  return (context) => {
    const symbol = context.symbols.get(name);
    if (attribute === undefined) return symbol;
    return context.symbols.has(name)
      ? tryGetItem(symbol, attribute)
      : resolveReference(`${name}.${attribute}`, context);
  };
}

function resolveReference(reference: string, { lookup, depth }: Context): unknown {
  const cache = referenceCache.getOrInsertComputed(lookup, () => new Map());
  if (cache.has(reference)) return cache.get(reference);
  // Ends a cycle, which Terraform would reject.
  cache.set(reference, undefined);
  const term = lookup(reference);
  let value = term && evaluateTerm(term, depth + 1);
  if (!/^(?:var|local)\./.test(reference)) {
    // For a resource or a call, `lookup` gives its `for_each`: the keys are the same, the values are not.
    const keys = isObject(value) ? Object.keys(value) : value;
    value = Array.isArray(keys) ? tryBuildObject(keys.map((key: unknown) => [key, undefined])) : undefined;
  }
  cache.set(reference, value);
  return value;
}

function parseItems<T>(scanner: Scanner, closer: RegExp, parseItem: (scanner: Scanner) => T): T[] {
  const items: T[] = [];
  while (!matchToken(scanner, closer)) {
    items.push(parseItem(scanner));
    matchToken(scanner, /,/y);
  }
  return items;
}

function parseEntry(scanner: Scanner): [Expression, Expression] {
  const name = matchToken(scanner, /[\p{ID_Continue}-]+(?=\s*[=:])/uy);
  const key = name === undefined ? parseExpression(scanner) : (): string => name;
  expectToken(scanner, /[=:]/y);
  return [key, parseExpression(scanner)];
}

function parseForExpression(scanner: Scanner, isObjectResult: boolean): Expression {
  const first = expectToken(scanner, IDENTIFIER);
  const second = matchToken(scanner, /,/y) && expectToken(scanner, IDENTIFIER);
  expectToken(scanner, /in\b/y);
  const collection = parseExpression(scanner);
  expectToken(scanner, /:/y);
  const results = [parseExpression(scanner)];
  if (isObjectResult && expectToken(scanner, /=>/y)) results.push(parseExpression(scanner));
  const filter = matchToken(scanner, /if\b/y) ? parseExpression(scanner) : (): boolean => true;
  expectToken(scanner, isObjectResult ? /\}/y : /\]/y);
  return (context) => {
    const entries = tryListEntries(collection(context));
    if (!entries) return undefined;
    const rows: unknown[][] = [];
    for (const [key, value] of entries) {
      const symbols = new Map(context.symbols).set(second ?? first, value);
      // Lists and sets are both arrays here, and the key of an item differs between them.
      if (second) symbols.set(first, typeof key === "string" ? key : undefined);
      const isIncluded = tryConvertToBoolean(filter({ ...context, symbols }));
      if (isIncluded === undefined) return undefined;
      if (isIncluded) rows.push(results.map((result) => result({ ...context, symbols })));
    }
    return isObjectResult ? tryBuildObject(rows) : rows.map(([item]) => item);
  };
}
