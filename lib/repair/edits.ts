import { isDeepStrictEqual } from "node:util";
import type { JsonObject } from "../model/json";
import type { StateInstance } from "../terraform/state";
import { type AttributePath, EACH, type Place } from "./attribute-path";
import { conform, isStubborn } from "./conform";
import { type DeclaredRepair, type Edit, isSameValue, type ValuePair } from "./declaration";
import { moveMarks } from "./marks";
import { isEmptyValue, isNumber, isRecord, type Shape, tryShapeAt } from "./shape";

/** What an edit came to at one place. */
export interface EditOutcome {
  readonly repair: DeclaredRepair;
  readonly edit: Edit;
  readonly place: Place;
  /** `readable`: the provider can read the value, so it stays. `no-target`, `taken`: the edit cannot be made. */
  readonly result: "made" | "readable" | "no-target" | "taken";
}

/**
 * Makes the edits on a copy.
 * @param shape absent if the object has another schema version than the provider describes
 */
export function applyEdits(
  original: StateInstance,
  shape: Shape | undefined,
  repairs: readonly DeclaredRepair[],
): { instance: StateInstance; outcomes: EditOutcome[] } {
  let instance = original;
  const outcomes: EditOutcome[] = [];
  for (const repair of repairs) {
    for (const edit of repair.edits) {
      const attributes = forEachHolder(instance.attributes, shape, edit.path, [], (holder, holderShape, place) => {
        const result = editHolder(edit, holder, holderShape, String(place.at(-1)));
        if (result === undefined) return holder;
        outcomes.push({ repair, edit, place, result: typeof result === "string" ? result : "made" });
        if (typeof result === "string") return holder;
        if (edit.kind === "drop") instance = moveMarks(instance, place);
        if (edit.kind === "rename") instance = moveMarks(instance, place, edit.name);
        return result;
      }) as JsonObject | undefined;
      if (attributes !== instance.attributes) instance = { ...instance, attributes };
    }
  }
  return { instance, outcomes };
}

type Visit = (holder: JsonObject, shape: Shape | undefined, place: Place) => JsonObject;

/** Replaces each object that holds, or could hold, the last step of a path. */
function forEachHolder(
  value: unknown,
  shape: Shape | undefined,
  path: AttributePath,
  at: Place,
  visit: Visit,
): unknown {
  const [step, ...rest] = path;
  if (Array.isArray(value)) {
    // `disk.backup` means `disk[].backup`.
    const below = typeof step === "string" ? path : rest;
    return mapElements(value, (element, index) =>
      typeof step === "number" && step !== index
        ? element
        : forEachHolder(element, tryShapeAt(shape, index), below, [...at, index], visit),
    );
  }
  if (!isRecord(value) || step === undefined) return value;
  if (rest.length === 0) return visit(value, shape, [...at, String(step)]);
  return mapEntries(value, (child, name) =>
    step === EACH || step === name ? forEachHolder(child, tryShapeAt(shape, name), rest, [...at, name], visit) : child,
  );
}

/** Returns the new holder, why it stays as it is, or nothing if there is nothing to do. */
function editHolder(
  edit: Edit,
  holder: JsonObject,
  shape: Shape | undefined,
  name: string,
): JsonObject | Exclude<EditOutcome["result"], "made"> | undefined {
  const valueOf = (key: string): unknown => (Object.hasOwn(holder, key) ? holder[key] : undefined);
  const without = (): JsonObject => Object.fromEntries(Object.entries(holder).filter(([key]) => key !== name));
  const value = valueOf(name);
  const expected = tryShapeAt(shape, name);
  const isReadable = (): boolean => expected !== undefined && !conform(value, expected).misfits.some(isStubborn);

  switch (edit.kind) {
    case "drop":
      if (value === undefined || (value === null && expected)) return undefined;
      return isReadable() ? "readable" : without();
    case "set":
      if (shape && !expected) return "no-target";
      if (isDeepStrictEqual(value ?? null, edit.value)) return undefined;
      return value != null && isReadable() ? "readable" : { ...holder, [name]: edit.value };
    case "mapValues": {
      const mapped = value === undefined ? value : mapValue(value, expected, edit.pairs);
      return mapped === value ? undefined : { ...holder, [name]: mapped };
    }
    case "rename": {
      if (shape && !tryShapeAt(shape, edit.name)) return "no-target";
      if (value === undefined || (value === null && expected)) return undefined;
      const target = valueOf(edit.name);
      if (target == null) return { ...without(), [edit.name]: value };
      if (expected) return "readable";
      if (isEmptyValue(target) && !isEmptyValue(value)) return { ...without(), [edit.name]: value };
      return isEmptyValue(value) || isDeepStrictEqual(value, target) ? without() : "taken";
    }
  }
}

function mapValue(value: unknown, shape: Shape | undefined, pairs: readonly ValuePair[]): unknown {
  const pair = pairs.find(([from]) => isSameValue(from, isNumber(value) ? value.toString() : value));
  if (pair) {
    const settled = shape ? conform(pair[1], shape).value : pair[1];
    return isDeepStrictEqual(settled, value) ? value : pair[1];
  }
  const mapChild = (child: unknown, step: string | number): unknown => mapValue(child, tryShapeAt(shape, step), pairs);
  if (Array.isArray(value)) return mapElements(value, mapChild);
  return isRecord(value) && shape?.kind === "map" ? mapEntries(value, mapChild) : value;
}

// These two return the original where nothing changed, which is how callers tell.

function mapElements(list: unknown[], change: (element: unknown, index: number) => unknown): unknown[] {
  const changed = list.map(change);
  return changed.every((element, index) => element === list[index]) ? list : changed;
}

function mapEntries(record: JsonObject, change: (child: unknown, name: string) => unknown): JsonObject {
  const changed = Object.entries(record).map(([name, child]) => [name, change(child, name)] as const);
  return changed.every(([name, child]) => child === record[name]) ? record : Object.fromEntries(changed);
}
