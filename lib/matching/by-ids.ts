import { formatKey } from "../model/address";
import { append } from "../model/collections";
import type { Claim } from "./claims";
import { type Comparer, describe, isRepointed } from "./comparison";
import { type Couple, couplesBy, type Graph, Group, groupNodes, type Node } from "./graph";

/** What the words of construct ids say: `cart-password`, `cartPassword` and `cart/password` have the same. */
export class IdEvidence {
  /** The lost and added objects that have each word, by type. */
  private readonly byWord = new Map<string, Map<string, Group>>();
  private readonly bySharedWords: Map<string, Group>;
  /** Of those groups, the ones of two that each object is in. */
  private cachedCouples?: Map<Node, Couple[]>;

  public constructor(
    private readonly graph: Graph,
    private readonly comparer: Comparer,
  ) {
    const { open } = graph;
    for (const node of open) {
      const groups = this.byWord.getOrInsertComputed(node.type, () => new Map<string, Group>());
      for (const word of node.words) groups.getOrInsertComputed(word, () => new Group()).add(node);
    }
    this.bySharedWords = groupNodes(open, (node) => this.sharedWords(node));
  }

  /** Claims from paths that differ in their separators and case alone. */
  public claims(): Claim[] {
    return couplesBy(this.graph.open, spellingOf).flatMap(([from, to]) => {
      const comparison = this.comparer.compare(from, to);
      if (comparison.isAnother || isRepointed(from, to) || this.comparer.readOthers(from, to)) return [];
      const reason = ["same words in its path", describe(comparison)].filter(Boolean).join("; ");
      return [{ from, to, evidence: { kind: "path", reason } }];
    });
  }

  /**
   * Whether the ids pair either object with another. Equal values, short of a name, then prove nothing: since the fingerprints were
   * taken, one object may have been given the value that the other had.
   */
  public pointElsewhere(from: Node, to: Node): boolean {
    const isCloser = (couple: Couple): boolean => {
      if ((couple[0] === from && couple[1] === to) || couple.some((node) => node.partner)) return false;
      return likeness(...couple) > likeness(from, to) && !this.comparer.compare(...couple).isAnother;
    };
    const hasCloser = (node: Node): boolean =>
      (this.cachedCouples ??= this.findCouples()).get(node)?.some(isCloser) ?? false;
    return (hasCloser(from) || hasCloser(to)) && !this.comparer.compare(from, to).hasSameName;
  }

  /** The added objects whose ids are most like its own, the best lists first. */
  public namesakes(from: Node): (readonly Node[])[] {
    return this.groupsOf(from)
      .map(({ news }) => news)
      .sort((left, right) => left.length - right.length);
  }

  private findCouples(): Map<Node, Couple[]> {
    const couples = new Map<Node, Couple[]>();
    for (const groups of [...this.byWord.values(), this.bySharedWords]) {
      for (const { couple } of groups.values()) if (couple) for (const node of couple) append(couples, node, couple);
    }
    return couples;
  }

  private groupsOf(node: Node): Group[] {
    const groups = node.words.map((word) => this.byWord.get(node.type)?.get(word));
    return [...groups, this.bySharedWords.get(this.sharedWords(node) ?? "")].filter((group) => group !== undefined);
  }

  /** Its words without those that only one version has, such as a new prefix. */
  private sharedWords({ type, words, isOld }: Node): string | undefined {
    const groups = this.byWord.get(type);
    const shared = words.filter((word) => groups?.get(word)?.[isOld ? "news" : "olds"].length);
    return shared.length > 0 ? `${type} ${shared.sort().join(" ")}` : undefined;
  }
}

function spellingOf({ type, ids, subject: { address } }: Node): string | undefined {
  if (address.parent) return undefined;
  const { key } = address;
  // A separator counts between digits: 1-12 is not 11-2.
  const path = (key === undefined ? ids : ids.slice(0, -1))
    .join("/")
    .replace(/(?<=\d)[-_/. ](?=\d)/g, ":")
    .replace(/[-_/. ]/g, "");
  return `${type} ${path.toLowerCase()} ${key === undefined ? "" : formatKey(key)}`;
}

/** The share of two objects' words that both have, from 0 to 1. */
export function likeness({ words: left }: Node, { words: right }: Node): number {
  const shared = left.filter((word) => right.includes(word)).length;
  return shared && shared / (left.length + right.length - shared);
}
