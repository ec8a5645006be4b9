import type { InstanceKey } from "./address";
import { evaluateTerm, tryConvertToBoolean, tryConvertToNumber } from "./evaluation";
import { isObject, type JsonObject } from "./json";
import { getEnabledArgument, type Lookup, MAX_LISTED_COUNT } from "./repetition";

/** Sorted. `null` is the one instance of a block that has neither `count` nor `for_each`. */
export type DefaultKeys = readonly (InstanceKey | null)[];

/** The keys of a block's instances under the variable values of `lookup`, if they can be computed. */
export function tryEvaluateKeys(body: JsonObject, lookup: Lookup): DefaultKeys | undefined {
  const value = evaluateTerm({ value: body.for_each ?? body.count ?? getEnabledArgument(body), lookup });
  if (body.for_each != null) {
    const keys: unknown = isObject(value) ? Object.keys(value) : value;
    if (!Array.isArray(keys) || !keys.every((key) => typeof key === "string" || typeof key === "number"))
      return undefined;
    return [...new Set(keys.map((key) => String(key).normalize("NFC")))].sort();
  }
  if (body.count != null) {
    const count = tryConvertToNumber(value) ?? -1;
    return Number.isInteger(count) && count >= 0 && count <= MAX_LISTED_COUNT ? [...Array(count).keys()] : undefined;
  }
  const isEnabled = tryConvertToBoolean(value);
  return isEnabled === undefined ? undefined : isEnabled ? [null] : [];
}
