import type { Address } from "../model/address";
import { forEachLabel, isObject, type JsonObject, objectsIn } from "../model/json";

/** The references in a local value of a module, such as `module.a.module.b`. A plan leaves them out. */
export type LocalReader = (module: string, name: string) => readonly string[];

/** A `resource` block. Managed resources are named by their address without keys. */
export interface WiredBlock {
  /** The managed resources that it reads or waits for, seen through variables, outputs, locals and data sources. */
  readonly reads: readonly string[];
  /** Whether the code sets an attribute or a nested block. A plan does not tell of `dynamic` blocks. */
  sets(attribute: string): boolean;
  /** For each argument that a mask of unknown values marks, the managed resources that it reads. */
  unknownArguments(mask: unknown): (readonly string[])[];
}

const KEY = /\[(?:\d+|"(?:[^"\\]|\\.)*")\]/g;

/** What reads what, by the `configuration` and the `prior_state` of a plan. */
export class Wiring {
  private readonly recorded = new Map<string, readonly string[]>();
  private readonly blocks = new Map<string, { readonly prefix: string; readonly block: JsonObject }>();
  private readonly calls = new Set<string>();
  /** What each variable, output, data source and call refers to. */
  private readonly links = new Map<string, readonly string[]>();
  private readonly sources = new Map<string, readonly string[]>();

  public constructor(
    plan: JsonObject,
    private readonly readLocal: LocalReader = () => [],
  ) {
    this.indexState(objectsIn(objectsIn(plan.prior_state)[0]?.values)[0]?.root_module);
    this.indexModule(objectsIn(plan.configuration)[0]?.root_module, "");
  }

  /** All that the instances of a resource depended on when they were last applied, directly or not. */
  public recordedDependencies(address: Address): readonly string[] {
    return this.recorded.get(address.withoutKeys().text) ?? [];
  }

  /** Whether the configuration has this resource or call, with any keys. */
  public declares(address: Address): boolean {
    return (address.isModule ? this.calls : this.blocks).has(address.withoutKeys().text);
  }

  public tryFindBlock(address: Address): WiredBlock | undefined {
    const found = this.blocks.get(address.withoutKeys().text);
    if (!found) return undefined;
    const { prefix, block } = found;
    const expressions = objectsIn(block.expressions)[0] ?? {};
    return {
      reads: this.resolve([...symbolsIn(expressions, block, prefix), ...awaitedBy(block, prefix)]),
      sets: (attribute) => Object.hasOwn(expressions, attribute),
      unknownArguments: (mask) =>
        unknownIn(expressions, mask).map((expression) => this.resolve(symbolsIn(expression, block, prefix))),
    };
  }

  private indexState(module: unknown): void {
    if (!isObject(module)) return;
    for (const { address, depends_on: dependencies } of objectsIn(module.resources)) {
      if (!Array.isArray(dependencies)) continue;
      const block = String(address).replace(KEY, "");
      this.recorded.set(block, [...new Set([...(this.recorded.get(block) ?? []), ...stringsIn(dependencies)])]);
    }
    for (const child of objectsIn(module.child_modules)) this.indexState(child);
  }

  private indexModule(module: unknown, prefix: string): void {
    if (!isObject(module)) return;
    const contents: string[] = [];
    for (const block of objectsIn(module.resources)) {
      const name = prefix + String(block.address);
      contents.push(name);
      if (block.mode === "managed") this.blocks.set(name, { prefix, block });
      else this.links.set(name, [...symbolsIn(block.expressions, block, prefix), ...awaitedBy(block, prefix)]);
    }
    forEachLabel(module.outputs, (name, output) => {
      contents.push(`${prefix}output.${name}`);
      this.links.set(`${prefix}output.${name}`, symbolsIn(objectsIn(output)[0]?.expression, {}, prefix));
    });
    forEachLabel(module.module_calls, (name, call) => {
      if (!isObject(call)) return;
      const inner = `${prefix}module.${name}`;
      contents.push(inner);
      this.calls.add(inner);
      this.links.set(`${inner}.call`, awaitedBy(call, prefix));
      forEachLabel(call.expressions, (variable, expression) =>
        this.links.set(`${inner}.var.${variable}`, symbolsIn(expression, call, prefix)),
      );
      this.indexModule(call.module, `${inner}.`);
    });
    if (prefix) this.links.set(prefix.slice(0, -1), contents);
  }

