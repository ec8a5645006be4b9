import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { isApp, isStack, type Stack, stacksBelow, synthesizeAlone } from "../constructs/framework";
import { StackMigrations } from "../constructs/stack-migrations";
import { tryHistoryOf } from "../constructs/track-migrations";
import type { StackModel } from "../history/comparison";
import { NOTHING_RECORDED } from "../history/replay";
import { Configuration } from "../model/configuration";
import { isObject, objectsIn } from "../model/json";
import { isMarker } from "../model/transfers";
import { withAspectsOnce } from "./aspects";

const TOP_LEVEL_KEYS = [
  "//",
  "terraform",
  "provider",
  "resource",
  "module",
  "data",
  "variable",
  "locals",
  "output",
  "moved",
  "removed",
  "import",
  "check",
  "ephemeral",
];

/** Reads an app, a stack, or a stack's JSON as text or parsed. The result is by stack. */
export function modelsOf(value: unknown, role: string): Map<string, StackModel> {
  if (isApp(value)) {
    const stacks = stacksBelow(value);
    for (const stack of stacks) stack.prepareStack();
    return new Map(stacks.map((stack) => [stack.node.id, modelOfStack(stack)]));
  }
  if (isStack(value)) return new Map([[value.node.id, modelOfStack(value)]]);
  const model = modelOfJson(value, role);
  return new Map([[model.configuration.location, model]]);
}

function modelOfJson(value: unknown, role: string): StackModel {
  const json = typeof value === "string" ? tryParse(value) : value;
  // Anything else would read as an empty stack, which loses nothing.
  if (
    !isObject(json) ||
    json.constructor.name !== "Object" ||
    !Object.keys(json).every((key) => TOP_LEVEL_KEYS.includes(key))
  ) {
    throw new TypeError(
      `toMigrateSafelyFrom: ${role} is neither a stack nor synthesized JSON. Pass a TerraformStack, or the result of Testing.synth.`,
    );
  }
  const configuration = new Configuration([json], tryNameOf(json) ?? "stack");
  for (const [block, { address }] of configuration.blocks) {
    if (isMarker(address)) configuration.blocks.delete(block);
  }
  return { configuration, statements: configuration.statements, abandoned: [], destroyed: [] };
}

export function tryNameOf(value: unknown): string | undefined {
  if (isStack(value)) return value.node.id;
  const json = typeof value === "string" ? tryParse(value) : value;
  const name = isObject(json) ? objectsIn(objectsIn(json["//"])[0]?.metadata)[0]?.stackName : undefined;
  return typeof name === "string" ? name : undefined;
}

function tryParse(text: string): unknown {
  try {
    return JSON.parse(text.trim());
  } catch {
    return undefined;
  }
}

function modelOfStack(stack: Stack): StackModel {
  const migrations = StackMigrations.of(stack);
  const { tracker } = migrations;
  using outdir = fs.mkdtempDisposableSync(path.join(os.tmpdir(), "cdktf-migrate-"));
  let model: StackModel | undefined;
  try {
    const recorded = tryHistoryOf(stack)?.recorded(stack.node.id) ?? NOTHING_RECORDED;
    migrations.tracker = {
      recorded,
      getMarkerSettings: () => ({ isEnabled: false }),
      onSynthesized: (emission) => (model = emission.model),
    };
    withAspectsOnce(stack, () => synthesizeAlone(stack, outdir.path));
  } finally {
    migrations.tracker = tracker;
  }
  return model as StackModel;
}
