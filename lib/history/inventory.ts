import { Address, type InstanceKey, MODULE } from "../model/address";
import { NONE } from "../model/collections";
import type { Block, Configuration } from "../model/configuration";
import type { DefaultKeys } from "../model/default-keys";
import { isObject, objectsIn } from "../model/json";
import { shortHash } from "../model/logical-id";

/** How a step of an address repeats where only Terraform can compute its keys; otherwise empty. */
export type Computed = "count" | "for_each" | "";

/** A resource instance or a module instance, as a snapshot knows it. */
export interface TrackedObject {
  /** It has no key on a step whose keys are computed. */
  readonly address: Address;
  /** One item for each step, if any has computed keys. */
  readonly computed?: readonly Computed[];
  /** The keys of the last step while each root variable has its default, where other values can give other keys. */
  readonly defaultKeys?: DefaultKeys;
  /** The construct path of the outermost step, below the stack. */
  readonly path?: string;
  /** A module whose files cannot be read, which stands for all that it holds. */
  readonly opaque?: boolean;
  /** A digest of where a remote module comes from, whatever its version. */
  readonly source?: string;
  /** A module with a provider block, without which Terraform can neither forget nor destroy what it holds. */
  readonly ownProviders?: boolean;
}

/** Keys that no app uses, which stand for computed ones in the model. */
const PLACEHOLDERS = { count: 999_999_999_999_999, for_each: "\0" } as const;

export function isPlaceholder(key: InstanceKey | undefined): boolean {
  return key === PLACEHOLDERS.count || key === PLACEHOLDERS.for_each;
}

/** The address with a placeholder for each computed key. It identifies the object within a stack. */
export function slotOf({ address, computed }: TrackedObject): Address {
  if (!computed) return address;
  return rekey(address, (step, index) => (computed[index] ? PLACEHOLDERS[computed[index]] : step.key));
}

/** The inverse of {@link slotOf}. */
export function placeOf(slot: Address): Pick<TrackedObject, "address" | "computed"> {
  const computed = slot.steps.map(({ key }): Computed =>
    key === PLACEHOLDERS.count ? "count" : isPlaceholder(key) ? "for_each" : "",
  );
  return { address: withoutPlaceholders(slot), computed: computed.some(Boolean) ? computed : undefined };
}

export function withoutPlaceholders(address: Address): Address {
  return address.hasKeys ? rekey(address, ({ key }) => (isPlaceholder(key) ? undefined : key)) : address;
}

function rekey(address: Address, keyOf: (step: Address, index: number) => InstanceKey | undefined): Address {
  let rebuilt: Address | undefined;
  for (const [index, step] of address.steps.entries())
    rebuilt = new Address(step.type, step.name, keyOf(step, index), rebuilt);
  return rebuilt ?? address;
}

const inventories = new WeakMap<Configuration, ReadonlyMap<string, TrackedObject>>();

/** All that a stack declares, by the text of its {@link slotOf}. A module without resources is left out. */
export function takeInventory(root: Configuration): ReadonlyMap<string, TrackedObject> {
  return inventories.getOrInsertComputed(root, listObjects);
}

function listObjects(root: Configuration): Map<string, TrackedObject> {
  const inventory = new Map<string, TrackedObject>();
  const stackPrefix = `${root.location}/`;
  const visit = (block: Block, parent: TrackedObject | undefined, callers: readonly Configuration[]): void => {
    const { kind, keys } = block.repetition;
    const path = parent ? parent.path : pathOf(block, stackPrefix);
    const own: Computed = keys || kind === "single" ? "" : kind;
    const outer = parent?.computed ?? (own ? (parent?.address.steps ?? []).map((): Computed => "") : undefined);
    const computed = outer && [...outer, own];
    const called = block.module;
    const module = called && !callers.includes(called) ? called : undefined;
    const opaque = (block.type === MODULE && !module) || undefined;
    const source = opaque && tryDigestSource(block.body.source);
    const ownProviders = module?.files.some((file) => objectsIn(file.provider).length > 0) || undefined;
    for (const key of keys ?? [undefined]) {
      const object = {
        address: block.address.withKey(key).withParent(parent?.address),
        computed,
        defaultKeys: block.defaultKeys,
        path,
        opaque,
        source,
        ownProviders,
      };
      const sizeBefore = inventory.size;
      if (module) block.contents?.forEach((inner) => visit(inner, object, [...callers, module]));
      if (!module || inventory.size > sizeBefore) inventory.set(slotOf(object).text, object);
    }
  };
  root.blocks.forEach((block) => visit(block, undefined, NONE));
  return inventory;
}

/** It leaves out credentials, versions and the choice of protocol, none of which makes it another module. */
function tryDigestSource(source: unknown): string | undefined {
  if (typeof source !== "string" || /^(?:[./\\]|\w:[/\\])/.test(source)) return undefined;
  const place = source
    .toLowerCase()
    .replace(/\?.*/s, "")
    .replace(/^(?:\w+::)?(?:[\w+]+:\/\/)?(?:[^/]*@)?(?:registry\.(?:terraform\.io|opentofu\.org)\/)?/, "")
    .replace(/\.git\b|v?\d+(?:\.\d+)+/g, "")
    .replace(":", "/");
  return shortHash(place).slice(0, 8);
}

function pathOf({ body }: Block, stackPrefix: string): string | undefined {
  const comment = body["//"];
  const path = isObject(comment) && isObject(comment.metadata) ? comment.metadata.path : undefined;
  return typeof path === "string" && path.startsWith(stackPrefix) ? path.slice(stackPrefix.length) : undefined;
}