  private resolve(symbols: readonly string[]): string[] {
    return [...new Set(symbols.flatMap((symbol) => (this.blocks.has(symbol) ? symbol : this.sourcesOf(symbol))))];
  }

  private sourcesOf(symbol: string): readonly string[] {
    return this.sources.getOrInsertComputed(symbol, () => {
      // Two calls can refer to each other as wholes.
      this.sources.set(symbol, []);
      const [, prefix = "", local] = /^((?:module\.[^.]+\.)*)local\.([^.]+)$/.exec(symbol) ?? [];
      if (local === undefined) return this.resolve(this.links.get(symbol) ?? []);
      return this.resolve(toSymbols(this.readLocal(prefix.slice(0, -1), local), prefix));
    });
  }
}

function stringsIn(list: unknown): string[] {
  return Array.isArray(list) ? list.filter((item) => typeof item === "string") : [];
}

/** An argument, as opposed to the body of a nested block. One with neither a value nor references is empty. */
function isArgument(expression: JsonObject): boolean {
  return "constant_value" in expression || stringsIn(expression.references).length > 0;
}

function referencesIn(expression: unknown): string[] {
  return objectsIn(expression).flatMap((object) =>
    isArgument(object) ? stringsIn(object.references) : Object.values(object).flatMap(referencesIn),
  );
}

/** The arguments that have an unknown value. What a provider computes beside them does not count. */
function unknownIn(expression: unknown, mask: unknown): unknown[] {
  if (mask === true) return [expression];
  if (typeof mask !== "object" || mask === null) return [];
  if (Array.isArray(expression))
    return expression.flatMap((body) => [mask].flat().flatMap((item) => unknownIn(body, item)));
  if (!isObject(expression)) return [];
  if (isArgument(expression))
    return "references" in expression && Object.values(mask).some((part) => unknownIn(expression, part).length > 0)
      ? [expression]
      : [];
  return Object.entries(expression).flatMap(([name, inner]) =>
    objectsIn(mask).flatMap((item) => unknownIn(inner, item[name])),
  );
}

function symbolsIn(expression: unknown, block: JsonObject, prefix: string): string[] {
  const references = referencesIn(expression);
  const iterated = references.some((text) => text.startsWith("each.")) ? referencesIn(block.for_each_expression) : [];
  return toSymbols([...references, ...iterated], prefix);
}

/** What a block waits for apart from its arguments. */
function awaitedBy(block: JsonObject, prefix: string): string[] {
  const repetition = referencesIn([block.count_expression, block.for_each_expression]);
  const own = [...toSymbols(repetition, prefix), ...toSymbols(stringsIn(block.depends_on), prefix)];
  return prefix ? [...own, `${prefix}call`] : own;
}

/** Terraform lists each reference and then its shorter forms, of which that of a call would mean all that it holds. */
function toSymbols(references: readonly string[], prefix: string): string[] {
  const paths = references.map((text) => text.replace(KEY, "").split("."));
  const narrowed = new Set(paths.flatMap(([first, name, output]) => (first === "module" && output ? name : [])));
  return paths.flatMap(([first, name, third]) => {
    if (first === "module" && third) return `${prefix}module.${name}.output.${third}`;
    if (first === "module" && narrowed.has(name)) return [];
    return `${prefix}${first}.${name}${first === "data" || first === "ephemeral" ? `.${third}` : ""}`;
  });
}
