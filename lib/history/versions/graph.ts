// A state has applied a set of revisions that is closed under `after`. For a root R and two branches A and B these are
// {R}, {R, A}, {R, B} and {R, A, B}. Nothing records a merge, so the sets are enumerated.
import { shortHash } from "../../model/logical-id";
import type { Version } from "../../model/version-marker";
import { parseChange } from "./changes";
import { HISTORY, isRoot, type Revision } from "./log";

/** Unrecorded merges beyond this many, the oldest first, are not recognized. A state at one is rejected. */
const MAX_MERGE_VERSIONS = 256;

/** A set of revisions that a state can be at. */
export interface RevisionSet {
  /** One bit for each revision, by its index. */
  readonly members: bigint;
  readonly version: Version;
}

type Checksums = Record<keyof Version, number>;

interface Node {
  readonly bit: bigint;
  readonly checksums: Checksums;
  readonly parents: Node[];
  children: bigint;
}

/** The set of all revisions first, and then those that lack the fewest. */
export function listRevisionSets(revisions: readonly Revision[]): RevisionSet[] {
  const nodes = createNodes(revisions);
  const roots = revisions.reduce((mask, each, index) => (isRoot(each) ? mask | (1n << BigInt(index)) : mask), 0n);
  const all = (1n << BigInt(nodes.length)) - 1n;
  const heads = nodes.filter(({ children }) => children === 0n);
  const sets = new Map([[all, { heads, checksums: sumChecksums(nodes) }]]);

  const limit = nodes.length + MAX_MERGE_VERSIONS;
  for (const [members, { heads, checksums }] of sets) {
    for (const head of heads) {
      const remaining = members & ~head.bit;
      if (sets.size >= limit || sets.has(remaining) || (remaining & roots) === 0n) continue;
      const uncovered = head.parents.filter(({ children }) => (children & remaining) === 0n);
      sets.set(remaining, {
        heads: [...heads.filter((other) => other !== head), ...uncovered],
        checksums: addChecksums(checksums, head.checksums, -1),
      });
    }
  }
  // The version at which a revision was recorded, and the one before it, are recognized whatever the limit.
  for (const start of sets.size >= limit ? nodes.flatMap((node) => [[node], node.parents]) : []) {
    const ancestors = new Set(start);
    for (const { parents } of ancestors) for (const parent of parents) ancestors.add(parent);
    const members = ancestors.values().reduce((mask, { bit }) => mask | bit, 0n);
    if (members & roots) sets.getOrInsertComputed(members, () => ({ heads: [], checksums: sumChecksums(ancestors) }));
  }
  return [...sets].map(([members, { checksums }]) => ({ members, version: toVersion(checksums) }));
}

function createNodes(revisions: readonly Revision[]): Node[] {
  const nodes = new Map(
    revisions.map((revision, index): [string, Node] => [
      revision.id,
      { bit: 1n << BigInt(index), checksums: computeChecksums(revision), parents: [], children: 0n },
    ]),
  );
  for (const { id, after } of revisions) {
    const node = nodes.get(id) as Node;
    for (const parent of new Set(after.flatMap((parentId) => nodes.get(parentId) ?? []))) {
      node.parents.push(parent);
      parent.children |= node.bit;
    }
  }
  return [...nodes.values()];
}

/** Sums do not depend on how changes are grouped into revisions, so recording a change leaves the version as it is. */
function computeChecksums({ changes }: Revision): Checksums {
  const checksums = { history: 0, changes: 0, transfers: 0 };
  for (const [text, status] of changes) {
    if (status === "retracted") continue;
    const { kind } = parseChange(text);
    const part = kind === HISTORY ? "history" : kind === "transfer" ? "transfers" : "changes";
    checksums[part] = (checksums[part] + Number.parseInt(shortHash(text), 16)) >>> 0;
  }
  return checksums;
}

function addChecksums(left: Checksums, right: Checksums, sign: 1 | -1 = 1): Checksums {
  const add = (part: keyof Version): number => (left[part] + sign * right[part]) >>> 0;
  return { history: add("history"), changes: add("changes"), transfers: add("transfers") };
}

function sumChecksums(nodes: Iterable<Node>): Checksums {
  let sum = { history: 0, changes: 0, transfers: 0 };
  for (const { checksums } of nodes) sum = addChecksums(sum, checksums);
  return sum;
}

function toVersion(checksums: Checksums): Version {
  const format = (part: keyof Version): string => checksums[part].toString(16).padStart(8, "0");
  return { history: format("history"), changes: format("changes"), transfers: format("transfers") };
}
