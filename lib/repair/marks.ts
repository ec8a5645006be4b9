// State lists the places that are sensitive in `sensitive_attributes`, each as a list of steps.
import { isObject, objectsIn } from "../model/json";
import type { StateInstance } from "../terraform/state";
import { type Place, startsWith } from "./attribute-path";

function placeOf(mark: unknown): Place {
  return objectsIn(mark).map(({ value }) => (isObject(value) ? value.value : value) as string | number);
}

/** Whether any part of a top-level attribute is marked. */
export function isMarked({ sensitive_attributes: marks = [] }: StateInstance, attribute: string | number): boolean {
  return marks.some((mark) => (placeOf(mark)[0] ?? attribute) === attribute);
}

/** Has the marks at and below a place follow it to a new name, or go with it. */
export function moveMarks(instance: StateInstance, from: Place, name?: string): StateInstance {
  const { sensitive_attributes: marks } = instance;
  if (!marks?.length) return instance;
  const moved = marks.flatMap((mark) => {
    if (!startsWith(placeOf(mark), from)) return [mark];
    if (name === undefined) return [];
    const steps = objectsIn(mark);
    const step = steps[from.length - 1];
    return [
      steps.with(from.length - 1, { ...step, value: isObject(step?.value) ? { ...step.value, value: name } : name }),
    ];
  });
  return { ...instance, sensitive_attributes: moved };
}
