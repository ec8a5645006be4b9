import type { InstanceKey } from "../model/address";
import { isObject } from "../model/json";
import type { ImportId } from "./declarations";
import { isCollectionToken, isResolvable } from "./framework";
import type { PropsReader } from "./props-reader";

/** Ids by `for_each` key, or by `count` index. */
export type IdsByKey = Readonly<Record<string, string>> | readonly string[];

/** Give exactly one of `id`, `ids` and `idByWorkspace`. Ids may hold tokens; all else in them is literal. */
export interface ImportIdProps {
  /**
   * The provider's import id for the object.
   * @default - `ids` or `idByWorkspace` is given
   */
  readonly id?: string;
  /**
   * An id for each instance to import: a record for `for_each`, a list for `count`.
   * @default - `id` or `idByWorkspace` is given
   */
  readonly ids?: IdsByKey;
  /**
   * The id, or ids, in each Terraform workspace.
   * @default - `id` or `ids` is given
   */
  readonly idByWorkspace?: Readonly<Record<string, string | IdsByKey>>;
  /**
   * Lets the plan replace the imported object, where the code differs from it in an attribute that forces that.
   * @default false - the resource gets `prevent_destroy`, so such a plan fails
   */
  readonly allowReplace?: boolean;
}

export const IMPORT_ID_PROPS = ["id", "ids", "idByWorkspace", "allowReplace"] satisfies (keyof ImportIdProps)[];

export const EMPTY_ID_FIX =
  "Give the id of the existing object. Where there is none to import, do not create this construct.";

export function readImportIds(reader: PropsReader, { id, ids, idByWorkspace }: ImportIdProps): ImportId[] {
  const empty = (prop: string): never => reader.fail(`${prop} is empty or undefined.`, EMPTY_ID_FIX, "empty-import-id");

  const one = (prop: string, value: unknown, workspace?: string, key?: InstanceKey): ImportId => {
    const text = isResolvable(value) ? value.toString() : (value ?? "");
    if (typeof text !== "string") reader.fail(`${prop} is not a string.`, "Give the id as text.");
    return text.trim() === "" ? empty(prop) : { workspace, key, id: text };
  };

  const many = (prop: string, value: unknown, workspace?: string): ImportId[] => {
    if (isCollectionToken(value)) return [{ workspace, collection: value as object }];
    if (!Array.isArray(value) && !isObject(value))
      reader.fail(`${prop} is neither a record nor a list.`, "For one id, use id.");
    const entries: [InstanceKey, unknown][] = Array.isArray(value) ? [...value.entries()] : Object.entries(value);
    if (entries.length === 0) empty(prop);
    return entries.map(([key, each]) => one(`${prop}[${JSON.stringify(key)}]`, each, workspace, reader.key(prop, key)));
  };

  if ([id, ids, idByWorkspace].filter((given) => given !== undefined).length > 1) {
    reader.fail("It has more than one of id, ids and idByWorkspace.", "Keep one of them.");
  }
  if (ids !== undefined) return many("ids", ids);
  if (idByWorkspace === undefined) return [one("id", id)];
  if (!isObject(idByWorkspace) || isCollectionToken(idByWorkspace)) {
    reader.fail("idByWorkspace is not a literal record.", 'Write idByWorkspace: { prod: "ID" }.');
  }
  if (Object.keys(idByWorkspace).length === 0) empty("idByWorkspace");
  return Object.entries(idByWorkspace).flatMap(([workspace, value]: [string, unknown]) => {
    const prop = `idByWorkspace[${JSON.stringify(reader.key("idByWorkspace", workspace))}]`;
    const single = typeof value !== "object" || value === null || isResolvable(value);
    return single ? [one(prop, value, workspace)] : many(prop, value, workspace);
  });
}
