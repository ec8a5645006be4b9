import { settle } from "../../constructs/emitter/settle";
import { type Migration, stacksNamedBy } from "../../history/migration";
import { NOTHING_RECORDED, replay } from "../../history/replay";
import { append, groupBy } from "../../model/collections";
import { type Prediction, predictFates } from "../../model/fates";
import type { StackTransfer } from "../../model/transfers";
import { Pairs } from "../status/pairs";
import type { Reading } from "../status/readings";
import { type Change, type StackView, statementsByStack } from "../status/stack-view";
import { STATES_FILE } from "../status/states-file";
import type { KeptMigration, SpentDeclaration } from "./types";

/** One state, as far as the choice depends on it. */
export interface Witness extends Pick<Reading, "name" | "state" | "objects" | "standing"> {
  readonly view: StackView;
  readonly workspace: string;
}

/** All states of each stack; or why they are not all known, as the end of a sentence about the stack. */
export type Witnesses = (stack: string) => readonly Witness[] | string;

export const NOT_IN_APP = `is not in this app; to have it read, list it in ${STATES_FILE}`;

export interface Selection<T> {
  readonly spent: readonly T[];
  readonly kept: readonly KeptMigration[];
}

/**
 * A migration goes whole or not at all, and only with all the older ones of its stacks: a later one can cancel or
 * continue an earlier one. What stays is never rewritten.
 */
export function selectMigrations(migrations: readonly Migration[], witnesses: Witnesses): Selection<Migration> {
  const stacksOf = new Map<string, string[]>();
  for (const [stack, statements] of statementsByStack(migrations)) {
    for (const origin of new Set(statements.map((each) => each.origin))) append(stacksOf, origin, stack);
  }
  const reasons = new Map<Migration, string | undefined>(
    migrations.map((migration) => {
      const stacks = stacksOf.get(migration.name) ?? [];
      return [migration, firstOf(stacks, (stack) => tryFindNeed(migration.name, stack, witnesses(stack)))];
    }),
  );

  for (;;) {
    const selection = takeOldest(reasons);
    const remaining = replay(migrations.filter((migration) => !selection.spent.includes(migration)));
    const touched = new Set(selection.spent.flatMap(({ name }) => stacksOf.get(name) ?? []));
    // The last word is the model's: without these migrations, each state has to fare exactly as it does with them.
    const upset = [...touched].find((stack) => {
      const states = witnesses(stack);
      if (typeof states === "string") return false;
      return [...groupBy(states, ({ view }) => view)].some(([view, own]) => {
        const after = settle(view.code.configuration, view.code.outline, remaining.get(stack) ?? NOTHING_RECORDED);
        return own.some(({ standing, objects, workspace }) => {
          if (standing.isRefused || view.isGone) return false;
          const prediction = predictFates({
            ...after.model,
            objects: objects.map(({ address }) => address),
            workspace,
          });
          return after.diagnostics.length > 0 || outcomeOf(prediction) !== outcomeOf(standing.prediction);
        });
      });
    });
    const newest = selection.spent.findLast(({ name }) => upset !== undefined && stacksOf.get(name)?.includes(upset));
    if (!newest) return selection;
    reasons.set(newest, `Without it, a deploy of ${upset} would do something else.`);
  }
}

function takeOldest(reasons: ReadonlyMap<Migration, string | undefined>): Selection<Migration> {
  const spent: Migration[] = [];
  const kept: KeptMigration[] = [];
  const oldestKept = new Map<string, string>();
  for (const [migration, own] of reasons) {
    const stacks = migration.statements.flatMap(stacksNamedBy);
    const older = firstOf(stacks, (stack) => oldestKept.get(stack));
    const reason = own ?? (older === undefined ? undefined : `It follows ${older}, which stays.`);
    if (reason === undefined) spent.push(migration);
    else {
      kept.push({ name: migration.name, reason });
      for (const stack of stacks) oldestKept.getOrInsertComputed(stack, () => migration.name);
    }
  }
  return { spent, kept };
}

function outcomeOf({ rejections, fates, imports }: Prediction): string {
  const ends = fates.map(({ action, to }) => `${action} ${to.text}`);
  return JSON.stringify([rejections.length, ends, imports.map(({ to }) => to.text)]);
}

