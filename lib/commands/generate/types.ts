import type { Diagnostic } from "../../model/diagnostics";
import type { DirectoryOption, TerraformCommandOptions } from "../roots";

/** Each list holds values of the flag of the same name. An address starts with `STACK:` where several stacks have it. */
export interface Answers {
  /** `OLD=NEW`, in one stack or across two, or `OLD_STACK:=NEW_STACK:` for a renamed stack. */
  readonly move?: readonly string[];
  /** The objects leave the state and stay as they are. `STACK:` stops tracking a stack that is gone. */
  readonly forget?: readonly string[];
  readonly destroy?: readonly string[];
  /** The objects stayed where they are, and their values were edited. `STACK:` accepts each value that a move changes there. */
  readonly keep?: readonly string[];
  /** The objects are in the snapshot, but no state ever had them. */
  readonly undeployed?: readonly string[];
  /** The objects have changed places, as the question about this address describes it. */
  readonly reorder?: readonly string[];
  /** `OLD_STACK:=NEW_STACK:`. What looks as if it went from the one to the other did. */
  readonly transfer?: readonly string[];
  /**
   * `OLD_STACK:=BACKEND`, where a stack that is gone kept its state. `BACKEND` is JSON such as
   * `{"gcs":{"bucket":"acme","prefix":"main"}}`, or `default` for CDKTF's local file. `OLD_STACK:=NEW_STACK:` says
   * that the stack was renamed, and that its state has been migrated to the new stack's location.
   */
  readonly state?: readonly string[];
}

/** Stands in the value of a choice for an instance key that only the user knows. */
export const BLANK = "<key>";

/** One way to answer a question. */
export interface Choice {
  readonly flag: keyof Answers;
  /** Where it holds `<key>`, an instance key has to take that place. */
  readonly value: string;
  /** What choosing it says. */
  readonly meaning: string;
}

export interface Question {
  readonly stack: string;
  /** Absent in a question about a whole stack. */
  readonly address?: string;
  /** Why it could not be decided. */
  readonly reason: string;
  /** What to change in the code instead of answering, if anything. */
  readonly advice?: string;
  readonly choices: readonly Choice[];
}

export interface GenerateOptions extends TerraformCommandOptions, DirectoryOption, Answers {
  /**
   * Compares the code with what is deployed, as a plan shows it. `plan`, `ignore`, `dir`, `varFile` and
   * `backendConfig` need it.
   * @default false
   */
  readonly fromPlan?: boolean;
  /**
   * A saved plan of one stack, or its `show -json`.
   * @default - each stack is planned
   */
  readonly plan?: string;
  /**
   * Attributes that say nothing about which object is which, each as `[TYPE.]ATTRIBUTE[.KEY...]`.
   * @default - none
   */
  readonly ignore?: readonly string[];
  /**
   * Decides everything, and writes nothing.
   * @default false
   */
  readonly dryRun?: boolean;
  /**
   * Puts a question to someone. Returning nothing leaves it, and all later ones, open.
   * @default - questions stay open
   */
  readonly ask?: (question: Question) => Promise<Choice | undefined>;
}

export interface Decision {
  readonly stack: string;
  readonly action: "move" | "forget" | "destroy" | "transfer" | "rename-stack" | "retire-stack" | "drop-stack";
  /** Where a transfer starts. For a swap or a shift, it is `stack` itself. */
  readonly fromStack?: string;
  /** An address, or the old name of a stack. */
  readonly from?: string;
  readonly to?: string;
  readonly reason?: string;
}

export interface ComparedState {
  readonly stack: string;
  /** How many objects it holds. None can mean that the workspace or the backend is not the one intended. */
  readonly objects: number;
}

export interface GenerateResult {
  /** Whether no finding or question is open. If one is, nothing was written. */
  readonly ok: boolean;
  readonly dryRun: boolean;
  readonly decisions: readonly Decision[];
  readonly questions: readonly Question[];
  readonly findings: readonly Diagnostic[];
  /** What the answers leave to do in the code. */
  readonly notes: readonly string[];
  /** The new migration, if anything moved or left. With `dir`, the first of `rootFiles`. */
  readonly migration?: string;
  /** With `dir`, each file that got blocks. */
  readonly rootFiles?: readonly string[];
  /** The snapshots that were written or deleted. */
  readonly snapshots: readonly string[];
  /** With `fromPlan`, the states that were compared. */
  readonly states?: readonly ComparedState[];
}
