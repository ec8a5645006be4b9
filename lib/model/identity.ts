import type { Address } from "./address";
import type { JsonObject } from "./json";

/** Tells which real object an entry of a state or a plan stands for. It holds values, so it is for comparing only. */
export interface Identity {
  readonly key: string;
  /** False for a plain name, which another account or cluster can have too. */
  readonly isGlobal: boolean;
}

/** A UUID, a full path in a cloud, or a serial such as `vpc-0a1b2c3d` or `ws-` and 16 characters. */
const GLOBAL_ID =
  /^([\da-f]{8}(-[\da-f]{4}){3}-[\da-f]{12}$|arn:[^:]*:[^:]*:[^:]*:\d{12}:|\/subscriptions\/|(projects|folders|organizations)\/|[a-z]+-(?=[\da-f]*[a-f])(?=[a-f]*\d)([\da-f]{8}|[\da-f]{17})$|[a-z]+-(?=.*[A-Z])[A-Za-z\d]{16}$)/;
/** Types whose ids are drawn by chance, with the length from which none repeats. */
const DRAWN = new Map([
  ["terraform_data", 1],
  ["null_resource", 1],
  ["random_id", 8],
  ["random_string", 8],
]);

export function tryIdentify({ type }: Address, attributes: JsonObject = {}): Identity | undefined {
  const { id, arn, self_link: link } = attributes;
  // The random provider gives every password the id "none".
  if (typeof id !== "string" || id === "" || id === "none") return undefined;
  // Google's links differ by the version of the API that read them.
  const [fullName = ""] = [arn, link].flatMap((each) =>
    typeof each === "string" && each !== "" ? each.replace(/^https:.*?\/(?=projects\/)/, "") : [],
  );
  return {
    key: JSON.stringify([type, normalizeId(id), fullName]),
    isGlobal: fullName !== "" || GLOBAL_ID.test(id) || id.length >= (DRAWN.get(type) ?? Infinity),
  };
}

/** Azure returns ids in another case than it takes them. */
export function normalizeId(id: string): string {
  return /^\/subscriptions\//i.test(id) ? id.toLowerCase() : id;
}
