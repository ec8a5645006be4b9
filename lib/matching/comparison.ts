import { isOwnName, isPlace, isSetting } from "./attributes";
import { digestText, isTelling, NO_ARGUMENTS, WITHHELD } from "./digest";
import type { BlockNode, Graph, Node } from "./graph";
import { getRole, hasDigestRole } from "./roles";

/** How many objects must differ in an attribute before it counts as telling them apart. */
const MIN_SAMPLE = 4;
const MIN_VARIETY = 0.8;
const MAX_NAMES = 4;

/** What two fingerprints say about being one object. Each list holds attribute names. */
export interface Comparison {
  /** Equal, and more than switches and references. */
  readonly same: readonly string[];
  /** Those of `same` whose value no other object has. */
  readonly unique: readonly string[];
  /** Those of `unique` that name the object, or that differ across nearly all objects of the type. */
  readonly identifying: readonly string[];
  readonly different: readonly string[];
  /** Withheld from either fingerprint. */
  readonly withheld: readonly string[];
  /** Whether more than settings differ. */
  readonly isAnother: boolean;
  /** Whether more than settings are withheld, so that it may be another. */
  readonly isVeiled: boolean;
  /** Those of `withheld` whose role would give them a digest, so that a name or a trigger may be among them. */
  readonly secret: readonly string[];
  /** Whether one has more than settings that the other lacks. */
  readonly isLopsided: boolean;
  readonly hasSameName: boolean;
  /** Whether a name or a trigger is the same and no other object's, so that a payload need not be compared. */
  readonly hasSameIdentity: boolean;
}

export class Comparer {
  private cachedVaried?: Set<string>;
  private readonly switches = new Map<string, (string | undefined)[]>();

  public constructor(private readonly graph: Graph) {}

  public compare(from: Node, to: Node): Comparison {
    const same: string[] = [];
    const unique: string[] = [];
    const different: string[] = [];
    const withheld: string[] = [];
    const oneSided: string[] = [];
    const note = (name: string, before?: string, after?: string): void => {
      // State has computed attributes that a plan lacks, so there an absent one says nothing.
      if (name === NO_ARGUMENTS || (from.isFromPlan && (before === undefined || after === undefined))) return;
      if (before === WITHHELD || after === WITHHELD) withheld.push(name);
      else if (before === undefined || after === undefined) oneSided.push(name);
      else if (before !== after) different.push(name);
      else if (isTelling(before)) {
        same.push(name);
        if (this.graph.holders.get(before)?.isOneToOne) unique.push(name);
      }
    };
    for (const name in from.fingerprint) note(name, from.fingerprint[name], to.fingerprint[name]);
    for (const name in to.fingerprint) if (!(name in from.fingerprint)) note(name, undefined, to.fingerprint[name]);
    different.push(...oneSided.filter(isPlace));
    const mayIdentify = (name: string): boolean => !isSetting(to.type, name) && !this.isSwitch(from, to, name);
    const ownNames = unique.filter((name) => isOwnName(to.type, name));
    const hasSameName = ownNames.length > 0;
    const hasSameIdentity = hasSameName || unique.some((name) => getRole(to.type, name) === "trigger");
    // Text of an unknown role may be the parent in which the name is unique. A payload, a block or a number is not.
    const isDetail = (name: string): boolean =>
      getRole(to.type, name) === "payload" ||
      (!isPlace(name) && !isOwnName(to.type, name) && Boolean(to.subject.nonTextAttributes?.includes(name)));
    return {
      same,
      unique,
      different,
      withheld,
      identifying: unique.filter((name) => ownNames.includes(name) || this.varies(from, name)),
      isAnother: different.some(mayIdentify),
      secret: withheld.filter((name) => hasDigestRole(to.type, name) && !to.subject.nonTextAttributes?.includes(name)),
      isVeiled: withheld.some((name) => mayIdentify(name) && !(hasSameIdentity && isDetail(name))),
      isLopsided: oneSided.some(mayIdentify),
      hasSameName,
      hasSameIdentity,
    };
  }

