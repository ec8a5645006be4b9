import { tryParseTemplate } from "../../model/hcl/parser";
import { quote, type Template, templateToHcl, templateToJson } from "../../model/hcl/template";
import { isObject } from "../../model/json";

/** A value in a block, which both of Terraform's syntaxes can hold. Strings are literal text. */
export type Value = string | number | Expression | readonly Value[] | { readonly [key: string]: Value };

export class Expression {
  public constructor(
    public readonly hcl: string,
    public readonly json = `\${${hcl}}`,
  ) {}

  /** An address or a provider's name, which JSON holds without `${}`. */
  public static reference(text: string): Expression {
    return new Expression(text, text);
  }

  public static template(template: Template): Expression {
    return new Expression(templateToHcl(template), templateToJson(template));
  }
}

/** Reads what the framework made of a token, where a string is a template. */
export function templateOf(resolved: unknown): Template {
  const text = typeof resolved === "string" || typeof resolved === "number" ? String(resolved) : "";
  return tryParseTemplate(text) ?? [text];
}

export function toHcl(value: Value): string {
  if (typeof value !== "object") return typeof value === "string" ? quote(value) : String(value);
  if (value instanceof Expression) return value.hcl;
  if (Array.isArray(value)) return `[${value.map(toHcl).join(", ")}]`;
  const key = (name: string): string => (["key", "id"].includes(name) ? name : quote(name));
  return `{ ${Object.entries(value)
    .map(([name, item]) => `${key(name)} = ${toHcl(item)}`)
    .join(", ")} }`;
}

/** An expression of Terraform's JSON syntax, in which every string is a template. */
export function jsonToHcl(value: unknown): string {
  if (typeof value === "string") return templateToHcl(templateOf(value));
  if (Array.isArray(value)) return `[${value.map(jsonToHcl).join(", ")}]`;
  if (!isObject(value)) return JSON.stringify(value);
  const entries = Object.entries(value).map(([name, item]) => `(${jsonToHcl(name)}) = ${jsonToHcl(item)}`);
  return `{ ${entries.join(", ")} }`;
}

export function toJson(value: Value): unknown {
  if (typeof value !== "object") return typeof value === "string" ? templateToJson([value]) : value;
  if (value instanceof Expression) return value.json;
  if (Array.isArray(value)) return value.map(toJson);
  return Object.fromEntries(Object.entries(value).map(([name, item]) => [templateToJson([name]), toJson(item)]));
}
