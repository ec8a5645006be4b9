import { isObject, type JsonObject } from "../../model/json";
import { bareFingerprint, digestText, isTelling, successorAttribute, successorType } from "../../matching/digest";
import type { Fingerprint } from "../../matching/subject";

/** An object's attributes in a state or a plan. */
export interface Values {
  readonly type: string;
  readonly values: JsonObject;
  /** Mirrors the values, with `true` at each part that is known only after apply. */
  readonly unknown?: unknown;
}

export interface PlannedValues extends Values {
  /** Whether the plan creates it, so that no value comes from the state. */
  readonly isNew: boolean;
  readonly sets: (attribute: string) => boolean;
}

/** The parts of a value to leave out. All items of a list share one mask. */
class Mask {
  public all = false;
  public readonly parts = new Map<string, Mask>();

  public at(path: readonly string[]): Mask {
    return path.reduce<Mask>((mask, name) => mask.parts.getOrInsertComputed(name, () => new Mask()), this);
  }

  /** Adds what a mask of a plan marks, and says whether that is anything. */
  public add(marks: unknown, path: readonly string[] = []): boolean {
    if (marks === true) return (this.at(path).all = true);
    if (typeof marks !== "object" || marks === null) return false;
    const inner = (name: string): readonly string[] => (Array.isArray(marks) ? path : [...path, name]);
    return Object.entries(marks).filter(([name, part]) => this.add(part, inner(name))).length > 0;
  }
}

interface Attribute {
  /** The parts that some planned object does not know. */
  readonly unknown: Mask;
  /** Values that the provider fills in where the code says nothing. */
  readonly defaults: Set<string>;
  isPlannedZero: boolean;
}

/**
 * Fingerprints the two sides of a plan alike. A state holds all that the provider computed, and a plan only what is
 * known so far, so the planned objects decide which attributes of a type are compared.
 *
 * These fingerprints cover secrets, so they must stay in memory.
 */
export class PlanFingerprinter {
  private readonly types = new Map<string, Map<string, Attribute>>();
  private readonly masks = new Map<string, Mask>();

  public constructor(
    planned: readonly PlannedValues[],
    /** The paths of the attributes to leave out of an object of some type. */
    private readonly ignoredIn: (type: string) => readonly (readonly string[])[],
  ) {
    for (const object of planned) this.learn(object);
  }

  public fingerprint({ type, values, unknown }: Values, hasUnknownArgument = false): Fingerprint {
    const attributes = this.types.get(successorType(type));
    const fingerprint: Record<string, string> = {};
    for (const [name, value] of Object.entries(values)) {
      const ignored = this.ignoredOf(type).parts.get(name);
      const attribute = attributes?.get(successorAttribute(type, name));
      const marks = isObject(unknown) ? unknown[name] : undefined;
      if (ignored?.all || marks === true || (attributes && !attribute)) continue;
      const whole = new Mask().add(marks) ? undefined : describe(value, [ignored], attribute?.isPlannedZero);
      const isDefault = whole !== undefined && attribute?.defaults.has(whole) === true;
      if (whole !== undefined) fingerprint[name] = digestText(type, name, whole, !isDefault && saysSomething(whole));
      if (!attribute?.unknown.parts.size) continue;
      const part = describe(value, [ignored, attribute.unknown]);
      const label = `known parts of ${successorAttribute(type, name)}`;
      fingerprint[label] = digestText(type, label, part, !attribute.defaults.has(part) && saysSomething(part));
    }
    const isBare = !hasUnknownArgument && !Object.values(fingerprint).some(isTelling);
    return isBare ? { ...fingerprint, ...bareFingerprint(type) } : fingerprint;
  }

  private learn({ type, values, unknown, isNew, sets }: PlannedValues): void {
    const attributes = this.types.getOrInsertComputed(successorType(type), () => new Map<string, Attribute>());
    const marks = isObject(unknown) ? unknown : {};
    for (const name of Object.keys({ ...values, ...marks })) {
      const isSet = sets(name);
      if (!isSet && (!isNew || marks[name] === true)) continue;
      const attribute = attributes.getOrInsertComputed(successorAttribute(type, name), () => ({
        unknown: new Mask(),
        defaults: new Set<string>(),
        isPlannedZero: false,
      }));
      if (marks[name] === true) continue;
      attribute.unknown.add(marks[name]);
      attribute.isPlannedZero ||= values[name] === 0;
      if (!isSet) attribute.defaults.add(describe(values[name], [this.ignoredOf(type).parts.get(name)], true));
    }
  }

  private ignoredOf(type: string): Mask {
    return this.masks.getOrInsertComputed(type, () => {
      const mask = new Mask();
      for (const path of this.ignoredIn(type)) mask.at(path).all = true;
      return mask;
    });
  }
}

/**
 * Equal for equal values. Providers store "", 0, false or an empty collection where a plan has null, so all of those
 * are the empty text.
 */
function describe(value: unknown, masks: readonly (Mask | undefined)[], keepsZero = false): string {
  if (masks.some((mask) => mask?.all)) return "";
  if (typeof value !== "object" || value === null)
    return value || (keepsZero && value === 0) ? JSON.stringify(value) : "";
  if (Array.isArray(value)) {
    const items = value.map((item) => describe(item, masks, true));
    // The order of a set follows all of its values, unknown ones too.
    if (masks.some((mask) => mask?.parts.size)) items.sort();
    return items.some(Boolean) ? `[${items.join()}]` : "";
  }
  const entries = Object.entries(value).flatMap(([name, part]) => {
    const text = describe(
      part,
      masks.map((mask) => mask?.parts.get(name)),
    );
    return text ? `${JSON.stringify(name)}:${text}` : [];
  });
  return entries.length > 0 ? `{${entries.sort().join()}}` : "";
}

/** Whether a described value holds text or a number, and so more than switches. */
function saysSomething(text: string): boolean {
  return /["\d]/.test(text.replace(/"(?:[^"\\]|\\.)*"(:?)/g, (_, colon) => (colon ? "" : '"')));
}
