import { isDeepStrictEqual } from "node:util";
import { Address, type InstanceKey } from "../model/address";
import { isObject, type JsonObject, objectsIn } from "../model/json";
import { tryParseObject, unreadable } from "./json-text";
import { type LocalReader, Wiring } from "./plan-references";

export type Action = "no-op" | "create" | "update" | "replace" | "delete" | "forget" | "forget-and-create";

/** Secrets are in clear here. The masks mirror the value, with `true` at each part that they mark. */
export interface ChangeValues {
  readonly before: JsonObject | undefined;
  /** Lacks what is unknown until apply. */
  readonly after: JsonObject | undefined;
  readonly afterUnknown: unknown;
  readonly beforeSensitive: unknown;
  readonly afterSensitive: unknown;
}

/** What a plan does to one managed object. */
export interface ResourceChange {
  readonly address: Address;
  /** Set if the object moves. A chain shows only its two ends. */
  readonly previousAddress: Address | undefined;
  /** Set on an object that `create_before_destroy` left behind, which shares its address with the current one. */
  readonly deposed: string | undefined;
  /** The provider's source, such as `registry.terraform.io/hashicorp/random`. */
  readonly provider: string;
  /** A move or an import that changes nothing else is a `no-op`. */
  readonly action: Action;
  /** Such as `delete_because_no_resource_config`. */
  readonly reason: string | undefined;
  readonly importing: boolean;
  /** What forces a replacement. A step after the first can be a map key, which is data. */
  readonly replacePaths: readonly (readonly (string | number)[])[];
  /** The top-level attributes that differ or become unknown, where the object exists both before and after. */
  readonly changedAttributes: readonly string[];
  /** A method, so that printing or serializing a change shows no value. */
  values(): ChangeValues;
}

export interface OutputChange {
  readonly name: string;
  readonly action: Action;
}

export interface Plan {
  readonly terraformVersion: string;
  /** Every managed object, unchanged ones included. Data sources are left out. */
  readonly changes: readonly ResourceChange[];
  /** The root outputs that change. */
  readonly outputChanges: readonly OutputChange[];
  /** Planning failed, so `changes` is partial. Only a plan from a file can say so: a live one throws. */
  readonly errored: boolean;
  /** Changes were deferred, or objects were left out, as by `-target` or `-refresh-only`. */
  readonly incomplete: boolean;
  /** Whether the state held any managed object before this plan's imports. */
  readonly hasPriorState: boolean;
  /** Objects in state that the refresh found deleted. One that is still declared is a `create` in `changes`. */
  readonly vanished: readonly Address[];
  /** The root outputs that are known before the apply, as a state holds them. Secrets are in clear. */
  outputValues(): JsonObject;
  /** What reads what, in the code and in the state. */
  wiring(readLocal?: LocalReader): Wiring;
}

interface RawChange {
  readonly actions: string[];
  readonly before?: JsonObject | null;
  readonly after?: JsonObject | null;
  readonly after_unknown?: unknown;
  readonly before_sensitive?: unknown;
  readonly after_sensitive?: unknown;
  readonly replace_paths?: (string | number)[][];
  readonly importing?: JsonObject | null;
}

interface RawResourceChange {
  readonly mode: string;
  readonly module_address?: string;
  readonly type: string;
  readonly name: string;
  readonly index?: InstanceKey | null;
  readonly previous_address?: string;
  readonly deposed?: string;
  readonly provider_name: string;
  readonly action_reason?: string;
  readonly change: RawChange;
}

const ACTIONS = new Map<string, Action>([
  ...(["no-op", "create", "update", "delete", "forget"] as const).map((action) => [action, action] as const),
  ["delete,create", "replace"],
  ["create,delete", "replace"],
  ["forget,create", "forget-and-create"],
  ["create,forget", "forget-and-create"],
]);

const HOW_TO_MAKE = "Make one with `terraform plan -out=FILE`, and give that file or its `terraform show -json FILE`.";

/** Reads the output of `show -json PLAN`. `source` names it in errors. */
export function parsePlan(text: string, source: string): Plan {
  return readPlan(tryParseObject(text), text, source);
}

/** Like {@link parsePlan}, for a caller that has parsed `text` already. */
export function readPlan(json: JsonObject | undefined, text: string, source: string): Plan {
  if (typeof json?.format_version !== "string" || !(json.planned_values || json.resource_changes || json.errored)) {
    throw unreadable(`${source} is not a plan: ${whatItIs(json, text)}. ${HOW_TO_MAKE}`);
  }
  if (!/^[01]\./.test(json.format_version)) throw unreadable(`${source} has a newer format. Upgrade cdktf-migrate.`);
  try {
    return toPlan(json);
  } catch {
    throw unreadable(`${source} holds a change that cannot be read. It is damaged, or needs a newer cdktf-migrate.`);
  }
}

