// An attribute's role says nothing of what is nested in its value, or of what Terraform computes that value from.
import { isObject } from "../../model/json";
import { hasDigestRole } from "../roles";
import { Exposure, summarize, Summary } from "./summary";

const cache = new WeakMap<object, boolean>();

/** Whether a digest of `value` would depend on more than identifiers and descriptors. */
export function containsPayload(value: unknown): boolean {
  if (typeof value !== "object" || value === null || value instanceof Summary) {
    return summarize(value).exposure !== Exposure.None;
  }
  return cache.getOrInsertComputed(value, () =>
    isObject(value)
      ? Object.entries(value).some(([name, member]) => isPayloadMember("", name, member))
      : (value as unknown[]).some(containsPayload),
  );
}

/** Whether the member `name` of a block of `type` holds text or a number that must not reach a digest. */
export function isPayloadMember(type: string, name: string, value: unknown): boolean {
  const { telling, exposure } = summarize(value);
  return exposure === Exposure.Indirect || (telling && (!hasDigestRole(type, name) || containsPayload(value)));
}
