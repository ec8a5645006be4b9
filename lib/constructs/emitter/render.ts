import { MODULE } from "../../model/address";
import { type JsonObject, objectsIn } from "../../model/json";
import type { Move } from "../../model/statements";
import { countOverrides } from "../framework";
import type { BlockEdit, EmitterInput } from "./draft";
import type { Emission } from "./emit";
import { jsonToHcl, toHcl, toJson } from "./expression";
import { addMarkersToJson, type MarkerBlocks, renderMarkersAsHcl } from "./markers";

function applyEdit(body: JsonObject, { preventDestroy, dependsOn, source, providers }: BlockEdit): void {
  if (dependsOn) body.depends_on = [...[body.depends_on ?? []].flat(), ...dependsOn];
  if (preventDestroy) body.lifecycle = { ...objectsIn(body.lifecycle)[0], prevent_destroy: true };
  if (providers) body.providers = { ...objectsIn(body.providers)[0], ...providers };
  if (source !== undefined) body.source = source;
}

/** A function for each block of the app that has to change, by the block's address. */
export function blockEdits({ draft: { edits } }: Emission): Map<string, (body: JsonObject) => void> {
  return new Map([...edits].map(([block, edit]) => [block, (body) => applyEdit(body, edit)]));
}

export function applyToJson(rendered: JsonObject, emission: Emission, markers: MarkerBlocks): JsonObject {
  for (const [block, edit] of emission.draft.edits) {
    const body = emission.draft.configuration.blocks.get(block)?.body;
    if (body) applyEdit(body, edit);
  }
  const added = {
    moved: emission.moves.map(({ from, to }) => ({ from: from.text, to: to.text })),
    removed: emission.removals.map(({ from, destroy }) => ({ from: from.text, lifecycle: { destroy } })),
    import: emission.imports.map(toJson),
  };
  const result = { ...rendered };
  for (const [kind, blocks] of Object.entries(added)) {
    if (blocks.length > 0) result[kind] = [...objectsIn(rendered[kind]), ...blocks];
  }
  if (emission.draft.stubs.size > 0)
    result[MODULE] = { ...objectsIn(rendered[MODULE])[0], ...Object.fromEntries(emission.draft.stubs) };
  return addMarkersToJson(result, markers);
}

/** The framework's own renderer drops `removed` and mangles escapes, so these blocks are appended as text. */
export function renderHcl(emission: Emission, markers: MarkerBlocks): string {
  const { imports, draft } = emission;
  const blocks = [
    ...[...draft.stubs].map(([name, { source, count, providers }]) =>
      block(`module "${name}"`, [
        `source = ${toHcl(source)}`,
        ...(count === undefined ? [] : [`count = ${count}`]),
        `providers = { ${Object.entries(providers)
          .map((entry) => entry.join(" = "))
          .join(", ")} }`,
      ]),
    ),
    ...renderMarkersAsHcl(markers),
    ...markers.moves.map(renderMove),
    ...renderOverrides(draft.input),
    ...renderStatements(emission),
    ...imports.map((each) =>
      block(
        "import",
        Object.entries(each).map(([name, value]) => `${name} = ${toHcl(value)}`),
      ),
    ),
  ];
  return blocks.length > 0 ? `${blocks.join("")}\n` : "";
}

/** The checks count on these blocks, and the framework leaves them out of HCL. */
function renderOverrides({ stack, rendered }: EmitterInput): string[] {
  const argument = ([name, value]: [string, unknown]): string => {
    if (name === "lifecycle") return `lifecycle { ${objectsIn(value).flatMap(Object.entries).map(argument).join("")} }`;
    return `${name} = ${["from", "to", "provider"].includes(name) ? String(value) : jsonToHcl(value)}`;
  };
  return ["moved", "removed", "import"].flatMap((kind) => {
    const all = objectsIn(rendered[kind]);
    return all.slice(all.length - countOverrides(stack, kind)).map((body) => {
      const lines = Object.entries(body).filter(([name]) => name !== "//");
      return block(kind, lines.map(argument));
    });
  });
}

/** The `moved` and `removed` blocks, each with the blank line before it. */
export function renderStatements({ moves, removals }: Pick<Emission, "moves" | "removals">): string[] {
  return [
    ...moves.map(renderMove),
    ...removals.map(({ from, destroy }) =>
      block("removed", [`from = ${from.text}`, "lifecycle {", `  destroy = ${destroy}`, "}"]),
    ),
  ];
}

function renderMove({ from, to }: Pick<Move, "from" | "to">): string {
  return block("moved", [`from = ${from.text}`, `to   = ${to.text}`]);
}

function block(header: string, lines: readonly string[]): string {
  return `\n\n${header} {\n  ${lines.join("\n  ")}\n}`;
}
