import fs from "node:fs";
import { createRequire } from "node:module";
import path from "node:path";
import type * as Jsonc from "jsonc-parser";
import { Address, AddressError } from "../model/address";
import { type DiagnosticCode, MigrationError } from "../model/diagnostics";
import { isObject, type JsonObject } from "../model/json";
import { replaceFile } from "../terraform/atomic-file";

// An ordinary synth reports no line, so it does not pay for loading the library that finds one.
const load = createRequire(__filename);

const MAX_BYTES = 256 * 1024 * 1024;
const UTF8 = new TextDecoder("utf-8", { fatal: true });
const RESTORE = "Restore it from version control.";

type JsonPath = readonly (string | number)[];

export function displayPath(file: string): string {
  return path.relative(process.cwd(), file) || ".";
}

export function writeAtomically(file: string, text: string): void {
  fs.mkdirSync(path.dirname(file), { recursive: true });
  replaceFile(file, text);
}

function countMembers(root: object): number {
  let count = 0;
  const pending = [root];
  for (let item = pending.pop(); item; item = pending.pop()) {
    const values: unknown[] = Array.isArray(item) ? item : Object.values(item);
    if (values !== item) count += values.length;
    for (const value of values) if (typeof value === "object" && value !== null) pending.push(value);
  }
  return count;
}

/** A JSON file that people commit and edit. Whatever is wrong with it is refused by name and line. */
export class JsonFile {
  public readonly root: JsonObject;
  private readonly text: string = "";

  public constructor(public readonly file: string) {
    const stats = fs.statSync(file, { throwIfNoEntry: false });
    if (!stats?.isFile()) {
      const what = !stats
        ? "missing, or a link to nothing"
        : stats.isDirectory()
          ? "a directory"
          : "not a regular file";
      this.refuse(0, `It is ${what}.`, "Move it out of the way, and restore the file from version control.");
    }
    if (stats.size > MAX_BYTES) this.refuse(0, "It is larger than 256 MiB.", RESTORE);
    const bytes = fs.readFileSync(file);
    try {
      this.text = UTF8.decode(bytes);
    } catch {
      this.refuse(
        0,
        "It is not UTF-8 text.",
        "Save it as UTF-8. Windows PowerShell writes UTF-16 unless told otherwise.",
      );
    }
    this.root = this.object(this.parse(), []);
    this.refuseRepeatedMembers();
  }

  /** Checks that the file is one of ours, of a version that this release reads. */
  public expectFormat(format: string, newestVersion: number): void {
    if (this.root.format !== format) {
      const fix =
        "Keep other JSON files out of this directory, or choose another one with trackMigrations(app, { directory }).";
      this.fail(["format"], `It does not say "format": "${format}".`, fix);
    }
    const { version } = this.root;
    if (!Number.isInteger(version) || Number(version) < 1) this.fail(["version"], "It has no format version.");
    if (Number(version) > newestVersion) {
      const message = `It has format version ${String(version)}, and this release of cdktf-migrate reads up to ${newestVersion}.`;
      this.fail(["version"], message, "Upgrade cdktf-migrate.", "file-too-new");
    }
  }

  public fail(at: JsonPath, message: string, fix = RESTORE, code?: DiagnosticCode): never {
    const { parseTree, findNodeAtLocation } = load("jsonc-parser") as typeof Jsonc;
    const tree = parseTree(this.text);
    const node = tree && (findNodeAtLocation(tree, [...at]) ?? findNodeAtLocation(tree, at.slice(0, -1)));
    return this.refuse(node?.offset ?? 0, message, fix, code);
  }

  public object(value: unknown, at: JsonPath): JsonObject {
    return isObject(value) ? value : this.expected(at, "an object");
  }

  public list(value: unknown, at: JsonPath): unknown[] {
    return Array.isArray(value) ? value : this.expected(at, "a list");
  }

  public string(value: unknown, at: JsonPath): string {
    return typeof value === "string" ? value : this.expected(at, "a string");
  }

  public strings(value: unknown, at: JsonPath): string[] {
    const list = this.list(value, at);
    return list.every((item) => typeof item === "string") ? list : this.expected(at, "a list of strings");
  }

  public address(value: unknown, at: JsonPath): Address {
    try {
      return Address.parse(this.string(value, at));
    } catch (error) {
      if (!(error instanceof AddressError)) throw error;
      return this.expected(at, `an address: ${error.message}`);
    }
  }

  private expected(at: JsonPath, what: string): never {
    return this.fail(at, `${at.length === 0 ? "The file" : at.join(".")} is not ${what}.`);
  }

  private parse(): unknown {
    try {
      return JSON.parse(this.text);
    } catch {
      const marker = /^(?:<{7}|={7}|>{7})/m.exec(this.text);
      if (marker)
        this.refuse(
          marker.index,
          "It has a git conflict marker.",
          "Keep the lines of both sides, and delete the markers.",
        );
      const errors: Jsonc.ParseError[] = [];
      const { visit, printParseErrorCode } = load("jsonc-parser") as typeof Jsonc;
      visit(
        this.text,
        { onError: (error, offset, length) => errors.push({ error, offset, length }) },
        { disallowComments: true },
      );
      const end = this.text.trimEnd().length;
      const [first] = errors;
      if (!first || (first.offset + first.length >= end && this.text[first.offset] !== "}"))
        this.refuse(end, end === 0 ? "It is empty." : "It is cut short.", RESTORE);
      return this.refuse(
        first.offset,
        `It is not valid JSON (${printParseErrorCode(first.error)}).`,
        "Correct it, or restore it from version control.",
      );
    }
  }

  /** `JSON.parse` keeps the last of two members with one name, which can hide a whole list. */
  private refuseRepeatedMembers(): void {
    // Each member's name ends like this, so if the counts agree, none was dropped.
    if ((this.text.match(/"\s*:/g)?.length ?? 0) === countMembers(this.root)) return;
    const open: Set<string>[] = [];
    (load("jsonc-parser") as typeof Jsonc).visit(this.text, {
      onObjectBegin: () => void open.push(new Set()),
      onObjectEnd: () => void open.pop(),
      onObjectProperty: (name, offset) => {
        if (open.at(-1)?.has(name))
          this.refuse(
            offset,
            `It has ${JSON.stringify(name)} twice in one object.`,
            "Merge the two, or restore it from version control.",
          );
        open.at(-1)?.add(name);
      },
    });
  }

  private refuse(offset: number, message: string, fix: string, code: DiagnosticCode = "file-invalid"): never {
    const line = this.text.slice(0, offset).split("\n").length;
    throw new MigrationError([{ code, path: `${displayPath(this.file)}:${line}`, message, fix }]);
  }
}
