import { claimsByContent } from "./by-content";
import { IdEvidence } from "./by-ids";
import { claimsByMembers } from "./by-members";
import { PathEvidence } from "./by-path";
import { ReferenceEvidence } from "./by-references";
import { pairBySamePath } from "./by-same-path";
import { followModule, settle } from "./claims";
import { Comparer } from "./comparison";
import { NO_ARGUMENTS } from "./digest";
import { takeDisplacements } from "./displacements";
import { Graph } from "./graph";
import { explainLeftovers } from "./leftovers";
import type { Matching, MatchInput, Pair } from "./matching";
import { withdrawDoubtful } from "./withdrawals";

export type { Displacement, Leftover, Matching, MatchInput, Move, Pair } from "./matching";

/** A round follows references to their ends, so another is needed only where one kind of evidence unlocks another. */
const MAX_ROUNDS = 6;

/** Says which lost object is which added one. Where the evidence is thin or conflicts, it leaves a question. */
export function matchObjects(input: MatchInput): Matching {
  const graph = new Graph(input);
  const comparer = new Comparer(graph);
  const displacements = takeDisplacements(graph, comparer);
  for (const couple of [...graph.couples]) followModule(graph, ...couple);
  pairBySamePath(graph, input.stackId);

  const ids = new IdEvidence(graph, comparer);
  const references = new ReferenceEvidence(graph, comparer, ids);
  let paths: PathEvidence | undefined;
  for (let round = 0; round < MAX_ROUNDS && hasWork(graph); round++) {
    const before = graph.couples.length;
    const byContent = [...claimsByMembers(graph, comparer), ...claimsByContent(graph, comparer, ids)];
    paths ??= new PathEvidence(graph, comparer);
    settle(graph, [...byContent, ...paths.claims(byContent.filter(({ evidence }) => evidence)), ...ids.claims()]);
    if (hasWork(graph)) references.propagate();
    if (graph.couples.length === before) break;
  }
  withdrawDoubtful(graph, comparer);
  pairSoleBare(graph);
  return { pairs: pairsOf(graph), leftovers: explainLeftovers(graph, comparer, ids), displacements };
}

function hasWork({ lost, added }: Graph): boolean {
  return lost.some((node) => node.isOpen) && added.some((node) => node.isOpen);
}

/** A block with no arguments has nothing to go by. It is matched only where its renaming is the whole change. */
function pairSoleBare(graph: Graph): void {
  const [from, to] = [graph.lost[0], graph.added[0]];
  if (!from || !to || graph.lost.length + graph.added.length > 2 || from.twins !== to.twins) return;
  if (!(NO_ARGUMENTS in from.fingerprint) || String(from.ids.slice(0, -1)) !== String(to.ids.slice(0, -1))) return;
  const reason = "the only change in the stack, and neither has any argument";
  if (from.subject.address.key === undefined && to.subject.address.key === undefined) {
    settle(graph, [{ from, to, evidence: { kind: "content", reason } }]);
  }
}

function pairsOf({ lost }: Graph): Pair[] {
  return lost.flatMap(({ subject: from, partner, evidence }) => {
    if (!partner || !evidence) return [];
    const to = partner.subject;
    const retyped = from.address.type === to.address.type ? "" : `type changed to ${to.address.type}; `;
    return [{ from, to, reason: retyped + evidence.reason }];
  });
}
