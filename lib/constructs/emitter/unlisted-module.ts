// A module with `count = 0` whose resources have `prevent_destroy`. An object that ends in it fails the plan.
// Terraform allows a move out of a module instance that does not exist, so objects can also pass through it.
import { Address, MODULE } from "../../model/address";
import type { Block, Configuration } from "../../model/configuration";
import { forEachLabel, isObject, type JsonObject, objectsIn } from "../../model/json";
import { shortHash } from "../../model/logical-id";
import { impliedProviderOf, tryFindProviderOf } from "../../model/provider-binding";
import { unwrapReference } from "../../model/statements";
import { GENERATED_FOLDER } from "../generated-files";
import type { Draft } from "./draft";
import { isSameSource, localNameOf, providerSource } from "./provider-names";

const CALL = new Address(MODULE, "cdktf_migrate_unlisted", 0);
const DIRECTORY = `./${GENERATED_FOLDER}/unlisted`;
const META_ARGUMENTS = new Set(["//", "count", "for_each", "provider", "depends_on", "provisioner", "connection"]);
/** Validation treats every variable as unknown, and nothing else evaluates a module that has no instance. */
const UNKNOWN = "${var.unknown}";

interface ModuleCopy {
  /** By type and name. */
  readonly resources: Record<string, JsonObject>;
  readonly children: Map<string, ModuleCopy>;
  /** The source of each provider configuration that the module or a child uses, by its name in the root module. */
  readonly providers: Map<string, string>;
}

interface ProviderBlock {
  /** With the alias, if any. */
  readonly name: string;
  readonly hasInstances: boolean;
}

const createCopy = (): ModuleCopy => ({ resources: {}, children: new Map(), providers: new Map() });

export class UnlistedModule {
  private readonly root = createCopy();
  private readonly addresses = new Map<string, Address | undefined>();
  /** By the provider's source. */
  private readonly providerBlocks = new Map<string, ProviderBlock[]>();

  public constructor(private readonly configuration: Configuration) {}

  /**
   * Declares a block for the instances of `source`, and returns its address. Terraform validates required arguments
   * even with no instance, so the block is a copy of `target`. Returns nothing if that cannot be read.
   */
  public tryAddBlock(source: Address, target: Address): Address | undefined {
    return this.addresses.getOrInsertComputed(source.text, () => {
      const isUnique = !source.parent && source.type === target.type;
      const name = isUnique ? source.name : `${source.name}_${shortHash(source.text)}`;
      return this.tryCopy(target, name, this.root, []) ? new Address(target.type, name, undefined, CALL) : undefined;
    });
  }

  /** Adds the module's files and its call to the stack's output. */
  public addToDraft(draft: Draft): void {
    if (isEmpty(this.root)) return;
    draft.stubs.set(CALL.name, { source: DIRECTORY, count: 0, providers: mapAliases(this.root) });
    addFiles(draft, DIRECTORY, this.root);
  }

  private tryCopy(address: Address, name: string, into: ModuleCopy, callers: readonly Configuration[]): boolean {
    const block = this.configuration.tryFindBlock(address);
    if (!block) return false;
    if (!address.isModule) return this.tryCopyResource(address, block, name, into);
    const { module } = block;
    if (!module || callers.includes(module)) return false;
    const child = createCopy();
    for (const inner of module.blocks.values())
      this.tryCopy(inner.address.withParent(address), inner.name, child, [...callers, module]);
    if (isEmpty(child)) return false;
    into.children.set(name, child);
    for (const [provider, source] of child.providers) into.providers.set(provider, source);
    return true;
  }

