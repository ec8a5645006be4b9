import { type Address, type InstanceKey } from "../../model/address";
import type { Block, Configuration } from "../../model/configuration";
import { tryParseTemplate } from "../../model/hcl/parser";
import { forEachLabel, isObject, type JsonObject, objectsIn } from "../../model/json";
import type { Machine } from "./machine";
import { isPayloadMember } from "./payloads";
import {
  holdsSecretText,
  isMarkedSensitive,
  isSecretEntry,
  isSecretExpression,
  isSecretName,
  isSecretType,
} from "./secrets";
import { asSecret, Exposure, holdsCredentialUrl, summarize, Summary } from "./summary";
import { type Traversal, tryParseTraversal } from "./traversal";

const META_ARGUMENTS = new Set(
  "// count for_each provider providers lifecycle depends_on provisioner connection".split(" "),
);
const CONVERSIONS = new Set(["tolist", "toset", "tomap", "tostring", "tonumber"]);
const MAX_DEPTH = 200;
const MAX_JOINED_LENGTH = 10_000;
const NAME = String.raw`[\p{ID_Start}_][\p{ID_Continue}-]*`;
const TRAVERSAL = new RegExp(String.raw`(?<![\p{ID_Continue}.])${NAME}\.${NAME}(?:\.${NAME}|\[[^[\]]*\])*`, "gu");
/** What CDKTF writes for one resource's attribute. Most expressions are just this, and need no parser. */
const PLAIN_REFERENCE = /^\$\{([\w-]+\.[\w-]+)\.(\w+)\}$/;
/** Source that builds a map with values of its own: a literal, a `for` with a constant, or a call. */
const MAP_SOURCE =
  /(?<![$%])\{(?!\s*for\b)|=>\s*(?:\d|"[^"$]*")|\bzipmap\s*\(|\b(?:json|yaml|csv)decode\s*\((?!\s*file\s*\()/;
/** The arguments by which a data source selects an object, besides its identifiers. */
const SELECTORS = new Set(["filter", "tags", "labels"]);

/** The block whose arguments are being read, and which of its instances. */
export interface Instance {
  readonly block: Block;
  readonly key: InstanceKey | undefined;
}

interface Expression {
  readonly source: string;
  readonly traversal?: Traversal;
}

type Part = string | Expression;

interface Call {
  readonly address: Address;
  readonly inputs: JsonObject;
}

/** Resolves the expressions of one module instance to JSON values, with a {@link Summary} for each computed part. */
export class Scope {
  /** Locals, variables and data sources, by the reference that names them. */
  private readonly definitions = new Map<string, unknown>();
  private readonly values = new Map<string, unknown>();
  private readonly templates = new Map<string, Part[]>();
  private readonly resolved = new Map<unknown, unknown>();
  private readonly prefix: string;
  private depth = 0;
  /** Counts reads of `each` and `count`, which show that a value is one instance's own. */
  private instanceReads = 0;

  public constructor(
    public readonly configuration: Configuration,
    private readonly machine: Machine,
    private readonly call?: Call,
  ) {
    this.prefix = call ? `${call.address.withoutKeys().text}.` : "";
    const define = (kind: string, named: unknown): void =>
      forEachLabel(named, (name, content) => this.definitions.set(`${kind}.${name}`, content));
    for (const file of configuration.files) {
      define("local", file.locals);
      define("var", file.variable);
      forEachLabel(file.data, (type, named) => define(`data.${type}`, named));
    }
  }

  /** The arguments of a block's body, without meta-arguments. */
  public arguments(body: JsonObject, instance?: Instance): JsonObject {
    const values = Object.create(null) as JsonObject;
    for (const name of Object.keys(body)) {
      if (!META_ARGUMENTS.has(name)) values[name] = this.resolve(body[name], instance);
    }
    return values;
  }

  /** The value of a block's `for_each` or `count`. */
  public repetition({ body }: Block): unknown {
    return this.resolveShared(body.for_each ?? body.count);
  }

  public isSensitiveVariable(name: string): boolean {
    return objectsIn(this.definitions.get(`var.${name}`)).some(isMarkedSensitive);
  }

  private resolve(value: unknown, instance?: Instance): unknown {
    if (typeof value === "string") return this.resolveTemplate(value, instance);
    if (typeof value === "number") {
      const masked = this.literal(String(value));
      return masked === String(value) ? value : masked;
    }
    if (typeof value !== "object" || value === null) return value;
    return this.nested(() => {
      if (Array.isArray(value)) return value.map((item) => this.resolve(item, instance));
      const entries = Object.entries(value).map(([name, item]): [string, unknown] => {
        const key = this.resolveTemplate(name, instance);
        const resolved = this.resolve(item, instance);
        if (typeof key === "string") return [key, resolved];
        const parts = [summarize(key), summarize(resolved)] as const;
        return [parts[0].text, Summary.of(parts[1].text, parts)];
      });
      return Object.fromEntries(entries);
    });
  }

  /** Resolves once what all instances share, so that looking up each item of a long list stays linear. */
  private resolveShared(value: unknown, instance?: Instance): unknown {
    if (this.resolved.has(value)) return this.resolved.get(value);
    const reads = this.instanceReads;
    const resolved = this.resolve(value, instance);
    if (reads === this.instanceReads) this.resolved.set(value, resolved);
    return resolved;
  }

  private nested(read: () => unknown): unknown {
    // What lies deeper was not searched for secrets.
    if (this.depth >= MAX_DEPTH) return asSecret(null);
    this.depth++;
    const value = read();
    this.depth--;
    return value;
  }

  private resolveTemplate(raw: string, instance?: Instance): unknown {
    if (!raw.includes("{")) return this.literal(raw);
    const [, target = "", attribute] = PLAIN_REFERENCE.exec(raw) ?? [];
    const block = this.configuration.blocks.get(target);
    if (block) return this.reference(block, [attribute]);

    const parts = this.templates
      .getOrInsertComputed(raw, () => parseParts(raw))
      .map((part) => (typeof part === "string" ? part : this.nested(() => this.evaluate(part, instance))));
    if (parts.length === 1 && typeof parts[0] !== "string") return parts[0];
    const known = parts.every((part) => typeof part === "string" || typeof part === "number");
    const joined = known ? parts.join("") : undefined;
    if (joined !== undefined && joined.length <= MAX_JOINED_LENGTH) return this.literal(joined);
    const summary = summarize(parts.map((part) => (typeof part === "string" ? this.literal(part) : part)));
    const written = parts.map((part) => (typeof part === "string" ? part : "x")).join("");
    return holdsSecretText(written) ? asSecret(summary) : summary;
  }

  private literal(raw: string): string | Summary {
    return this.machine.tryMask(this.machine.normalize(raw)) ?? asSecret(null);
  }

  private evaluate(expression: Expression, instance?: Instance): unknown {
    const { source } = expression;
    const value = this.tryTraverse(expression, instance);
    if (value !== undefined) return value;
    const parts: Summary[] = [];
    const text = this.machine.normalize(source).replace(TRAVERSAL, (found) => {
      const part = found === source ? undefined : this.tryTraverse(parseExpression(found), instance);
      if (part === undefined) return found;
      parts.push(summarize(part));
      return summarize(part).text;
    });
    const own = source.replace(TRAVERSAL, "");
    const masked = this.machine.tryMask(text);
    const secret = masked === undefined || isSecretExpression(own);
    const telling = /["\d]/.test(own);
    const exposure = (telling && MAP_SOURCE.test(own)) || holdsCredentialUrl(own) ? Exposure.Direct : Exposure.None;
    return Summary.of(`(${(masked ?? "").replace(/\s+/g, " ")})`, parts, telling, secret, exposure);
  }

  private tryTraverse({ source, traversal }: Expression, instance?: Instance): unknown {
    if (!traversal) return undefined;
    const { start } = traversal;
    const steps = traversal.steps.map((step) => this.resolve(step, instance));
    if ("literal" in start) return lookUp(this.resolveShared(start.literal, instance), steps);
    if (start.args) return lookUp(this.tryCall(start.name, start.args, instance), steps);

    const [first, second] = traversal.steps;
    const name = `${start.name}.${String(first)}`;
    if (start.name === "each" || start.name === "count") return lookUp(this.own(name, instance), steps.slice(1));
    if (start.name === "local" || start.name === "var") return lookUp(this.named(name), steps.slice(1));
    if (start.name === "data") {
      // The name of a cross-stack output holds its producer's logical id.
      const rest = traversal.steps
        .slice(2)
        .map((step, index) => (isCrossStackOutput(step) ? ownName(step) : steps[index + 2]));
      return lookUp(this.named(`${name}.${String(second)}`), rest);
    }
    const block = this.configuration.blocks.get(name);
    if (!block) return undefined;
    // The neighbour's key is part of its address, and may change like its name.
    const keyed = block.repetition.kind !== "single" && !source.trim().startsWith(`${name}.`);
    return this.reference(block, steps.slice(keyed ? 2 : 1), keyed ? summarize(steps[1]).references : []);
  }

  private tryCall(name: string, args: readonly unknown[], instance?: Instance): unknown {
    if (!CONVERSIONS.has(name) && name !== "element" && name !== "lookup") return undefined;
    const [collection, key, fallback] = args.map((arg) => this.resolveShared(arg, instance));
    if (CONVERSIONS.has(name)) return collection;
    if (name === "element" && Array.isArray(collection) && typeof key === "number") {
      return collection[key % collection.length];
    }
    const item = lookUp(collection, [key]);
    if (!(item instanceof Summary) || fallback === undefined) return item;
    const absent = isPlainObject(collection) && typeof key === "string" && !Object.hasOwn(collection, key);
    return absent && !isSecretName(key) ? fallback : summarize([item, fallback]);
  }

  private reference(block: Block, steps: readonly unknown[], others: readonly string[] = []): Summary {
    const target = new Summary(block.type, false, false, [`${this.prefix}${block.type}.${block.name}`, ...others]);
    return computedLookUp(target, steps);
  }

  private own(name: string, instance?: Instance): unknown {
    this.instanceReads++;
    if (!instance) return new Summary(name);
    const { block, key } = instance;
    if (key !== undefined && name !== "each.value") return this.resolve(key);
    const collection = this.repetition(block);
    if (key === undefined) {
      // The instances hold all of the values between them, but none of them if they read the keys alone.
      const summary = summarize(collection);
      return name === "each.value"
        ? computedLookUp(summary, ["value"], summary.exposure)
        : computedLookUp(summary, ["index"]);
    }
    if (Array.isArray(collection)) return this.resolve(key);
    return collection instanceof Summary ? collection : lookUp(collection, [key]);
  }

  private named(reference: string): unknown {
    if (!this.definitions.has(reference)) return undefined;
    return this.values.getOrInsertComputed(reference, () => {
      // Ends a cycle, which Terraform would reject.
      this.values.set(reference, new Summary("cycle"));
      return this.define(reference) ?? new Summary("null");
    });
  }

  private define(reference: string): unknown {
    const [kind, name = ""] = reference.split(".");
    const definition = this.definitions.get(reference);
    const body = objectsIn(definition)[0] ?? {};
    if (kind === "data") {
      if (name === "terraform_remote_state") return new Summary(name);
      const [inputs, repetition] = [this.arguments(body), this.resolve(body.for_each ?? body.count)];
      const { text, telling, secret, references } = summarize([inputs, repetition]);
      const readsPayload =
        summarize(repetition).exposure !== Exposure.None ||
        Object.entries(inputs).some(([key, value]) =>
          SELECTORS.has(key) ? summarize(value).exposure === Exposure.Indirect : isPayloadMember(name, key, value),
        );
      const exposure = readsPayload ? Exposure.Indirect : Exposure.None;
      return new Summary(`data.${name}${text}`, telling, secret || isSecretType(name), references, exposure);
    }
    const value = kind === "local" ? this.resolve(definition) : this.variable(name, body);
    return isSecretName(name) || (kind === "var" && this.isSensitiveVariable(name)) ? asSecret(value) : value;
  }

  private variable(name: string, body: JsonObject): unknown {
    return this.call?.inputs[name] ?? this.resolve(body.default) ?? new Summary(`var.${ownName(name)}`);
  }
}

function parseParts(raw: string): Part[] {
  const parts = tryParseTemplate(raw) ?? [raw];
  return parts.map((part) => (typeof part === "string" ? part : parseExpression(part.source.slice(2, -1))));
}

function parseExpression(source: string): Expression {
  return { source, traversal: tryParseTraversal(source) };
}

function isPlainObject(value: unknown): value is JsonObject {
  return isObject(value) && !(value instanceof Summary);
}

/** A name without the scopes and the hash that a logical id in it has, which a wrap would change. */
function ownName(name: string): string {
  return name.replace(/^.*_([^_]+)_[0-9A-F]{8}/, "$1").replace(/^cross-stack-output-[^.]*\./, "");
}

function isCrossStackOutput(step: unknown): step is string {
  return typeof step === "string" && step.startsWith("cross-stack-output-");
}

function lookUp(value: unknown, steps: readonly unknown[]): unknown {
  if (value === undefined) return undefined;
  for (const [index, step] of steps.entries()) {
    const name = typeof step === "string" || typeof step === "number" ? String(step) : undefined;
    const collection = Array.isArray(value) || isPlainObject(value) ? (value as JsonObject) : undefined;
    if (name === undefined || !collection || !Object.hasOwn(collection, name)) {
      return computedLookUp(summarize(value), steps.slice(index));
    }
    value = isSecretEntry(collection, name) ? asSecret(collection[name]) : collection[name];
  }
  return value;
}

/** The names of attributes say nothing about which object it is, so they do not make a value telling. */
function computedLookUp(
  value: Summary,
  steps: readonly unknown[],
  exposure: Exposure = value.exposure === Exposure.None ? Exposure.None : Exposure.Indirect,
): Summary {
  const parts = [value, ...steps.map(summarize)];
  const whole = Summary.of(parts.map((part) => part.text).join("."), parts, false, false, exposure);
  return new Summary(whole.text, value.telling, whole.secret, whole.references, whole.exposure);
}
