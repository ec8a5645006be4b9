import { soleSharers } from "./by-content";
import type { Claim } from "./claims";
import { type Comparer, type Comparison, describe, hasUnknownInput, isRepointed } from "./comparison";
import { type Couple, type Graph, type Group, groupNodes, isKeyId, type Node } from "./graph";
import { Place } from "./path-tree";

/** How many blocks must fit a wrapping, or a renaming, for their paths alone to prove it. */
const MIN_WRAPPED = 2;
const MIN_RENAMED = 3;

/** The guess that what was below one place is now below another. */
interface Relocation {
  readonly from: Place;
  readonly to: Place;
  /** Pairs that fit it and rest on other evidence, and those of them that rest on an identifying value. */
  witnesses: number;
  identified: number;
}

interface Member {
  readonly from: Node;
  readonly to: Node;
  readonly comparison: Comparison;
}

/** Claims from the same relative path below a construct, call or loop that was renamed, wrapped or unwrapped. */
export class PathEvidence {
  private readonly places = new Map<Node, Place>();
  private readonly strays = new Map<Group, boolean>();
  private readonly openTwins = new Map<readonly Node[], boolean>();
  private readonly byLeaf: Map<string, Group>;

  public constructor(
    private readonly graph: Graph,
    private readonly comparer: Comparer,
  ) {
    const root = new Place();
    for (const node of graph.nodes) this.places.set(node, root.add(node, node.isOpen));
    this.byLeaf = groupNodes(graph.nodes, leafOf);
  }

  /** `others` are this round's claims from content, which count as witnesses. */
  public claims(others: readonly Claim[]): Claim[] {
    this.strays.clear();
    this.openTwins.clear();
    const relocations = new Map<Place, Map<Place, Relocation>>();
    const propose = (from: Node, to: Node): Relocation | undefined => {
      const [before, after] = this.divergence(from, to);
      if (!before || !after) return undefined;
      const targets = relocations.getOrInsertComputed(before, () => new Map<Place, Relocation>());
      return targets.getOrInsertComputed(after, () => ({ from: before, to: after, witnesses: 0, identified: 0 }));
    };
    const paired = this.graph.couples.map(([from, to]): Claim => ({ from, to, evidence: from.evidence }));
    for (const { from, to, evidence } of [...paired, ...others]) {
      if (evidence?.kind === "path" || evidence?.kind === "address") continue;
      const relocation = from.subject.address.text === to.subject.address.text ? undefined : propose(from, to);
      if (!relocation) continue;
      relocation.witnesses++;
      if (!evidence || evidence.kind === "identity") relocation.identified++;
    }
    for (const group of this.byLeaf.values()) {
      if (group.olds.length === 0 || group.news.length === 0) continue;
      const open = [...group.olds, ...group.news].filter((node) => node.isOpen);
      for (const couple of group.couple ? [group.couple] : tellApart(open)) if (open.length > 1) propose(...couple);
    }
    const vouched = new Map(others.map(({ from, to }) => [from, to]));
    return [...relocations.values()].flatMap((targets) =>
      [...targets.values()].flatMap((one) => this.judge(one, vouched)),
    );
  }

  /** The places where two paths part, seen from their ends. */
  private divergence(from: Node, to: Node): [Place | undefined, Place | undefined] {
    let [before, after] = [this.places.get(from), this.places.get(to)];
    while (before?.parent && after?.parent && before.id === after.id) [before, after] = [before.parent, after.parent];
    return [before, after];
  }

  private judge(relocation: Relocation, vouched: ReadonlyMap<Node, Node>): Claim[] {
    const couples = this.couplesOf(relocation);
    if (couples.every(([from, to]) => vouched.get(from) === to)) return [];
    const members = couples.map(([from, to]): Member => ({ from, to, comparison: this.comparer.compare(from, to) }));
    const pending = members.filter(({ from, to }) => vouched.get(from) !== to);
    const { from: before, to: after, witnesses, identified } = relocation;
    const kind = kindOf(before.ids, after.ids);
    const isWrapping = kind === "wrapped" || kind === "unwrapped";
    // A place that was there before, or still is, has only gained or lost objects.
    const isComplete = (kind === "wrapped" || !before.exists) && (kind === "unwrapped" || !after.existed);
    const others = members.filter(({ comparison }) => comparison.isAnother).length;
    const changed = members.filter(
      ({ from, to, comparison }) => comparison.different.length > 0 || hasUnknownInput(from, to),
    ).length;
    // Two uses of a class differ in their names. Where those are withheld, only a value that identifies can vouch.
    const isVeiled = !isWrapping && identified === 0 && members.some(({ comparison }) => comparison.isVeiled);

    // Keys, and the inside of a module, are alike in unrelated objects. So are the ids in a class used twice.
    const named = members.filter(({ from }) => hasOwnIdBelow(from, before.depth));
    const hasRareId = ({ from }: Member): boolean => this.byLeaf.get(leafOf(from))?.isOneToOne ?? false;
    const telling = isWrapping ? named : named.filter(hasRareId);
    const blocks = new Set(telling.map(({ from }) => from.block)).size;
    const fitsByShape = blocks >= (isWrapping ? MIN_WRAPPED : MIN_RENAMED) && (others === 0 || isWrapping);
    const standsOut = (member: Member): boolean =>
      member.comparison.same.length > 0 || (hasRareId(member) && !this.hasStrayTwin(member.from));
    const fitsUnchanged = changed === 0 && (blocks > 1 || telling.some(standsOut));
    const fitsByValues = others === 0 && telling.some(({ comparison }) => comparison.unique.length > 0);
    const hasWitness = witnesses > 0 && (isWrapping || others === 0 || identified >= others);
    const isProven = !isVeiled && (hasWitness || fitsByShape || fitsUnchanged || fitsByValues);

    const reason = explain(kind, before, after);
    return pending.flatMap(({ from, to, comparison }): Claim[] => {
      const { same, different, unique, isAnother } = comparison;
      const isPlausible =
        isComplete || (!isAnother && !comparison.isVeiled && (different.length === 0 || unique.length > 0));
      const isCrossed = !from.twins.isOneToOne && from.twins === to.twins && isRepointed(from, to);
      const isUnknown = members.length === 1 && witnesses === 0 && hasUnknownInput(from, to);
      // An id such as "main" is all that speaks for the pair, and what it reads speaks against it.
      const isRewired = unique.length === 0 && (isAnother || same.length === 0) && readsDiffer(from, to);
      // The values have nothing to say for the pair, and something for another.
      const isOutbid = different.length > 0 && unique.length === 0 && [from, to].some((node) => this.hasSuitor(node));
      if (!isProven || !isPlausible || isCrossed || isUnknown || isRewired || isOutbid)
        return named.length > 1 && others === 0 ? [{ from, to }] : [];
      const values = same.length + different.length > 0 ? `; ${describe(comparison)}` : "";
      return [{ from, to, evidence: { kind: "path", reason: reason + values } }];
    });
  }

