import { logicalId } from "../model/logical-id";
import { pairWithMembers } from "./claims";
import { canMove } from "./comparison";
import { couplesBy, type Graph, HASH_SUFFIX, type Node } from "./graph";
import type { Subject } from "./subject";

const LEGACY = "the logical id scheme changed in CDKTF 0.17";

/** Pairs objects whose construct stayed where it was, so that only its logical id or type can have changed. */
export function pairBySamePath(graph: Graph, stackId: string | undefined): void {
  const stack = stackId === undefined ? undefined : `${logicalId([stackId], false)}_`;
  const placeOf = (node: Node): string | undefined => {
    const { address, path } = node.subject;
    if (address.parent) return undefined;
    const place = path ?? node.ids.join("_");
    const isLegacy = path === undefined && node.isOld && stack && HASH_SUFFIX.test(address.name);
    const name = isLegacy && place.startsWith(stack) ? place.slice(stack.length) : place;
    return `${node.type} ${typeof address.key} ${address.key} ${name}`;
  };
  for (const [from, to] of couplesBy(graph.open, placeOf)) {
    if (!canMove(from, to) || movesElsewhere(from, to) || movesElsewhere(to, from)) continue;
    pairWithMembers(graph, from, to, { kind: "address", reason: explain(from, to) });
  }
}

/** Whether its content says otherwise, as when a list shifted in the same change. */
function movesElsewhere(node: Node, partner: Node): boolean {
  const twin = node.twins.couple?.[node.isOld ? 1 : 0];
  return twin !== undefined && twin !== partner && twin.isOpen && node.isTelling;
}

function explain(from: Node, to: Node): string {
  if (from.isFromPlan) return from.ids.length > to.ids.length ? `same name; ${LEGACY}` : "same name";
  if (from.subject.address.name === to.subject.address.name) return "same construct path";
  return `same construct path; ${hasLegacyId(from.subject) ? LEGACY : "its logical id changed"}`;
}

function hasLegacyId({ address: { name }, path = "" }: Subject): boolean {
  const ids = path.split("/");
  if (name === logicalId(ids)) return false;
  const readable = (id: string): string => id.replace(HASH_SUFFIX, "").replace(/[_-]/g, "");
  const hasStackPrefix = HASH_SUFFIX.test(name) && readable(name).endsWith(readable(logicalId(ids)));
  return hasStackPrefix || name === logicalId(ids, false);
}
