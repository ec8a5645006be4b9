import type { Address, InstanceKey } from "../../model/address";
import { groupBy, uniqueBy } from "../../model/collections";
import { type Template, templateToJson, tryLiteral } from "../../model/hcl/template";
import { isObject } from "../../model/json";
import { targetNotDeclared } from "../../model/rules";
import type { ImportTarget } from "../../model/statements";
import { type ImportDeclaration, resolveReference } from "../declarations";
import { splitTokens } from "../framework";
import { EMPTY_ID_FIX } from "../import-ids";
import type { Draft } from "./draft";
import { Expression, templateOf, toHcl, type Value } from "./expression";

/** The arguments of an `import` block. */
export type ImportBlock = Readonly<Record<string, Value>>;

interface Entry extends ImportTarget {
  readonly declaration: ImportDeclaration;
  /** The id; or, if `computed`, an expression for a map or list of ids. */
  readonly id: Template;
  readonly computed?: boolean;
}

/** One block for each resource, however many instances and declarations it has: Terraform's time grows with blocks. */
export function draftImports(
  draft: Draft,
  declarations: readonly ImportDeclaration[],
): { blocks: ImportBlock[]; targets: ImportTarget[] } {
  const all = declarations.flatMap((declaration) => entriesOf(draft, declaration));
  const blocks: ImportBlock[] = [];
  const targets: ImportTarget[] = [];
  for (const group of groupBy(all, ({ to }) => to.withKey(undefined).text).values()) {
    checkWorkspaces(draft, group);
    const entries = uniqueBy(group, ({ to, workspace, id }) => JSON.stringify([to.key, workspace, templateToJson(id)]));
    for (const { to, origin, workspace, computed, id } of entries) {
      if (computed) draft.declared.push({ origin, to });
      if (!computed) targets.push({ to, origin, workspace, literalId: tryLiteral(id) });
      else if (draft.configuration.declaresWhole(to) === "no" || draft.configuration.declaresInstance(to) === "yes") {
        draft.report(targetNotDeclared(to.withKey("KEY"), origin, draft.configuration, "the import would fail", "ids"));
      }
    }
    const everyWorkspace = group.some(({ declaration, workspace }) => forgets(declaration) && workspace !== undefined);
    blocks.push(blockOf(group[0].to, entries, everyWorkspace));
  }
  return { blocks, targets };
}

function forgets({ from, forgottenElsewhere = false }: ImportDeclaration): boolean {
  return forgottenElsewhere || from !== undefined;
}

function entriesOf({ input: { tokens }, report }: Draft, declaration: ImportDeclaration): Entry[] {
  const { origin } = declaration;
  const to = resolveReference(declaration.to);
  const entries = declaration.ids.flatMap(({ workspace, ...given }): Entry[] => {
    const entry = (key: InstanceKey | undefined, id: Template): Entry => ({
      declaration,
      origin,
      workspace,
      to: to.withKey(key),
      id,
    });
    if (!given.collection) {
      const id = splitTokens(given.id).flatMap((part, index) =>
        index % 2 === 1 ? templateOf(tokens.get(part)) : [part],
      );
      return [
        entry(
          given.key ?? to.key,
          id.filter((part) => part !== ""),
        ),
      ];
    }
    const resolved = tokens.get(given.collection);
    if (Array.isArray(resolved)) return resolved.map((id, index) => entry(index, templateOf(id)));
    if (isObject(resolved)) return Object.entries(resolved).map(([key, id]) => entry(key, templateOf(id)));
    return [{ ...entry(undefined, templateOf(resolved)), computed: true }];
  });
  for (const empty of entries.length === 0 ? [{ to }] : entries.filter(({ id }) => tryLiteral(id)?.trim() === "")) {
    report({
      code: "empty-import-id",
      path: origin,
      address: empty.to.text,
      message: "Its id resolves to nothing.",
      fix: EMPTY_ID_FIX,
    });
  }
  return entries;
}

/** A re-import forgets in every workspace, so each one that can plan needs an id for all that is forgotten. */
function checkWorkspaces(draft: Draft, entries: readonly Entry[]): void {
  const workspaces = new Set(entries.flatMap(({ workspace }) => workspace ?? []));
  for (const instance of workspaces.size > 0 ? groupBy(entries, ({ to }) => to.text).values() : []) {
    const reimport = instance.find(({ declaration }) => forgets(declaration));
    const served = new Set(instance.map(({ workspace }) => workspace));
    const missing = served.has(undefined) ? undefined : [...workspaces].find((workspace) => !served.has(workspace));
    if (!reimport || missing === undefined) continue;
    draft.report({
      code: "empty-import-id",
      path: reimport.origin,
      address: reimport.to.text,
      message: `The workspace "${missing}" would forget it, but has no id to import it by.`,
      fix: "Give every workspace in idByWorkspace the same keys.",
    });
  }
}

function blockOf(first: Address, entries: readonly Entry[], everyWorkspace: boolean): ImportBlock {
  // OpenTofu plans a create for an id that turns out empty. With one argument, `coalesce` fails on that instead.
  const mayBeEmpty = entries.some(({ id }) => id.every((part) => typeof part !== "string"));
  const guarded = (id: Expression): Expression => (mayBeEmpty ? new Expression(`coalesce(${id.hcl})`) : id);
  const [only] = entries;
  if (only && entries.length === 1 && only.workspace === undefined && !only.computed) {
    return { to: Expression.reference(only.to.text), id: guarded(Expression.template(only.id)) };
  }

  const byWorkspace = groupBy(entries, ({ workspace }) => workspace);
  const always = byWorkspace.get(undefined);
  const lists = always ? [listOf(always)] : [];
  byWorkspace.delete(undefined);
  if (byWorkspace.size > 0) {
    const table = toHcl(
      Object.fromEntries([...byWorkspace].map(([workspace, own]) => [String(workspace), listOf(own)])),
    );
    const selected = everyWorkspace
      ? `(${table})[terraform.workspace]`
      : `flatten([for workspace, ids in ${table} : ids if workspace == terraform.workspace])`;
    lists.push(new Expression(selected));
  }
  const keyed = entries.some(({ to, computed }) => computed ?? to.key !== undefined);
  return {
    for_each: concatenate(lists),
    to: Expression.reference(first.withKey(undefined).text + (keyed ? "[each.value.key]" : "")),
    id: guarded(new Expression("each.value.id")),
  };
}

/** A list of objects keeps the type of each key, where a map would turn an index into text. */
function listOf(entries: readonly Entry[]): Value {
  const listed = entries
    .filter(({ computed }) => !computed)
    .map(({ to: { key }, id }): Value => ({ ...(key === undefined ? {} : { key }), id: Expression.template(id) }));
  const computed = entries
    .filter((entry) => entry.computed)
    .map(({ id }) => new Expression(`[for key, id in ${Expression.template(id).hcl} : { key = key, id = id }]`));
  return concatenate(listed.length > 0 ? [listed, ...computed] : computed);
}

function concatenate(lists: readonly Value[]): Value {
  return lists.length === 1 && lists[0] !== undefined
    ? lists[0]
    : new Expression(`concat(${lists.map(toHcl).join(", ")})`);
}
