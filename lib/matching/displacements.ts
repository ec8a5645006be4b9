import { isSetting } from "./attributes";
import { HASH_SUFFIX, type Couple, differs, type Graph, type Node } from "./graph";
import { isSameInAnotherCall } from "./by-content";
import { memberCouples } from "./claims";
import { canMove, type Comparer, hasUnknownInput, isRepointed } from "./comparison";
import type { Displacement } from "./matching";
import { getRole } from "./roles";

/** Finds content that went to, or came from, an address that both versions have, and takes it out of the matching. */
export function takeDisplacements(graph: Graph, comparer: Comparer): Displacement[] {
  const targets = new Map<Node, Node>();
  for (const [before, after] of graph.couples) {
    if (!isEditedInPlace(before)) continue;
    for (const couple of [before.twins.couple, after.twins.couple]) {
      if (couple && isDisplaced(...couple, comparer)) targets.set(...couple);
    }
  }
  const arrivals = new Set(targets.values());
  const isFirst = ({ partner }: Node): boolean => !partner || !arrivals.has(partner);
  // Modules go first and take their contents along. Within each, chains go from their start, and cycles remain.
  const rank = (node: Node): number => 2 * node.subject.address.steps.length + Number(!isFirst(node));
  const displacements: Displacement[] = [];
  for (const start of [...targets.keys()].sort((left, right) => rank(left) - rank(right))) {
    const chain: Couple[] = [];
    for (let from: Node | undefined = start; from && !from.displaced;) {
      const to = targets.get(from);
      if (!to || to.displaced) break;
      targets.delete(from);
      chain.push([from, to]);
      from = to.partner;
    }
    const kind = classify(chain, comparer);
    if (kind) displacements.push(take(graph, kind, chain));
  }
  return displacements;
}

/** Declared and answered pairs are not second-guessed. */
export function isEditedInPlace(node: Node): boolean {
  const { partner, subject } = node;
  return partner?.subject.address.text === subject.address.text && differs(node, partner);
}

function isDisplaced(from: Node, to: Node, comparer: Comparer): boolean {
  if (![from, to].every((node) => !node.partner || isEditedInPlace(node)) || !canMove(from, to)) return false;
  // A displacement is only ever a question, so a payload that cannot be compared must not hide one.
  const { same, secret, withheld, hasSameName } = comparer.compare(from, to);
  if (same.length === 0 || secret.some((name) => !isSetting(to.type, name)) || hasUnknownInput(from, to)) return false;
  if (hasSameName) return true;
  // Values that left for a new address outside a list are found as a takeover, which allows for edits.
  const ignoresPayloads =
    same.some((name) => getRole(to.type, name) !== "descriptor") && (to.partner !== undefined || areSiblings(from, to));
  if ((ignoresPayloads ? secret : withheld).length > 0) return false;
  return areSiblings(from, to) || !(isRepointed(from, to) || isSameInAnotherCall(from, to));
}

function classify(chain: readonly Couple[], comparer: Comparer): Displacement["kind"] | undefined {
  const first = chain[0]?.[0];
  const last = chain.at(-1)?.[1];
  if (!first || !last) return undefined;
  if (last.partner === first) return "swap";
  const isList = chain.every((couple) => areSiblings(...couple));
  // With no address lost or added, one object taking the value that another gave up is an everyday edit.
  if (first.partner && last.partner) {
    const isNamed = chain.every((couple) => comparer.compare(...couple).hasSameName);
    if (!isNamed && !(isList && chain.length > 1)) return undefined;
  }
  return isList || (chain.length > 1 && last.partner) ? "shift" : "reuse";
}

/** Whether two addresses differ in their numbers alone, as the items of a list do. */
function areSiblings(from: Node, to: Node): boolean {
  const pattern = ({ subject: { address } }: Node): string =>
    address.steps.map(({ name, key }) => `${name.replace(HASH_SUFFIX, "")}[${key}]`.replace(/\d+/g, "")).join();
  return pattern(from) === pattern(to);
}

function take(graph: Graph, kind: Displacement["kind"], chain: readonly Couple[]): Displacement {
  const withMembers = (couple: Couple): Couple[] => [couple, ...memberCouples(graph, ...couple).flatMap(withMembers)];
  const couples = chain.flatMap(withMembers);
  for (const node of couples.flat()) node.displaced = true;
  const withContents = (node: Node): Node[] => [node, ...(graph.members.get(node) ?? []).flatMap(withContents)];
  const overwritten = chain.at(-1)?.[1].partner;
  const gone = overwritten && !overwritten.displaced ? withContents(overwritten) : [];
  for (const node of gone) node.displaced = true;
  return {
    kind,
    moves: couples.map(([from, to]) => ({ from: from.subject, to: to.subject })),
    gone: gone.map(({ subject }) => subject),
  };
}
