import type { IConstruct } from "constructs";
import type { Address, InstanceKey } from "../model/address";
import type { JsonObject } from "../model/json";
import { addressOfElement, type Element, type Stack } from "./framework";
import type { Provider } from "./types";

// What the constructs hand to the emitter: their props, checked, but with no name looked up yet.

export type Reference =
  | { readonly address: Address; readonly element?: undefined }
  | { readonly element: Element; readonly key?: InstanceKey; readonly address?: Address };

export function resolveReference(reference: Reference): Address {
  if (!reference.element) return reference.address;
  const element = addressOfElement(reference.element).withKey(reference.key);
  return reference.address?.within(element) ?? element;
}

/** A construct path as the user wrote it. */
export interface OldPath {
  readonly scope: IConstruct;
  readonly path: string;
  /** What it comes to, from the stack down. */
  readonly inStack: string;
  /** The resource type there, where it is not the target's. */
  readonly type?: string;
}

export type Source = Reference | OldPath;

export function isOldPath(source: Source): source is OldPath {
  return "path" in source;
}

export type KeyPair = readonly [from: InstanceKey | undefined, to: InstanceKey | undefined];

/** cdktf's feature flags before 0.17. */
export interface LegacyIdScheme {
  /** @default false */
  readonly excludeStackIdFromLogicalIds?: boolean;
  /** @default false */
  readonly allowSepCharsInLogicalIds?: boolean;
}

/** One id, or a token that stands for a whole map or list of them. */
export type ImportId = { readonly workspace?: string } & (
  { readonly key?: InstanceKey; readonly id: string; readonly collection?: undefined } | { readonly collection: object }
);

interface Declared {
  /** The declaring construct's path. */
  readonly origin: string;
}

/** All that is at and below the targets had another path, or was named by another rule. */
export interface TreeMove extends Declared {
  readonly kind: "tree";
  readonly to: readonly IConstruct[];
  readonly from?: OldPath;
  readonly legacyIds?: LegacyIdScheme;
  readonly except: readonly IConstruct[];
}

export interface AddressMove extends Declared {
  readonly kind: "move";
  readonly from?: Source;
  readonly to: readonly Reference[];
  readonly keys?: readonly KeyPair[];
}

export interface ImportDeclaration extends Declared {
  readonly kind: "import";
  readonly to: Reference;
  readonly ids: readonly ImportId[];
  readonly allowReplace: boolean;
  /** What a re-import forgets. */
  readonly from?: Source;
  /** Another stack forgets it, in every workspace. */
  readonly forgottenElsewhere?: boolean;
}

export interface RemovalDeclaration extends Declared {
  readonly kind: "removal";
  readonly from: Source;
  readonly destroy: boolean;
}

export type Disposal = "forget" | "destroy";

export interface Passthrough {
  readonly provider: Provider;
  /** The configuration's name inside the module, such as `azurerm` or `azurerm.hub`. */
  readonly innerName: string;
}

export interface ProviderMoveDeclaration extends Declared {
  readonly kind: "provider";
  readonly module: Source;
  readonly providers: readonly Passthrough[];
  readonly resources: readonly (readonly [from: Address, to: Reference | Disposal])[];
  readonly remaining?: Disposal;
}

/** Both of its stacks get it. */
export interface TransferDeclaration extends Declared {
  readonly kind: "transfer";
  /** The destination. */
  readonly stack: Stack;
  readonly fromStack: string;
  readonly fromBackend?: JsonObject;
  readonly from?: Source;
  readonly to: Reference | { readonly subtree: IConstruct };
  readonly keys?: readonly KeyPair[];
  readonly except: readonly IConstruct[];
  readonly displaced?: Disposal;
  readonly revision?: number;
  readonly retired: boolean;
  /** Present if blocks carry it out. */
  readonly imported?: ImportDeclaration;
}

export type Declaration =
  TransferDeclaration | TreeMove | AddressMove | ImportDeclaration | RemovalDeclaration | ProviderMoveDeclaration;
