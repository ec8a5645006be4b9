import fs from "node:fs";
import path from "node:path";
import { displayPath } from "../history/json-file";
import { MODULE } from "../model/address";
import { Configuration, type ModuleLoader } from "../model/configuration";
import { MigrationError } from "../model/diagnostics";
import { parseHcl } from "../model/hcl/parser";
import { HclSyntaxError } from "../model/hcl/scanner";
import { type JsonObject, objectsIn } from "../model/json";
import { configurationFilesAmong, isOpenTofu } from "../model/tool";

const TOFU_FILE = /\.tofu(\.json)?$/;
const MAX_FILE_BYTES = 64 * 1024 * 1024;

export function isLocalSource(source: string): boolean {
  return /^\.\.?[/\\]/.test(source) || path.isAbsolute(source);
}

export function configurationFiles(directory: string): string[] {
  return configurationFilesAmong(fs.readdirSync(directory, { withFileTypes: true }));
}

/** Reads modules on this disk, each once and only when asked. A module's location is its absolute directory. */
export class LocalModules {
  private readonly byDirectory = new Map<string, Configuration | undefined>();

  /** @param binary The program that will plan, as TERRAFORM_BINARY_NAME gives it. Only `.tofu` files make it matter. */
  public constructor(private readonly binary = process.env.TERRAFORM_BINARY_NAME) {}

  /** Serves the calls of a module that lies in `directory`. */
  public loaderIn(directory: string): ModuleLoader {
    return (source) => (isLocalSource(source) ? this.load(path.resolve(directory, source)) : undefined);
  }

  public load(directory: string): Configuration | undefined {
    return this.byDirectory.getOrInsertComputed(directory, () =>
      fs.statSync(directory, { throwIfNoEntry: false })?.isDirectory() ? this.read(directory) : undefined,
    );
  }

  private read(directory: string): Configuration {
    const from = (names: readonly string[]): Configuration => {
      const files = names.flatMap((name) => readFile(path.join(directory, name)));
      return new Configuration(files, directory, this.loaderIn(directory));
    };
    const names = configurationFiles(directory);
    const forTerraform = names.filter((name) => !TOFU_FILE.test(name));
    if (forTerraform.length === names.length) return from(names);
    // OpenTofu reads `a.tofu` in place of `a.tf`, and `a.tofu.json` in place of `a.tf.json`.
    const replaced = new Set(
      names.filter((name) => TOFU_FILE.test(name)).map((name) => name.replace(TOFU_FILE, ".tf$1")),
    );
    const forOpenTofu = names.filter((name) => !replaced.has(name));
    if (this.binary) return from(isOpenTofu(this.binary) ? forOpenTofu : forTerraform);

    const module = from(forOpenTofu);
    if (forTerraform.length === 0 || addressesIn(module) === addressesIn(from(forTerraform))) return module;
    throw new MigrationError([
      {
        code: "module-unreadable",
        path: displayPath(directory),
        message:
          "Its .tofu files may declare other addresses than its .tf files, and nothing says which tool will plan.",
        fix: "Set TERRAFORM_BINARY_NAME to tofu or terraform, wherever the app is synthesized.",
      },
    ]);
  }
}

/** What decides the addresses of a module's objects, as text to compare. */
function addressesIn({ files, blocks, statements }: Configuration): string {
  const mayHaveKeys = blocks.values().some(({ type, repetition }) => type === MODULE || repetition.kind !== "single");
  // Keys can come from locals, from defaults, and from the inputs of a call.
  const inputs = mayHaveKeys ? files.flatMap(({ locals, variable, module }) => [locals, variable, module]) : [];
  return [
    ...inputs
      .flatMap(objectsIn)
      .flatMap(Object.entries)
      .map((entry) => JSON.stringify(entry)),
    ...[...blocks].map(([id, { body }]) => JSON.stringify([id, body.count, body.for_each, body.source])),
    ...statements.moves.map(({ from, to }) => `${from.text} ${to.text}`),
    ...statements.removals.map(({ from, destroy }) => `${from.text} ${destroy}`),
  ]
    .sort()
    .join("\n");
}

function readFile(file: string): JsonObject[] {
  const unreadable = (where: string, reason: string): MigrationError =>
    new MigrationError([
      {
        code: "module-unreadable",
        path: displayPath(file) + where,
        message: `This file of a module cannot be read: ${reason}.`,
        fix: 'Correct it, and save it as UTF-8. "terraform validate" gives the details of a syntax error.',
      },
    ]);
  try {
    if (fs.statSync(file).size > MAX_FILE_BYTES) throw new Error("it is larger than 64 MiB");
    const text = new TextDecoder("utf-8", { fatal: true }).decode(fs.readFileSync(file));
    return objectsIn(file.endsWith(".json") ? JSON.parse(text) : parseHcl(text));
  } catch (error) {
    if (error instanceof HclSyntaxError) throw unreadable(`:${error.line}`, error.message);
    // The message of a JSON error quotes the file, which may hold a secret.
    throw unreadable("", error instanceof SyntaxError ? "it is not valid JSON" : (error as Error).message);
  }
}
