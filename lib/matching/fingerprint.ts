import type { Address } from "../model/address";
import type { Block, Configuration } from "../model/configuration";
import { isObject, type JsonObject, objectsIn } from "../model/json";
import { isKubernetesType, METADATA_NAME, NAME_TAG, PROVIDER } from "./attributes";
import { bareFingerprint, digestValue, holdsText, WITHHELD } from "./digest";
import { getRole } from "./roles";
import type { Subject } from "./subject";
import { type Environment, Machine } from "./values/machine";
import { Providers } from "./values/providers";
import { Scope } from "./values/scope";
import { isMarkedSensitive } from "./values/secrets";
import { summarize, Summary } from "./values/summary";

export { digestValue, type Environment, WITHHELD };

interface Resolved {
  readonly scope: Scope;
  readonly block: Block;
  readonly values: JsonObject;
}

/** Describes the instances of one root module, and of the modules below it that can be read. */
export class Fingerprinter {
  private readonly machine: Machine;
  private readonly root: Scope;
  private readonly providers: Providers;
  private readonly modules = new Map<string, Scope | undefined>();

  public constructor(configuration: Configuration, environment: Environment) {
    this.machine = new Machine(environment);
    this.root = new Scope(configuration, this.machine);
    this.providers = new Providers(this.root);
  }

  /** An address that is not declared, or not in reach, has no fingerprint and no references. */
  public describe(address: Address): Pick<Subject, "fingerprint" | "references" | "nonTextAttributes"> {
    const resolved = this.tryResolve(address);
    if (!resolved) return { fingerprint: {}, references: [] };
    const { scope, block, values } = resolved;
    const called = address.isModule ? this.tryEnter(address) : undefined;
    const fingerprint = Object.keys(values).length === 0 ? bareFingerprint(address.type) : {};
    const references = new Set(summarize(scope.repetition(block)).references);
    const nonTextAttributes: string[] = [];
    for (const name of Object.keys(values).sort()) {
      // Summarized once, as long texts are costly to search.
      const value = typeof values[name] === "string" ? summarize(values[name]) : values[name];
      for (const reference of summarize(value).references) references.add(reference);
      const digest = digestValue(address.type, name, value);
      if (digest === undefined) continue;
      // An argument `sensitive` is about what the object holds, not about its name.
      const isMarked = isMarkedSensitive(values) && getRole(address.type, name) !== "identifier";
      fingerprint[name] = (isMarked || called?.isSensitiveVariable(name)) && holdsText(value) ? WITHHELD : digest;
      if (fingerprint[name] === WITHHELD && !(value instanceof Summary)) nonTextAttributes.push(name);
    }
    const nameTag = isObject(values.tags) ? digestValue(address.type, NAME_TAG, values.tags.Name) : undefined;
    if (nameTag !== undefined) {
      const isSecret = summarize(values.tags).secret || called?.isSensitiveVariable("tags");
      fingerprint[NAME_TAG] = isSecret ? WITHHELD : nameTag;
    }
    const metadataName = isKubernetesType(address.type) ? digestMetadataName(address.type, values) : undefined;
    if (metadataName !== undefined) fingerprint[METADATA_NAME] = metadataName;
    const provider = digestValue(PROVIDER, PROVIDER, this.providers.tryDescribe(address));
    if (provider !== undefined) fingerprint[PROVIDER] = provider;
    return { fingerprint, references: [...references].sort(), nonTextAttributes };
  }

  private tryResolve(address: Address): Resolved | undefined {
    const scope = address.parent ? this.tryEnter(address.parent) : this.root;
    const block = scope?.configuration.blocks.get(address.block);
    return scope && block && { scope, block, values: scope.arguments(block.body, { block, key: address.key }) };
  }

  private tryEnter(address: Address): Scope | undefined {
    if (!this.modules.has(address.text)) {
      const call = this.tryResolve(address);
      const module = call?.block.module;
      this.modules.set(address.text, module && new Scope(module, this.machine, { address, inputs: call.values }));
    }
    return this.modules.get(address.text);
  }
}

function digestMetadataName(type: string, values: JsonObject): string | undefined {
  if (values.metadata === undefined && values.manifest === undefined) return undefined;
  const { kind, metadata } = objectsIn(values.manifest)[0] ?? values;
  const { name, generate_name, namespace } = objectsIn(metadata)[0] ?? {};
  if ((name ?? generate_name) === undefined) return WITHHELD;
  return digestValue(type, METADATA_NAME, [kind, namespace, name, generate_name]);
}
