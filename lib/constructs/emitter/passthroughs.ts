import type { Address } from "../../model/address";
import type { Block, Configuration } from "../../model/configuration";
import type { Diagnostic } from "../../model/diagnostics";
import { isObject, objectsIn } from "../../model/json";
import { unwrapReference } from "../../model/statements";
import type { Passthrough } from "../declarations";
import { displayPath } from "../../history/json-file";
import type { Draft } from "./draft";
import type { ProviderHolder } from "./provider-moves";
import { isSameSource, localNameOf, providerSource, rootNameOf } from "./provider-names";

/** Adds `providers` entries to a call that stays. What is missing inside its modules is the user's to add. */
export function passThrough(draft: Draft, holder: ProviderHolder): void {
  const { module, declaration } = holder;
  const { outermost } = module;
  const edits: string[] = [];
  for (const passthrough of declaration.providers) {
    const name = traceToRoot(draft, holder, passthrough, edits);
    const rootName = rootNameOf(passthrough.provider);
    const added = (draft.edits.getOrInsertComputed(outermost.block, () => ({})).providers ??= {});
    const passed = (added[name] ??= passedAs(draft.configuration.tryFindBlock(outermost), name) ?? rootName);
    if (passed !== rootName) draft.report(providerConflict(declaration.origin, outermost, name, passed));
  }
  if (edits.length === 0) return;
  draft.report({
    code: "module-edit-needed",
    path: declaration.origin,
    address: module.text,
    message: "The root's provider cannot reach this module until a module that stays is edited.",
    fix: [...new Set(edits)].join("\n"),
  });
}

export function providerConflict(origin: string, module: Address, name: string, passed: string): Diagnostic {
  return {
    code: "provider-conflict",
    path: origin,
    address: module.text,
    message: `The module gets ${passed} as its ${name} already, and this passes another configuration.`,
    fix: "Pass one provider for each name. Use { provider, moduleAlias } for a block that had an alias.",
  };
}

function passedAs(call: Block | undefined, name: string): string | undefined {
  const providers = call?.body.providers;
  return isObject(providers) && Object.hasOwn(providers, name) ? unwrapReference(providers[name]) : undefined;
}

/** Walks from the module that held the block outwards, and returns the name that the outermost module has to be given. */
function traceToRoot(
  { configuration }: Draft,
  holder: ProviderHolder,
  passthrough: Passthrough,
  edits: string[],
): string {
  const { provider, innerName } = passthrough;
  const source = providerSource(configuration, provider.terraformResourceType);
  let name = innerName;
  for (const step of holder.module.steps.toReversed()) {
    const call = configuration.tryFindBlock(step);
    if (call?.module) edits.push(...editsInside(call.module, name, source));
    if (!step.parent) break;
    const passed = passedAs(call, name);
    if (passed !== undefined) {
      name = passed;
      continue;
    }
    // An alias keeps the caller's own resources on the provider that they have.
    const outerName = rootNameOf(provider);
    const caller = configuration.tryFindBlock(step.parent)?.module;
    const where = caller ? displayPath(caller.location) : `the source of ${step.parent.text}`;
    const entry = `  providers = { ${name} = ${outerName} }`;
    if (call) edits.push(`In ${where}, add to module "${step.name}":\n${entry}`);
    else if (caller) {
      const stub = `./${step.name}-stub`;
      const call = [`module "${step.name}" {`, `  source    = "${stub}"`, "  count     = 0", entry, "}"];
      edits.push(
        `In ${where}, add:\n${call.join("\n")}`,
        `Create ${where}${stub.slice(1)}/main.tf with:\n${requirement(name, source)}`,
      );
    } else if (provider.alias !== undefined) {
      edits.push(
        `In ${where}, which cannot be read at synth, module "${step.name}" needs:\n${entry}\nThen pass the provider on the outer call yourself.`,
      );
    }
    if (caller && provider.alias !== undefined) edits.push(`In ${where}, declare:\n${requirement(outerName, source)}`);
    name = outerName;
  }
  return name;
}

function editsInside(module: Configuration, name: string, source: string): string[] {
  const [localName, alias] = [localNameOf(name), name.split(".")[1]];
  const where = displayPath(module.location);
  const blocks = module.files
    .flatMap((file) => objectsIn(file.provider))
    .flatMap((named) => objectsIn(named[localName]));
  const edits: string[] = [];
  // Terraform takes a block without settings for a request to be passed one.
  if (
    blocks.some((block) => block.alias === alias && Object.keys(block).some((key) => !["alias", "//"].includes(key)))
  ) {
    edits.push(`In ${where}, delete the block provider "${localName}"${alias ? ` with alias = "${alias}"` : ""}.`);
  }
  if (!isSameSource(providerSource(module, localName), source)) {
    edits.push(`In ${where}, declare:\n${requirement(name, source)}`);
  }
  return edits;
}

function requirement(name: string, source: string): string {
  const aliases = name.includes(".") ? `, configuration_aliases = [${name}]` : "";
  return `terraform {\n  required_providers {\n    ${localNameOf(name)} = { source = "${source}"${aliases} }\n  }\n}`;
}
