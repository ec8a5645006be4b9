import type { Address } from "../model/address";
import { append, groupBy } from "../model/collections";
import { formatProviderAddress, tryParseProviderAddress } from "../terraform/provider-address";
import type { ProviderSchema, ProviderSchemas } from "../terraform/schemas";
import type { StateFile, StateInstance, StateResource } from "../terraform/state";
import type { DeclaredRepair } from "./declaration";
import type { Defect, Remark } from "./defect";
import { nameOfSource, sourceInEffect } from "./provider-sources";
import { addressOf, labelOf, providerOf, type Subject } from "./subject";
import { forget, type ObjectUsage, treat, type Treatment } from "./treatment";
import { Wording } from "./wording";

export interface Case {
  /** The stack's name, for the findings. */
  readonly stack: string;
  readonly state: Pick<Readonly<StateFile>, "resources">;
  readonly schemas: ProviderSchemas;
  /**
   * The provider sources that the configuration requires.
   * @default those of `schemas`
   */
  readonly required?: ReadonlySet<string>;
  /** @default there is no app, so cures are given in HCL */
  readonly repairs?: readonly DeclaredRepair[];
  /**
   * From a source in state to one of `required`.
   * @default none
   */
  readonly replacements?: ReadonlyMap<string, string>;
  /**
   * Where the pending moves take an object, so that a declaration finds it under its new name too.
   * @default nothing moves
   */
  readonly destinationOf?: (address: string) => Address | undefined;
  /**
   * Takes an object's address in state.
   * @default no object is forgotten, and the code may set any attribute
   */
  readonly getUsage?: (address: string) => ObjectUsage;
  /** @default false */
  readonly openTofu?: boolean;
  /**
   * Keeps no repaired attributes, which would be a second copy of the state.
   * @default false
   */
  readonly findOnly?: boolean;
}

export interface Examination {
  readonly defects: readonly Defect[];
  readonly remarks: readonly Remark[];
  /** The objects with a lower schema version, which the provider upgrades by itself. */
  readonly upgradable: readonly string[];
  /** Those of the state, with every repair made. */
  readonly resources: StateResource[];
  /** The current managed objects that the repairs change, by their addresses in state. */
  readonly treated: ReadonlyMap<string, Treatment & { readonly address: Address }>;
}

/** Holds a state against the providers' schemas, and works out its repair. It changes nothing that it is given. */
export function examine(input: Case): Examination {
  return new Examiner(input).run();
}

const UNKNOWN_USAGE: ObjectUsage = { isForgotten: false, mayBeConfigured: () => true };

class Examiner {
  private readonly wording: Wording;
  private readonly required: ReadonlySet<string>;
  private readonly repairsByTarget: ReadonlyMap<string | undefined, DeclaredRepair[]>;
  private readonly unusedRepairs: Set<DeclaredRepair>;
  private readonly providers = new Map<string, { source: string; replaced?: string }>();
  private readonly strayTypes = new Map<string, Set<string>>();
  private readonly defects: Defect[] = [];
  private readonly remarks: Remark[] = [];
  private readonly upgradable: string[] = [];
  private readonly treated = new Map<string, Treatment & { address: Address }>();

  public constructor(private readonly input: Case) {
    this.wording = new Wording(input.stack, input.repairs !== undefined);
    this.required = input.required ?? new Set(input.schemas.keys());
    this.repairsByTarget = groupBy(input.repairs ?? [], ({ type, resource }) => resource ?? type);
    this.unusedRepairs = new Set(input.repairs);
  }

  public run(): Examination {
    const { wording, remarks, upgradable, treated } = this;
    const resources = this.input.state.resources.flatMap((resource) => this.examineResource(resource) ?? []);
    for (const { origin } of this.unusedRepairs)
      remarks.push(wording.remark(`${origin} selects nothing in this state.`));
    return { defects: [...this.providerDefects(), ...this.defects], remarks, upgradable, resources, treated };
  }

  private examineResource(resource: StateResource): StateResource | undefined {
    const dropped = new Map<string, Subject[]>();
    const instances = resource.instances.flatMap((instance) => {
      const treated = this.examineObject({ resource, instance }, dropped);
      return treated ? this.withNewProvider(treated) : [];
    });
    for (const [source, subjects] of dropped) {
      this.defects.push(this.wording.droppedType(subjects as [Subject], source));
    }
    const unchanged = instances.every((instance, index) => instance === resource.instances[index]);
    if (unchanged && instances.length === resource.instances.length) return this.withNewProvider(resource);
    return instances.length > 0 ? this.withNewProvider({ ...resource, instances }) : undefined;
  }

