import { isDeepStrictEqual } from "node:util";
import { groupBy } from "../../model/collections";
import type { Diagnostic } from "../../model/diagnostics";
import { type Identity, normalizeId } from "../../model/identity";
import type { JsonObject } from "../../model/json";
import type { ImportTarget } from "../../model/statements";
import type { ResourceChange } from "../../terraform";
import { addressInState, type Evidence, identityOf } from "./evidence";

/** Finds the imports that the plan does not carry out, although the state lacks their object. */
export function checkImports({ model, workspace = "default", changes, objects }: Evidence): Diagnostic[] {
  const forgetting = new Set(objects.map(({ change, fate }) => change.action === "forget" && fate.removal?.origin));
  return model.statements.imports.flatMap((target): Diagnostic | [] => {
    const change = changes.get(target.to.text);
    if ((target.workspace ?? workspace) !== workspace || !change || change.importing) return [];
    const place = { path: target.origin, address: target.to.text };
    if (change.action === "create") {
      return {
        code: "import-missed",
        ...place,
        message: "The code imports it, but the plan creates a new object.",
        fix: "Check that the id is not empty. If the object was deleted, delete the import too.",
      };
    }
    // Hand-written blocks share one origin, so only a construct's path ties a removal to its import.
    const isReimport = target.origin !== model.configuration.location && forgetting.has(target.origin);
    const doubt = tryFindDoubt(target, change, isReimport);
    if (doubt === undefined) return [];
    return {
      code: "import-ignored",
      ...place,
      message: `Terraform ignores this import, because the address is taken${doubt}.`,
      fix: "Import to an address that the state does not have, as Reimport does. If this is the object already, delete the import.",
    };
  });
}

/** Finds the imports whose object the same apply would modify, because the configuration differs from it. */
export function findUpdatedImports({ stack, plan }: Evidence): Diagnostic[] {
  return plan.changes
    .filter((change) => change.importing && change.action === "update" && !changesOnlySensitivity(change))
    .map(({ address, changedAttributes }) => ({
      code: "import-updates",
      path: stack,
      address: address.text,
      message: `The plan imports ${address.text} and then updates ${changedAttributes.join(", ") || "it"} in place, so the deploy would change the live object.`,
      fix: "Set each such attribute to what the import reads, or list it in ignore_changes. If the update is meant, allow it.",
    }));
}

/** Terraform plans an update when a value becomes sensitive, but applies it to the state alone. */
function changesOnlySensitivity(change: ResourceChange): boolean {
  const { beforeSensitive, afterSensitive } = change.values();
  return change.changedAttributes.length === 0 && !isDeepStrictEqual(beforeSensitive, afterSensitive);
}

/** Finds the imports whose object is destroyed under another address, which a declaration or a waiver may let pass. */
export function findDestroyedImports(plans: readonly Evidence[]): Diagnostic[] {
  const having = (
    test: (change: ResourceChange) => boolean,
  ): (Identity & { stack: string; change: ResourceChange })[] =>
    plans.flatMap(({ stack, plan }) =>
      plan.changes.filter(test).flatMap((change) => {
        const identity = identityOf(change);
        return identity ? { stack, change, ...identity } : [];
      }),
    );
  const doomed = groupBy(
    having((change) => !change.importing && (change.action === "delete" || change.action === "replace")),
    ({ key }) => key,
  );
  return having(({ importing }) => importing).flatMap(({ stack, change, key, isGlobal }): Diagnostic | [] => {
    const twin = doomed.get(key)?.find((each) => isGlobal || each.stack === stack);
    if (!twin) return [];
    return {
      code: "import-destroyed",
      path: stack,
      address: change.address.text,
      message: `The plan imports it, but ${twin.stack} destroys the same object at ${addressInState(twin.change).text}.`,
      fix: "Have the old address forgotten and not destroyed, as Reimport and Transfer do.",
    };
  });
}

/** An import that was applied is ignored too, and may stay. Only its id tells the two apart. */
function tryFindDoubt(target: ImportTarget, change: ResourceChange, isReimport: boolean): string | undefined {
  const { literalId } = target;
  const arrival = change.previousAddress ? `, which moves here from ${change.previousAddress.text}` : "";
  if (literalId !== undefined) {
    return answersTo(change.values().before ?? {}, literalId) ? undefined : ` by an object with another id${arrival}`;
  }
  return arrival !== "" || isReimport ? ` by an object that may be another one${arrival}` : undefined;
}

/**
 * Many types import by something other than their `id`: by a path that ends in it, or by several attributes joined.
 * So an object answers to an import id that ends in its own, or that its attributes spell and that names it.
 */
function answersTo(attributes: JsonObject, importId: string): boolean {
  const wanted = partsOf(importId);
  const own = partsOf(attributes.id);
  if (own.length > 0 && ` ${wanted.join(" ")}`.endsWith(` ${own.join(" ")}`)) return true;
  const name = partsOf(attributes.name).at(-1);
  const isNamed = name === undefined || wanted.includes(name) || own.some((part) => wanted.includes(part));
  // A part that stands twice in the id needs two attributes.
  const known = groupBy(Object.values(attributes).flatMap(partsOf), String);
  return isNamed && wanted.every((part) => known.get(part)?.pop() !== undefined);
}

function partsOf(value: unknown): string[] {
  const text = typeof value === "string" || typeof value === "number" ? String(value) : "";
  return normalizeId(text)
    .split(/[\s/,:|]+/)
    .filter(Boolean);
}
