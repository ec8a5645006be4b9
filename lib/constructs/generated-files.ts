import fs from "node:fs";
import path from "node:path";

/** The folder, in a stack's working directory, that this package owns. */
export const GENERATED_FOLDER = "cdktf-migrate";

/** What to write, or to copy, by path relative to the stack's working directory. */
export type GeneratedFiles = Map<string, { readonly json: object } | { readonly copyOf: string }>;

export function writeGeneratedFiles(directory: string, files: GeneratedFiles): void {
  fs.rmSync(path.join(directory, GENERATED_FOLDER), { recursive: true, force: true });
  for (const [name, content] of files) {
    const file = path.join(directory, name);
    fs.mkdirSync(path.dirname(file), { recursive: true });
    if ("json" in content) fs.writeFileSync(file, `${JSON.stringify(content.json, null, 2)}\n`);
    else fs.copyFileSync(content.copyOf, file);
  }
}
