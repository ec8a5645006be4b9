import { Address, MODULE } from "./address";
import { type DefaultKeys, tryEvaluateKeys } from "./default-keys";
import { forEachLabel, type JsonObject, objectsIn } from "./json";
import { kindOfKey, readRepetition, type Lookup, type Repetition, type Term } from "./repetition";
import { readStatements, type Statements } from "./statements";

export type Certainty = "yes" | "no" | "unknown";

/** Reads the module at a `source`, or returns nothing if its files are out of reach. */
export type ModuleLoader = (source: string) => Configuration | undefined;

/** A `resource` or `module` block. */
export class Block {
  private cachedRepetition?: Repetition;
  private cachedLookup?: Lookup;
  private cachedDefaultLookup?: Lookup;
  private cachedDefaultKeys?: { readonly keys?: DefaultKeys };
  private cachedContents?: ReadonlyMap<string, Block>;

  public constructor(
    /** Within its module, and without a key. */
    public readonly address: Address,
    public readonly body: JsonObject,
    private readonly owner: Configuration,
    /** The call that gives the owner its inputs. */
    private readonly caller?: Block,
  ) {}

  public get type(): string {
    return this.address.type;
  }

  public get name(): string {
    return this.address.name;
  }

  public get repetition(): Repetition {
    return (this.cachedRepetition ??= readRepetition(this.body, this));
  }

  /**
   * Where {@link repetition} is not certain, the instances that exist while each root variable has its default.
   * A deploy can pass other values, so no emitted block may rely on them.
   */
  public get defaultKeys(): DefaultKeys | undefined {
    const { keys, isConditional } = this.repetition;
    if (keys && !isConditional) return undefined;
    return (this.cachedDefaultKeys ??= { keys: tryEvaluateKeys(this.body, this.defaultLookup) }).keys;
  }

  /** The module that this block calls, if it can be read. */
  public get module(): Configuration | undefined {
    const { source } = this.body;
    return this.type === MODULE && typeof source === "string" ? this.owner.loadModule(source) : undefined;
  }

  /** The module's blocks by {@link Address.block}, with the keys that this call's inputs give them. */
  public get contents(): ReadonlyMap<string, Block> | undefined {
    const module = this.cachedContents ? undefined : this.module;
    if (!module) return this.cachedContents;
    const asCalled = (block: Block): Block =>
      block.type !== MODULE && block.repetition.keys && !block.repetition.isConditional
        ? block
        : new Block(block.address, block.body, module, this);
    return (this.cachedContents = new Map([...module.blocks].map(([id, block]) => [id, asCalled(block)])));
  }

  public declares(key: Address["key"]): Certainty {
    const { kind, keys, isConditional } = this.repetition;
    if (kind !== kindOfKey(key)) return "no";
    return keys && !isConditional ? (keys.has(key) ? "yes" : "no") : "unknown";
  }

  public get lookup(): Lookup {
    return (this.cachedLookup ??= (reference) => {
      if (reference.startsWith("var.")) return this.caller?.tryFindInput(reference.slice("var.".length));
      const value = this.owner.lookup(reference);
      return value == null ? undefined : { value, lookup: this.lookup };
    });
  }

  /** Like {@link lookup}, with each root variable at its default. */
  private get defaultLookup(): Lookup {
    return (this.cachedDefaultLookup ??= (reference) => {
      const { caller, owner, defaultLookup: lookup } = this;
      if (!reference.startsWith("var.")) return { value: owner.lookup(reference), lookup };
      const name = reference.slice("var.".length);
      const variable = owner.tryFindVariable(name);
      const input = caller && Object.hasOwn(caller.body, name) ? caller.body[name] : undefined;
      const usesDefault = input === undefined || (input === null && variable?.nullable === false);
      return caller && !usesDefault
        ? { value: input, lookup: caller.defaultLookup }
        : { value: variable?.default, lookup };
    });
  }

  private tryFindInput(name: string): Term | undefined {
    const variable = this.module?.tryFindVariable(name);
    // Conversion to an object type adds and drops keys.
    if (!variable || /^\W*object\b/.test(String(variable.type))) return undefined;
    return { value: Object.hasOwn(this.body, name) ? this.body[name] : variable.default, lookup: this.lookup };
  }
}

