// Random histories of an app. Each step is one refactor, with the declaration that a user would write for it.
import { Moved, Removed } from "cdktf-migrate";
import type { Construct } from "constructs";
import * as fc from "fast-check";
import { group, nameAt } from "../constructs/scenarios";
import { libOf } from "../support/frameworks";
import { localModule, resource } from "../support/resources";
import { awkwardKey, literal } from "./keys";

type Key = string | number | null;

/** A resource or a module call. Each instance holds one object, which keeps its number through all refactors. */
interface Element {
  readonly id: number;
  readonly isModule: boolean;
  readonly computed: boolean;
  readonly path: string;
  readonly instances: ReadonlyMap<Key, number>;
}

/** A declaration names what still exists by its construct, so it follows later refactors. */
type Declaration =
  | { readonly kind: "element"; readonly id: number; readonly fromPath?: string; readonly keys?: [Key, Key][] }
  | { readonly kind: "folder"; readonly fromPath: string; readonly to: string }
  | { readonly kind: "removal"; readonly element: Element; readonly key?: Key };

export interface Version {
  readonly elements: readonly Element[];
  readonly declarations: readonly Declaration[];
}

/** Terraform orders a module's own move among those of the root, which can make a cycle of them. */
export const MODULE_FILES = {
  "modules/one/main.tf":
    'resource "terraform_data" "x" {}\nmoved {\n  from = terraform_data.old\n  to = terraform_data.x\n}',
};

const REFACTORS = ["rename", "rename folder", "rekey", "rename and rekey", "reshape", "drop", "drop key"] as const;

const start = fc.record({
  isModule: fc.boolean(),
  computed: fc.boolean(),
  folder: fc.constantFrom("", "f/", "f/g/"),
  keys: fc.oneof<fc.Arbitrary<Key[]>[]>(
    fc.constantFrom<Key[]>([null], [0], [0, 1, 2]),
    fc.uniqueArray(awkwardKey, { minLength: 1, maxLength: 3 }),
  ),
});

export const histories: fc.Arbitrary<Version[]> = fc
  .tuple(
    fc.array(start, { minLength: 1, maxLength: 2 }),
    fc.array(fc.tuple(fc.constantFrom(...REFACTORS), fc.nat(5), awkwardKey), { minLength: 1, maxLength: 4 }),
  )
  .map(([starts, steps]) => {
    const elements = starts.map(({ folder, keys, ...rest }, id) => ({
      ...rest,
      id,
      path: `${folder}e${id}`,
      instances: new Map(keys.map((key, index) => [key, id * 10 + index])),
    }));
    const versions: Version[] = [{ elements, declarations: [] }];
    steps.forEach(([kind, pick, key], step) => {
      const next = refactor(versions.at(-1)!, kind, pick, `${key}${step}'`, `v${step}`);
      if (next) versions.push(next);
    });
    return versions;
  });

