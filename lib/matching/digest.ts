import { hash } from "node:crypto";
import { isKubernetesType, METADATA_NAME } from "./attributes";
import { getRole, hasDigestRole } from "./roles";
import type { Fingerprint } from "./subject";
import { containsPayload } from "./values/payloads";
import { Exposure, summarize, Summary } from "./values/summary";

const LENGTH = 8;
/** Starts the digest of a value with only switches and references in it, which cannot identify an object. */
const BLAND = "_";
const EMPTY = new Set(["null", '""', "[]", "{}"]);

/** Stands for a value that is a payload or may be secret. It could be anything, so two of them are neither equal nor different. */
export const WITHHELD = "?";

/** Stands in the fingerprint of a block with no arguments. */
export const NO_ARGUMENTS = "//";

export function bareFingerprint(type: string): Record<string, string> {
  return { [NO_ARGUMENTS]: BLAND + successorType(type) };
}

/** The type that Terraform can move this one to, or else the type itself. */
export function successorType(type: string): string {
  return type === "null_resource" ? "terraform_data" : type;
}

/** An attribute's name in the {@link successorType}. */
export function successorAttribute(type: string, attribute: string): string {
  return type === "null_resource" && attribute === "triggers" ? "triggers_replace" : attribute;
}

/** The digest of a known value: nothing if it is empty, and {@link WITHHELD} if it is a payload or may be secret. */
export function digestValue(type: string, attribute: string, value: unknown): string | undefined {
  const { text, telling, secret } = summarize(value);
  if (EMPTY.has(text)) return undefined;
  return !secret && isDigestible(type, attribute, value) ? digestText(type, attribute, text, telling) : WITHHELD;
}

function isDigestible(type: string, attribute: string, value: unknown): boolean {
  if (!hasDigestRole(type, attribute)) return isSwitchOrReference(value);
  if (getRole(type, attribute) === "trigger") return summarize(value).exposure !== Exposure.Indirect;
  return !containsPayload(value);
}

/** Neither has anything to give away, in any role. The keys of a map and the source of an expression may have. */
function isSwitchOrReference(value: unknown): boolean {
  if (Array.isArray(value))
    return !summarize(value).telling && value.every((item) => !Array.isArray(item) && isSwitchOrReference(item));
  // A text without a dot is no reference, but the hash of a long summary.
  return typeof value === "boolean" || (value instanceof Summary && !holdsText(value) && value.text.includes("."));
}

/** A stored fingerprint without the digests that the roles of its attributes rule out, which older snapshots have. */
export function redactFingerprint(type: string, fingerprint: Fingerprint): Fingerprint {
  let redacted: Record<string, string> | undefined;
  for (const name in fingerprint) {
    if (!hasDigestRole(type, name) && isTelling(fingerprint[name] ?? WITHHELD))
      (redacted ??= { ...fingerprint })[name] = WITHHELD;
  }
  // There, the name of a Kubernetes object is in the digest of its metadata alone.
  if (isKubernetesType(type) && !(METADATA_NAME in fingerprint) && (fingerprint.metadata ?? fingerprint.manifest)) {
    (redacted ??= { ...fingerprint })[METADATA_NAME] = WITHHELD;
  }
  return redacted ?? fingerprint;
}

export function digestText(type: string, attribute: string, text: string, telling: boolean): string {
  const digest = hash("sha256", `${successorType(type)} ${successorAttribute(type, attribute)} ${text}`, "base64url");
  const first = !telling ? BLAND : digest.startsWith(BLAND) ? "-" : digest.charAt(0);
  return first + digest.slice(1, LENGTH);
}

/** A switch or a plain reference has nothing to give away, whatever its name. */
export function holdsText(value: unknown): boolean {
  return value instanceof Summary ? value.telling || /[{(]/.test(value.text) : typeof value !== "boolean";
}

export function isTelling(digest: string): boolean {
  return digest !== WITHHELD && !digest.startsWith(BLAND);
}

/** Whether two digests are of different values. An absent or withheld one is no evidence. */
export function areDifferent(left = WITHHELD, right = WITHHELD): boolean {
  return left !== right && left !== WITHHELD && right !== WITHHELD;
}

/** Whether one fingerprint has a distinctive value that the other lacks, apart from what either withholds. */
export function hasOtherValues(left: Fingerprint, right: Fingerprint): boolean {
  return Object.keys({ ...left, ...right }).some((name) => {
    const digests = [left[name], right[name]];
    return (
      digests[0] !== digests[1] && !digests.includes(WITHHELD) && digests.some((digest) => digest && isTelling(digest))
    );
  });
}
