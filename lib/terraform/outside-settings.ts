import { isObject } from "../model/json";
import { dataDirectoryOf } from "./files";
import { type Backend, readRecordedConfig } from "./settings";

/** For each backend, the settings without which it names no state. */
const REQUIRED: Readonly<Record<string, readonly string[]>> = {
  azurerm: ["storage_account_name", "container_name", "key"],
  cloud: ["organization", "workspaces"],
  consul: ["path"],
  cos: ["bucket"],
  gcs: ["bucket"],
  http: ["address"],
  kubernetes: ["secret_suffix"],
  oci: ["bucket", "namespace"],
  oss: ["bucket"],
  pg: ["conn_str"],
  remote: ["organization", "workspaces"],
  s3: ["bucket", "key"],
};
const LOCATING = new Set([
  ...Object.values(REQUIRED).flat(),
  ...["hostname", "prefix", "schema_name", "table_name", "workspace_dir", "workspace_key_prefix"],
]);

/** The text of each setting that says where state lies. It can be a secret. */
export function locationOf({ config }: Backend): [setting: string, text: string][] {
  return Object.entries(config).flatMap(([setting, value]) =>
    LOCATING.has(setting) ? textsIn(value).map((text): [string, string] => [setting, text]) : [],
  );
}

/** Where state lies, without the settings that can hold a password. */
export function describeLocation(backend: Backend): string {
  return locationOf(backend)
    .flatMap(([setting, text]) => (setting === "address" || setting === "conn_str" ? [] : `${setting}=${text}`))
    .join(" ");
}

/** Tells how the backend gets a setting that is not in the configuration, if there is a sign that it does. */
export function tryFindOutsideSetting(backend: Backend, home: string, env: NodeJS.ProcessEnv): string | undefined {
  const location = locationOf(backend);
  const missing = REQUIRED[backend.type]?.find((required) => !location.some(([setting]) => setting === required));
  if (missing !== undefined) return `its backend has no ${missing} in the code`;
  const [computed] = location.find(([, text]) => text.includes("${")) ?? [];
  if (computed !== undefined) return `its backend's ${computed} is an expression`;
  const variable = ["TF_CLI_ARGS", "TF_CLI_ARGS_init"].find((name) => env[name]?.includes("-backend-config"));
  if (variable !== undefined) return `${variable} holds -backend-config`;

  const config = readRecordedConfig(dataDirectoryOf(home, env), backend.type);
  const inCode = new Set(location.map(String));
  const [other] = locationOf({ ...backend, config }).find((entry) => !inCode.has(String(entry))) ?? [];
  return other === undefined ? undefined : `its last init used another ${other} than the code has`;
}

export function textsIn(value: unknown): string[] {
  if (typeof value === "string") return value === "" ? [] : [value];
  // `init` records a setting of several possible types, such as `tags`, together with its type.
  if (isObject(value) && "value" in value && "type" in value) return textsIn(value.value);
  return Array.isArray(value) || isObject(value) ? Object.values(value).flatMap(textsIn) : [];
}
