// The lines of a snapshot that record its stack's changes. They only ever grow, so the union of two branches' lines is
// the log of their merge.
import { compareText } from "../../model/diagnostics";
import type { JsonObject } from "../../model/json";
import { formatVersion, tryParseVersion, type Version } from "../../model/version-marker";
import type { JsonFile } from "../json-file";

/**
 * What a recorded change has become, once the code can no longer be asked about it.
 * - `superseded`: no state needs it any more.
 * - `pruned`: its address has a new use, so a state that lacks it cannot deploy.
 * - `retracted`: the code has undone it, so a state that has applied it cannot deploy.
 * - `deleted`: a transfer that the snapshot had passed. Unlike the others it is not final, as the transfer may be restored.
 */
export const LOGGED_STATUSES = ["deleted", "superseded", "pruned", "retracted"] as const;
export type LoggedStatus = (typeof LOGGED_STATUSES)[number];

/** Changes that entered the code together, so that every state has all of them or none. */
export interface Revision {
  readonly id: string;
  /** The ids of the newest revisions at that time. */
  readonly after: readonly string[];
  /** Each as `KIND SUBJECT`, such as `forget random_pet.db`, with its status once that is logged. */
  readonly changes: ReadonlyMap<string, LoggedStatus | undefined>;
  /** The object id above which its line stands, so that two branches add theirs at different positions. */
  readonly near: string;
}

/** `generate --from-plan` has found that a state at `version` can deploy whatever a state at `equivalent` can. */
export interface VersionAlias {
  readonly version: Version;
  readonly equivalent: Version;
}

export interface VersionLog {
  readonly revisions: readonly Revision[];
  readonly aliases: readonly VersionAlias[];
}

export const HISTORY = "history";
export const RECOVERY = "recovery";

/** Whether the code can have a change that the log has with this status. */
export function isActive(status: LoggedStatus | undefined): boolean {
  return status === undefined || status === "deleted";
}

export function createRoot(id: string): Revision {
  return { id, after: [], changes: new Map([[`${HISTORY} ${id}`, undefined]]), near: "" };
}

/** The history of a snapshot that names none, as in format 1. It is the same on every branch, and has no line. */
export const IMPLICIT_ROOT = createRoot("00000000");

export function isRoot({ id, changes }: Revision): boolean {
  return changes.has(`${HISTORY} ${id}`);
}

/** Collects the version lines of one snapshot file. */
export class VersionLogReader {
  private readonly revisions = new Map<string, Revision>();
  private readonly aliases: VersionAlias[] = [];

  public constructor(private readonly file: JsonFile) {}

  /** Returns whether `line` belongs to the log. */
  public tryRead(line: JsonObject, getPath: (member: string) => (string | number)[]): boolean {
    const { file } = this;
    const readText = (member: string): string => file.string(line[member], getPath(member));
    const readList = (member: string): string[] => file.strings(line[member] ?? [], getPath(member));
    const readVersion = (member: string): Version =>
      tryParseVersion(readText(member)) ?? file.fail(getPath(member), `The member "${member}" is not a version.`);

    if (line.accept !== undefined) this.aliases.push({ version: readVersion("accept"), equivalent: readVersion("as") });
    if (line.revision === undefined) return line.accept !== undefined;
    const id = readText("revision");
    // A merge can leave an older and a newer line of one revision.
    const changes = new Map(this.revisions.get(id)?.changes);
    for (const change of readList("changes")) changes.getOrInsert(change, undefined);
    for (const status of LOGGED_STATUSES) for (const change of readList(status)) changes.set(change, status);
    this.revisions.set(id, { id, after: readList("after"), changes, near: line.near ? readText("near") : "" });
    return true;
  }

  public getLog(): VersionLog {
    const revisions = [...this.revisions.values()];
    const isImplicit = !revisions.some(isRoot) || revisions.some(({ after }) => after.includes(IMPLICIT_ROOT.id));
    return { revisions: isImplicit ? [IMPLICIT_ROOT, ...revisions] : revisions, aliases: this.aliases };
  }
}

/** Each line with the object id that it is sorted by. */
export function formatVersionLog({ revisions, aliases }: VersionLog): { id: string; text: string }[] {
  const lines = [
    ...revisions.filter(({ id }) => id !== IMPLICIT_ROOT.id).map((each) => ({ id: each.near, json: toJson(each) })),
    ...aliases.map(({ version, equivalent }) => ({
      id: "",
      json: { accept: formatVersion(version), as: formatVersion(equivalent) },
    })),
  ];
  const ids = new Map(lines.map(({ id, json }) => [JSON.stringify(json), id]));
  return [...ids].map(([text, id]) => ({ id, text })).sort((left, right) => compareText(left.text, right.text));
}

function toJson({ id, after, changes, near }: Revision): JsonObject {
  const lists = Map.groupBy([...changes.keys()].sort(), (change) => changes.get(change) ?? "changes");
  return {
    revision: id,
    after: after.length > 0 ? after : undefined,
    ...Object.fromEntries(["changes" as const, ...LOGGED_STATUSES].map((member) => [member, lists.get(member)])),
    near: near || undefined,
  };
}
