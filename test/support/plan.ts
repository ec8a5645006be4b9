// Reads plans and states with none of the library's code, so that the tests judge it independently.

export interface Plan {
  /** By address: "no-op", "create", "delete", "update", "forget" or "replace". Data sources are left out. */
  readonly actions: Record<string, string>;
  /** By address, where a moved object was. */
  readonly previous: Record<string, string>;
  readonly importing: string[];
  /** What happens to the version marker, which the other members leave out. "move" stands for a moved no-op. */
  versionMarker?: string;
  /** The output of `show -json`. */
  readonly raw: any;
}

export function isVersionMarker(address: string): boolean {
  return address.startsWith("terraform_data.cdktf_migrate_status_");
}

export function readPlan(raw: any): Plan {
  const plan: Plan = { actions: {}, previous: {}, importing: [], raw };
  for (const { address, mode, previous_address, change } of raw.resource_changes ?? []) {
    if (mode !== "managed") continue;
    if (isVersionMarker(address)) {
      plan.versionMarker = previous_address && change.actions[0] === "no-op" ? "move" : change.actions.join();
      continue;
    }
    plan.actions[address] = change.actions.length > 1 ? "replace" : change.actions[0];
    if (previous_address && previous_address !== address) plan.previous[address] = previous_address;
    if (change.importing) plan.importing.push(address);
  }
  return plan;
}

/** The actions that are not "no-op". */
export function changes(plan: Plan): Record<string, string> {
  return Object.fromEntries(Object.entries(plan.actions).filter(([, action]) => action !== "no-op"));
}

export function expectEmpty(plan: Plan): void {
  const { previous, importing, versionMarker = "no-op" } = plan;
  expect({ changes: changes(plan), previous, importing, versionMarker }).toEqual({
    changes: {},
    previous: {},
    importing: [],
    versionMarker: "no-op",
  });
}

export function readIds(state: any): Record<string, string> {
  const ids: Record<string, string> = {};
  for (const { mode, module, type, name, instances } of state.resources) {
    if (mode !== "managed") continue;
    const resource = [module, type, name].filter(Boolean).join(".");
    if (isVersionMarker(resource)) continue;
    for (const { index_key: key, attributes } of instances) {
      ids[key === undefined ? resource : `${resource}[${typeof key === "number" ? key : quote(key)}]`] = attributes.id;
    }
  }
  return ids;
}

const escapes: Record<string, string> = { "\n": "\\n", "\r": "\\r", "\t": "\\t", '"': '\\"', "\\": "\\\\" };

/** Spells a key as the addresses in a plan do. */
function quote(key: string): string {
  const escaped = key.replace(/["\\]|[$%](?=\{)|[^\p{L}\p{M}\p{N}\p{P}\p{S} ]/gu, (character) => {
    if (character === "$" || character === "%") return character + character;
    const hex = character.codePointAt(0)!.toString(16);
    return escapes[character] ?? (hex.length > 4 ? `\\U${hex.padStart(8, "0")}` : `\\u${hex.padStart(4, "0")}`);
  });
  return `"${escaped}"`;
}
