import fs from "node:fs";
import path from "node:path";
import { parseHcl } from "../model/hcl/parser";
import { HclSyntaxError } from "../model/hcl/scanner";
import { forEachLabel, type JsonObject, objectsIn } from "../model/json";
import { configurationFilesAmong } from "../model/tool";
import { tryReadFile } from "./files";
import { tryParseObject, unreadable } from "./json-text";
import { DEFAULT_WORKSPACE } from "./workspaces";

export interface Backend {
  /** Such as `local`, `s3` or `remote`; `cloud` for that block. */
  readonly type: string;
  readonly config: JsonObject;
}

/** What the `terraform` blocks of a root module say about state. */
export interface Settings {
  readonly backend: Backend;
  /** Whether OpenTofu would, or might, encrypt it. */
  readonly encrypted: boolean;
  /** Each `required_version`. */
  readonly requiredVersions: readonly unknown[];
}

/** Where a local backend keeps the default workspace's state, and the directories of the others. */
export interface LocalPaths {
  readonly state: string;
  readonly workspaces: string;
}

/** Terraform merges override files in the order of their names, so this one comes last. */
export const BACKEND_OVERRIDE = "~cdktf-migrate_override.tf.json";

export const STATE_FILE = "terraform.tfstate";
export const LOCAL_SETTINGS = ["path", "workspace_dir"];

/** It reads the files of both tools, since a program named `terraform` can be OpenTofu. */
export function readSettings(directory: string): Settings {
  const files = configurationFilesAmong(fs.readdirSync(directory, { withFileTypes: true }))
    .filter((name) => name !== BACKEND_OVERRIDE)
    .map((name) => tryReadBlocks(path.join(directory, name)));
  const encrypted = files.includes(undefined) || settingsIn(files).some(({ encryption }) => encryption);
  const requiredVersions = settingsIn(files).flatMap(({ required_version }) => required_version ?? []);
  return { backend: backendIn(files), encrypted, requiredVersions };
}

/** The backend that a root module's files name. */
export function backendIn(files: readonly (JsonObject | undefined)[]): Backend {
  let backend: Backend = { type: "local", config: {} };
  for (const block of settingsIn(files)) {
    forEachLabel(block.backend, (type, body) => (backend = { type, config: objectsIn(body)[0] ?? {} }));
    for (const config of objectsIn(block.cloud)) backend = { type: "cloud", config };
  }
  return backend;
}

function settingsIn(files: readonly (JsonObject | undefined)[]): JsonObject[] {
  return files.flatMap((file) => objectsIn(file?.terraform));
}

/** Whether a `-backend-config` argument names a file, and is no `key=value`. */
export function isBackendFile(entry: string): boolean {
  return path.isAbsolute(entry) || !entry.includes("=");
}

export function resolveBackendConfig(entries: readonly string[], directory: string): string[] {
  return entries.map((entry) => (isBackendFile(entry) ? path.resolve(directory, entry) : entry));
}

/** The settings in `-backend-config` arguments. */
export function readBackendConfig(entries: readonly string[]): JsonObject {
  return Object.assign({}, ...entries.map(tryReadEntry)) as JsonObject;
}

/** Terraform never sees the arguments for a local backend, so a mistake in one would quietly lead to another state. */
export function requireLocalSettings(entries: readonly string[]): void {
  for (const entry of entries) {
    const given = tryReadEntry(entry);
    if (given && Object.keys(given).every((name) => LOCAL_SETTINGS.includes(name))) continue;
    const what = isBackendFile(entry) ? `the settings in ${entry}` : "a --backend-config pair";
    throw unreadable(`A local backend cannot use ${what}. It takes only ${LOCAL_SETTINGS.join(" and ")}.`);
  }
}

function tryReadEntry(entry: string): JsonObject | undefined {
  const [, key = "", value] = /^(.*?)=(.*)$/s.exec(entry) ?? [];
  if (!isBackendFile(entry)) return { [key]: value };
  if (!fs.existsSync(entry)) throw unreadable(`There is no file ${entry} to read backend settings from.`);
  return tryReadBlocks(entry);
}

/** Where `init` records the backend with all its settings, those from `-backend-config` included. */
export function backendRecordIn(dataDirectory: string): string {
  return path.join(dataDirectory, "terraform.tfstate");
}

export function readRecordedConfig(dataDirectory: string, type: string): JsonObject {
  const [recorded] = objectsIn(tryParseObject(tryReadFile(backendRecordIn(dataDirectory)) ?? "")?.backend);
  return (recorded?.type === type && objectsIn(recorded.config)[0]) || {};
}

/** @param directory where Terraform would run */
export function localPathsOf({ config }: Backend, directory: string): LocalPaths {
  return {
    state: path.resolve(directory, textOf(config.path) ?? STATE_FILE),
    workspaces: path.resolve(directory, textOf(config.workspace_dir) ?? `${STATE_FILE}.d`),
  };
}

export function getLocalStatePath({ state, workspaces }: LocalPaths, workspace: string): string {
  return workspace === DEFAULT_WORKSPACE ? state : path.join(workspaces, workspace, STATE_FILE);
}

export function localBackendOverride(statePath: string, workspaceDirectory: string): string {
  return JSON.stringify({ terraform: { backend: { local: { path: statePath, workspace_dir: workspaceDirectory } } } });
}

export function textOf(value: unknown): string | undefined {
  return typeof value === "string" && value !== "" ? value : undefined;
}

// Terraform reports a broken file better than this could.
function tryReadBlocks(file: string): JsonObject | undefined {
  const text = tryReadFile(file) ?? "";
  try {
    return file.endsWith(".json") ? tryParseObject(text) : parseHcl(text);
  } catch (error) {
    if (error instanceof HclSyntaxError) return undefined;
    throw error;
  }
}
