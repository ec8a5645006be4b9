import path from "node:path";
import { Construct, type IConstruct } from "constructs";
import { Address, MODULE } from "../model/address";
import { MigrationError } from "../model/diagnostics";
import { isObject, type JsonObject, objectsIn } from "../model/json";
import { logicalId } from "../model/logical-id";
import type { Provider } from "./types";

// All that this package assumes about the objects of cdktf and cdktn. It imports neither, so that it serves both.

/** A resource or a module call. */
export interface Element extends IConstruct {
  readonly friendlyUniqueId: string;
  readonly terraformResourceType?: string;
  toTerraform(): JsonObject;
  toHclTerraform(): JsonObject;
}

export interface Stack extends Construct {
  /** Runs on every stack before the first is written. */
  prepareStack(): void;
  toTerraform(): JsonObject;
  toHclTerraform(): { hcl: string };
  getLogicalId(element: IConstruct): string;
  allocateLogicalId(element: IConstruct): string;
  ensureBackendExists(): IConstruct;
}

interface Session {
  readonly outdir: string;
  readonly manifest: {
    forStack(stack: Stack): { readonly workingDirectory: string; readonly annotations: object[] };
  };
}

/** Where a synth is writing one stack. */
export interface StackOutput {
  readonly directory: string;
  warn(constructPath: string, message: string): void;
}

type Class<T> = { new (scope: Construct, id: string): T; prototype: T };

const marked = (name: string): ((value: unknown) => boolean) => {
  const marker = Symbol.for(`cdktf/${name}`);
  return (value) => typeof value === "object" && value !== null && marker in value;
};

export const isStack = marked("TerraformStack") as (value: unknown) => value is Stack;
export const isResource = marked("TerraformResource") as (value: unknown) => value is Element;
export const isProvider = marked("TerraformProvider") as (value: unknown) => value is Provider;
/** Any block of its own, such as a data source or an output. */
export const isTerraformElement = marked("TerraformElement");

/** Modules carry no marker. */
export function isModule(value: unknown): value is Element {
  return isTerraformElement(value) && isObject(value) && "addProvider" in value && "source" in value;
}

export function isMovable(value: unknown): value is Element {
  return isResource(value) || isModule(value);
}

export function tryFindStack(construct: IConstruct | undefined): Stack | undefined {
  while (construct && !isStack(construct)) construct = construct.node.scope;
  return construct;
}

/** Call it only during synthesis: the framework caches the name, and then ignores `overrideLogicalId`. */
export function addressOfElement(element: Element): Address {
  return new Address(element.terraformResourceType ?? MODULE, element.friendlyUniqueId);
}

/** The resources and module calls at and below a construct, leaving out nested stacks. */
export function elementsBelow(construct: IConstruct, found: Element[] = []): Element[] {
  if (isMovable(construct)) found.push(construct);
  for (const child of construct.node.children) if (!isStack(child)) elementsBelow(child, found);
  return found;
}

/** The construct ids below the stack, joined by `/`. */
export function pathInStack(construct: IConstruct): string {
  const { id, scope } = construct.node;
  if (!scope || isStack(construct)) return "";
  return isStack(scope) ? id : `${pathInStack(scope)}/${id}`;
}

function classOwning<T>(instance: IConstruct, staticMember: string): Class<T> {
  for (let type: unknown = instance.constructor; type; type = Object.getPrototypeOf(type)) {
    if (Object.hasOwn(type, staticMember)) return type as Class<T>;
  }
  throw new MigrationError([
    {
      code: "unsupported-framework",
      path: instance.node.path,
      message: `No class of this construct has ${staticMember}, as those of cdktf 0.21 and cdktn 0.24 do.`,
      fix: "Use one of those versions, and report the version that you have.",
    },
  ]);
}

/** An empty stack of the framework's own class, which takes throwaway constructs. */
function shadowOf(stack: Stack): Stack {
  let scope = new Construct(undefined as never, "");
  for (const { node } of stack.node.scopes.slice(1, -1)) scope = new Construct(scope, node.id);
  return new (classOwning<Stack>(stack, "isStack"))(scope, stack.node.id);
}

function elementClassOf(stack: Stack): Class<Element> {
  return classOwning(shadowOf(stack).ensureBackendExists(), "isTerraformElement");
}

/** Gives the name that an element would have at a path below the stack. */
export function logicalIdRule(stack: Stack): (ids: readonly string[]) => string {
  const standard = classOwning<Stack>(stack, "isStack").prototype;
  if (stack.getLogicalId === standard.getLogicalId && stack.allocateLogicalId === standard.allocateLogicalId) {
    return logicalId;
  }
  const ElementClass = elementClassOf(stack);
  return (ids) => {
    if (ids.every((id) => id === "Default")) return "";
    const scope = ids.slice(0, -1).reduce((parent: Construct, id) => new Construct(parent, id), shadowOf(stack));
    return stack.getLogicalId(new ElementClass(scope, ids.at(-1) ?? ""));
  };
}

