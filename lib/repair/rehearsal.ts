import type { Address } from "../model/address";
import { groupBy } from "../model/collections";
import { impliedProviderOf } from "../model/provider-binding";
import type { Plan, PlanOptions, ResourceChange } from "../terraform";
import { valueAt } from "./attribute-path";
import type { Defect, Remark } from "./defect";
import type { Examination } from "./examine";
import { labelOf } from "./subject";
import type { Treatment } from "./treatment";

export interface Verdict {
  /** What the plan would do because of a repair. Any of these stops the write. */
  readonly harms: Defect[];
  /** What else the plan creates or destroys. */
  readonly remarks: Remark[];
}

type Blame = Pick<Defect, "message" | "fix">;

const IF_MEANT = "If the code is meant to replace the object, take that change out until the state is repaired.";
const AGREE = `Make the declaration and the resource's code agree with the real object. ${IF_MEANT}`;

/** The cheapest plan that can show the harm of these repairs. */
export function trialOptions({ treated }: Examination): Required<Pick<PlanOptions, "refresh" | "outline">> {
  const treatments = [...treated.values()];
  return {
    // No code says what the id should be. Only the provider can tell a wrong one.
    refresh: treatments.some(({ written }) => written?.includes("id")),
    outline: !treatments.some(({ typeDropped }) => typeDropped),
  };
}

/** Judges the plan of a repaired state. The code may have changes of its own, which are not the repair's doing. */
export function judgeRehearsal(
  stack: string,
  examination: Examination,
  plan: Plan,
  destinationOf: (address: string) => Address | undefined,
): Verdict {
  const { treated } = examination;
  const arrived = new Map([...treated].map(([address, each]) => [destinationOf(address)?.text ?? address, each]));
  const unclaimed = findUnclaimedTypes(examination, plan);
  const readers = findReaders(examination);
  const verdict: Verdict = { harms: [], remarks: [] };
  for (const change of plan.changes) {
    const { action, address, previousAddress = address } = change;
    if (action !== "create" && action !== "replace" && action !== "delete") continue;
    const harm =
      action === "create"
        ? tryBlameCreation(arrived.get(address.text), unclaimed.get(impliedProviderOf(address)))
        : tryBlameReplacement(change, treated.get(previousAddress.text), readers.get(previousAddress.text));
    if (harm) verdict.harms.push({ code: "repair-harmful", path: stack, address: address.text, ...harm });
    else verdict.remarks.push({ stack, address: address.text, message: `The next plan would ${action} it.` });
  }
  return verdict;
}

/** For each provider that has fewer imports than objects of a dropped type are forgotten, one such type. */
function findUnclaimedTypes({ treated }: Examination, { changes }: Plan): Map<string, string> {
  const forgotten = [...treated.values()].flatMap(({ address, typeDropped }) => (typeDropped ? address : []));
  const imported = changes.flatMap(({ address, importing }) =>
    importing && !treated.has(address.text) ? address : [],
  );
  const imports = groupBy(imported, impliedProviderOf);
  return new Map(
    [...groupBy(forgotten, impliedProviderOf)]
      .filter(([provider, { length }]) => length > (imports.get(provider)?.length ?? 0))
      .map(([provider, [{ type }]]) => [provider, type]),
  );
}

/** For each object that depends on a resource that a declaration changes, that resource. */
function findReaders({ treated, resources }: Examination): Map<string, string> {
  const changed = new Set(
    [...treated.values()]
      .filter(({ instance, written, reshaped }) => !instance || reshaped === true || written?.length)
      .map(({ address }) => address.withoutKeys().text),
  );
  return new Map(
    resources.flatMap((resource) =>
      resource.instances.flatMap((instance) => {
        const read = instance.dependencies?.find((name) => changed.has(name));
        return read === undefined ? [] : [[labelOf({ resource, instance }), read] as const];
      }),
    ),
  );
}

function tryBlameCreation(treatment: Treatment | undefined, unclaimedType: string | undefined): Blame | undefined {
  if (treatment && !treatment.instance) {
    return { message: "Once it is forgotten, the plan creates it a second time.", fix: "Declare an Import for it." };
  }
  if (treatment?.written?.length) {
    return {
      message: "With what a StateRepair writes, the provider does not find it, so the plan creates it a second time.",
      fix: "Correct the declaration. If the object was deleted, take it out with `terraform state rm`.",
    };
  }
  if (unclaimedType === undefined) return undefined;
  return {
    message: `The plan creates it, and it may be a forgotten ${unclaimedType}, as not all of those are imported.`,
    fix: "If so, declare an Import for it. If it is new, take it out of the code until the state is repaired.",
  };
}

function tryBlameReplacement(change: ResourceChange, treatment?: Treatment, read?: string): Blame | undefined {
  const { written = [], discarded = [], reshaped } = treatment ?? {};
  for (const path of change.replacePaths) {
    const attribute = String(path[0]);
    if (written.includes(attribute)) {
      return { message: `With the value that a StateRepair writes to ${attribute}, the plan replaces it.`, fix: AGREE };
    }
    if (discarded.length > 0 && valueAt(change.values().before, path) == null) {
      return {
        message: `The plan replaces it for lack of ${attribute}, which may be what state holds in ${[...new Set(discarded)].join(", ")}.`,
        fix: `If so, declare a StateRepair with rename. ${IF_MEANT}`,
      };
    }
  }
  const attribute = change.replacePaths[0]?.[0];
  if (attribute === undefined) return undefined;
  if (reshaped) {
    return {
      message: `Once a StateRepair has changed its older version, the plan replaces it because of ${attribute}.`,
      fix: `Have the declaration give ${attribute} the value of the real object. ${IF_MEANT}`,
    };
  }
  if (read === undefined) return undefined;
  return {
    message: `It depends on ${read}, which a StateRepair changes, and the plan replaces it because of ${attribute}.`,
    fix: AGREE,
  };
}
