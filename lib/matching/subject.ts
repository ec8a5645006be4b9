import type { Address } from "../model/address";

/** Top-level attribute to short digest. A payload, or a value that may be secret, has a marker instead. */
export type Fingerprint = Readonly<Record<string, string>>;

/** One resource instance or module instance. */
export interface Subject {
  /** No key on a step whose keys are computed. */
  readonly address: Address;
  /** The construct path of the outermost step, below the stack. Absent for objects from a plan. */
  readonly path?: string;
  readonly fingerprint: Fingerprint;
  /** `address.withoutKeys().text` of the resources and module calls that it reads. */
  readonly references: readonly string[];
  /** Of a declared object: the attributes without a digest whose values are blocks, collections or numbers. */
  readonly nonTextAttributes?: readonly string[];
  /**
   * Set on a planned object that has an argument of unknown value: `traced` if each such argument comes from
   * something that it reads.
   */
  readonly unknownInput?: "traced" | "untraced";
}
