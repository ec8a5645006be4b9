import { type AddressMove, resolveReference, type TreeMove } from "../declarations";
import { addressOfElement, type Element, elementsBelow, isMovable, pathInStack } from "../framework";
import { sameAddress } from "../../model/rules";
import { Basis, type Draft } from "./draft";
import type { OldAddresses } from "./old-addresses";

export function draftTreeMoves(draft: Draft, trees: readonly TreeMove[], old: OldAddresses): void {
  const elements = new Set<Element>();
  for (const tree of trees) {
    for (const target of tree.to) {
      const below = elementsBelow(target);
      for (const element of below) elements.add(element);
      if (below[0]) checkOldPath(draft, tree, below, old);
      else {
        draft.report({
          code: "nothing-to-move",
          path: tree.origin,
          message: `There is no resource or module call at or below ${target.node.path}.`,
          fix: "Pass the construct that holds the resources now, or delete this declaration.",
        });
      }
    }
  }
  for (const element of elements) {
    const to = addressOfElement(element);
    for (const { address: from, basis, origin } of old.before(pathInStack(element), to.type)) {
      // A new path can give the old name, as with the id "Default".
      if (from.text !== to.text) draft.moves.push({ from, to, basis, origin });
    }
  }
}

/** Catches an old path that can yield no move, which would otherwise pass for one. */
function checkOldPath(draft: Draft, tree: TreeMove, below: readonly Element[], old: OldAddresses): void {
  const {
    from,
    origin,
    to: [target],
  } = tree;
  if (!from || !target) return;
  const oldPath = from.inStack;
  if (isMovable(target) && !/^[a-z]/i.test(oldPath) && !old.tryAddressAt(oldPath, "module")) {
    old.reportNoAddress(from, origin);
  }
  if (tree.legacyIds || oldPath !== pathInStack(target)) return;
  const addresses = below.map(addressOfElement);
  const unmoved = below.every((element, index) => {
    const address = addresses[index];
    return address && old.tryAddressAt(pathInStack(element), from.type ?? address.type)?.text === address.text;
  });
  if (unmoved && addresses[0]) draft.report(sameAddress(addresses[0], origin));
}

export function draftAddressMove(draft: Draft, { from, to, keys, origin }: AddressMove, old: OldAddresses): void {
  for (const target of to.map(resolveReference)) {
    const sources = from ? old.of(from, target.type, origin) : [{ address: target, basis: Basis.named }];
    for (const { address, basis } of sources) {
      const move = { from: address, to: target, basis, origin };
      if (keys) draft.rekeys.push({ ...move, keys });
      else draft.moves.push(move);
    }
  }
}
