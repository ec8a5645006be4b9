import { Address, AddressError, selectorsOf } from "../model/address";
import { CommandError } from "./errors";

/** An address as the command line takes it: `ADDRESS`, `STACK:ADDRESS`, or `STACK:` for a whole stack. */
export interface StackAddress {
  readonly stack?: string;
  readonly address?: Address;
}

export function parseStackAddress(text: string, stacks: readonly string[]): StackAddress {
  const stack = stacks
    .filter((name) => text.startsWith(`${name}:`))
    .sort((left, right) => right.length - left.length)[0];
  const rest = stack === undefined ? text : text.slice(stack.length + 1);
  if (stack !== undefined && rest === "") return { stack };
  try {
    return { stack, address: Address.parse(rest) };
  } catch (error) {
    if (!(error instanceof AddressError)) throw error;
    const hint = /^[^[]*:/.test(rest)
      ? `The stacks are: ${stacks.join(", ")}.`
      : "Put an address with a key in single quotes.";
    throw new CommandError(`${JSON.stringify(text)} is not an address: ${error.message}. ${hint}`);
  }
}

/** Splits `ADDRESS=REST` at the first `=` that is not inside a key. */
export function splitAtEquals(text: string, expected: string): [string, string] {
  const [, left, right] = /^((?:[^="]|"(?:[^"\\]|\\.)*")+)=([^]+)$/.exec(text) ?? [];
  if (left === undefined || right === undefined)
    throw new CommandError(`${JSON.stringify(text)} is not of the form ${expected}.`);
  return [left, right];
}

/** Splits each value of a `KEY=VALUE` flag, and refuses two values for one key. */
export function parseAssignments(flag: string, texts: readonly string[], expected: string): Map<string, string> {
  const values = new Map<string, string>();
  for (const [key, value] of texts.map((text) => splitAtEquals(text, expected))) {
    if (values.getOrInsert(key, value) !== value)
      throw new CommandError(`${flag} gives several values for ${JSON.stringify(key)}. Give one.`);
  }
  return values;
}

/** Whether an address is the given one, an instance of it, or inside it. */
export function isWithin(address: Address, outer: Address): boolean {
  return selectorsOf(address).includes(outer.text);
}