  private examineObject(subject: Subject, dropped: Map<string, Subject[]>): StateInstance | undefined {
    const { wording } = this;
    const { resource, instance } = subject;
    const { source } = this.resolve(providerOf(subject));
    const schema = this.input.schemas.get(source)?.[resource.mode].get(resource.type);
    const repairs = this.repairsOf(subject);
    const forgetting = repairs.find((repair) => repair.forget);
    const isData = resource.mode === "data";

    if (!schema && forgetting) {
      return this.record(subject, { ...forget(subject, forgetting, wording), typeDropped: true });
    }
    if (this.isStray(source, resource)) {
      this.strayTypes.getOrInsertComputed(source, () => new Set()).add(resource.type);
      return instance;
    }
    if (!schema && !isData) {
      append(dropped, source, subject);
      return instance;
    }
    const treatment = schema && treat(subject, schema, repairs, wording, this.getUsage);
    const stubborn = treatment
      ? treatment.defects.find(({ repair }) => !repair)
      : wording.droppedType([subject], source);
    if (!treatment || (isData && stubborn)) {
      return this.record(subject, { defects: stubborn ? [wording.staleData(subject, stubborn)] : [] });
    }
    return this.record(subject, treatment);
  }

  private readonly getUsage = (subject: Subject): ObjectUsage =>
    // A deposed object is destroyed, whatever becomes of the current one at its address.
    (subject.instance.deposed ? undefined : this.input.getUsage?.(addressOf(subject).text)) ?? UNKNOWN_USAGE;

  private record(subject: Subject, treatment: Treatment): StateInstance | undefined {
    for (const defect of treatment.defects) this.defects.push(defect);
    for (const remark of treatment.remarks ?? []) this.remarks.push(remark);
    if (treatment.upgradable) this.upgradable.push(labelOf(subject));
    if (this.input.findOnly) return treatment.instance && subject.instance;
    if (treatment.instance !== subject.instance && subject.resource.mode === "managed" && !subject.instance.deposed) {
      const address = addressOf(subject);
      this.treated.set(address.text, { ...treatment, address });
    }
    return treatment.instance;
  }

  /** In the order of the app. */
  private repairsOf(subject: Subject): DeclaredRepair[] {
    const { repairs = [], destinationOf } = this.input;
    if (repairs.length === 0 || subject.resource.mode === "data") return [];
    const address = addressOf(subject);
    const targets = [address, destinationOf?.(address.text) ?? address].flatMap(selectorsOf);
    const found = [address.type, ...new Set(targets)].flatMap((target) => this.repairsByTarget.get(target) ?? []);
    for (const repair of found) this.unusedRepairs.delete(repair);
    return found.length > 1 ? found.sort((left, right) => repairs.indexOf(left) - repairs.indexOf(right)) : found;
  }

  private resolve(provider: string): { source: string; replaced?: string } {
    return this.providers.getOrInsertComputed(provider, () => {
      const { replacements, openTofu = false } = this.input;
      const address = tryParseProviderAddress(provider);
      if (!address) return { source: provider };
      const source = replacements?.get(address.source);
      return source === undefined
        ? { source: sourceInEffect(address.source, this.required, openTofu) }
        : { source, replaced: formatProviderAddress({ ...address, source }) };
    });
  }

  private withNewProvider<T extends StateResource | StateInstance>(entry: T): T {
    const replaced = typeof entry.provider === "string" ? this.resolve(entry.provider).replaced : undefined;
    return replaced === undefined ? entry : { ...entry, provider: replaced };
  }

  /** A provider that left the code together with its resources is no defect, as long as Terraform can install it. */
  private isStray(source: string, { mode, type }: StateResource): boolean {
    if (this.required.has(source) && this.input.schemas.has(source)) return false;
    return !this.input.schemas.has(source) || this.heirs((schema) => schema[mode].has(type)).length > 0;
  }

  private heirs(offers: (schema: ProviderSchema, source: string) => boolean): string[] {
    return [...this.input.schemas]
      .filter(([source, schema]) => this.required.has(source) && offers(schema, source))
      .map(([source]) => source);
  }

  private providerDefects(): Defect[] {
    const { wording } = this;
    const replaced = [...this.providers].flatMap(([provider, { source, replaced: address }]) => {
      const message = "State names a provider that is to be replaced.";
      const repair = `change the source to ${source}`;
      return address === undefined ? [] : [wording.repairable("provider-source-changed", provider, message, repair)];
    });
    const stray = [...this.strayTypes].map(([source, types]) => {
      const heirs = this.heirs(
        ({ managed, data }, heir) =>
          nameOfSource(heir) === nameOfSource(source) || [...types].some((type) => managed.has(type) || data.has(type)),
      );
      const message = `State names this provider for ${[...types].join(", ")}, and the configuration does not require it.`;
      const command = `doctor --fix --replace-provider ${source}=${heirs.length === 1 ? heirs[0] : "NEW_SOURCE"}`;
      return {
        ...wording.defect("provider-source-changed", formatProviderAddress({ source }), message),
        fix: `If only its source has changed, run ${command}. Otherwise require it again until its objects are gone.`,
      };
    });
    return [...replaced, ...stray];
  }
}

/** The ways to write an address with some of its keys left out. */
function selectorsOf(address: Address): string[] {
  const steps = [...new Set([address.withParent(undefined).text, address.block])];
  return address.parent
    ? selectorsOf(address.parent).flatMap((outer) => steps.map((step) => `${outer}.${step}`))
    : steps;
}
