import { randomUUID } from "node:crypto";
import type { Address, InstanceKey } from "../model/address";
import type { JsonObject } from "../model/json";
import { objectsInState } from "../model/state";
import { mayBeRounded, parseExact, stringifyExact } from "./exact-json";
import { checkDepth, tryParseObject, unreadable } from "./json-text";

/** Version 4 of Terraform's state. At each level, fields that are not listed are kept. */
export interface StateFile extends JsonObject {
  terraform_version?: string;
  serial: number;
  lineage: string;
  outputs: JsonObject;
  resources: StateResource[];
}

export interface StateResource extends JsonObject {
  /** The module instance; absent in the root module. */
  module?: string;
  mode: "managed" | "data";
  type: string;
  name: string;
  /** See `tryParseProviderAddress`. OpenTofu puts it on each instance instead where a provider is repeated. */
  provider?: string;
  instances: StateInstance[];
}

export interface StateInstance extends JsonObject {
  index_key?: InstanceKey;
  deposed?: string;
  provider?: string;
  schema_version: number;
  attributes?: JsonObject;
  sensitive_attributes?: unknown[];
  dependencies?: string[];
}

/** A state as it was pulled or edited. Printing or serializing one shows nothing of it. */
export class State {
  readonly #text: string;
  readonly #file: StateFile;
  #mayBeRounded?: boolean;

  private constructor(text: string, file: StateFile) {
    this.#text = text;
    this.#file = file;
  }

  /** Reads the output of `state pull`, which is empty before the first apply. */
  public static parse(text: string): State {
    const json = text.trim() === "" ? undefined : requireState(tryParseObject(text));
    if (!json?.lineage && !json?.resources.length) {
      return new State("", { version: 4, serial: 0, lineage: randomUUID(), outputs: {}, resources: [] });
    }
    checkDepth("The state", json);
    return new State(text, json);
  }

  public static from(file: StateFile): State {
    return State.parse(stringifyExact(file));
  }

  /** Whether the backend has a state at all. If not, `file` is an empty one with a new lineage. */
  public get exists(): boolean {
    return this.#text !== "";
  }

  public get text(): string {
    return this.#text;
  }

  /** For reading only: numbers are rounded to JavaScript's. */
  public get file(): Readonly<StateFile> {
    return this.#file;
  }

  /** Whether `file` may hold a number that is not exactly the one in the text. */
  public get mayBeRounded(): boolean {
    return (this.#mayBeRounded ??= mayBeRounded(this.#text));
  }

  /** For reading only, with numbers as in {@link exactCopy}. */
  public exactFile(): Readonly<StateFile> {
    return this.mayBeRounded ? this.exactCopy() : this.#file;
  }

  /** The managed resource instances. */
  public objects(): Address[] {
    return objectsInState(this.#file);
  }

  /** A copy to edit. A number that JavaScript would round is a `LosslessNumber` in it, which `isObject` accepts. */
  public exactCopy(): StateFile {
    if (!this.exists) return structuredClone(this.#file);
    return requireState((this.mayBeRounded ? parseExact(this.#text) : JSON.parse(this.#text)) as JsonObject);
  }
}

function requireState(json: JsonObject | undefined): StateFile {
  if (json && "encrypted_data" in json) throw unreadable("The state is encrypted, and the configuration has no key.");
  if (json?.version !== 4 || typeof json.serial !== "number") throw unreadable("The state is not in format version 4.");
  json.resources ??= [];
  json.outputs ??= {};
  return json as StateFile;
}
