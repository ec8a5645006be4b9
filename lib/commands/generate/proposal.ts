import { describeDeadMoves, newcomersOf, withCrossings } from "../../history/audit";
import { compact, impliedStatements } from "../../history/compaction";
import { findDoubles, holdsObjects } from "../../history/comparison";
import { copyFinder } from "../../history/copies";
import { type Crossing, findCrossings, type MatchedStack } from "../../history/crossings";
import { describeDouble, describeUnknownStacks } from "../../history/findings";
import { matchLosses } from "../../history/losses";
import { formatMigration, type Migration, type MigrationStatement } from "../../history/migration";
import { NOTHING_RECORDED, type Recorded, replay } from "../../history/replay";
import type { Entry } from "../../history/snapshot";
import { findTakeovers, type Takeover } from "../../history/takeovers";
import { groupBy } from "../../model/collections";
import type { Diagnostic } from "../../model/diagnostics";
import type { Review } from "../review";
import type { SynthesizedStack } from "../synthesis";
import { AnsweredSnapshots } from "./answers";
import type { Baseline } from "./baseline";
import { restateDeferredMoves } from "./move-answers";
import {
  displacementQuestions,
  listDefaultInstanceQuestions,
  listPathValueQuestions,
  lossQuestions,
  moduleQuestions,
  stackQuestions,
  takeoverQuestion,
} from "./questions";
import {
  afterTransfers,
  canReorder,
  type Displacement,
  reordering,
  transfersAcross,
  transferStatement,
  type TransferStatement,
} from "./transfers";
import type { Answers, Question } from "./types";

/** What `generate` would write, and what stands in the way. */
export interface Proposal {
  readonly statements: readonly MigrationStatement[];
  /** Each stack with those statements applied. */
  readonly reviews: readonly Review[];
  readonly questions: readonly Question[];
  readonly findings: readonly Diagnostic[];
  readonly notes?: readonly string[];
  /** The entries that, by an answer, no state holds. */
  readonly undeployed?: ReadonlySet<Entry>;
}

interface Draft extends MatchedStack, Review {
  readonly code: SynthesizedStack;
}

/** `decided` holds statements that other evidence has settled already. */
export function propose(baseline: Baseline, answers: Answers, decided: readonly MigrationStatement[] = []): Proposal {
  return proposeFor(new AnsweredSnapshots(baseline, replay(baseline.migrations), answers), decided);
}

function proposeFor(answered: AnsweredSnapshots, decided: readonly MigrationStatement[]): Proposal {
  const { baseline } = answered;
  const { app, migrations, tryReview } = baseline;
  const recordsWith = (statements: readonly MigrationStatement[]): Map<string, Recorded> =>
    replay([...migrations, { name: "the new migration", statements }]);
  const given = [...withoutRepeats(answered.statements, migrations.at(-1)), ...decided];
  const findings = [...app.diagnostics];

  const answeredRecords = recordsWith(given);
  const matched = answered.stacks.flatMap((code): Draft[] => {
    const { name } = code;
    const review = tryReview(code, answered.trySnapshot(name), answeredRecords.get(name) ?? NOTHING_RECORDED, findings);
    return review
      ? [{ ...review, code, matching: matchLosses(review.comparison, review.subjects, answered.editedIn(name)) }]
      : [];
  });
  // A plan shows one state as it is, and cannot be made to show it after a transfer.
  const withTransfers = baseline.source === "snapshot";
  const crossings = withTransfers ? findCrossings(matched) : [];
  const takeovers = (withTransfers ? findTakeovers(matched, crossings) : []).filter(
    ({ stack, entry }) => !answered.isAnswered(stack, entry),
  );
  const confirmed = confirmedTakeovers(takeovers, answered);
  if (confirmed.length > 0) {
    // The addresses that they leave are new now, and may be where other objects went.
    answered.addTransfers(confirmed);
    return proposeFor(answered, decided);
  }
  const { drafts, transfers } = withTransfers
    ? findTransfers(matched, crossings, answered)
    : { drafts: matched, transfers: [] };
  if (findings.length === 0) answered.requireAllUsed();

  const matchedMoves = drafts.flatMap(({ stack, matching, comparison, model }) => [
    ...impliedStatements(stack, comparison),
    ...compact(stack, matching, comparison, model.configuration),
  ]);
  const moves = [...matchedMoves, ...restateDeferredMoves(answered.deferredMoves, [...given, ...matchedMoves])];
  const { unsettled, retirements } = settleVanished(drafts, [...given, ...transfers], answered, answeredRecords);

  // The new statements go through the emitter and the model, as the next synth will put them.
  const statements = [...given, ...transfers, ...moves, ...retirements];
  const finalRecords = recordsWith(statements);
  const byName = new Map(drafts.map((draft) => [draft.stack, draft]));
  const snapshotOf = afterTransfers(
    (stack) => byName.get(stack)?.snapshot,
    transfers,
    (stack) => byName.get(stack)?.model.statements.moves ?? [],
  );
  const changed = new Set([
    ...moves.map(({ stack }) => stack),
    ...transfers.flatMap(({ stack, fromStack }) => [stack, fromStack]),
  ]);
  const outcomes = drafts.flatMap((draft): Draft[] => {
    const { stack, code, subjects } = draft;
    if (unsettled.includes(draft)) return [];
    if (!changed.has(stack)) return [draft];
    const final = tryReview(code, snapshotOf(stack), finalRecords.get(stack) ?? NOTHING_RECORDED, findings);
    return final ? [{ ...draft, ...final, subjects }] : [];
  });

  const reviews = outcomes.filter(({ stack }) => !answered.vanished.has(stack));
  const newcomers = unsettled.length > 0 ? reviews.map(newcomersOf) : [];
  const tryFindCopy = copyFinder(withTransfers ? reviews : []);
  const questions = [
    // These go first, since an answer about two whole stacks settles them too.
    ...takeovers.map((takeover) => takeoverQuestion(takeover, answered)),
    ...unsettled.flatMap((draft) => stackQuestions(draft, newcomers, app.stacks)),
    ...outcomes.flatMap((outcome) => [
      ...displacementQuestions(outcome.stack, outcome.matching, answered, withTransfers),
      ...lossQuestions(outcome, outcome.matching, answered, tryFindCopy),
      ...moduleQuestions(outcome, answered),
    ]),
    ...(withTransfers ? reviews.flatMap((review) => listDefaultInstanceQuestions(review, answered)) : []),
    ...(withTransfers ? listPathValueQuestions(reviews, answered) : []),
  ];
  if (app.names) {
    findings.push(
      ...describeUnknownStacks(finalRecords, app.names.present, app.names.elsewhere),
      ...reviews.flatMap(({ stack, comparison }) =>
        findDoubles(comparison).map((double) => describeDouble(stack, double)),
      ),
      ...(questions.length > 0 ? [] : reviews.flatMap((review) => describeDeadMoves(review, review.snapshot))),
    );
  }
  return { statements, reviews, questions, findings, notes: answered.notes, undeployed: answered.undeployed };
}

