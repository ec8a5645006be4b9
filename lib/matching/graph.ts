import { type Address, formatKey } from "../model/address";
import { append, grown, NONE } from "../model/collections";
import { areDifferent, isTelling, successorAttribute, successorType } from "./digest";
import type { MatchInput } from "./matching";
import type { Fingerprint, Subject } from "./subject";

/** Old and new objects that have something in common. */
export class Group {
  public olds: readonly Node[] = NONE;
  public news: readonly Node[] = NONE;

  public add(node: Node): this {
    if (node.isOld) this.olds = grown(this.olds, node);
    else this.news = grown(this.news, node);
    return this;
  }

  public get isOneToOne(): boolean {
    return this.olds.length === 1 && this.news.length === 1;
  }

  /** The two members, if there is one on each side. */
  public get couple(): Couple | undefined {
    const from = this.olds[0];
    const to = this.news[0];
    return from && to && this.isOneToOne ? [from, to] : undefined;
  }
}

export type Couple = readonly [from: Node, to: Node];

export function groupNodes<K>(nodes: Iterable<Node>, keyOf: (node: Node) => K | undefined): Map<K, Group> {
  const groups = new Map<K, Group>();
  for (const node of nodes) {
    const key = keyOf(node);
    if (key !== undefined) groups.getOrInsertComputed(key, newGroup).add(node);
  }
  return groups;
}

/** The old and the new object of each key that only those two have. */
export function couplesBy(nodes: readonly Node[], keyOf: (node: Node) => string | undefined): Couple[] {
  const groups = groupNodes(nodes, (node) => (node.isOld ? keyOf(node) : undefined));
  for (const node of nodes) {
    const key = node.isOld ? undefined : keyOf(node);
    if (key !== undefined) groups.get(key)?.add(node);
  }
  return Array.from(groups.values(), ({ couple }) => couple).filter((couple) => couple !== undefined);
}

function newGroup(): Group {
  return new Group();
}

/** A block of the old or the new configuration, which is what references name. */
export class BlockNode {
  public instances: readonly Node[] = NONE;
  public readers: readonly Node[] = NONE;
  public partner?: BlockNode;
}

const NO_GROUP = new Group();

/** An old or a new object while it is being matched. */
export class Node {
  /** Equal for types between which Terraform can move an object. */
  public readonly type: string;
  public readonly fingerprint: Fingerprint;
  public reads: readonly BlockNode[] = NONE;
  /** The module instance that holds it, if that is among the objects. */
  public module?: Node;
  /** All objects with the same fingerprint, itself included. */
  public twins = NO_GROUP;
  public partner?: Node;
  /** Why it was paired; absent for a pair that was known. */
  public evidence?: Evidence;
  /** The objects that different evidence points to. Such an object stays a question. */
  public rivals?: Node[];
  public displaced = false;
  private cachedIds?: string[];
  private cachedWords?: string[];

  public constructor(
    public readonly subject: Subject,
    public readonly isOld: boolean,
    public readonly block: BlockNode,
  ) {
    const { address, fingerprint } = subject;
    this.type = successorType(address.type);
    const renamed = ([name, digest]: [string, string]): [string, string] => [
      successorAttribute(address.type, name),
      digest,
    ];
    this.fingerprint =
      this.type === address.type ? fingerprint : Object.fromEntries(Object.entries(fingerprint).map(renamed));
  }

  /** Whether it has no home yet, be it open or a question. */
  public get isFree(): boolean {
    return !this.partner && !this.displaced;
  }

  public get isOpen(): boolean {
    return this.isFree && !this.rivals;
  }

  public get isFromPlan(): boolean {
    return this.subject.path === undefined;
  }

  public get isTelling(): boolean {
    return Object.values(this.fingerprint).some(isTelling);
  }

  /** Its place in one tree of constructs, module calls and instance keys. */
  public get ids(): readonly string[] {
    return (this.cachedIds ??= idsOf(this.subject));
  }

  /** The distinct words of its ids, without keys. */
  public get words(): readonly string[] {
    return (this.cachedWords ??= wordsOf(this.subject));
  }
}

export interface Evidence {
  /** `identity` is a value that names the object; `content` is any other agreement of values. */
  readonly kind: "address" | "identity" | "content" | "path" | "references";
  readonly reason: string;
}

export const HASH_SUFFIX = /_[0-9A-F]{8}$/;

