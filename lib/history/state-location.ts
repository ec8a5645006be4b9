import { hash } from "node:crypto";
import path from "node:path";
import type { Configuration } from "../model/configuration";
import { objectsIn } from "../model/json";
import { locationOf } from "../terraform/outside-settings";
import { backendIn } from "../terraform/settings";
import { normalizeText, WORD } from "./path-values/tokens";
import type { Environment } from "./subjects";

/** A URL or a connection string, of which only the host, the port and the path or database may reach a digest. */
const CONNECTION_SETTINGS = new Set(["address", "conn_str"]);
const CONNECTION_KEYWORD = /(\w+)\s*=\s*('(?:[^'\\]|\\.)*'|(?:[^\s\\]|\\.)*)/gs;
const LOCATING_KEYWORDS = new Set(["host", "hostaddr", "port", "dbname"]);
const DIGEST_LENGTH = 8;

/** A stack's code, as far as it decides where the state is. */
export interface StateOwner {
  readonly name: string;
  readonly configuration: Configuration;
  readonly environment: Environment;
}

/** Equal for equal locations, on every machine. */
export function digestStateLocation(owner: StateOwner): string {
  const settings = listLocationSettings(owner).map(([setting, text]) => [
    setting,
    splitLocation(setting, text).compared,
  ]);
  const text = JSON.stringify([backendIn(owner.configuration.files).type, settings.sort()]);
  return hash("sha256", text, "base64url").slice(0, DIGEST_LENGTH);
}

/**
 * Says why a renamed stack does not seem to read the state that it had, or returns nothing if it does.
 * @param recorded the digests in the snapshot of the previous name; an older snapshot has none
 */
export function tryExplainRelocation(
  owner: StateOwner,
  previousName: string,
  recorded: readonly string[] = [],
): string | undefined {
  if (recorded.length > 0 && !recorded.includes(digestStateLocation(owner)))
    return `the backend of ${owner.name} names a location that the snapshot does not record`;
  const [setting] =
    listLocationSettings(owner).find(([name, text]) => {
      const { compared, uncompared } = splitLocation(name, text);
      return containsNewName(recorded.length > 0 ? uncompared : `${compared} ${uncompared}`, owner.name, previousName);
    }) ?? [];
  return (
    setting &&
    `the backend setting "${setting}" of ${owner.name} contains the new name, and the snapshot does not record its previous value`
  );
}

/** `uncompared` may locate the state too, but may also hold a credential. User info and passwords are in neither part. */
function splitLocation(setting: string, text: string): { compared: string; uncompared: string } {
  if (!CONNECTION_SETTINGS.has(setting)) return { compared: text, uncompared: "" };
  const hasScheme = /^\w+:\/\//.test(text);
  if (setting === "conn_str" && !hasScheme) {
    const pairs = Array.from(text.matchAll(CONNECTION_KEYWORD), ([, keyword = "", value = ""]) => ({ keyword, value }));
    const locating = pairs.filter(({ keyword }) => LOCATING_KEYWORDS.has(keyword));
    return {
      compared: locating
        .map(({ keyword, value }) => `${keyword}=${value}`)
        .sort()
        .join(" "),
      uncompared: "",
    };
  }
  const url = URL.parse(hasScheme ? text : `http://${text}`);
  // A password with an unescaped slash ends in the path.
  if (!url || url.pathname.includes("@")) return { compared: "", uncompared: text.slice(text.indexOf("@") + 1) };
  const [pathname = "", ...parameters] = url.pathname.split(";");
  return { compared: url.host + pathname, uncompared: [...parameters, url.search].join(" ") };
}

/** Ignores letter case and separators. */
function containsNewName(text: string, name: string, previousName: string): boolean {
  const key = normalizeText(name);
  // The new name can be a part of the previous one, which an unchanged location still has.
  const rest =
    normalizeText(previousName).includes(key) && !name.includes(previousName)
      ? text.replaceAll(previousName, "/")
      : text;
  const words = (rest.match(WORD) ?? []).map((word) => word.toLowerCase());
  return (
    words.some((word, start) => {
      let joined = "";
      for (let end = start; end < words.length && joined.length < key.length; end++) joined += words[end];
      return joined === key || word.includes(key);
    }) || rest.includes(name)
  );
}

function listLocationSettings({ name, configuration, environment }: StateOwner): [setting: string, text: string][] {
  const backend = backendIn(configuration.files);
  if (backend.type !== "local") return locationOf(backend);
  // The frameworks always write a backend. An app that deletes the block supplies its own in another file.
  if (!configuration.files.some((file) => objectsIn(file.terraform).some((block) => block.backend))) return [];
  const [projectDirectory = "."] = environment.directories;
  return locationOf({
    ...backend,
    config: { ...backend.config, path: backend.config.path ?? "terraform.tfstate" },
  }).map(([setting, file]) => {
    // Terraform runs in the stack's output directory, which is named after the stack.
    const absolute = path.resolve(projectDirectory, "cdktf.out", "stacks", name, file);
    return [setting, path.relative(projectDirectory, absolute).replaceAll("\\", "/")];
  });
}
