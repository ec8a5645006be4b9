// Random construct trees and refactors of them, with the truth about which object is which.
import type { JsonObject } from "../../lib/model/json";
import { logicalId } from "../../lib/model/logical-id";
import { type Matching, type MatchInput } from "../../lib/matching/match";
import { inputOf, subjectsOf } from "./compare";

export const REFACTORS = ["wrap", "unwrap", "rename", "move", "edit", "add", "delete", "duplicate", "stale"] as const;
export type Refactor = (typeof REFACTORS)[number];

interface Resource {
  /** Stays the same through every refactor. */
  readonly serial: number;
  readonly type: string;
  path: string[];
  values: Record<string, string>;
  reads: number[];
}

export interface Scenario {
  readonly input: MatchInput;
  /** The new address of each old one whose object still exists. */
  readonly truth: ReadonlyMap<string, string>;
  /** The old addresses of the moved objects that can be told apart; see {@link findDistinct}. */
  readonly distinct: ReadonlySet<string>;
  /**
   * Whether a deleted object has a new double, which no matcher could tell from a move. What it read may
   * be gone too, or have a double of its own among the `claimed` moves.
   */
  readonly isDouble: (from: string, to: string, claimed: ReadonlyMap<string, string>) => boolean;
}

export interface Score {
  readonly wrong: string[];
  /** Pairs of a deleted object and a new one with the same type and values, which reads the same objects. */
  readonly doubles: number;
  readonly moves: number;
  readonly found: number;
  readonly distinctMoves: number;
  readonly distinctFound: number;
}

const TYPES = ["terraform_data", "random_pet", "acme_bucket", "acme_binding"];
/** Ids that unrelated constructs also use. */
const COMMON_IDS = ["this", "main", "logs", "data"];

class Tree {
  public resources: Resource[] = [];
  private serial = 0;

  public constructor(private state: number) {}

  public below(limit: number): number {
    this.state = (this.state + 0x6d2b79f5) | 0;
    let mixed = Math.imul(this.state ^ (this.state >>> 15), this.state | 1);
    mixed ^= mixed + Math.imul(mixed ^ (mixed >>> 7), mixed | 61);
    return ((mixed ^ (mixed >>> 14)) >>> 0) % limit;
  }

  public add(scope = this.anyScope()): void {
    const type = this.pick(TYPES);
    const parent = scope.length < 3 && this.below(3) === 0 ? [...scope, this.fresh("c")] : scope;
    const common = [...parent, this.pick(COMMON_IDS)];
    const path = this.below(3) === 0 && this.isFree(common) ? common : [...parent, this.fresh("r")];
    const targets = this.resources.length === 0 ? 0 : this.pick([0, 0, 1, 1, 2]);
    const reads = [...new Set(Array.from({ length: targets }, () => this.pick(this.resources).serial))];
    this.resources.push({ serial: this.serial++, type, path, values: this.valuesFor(type), reads });
  }

  public wrap(): void {
    const scope = this.anyScope();
    const wrapper = this.fresh("c");
    const all = this.below(2) === 0;
    const children = new Set(this.within(scope).map(({ path }) => path[scope.length]));
    const chosen = new Set([...children].filter(() => all || this.below(2) === 0));
    for (const { path } of this.within(scope))
      if (chosen.has(path[scope.length])) path.splice(scope.length, 0, wrapper);
  }

  public unwrap(): void {
    const scope = this.anyScope();
    const inside = this.within(scope);
    const outer = scope.slice(0, -1);
    if (scope.length === 0 || !inside.every(({ path }) => this.isFree([...outer, path[scope.length]!]))) return;
    for (const { path } of inside) path.splice(outer.length, 1);
  }

  public rename(): void {
    const prefix = this.anyPrefix();
    const id = this.fresh("n");
    for (const { path } of this.within(prefix)) path[prefix.length - 1] = id;
  }

  public move(): void {
    const resource = this.pick(this.resources);
    const path = [...this.anyScope(), resource.path.at(-1)!];
    if (this.isFree(path)) resource.path = path;
  }

  public edit(resource = this.pick(this.resources)): void {
    const names = Object.keys(resource.values);
    if (names.length > 0) resource.values[this.pick(names)] = this.fresh("edited");
  }

  /** Many edits since the fingerprints were taken. */
  public stale(): void {
    for (const resource of this.resources) if (this.below(2) === 0) this.edit(resource);
  }

  public delete(): void {
    const gone = new Set(this.within(this.anyPrefix()).map(({ serial }) => serial));
    if (gone.size === this.resources.length) return;
    this.resources = this.resources.filter(({ serial }) => !gone.has(serial));
    for (const resource of this.resources) resource.reads = resource.reads.filter((serial) => !gone.has(serial));
  }

  /** A second use of a construct, either exact or with values of its own. */
  public duplicate(): void {
    const prefix = this.anyPrefix();
    const copy = [...prefix.slice(0, -1), this.fresh("d")];
    const isExact = this.below(2) === 0;
    const originals = this.within(prefix);
    const serials = new Map(originals.map(({ serial }) => [serial, this.serial++]));
    for (const { serial, type, path, values, reads } of originals) {
      this.resources.push({
        serial: serials.get(serial)!,
        type,
        path: [...copy, ...path.slice(prefix.length)],
        values: isExact ? { ...values } : this.valuesFor(type),
        reads: reads.map((target) => serials.get(target) ?? target),
      });
    }
  }

  public isFree(path: readonly string[]): boolean {
    return this.within(path).length === 0;
  }

  private valuesFor(type: string): Record<string, string> {
    if (type === "random_pet") return {};
    if (type === "terraform_data") return { triggers_replace: this.fresh("value") };
    if (type === "acme_binding") return { member: this.fresh("member"), role: this.pick(["viewer", "editor"]) };
    return { name: this.fresh("name"), tier: this.pick(["hot", "cold"]), owner: "platform" };
  }