/** A run that was cut off after its migration is likely to be repeated with the same answers. */
function withoutRepeats(statements: readonly MigrationStatement[], last: Migration | undefined): MigrationStatement[] {
  if (statements.length === 0) return [];
  const written = new Set(last?.statements.map((each) => formatMigration([each])));
  return statements.filter((each) => !written.has(formatMigration([each])));
}

/** Turns what is certain or confirmed into transfers, and leaves the rest in each stack's matching. */
function findTransfers(
  stacks: readonly Draft[],
  found: readonly Crossing[],
  answered: AnsweredSnapshots,
): { drafts: Draft[]; transfers: TransferStatement[] } {
  const crossings = groupBy(found, ({ fromStack }) => fromStack);
  const transfers: TransferStatement[] = [];
  const drafts = stacks.map((draft): Draft => {
    const { stack, snapshot, matching } = draft;
    if (!snapshot) return draft;
    const leaving = crossings.get(stack) ?? [];
    const matchedHere = new Set(leaving.length > 0 ? matching.matches.map(({ loss }) => loss) : []);
    const isReachable = !answered.vanished.has(stack) || answered.locations.has(stack);
    const certain = leaving.filter(
      ({ doubt, toStack, losses }) =>
        isReachable &&
        (doubt === undefined ||
          (answered.confirmsTransfer(stack, toStack) && !losses.some((loss) => matchedHere.has(loss)))),
    );
    transfers.push(...transfersAcross(draft, snapshot, certain));

    const isOpen = (displacement: Displacement): boolean => {
      const [gone] = displacement.gone;
      const confirmed =
        displacement.moves.filter(({ from }) => answered.confirmsReorder(stack, from.address)).length > 0;
      const displaced = gone && canReorder(displacement) ? answered.tryTakeDisposal(stack, gone.address) : undefined;
      if (!canReorder(displacement) || !(gone ? displaced : confirmed)) return true;
      transfers.push(reordering(snapshot, displacement, displaced));
      return false;
    };
    return {
      ...draft,
      matching: { ...withCrossings(stack, matching, leaving), displacements: matching.displacements.filter(isOpen) },
    };
  });
  return { drafts, transfers };
}

/** An edit looks the same, so only an answer makes a transfer of one. */
function confirmedTakeovers(takeovers: readonly Takeover[], answered: AnsweredSnapshots): TransferStatement[] {
  const confirmed = takeovers.flatMap(({ stack, entry, homes }) => {
    const [home, rival] = homes.filter((each) => each.stack !== stack && answered.confirmsTransfer(stack, each.stack));
    return home && !rival ? { stack, from: entry.address, home } : [];
  });
  const unrivalled = [...groupBy(confirmed, ({ home }) => home.object).values()].flatMap((all) =>
    all.length > 1 ? [] : all,
  );
  return [...groupBy(unrivalled, ({ stack, home }) => JSON.stringify([stack, home.stack])).values()].flatMap(
    (group) => {
      const [{ stack, home }] = group;
      const snapshot = answered.trySnapshot(stack);
      const why = "a new object has its old address";
      const routes = group.map((each) => ({ from: each.from, to: each.home.object.address, why }));
      return snapshot ? transferStatement(snapshot, home.stack, routes) : [];
    },
  );
}

/** A stack that is gone is retired once its objects are accounted for one by one. Otherwise it is a question as a whole. */
function settleVanished(
  drafts: readonly Draft[],
  statements: readonly MigrationStatement[],
  { vanished, locations }: AnsweredSnapshots,
  records: ReadonlyMap<string, Recorded>,
): { unsettled: Draft[]; retirements: MigrationStatement[] } {
  const sources = new Set(statements.flatMap((each) => (each.action === "transfer" ? each.fromStack : [])));
  const unsettled: Draft[] = [];
  const retirements: MigrationStatement[] = [];
  for (const draft of drafts.filter(({ stack }) => vanished.has(stack))) {
    const { stack, comparison, matching } = draft;
    const isSplit = sources.has(stack) || (locations.has(stack) && matching.leftovers.some(({ crossing }) => crossing));
    if (!isSplit && comparison.lost.some(({ entry }) => holdsObjects(entry))) unsettled.push(draft);
    // A second retirement would take the place of the first, which knows where the state is.
    else if (records.get(stack)?.retired) continue;
    else if (isSplit || records.has(stack))
      retirements.push({ stack, action: "retire-stack", ...locations.get(stack) });
  }
  return { unsettled, retirements };
}
