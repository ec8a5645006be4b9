export type JsonObject = Record<string, unknown>;

export function isObject(value: unknown): value is JsonObject {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}

/** Terraform's JSON syntax allows one object or a list of them wherever blocks stand. */
export function objectsIn(value: unknown): JsonObject[] {
  return Array.isArray(value) ? value.filter(isObject) : isObject(value) ? [value] : [];
}

/** Calls `visit` for each label at one level of blocks. */
export function forEachLabel(value: unknown, visit: (label: string, content: unknown) => void): void {
  for (const object of objectsIn(value)) {
    for (const label of Object.keys(object)) if (label !== "//") visit(label, object[label]);
  }
}
