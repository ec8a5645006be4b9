import path from "node:path";
import type { Address } from "../../model/address";
import type { Configuration } from "../../model/configuration";
import type { JsonObject } from "../../model/json";
import { type ImportDeclaration, resolveReference } from "../declarations";
import { tryFindAssetOrigin } from "../framework";
import { GENERATED_FOLDER } from "../generated-files";
import { configurationFiles, isLocalSource } from "../local-modules";
import type { Draft } from "./draft";

const OVERRIDE_FILE = "cdktf_migrate_override.tf.json";

/** Gives each imported resource `prevent_destroy`, so that a plan fails rather than replace what it has just adopted. */
export function protectImports(draft: Draft, declarations: readonly ImportDeclaration[]): void {
  const overrides = new Map<string, Record<string, JsonObject>>();
  const copies = new Map<string, string | undefined>();
  for (const { to, allowReplace, origin } of declarations) {
    const target = resolveReference(to);
    if (allowReplace || draft.configuration.declaresBlock(target) === "no") continue;
    const { parent } = target;
    if (!parent) {
      draft.edits.getOrInsertComputed(target.block, () => ({})).preventDestroy = true;
      continue;
    }
    const directory = copies.getOrInsertComputed(parent.withoutKeys().text, () => tryFindWritableCopy(draft, parent));
    if (directory === undefined) reportUnprotected(draft, target, origin);
    else
      (overrides.getOrInsertComputed(directory, () => ({}))[target.type] ??= {})[target.name] = {
        lifecycle: { prevent_destroy: true },
      };
  }
  for (const [directory, resource] of overrides)
    draft.files.set(path.join(directory, OVERRIDE_FILE), { json: { resource } });
}

function sourcesOnTheWay(configuration: Configuration, module: Address): string[] {
  return module.steps.flatMap((step) => {
    const source = configuration.tryFindBlock(step)?.body.source;
    return typeof source === "string" ? [source] : [];
  });
}

/** A directory in the stack's output from which Terraform will read the module. The user's files are never changed. */
function tryFindWritableCopy(draft: Draft, module: Address): string | undefined {
  const { configuration, input } = draft;
  const [outerSource = "", ...innerSources] = sourcesOnTheWay(configuration, module);
  const outer = configuration.tryFindBlock(module.outermost)?.module;
  const inner = configuration.tryFindBlock(module)?.module;
  if (!outer || !inner || innerSources.some((source) => path.isAbsolute(source))) return undefined;
  const inAsset = path.join(outerSource, ...innerSources);
  if (outerSource.startsWith("./") && tryFindAssetOrigin(input.stack, inAsset)) return inAsset;

  const modules = new Set([outer]);
  for (const { blocks } of modules) for (const { module: child } of blocks.values()) if (child) modules.add(child);
  // A copy would change the value of `path.module`, and with it perhaps the plan.
  if ([...modules].some(({ files }) => JSON.stringify(files).includes("path.module"))) return undefined;
  let root = outer.location;
  while ([...modules].some(({ location }) => path.relative(root, location).startsWith(".."))) root = path.dirname(root);
  const copyOf = ({ location }: Configuration): string =>
    path.join(GENERATED_FOLDER, "modules", module.outermost.name, path.relative(root, location));
  for (const each of modules) {
    for (const name of configurationFiles(each.location)) {
      draft.files.set(path.join(copyOf(each), name), { copyOf: path.join(each.location, name) });
    }
  }
  draft.edits.getOrInsertComputed(module.outermost.block, () => ({})).source =
    `./${copyOf(outer).replaceAll(path.sep, "/")}`;
  return copyOf(inner);
}

function reportUnprotected(draft: Draft, target: Address, origin: string): void {
  const module = target.parent ?? target;
  // A local module that is not there yet may be put in place between synth and plan.
  const notThereYet =
    !draft.configuration.tryFindBlock(module)?.module &&
    sourcesOnTheWay(draft.configuration, module).every(isLocalSource);
  (notThereYet ? draft.warnings : draft.diagnostics).push({
    code: "import-unprotected",
    path: origin,
    address: target.text,
    message: `${target.text} cannot be given prevent_destroy, because its module cannot be copied at synth. A plan could replace the imported object.`,
    fix: 'Add allowReplace: true, and make sure before you apply that the plan says "will be imported" and not "must be replaced".',
  });
}
