import type { Diagnostic } from "../model/diagnostics";

/** Prose, or something to be copied as it is. */
export type Span = string | { readonly code: string };

export interface Item {
  readonly title: readonly Span[];
  /** A note with several lines keeps its layout. */
  readonly notes?: readonly (readonly Span[])[];
}

export interface Section {
  readonly heading: string;
  readonly tone: "good" | "bad" | "plain";
  readonly items: readonly Item[];
}

/** What a command has to say to a person, in no format yet. Empty sections are left out. */
export interface Report {
  readonly sections: readonly Section[];
  readonly summary: readonly Span[];
}

export function code(text: string): Span {
  return { code: text };
}

export function count(number: number, noun: string): string {
  return `${number} ${noun}${number === 1 ? "" : "s"}`;
}

/** One argument of a POSIX shell. */
export function shellQuote(text: string): string {
  return /^[\w.,:=/@+-]+$/.test(text) ? text : `'${text.replaceAll("'", `'\\''`)}'`;
}

export function findingsSection(findings: readonly Diagnostic[], heading = "Findings"): Section {
  const items = findings.map(({ code: name, path, address, message, fix }) => ({
    title: [`[${name}] `, ...(address === undefined ? [code(path)] : [code(address), " at ", code(path)])],
    notes: [[message], [`Fix: ${fix}`]],
  }));
  return { heading, tone: "bad", items };
}
