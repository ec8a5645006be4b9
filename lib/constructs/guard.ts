import { withoutApplied } from "../history/applied";
import { describeAppLosses, describeDeadMoves } from "../history/audit";
import { compare, type StackModel } from "../history/comparison";
import { describeBrokenDependencies } from "../history/dependencies";
import { mayHaveDisplacements } from "../history/displacement-filter";
import { describeLag, describeUnknownStacks } from "../history/findings";
import { followTransfers, type StackChanges } from "../history/following";
import type { History } from "../history/history";
import { matchLosses, NO_LOSSES } from "../history/losses";
import { tryExtendSnapshot } from "../history/recording";
import { listEntriesWithStranded } from "../history/stranded";
import { Subjects } from "../history/subjects";
import type { VersionLog } from "../history/versions/log";
import { type Address, selectorsOf } from "../model/address";
import { type Diagnostic, MigrationError } from "../model/diagnostics";
import type { Emission } from "./emitter/emit";
import { tryReadLocalStates } from "./local-state";

/** Holds each stack of one synth against its snapshot. */
export class Guard {
  private readonly models = new Map<string, StackModel>();
  private readonly logs = new Map<string, VersionLog>();
  private readonly stateReaders = new Map<string, () => Address[][] | undefined>();
  private readonly stateSelectors = new Map<string, Set<string>>();

  public constructor(
    private readonly history: History,
    private readonly projectDirectory: string,
  ) {}

  public add(stack: string, { model, draft: { input } }: Emission): void {
    this.models.set(stack, model);
    this.stateReaders.set(stack, () => tryReadLocalStates(input.rendered, input.directory));
  }

  public setVersionLog(stack: string, log: VersionLog): void {
    this.logs.set(stack, log);
  }

  /** Fails if anything is lost. Otherwise it records what is new, as a lock file does. */
  public finish(otherStacks: readonly string[], problems: readonly Diagnostic[]): void {
    const { history, models } = this;
    const snapshotOf = followTransfers((stack) => history.tryReadSnapshot(stack), changesOf(models));
    // Each stack reads all variables, and `process.env` is slow to read.
    const environment = { variables: { ...process.env }, directories: [this.projectDirectory] };
    const compared = [...models].map(([stack, model]) => ({
      stack,
      model,
      comparison: compare(listEntriesWithStranded(snapshotOf(stack), model), model),
    }));
    const stacks = withoutApplied(compared, (stack) => this.stateReaders.get(stack)?.()).map(
      ({ stack, model, comparison }) => {
        const subjects = new Subjects(comparison, model.configuration, environment);
        // To record a new address would erase the evidence that an old object has gone there, as in a shift.
        const changed = comparison.entries.length > 0 && comparison.lost.length + comparison.added.length > 0;
        const matching =
          changed || mayHaveDisplacements({ stack, model, comparison, subjects })
            ? matchLosses(comparison, subjects)
            : NO_LOSSES;
        return {
          stack,
          model,
          comparison,
          subjects,
          matching,
          snapshot: snapshotOf(stack),
          stored: history.tryReadSnapshot(stack),
        };
      },
    );
    const vanished = history.stacks.filter((stack) => !models.has(stack) && !otherStacks.includes(stack));
    const diagnostics = [
      ...problems,
      ...describeUnknownStacks(history.records, [...models.keys()], [...history.stacks, ...otherStacks]),
      ...describeBrokenDependencies(history, [...models.keys()]),
      ...stacks.flatMap((stack) => describeDeadMoves(stack, stack.stored)),
      ...describeAppLosses(
        stacks,
        vanished.flatMap((stack) => snapshotOf(stack) ?? []),
        // An unchanged app has to pass in CI. Elsewhere the snapshot is about to be upgraded, which needs the answer.
        (stack, address) => !isCi() || this.isInLocalState(stack, address),
      ),
    ];
    if (diagnostics.length > 0) throw new MigrationError(diagnostics);
    const lags = stacks.flatMap(({ stack, stored, comparison }) => describeLag(stack, stored, comparison) ?? []);
    if (isCi() && lags.length > 0) throw new MigrationError(lags);
    for (const stack of isCi() ? [] : stacks) {
      const extended = tryExtendSnapshot(stack, stack.stored, this.logs.get(stack.stack));
      if (extended) history.writeSnapshot(extended);
    }
  }

  private isInLocalState(stack: string, address: Address): boolean {
    const readSelectors = (): Set<string> => new Set(this.stateReaders.get(stack)?.()?.flat().flatMap(selectorsOf));
    return this.stateSelectors.getOrInsertComputed(stack, readSelectors).has(address.text);
  }
}

export function changesOf(models: ReadonlyMap<string, StackModel>): Map<string, StackChanges> {
  return new Map(
    [...models].map(([stack, { transfers = [], statements }]) => [stack, { transfers, moves: statements.moves }]),
  );
}

function isCi(): boolean {
  return !["", "0", "false"].includes(process.env.CI?.toLowerCase() ?? "");
}