  private within(prefix: readonly string[]): Resource[] {
    return this.resources.filter(({ path }) => prefix.every((id, index) => path[index] === id));
  }

  private anyScope(): string[] {
    return this.resources.length === 0 ? [] : this.anyPrefix().slice(0, -1);
  }

  private anyPrefix(): string[] {
    const { path } = this.pick(this.resources);
    return path.slice(0, 1 + this.below(path.length));
  }

  private pick<T>(items: readonly T[]): T {
    return items[this.below(items.length)]!;
  }

  private fresh(prefix: string): string {
    return `${prefix}${this.serial++}`;
  }
}

export function scenario(seed: number, size: number, refactors: readonly Refactor[]): Scenario {
  const tree = new Tree(seed);
  while (tree.resources.length < size) {
    if (tree.resources.length > 2 && tree.below(8) === 0) tree.duplicate();
    else tree.add();
  }
  const before = structuredClone(tree.resources);
  // A copy whose original is then deleted or edited is the original, for all that anyone can see. So copies come last.
  const isCopy = (refactor: Refactor): number => Number(refactor === "duplicate");
  for (const refactor of refactors.toSorted((left, right) => isCopy(left) - isCopy(right))) tree[refactor]();
  const after = tree.resources;

  const addresses = new Map(after.map((resource) => [resource.serial, addressOf(resource)]));
  const survivors = before.filter(({ serial }) => addresses.has(serial));
  const truth = new Map(survivors.map((resource) => [addressOf(resource), addresses.get(resource.serial)!]));
  const serials = findDistinct(before, after);
  const distinct = new Set(survivors.filter(({ serial }) => serials.has(serial)).map(addressOf));
  const isDouble: Scenario["isDouble"] = (from, to, claimed) => {
    const [old, made] = [before.find((one) => addressOf(one) === from)!, after.find((one) => addressOf(one) === to)!];
    const now = (serial: number) =>
      addresses.get(serial) ?? claimed.get(addressOf(before.find((one) => one.serial === serial)!)) ?? [];
    const contentOf = ({ values, reads }: Resource): string => JSON.stringify([values, reads.flatMap(now).sort()]);
    const isNew = !before.some(({ serial }) => serial === made.serial);
    return isNew && !truth.has(from) && contentOf(old) === contentOf(made);
  };
  return { input: inputOf(subjectsOf(synthesize(before)), subjectsOf(synthesize(after))), truth, distinct, isDouble };
}

export function score({ input, truth, distinct, isDouble }: Scenario, { pairs, displacements }: Matching): Score {
  const claimed = [...pairs, ...displacements.flatMap(({ moves }) => moves)];
  const targets = new Map(claimed.map(({ from, to }) => [from.address.text, to.address.text]));
  const right = new Set<string>();
  const wrong: string[] = [];
  let doubles = 0;
  for (const { from, to } of claimed) {
    if (truth.get(from.address.text) === to.address.text) right.add(from.address.text);
    else if (isDouble(from.address.text, to.address.text, targets)) doubles++;
    else wrong.push(`${from.path} -> ${to.path}`);
  }
  const moves = input.lost.map(({ address }) => address.text).filter((address) => truth.has(address));
  const distinctMoves = moves.filter((address) => distinct.has(address));
  const count = (addresses: string[]): number => addresses.filter((address) => right.has(address)).length;
  return {
    wrong,
    doubles,
    moves: moves.length,
    found: count(moves),
    distinctMoves: distinctMoves.length,
    distinctFound: count(distinctMoves),
  };
}

/**
 * An object can be told apart if, in both versions, it alone of its type has a certain address, construct id or set
 * of values; or alone of its type reads, or is read by, an object that can be told apart.
 */
function findDistinct(before: readonly Resource[], after: readonly Resource[]): Set<number> {
  const distinct = new Set<number>();
  const soleHolders = (resources: readonly Resource[]): Map<string, number | undefined> => {
    const types = new Map(resources.map(({ serial, type }) => [serial, type]));
    const holders = new Map<string, number | undefined>();
    const note = (serial: number, trait: string): void => {
      const key = `${types.get(serial)} ${trait}`;
      holders.set(key, holders.has(key) ? undefined : serial);
    };
    for (const { serial, path, values, reads } of resources) {
      note(serial, `at ${path.join("/")}`);
      note(serial, `id ${path.at(-1)}`);
      if (Object.keys(values).length > 0) note(serial, `values ${JSON.stringify(values)}`);
      for (const target of reads) {
        if (distinct.has(target)) note(serial, `reads ${target}`);
        if (distinct.has(serial)) note(target, `read by ${serial}`);
      }
    }
    return holders;
  };
  for (let known = -1; known < distinct.size;) {
    known = distinct.size;
    const [olds, news] = [soleHolders(before), soleHolders(after)];
    for (const [trait, serial] of olds) if (serial !== undefined && news.get(trait) === serial) distinct.add(serial);
  }
  return distinct;
}

function addressOf({ type, path }: Resource): string {
  return `${type}.${logicalId(path)}`;
}

function synthesize(resources: readonly Resource[]): JsonObject {
  const addresses = new Map(resources.map((resource) => [resource.serial, addressOf(resource)]));
  const resource: Record<string, JsonObject> = {};
  for (const { type, path, values, reads } of resources) {
    (resource[type] ??= {})[logicalId(path)] = {
      "//": { metadata: { path: ["stack", ...path].join("/") } },
      ...values,
      input: reads.map((serial) => `\${${addresses.get(serial)}.id}`),
    };
  }
  return { resource };
}