export function isKeyId(id: string): boolean {
  return id.startsWith("[");
}

function idsOf({ address, path }: Subject): string[] {
  const ids: string[] = [];
  for (const step of address.steps) {
    if (step.parent) ids.push(step.name);
    // A logical id is all that a plan has of the path. Older ones have no hyphens.
    else if (path === undefined) ids.push(...step.name.replace(HASH_SUFFIX, "").replaceAll("-", "").split("_"));
    else for (const id of path.split("/")) if (id !== "Default" && id !== "Resource") ids.push(id);
    if (step.key !== undefined) ids.push(`[${formatKey(step.key)}]`);
  }
  return ids;
}

function wordsOf({ address, path }: Subject): string[] {
  const namesOf = ({ name, parent }: Address): string =>
    parent ? `${namesOf(parent)} ${name}` : (path ?? name.replace(HASH_SUFFIX, ""));
  const words = namesOf(address)
    .replace(/(?<=[a-z])(?=[A-Z])/g, " ")
    .toLowerCase()
    .match(/[^-_/. ]+/g);
  return words?.filter((word, index) => words.indexOf(word) === index) ?? [];
}

/** Both versions of a stack, indexed. */
export class Graph {
  public readonly nodes: Node[] = [];
  public readonly lost: Node[];
  public readonly added: Node[];
  /** Every pair so far, known ones first. */
  public readonly couples: Couple[] = [];
  /** The objects directly inside each module instance. */
  public readonly members = new Map<Node, Node[]>();
  /** The holders of each digest. */
  public readonly holders = new Map<string, Group>();

  public constructor({ lost, added, kept }: MatchInput) {
    const blocks = [new Map<string, BlockNode>(), new Map<string, BlockNode>()] as const;
    const modules = [new Map<string, Node>(), new Map<string, Node>()] as const;
    const create = (subject: Subject, isOld: boolean): Node => {
      const { address } = subject;
      const side = isOld ? 0 : 1;
      const node = new Node(subject, isOld, blocks[side].getOrInsertComputed(address.withoutKeys().text, newBlock));
      node.block.instances = grown(node.block.instances, node);
      if (address.isModule) modules[side].set(address.text, node);
      this.nodes.push(node);
      return node;
    };
    this.lost = lost.map((subject) => create(subject, true));
    this.added = added.map((subject) => create(subject, false));
    for (const { before, after } of kept) this.pair(create(before, true), create(after, false));

    for (const node of this.nodes) {
      const side = node.isOld ? 0 : 1;
      const { address, references } = node.subject;
      if (references.length > 0) node.reads = references.flatMap((reference) => blocks[side].get(reference) ?? []);
      for (const block of node.reads) block.readers = grown(block.readers, node);
      node.module = address.parent && modules[side].get(address.parent.text);
      if (node.module) append(this.members, node.module, node);
      for (const digest of Object.values(node.fingerprint))
        this.holders.getOrInsertComputed(digest, newGroup).add(node);
    }
    this.findTwins();
  }

  public get open(): Node[] {
    return [...this.lost, ...this.added].filter((node) => node.isOpen);
  }

  public pair(from: Node, to: Node, evidence?: Evidence): void {
    from.partner = to;
    to.partner = from;
    from.evidence = evidence;
    from.block.partner ??= to.block;
    to.block.partner ??= from.block;
    this.couples.push([from, to]);
  }

  private findTwins(): void {
    // State has computed attributes, such as ids, that a planned object lacks until it exists.
    const planned = new Set<string>();
    for (const node of this.nodes) {
      if (node.isOld || !node.isFromPlan || (node.partner && !differs(node.partner, node))) continue;
      for (const name of Object.keys(node.fingerprint)) planned.add(`${node.type}.${name}`);
    }
    const groups = new Map<string, Group>();
    for (const node of this.nodes) {
      let signature = node.type;
      for (const name of Object.keys(node.fingerprint).sort()) {
        if (!node.isFromPlan || planned.has(`${node.type}.${name}`)) signature += ` ${node.fingerprint[name]}`;
      }
      node.twins = groups.getOrInsertComputed(signature, newGroup).add(node);
    }
  }
}

/** Whether an attribute that both have holds different values. */
export function differs(from: Node, to: Node): boolean {
  return Object.keys(from.fingerprint).some((name) => areDifferent(from.fingerprint[name], to.fingerprint[name]));
}

function newBlock(): BlockNode {
  return new BlockNode();
}