/** A string token, a stray item of a list or map token, or the digits of a number token. */
const TOKEN = /([$#&]\{TfToken\[[\w:.-]+\]\}|-8\.1095\d+e\+298)/;

/** Text and tokens by turns, so that the odd items are the tokens. */
export function splitTokens(text: string): string[] {
  return text.split(TOKEN);
}

export function hasToken(text: string): boolean {
  return TOKEN.test(text);
}

export function isResolvable(value: unknown): value is { toString(): string } {
  return isObject(value) && typeof value.resolve === "function";
}

/** Whether a map or list as a whole is a token. */
export function isCollectionToken(value: unknown): boolean {
  if (Array.isArray(value)) return typeof value[0] === "string" && value[0].startsWith("#{TfToken[");
  return isResolvable(value) || (isObject(value) && Object.keys(value).some((key) => key.startsWith("&{TfToken[")));
}

/** Adds a top-level key to the stack's JSON. Only tokens that an element returns are right across stacks. */
export function addFragment(scope: Construct, stack: Stack, fragment: () => JsonObject): void {
  new (elementClassOf(stack))(scope, "fragment").toTerraform = fragment;
}

/** Runs when a synth is about to write the stack, which `Testing.synth` never does. */
export function onSynthesize(construct: Construct, stack: Stack, listener: (output: StackOutput) => void): void {
  Object.defineProperty(construct, Symbol.for("cdktf/customSynthesis"), {
    value: {
      onSynthesize({ outdir, manifest }: Session): void {
        const entry = manifest.forStack(stack);
        listener({
          directory: path.resolve(outdir, entry.workingDirectory),
          warn: (constructPath, message) => entry.annotations.push({ constructPath, level: "@cdktf/warn", message }),
        });
      },
    },
  });
}

export interface App extends IConstruct {
  outdir: string;
  skipValidation: boolean;
  readonly manifest: { outdir: string };
  synth(): void;
}

export const isApp = marked("App") as (value: unknown) => value is App;

/** The stacks of an app. Only nested stacks could lie deeper, so it is worth not looking into resources. */
export function stacksBelow(construct: IConstruct, found: Stack[] = []): Stack[] {
  if (isStack(construct)) found.push(construct);
  for (const child of construct.node.children) if (!isTerraformElement(child)) stacksBelow(child, found);
  return found;
}

/** Finds stacks by id, which the framework keeps unique. It walks through the stacks themselves only after a miss. */
export function stackFinder(app: IConstruct): (name: string) => Stack | undefined {
  const byName = (stacks: Stack[]): Map<string, Stack> => new Map(stacks.map((stack) => [stack.node.id, stack]));
  const outermost = (scope: IConstruct): Stack[] => (isStack(scope) ? [scope] : scope.node.children.flatMap(outermost));
  const near = byName(outermost(app));
  let all: Map<string, Stack> | undefined;
  return (name) => near.get(name) ?? (all ??= byName(stacksBelow(app))).get(name);
}

export function setOutputDirectory(app: App, directory: string): void {
  app.outdir = app.manifest.outdir = directory;
}

/** The files through which a pipeline could apply a stack that lies in `stackDirectory`. */
export function stackFiles(stackDirectory: string): string[] {
  return ["cdk.tf.json", "cdk.tf"].map((name) => path.join(stackDirectory, name));
}

/** Synthesizes one stack, aspects included, as `Testing.fullSynth` does. */
export function synthesizeAlone(stack: Stack, outdir: string): void {
  const { manifest } = stack.node.root as App;
  const Manifest = manifest.constructor as new (version: string, outdir: string, hcl: boolean) => object;
  const { synthesizer } = stack as unknown as { synthesizer: { synthesize(session: object): void } };
  synthesizer.synthesize({ outdir, skipValidation: true, manifest: new Manifest("", outdir, false) });
}

/** Where Terraform will run for this stack. */
export function defaultDirectory(stack: Stack): string {
  const { outdir = "cdktf.out" } = stack.node.root as { outdir?: string };
  return path.resolve(outdir, "stacks", stack.node.id);
}

/** The framework copies local modules into one asset. This maps a source in it back to the user's directory. */
export function tryFindAssetOrigin(stack: Stack, source: string): string | undefined {
  const modules = stack.node.tryFindChild("__cdktf_module_asset") as
    { readonly relativeAssetPath: string; readonly asset: { readonly path: string } } | undefined;
  const inAsset = modules && path.relative(modules.asset.path, source);
  return modules && inAsset !== undefined && !inAsset.startsWith("..")
    ? path.resolve(modules.relativeAssetPath, inAsset)
    : undefined;
}

/** How many blocks of a kind `addOverride` gave the stack. In its JSON they come after those of the elements. */
export function countOverrides(stack: Stack, kind: string): number {
  return objectsIn((stack as unknown as { rawOverrides: JsonObject }).rawOverrides[kind]).length;
}

/** Renders HCL with the blocks of some elements edited, and leaves the elements as they were. */
export function withEditedHcl<T>(
  stack: Stack,
  edits: ReadonlyMap<string, (body: JsonObject) => void>,
  render: () => T,
): T {
  const restores = (edits.size > 0 ? elementsBelow(stack) : []).flatMap((element) => {
    const { type, name, block } = addressOfElement(element);
    const edit = edits.get(block);
    if (!edit) return [];
    const original = element.toHclTerraform.bind(element);
    element.toHclTerraform = () => {
      const fragment = original();
      const named = type === MODULE ? fragment.module : (fragment.resource as JsonObject | undefined)?.[type];
      if (isObject(named) && isObject(named[name])) edit(named[name]);
      return fragment;
    };
    return [() => (element.toHclTerraform = original)];
  });
  try {
    return render();
  } finally {
    for (const restore of restores) restore();
  }
}
