// Work that the framework is spared. Whatever a user's own synth writes is still rendered by the framework alone.
import { createRequire } from "node:module";
import type { IConstruct } from "constructs";
import type { JsonObject } from "../model/json";

/**
 * The framework records a whole stack trace for each token, in case it fails to resolve, which is a sixth of a synth.
 * It alone asks for one of unlimited depth, so errors keep theirs. For the command line's run only.
 */
export function skipTokenTraces(): void {
  const capture = Error.captureStackTrace.bind(Error);
  Error.captureStackTrace = function skipping(target, below): void {
    if (Error.stackTraceLimit !== Number.MAX_SAFE_INTEGER) capture(target, below ?? skipping);
  };
}

interface ResolveOptions {
  readonly preparing?: boolean;
}

type Resolve = (value: unknown, options: ResolveOptions) => unknown;

interface Tokenization {
  resolve: Resolve;
}

interface Framework {
  readonly App: new () => unknown;
  readonly Tokenization: Tokenization;
}

const FRAMEWORK_ENTRY = /[\\/]node_modules[\\/]cdkt[fn][\\/]lib[\\/]index\.js$/;

const tokenizations = new WeakMap<IConstruct, Tokenization | undefined>();

/** An app that bundles the framework, or runs under jest, has none to find and gains nothing. */
function tryFindTokenization(root: IConstruct): Tokenization | undefined {
  return tokenizations.getOrInsertComputed(
    root,
    () =>
      Object.entries(createRequire(__filename).cache)
        .flatMap(([file, module]) => (FRAMEWORK_ENTRY.test(file) ? (module?.exports as Framework) : []))
        .find(({ App }) => root instanceof App)?.Tokenization,
  );
}

/** Half of a synth goes to looking for tokens in names and literals. For the command line's run only. */
export function skipLiterals(root: IConstruct): void {
  const tokenization = tryFindTokenization(root);
  if (tokenization) tokenization.resolve = copyingLiterals(tokenization.resolve.bind(tokenization));
}

/** To prepare a stack, the framework resolves each element for what its tokens do, and discards the result. */
export function prepareWithoutLiterals(root: IConstruct, prepare: () => void): void {
  const tokenization = tryFindTokenization(root);
  if (!tokenization) return prepare();
  const original = tokenization.resolve;
  const resolve = original.bind(tokenization);
  const shortcut = copyingLiterals(resolve);
  tokenization.resolve = (value, options) => (options.preparing ? shortcut : resolve)(value, options);
  try {
    prepare();
  } finally {
    tokenization.resolve = original;
  }
}

/** Anything deeper may be a cycle, which the framework reports. */
const MAX_DEPTH = 50;
/** Any token, the digits of a number token, or what stands for the values of a map token. */
const SPECIAL_TEXT = /TfToken\[|\de\+|Map Token Value/;
const NUMBER_IN_MAP_TOKEN = -123456789;

function isSpecial(value: unknown): boolean {
  if (typeof value === "string") return SPECIAL_TEXT.test(value);
  if (typeof value === "number") return value < -1e200 || value === NUMBER_IN_MAP_TOKEN;
  return typeof value === "function";
}

function isSpecialKey(key: string): boolean {
  return key === "resolve" || SPECIAL_TEXT.test(key);
}

/** Gives what `resolve` gives, but calls it only for the parts that may be more than literals. */
export function copyingLiterals(resolve: Resolve): Resolve {
  const visit = (value: unknown, options: ResolveOptions, depth: number): unknown => {
    if (typeof value !== "object" || value === null) return isSpecial(value) ? resolve(value, options) : value;
    if (depth > MAX_DEPTH) return resolve(value, options);
    if (Array.isArray(value)) {
      if (value.some(isSpecial)) return resolve(value, options);
      return value.map((item) => visit(item, options, depth + 1)).filter((item) => item !== undefined);
    }
    if (Object.getPrototypeOf(value) !== Object.prototype) return resolve(value, options);
    const keys = Object.keys(value);
    if (keys.some(isSpecialKey)) return resolve(value, options);
    const copy: JsonObject = {};
    for (const key of keys) {
      const item = visit((value as JsonObject)[key], options, depth + 1);
      if (item !== undefined) copy[key] = item;
    }
    return copy;
  };
  return (value, options) => {
    try {
      return visit(value, options, 0);
    } catch (error) {
      // Only from the top can its error say where the fault lies.
      resolve(value, options);
      throw error;
    }
  };
}