/** The declarations of one stack, in any of its views. */
export function selectDeclarations(
  stack: string,
  views: readonly StackView[],
  witnesses: Witnesses,
): Selection<SpentDeclaration> {
  const states = witnesses(stack);
  const known = typeof states === "string" ? [] : states;
  const doubt = firstOf(known, tryFindDoubt);
  const workspaces = new Set(known.map(({ workspace }) => workspace));
  const spent: SpentDeclaration[] = [];
  const kept: KeptMigration[] = [];
  const seen = new Set<string>();
  for (const view of views) {
    for (const change of view.changes.values()) {
      const { origin, position, transfers } = change;
      // A transfer is declared in its destination, and listed there.
      if (position !== undefined || transfers[0]?.role === "source" || seen.size === seen.add(origin).size) continue;
      const reason =
        tryFindNeed(origin, stack, states) ??
        firstOf(transfers, (transfer) => tryFindNeedOfSource(transfer, witnesses)) ??
        tryFindUnseenImport(change, workspaces) ??
        doubt;
      if (reason === undefined) spent.push({ path: origin, advice: tryAdvise(change, view) });
      else kept.push({ name: origin, reason });
    }
  }
  return { spent, kept };
}

function tryFindNeed(origin: string, stack: string, states: ReturnType<Witnesses>): string | undefined {
  if (typeof states === "string") return `The stack ${stack} ${states}.`;
  return firstOf(states, ({ name, view, standing }) => {
    const change = view.changes.get(origin);
    const need = change && standing.tryFindNeed(change);
    return need && `In ${name}, it ${need}.`;
  });
}

function tryFindNeedOfSource(transfer: StackTransfer, witnesses: Witnesses): string | undefined {
  const { origin, fromStack, toStack, byImport } = transfer;
  const sources = witnesses(fromStack);
  if (typeof sources === "string")
    return byImport && sources === NOT_IN_APP ? undefined : tryFindNeed(origin, fromStack, sources);
  const destinations = witnesses(toStack);
  // Once the source has forgotten an object, only the declaration keeps a later deploy from creating it again.
  const pairs = byImport && typeof destinations !== "string" ? new Pairs([...sources, ...destinations]) : undefined;
  const alone = pairs && sources.find((source) => !pairs.tryFindOther(source, { ...transfer, role: "source" }));
  return (
    tryFindNeed(origin, fromStack, sources) ??
    (alone && `No state of ${toStack} is known to have taken over from ${alone.name}.`) ??
    firstOf(sources, tryFindLoss)
  );
}

function tryFindLoss({ name, standing }: Witness): string | undefined {
  return standing.losses[0] && `A deploy of ${name} would lose an object, which it may be meant for.`;
}

/** Only a synth without a declaration would show what the others owe to it, so any doubt keeps them all. */
function tryFindDoubt(witness: Witness): string | undefined {
  const { name, standing } = witness;
  if (standing.isRefused) return `Terraform would refuse the blocks of ${name}.`;
  if (standing.passage.open.size > 0) return `A transfer that is pending in ${name} may build on it.`;
  if (standing.usesInferredAddress) return `A move that is pending in ${name} may build on it.`;
  return tryFindLoss(witness);
}

function tryFindUnseenImport(
  { imports, computedImports }: Change,
  workspaces: ReadonlySet<string>,
): string | undefined {
  if (computedImports.length > 0) return "Only a plan can tell which keys it imports.";
  const unseen = imports.find(({ workspace }) => workspace !== undefined && !workspaces.has(workspace));
  return unseen && `It imports in the workspace ${unseen.workspace}, which has no state yet.`;
}

function tryAdvise({ providerHolders, transfers }: Change, { code, markers }: StackView): string | undefined {
  if (transfers.some(({ byImport }) => !byImport)) {
    return markers.versions
      ? "The next deploy then deletes its marker, which stands for no object."
      : "First deploy both stacks with retired: true on it, which deletes its markers.";
  }
  const call = providerHolders.find(({ outermost }) => code.configuration.declaresBlock(outermost) === "yes");
  return call && `First pass its providers to ${call.outermost.block} in the call's own props.`;
}

function firstOf<T>(items: readonly T[], find: (item: T) => string | undefined): string | undefined {
  for (const item of items) {
    const found = find(item);
    if (found !== undefined) return found;
  }
  return undefined;
}
