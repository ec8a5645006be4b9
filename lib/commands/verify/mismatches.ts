import { Address } from "../../model/address";
import type { Diagnostic } from "../../model/diagnostics";
import { objectsIn } from "../../model/json";
import { isMarker } from "../../model/transfers";
import type { Evidence, PlannedObject } from "./evidence";

/** Finds where the plan cannot be one of this code. */
export function findMismatches({ stack, model, objects, changes }: Evidence): Diagnostic[] {
  const mismatch = ({ text }: Address, message: string): Diagnostic => ({
    code: "plan-mismatch",
    path: stack,
    address: text,
    message,
    fix: "Plan this stack again, from this code.",
  });
  const undeclared = [...changes.values()].filter(
    ({ action, address }) =>
      action !== "delete" && action !== "forget" && model.configuration.declaresInstance(address) === "no",
  );
  const reported = new Set(undeclared);
  return [
    ...undeclared.map(({ address }) => mismatch(address, "The plan has it, but the code does not declare it.")),
    ...objects
      .filter((object) => !reported.has(object.change) && contradicts(object))
      .map(({ fate }) => mismatch(fate.from, `The plan does not do what the code says: ${expectationOf(fate)}.`)),
  ];
}

function contradicts({ change, fate }: PlannedObject): boolean {
  if (fate.action === "kept") return change.action === "forget" || change.address.text !== fate.to.text;
  if (fate.action === "forgotten") return change.action !== "forget";
  // OpenTofu forgets where a block does not say, and moves a module that gains `count`.
  return fate.action === "destroyed" && change.action === "forget" && !fate.removal;
}

function expectationOf({ action, to }: PlannedObject["fate"]): string {
  return action === "kept" ? `the object is kept at ${to.text}` : `the object is ${action}`;
}

/** A plan that leaves objects out proves nothing about them. */
export function checkCoverage({ stack, model, plan, changes }: Evidence): Diagnostic[] {
  const absent = [...model.configuration.blocks.values()].flatMap(({ type, name, repetition, body }) => {
    // OpenTofu's `enabled` can switch a resource off.
    if (type === "module" || objectsIn(body.lifecycle).some((lifecycle) => "enabled" in lifecycle)) return [];
    return [...(repetition.keys ?? [])]
      .map((key) => new Address(type, name, key))
      .flatMap((address) => (changes.has(address.text) || isMarker(address) ? [] : address.text));
  });
  if (!plan.incomplete && absent.length === 0) return [];
  return [
    {
      code: "plan-partial",
      path: stack,
      message: `The plan says nothing of some objects${absent[0] ? `, such as ${absent[0]}` : ""}.`,
      fix: "Plan the whole stack from this code, without -target or -refresh-only.",
    },
  ];
}

/** Moves and removals speak of objects that were deployed. Wrong settings read as an empty state, where none can fail. */
export function checkEmptyState({ stack, model, changes, emptyState, hasMarker }: Evidence): Diagnostic[] {
  const first = model.statements.moves.find(({ from }) => !isMarker(from)) ?? model.statements.removals[0];
  if (!emptyState || hasMarker || !first || changes.size === 0) return [];
  return [
    {
      code: "plan-state-empty",
      path: stack,
      message: `The state is empty, although the code has a migration for ${first.from.text}. If the stack's objects are in another state, the plan makes them a second time.`,
      fix: `Check the backend's settings and the workspace. For a new environment, pass --allow "${stack}:=new environment".`,
    },
  ];
}
