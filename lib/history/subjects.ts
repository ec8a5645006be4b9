import { redactFingerprint } from "../matching/digest";
import { Fingerprinter } from "../matching/fingerprint";
import type { Subject } from "../matching/subject";
import type { Configuration } from "../model/configuration";
import type { Comparison } from "./comparison";
import type { TrackedObject } from "./inventory";
import type { Entry } from "./snapshot";

export type Environment = ConstructorParameters<typeof Fingerprinter>[1];

/** Describes the two sides of a comparison to the matcher. Fingerprints are taken only when asked for. */
export class Subjects {
  /** By address, as a stack with stub modules gets a new inventory in each review. */
  private readonly described = new Map<string, Subject>();
  private fingerprinter?: Fingerprinter;
  private blocksById?: ReadonlyMap<string, string>;

  public constructor(
    private readonly comparison: Comparison,
    private readonly configuration: Configuration,
    public readonly environment: Environment,
    /** For objects that have no path; see `MatchInput`. */
    public readonly stackId?: string,
  ) {}

  public ofObject(object: TrackedObject): Subject {
    this.fingerprinter ??= new Fingerprinter(this.configuration, this.environment);
    const { fingerprinter } = this;
    const { address, path } = object;
    return this.described.getOrInsertComputed(address.text, () => ({
      address,
      path,
      ...fingerprinter.describe(address),
    }));
  }

  public ofEntry({ address, path, fingerprint: stored, references }: Entry): Subject {
    const fingerprint = redactFingerprint(address.type, stored);
    if (references.length === 0) return { address, path, fingerprint, references };
    const { entries, kept } = this.comparison;
    // Of the entries of one object, the matcher sees the kept one, or else the last.
    const blocks = (this.blocksById ??= new Map(
      [...entries, ...kept.values()].map((entry) => [entry.id, entry.address.withoutKeys().text]),
    ));
    return { address, path, fingerprint, references: references.flatMap((id) => blocks.get(id) ?? []) };
  }
}