function whatItIs(json: JsonObject | undefined, text: string): string {
  const start = text.slice(0, 1000).trim();
  if (start === "") return "it is empty";
  if (start.includes('"@level"')) return "it is the log that `plan -json` prints";
  if (json) return "values" in json || "lineage" in json ? "it is a state" : "it is JSON of another kind";
  return start.startsWith("{") ? "its JSON is cut short or has other text in it" : "it is not a JSON object";
}

function toPlan(json: JsonObject): Plan {
  const modules = new Map<string, Address>();
  const changes = ((json.resource_changes ?? []) as RawResourceChange[])
    .filter(({ mode }) => mode !== "data" && mode !== "ephemeral")
    .map((raw) => toChange(raw, modules));
  const outputChanges = Object.entries((json.output_changes ?? {}) as Record<string, RawChange>)
    .map(([name, change]) => ({ name, action: actionOf(change) }))
    .filter(({ action }) => action !== "no-op");
  // The prior state has the imports in it already, and lacks the objects that a refresh found gone.
  const prior = countObjects(objectsIn(objectsIn(json.prior_state)[0]?.values)[0]?.root_module);
  const drift = ((json.resource_drift ?? []) as RawResourceChange[]).filter(({ mode }) => mode === "managed");
  const vanished = drift.filter(({ change }) => change.actions[0] === "delete").map((raw) => addressOf(raw, modules));
  // OpenTofu and Terraform 1.7 do not say whether a plan is complete.
  const skipsObjects = prior > changes.filter(({ action }) => action !== "create").length;
  return {
    terraformVersion: String(json.terraform_version),
    changes,
    outputChanges,
    errored: json.errored === true,
    incomplete: json.complete === false || objectsIn(json.deferred_changes).length > 0 || skipsObjects,
    vanished,
    hasPriorState: prior + vanished.length > changes.filter(({ importing }) => importing).length,
    outputValues: () => knownOutputs(objectsIn(json.planned_values)[0]?.outputs),
    wiring: (readLocal) => new Wiring(json, readLocal),
  };
}

function knownOutputs(outputs: unknown): JsonObject {
  return Object.fromEntries(
    Object.entries(isObject(outputs) ? outputs : {}).flatMap(([name, output]) => {
      const { value, type, sensitive } = isObject(output) ? output : ({} as JsonObject);
      return value == null || type === undefined ? [] : [[name, { value, type, ...(sensitive ? { sensitive } : {}) }]];
    }),
  );
}

function addressOf(raw: RawResourceChange, modules: Map<string, Address>): Address {
  const { module_address: module } = raw;
  const parent = module ? modules.getOrInsertComputed(module, () => Address.parse(module)) : undefined;
  return new Address(raw.type, raw.name, raw.index ?? undefined, parent);
}

function toChange(raw: RawResourceChange, modules: Map<string, Address>): ResourceChange {
  const { previous_address: previous, change } = raw;
  return {
    address: addressOf(raw, modules),
    previousAddress: previous ? Address.parse(previous) : undefined,
    deposed: raw.deposed,
    provider: raw.provider_name,
    action: actionOf(change),
    reason: raw.action_reason,
    importing: isObject(change.importing),
    replacePaths: change.replace_paths ?? [],
    changedAttributes: changedAttributes(change),
    values: () => ({
      before: change.before ?? undefined,
      after: change.after ?? undefined,
      afterUnknown: change.after_unknown,
      beforeSensitive: change.before_sensitive,
      afterSensitive: change.after_sensitive,
    }),
  };
}

function actionOf({ actions }: RawChange): Action {
  const action = ACTIONS.get(actions.join());
  if (!action) throw new Error("unknown action");
  return action;
}

function changedAttributes({ actions, before, after, after_unknown: mask }: RawChange): string[] {
  if (!before || !after || actions[0] === "no-op") return [];
  const unknown = isObject(mask) ? mask : {};
  return Object.keys({ ...before, ...after, ...unknown })
    .filter((name) => marksAnything(unknown[name]) || !isDeepStrictEqual(before[name] ?? null, after[name] ?? null))
    .sort();
}

/** Whether a mask of {@link ChangeValues}, or a part of one, is `true` anywhere. */
function marksAnything(mask: unknown): boolean {
  return mask === true || (typeof mask === "object" && mask !== null && Object.values(mask).some(marksAnything));
}

function countObjects(module: unknown): number {
  if (!isObject(module)) return 0;
  const own = objectsIn(module.resources).filter(({ mode }) => mode === "managed").length;
  return objectsIn(module.child_modules).reduce((sum, child) => sum + countObjects(child), own);
}
