// Which states a stack's code can deploy. The snapshot logs each change (log.ts). A state's version is a checksum of the
// changes that it has applied (graph.ts). The code accepts a version if it has every change of that version, and can
// still apply every change that the version lacks (change-status.ts).
import { groupBy, uniqueBy } from "../../model/collections";
import { formatVersion, type Version } from "../../model/version-marker";
import type { Snapshot } from "../snapshot";
import { ChangeStatuses, type GenerateContext } from "./change-status";
import { CodeChanges, parseChange, type VersionedCode } from "./changes";
import { listRevisionSets, type RevisionSet } from "./graph";
import type { VersionLog } from "./log";
import { listActiveKeys, updateLog } from "./recording";

/** How a state's version relates to the code. */
export type VersionStatus =
  | { readonly kind: "accepted" | "transfer-pending"; readonly applied: RevisionSet }
  /** The state lacks changes that the code no longer has. */
  | { readonly kind: "behind"; readonly missing: readonly string[] }
  /** The state has changes that the code lacks. */
  | { readonly kind: "ahead" | "other-history" };

export class StackVersions {
  /** With every change of the code. It is the snapshot's own log if that lacks none. */
  public readonly log: VersionLog;
  public readonly current: Version;
  private readonly changes: CodeChanges;
  private readonly sets: readonly RevisionSet[];
  /** By {@link getDeployKey}. */
  private readonly setsByKey: ReadonlyMap<string, readonly RevisionSet[]>;
  /** The changes that the code can no longer apply, each with the bit of its revision. */
  private readonly missing: readonly { readonly text: string; readonly bit: bigint }[];
  /** The revisions that a state must have for a deploy. */
  private readonly required: bigint;
  private cachedMembersByOrigin?: ReadonlyMap<string, bigint>;

  /** Without a `snapshot`, a new history begins. */
  public constructor(snapshot: Snapshot | undefined, code: VersionedCode, generate?: GenerateContext) {
    this.changes = new CodeChanges(code, snapshot);
    this.log = updateLog(this.changes, generate);
    const statuses = new ChangeStatuses(this.changes, this.log.revisions);
    this.sets = listRevisionSets(this.log.revisions);
    this.setsByKey = groupBy(this.sets, ({ version }) => getDeployKey(version));
    this.current = (this.sets[0] as RevisionSet).version;
    this.missing = this.log.revisions.flatMap(({ changes }, index) =>
      [...changes].flatMap(([text, logged]) => {
        const status = statuses.getStatus(text, logged);
        return ["missing", "deleted", "pruned"].includes(status) ? { text, bit: 1n << BigInt(index) } : [];
      }),
    );
    this.required = this.missing.reduce((mask, { text, bit }) => (isTransfer(text) ? mask : mask | bit), 0n);
  }

  /** Every version that a state is known to be able to have, the newest first. */
  public listKnownVersions(): Version[] {
    const { transfers } = this.current;
    const versions = [
      ...this.sets.flatMap(({ version }) => [{ ...version, transfers }, version]),
      ...this.log.aliases.map(({ version }) => version),
    ];
    return uniqueBy(versions, formatVersion);
  }

  /** The ids of the transfers that the code has deleted, whose markers a state may still hold. */
  public listDeletedTransfers(): string[] {
    return this.log.revisions.flatMap(({ changes }) =>
      [...changes].flatMap(([text, status]) =>
        status && status !== "retracted" && isTransfer(text) ? parseChange(text).subject : [],
      ),
    );
  }

  /** The accepted version that claims the least about a state. */
  public getOldestAccepted(): Version {
    const { version } = this.sets.findLast((set) => this.isDeployable(set)) as RevisionSet;
    return { ...version, transfers: this.current.transfers };
  }

  /** The log under which a state at `version` deploys, for as long as nothing more is deleted. */
  public getLogAccepting(version: Version): VersionLog {
    return { ...this.log, aliases: [...this.log.aliases, { version, equivalent: this.getOldestAccepted() }] };
  }

  /** What {@link getStatus} would say, without the work of listing what a rejected version lacks. */
  public isAccepted(version: Version): boolean {
    const isDeployable = (each: Version): boolean =>
      this.hasSameTransfers(each) &&
      Boolean(this.setsByKey.get(getDeployKey(each))?.some((set) => this.isDeployable(set)));
    return [version, ...this.listEquivalents(version)].some(isDeployable);
  }

  public getStatus(version: Version): VersionStatus {
    const own = this.getOwnStatus(version);
    if (own.kind === "accepted") return own;
    const aliased = this.listEquivalents(version).map((each) => this.getOwnStatus(each));
    return aliased.find(({ kind }) => kind === "accepted" || kind === "transfer-pending") ?? aliased[0] ?? own;
  }

  /** Whether the state has had exactly the transfers of the code, as far as its version can tell. */
  public hasSameTransfers({ transfers }: Version): boolean {
    return transfers === this.current.transfers;
  }

  /** Whether a state has applied all that a declaration or a migration changes. Undefined if that is nothing. */
  public tryCheckApplied(origin: string, { members }: RevisionSet): boolean | undefined {
    const expected = (this.cachedMembersByOrigin ??= this.indexOrigins()).get(origin);
    return expected ? (expected & ~members) === 0n : undefined;
  }

  private listEquivalents(version: Version): Version[] {
    const text = formatVersion(version);
    return this.log.aliases.flatMap((alias) => (formatVersion(alias.version) === text ? alias.equivalent : []));
  }

  private getOwnStatus(version: Version): VersionStatus {
    const candidates = this.setsByKey.get(getDeployKey(version));
    if (!candidates?.[0]) {
      return { kind: this.sets.some((set) => set.version.history === version.history) ? "ahead" : "other-history" };
    }
    const isCurrent = this.hasSameTransfers(version);
    const transferred = isCurrent ? this.sets[0] : this.sets.find((set) => set.version.transfers === version.transfers);
    if (!transferred) return { kind: "ahead" };
    const applied = candidates.find((set) => this.isDeployable(set));
    if (applied && isCurrent) return { kind: "accepted", applied };

    const { members } = applied ?? candidates[0];
    const missing = this.missing
      .filter(({ text, bit }) => (bit & (isTransfer(text) ? transferred.members : members)) === 0n)
      .map(({ text }) => text);
    return applied && missing.length === 0 ? { kind: "transfer-pending", applied } : { kind: "behind", missing };
  }

  private isDeployable({ members }: RevisionSet): boolean {
    return (this.required & ~members) === 0n;
  }

  private indexOrigins(): Map<string, bigint> {
    const bits = new Map<string, bigint>();
    for (const [index, revision] of this.log.revisions.entries()) {
      for (const key of listActiveKeys(revision)) bits.set(key, (bits.get(key) ?? 0n) | (1n << BigInt(index)));
    }
    const members = new Map<string, bigint>();
    // A transfer has a marker of its own, and is applied by no deploy.
    for (const { key, origin } of this.changes.all.filter(({ kind }) => kind !== "transfer"))
      members.set(origin, (members.get(origin) ?? 0n) | (bits.get(key) ?? 0n));
    return members;
  }
}

/** The part of a version that only a deploy changes. */
function getDeployKey({ history, changes }: Version): string {
  return history + changes;
}

function isTransfer(change: string): boolean {
  return change.startsWith("transfer ");
}
