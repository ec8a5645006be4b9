import type { Recorded } from "../../history/replay";
import type { Address } from "../../model/address";
import type { Configuration } from "../../model/configuration";
import type { Diagnostic, Report } from "../../model/diagnostics";
import type { JsonObject } from "../../model/json";
import type { ImportTarget, Move, Removal } from "../../model/statements";
import type { StackTransfer } from "../../model/transfers";
import type { Declaration, KeyPair } from "../declarations";
import type { Stack } from "../framework";
import type { GeneratedFiles } from "../generated-files";

export interface EmitterInput {
  readonly stack: Stack;
  readonly declarations: readonly Declaration[];
  /** The stack's JSON without this package's blocks. */
  readonly rendered: JsonObject;
  readonly configuration: Configuration;
  /** What each token in an import id resolves to. */
  readonly tokens: ReadonlyMap<unknown, unknown>;
  /** Where Terraform will run. */
  readonly directory: string;
  /** What the generated migrations say about this stack. */
  readonly recorded: Recorded;
}

/** How an old address is known. Where two statements claim one address, the lower value wins. */
export const Basis = {
  /** A declaration names it. */
  named: 0,
  /** It lies in a subtree that a declaration names. */
  inSubtree: 1,
  /** Some state may have it, depending on the order in which declarations were applied. */
  possible: 2,
} as const;
export type Basis = (typeof Basis)[keyof typeof Basis];

interface Drafted {
  readonly basis: Basis;
  /** It has to run before the moves around it, so it keeps the old names that it was given. */
  readonly pinned?: boolean;
  /** It is from a generated migration. */
  readonly recorded?: boolean;
}

export interface DraftMove extends Move, Drafted {
  /** It only takes an instance out of the way of another. Nobody gave that one up, so its end is a loss. */
  readonly evicts?: true;
}

/** Its address may have keys, unlike that of a `removed` block. */
export type DraftRemoval = Removal & Drafted;

/** Instances that change key, all at once, and perhaps resource too. */
export interface Rekey extends DraftMove {
  readonly keys: readonly KeyPair[];
}

/** A call that keeps the provider configurations of a module that is gone. */
export interface StubCall {
  readonly source: string;
  readonly count?: 0;
  readonly providers: Readonly<Record<string, string>>;
}

/** A change to a block that the app declares. */
export interface BlockEdit {
  preventDestroy?: true;
  dependsOn?: string[];
  source?: string;
  providers?: Record<string, string>;
}

/** A declaration, with what no statement shows of it. It may be listed several times. */
export interface Declared {
  readonly origin: string;
  /** A module to which it passes provider configurations. */
  readonly from?: Address;
  /** A resource into which it imports keys that Terraform computes. */
  readonly to?: Address;
  /** The id of a transfer whose markers it deletes. */
  readonly retiredTransfer?: string;
}

/** What a stack's declarations say, in addresses alone. The rest of the emitter's work needs no construct. */
export interface Outline {
  readonly declared: readonly Declared[];
  readonly moves: readonly DraftMove[];
  readonly removals: readonly DraftRemoval[];
  /** Modules whose undeclared objects the user chose to destroy, which takes no block. */
  readonly abandoned: readonly Removal[];
  readonly importTargets: readonly ImportTarget[];
  readonly transfers: readonly StackTransfer[];
  readonly stubs: ReadonlyMap<string, StubCall>;
  readonly diagnostics: readonly Diagnostic[];
}

/** An outline in the making. */
export class AddressDraft implements Outline {
  public declared: Declared[] = [];
  public moves: DraftMove[] = [];
  public removals: DraftRemoval[] = [];
  public abandoned: Removal[] = [];
  /** What generated migrations destroy, which takes no block either. */
  public destroyed: readonly Removal[] = [];
  public importTargets: ImportTarget[] = [];
  public transfers: StackTransfer[] = [];
  public stubs = new Map<string, StubCall>();
  public diagnostics: Diagnostic[] = [];
  public readonly report: Report = (diagnostic) => this.diagnostics.push(diagnostic);

  public constructor(public readonly configuration: Configuration) {}
}

/** The emitter's work in progress for one stack. */
export class Draft extends AddressDraft {
  public readonly rekeys: Rekey[] = [];
  /** By the block's address. */
  public readonly edits = new Map<string, BlockEdit>();
  public readonly files: GeneratedFiles = new Map();
  public readonly warnings: Diagnostic[] = [];

  public constructor(public readonly input: EmitterInput) {
    super(input.configuration);
  }
}