  /** Whether an unmatched object of the other version has all of its values, or one that no third object has. */
  private hasSuitor(node: Node): boolean {
    const others = node.isOld ? node.twins.news : node.twins.olds;
    const isOpen = (other: Node): boolean => other.isOpen;
    const hasTwin = node.isTelling && this.openTwins.getOrInsertComputed(others, () => others.some(isOpen));
    return hasTwin || soleSharers(this.graph, node).some(isOpen);
  }

  /** Whether a look-alike that no id accounts for came or went, and so could be this object under another id. */
  private hasStrayTwin({ twins }: Node): boolean {
    const isStray = (node: Node): boolean => node.isOpen && !this.byLeaf.get(leafOf(node))?.isOneToOne;
    return this.strays.getOrInsertComputed(twins, () => twins.olds.some(isStray) || twins.news.some(isStray));
  }

  private couplesOf({ from: before, to: after }: Relocation): Couple[] {
    // Starting from the smaller side keeps many small relocations out of one large place linear.
    const fromOld = before.below.olds.length <= after.below.news.length;
    const couples: Couple[] = [];
    for (const node of fromOld ? before.below.olds : after.below.news) {
      if (!node.isOpen) continue;
      const other = fromOld
        ? after.tryFindCounterpart(node, before.depth)
        : before.tryFindCounterpart(node, after.depth);
      if (other?.isOpen) couples.push(fromOld ? [node, other] : [other, node]);
    }
    return couples;
  }
}

function readsDiffer(from: Node, to: Node): boolean {
  const typesRead = ({ reads }: Node): string => String(reads.map(({ instances }) => instances[0]?.type).sort());
  return !from.isFromPlan && typesRead(from) !== typesRead(to);
}

/** The type, the last name and the key. */
export function leafOf({ type, ids }: Node): string {
  const last = ids.at(-1) ?? "";
  return isKeyId(last) ? `${type} ${ids.at(-2)}${last}` : `${type} ${last}`;
}

/** Whether a construct id of the object lies below a depth, as opposed to keys and names inside a module. */
function hasOwnIdBelow({ ids, subject: { address }, module }: Node, depth: number): boolean {
  return !module && ids.length - (address.key === undefined ? 0 : 1) > depth;
}

/** Couples among objects with one leaf that the ids above it single out, read upwards or else from the top. */
function tellApart(nodes: readonly Node[]): Couple[] {
  const couples: Couple[] = [];
  const refine = (members: readonly Node[], index: number, step: 1 | -1): void => {
    for (const group of groupNodes(members, ({ ids }) => ids.at(index)).values()) {
      if (group.couple) couples.push(group.couple);
      else if (group.olds.length > 0 && group.news.length > 0)
        refine([...group.olds, ...group.news], index + step, step);
    }
  };
  refine(nodes, -1, -1);
  refine(nodes, 0, 1);
  return couples;
}

type Kind = "wrapped" | "unwrapped" | "renamed";

function kindOf(before: readonly string[], after: readonly string[]): Kind {
  const extendsPath = (long: readonly string[], short: readonly string[]): boolean =>
    long.length > short.length &&
    short.every((id, index) => long[index] === id) &&
    !long.slice(short.length).some(isKeyId);
  return extendsPath(after, before) ? "wrapped" : extendsPath(before, after) ? "unwrapped" : "renamed";
}

function explain(kind: Kind, before: Place, after: Place): string {
  const show = ({ ids }: Place): string => ids.join("/").replaceAll("/[", "[") || "the stack";
  if (kind === "wrapped") return `same path, wrapped in ${show(after)}`;
  if (kind === "unwrapped") return `same path, taken out of ${show(before)}`;
  return before === after ? "same path" : `same place in ${show(after)} as in ${show(before)}`;
}