function refactor(
  version: Version,
  kind: (typeof REFACTORS)[number],
  pick: number,
  key: string,
  id: string,
): Version | undefined {
  const { elements, declarations } = version;
  const element = elements[pick % elements.length]!;
  const entries = [...element.instances];
  const [picked] = entries[pick % entries.length]!;
  const folder = element.path.slice(0, element.path.lastIndexOf("/") + 1);
  const change = (changed: Partial<Element>, declaration: Declaration): Version => ({
    elements: elements.map((each) => (each === element ? { ...each, ...changed } : each)),
    declarations: [...declarations, declaration],
  });
  const move = (rename: boolean, keys?: [Key, Key][]): Version => {
    const newKeys = new Map(keys);
    const instances = new Map(entries.map(([old, object]) => [newKeys.has(old) ? newKeys.get(old)! : old, object]));
    const path = rename ? folder + id : element.path;
    return change(
      { path, instances },
      { kind: "element", id: element.id, fromPath: rename ? element.path : undefined, keys },
    );
  };

  switch (kind) {
    case "rename":
      return move(true);
    case "rekey":
    case "rename and rekey":
      return typeof picked === "string" ? move(kind !== "rekey", [[picked, key]]) : undefined;
    case "reshape":
      return typeof picked === "string"
        ? undefined
        : move(
            pick % 2 === 0,
            entries.map(([old]) => [old, `${key}${old}`]),
          );
    case "rename folder": {
      if (folder === "") return undefined;
      const ids = folder.split("/").slice(0, -1);
      const old = ids.slice(0, (pick % ids.length) + 1).join("/");
      const renamed = (path: string) =>
        `${path}/`.startsWith(`${old}/`) ? old.replace(/[^/]+$/, id) + path.slice(old.length) : path;
      return {
        elements: elements.map((each) => ({ ...each, path: renamed(each.path) })),
        declarations: [
          ...declarations.map((each) => (each.kind === "folder" ? { ...each, to: renamed(each.to) } : each)),
          { kind: "folder", fromPath: old, to: renamed(old) },
        ],
      };
    }
    case "drop key":
      if (typeof picked !== "string" || entries.length === 1) return undefined;
      return change(
        { instances: new Map(entries.filter(([old]) => old !== picked)) },
        { kind: "removal", element, key: picked },
      );
    case "drop": {
      // A declaration cannot outlive the construct that it names.
      const named = declarations.some((each) =>
        each.kind === "folder"
          ? element.path.startsWith(`${each.to}/`)
          : (each.kind === "element" ? each : each.element).id === element.id,
      );
      if (named || elements.length === 1) return undefined;
      return {
        elements: elements.filter((each) => each !== element),
        declarations: [...declarations, { kind: "removal", element }],
      };
    }
  }
}

const typeOf = ({ isModule }: Element): string => (isModule ? "module" : "terraform_data");

function instanceAddress(scope: Construct, element: Element, key: Key): string {
  return `${typeOf(element)}.${nameAt(scope, element.path)}${key === null ? "" : `[${literal(key)}]`}`;
}

/** The address of each object, by its number. */
export function objectsOf(scope: Construct, { elements }: Version): Map<number, string> {
  return new Map(
    elements.flatMap((element) =>
      [...element.instances].map(([key, object]): [number, string] => [
        object,
        instanceAddress(scope, element, key) + (element.isModule ? ".terraform_data.x" : ""),
      ]),
    ),
  );
}

export function build(scope: Construct, { elements, declarations }: Version): void {
  const constructs = new Map(elements.map((element) => [element.id, create(scope, element)]));
  declarations.forEach((each, index) => {
    const id = `d${index}`;
    if (each.kind === "folder") new Moved(scope, id, { fromPath: each.fromPath, to: group(scope, each.to) });
    else if (each.kind === "element")
      new Moved(scope, id, { fromPath: each.fromPath, keys: each.keys, to: constructs.get(each.id)! });
    else if (each.key === undefined)
      new Removed(scope, id, { fromPath: each.element.path, type: typeOf(each.element) });
    else new Removed(scope, id, { from: instanceAddress(scope, each.element, each.key) });
  });
}

function create(scope: Construct, { path, isModule, computed, instances }: Element): Construct {
  const ids = path.split("/");
  const [id, parent] = [ids.pop()!, ids.length > 0 ? group(scope, ids.join("/")) : scope];
  const element = isModule ? localModule(parent, id, "./modules/one") : resource(parent, id, "terraform_data");
  const keys = [...instances.keys()];
  if (typeof keys[0] === "number") element.addOverride("count", computed ? `\${abs(${keys.length})}` : keys.length);
  if (typeof keys[0] === "string") {
    const list = `[${keys.map((key) => literal(key!)).join(", ")}]`;
    element.addOverride("for_each", libOf(scope).Token.asString(`\${toset(${computed ? `concat(${list})` : list})}`));
  }
  return element;
}

/** A history in words, for the message of a failed test. */
export function describeHistory(versions: readonly Version[]): string {
  const element = ({ path, isModule, computed, instances }: Element) =>
    `${isModule ? "module " : ""}${path}${JSON.stringify([...instances.keys()])}${computed ? " computed" : ""}`;
  return versions.map(({ elements }) => elements.map(element).join(", ")).join(" => ");
}
