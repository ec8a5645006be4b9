import { NAME_TAG } from "../matching/attributes";
import { areDifferent, digestText, isTelling, successorType, WITHHELD } from "../matching/digest";
import { summarize } from "../matching/values/summary";
import { isObject } from "../model/json";
import type { TrackedObject } from "./inventory";
import type { ComparedStack } from "./recording";
import type { Entry } from "./snapshot";

type Pair = readonly [object: TrackedObject, entry: Entry];

/**
 * Rules out a swap or a shift among kept objects at a fraction of the matcher's cost. In either, an object whose
 * fingerprint was unique has been edited, and another edited object has gained one of its digests.
 */
export function mayHaveDisplacements({ comparison: { kept }, model, subjects }: ComparedStack): boolean {
  const listChangedDigests = ([object, { fingerprint: before }]: Pair): string[] => {
    const body = object.address.parent ? undefined : model.configuration.blocks.get(object.address.block)?.body;
    if (body && hasSameLiterals(object.address.type, body, before)) return [];
    const after = Object.entries(subjects.ofObject(object).fingerprint);
    return after.flatMap(([name, digest]) => (areDifferent(before[name], digest) ? digest : []));
  };

  const bySignature = new Map<string, Pair | undefined>();
  kept.forEach((entry, object) => {
    // A digest covers its type and attribute.
    const digests = Object.values(entry.fingerprint);
    const signature = digests.join();
    if (digests.some(isTelling)) bySignature.set(signature, bySignature.has(signature) ? undefined : [object, entry]);
  });
  const sources = [...bySignature.values()].filter((pair) => pair && listChangedDigests(pair).length > 0) as Pair[];
  if (sources.length === 0) return false;
  const types = new Set(sources.map(([{ address }]) => successorType(address.type)));
  const digests = new Set(sources.flatMap(([, { fingerprint }]) => Object.values(fingerprint)));
  return kept
    .entries()
    .some(
      (pair) =>
        types.has(successorType(pair[0].address.type)) &&
        listChangedDigests(pair).some((digest) => digests.has(digest)),
    );
}

/** Most attributes are plain literals, whose digests can be confirmed without resolving anything. False proves nothing. */
function hasSameLiterals(type: string, body: Record<string, unknown>, fingerprint: Entry["fingerprint"]): boolean {
  for (const name in fingerprint) {
    if (fingerprint[name] === WITHHELD) continue;
    const { text, telling } = summarize(name === NAME_TAG && isObject(body.tags) ? body.tags.Name : body[name]);
    if (digestText(type, name, text, telling) !== fingerprint[name]) return false;
  }
  return true;
}
