import { Construct, type IConstruct } from "constructs";
import { isBackend } from "../history/migration";
import type { JsonObject } from "../model/json";
import { isOldPath, type TransferDeclaration } from "./declarations";
import { hasToken, isResource, isStack, isTerraformElement, type Stack } from "./framework";
import { type ImportProps, readImport } from "./import";
import { IMPORT_ID_PROPS, type ImportIdProps } from "./import-ids";
import { type KeyChanges, type MoveTarget, readKeys } from "./moved";
import { PropsReader } from "./props-reader";

/** With `id`, `ids` or `idByWorkspace`, blocks do the work. With none, `cdktf-migrate transfer` does. */
export interface TransferProps extends ImportIdProps {
  /** Where the objects are now, in the stack of the scope: a resource, a module call, a subtree or the whole stack. */
  readonly to: MoveTarget;
  /**
   * The stack that had them, or its name if it is gone.
   * @default - the same stack, for a swap or a shift
   */
  readonly fromStack?: IConstruct | string;
  /**
   * Where a stack that is gone kept its state: the backend's type, or `cloud`, and its settings in Terraform's own
   * spelling, as in `{ gcs: { bucket: "acme", prefix: "main" } }`.
   * @default - the local file that CDKTF gives a stack of that name
   */
  readonly fromBackend?: Readonly<Record<string, object>>;
  /**
   * The old construct path in `fromStack`. It is relative to the scope's path, and a leading `/` starts at the stack.
   * @default - the path has not changed, or `from` is given
   */
  readonly fromPath?: string;
  /**
   * The old Terraform address in `fromStack`.
   * @default - the address has not changed, or `fromPath` is given
   */
  readonly from?: string;
  /**
   * The instances to take, with their old and new keys. The others stay if the old resource does, and follow if not.
   * @default - every instance, under its key
   */
  readonly keys?: KeyChanges;
  /**
   * Constructs below `to` that did not come from the old path.
   * @default - everything below `to` is transferred
   */
  readonly except?: readonly IConstruct[];
  /**
   * What becomes of an object that stands where another arrives and has no place left, as the first of a shift does.
   * @default - the transfer is refused
   */
  readonly displaced?: "forget" | "destroy";
  /**
   * Tells this transfer from an earlier one that read the same, such as a second shift of one list.
   * @default - none
   */
  readonly revision?: number;
  /**
   * Turns the transfer off and lets the next deploy delete its markers. In an app without `trackMigrations`, deploy
   * both stacks with it before you delete the declaration, because a state with the marker rejects code without it.
   * @default false
   */
  readonly retired?: boolean;
}

const PROPS = [
  ...(["to", "fromStack", "fromBackend", "fromPath", "from", "keys", "except", "displaced", "revision"] as const),
  "retired",
  ...IMPORT_ID_PROPS,
] satisfies (keyof TransferProps)[];

/**
 * Says that objects belong to another stack now, or have changed places within one.
 * Without an id, neither stack can plan until `cdktf-migrate transfer` has moved them.
 */
export class Transfer extends Construct {
  public constructor(scope: Construct, id: string, props: TransferProps) {
    super(scope, id);
    const reader: PropsReader = new PropsReader(this, props, PROPS);
    const fromStack = readSourceStack(reader, props.fromStack);
    const within = fromStack === reader.stack.node.id;
    const address = props.from === undefined ? undefined : reader.address("from", props.from).text;
    const stack = isStack(props.fromStack) ? props.fromStack : fromStack;
    const from = reader.trySource("from", address, { fromPath: props.fromPath, stack });
    const keys = props.keys === undefined ? undefined : readKeys(reader, props.keys);
    if (within && !from && !keys) {
      reader.fail("It does not say what changed.", "Add fromStack; or, for a swap or a shift, fromPath, from or keys.");
    }

    const isSubtree = Construct.isConstruct(props.to) && !isTerraformElement(props.to);
    if (isSubtree && (keys || (from && !isOldPath(from)))) {
      reader.fail("from and keys go with a resource or a module call.", "Pass that as to, or use fromPath alone.");
    }
    if (!isSubtree && props.except) reader.fail("except goes with the transfer of a subtree.", "Leave it out.");
    const to = isSubtree ? { subtree: reader.constructInStack("to", props.to) } : reader.reference("to", props.to);
    if (keys && [to, from].some((end) => end && "address" in end && end.address?.key !== undefined)) {
      reader.fail("It has a key both in an address and in keys.", "Leave the key out of the address.");
    }

    const { displaced, revision } = props;
    if (displaced !== undefined && !["forget", "destroy"].includes(displaced)) {
      reader.fail("displaced is not understood.", 'Write displaced: "forget" or displaced: "destroy".');
    }
    if (revision !== undefined && !Number.isSafeInteger(revision)) {
      reader.fail("revision is not a whole number.", "Write revision: 2.");
    }
    reader.declareTransfer(
      {
        kind: "transfer",
        origin: reader.origin,
        stack: reader.stack,
        fromStack,
        fromBackend: props.fromBackend === undefined ? undefined : readBackend(reader, props.fromBackend),
        from,
        to,
        keys,
        except: (props.except ?? []).map((item) => reader.constructInStack("except", item)),
        displaced,
        revision,
        retired: reader.flag("retired", props.retired),
        imported: tryReadImport(reader, props, within),
      },
      props.fromStack,
    );
  }
}

function readSourceStack(reader: PropsReader, value: unknown): string {
  const { root, id } = reader.stack.node;
  if (value === undefined) return id;
  if (typeof value === "string" && /^[^\s/\\]+$/.test(value) && !hasToken(value)) return value;
  if (!isStack(value)) {
    reader.fail("fromStack is neither a stack nor a stack's name.", "Pass the stack, or its id if it is gone.");
  }
  const { node }: Stack = value;
  if (node.root !== root) reader.fail("fromStack belongs to another app.", "Create both stacks in one app.");
  return node.id;
}

function readBackend(reader: PropsReader, value: unknown): JsonObject {
  if (!Construct.isConstruct(value) && isBackend(value) && !hasToken(JSON.stringify(value))) return { ...value };
  return reader.fail(
    "fromBackend is not one backend with literal settings.",
    'Write it as Terraform does, such as { gcs: { bucket: "acme", prefix: "main" } } or { cloud: { organization: "acme", workspaces: { name: "main" } } }.',
  );
}

function tryReadImport(reader: PropsReader, props: TransferProps, within: boolean): TransferDeclaration["imported"] {
  // An id that turns out undefined is a mistake, and no wish for the other route.
  if (!IMPORT_ID_PROPS.some((prop) => prop in props)) return undefined;
  if (within) reader.fail("Within one stack, an import is a re-import.", "Add fromStack, or use Reimport.");
  if (Construct.isConstruct(props.to) && !isResource(props.to)) {
    reader.fail("An id goes with one resource.", "Write one Transfer for each, or leave the id out.");
  }
  const unused = (["displaced", "revision", "retired", "fromBackend"] as const).find(
    (prop) => props[prop] !== undefined,
  );
  if (unused) reader.fail(`${unused} goes with a transfer that has no id.`, "Leave one of them out.");
  const declaration = readImport(reader, props as ImportProps);
  if (declaration.ids.some(({ collection }) => collection)) {
    reader.fail(
      "The keys of ids must be known at synth, as they say what to forget.",
      "List the keys; each id may be a token.",
    );
  }
  return { ...declaration, forgottenElsewhere: true };
}