  private tryCopyResource(address: Address, { body }: Block, name: string, into: ModuleCopy): boolean {
    const { configuration } = this;
    const entries = Object.entries(body).filter(([argument]) => !META_ARGUMENTS.has(argument));
    const copy: JsonObject = Object.fromEntries(entries.map(([argument, value]) => [argument, stripReferences(value)]));
    copy.lifecycle = { prevent_destroy: true };
    const localName = localNameOf(unwrapReference(body.provider)) || impliedProviderOf(address);
    // The built-in provider needs no declaration.
    if (localName !== "terraform") {
      const owner = (address.parent && configuration.tryFindBlock(address.parent)?.module) ?? configuration;
      const source = providerSource(owner, localName);
      const provider = this.tryChooseProvider(address, source);
      if (provider === undefined) return false;
      copy.provider = provider;
      into.providers.set(provider, source);
    }
    (into.resources[address.type] ??= {})[name] = copy;
    return true;
  }

  /** The name of a root configuration of the provider at `source`. Any will do, as the copy never manages an object. */
  private tryChooseProvider(address: Address, source: string): string | undefined {
    const { configuration } = this;
    const blocks = this.providerBlocks.getOrInsertComputed(source, () => listProviderBlocks(configuration, source));
    const { localName = "", alias, module } = tryFindProviderOf(configuration, address) ?? {};
    // With no block, Terraform gives the resource an empty default configuration, and so it does the copy.
    if (blocks.length === 0) return module === undefined && alias === undefined ? localName : undefined;
    // OpenTofu passes a provider with `for_each` only by an instance key, which may be computed.
    const usable = blocks.filter(({ hasInstances }) => !hasInstances).map(({ name }) => name);
    const own = alias === undefined ? localName : `${localName}.${alias}`;
    return usable.includes(own) ? own : usable[0];
  }
}

function isEmpty({ resources, children }: ModuleCopy): boolean {
  return children.size === 0 && Object.keys(resources).length === 0;
}

function listProviderBlocks(root: Configuration, source: string): ProviderBlock[] {
  const blocks: ProviderBlock[] = [];
  for (const file of root.files) {
    forEachLabel(file.provider, (localName, content) => {
      if (!isSameSource(providerSource(root, localName), source)) return;
      for (const { alias, for_each: forEach } of objectsIn(content))
        blocks.push({
          name: typeof alias === "string" ? `${localName}.${alias}` : localName,
          hasInstances: forEach != null,
        });
    });
  }
  return blocks;
}

/** Keeps the structure and the literals of an argument or nested block, and makes each expression unknown. */
function stripReferences(value: unknown): unknown {
  const isTemplate = (text: string): boolean => /[$%]\{/.test(text);
  if (typeof value === "string") return isTemplate(value) ? UNKNOWN : value;
  if (Array.isArray(value)) return value.map(stripReferences);
  if (!isObject(value)) return value;
  if (Object.keys(value).some(isTemplate)) return UNKNOWN;
  const isDynamicBlock = "for_each" in value && "content" in value;
  const entries = Object.entries(value).filter(([key]) => !isDynamicBlock || key !== "iterator");
  return Object.fromEntries(entries.map(([key, item]) => [key, stripReferences(item)]));
}

/** Default configurations are inherited, so a call passes only the aliased ones. */
function mapAliases({ providers }: ModuleCopy): Record<string, string> {
  return Object.fromEntries([...providers.keys()].filter((name) => name.includes(".")).map((name) => [name, name]));
}

function addFiles(draft: Draft, directory: string, copy: ModuleCopy): void {
  const required: Record<string, { source: string; configuration_aliases?: string[] }> = {};
  for (const [name, source] of copy.providers) {
    const entry = (required[localNameOf(name)] ??= { source });
    if (name.includes(".")) (entry.configuration_aliases ??= []).push(name);
  }
  const calls = [...copy.children].map(([name, child]): [string, object] => {
    addFiles(draft, `${directory}/${name}`, child);
    return [name, { source: `./${name}`, providers: mapAliases(child) }];
  });
  draft.files.set(`${directory}/main.tf.json`, {
    json: {
      "//": "An object that ends here has no declared destination. List its key in the Moved, or declare it Removed.",
      terraform: { required_providers: required },
      variable: { unknown: { default: null } },
      ...(Object.keys(copy.resources).length > 0 && { resource: copy.resources }),
      ...(calls.length > 0 && { module: Object.fromEntries(calls) }),
    },
  });
}
