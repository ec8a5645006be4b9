import type { IConstruct } from "constructs";
import type { InstanceKey } from "../model/address";

// cdktf's classes and cdktn's are not assignable to each other, so each interface lists just enough to tell its kind.

/** A `TerraformResource` of cdktf or cdktn. */
export interface Resource extends IConstruct {
  readonly terraformResourceType: string;
  importFrom(id: string): void;
}

/** A `TerraformModule` of cdktf or cdktn. */
export interface Module extends IConstruct {
  readonly source: string;
  addProvider(provider: never): void;
}

/** A `TerraformProvider` of cdktf or cdktn. */
export interface Provider extends IConstruct {
  readonly terraformResourceType: string;
  readonly alias?: string;
  readonly metaAttributes: object;
}

/** A provider that a module knows under an alias. */
export interface AliasedProvider {
  readonly provider: Provider;
  /** The alias inside the module. */
  readonly moduleAlias: string;
}

/** An address inside a module call that exists, which spares you the call's generated name. */
export interface InModule {
  readonly module: Module;
  /**
   * The instance of the call.
   * @default - the call has neither `count` nor `for_each`
   */
  readonly key?: InstanceKey;
  /** Relative to the module, such as `google_storage_bucket.this`. */
  readonly address: string;
}
