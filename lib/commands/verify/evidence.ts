import type { StackModel } from "../../history/comparison";
import type { Address } from "../../model/address";
import { type Fate, type Prediction, predictFates } from "../../model/fates";
import { type Identity, tryIdentify } from "../../model/identity";
import { isMarker } from "../../model/transfers";
import type { Plan, ResourceChange } from "../../terraform";

export interface Subject {
  /** Names the stack in findings. */
  readonly stack: string;
  readonly model: StackModel;
  /** @default "default" */
  readonly workspace?: string;
}

/** An object of the state: what the plan does with it, and what the model expects. */
export interface PlannedObject {
  readonly change: ResourceChange;
  readonly fate: Fate;
}

/** A plan beside the model's prediction for the same objects. */
export interface Evidence extends Subject {
  readonly plan: Plan;
  readonly prediction: Prediction;
  readonly objects: readonly PlannedObject[];
  /** The state holds no infrastructure, as in a new environment. */
  readonly emptyState: boolean;
  /** The state holds a marker, so it is no stray one even if it is empty. */
  readonly hasMarker: boolean;
  /** By address after the plan. Deposed objects are left out. */
  readonly changes: ReadonlyMap<string, ResourceChange>;
}

export function addressInState({ address, previousAddress }: ResourceChange): Address {
  return previousAddress ?? address;
}

/** Of the object in state, or the one that is imported. */
export function identityOf(change: ResourceChange): Identity | undefined {
  return tryIdentify(change.address, change.values().before);
}

export function isReplacement({ action }: ResourceChange): boolean {
  return action === "replace" || action === "forget-and-create";
}

export function gatherEvidence(whole: Plan, subject: Subject): Evidence {
  // A marker stands for no infrastructure.
  const plan = { ...whole, changes: whole.changes.filter(({ address }) => !isMarker(address)) };
  const current = plan.changes.filter(({ deposed }) => deposed === undefined);
  const inState = current.filter(({ action, importing }) => action !== "create" && !importing);
  const prediction = predictFates({
    ...subject.model,
    workspace: subject.workspace,
    objects: inState.map(addressInState),
  });
  const objects = inState.flatMap((change, index) => {
    const fate = prediction.fates[index];
    return fate ? { change, fate } : [];
  });
  const changes = new Map(current.map((change) => [change.address.text, change]));
  const emptyState = inState.length + plan.vanished.length === 0 && !(plan.incomplete && plan.hasPriorState);
  const hasMarker = whole.changes.some(({ address, action }) => isMarker(address) && action !== "create");
  return { ...subject, plan, prediction, objects, emptyState, hasMarker, changes };
}
