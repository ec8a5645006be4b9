import fs from "node:fs";
import path from "node:path";
import { JsonFile } from "../../history/json-file";
import { isBackendFile, textOf } from "../../terraform/settings";

/** It lies beside `cdktf.json`, since each environment may have a migrations directory of its own. */
export const STATES_FILE = "cdktf-migrate.states.json";
export const STATES_FORMAT = "cdktf-migrate states";
const VERSION = 1;
const MEMBERS = ["stack", "name", "backendConfig", "varFile", "env", "emptyWorkspaces", "deleted"];

/** One way to set up a stack's backend, and so one set of workspaces. */
export interface ListedState {
  readonly stack: string;
  readonly name: string;
  readonly backendConfig: readonly string[];
  readonly varFile: readonly string[];
  /** For the app and for Terraform. */
  readonly env: Readonly<Record<string, string>>;
  /** Workspaces that are known to hold nothing. */
  readonly emptyWorkspaces: readonly string[];
  /** The stack is gone, and so is its backend. */
  readonly deleted: boolean;
  /** Refuses the file at this entry's line. */
  readonly fail: (message: string, fix: string) => never;
}

export function readStatesFile(projectDirectory: string): ListedState[] {
  const name = path.join(projectDirectory, STATES_FILE);
  if (!fs.existsSync(name)) return [];
  const file: JsonFile = new JsonFile(name);
  if (file.root.format !== STATES_FORMAT)
    file.fail(["format"], `It does not say "format": "${STATES_FORMAT}".`, "Add that member.");
  file.expectFormat(STATES_FORMAT, VERSION);

  const seen = new Set<string>();
  return file.list(file.root.states, ["states"]).map((value, index): ListedState => {
    const at = (...members: string[]): (string | number)[] => ["states", index, ...members];
    const entry = file.object(value, at());
    // A misspelt member would quietly select another state.
    const unknown = Object.keys(entry).find((member) => member !== "//" && !MEMBERS.includes(member));
    if (unknown !== undefined)
      file.fail(at(unknown), `There is no member "${unknown}".`, `Use one of: ${MEMBERS.join(", ")}.`);

    const required = (member: string): string =>
      textOf(entry[member]) ?? file.fail(at(member), `This entry has no "${member}".`, "Give it one, as a string.");
    const [stack, name] = [required("stack"), required("name")];
    if (seen.size === seen.add(JSON.stringify([stack, name])).size)
      file.fail(at("name"), `The stack "${stack}" has two states named "${name}".`, "Give each a name of its own.");
    const { deleted = false } = entry;
    if (typeof deleted !== "boolean")
      file.fail(at("deleted"), "deleted is not true or false.", "Leave out the quotes.");
    const strings = (member: string): string[] => file.strings(entry[member] ?? [], at(member));
    const existing = (member: string, relative: string): string => {
      const absolute = path.resolve(projectDirectory, relative);
      if (fs.statSync(absolute, { throwIfNoEntry: false })?.isFile()) return absolute;
      return file.fail(at(member), `There is no file ${relative}.`, "Give its path from the directory of cdktf.json.");
    };
    const env = Object.entries(file.object(entry.env ?? {}, at("env")))
      .map(([variable, text]) => [variable, file.string(text, at("env", variable))] as const)
      .sort();
    return {
      stack,
      name,
      backendConfig: strings("backendConfig").map((item) =>
        isBackendFile(item) ? existing("backendConfig", item) : item,
      ),
      varFile: strings("varFile").map((item) => existing("varFile", item)),
      env: Object.fromEntries(env),
      emptyWorkspaces: strings("emptyWorkspaces"),
      deleted,
      fail: (message, fix) => file.fail(at(), message, fix),
    };
  });
}
