import type { Comparison, Loss } from "../comparison";
import type { TrackedObject } from "../inventory";
import type { LossMatching } from "../losses";
import type { Snapshot } from "../snapshot";
import type { Subjects } from "../subjects";

/** A stack held against its snapshot, with what was matched inside it. */
export interface MatchedStack {
  readonly stack: string;
  readonly snapshot?: Snapshot;
  readonly comparison: Comparison;
  readonly subjects: Subjects;
  readonly matching: LossMatching;
}

/** A lost object that seems to be in another stack now. */
export interface Crossing {
  readonly fromStack: string;
  readonly toStack: string;
  /** One for each address that the object has had. */
  readonly losses: readonly Loss[];
  readonly object: TrackedObject;
  readonly reason: string;
  /** Why it may be another object after all. */
  readonly doubt?: string;
}
