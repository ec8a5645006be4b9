import { Address, type InstanceKey } from "./address";
import { isObject, type JsonObject, objectsIn } from "./json";

/** A managed resource instance in a state file. */
export interface StoredObject {
  readonly address: Address;
  /** The address of the provider configuration that last applied it. */
  readonly provider: string;
  /** They can hold secrets. */
  readonly attributes: JsonObject;
}

export function storedObjects(state: JsonObject): StoredObject[] {
  return objectsIn(state.resources)
    .filter(({ mode }) => mode === "managed")
    .flatMap(({ module, type, name, provider: shared, instances }) => {
      const parent = typeof module === "string" ? Address.parse(module) : undefined;
      // A deposed object shares its address with the current one, and is on its way out already.
      return objectsIn(instances)
        .filter(({ deposed }) => deposed === undefined)
        .map(({ index_key: key, provider = shared, attributes }) => ({
          address: new Address(String(type), String(name), key as InstanceKey | undefined, parent),
          provider: String(provider),
          attributes: isObject(attributes) ? attributes : {},
        }));
    });
}

/** The addresses of the managed resource instances in a state file. */
export function objectsInState(state: JsonObject): Address[] {
  return storedObjects(state).map(({ address }) => address);
}
