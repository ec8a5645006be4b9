import { Construct, type IConstruct } from "constructs";
import { Address, AddressError, type InstanceKey, isIdentifier } from "../model/address";
import { type DiagnosticCode, MigrationError } from "../model/diagnostics";
import { isObject } from "../model/json";
import { joinPath } from "./construct-path";
import type { Declaration, OldPath, Reference, Source, TransferDeclaration } from "./declarations";
import { isModule, isMovable, hasToken, pathInStack, type Stack, tryFindStack } from "./framework";
import { StackMigrations } from "./stack-migrations";

/** A resource type has its provider's name and an underscore first. */
const STARTS_AS_ADDRESS = /^(?:module|[a-z][a-z\d-]*_\w+)\./;

/** The props that bear on an old construct path. */
interface PathProps {
  readonly fromPath?: unknown;
  readonly type?: unknown;
  /** Where the path lies, if that is not the declaration's stack. */
  readonly stack?: Stack | string;
}

/** Checks the props of one construct. JavaScript callers have no compiler, so it trusts no type. */
export class PropsReader {
  public readonly origin: string;
  public readonly stack: Stack;

  public constructor(
    private readonly construct: Construct,
    props: unknown,
    known: readonly string[],
  ) {
    this.origin = construct.node.path;
    this.stack =
      tryFindStack(construct) ??
      this.fail("It is not inside a stack.", "Pass a stack, or a construct in one, as scope.");
    if (!isObject(props)) this.fail("It has no props.", `Pass an object with some of: ${known.join(", ")}.`);
    for (const name in props) {
      if (!known.includes(name)) this.fail(`There is no prop "${name}".`, `Use one of: ${known.join(", ")}.`);
    }
  }

  public declare(declaration: Declaration): void {
    StackMigrations.of(this.stack).add(declaration);
  }

  public declareTransfer(declaration: TransferDeclaration, fromStack: unknown): void {
    StackMigrations.of(this.stack).addTransfer(declaration, fromStack);
  }

  public fail(message: string, fix: string, code: DiagnosticCode = "invalid-props", address?: string): never {
    throw new MigrationError([{ code, path: this.origin, address, message, fix }]);
  }

  public flag(prop: string, value: unknown): boolean {
    if (value === undefined || typeof value === "boolean") return value ?? false;
    return this.fail(`${prop} is not a boolean.`, `Write ${prop}: true or ${prop}: false.`);
  }

  public constructInStack(prop: string, value: unknown): IConstruct {
    if (!Construct.isConstruct(value)) {
      this.fail(
        `${prop} is ${value === undefined ? "undefined" : "not a construct"}.`,
        "Create the construct first, and pass it.",
      );
    }
    if (tryFindStack(value) !== this.stack) {
      this.fail(
        `${prop} is ${value.node.path}, which is not in the stack ${this.stack.node.path}.`,
        "Put the declaration in the stack of the construct that it names. Blocks cannot reach another state.",
      );
    }
    return value;
  }

  public address(prop: string, text: unknown): Address {
    const example = 'Write it as "terraform state list" prints it, such as module.app.random_pet.name["a"].';
    if (typeof text !== "string") this.fail(`${prop} is not an address.`, example, "invalid-address");
    if (hasToken(text)) {
      const fix = 'Pass the construct itself, or { module, address: "TYPE.NAME" }.';
      this.fail(`${prop} holds a token, but an address must be known at synth.`, fix, "invalid-address");
    }
    try {
      return Address.parse(text);
    } catch (error) {
      if (!(error instanceof AddressError)) throw error;
      const hint = prop === "from" && !text.includes(".") ? " For a construct path, use fromPath." : "";
      return this.fail(`${prop} is not an address: ${error.message}.`, example + hint, "invalid-address", text);
    }
  }

  public key(prop: string, key: unknown): InstanceKey {
    if (typeof key === "string" && !hasToken(key)) return key.normalize("NFC");
    if (typeof key === "number" && Number.isSafeInteger(key) && key >= 0) return key;
    return this.fail(
      `${prop} has a key that is neither literal text nor an index.`,
      "Use a string for for_each and a whole number for count. Terraform takes no token here.",
    );
  }