  /** Whether the only unmatched blocks of a type that the two read are plainly different objects. */
  public readOthers(from: Node, to: Node): boolean {
    const [before, after] = [soleUnmatched(from), soleUnmatched(to)];
    for (const [type, old] of before) {
      const other = after.get(type);
      if (old && other && this.compare(old, other).isAnother) return true;
    }
    return false;
  }

  private isSwitch(from: Node, to: Node, name: string): boolean {
    const states = this.switches.getOrInsertComputed(`${to.type}.${name}`, () => [
      undefined,
      ...["true", "false", ""].map((text) => digestText(to.type, name, text, false)),
    ]);
    return states.includes(from.fingerprint[name]) && states.includes(to.fingerprint[name]);
  }

  private varies({ type, subject }: Node, name: string): boolean {
    if (isPlace(name) || (subject.address.isModule && (name === "source" || name === "version"))) return false;
    return (this.cachedVaried ??= this.findVaried()).has(`${type}.${name}`);
  }

  private findVaried(): Set<string> {
    const counts = new Map<string, { values: number; holders: number }>();
    for (const [digest, { olds }] of this.graph.holders) {
      const [holder] = olds;
      if (!holder || !isTelling(digest)) continue;
      const name = Object.keys(holder.fingerprint).find((name) => holder.fingerprint[name] === digest);
      const count = counts.getOrInsertComputed(`${holder.type}.${name}`, () => ({ values: 0, holders: 0 }));
      count.values++;
      count.holders += olds.length;
    }
    const varied = [...counts].filter(
      ([, { values, holders }]) => values >= Math.max(MIN_SAMPLE, MIN_VARIETY * holders),
    );
    return new Set(varied.map(([attribute]) => attribute));
  }
}

/** Whether the values that have no digest could be all that tells the two apart. */
export function mayDifferUnseen({ withheld, secret, hasSameIdentity }: Comparison): boolean {
  return (hasSameIdentity ? secret : withheld).length > 0;
}

function soleUnmatched({ reads }: Node): Map<string, Node | undefined> {
  const byType = new Map<string, Node | undefined>();
  for (const { partner, instances } of reads) {
    const [instance] = instances;
    if (!partner && instance) byType.set(instance.type, byType.has(instance.type) ? undefined : instance);
  }
  return byType;
}

/** The blocks that `node` reads whose partners `other` does not. */
export function readsAlone(node: Node, other: Node): readonly BlockNode[] {
  if (node.reads.length === 0 || other.reads.length === 0) return node.reads;
  const others = new Set(other.reads);
  return node.reads.filter(({ partner }) => !partner || !others.has(partner));
}

/** Whether one reads an object where the other is known to read a different one. */
export function isRepointed(from: Node, to: Node): boolean {
  if (from.reads.length === 0 || to.reads.length === 0) return false;
  const [dropped, gained] = [readsAlone(from, to), readsAlone(to, from)];
  const typeOf = (block: BlockNode): string | undefined => block.instances[0]?.type;
  const replaces = (known: readonly BlockNode[], others: readonly BlockNode[]): boolean => {
    const types = new Set(others.map(typeOf));
    return known.some((block) => block.partner && types.has(typeOf(block)));
  };
  return replaces(dropped, gained) || replaces(gained, dropped);
}

/** Whether a planned object takes a value, unknown so far, from something that the old one is not known to read. */
export function hasUnknownInput(from: Node, to: Node): boolean {
  const { unknownInput } = to.subject;
  return unknownInput === "untraced" || (unknownInput === "traced" && readsAlone(to, from).length > 0);
}

/** Terraform moves a `null_resource` to a `terraform_data`, and nothing else across types. */
export function canMove(from: Node, to: Node): boolean {
  const { type } = to.subject.address;
  return type === from.subject.address.type || type === from.type;
}

export function describe({ same, different, withheld }: Comparison): string {
  const parts = [];
  if (same.length > 0) parts.push(`same ${listNames(same)}`);
  if (different.length > 0) parts.push(`different ${listNames(different)}`);
  if (withheld.length > 0) parts.push(`${listNames(withheld)} not recorded`);
  return parts.join("; ");
}

function listNames(names: readonly string[]): string {
  const more = names.length - MAX_NAMES;
  return names.slice(0, MAX_NAMES).join(", ") + (more > 0 ? ` and ${more} more` : "");
}
