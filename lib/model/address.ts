import { append } from "./collections";
import { HclSyntaxError, IDENTIFIER, Scanner } from "./hcl/scanner";
import { quote, tryLiteral } from "./hcl/template";

/** A number under `count`, a string under `for_each`. */
export type InstanceKey = string | number;

/** The `type` of a module call. */
export const MODULE = "module";

const MAX_STEPS = 100;
/** By far the commonest form, of which a snapshot holds thousands. */
const PLAIN = /^(?!data\.)[a-z]\w*\.[A-Za-z_][\w-]*$/;

export function isIdentifier(text: string): boolean {
  // The full rule takes milliseconds to compile.
  return /^[A-Za-z_][\w-]*$/.test(text) || new Scanner(text).match(IDENTIFIER) === text;
}

export class AddressError extends Error {}

/** A managed resource or a module call, or one instance of either. Equal addresses have equal `text`. */
export class Address {
  /** How Terraform writes it. */
  public readonly text: string;
  /** The last step without its key, such as `random_pet.name` or `module.network`. */
  public readonly block: string;
  public readonly key: InstanceKey | undefined;

  public constructor(
    public readonly type: string,
    public readonly name: string,
    key?: InstanceKey,
    /** The module instance that holds it; absent in the root module. */
    public readonly parent?: Address,
  ) {
    this.key = typeof key === "string" ? key.normalize("NFC") : key;
    this.block = `${type}.${name}`;
    // A template would keep all its pieces in memory, for each of thousands of instances.
    const step = this.key === undefined ? this.block : [this.block, "[", formatKey(this.key), "]"].join("");
    this.text = parent ? `${parent.text}.${step}` : step;
  }

  /** Throws an {@link AddressError} that says what is wrong with the text. */
  public static parse(text: string): Address {
    if (PLAIN.test(text)) {
      const dot = text.indexOf(".");
      return new Address(text.slice(0, dot), text.slice(dot + 1));
    }
    const scanner = new Scanner(text.trim());
    try {
      let address = readStep(scanner, undefined);
      for (let steps = 1; address.isModule && scanner.accept("."); steps++) {
        if (steps === MAX_STEPS) scanner.fail(`it has more than ${MAX_STEPS} steps`);
        address = readStep(scanner, address);
      }
      if (scanner.next !== undefined) scanner.fail(`it should end after ${address.text}`);
      return address;
    } catch (error) {
      throw error instanceof HclSyntaxError ? new AddressError(error.message) : error;
    }
  }

  public static tryParse(text: string): Address | undefined {
    try {
      return Address.parse(text);
    } catch (error) {
      if (error instanceof AddressError) return undefined;
      throw error;
    }
  }

  public get isModule(): boolean {
    return this.type === MODULE;
  }

  /** Each module on the way, outermost first, and then this address. */
  public get steps(): Address[] {
    return this.parent ? [...this.parent.steps, this] : [this];
  }

  /** The step that stands in the root module. */
  public get outermost(): Address {
    return this.parent?.outermost ?? this;
  }

  /** Whether any step has a key. */
  public get hasKeys(): boolean {
    return this.key !== undefined || (this.parent?.hasKeys ?? false);
  }

  public withKey(key: InstanceKey | undefined): Address {
    return key === this.key ? this : new Address(this.type, this.name, key, this.parent);
  }

  public withParent(parent: Address | undefined): Address {
    return parent === this.parent ? this : new Address(this.type, this.name, this.key, parent);
  }

  /** This address read as relative to a module instance. */
  public within(module: Address | undefined): Address {
    return this.withParent(this.parent ? this.parent.within(module) : module);
  }

  /** The block in the configuration: no step has a key. */
  public withoutKeys(): Address {
    return this.withKey(undefined).withParent(this.parent?.withoutKeys());
  }

  public toString(): string {
    return this.text;
  }
}

/** The texts that select an address: its own, its resource's, and those of the modules and calls around it. */
export function selectorsOf(address: Address): string[] {
  return address.steps.flatMap((step) =>
    step.key === undefined ? [step.text] : [step.text, step.withKey(undefined).text],
  );
}

/** Lists each item under every text that selects its address. */
export function groupBySelector<T>(items: readonly T[], addressOf: (item: T) => Address): Map<string, T[]> {
  const groups = new Map<string, T[]>();
  for (const item of items) for (const text of selectorsOf(addressOf(item))) append(groups, text, item);
  return groups;
}

/** The same address with one of its steps, and all around that, exchanged. */
export function replaceStep(address: Address, step: Address, replacement: Address | undefined): Address {
  if (!address.parent || address.text === step.text) return replacement ?? address;
  return address.withParent(
    address.parent.text === step.text ? replacement : replaceStep(address.parent, step, replacement),
  );
}

export function formatKey(key: InstanceKey): string {
  return typeof key === "string" ? quote(key) : String(key);
}

function readStep(scanner: Scanner, parent: Address | undefined): Address {
  const type = scanner.match(IDENTIFIER) ?? scanner.fail("expected a resource type or the word module");
  if (type === "data") scanner.fail("a data source owns no object, so it needs no migration");
  const name = scanner.accept(".") ? scanner.match(IDENTIFIER) : undefined;
  return new Address(type, name ?? scanner.fail(`expected a dot and a name after ${type}`), readKey(scanner), parent);
}

function readKey(scanner: Scanner): InstanceKey | undefined {
  if (!scanner.accept("[")) return undefined;
  const key = scanner.next === '"' ? tryLiteral(scanner.readQuoted()) : Number(scanner.match(/\d{1,15}/y));
  if (key === undefined || Number.isNaN(key)) scanner.fail("a key is a whole number or literal text in double quotes");
  scanner.expect("]");
  return key;
}
