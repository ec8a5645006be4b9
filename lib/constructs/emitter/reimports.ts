import type { Address, InstanceKey } from "../../model/address";
import { groupBy } from "../../model/collections";
import { type ImportDeclaration, resolveReference } from "../declarations";
import { Basis, type Draft } from "./draft";
import type { OldAddresses } from "./old-addresses";
import { scratchAddress } from "./scratch";

const KEYLESS = "no key";

/** Forgets what each re-import is about to import, and moves the instances that it leaves alone. */
export function draftReimports(draft: Draft, imports: readonly ImportDeclaration[], old: OldAddresses): void {
  const reimports = imports.filter(({ from }) => from);
  for (const sameTarget of groupBy(reimports, ({ to }) => resolveReference(to).text).values()) {
    const keysOf = ({ ids, to }: ImportDeclaration): (InstanceKey | undefined)[] =>
      ids.flatMap((entry) => (entry.collection ? [] : [entry.key ?? resolveReference(to).key]));
    const lastToChoose = new Map(sameTarget.flatMap((each) => keysOf(each).map((key) => [key, each] as const)));
    // A state that has skipped several re-imports of a resource catches up with all of them at once. So each
    // re-import counts the keys of the later ones as its own.
    const chosen = new Set(lastToChoose.keys());
    for (const reimport of sameTarget) {
      const { from, origin } = reimport;
      const to = resolveReference(reimport.to);
      for (const { address, basis } of from ? old.of(from, to.type, origin) : []) {
        draftReimport(draft, address, to, chosen, basis, origin);
      }
      for (const key of keysOf(reimport)) if (lastToChoose.get(key) === reimport) chosen.delete(key);
    }
  }
}

function draftReimport(
  draft: Draft,
  from: Address,
  to: Address,
  chosen: ReadonlySet<InstanceKey | undefined>,
  basis: Basis,
  origin: string,
): void {
  if (from.withKey(undefined).text === to.withKey(undefined).text && (from.key === undefined || chosen.has(from.key))) {
    if (basis === Basis.possible) return;
    draft.report({
      code: "same-address",
      path: origin,
      address: from.text,
      message: "Terraform ignores an import to an address that is in state, so a re-import needs a new one.",
      fix:
        from.key === undefined
          ? `Rename the resource: change its construct id, for example to "${from.name}-v2", and keep the old one in this declaration.`
          : "Rename the instance: give it a new key in the resource and in ids, and keep the old one in from.",
    });
    return;
  }
  const declared = draft.configuration.tryFindBlock(to)?.repetition.keys;
  const complete = chosen.has(undefined) || (declared !== undefined && declared.isSubsetOf(chosen));
  if (complete || from.key !== undefined || to.key !== undefined) {
    draft.removals.push({ from, destroy: false, origin, basis });
    return;
  }
  if (basis === Basis.possible && draft.configuration.declaresWhole(from) === "yes") return;
  const common = { origin, basis, pinned: true };
  const forget = (address: Address): void => void draft.removals.push({ ...common, from: address, destroy: false });
  // The old keys may be of another kind than the new. An object that came along under one would be destroyed, although
  // it is the very one that is imported.
  if (declared) {
    for (const key of declared)
      if (!chosen.has(key)) draft.moves.push({ ...common, from: from.withKey(key), to: to.withKey(key) });
    forget(from);
    return;
  }
  for (const key of chosen) forget(from.withKey(key));
  const tombstone = scratchAddress(from, "forgotten");
  draft.moves.push({ ...common, from, to: tombstone.withKey(KEYLESS) }, { ...common, from, to });
  forget(tombstone);
}
