import { createHash } from "node:crypto";
import { LosslessNumber } from "lossless-json";
import { isObject } from "../model/json";
import type { State } from "./state";

/**
 * Equal for states that hold the same objects and outputs. A push sorts them, fills in defaults and raises the serial,
 * and none of that counts.
 */
export function digestOf(state: State): string {
  const { resources, outputs } = state.exactFile();
  const objects = resources.flatMap(({ module, mode, type, name, provider, instances }) =>
    instances.map((instance) =>
      canonical([
        [module || null, mode, type, name, instance.index_key, instance.deposed || null],
        [instance.provider ?? provider, instance.status || null, instance.schema_version ?? 0],
        [instance.attributes, instance.attributes_flat, instance.private || null, instance.identity],
        [instance.create_before_destroy === true, instance.dependencies?.toSorted() ?? []],
        instance.sensitive_attributes?.map(canonical).sort() ?? [],
      ]),
    ),
  );
  const hash = createHash("sha256").update(canonical(outputs));
  for (const object of objects.sort()) hash.update(object);
  return hash.digest("hex");
}

/** Equal for values that differ only in the order of their keys. */
export function canonical(value: unknown): string {
  if (value instanceof LosslessNumber) return value.toString();
  if (Array.isArray(value)) return `[${value.map(canonical).join()}]`;
  if (!isObject(value)) return JSON.stringify(value ?? null);
  const keys = Object.keys(value).sort();
  return `{${keys.map((key) => `${JSON.stringify(key)}:${canonical(value[key])}`).join()}}`;
}