  /** A resource, a module call, an address, or an address inside a module call. */
  public reference(prop: string, value: unknown): Reference {
    if (typeof value === "string") return { address: this.address(prop, value) };
    if (isObject(value) && !Construct.isConstruct(value)) {
      const element = this.constructInStack(`${prop}.module`, value.module);
      if (!isModule(element)) this.fail(`${prop}.module is not a module call.`, "Pass a TerraformModule.");
      const key = value.key === undefined ? undefined : this.key(prop, value.key);
      return { element, key, address: this.address(`${prop}.address`, value.address) };
    }
    const element = this.constructInStack(prop, value);
    if (isMovable(element)) return { element };
    return this.fail(
      `${prop} is ${element.node.path}, which is neither a resource nor a module call.`,
      "Pass the resource itself. Data sources, providers and outputs own no object and need no migration.",
    );
  }

  private oldPath(path: unknown, type: unknown): OldPath {
    const scope = this.construct.node.scope ?? this.stack;
    if (typeof path !== "string" || path === "" || hasToken(path)) {
      this.fail(
        "fromPath is not a literal construct path.",
        'Give the old ids, joined by "/", such as "storage/logs".',
      );
    }
    const inStack = joinPath(pathInStack(scope), path);
    if (inStack === undefined) {
      this.fail(
        `fromPath "${path}" climbs out of the stack.`,
        'It is relative to the scope; a leading "/" starts at the stack.',
      );
    }
    if (type !== undefined && (typeof type !== "string" || !isIdentifier(type))) {
      this.fail("The old type is not a resource type.", 'Give it as Terraform does, such as "google_storage_bucket".');
    }
    return { scope, path, inStack, type };
  }

  /** Whichever of an address prop and `fromPath` is given. */
  public trySource(prop: string, from: unknown, { fromPath, type, stack = this.stack }: PathProps): Source | undefined {
    if (from !== undefined && fromPath !== undefined)
      this.fail(`It has both ${prop} and fromPath.`, "Keep one of them.");
    if (fromPath !== undefined) {
      const oldPath = this.oldPath(fromPath, type);
      this.refuseAddress(prop, oldPath);
      this.refuseStackId(oldPath, stack);
      return oldPath;
    }
    if (type !== undefined) this.fail("An old type goes with fromPath.", "Add fromPath, or leave the type out.");
    return from === undefined ? undefined : this.reference(prop, from);
  }

  public source(prop: string, from: unknown, pathProps: PathProps): Source {
    return (
      this.trySource(prop, from, pathProps) ??
      this.fail(`It has neither ${prop} nor fromPath.`, `Add fromPath: "OLD_ID", or ${prop}: "OLD_ADDRESS".`)
    );
  }

  // A path that names nothing yields blocks that Terraform accepts, and the object that was meant is destroyed.

  private refuseAddress(prop: string, { path, type }: OldPath): void {
    if (!STARTS_AS_ADDRESS.test(path) && !(type !== undefined && path.startsWith(`${type}.`))) return;
    this.fail(
      `fromPath ${JSON.stringify(path)} is a Terraform address, so it would find nothing.`,
      `Write ${prop}: ${JSON.stringify(path)}. ${adviseEscape(path)}`,
    );
  }

  /** `node.path` and the framework's messages put the stack first. */
  private refuseStackId({ path }: OldPath, stack: Stack | string): void {
    if (!path.includes("/")) return;
    const start = path.startsWith("/") ? 1 : 0;
    const prefixes = typeof stack === "string" ? [stack] : [stack.node.path, stack.node.id];
    const prefix = prefixes.find((each) => path.startsWith(`${each}/`, start));
    if (prefix === undefined) return;
    this.fail(
      `fromPath ${JSON.stringify(path)} starts with its stack's id, but an old path starts below the stack, so it would find nothing.`,
      `Write fromPath: ${JSON.stringify(path.slice(start + prefix.length))}. ${adviseEscape(path)}`,
    );
  }
}

function adviseEscape(path: string): string {
  const escaped = path.startsWith("/") ? `/.${path}` : `./${path}`;
  return `For a construct with that id, write fromPath: ${JSON.stringify(escaped)}.`;
}
