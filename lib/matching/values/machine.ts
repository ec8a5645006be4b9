import { quote } from "../../model/hcl/template";
import { holdsSecretText, isSecretName } from "./secrets";

/** Where the app was synthesized. */
export interface Environment {
  readonly variables: Readonly<Record<string, string | undefined>>;
  /** Absolute directories that differ between machines, such as the project's and the output's. */
  readonly directories: readonly string[];
}

/** Shorter values turn up in unrelated text by chance. */
const MIN_LENGTH = 6;
const MIN_SECRET_LENGTH = 4;
const SHELL_VARIABLE =
  /^(?:_|(?:OLD)?PWD|PATH|HOME|USER(?:NAME|PROFILE)?|LOGNAME|HOSTNAME|SHELL|LANG(?:UAGE)?|TZ|TE?MP(?:DIR)?|EDITOR|VISUAL|PAGER|DISPLAY|(?:COLOR)?TERM|INIT_CWD|NODE|CI|OS|SSH_AUTH_SOCK)$/i;
/** Families that tools fill for their own use. */
const TOOL_VARIABLE =
  /^(?:npm_(?:package|config|lifecycle|command|execpath|node)|corepack|nvm|jest|lc|xdg|term|vscode|debian|cdkt[fn])(?:_|$)/i;
/** People put values of their own under these prefixes too, so only the endings that describe a run are exempt. */
const RUN_VARIABLE =
  /^(?:github|runner|gitlab|ci|circle|buildkite|node|p?npm|yarn|terraform|tf(?!_var))(?:_\w+)?_(?:name(?:space)?|owner|actor|login|repository|reponame|username|slug|title|ref|branch|tag|sha|job|stage|workflow|action|source|type|env|environment|os|arch|version|workspace|home|dir|path|(?:server|api|graphql)_url)$/i;
/** What points a cloud's tools at a place. Code spells the same values out, whether or not a shell sets them. */
const CLOUD_VARIABLE =
  /^(?:aws|google|gcloud|gcp|cloudsdk|arm|azure)(?:_\w+)?_(?:region|zone|location|project|project_id|profile|environment)$/i;
const ASSET = /\bassets\/(?:[\w-]+\/[0-9A-F]{32}|[\w-]+_[0-9A-F]{8}\/[^/"\s]+)/g;
const DIRECTORY = "<directory>";

/** Keeps what belongs to one machine out of digests. */
export class Machine {
  private readonly directories: string[];
  private readonly secrets: string[] = [];
  /** Other variables' values with their names, longest first. */
  private readonly names: [value: string, name: string][];

  public constructor({ variables, directories }: Environment) {
    this.directories = directories
      .map((directory) => directory.replace(/[/\\]+$/, ""))
      .filter((directory) => directory.length > 2)
      .flatMap((directory) => [...spellings(directory), directory.replaceAll("\\", "/")])
      .sort((left, right) => right.length - left.length);
    const names = new Map<string, string>();
    for (const name of Object.keys(variables).sort()) {
      const value = variables[name] ?? "";
      if (!isUsers(name, value)) continue;
      for (const spelling of new Set(spellings(value).map((text) => this.normalize(text)))) {
        if (spelling === DIRECTORY) continue;
        if (isSecretName(name)) this.secrets.push(spelling);
        else if (!names.has(spelling)) names.set(spelling, name);
      }
    }
    this.names = [...names].sort(([left], [right]) => right.length - left.length);
  }

  /** Without directories, and without an asset's logical id and hash. */
  public normalize(text: string): string {
    if (!/[/\\]/.test(text)) return text;
    for (const directory of this.directories) text = text.replaceAll(directory, DIRECTORY);
    return text.replace(ASSET, "assets");
  }

  /** The text with each variable's name in place of its value, or nothing if that might not hide a secret. */
  public tryMask(normalized: string): string | undefined {
    if (this.secrets.some((value) => normalized.includes(value))) return undefined;
    let masked = normalized;
    for (const [value, name] of this.names) if (masked.includes(value)) masked = masked.replaceAll(value, `<${name}>`);
    // The part that is masked may be the word that marks the rest as secret.
    return masked !== normalized && (isSecretName(normalized) || holdsSecretText(normalized)) ? undefined : masked;
  }
}

/** Whether a shell or a tool sets the variable, and not the user. */
export function isAmbientVariable(name: string): boolean {
  return [SHELL_VARIABLE, TOOL_VARIABLE, RUN_VARIABLE].some((pattern) => pattern.test(name));
}

function isUsers(name: string, value: string): boolean {
  if (SHELL_VARIABLE.test(name) || /^(?:true|false)$/i.test(value)) return false;
  return isSecretName(name)
    ? value.length >= MIN_SECRET_LENGTH
    : value.length >= MIN_LENGTH && !isAmbientVariable(name) && !CLOUD_VARIABLE.test(name);
}

/** As it is, and as it stands between quotes in an expression. */
function spellings(text: string): string[] {
  return [text, quote(text).slice(1, -1), JSON.stringify(text).slice(1, -1)];
}
