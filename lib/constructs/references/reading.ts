import { Address, formatKey, type InstanceKey } from "../../model/address";
import { tryParseExpression, tryParseTemplate } from "../../model/hcl/parser";
import { tryLiteral } from "../../model/hcl/template";

/** What an output for another stack holds: a whole resource or call, or something of it. */
export interface Exported {
  readonly block: Address;
  /** Empty, or such as `.id`. */
  readonly suffix: string;
}

/** Variables, locals and data sources own no object, so nothing moves them. */
export function tryParseExported(identifier: string): Exported | undefined {
  const [, block = "", suffix = ""] = /^(?!(?:var|local|data)\.)([^.]+\.[^.[]+)(.*)$/s.exec(identifier) ?? [];
  const address = Address.tryParse(block);
  return address && { block: address, suffix };
}

/** The literal key, and the attribute, that an expression picks from a resource or call with instances. */
export interface Pick {
  readonly key: InstanceKey;
  /** Empty, or such as `.id`. */
  readonly attribute: string;
}

/** A read of an output, and the two steps after it. */
const READ =
  /(data\.terraform_remote_state\.[\w-]+\.outputs\.[\w-]+)(?:(\.[\w-]+|\[\d+\]|\["(?:[^"\\]|\\.)*"\])(\.[A-Za-z_][\w-]*)?)?/g;

/** One place where a stack reads an output of another. */
export interface Read {
  /** The expression that gives the output. */
  readonly output: string;
  /** The steps after it, of which `pick` is made. */
  readonly steps: string;
  readonly pick?: Pick;
}

export function readOf(dataSource: string, output: string): string {
  return `data.terraform_remote_state.${dataSource}.outputs.${output}`;
}

export function index(key: InstanceKey | undefined): string {
  return key === undefined ? "" : `[${formatKey(key)}]`;
}

/** Replaces the reads, steps included, in HCL text or in each key and string of JSON. */
export function replaceReads<T>(value: T, replace: (read: Read) => string | undefined): T {
  const inText = (text: string): string =>
    text.replace(READ, (all, output: string, step?: string, attribute: string = "") => {
      const key = step === undefined ? undefined : tryKeyOf(step);
      const pick = key === undefined ? undefined : { key, attribute };
      return replace({ output, steps: all.slice(output.length), pick }) ?? all;
    });
  const visit = (item: unknown): unknown => {
    if (typeof item === "string") return inText(item);
    if (typeof item !== "object" || item === null) return item;
    if (Array.isArray(item)) return item.map(visit);
    return Object.fromEntries(Object.entries(item).map(([name, member]) => [inText(name), visit(member)]));
  };
  return visit(value) as T;
}

function tryKeyOf(step: string): InstanceKey | undefined {
  const inner = step.startsWith(".") ? step.slice(1) : step.slice(1, -1);
  if (/^\d+$/.test(inner)) return Number(inner);
  if (step.startsWith(".")) return inner;
  const parsed = tryParseExpression(inner);
  const template = typeof parsed === "string" ? tryParseTemplate(parsed) : undefined;
  return template && tryLiteral(template)?.normalize("NFC");
}
