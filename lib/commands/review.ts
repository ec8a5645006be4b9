import { AddressDraft } from "../constructs/emitter/draft";
import { settle } from "../constructs/emitter/settle";
import { newcomersOf } from "../history/audit";
import { compare } from "../history/comparison";
import { findCrossings } from "../history/crossings";
import { describeBrokenDependencies } from "../history/dependencies";
import { tryFindSuccessor } from "../history/findings";
import { followTransfers, type Snapshots, type StackChanges, withDeclared } from "../history/following";
import { History } from "../history/history";
import { matchLosses, NO_LOSSES } from "../history/losses";
import type { ComparedStack } from "../history/recording";
import type { Recorded } from "../history/replay";
import type { Snapshot } from "../history/snapshot";
import { listEntriesWithStranded } from "../history/stranded";
import { Subjects } from "../history/subjects";
import { findTakeovers } from "../history/takeovers";
import { uniqueBy } from "../model/collections";
import { Configuration } from "../model/configuration";
import type { Diagnostic } from "../model/diagnostics";
import { CommandError } from "./errors";
import { stackFilter, type Synthesis, type SynthesizedStack } from "./synthesis";

/** An app beside its snapshots. */
export interface TrackedApp {
  readonly history: History;
  /** With the objects where the declared and recorded transfers take them. */
  readonly snapshotOf: Snapshots;
  /** All stacks of the app, and those that have a snapshot or belong to another environment. */
  readonly names: { readonly present: readonly string[]; readonly elsewhere: readonly string[] };
  /** The stacks that the command was asked about, and those with which they seem to exchange objects. */
  readonly stacks: readonly SynthesizedStack[];
  /** The snapshots, among those asked about, whose stacks the app no longer has. */
  readonly vanished: readonly Snapshot[];
  readonly diagnostics: readonly Diagnostic[];
}

export function trackedApp({ stacks, tracking }: Synthesis, requested: readonly string[] | undefined): TrackedApp {
  if (!tracking) {
    throw new CommandError(
      'The app does not track migrations. Import trackMigrations from "cdktf-migrate", and call trackMigrations(app) before app.synth().',
    );
  }
  const history = new History(tracking.directory);
  const names = stacks.map(({ name }) => name);
  const wanted = stackFilter(requested, [...names, ...history.stacks]);
  const changes = stacks.map(({ name, configuration, outline }): [string, StackChanges] => {
    const { transfers, moves } = history.recorded(name);
    const all = withDeclared(transfers, outline.transfers);
    return [
      name,
      {
        transfers: all,
        moves: all.length === 0 ? [] : [...moves, ...configuration.statements.moves, ...outline.moves],
      },
    ];
  });
  const snapshotOf = followTransfers((stack) => history.tryReadSnapshot(stack), new Map(changes));
  const gone = history.stacks.filter((name) => !names.includes(name) && !tracking.otherStacks.includes(name));
  const vanished = gone.flatMap((name) => snapshotOf(name) ?? []);
  const partners = requested?.length ? findPartners(stacks, vanished, snapshotOf, history) : [];
  const chosen = new Set([...names, ...gone].filter(wanted));
  for (const name of chosen)
    for (const pair of partners) if (pair.includes(name)) pair.forEach((each) => chosen.add(each));
  const selected = stacks.filter(({ name }) => chosen.has(name));
  const broken = describeBrokenDependencies(
    history,
    selected.map(({ name }) => name),
  );
  return {
    history,
    snapshotOf,
    stacks: selected,
    vanished: vanished.filter(({ stack }) => chosen.has(stack)),
    names: { present: names, elsewhere: [...history.stacks, ...tracking.otherStacks] },
    diagnostics: [...tracking.diagnostics, ...broken],
  };
}

/** Pairs of stacks between which objects seem to have moved. Either of them alone would show half of the change. */
function findPartners(
  stacks: readonly SynthesizedStack[],
  vanished: readonly Snapshot[],
  snapshotOf: Snapshots,
  history: History,
): string[][] {
  const matched = [...stacks, ...vanished.map(({ stack }) => emptyStack(stack))].flatMap((stack) => {
    const review = tryReview(stack, snapshotOf(stack.name), history.recorded(stack.name), []);
    if (!review) return [];
    const { comparison, subjects } = review;
    return { ...review, matching: comparison.lost.length > 0 ? matchLosses(comparison, subjects) : NO_LOSSES };
  });
  const newcomers = matched.map(newcomersOf);
  const crossings = findCrossings(matched);
  const pairs = [
    ...crossings.map(({ fromStack, toStack }) => [fromStack, toStack]),
    ...findTakeovers(matched, crossings).flatMap(({ stack, homes }) => homes.map((home) => [stack, home.stack])),
    ...vanished.map((snapshot) => [snapshot.stack, tryFindSuccessor(snapshot, newcomers) ?? snapshot.stack]),
  ];
  return uniqueBy(pairs, (pair) => JSON.stringify(pair));
}

/** A stack that is gone, as one that declares nothing. */
export function emptyStack(name: string): SynthesizedStack {
  const configuration = new Configuration([], name);
  const [outline, environment] = [new AddressDraft(configuration), { variables: {}, directories: [] }];
  return { name, directory: "", homeDirectory: "", configuration, outline, environment, dependencies: [] };
}

/** One stack held against its snapshot. */
export interface Review extends ComparedStack {
  readonly snapshot?: Snapshot;
}

/** Adds nothing but diagnostics where Terraform would refuse the stack's blocks. */
export function tryReview(
  stack: SynthesizedStack,
  snapshot: Snapshot | undefined,
  recorded: Recorded,
  problems: Diagnostic[],
): Review | undefined {
  const { diagnostics, model } = settle(stack.configuration, stack.outline, recorded);
  for (const diagnostic of diagnostics) problems.push(diagnostic);
  if (diagnostics.length > 0) return undefined;
  const comparison = compare(listEntriesWithStranded(snapshot, model), model);
  return {
    stack: stack.name,
    snapshot,
    model,
    comparison,
    subjects: new Subjects(comparison, model.configuration, stack.environment),
  };
}
