import { Address } from "../../model/address";
import { shortHash } from "../../model/logical-id";

/** An address in the root module that no app declares, for objects from `source` to pass through or end at. */
export function scratchAddress(source: Address, purpose: "forgotten" | "destroyed" | "rekeyed" | "displaced"): Address {
  return new Address(source.type, `${source.name}_${purpose}_${shortHash(source.withKey(undefined).text)}`);
}

/** Whether `address` is a {@link scratchAddress} that every object leaves again in the same plan. */
export function isIntermediateAddress({ name, parent }: Address): boolean {
  return !parent && /_rekeyed_[0-9a-f]{8}$/.test(name);
}
