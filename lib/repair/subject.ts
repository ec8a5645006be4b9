import { isSecretName } from "../matching/values/secrets";
import { Address } from "../model/address";
import type { StateInstance, StateResource } from "../terraform/state";
import { type AttributePath, EACH, type Place } from "./attribute-path";
import { isMarked } from "./marks";
import { type Shape, tryShapeAt } from "./shape";

/** One object of state, or what a data source last read. */
export interface Subject {
  readonly resource: StateResource;
  readonly instance: StateInstance;
  /** Absent unless the provider describes this version of the object. */
  readonly shape?: Shape;
}

export function addressOf({ resource: { module, mode, type, name }, instance }: Subject): Address {
  const parent = module ? Address.parse(module) : undefined;
  return new Address(mode === "data" ? `data.${type}` : type, name, instance.index_key, parent);
}

export function providerOf({ resource, instance }: Subject): string {
  return instance.provider ?? resource.provider ?? "";
}

/** As a plan writes it. */
export function labelOf(subject: Subject): string {
  const { deposed } = subject.instance;
  return addressOf(subject).text + (deposed ? ` (deposed object ${deposed})` : "");
}

/** Whether the schema, a mark in state or a name on the way says that a value may be a secret. */
export function isSensitive({ instance, shape }: Subject, place: Place): boolean {
  let inner = shape;
  for (const step of place) {
    inner = tryShapeAt(inner, step);
    if (inner?.sensitive || (typeof step === "string" && isSecretName(step))) return true;
  }
  return isMarked(instance, place[0] ?? "");
}

/** A place without the keys of maps, which are values of state. */
export function printablePath({ shape }: Subject, place: Place): AttributePath {
  let inner = shape;
  return place.map((step) => {
    const isKey = inner?.kind === "map" && typeof step === "string";
    inner = tryShapeAt(inner, step);
    return isKey ? EACH : step;
  });
}