/** An override file replaces arguments, but merges `lifecycle` argument by argument. */
function mergeOverride(body: JsonObject, override: JsonObject): JsonObject {
  const lifecycle = [body, override].flatMap((each) => objectsIn(each.lifecycle));
  return {
    ...body,
    ...override,
    ...(lifecycle.length > 1 && { lifecycle: Object.assign({}, ...lifecycle) as JsonObject }),
  };
}

/** What one module declares. */
export class Configuration {
  /** By {@link Address.block}. */
  public readonly blocks = new Map<string, Block>();
  private cachedStatements?: Statements;

  public constructor(
    /** The module's files in Terraform's JSON shape, override files last. */
    public readonly files: readonly JsonObject[],
    /** A stack's path or a module's directory, for messages. */
    public readonly location: string,
    public readonly loadModule: ModuleLoader = () => undefined,
  ) {
    for (const file of files) {
      forEachLabel(file.resource, (type, named) => this.addBlocks(type, named));
      this.addBlocks(MODULE, file.module);
    }
  }

  /** The `moved`, `removed` and `import` blocks that the files hold. */
  public get statements(): Statements {
    return (this.cachedStatements ??= readStatements(this.files, this.location));
  }

  /** The block behind an address, whatever its keys. */
  public tryFindBlock(address: Address): Block | undefined {
    return this.tryFindBlocksIn(address.parent)?.get(address.block);
  }

  public declaresInstance(address: Address): Certainty {
    return this.declares(address, true, true);
  }

  /** Whether the resource or call exists, with any keys, in the module instance that the address names. */
  public declaresWhole(address: Address): Certainty {
    return this.declares(address, false, true);
  }

  /** Whether the block is written anywhere on the address's path, even with no instances. */
  public declaresBlock(address: Address): Certainty {
    return this.declares(address, false, false);
  }

  /** The value of a local, or the `for_each` of a block that another iterates over. */
  public lookup(reference: string): unknown {
    if (!reference.startsWith("local.")) return this.blocks.get(reference)?.body.for_each;
    const name = reference.slice("local.".length);
    return this.files.flatMap((file) => objectsIn(file.locals)).findLast((locals) => Object.hasOwn(locals, name))?.[
      name
    ];
  }

  /** The body of a `variable` block, with its overrides. */
  public tryFindVariable(name: string): JsonObject | undefined {
    return this.files
      .flatMap((file) => objectsIn(file.variable))
      .flatMap((named) => (Object.hasOwn(named, name) ? objectsIn(named[name]) : []))
      .reduce<JsonObject | undefined>((merged, body) => ({ ...merged, ...body }), undefined);
  }

  /** Whether `lifecycle.enabled` is certain to be false for the block at `address`, or for a call around it. */
  public isDisabled(address: Address): boolean {
    return address.steps.some((step) => {
      const repetition = this.tryFindBlock(step)?.repetition;
      return repetition?.kind === "single" && repetition.keys?.size === 0;
    });
  }

  private tryFindBlocksIn(module: Address | undefined): ReadonlyMap<string, Block> | undefined {
    return module ? this.tryFindBlock(module)?.contents : this.blocks;
  }

  private declares(address: Address, ownKey: boolean, moduleKeys: boolean): Certainty {
    const { parent } = address;
    const outer = parent ? this.declares(parent, moduleKeys, moduleKeys) : "yes";
    if (outer === "no") return "no";
    const blocks = this.tryFindBlocksIn(parent);
    if (!blocks) return "unknown";
    const block = blocks.get(address.block);
    const own = !block ? "no" : ownKey ? block.declares(address.key) : "yes";
    return own === "yes" ? outer : own;
  }

  private addBlocks(type: string, named: unknown): void {
    forEachLabel(named, (name, content) => {
      const address = new Address(type, name);
      for (const body of objectsIn(content)) {
        const overridden = this.blocks.get(address.block)?.body;
        this.blocks.set(address.block, new Block(address, overridden ? mergeOverride(overridden, body) : body, this));
      }
    });
  }
}
