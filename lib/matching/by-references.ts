import { isSameInAnotherCall } from "./by-content";
import { type IdEvidence, likeness } from "./by-ids";
import { type Claim, settle } from "./claims";
import { type Comparer, describe, isRepointed, mayDifferUnseen, readsAlone } from "./comparison";
import { type BlockNode, type Graph, groupNodes, type Node } from "./graph";

/** How often the instances of an unmatched loop are examined, so that a loop with many readers stays linear. */
const MAX_VISITS = 8;

/** The matched blocks that an object reads, as the sum of their marks. Equal sums mean the same blocks. */
interface Context {
  reads: number;
  /** How many of the blocks that it reads are not matched yet. */
  pending: number;
}

/**
 * Spreads matches along references in both directions. Each matched block has its neighbours examined once,
 * so the work grows with the number of references, however long the chains are.
 */
export class ReferenceEvidence {
  private readonly contexts = new Map<Node, Context>();
  /** The same kind of sum, of the matched blocks that read a block. */
  private readonly readBy = new Map<BlockNode, number>();
  private readonly visits = new Map<BlockNode, number>();
  private readonly spread = new Set<BlockNode>();
  private next = 0;

  public constructor(
    private readonly graph: Graph,
    private readonly comparer: Comparer,
    private readonly ids: IdEvidence,
  ) {}

  public propagate(): void {
    const { couples } = this.graph;
    while (this.next < couples.length) {
      const neighbourhoods: [anchor: Node, nodes: Node[], areReaders: boolean][] = [];
      for (const [from, to] of couples.slice(this.next)) {
        if (this.spread.has(from.block) || from.block.partner !== to.block) continue;
        const mark = markOf(this.spread.add(from.block).size);
        const readers = from.block.readers.concat(to.block.readers);
        const blocks = [...blocksReadBy(from.block), ...blocksReadBy(to.block)];
        const read = this.instancesToExamine(blocks);
        for (const context of readers.map((node) => this.contextOf(node))) {
          context.reads += mark;
          context.pending--;
        }
        for (const block of blocks) this.readBy.set(block, (this.readBy.get(block) ?? 0) + mark);
        if (readers.some(isOpen)) neighbourhoods.push([to, readers, true]);
        if (read.some(isOpen)) neighbourhoods.push([to, read, false]);
      }
      this.next = couples.length;
      settle(
        this.graph,
        neighbourhoods.flatMap((neighbourhood) => this.examine(...neighbourhood)),
      );
    }
  }

  private instancesToExamine(blocks: readonly BlockNode[]): Node[] {
    const loops = blocks.filter(({ partner, instances }) => !partner && instances.length > 1);
    for (const loop of loops) this.visits.set(loop, (this.visits.get(loop) ?? 0) + 1);
    if (loops.some((loop) => (this.visits.get(loop) ?? 0) > MAX_VISITS)) return [];
    // The other instances of a matched block follow by their keys.
    return blocks.flatMap(({ partner, instances }) =>
      partner ? instances.slice(0, 1).filter((node) => !node.isOpen) : instances,
    );
  }

  /** Neighbours that already have a partner are counted too: being like them makes an object commonplace. */
  private examine(anchor: Node, nodes: readonly Node[], areReaders: boolean): Claim[] {
    const claims: Claim[] = [];
    const relation = `${areReaders ? "reads" : "is read by"} ${anchor.subject.address.withoutKeys().text}`;
    const criteria: ((node: Node) => unknown)[] = [
      ({ type, subject: { address } }) =>
        address.key === undefined ? type : `${type} ${typeof address.key} ${address.key}`,
      (node) => this.contextOf(node).reads,
      (node) => node.twins,
      (node) => this.readBy.get(node.block) ?? 0,
    ];
    const refine = (members: readonly Node[], level: number): void => {
      const criterion = criteria[level];
      if (!criterion) return;
      for (const group of groupNodes(members, criterion).values()) {
        const { couple, olds, news } = group;
        if (!olds.some(isOpen) || !news.some(isOpen)) continue;
        // Where a reader dropped one of several, only values can say which one stayed.
        const isThinned = !areReaders && olds.length > news.length;
        if (!couple)
          refine(
            [...olds, ...news].filter((node) => !isThinned || node.isTelling),
            level + 1,
          );
        else if (this.fits(...couple, anchor, areReaders)) {
          const [from, to] = couple;
          const reason = [`${relation}, as before`, describe(this.comparer.compare(from, to))]
            .filter(Boolean)
            .join("; ");
          claims.push({ from, to, evidence: { kind: "references", reason } });
        }
      }
    };
    refine(nodes, 0);
    return claims;
  }

  private fits(from: Node, to: Node, anchor: Node, areReaders: boolean): boolean {
    const comparison = this.comparer.compare(from, to);
    const { different, identifying, isAnother, isVeiled, isLopsided, hasSameName } = comparison;
    if (isAnother || isSameInAnotherCall(from, to)) return false;
    if (isRepointed(from, to) || this.comparer.readOthers(from, to)) return false;
    if ((isLopsided && !hasSameName) || this.ids.pointElsewhere(from, to)) return false;
    const hasMoved = anchor.partner?.evidence !== undefined;
    // One secret in place of another, beside a neighbour that stayed, would look just the same.
    if (isVeiled && !(hasMoved && likeness(from, to) > 0)) return false;
    if (areReaders && mayDifferUnseen(comparison) && identifying.length === 0 && !hasMoved) return false;
    const isAlike = different.length === 0 && (from.twins === to.twins || from.isFromPlan);
    // Sharing one of several inputs proves little, so a reader waits for the last of them, unless those look alike too.
    if (areReaders && this.contextOf(to).pending > 0) return isAlike && hasMoved && this.readAlike(from, to);
    const readsSame = readsAlone(to, from).length === 0 && (from.isFromPlan || readsAlone(from, to).length === 0);
    if (isAlike) return readsSame || !areReaders;
    const readers = this.readBy.get(from.block);
    const isBetweenSame = to.reads.length > 0 && readers !== undefined && readers === this.readBy.get(to.block);
    return readsSame && (isBetweenSame || identifying.length >= Math.max(1, different.length));
  }

  /** Whether the inputs that only one of the two has are unmatched, and pair off as twins with the same inputs. */
  private readAlike(from: Node, to: Node): boolean {
    const blocks = [...readsAlone(from, to), ...readsAlone(to, from)];
    if (blocks.some(({ partner, instances }) => partner ?? instances.length > 1)) return false;
    const inputs = blocks.flatMap(({ instances }) => instances);
    return [...groupNodes(inputs, ({ twins }) => twins).values()].every(({ couple }) => {
      if (!couple?.every(isOpen) || this.comparer.compare(...couple).isVeiled) return false;
      return readsAlone(...couple).length + readsAlone(couple[1], couple[0]).length === 0;
    });
  }

  private contextOf(node: Node): Context {
    let context = this.contexts.get(node);
    if (!context) this.contexts.set(node, (context = { reads: 0, pending: node.reads.length }));
    return context;
  }
}

function isOpen(node: Node): boolean {
  return node.isOpen;
}

function blocksReadBy({ instances }: BlockNode): Iterable<BlockNode> {
  return instances.length === 1 ? (instances[0]?.reads ?? []) : new Set(instances.flatMap(({ reads }) => reads));
}

/** Scatters serial numbers, so that different sets of them have different sums. */
function markOf(serial: number): number {
  const mixed = Math.imul(serial ^ (serial >>> 16), 0x85ebca6b);
  return Math.imul(mixed ^ (mixed >>> 13), 0xc2b2ae35) >>> 0;
}
