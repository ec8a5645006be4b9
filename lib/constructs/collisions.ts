import type { IConstruct } from "constructs";
import { isIdentifier } from "../model/address";
import type { Diagnostic } from "../model/diagnostics";
import { addressOfElement, type Element, elementsBelow, type Stack } from "./framework";

/** The framework merges blocks that get the same name, and overwrites a stack with another of the same id. It also finds invalid names. */
export function findCollisions(stacks: readonly Stack[]): Diagnostic[] {
  return [
    ...collisionsAmong(stacks, (stack) => stack.node.id, "stack directory and state file"),
    ...stacks.flatMap((stack) => {
      const elements = elementsBelow(stack);
      const invalid = elements.filter(({ friendlyUniqueId }) => !isIdentifier(friendlyUniqueId));
      // Names alone are several times quicker to compare than addresses, and seldom repeat.
      const suspects = new Set(elements.map(({ friendlyUniqueId }) => friendlyUniqueId)).size < elements.length;
      return [
        ...collisionsAmong(suspects ? elements : [], (element) => addressOfElement(element).text, "address"),
        ...invalid.map(describeInvalidName),
      ];
    }),
  ];
}

/** The framework lets through names that Terraform refuses, and that no snapshot could hold. */
function describeInvalidName(element: Element): Diagnostic {
  return {
    code: "invalid-address",
    path: element.node.path,
    address: addressOfElement(element).text,
    message: "Terraform refuses this name. It takes letters, digits, - and _, and no digit or - at the start.",
    fix: "Start the id of the outermost construct on this path with a letter, or correct what overrideLogicalId is given.",
  };
}

function collisionsAmong<T extends IConstruct>(
  constructs: readonly T[],
  nameOf: (construct: T) => string,
  what: string,
): Diagnostic[] {
  const owners = new Map<string, T>();
  const diagnostics: Diagnostic[] = [];
  for (const construct of constructs) {
    const name = nameOf(construct);
    const owner = owners.get(name);
    if (!owner) owners.set(name, construct);
    else {
      diagnostics.push({
        code: "id-collision",
        path: construct.node.path,
        address: name,
        message: `${owner.node.path} gets the same ${what}, so only one of the two would exist.`,
        fix: "Give the newer of the two an id that differs in a letter, a digit, - or _.",
      });
    }
  }
  return diagnostics;
}
