// `cloud {}` and `backend "remote"` name workspaces alike, and `init` creates one that is missing.
import path from "node:path";
import { type JsonObject, objectsIn } from "../model/json";
import { type Context, run } from "./binary";
import { tolerate } from "./errors";
import { DATA_DIRECTORY, withPrivateDirectory, writePrivateFile } from "./files";
import { type Backend, textOf } from "./settings";
import { listWorkspaces, missingWorkspace } from "./workspaces";

export function isHcp({ type }: Backend): boolean {
  return type === "cloud" || type === "remote";
}

/** What Terraform calls the only workspace, where the backend names one. */
export function onlyWorkspace(backend: Backend): string | undefined {
  const name = isHcp(backend) ? textOf(workspacesOf(backend).name) : undefined;
  return name !== undefined && backend.type === "remote" ? "default" : name;
}

/**
 * Throws if the organization lacks the context's workspace. Only a `remote` backend with a prefix lists names without
 * creating one, and it does so with whatever credentials Terraform has.
 */
export async function requireHcpWorkspace(context: Context, backend: Backend): Promise<void> {
  const name = nameInHcp(context, backend);
  // A name of one letter has no prefix.
  if (name.length < 2) return;
  const prefix = name.slice(0, -1);
  const endings = await withRemoteBackend({ ...context, workspace: undefined }, backend, { prefix }, async (remote) => {
    // This records the backend even when it finds no workspace to select.
    const failure = await init(remote).catch((error: unknown) => error);
    return listWorkspaces(remote).catch((error: unknown) => Promise.reject((failure ?? error) as Error));
  });
  if (!endings.includes(name.slice(-1))) throw missingWorkspace(name);
}

/** `cloud` stores no state that the providers cannot decode. `remote` reaches the same workspace, and does. */
export function pushThroughRemoteBackend(context: Context, backend: Backend, text: string): Promise<void> {
  const workspaces = { name: nameInHcp(context, backend) };
  return withRemoteBackend({ ...context, workspace: "default" }, backend, workspaces, async (remote) => {
    await init(remote);
    await run(remote, "state push", ["-"], text);
  });
}

function workspacesOf({ config }: Backend): JsonObject {
  return objectsIn(config.workspaces)[0] ?? {};
}

function nameInHcp({ workspace = "" }: Context, backend: Backend): string {
  const { name, prefix } = workspacesOf(backend);
  const start = textOf(prefix) ?? "";
  return textOf(name) ?? (workspace.startsWith(start) ? workspace : start + workspace);
}

function withRemoteBackend<T>(
  context: Context,
  { config }: Backend,
  workspaces: JsonObject,
  use: (remote: Context) => Promise<T>,
): Promise<T> {
  const remote = {
    hostname: textOf(config.hostname) ?? context.env.TF_CLOUD_HOSTNAME,
    organization: textOf(config.organization) ?? context.env.TF_CLOUD_ORGANIZATION,
    token: textOf(config.token),
    workspaces,
  };
  const env = { ...context.env, TF_DATA_DIR: DATA_DIRECTORY, TF_CLI_ARGS_init: undefined };
  return withPrivateDirectory((directory) => {
    writePrivateFile(path.join(directory, "main.tf.json"), JSON.stringify({ terraform: { backend: { remote } } }));
    return use({ ...context, directory, env, varFiles: [] });
  });
}

// The empty plugin directory keeps `init` from downloading the providers that the state names.
async function init(remote: Context): Promise<void> {
  await run(remote, "init", ["-input=false", `-plugin-dir=${remote.directory}`]).catch(
    tolerate("provider-unavailable"),
  );
}
