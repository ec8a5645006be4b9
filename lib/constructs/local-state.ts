import fs from "node:fs";
import path from "node:path";
import type { Address } from "../model/address";
import { isObject, type JsonObject, objectsIn } from "../model/json";
import { objectsInState } from "../model/state";

/** One workspace of a local backend. */
export interface LocalState {
  readonly workspace: string;
  readonly file: string;
  /** Absent if the file is encrypted or damaged. */
  readonly objects: Address[] | undefined;
}

/** The settings of a stack's backend, if that is local. */
export function tryFindLocalBackend(rendered: JsonObject): { path?: string; workspace_dir?: string } | undefined {
  const { cloud, backend = { local: {} } } = objectsIn(rendered.terraform)[0] ?? {};
  return cloud ? undefined : objectsIn(objectsIn(backend)[0]?.local)[0];
}

/** Each workspace that has a state file, if the backend is local and so can be read without Terraform. */
export function tryListLocalStates(rendered: JsonObject, directory: string): LocalState[] | undefined {
  const local = tryFindLocalBackend(rendered);
  if (!local) return undefined;
  const workspaces = path.resolve(directory, local.workspace_dir ?? "terraform.tfstate.d");
  return [
    { workspace: "default", file: path.resolve(directory, local.path ?? "terraform.tfstate") },
    ...(fs.existsSync(workspaces) ? fs.readdirSync(workspaces) : []).map((workspace) => ({
      workspace,
      file: path.join(workspaces, workspace, "terraform.tfstate"),
    })),
  ].flatMap((state) => (fs.existsSync(state.file) ? { ...state, objects: tryReadState(state.file) } : []));
}

/** The objects in each workspace of a stack, if its backend is local and every state can be read. */
export function tryReadLocalStates(rendered: JsonObject, directory: string): Address[][] | undefined {
  const states = tryListLocalStates(rendered, directory)?.map(({ objects }) => objects);
  return states?.every((state) => state !== undefined) ? states : undefined;
}

/** The objects that a workspace had before its last change, which Terraform keeps in a backup file. */
export function tryReadPreviousState({ file }: LocalState): Address[] | undefined {
  return tryReadState(`${file}.backup`);
}

function tryReadState(file: string): Address[] | undefined {
  try {
    const state: unknown = JSON.parse(fs.readFileSync(file, "utf8"));
    // Encrypted state is JSON too, but lists no resources.
    return isObject(state) && Array.isArray(state.resources) ? objectsInState(state) : undefined;
  } catch {
    return undefined;
  }
}
