import path from "node:path";
import { stripVTControlCharacters } from "node:util";
import { type Context, run } from "./binary";
import { hasKind, TerraformError } from "./errors";
import { tryReadFile } from "./files";

export const DEFAULT_WORKSPACE = "default";

/** What `workspace select` last chose. */
export function readSelectedWorkspace(dataDirectory: string): string {
  return tryReadFile(path.join(dataDirectory, "environment"))?.trim() || DEFAULT_WORKSPACE;
}

export async function listWorkspaces(context: Context): Promise<string[]> {
  try {
    const output = stripVTControlCharacters(await run(context, "workspace list"));
    return output.match(/(?<=^[* ] )\S+$/gm) ?? [];
  } catch (error) {
    // Such as `http`, which holds one state.
    if (hasKind(error, "failed") && /workspaces not supported/.test(error.rawOutput)) return [DEFAULT_WORKSPACE];
    throw error;
  }
}

export function missingWorkspace(name: string, existing: readonly string[] = []): TerraformError {
  const choice =
    existing.length > 0 ? `Set TF_WORKSPACE to one of: ${existing.join(", ")}.` : "Check the name, or create it.";
  return new TerraformError("workspace-missing", `The backend has no workspace "${name}". ${choice}`);
}
