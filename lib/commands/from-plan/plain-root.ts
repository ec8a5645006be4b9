import fs from "node:fs";
import path from "node:path";
import { AddressDraft, Basis } from "../../constructs/emitter/draft";
import { renderStatements } from "../../constructs/emitter/render";
import { settle, type Settlement } from "../../constructs/emitter/settle";
import { displayPath, writeAtomically } from "../../history/json-file";
import type { MigrationStatement } from "../../history/migration";
import { type Recorded, replay } from "../../history/replay";
import type { Written } from "../generate/dialogue";
import type { GenerateResult } from "../generate/types";
import type { Root } from "../roots";
import type { SynthesizedStack } from "../synthesis";

const MOVES_FILE = "cdktf-migrate.tf";
const HEADER =
  '# "cdktf-migrate generate --from-plan" adds to this file, and changes nothing that is in it.\n' +
  "# A block can go once every state has applied it.";

/** A plain root module is a stack that declares no migration. */
export function asStack({ name, directory, model }: Root): SynthesizedStack {
  const { configuration } = model();
  return {
    name,
    directory,
    homeDirectory: directory,
    configuration,
    outline: new AddressDraft(configuration),
    environment: { variables: {}, directories: [] },
    dependencies: [],
  };
}

/**
 * With no migration to record it, an accepted destruction is a `removed` block. An instance gets none: its key may be
 * in use in another state, whose plan the block would fail.
 */
export function settlePlain({ configuration }: SynthesizedStack, recorded: Recorded): Settlement {
  const outline = new AddressDraft(configuration);
  outline.removals = recorded.destroyed
    .filter(({ from }) => !from.hasKeys && configuration.declaresBlock(from) === "no")
    .map(({ from, origin }) => ({ from, origin, destroy: true, basis: Basis.named }));
  return settle(configuration, outline, recorded);
}

/** Appends each root's blocks to its own file. */
export function appendBlocks(
  roots: readonly Root[],
  statements: readonly MigrationStatement[],
  dryRun: boolean,
): Written & Pick<GenerateResult, "rootFiles"> {
  const recordedByRoot = replay([{ name: MOVES_FILE, statements }]);
  const rootFiles = roots.flatMap((root) => {
    const recorded = recordedByRoot.get(root.name);
    const blocks = recorded ? renderStatements(settlePlain(asStack(root), recorded)).join("") : "";
    if (blocks === "") return [];
    const file = path.join(root.directory, MOVES_FILE);
    const earlier = (fs.existsSync(file) && fs.readFileSync(file, "utf8").trimEnd()) || HEADER;
    const added = `${blocks}\n`.replaceAll("\n", earlier.includes("\r\n") ? "\r\n" : "\n");
    if (!dryRun) writeAtomically(file, earlier + added);
    return displayPath(file);
  });
  return rootFiles.length > 0 ? { migration: rootFiles[0], rootFiles, snapshots: [] } : { snapshots: [] };
}
