import { hash } from "node:crypto";
import { NONE } from "../../model/collections";
import { isObject } from "../../model/json";
import { holdsSecretText, isSecretEntry, isSecretOption } from "./secrets";

const MAX_TEXT = 200;
/** A URL with user information, a query other than a module's, or a path that may be a capability, as a webhook's is. */
const CREDENTIAL_URL =
  /:\/\/(?:(?!git@)[^/\s]{0,500}@|[^?\s]{0,500}\?(?!(?:(?:ref|depth|archive)=[^&]*(?:&|$))+$))|(?<!::)\bhttps?:\/\/(?!(?:[\w.-]+\.(?:googleapis\.com|vault\.azure\.net)|sqs\.[\w-]+\.amazonaws\.com)\/)[^/\s]{1,500}\/./;
/** An assignment, a quotation, an object or a second line, none of which a name has. */
const DOCUMENT = /["\n]|\{.{0,200}:|(?<![?&](?:ref|depth|archive))=/;

/** Whether a value's summary depends on text that may be a payload. */
export const Exposure = {
  None: 0,
  /** The value itself is a map, a table or a document. */
  Direct: 1,
  /** The value is computed from one, and so its summary covers parts that the value does not hold. */
  Indirect: 2,
} as const;
export type Exposure = (typeof Exposure)[keyof typeof Exposure];

/** What is known of a value. It also stands, inside a resolved value, for a part that Terraform computes. */
export class Summary {
  /** Equal for equal values, and free of logical ids. */
  public readonly text: string;

  public constructor(
    text: string,
    /** Whether someone wrote text or a number in it, as opposed to switches and references alone. */
    public readonly telling = false,
    public readonly secret = false,
    public readonly references: readonly string[] = NONE,
    public readonly exposure: Exposure = Exposure.None,
  ) {
    // Locals that each repeat the last would otherwise grow exponentially.
    this.text = text.length > MAX_TEXT ? hash("sha256", text, "base64url") : text;
  }

  public static of(
    text: string,
    parts: readonly Summary[],
    telling = false,
    secret = false,
    exposure: Exposure = Exposure.None,
  ): Summary {
    let references: readonly string[] = NONE;
    let merged: Set<string> | undefined;
    for (const part of parts) {
      telling ||= part.telling;
      secret ||= part.secret;
      if (part.exposure > exposure) exposure = part.exposure;
      if (references.length === 0) references = part.references;
      else for (const reference of part.references) (merged ??= new Set(references)).add(reference);
    }
    return new Summary(text, telling, secret, merged ? [...merged] : references, exposure);
  }
}

const summaries = new WeakMap<object, Summary>();

export function summarize(value: unknown): Summary {
  if (value instanceof Summary) return value;
  if (typeof value === "string") {
    const exposure = DOCUMENT.test(value) || holdsCredentialUrl(value) ? Exposure.Direct : Exposure.None;
    return new Summary(JSON.stringify(value), value !== "", holdsSecretText(value), NONE, exposure);
  }
  if (typeof value !== "object" || value === null)
    return new Summary(JSON.stringify(value ?? null), typeof value === "number");
  return summaries.getOrInsertComputed(value, summarizeCollection);
}

export function holdsCredentialUrl(text: string): boolean {
  return text.includes("://") && CREDENTIAL_URL.test(text);
}

export function asSecret(value: unknown): Summary {
  return Summary.of("secret", [summarize(value)], false, true);
}

function summarizeCollection(collection: object): Summary {
  if (!isObject(collection)) {
    const items = (collection as unknown[]).map(summarize);
    return Summary.of(
      `[${items.map(({ text }) => text).join()}]`,
      items,
      false,
      (collection as unknown[]).some(isSecretOption),
      (collection as unknown[]).some((item) => Array.isArray(item) && summarize(item).telling)
        ? Exposure.Direct
        : Exposure.None,
    );
  }
  const names = Object.keys(collection).sort();
  const values = names.map((name) => summarize(collection[name]));
  const text = values.map((value, index) => `${JSON.stringify(names[index])}:${value.text}`).join();
  const secret = names.some((name) => isSecretEntry(collection, name));
  return Summary.of(
    `{${text}}`,
    values,
    false,
    secret,
    values.some(({ telling }) => telling) ? Exposure.Direct : Exposure.None,
  );
}
