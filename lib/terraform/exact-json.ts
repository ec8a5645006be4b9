// JSON whose numbers stay exact. It uses the built-in functions, because the parser of lossless-json loses a key
// `__proto__`, and its writer takes any object with a key `isLosslessNumber` for a number.
import { isSafeNumber, LosslessNumber } from "lossless-json";

/** The part of ES2026 that TypeScript 6, which the linter runs, does not know. */
const exact = JSON as unknown as {
  parse(text: string, reviver: (key: string, value: unknown, context: { source: string }) => unknown): unknown;
  rawJSON(text: string): object;
};

const LONG_NUMBER = /(?<=[:,[\s])-?\d(?=[\d.]{15}|[\d.]*[eE])[\d.eE+-]*/g;

/** Whether `JSON.parse` would round a number. It is many times faster than {@link parseExact}. */
export function mayBeRounded(text: string): boolean {
  // Strings are followed only as far as a candidate lies, and most states have none.
  let quote = nextQuote(text, 0);
  let inString = false;
  return text.matchAll(LONG_NUMBER).some(({ 0: number, index }) => {
    for (; quote < index; quote = nextQuote(text, quote + 1)) inString = !inString;
    return !inString && !isSafeNumber(number);
  });
}

/** Gives a `LosslessNumber` for each number that JavaScript would round. */
export function parseExact(text: string): unknown {
  return exact.parse(text, (_key, value, { source }) =>
    typeof value === "number" && !isSafeNumber(source) ? new LosslessNumber(source) : value,
  );
}

export function stringifyExact(root: object): string {
  return JSON.stringify(root, (_key, value: unknown) =>
    value instanceof LosslessNumber ? exact.rawJSON(value.toString()) : value,
  );
}

/** The next quote that opens or closes a string. */
function nextQuote(text: string, from: number): number {
  for (let quote = text.indexOf('"', from); quote >= 0; quote = text.indexOf('"', quote + 1)) {
    let backslashes = 0;
    while (text[quote - backslashes - 1] === "\\") backslashes++;
    if (backslashes % 2 === 0) return quote;
  }
  return Infinity;
}
