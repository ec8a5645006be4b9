// Crossings that only places and values suggest.
import { isTelling } from "../../matching/digest";
import { matchObjects } from "../../matching/match";
import type { Subject } from "../../matching/subject";
import { append, groupBy, uniqueBy } from "../../model/collections";
import { pairByName } from "../stack-names";
import { doubter, nameDoubter } from "./doubts";
import {
  changedAttributes,
  type Kept,
  keptIn,
  type Member,
  memberOf,
  type New,
  type Old,
  oldsOf,
  type Pair,
  unclaimed,
} from "./members";
import type { Crossing, MatchedStack } from "./types";

export function findLookAlikes(losing: readonly MatchedStack[], stacks: readonly MatchedStack[]): Crossing[] {
  const gaining = stacks.filter(
    ({ comparison, matching }) => comparison.added.length > 0 && unclaimed(comparison, matching).length > 0,
  );
  if (!losing.some((source) => gaining.some((destination) => destination !== source))) return [];

  const olds = losing.flatMap(oldsOf);
  const news = gaining.flatMap(({ stack, comparison, matching, subjects }) =>
    unclaimed(comparison, matching).map((object) => ({ ...memberOf(stack, subjects.ofObject(object)), object })),
  );
  const kept = new Map(stacks.map((stack) => [stack.stack, keptIn(stack)]));
  const inPlace = pairByPlace(olds, news);
  const unchanged = inPlace.filter((pair) => !pair.byName && changedAttributes(pair).length === 0);
  const byEvidence = pairByEvidence(
    olds,
    news,
    [...unchanged, ...pairAgainstPlace(olds, news, inPlace)],
    [...kept.values()].flat(),
  );
  const taken = new Set<Member>(byEvidence.flatMap(({ from, to }) => [from, to]));
  const pairs = [...byEvidence, ...inPlace.filter(({ from, to }) => !taken.has(from) && !taken.has(to))];

  const doubtOfName = nameDoubter(pairs, inPlace);
  const doubtOf = doubter(
    pairs,
    [...olds, ...news].map(({ own }) => own),
    kept,
  );
  return pairs.flatMap((pair): Crossing[] => {
    const { from, to, reason } = pair;
    if (from.losses.length === 0) return [];
    return [
      {
        fromStack: from.stack,
        toStack: to.stack,
        losses: from.losses,
        object: to.object,
        reason,
        doubt: doubtOf(pair) ?? doubtOfName(pair),
      },
    ];
  });
}

/** Its address, its path, and its path with the stack for a construct, as when a construct becomes a stack. */
function placesOf({ own: { address, path }, inApp }: Member): string[] {
  const { type, block } = address.outermost;
  const inner = address.text.slice(block.length);
  return [address.text, ...(path === undefined ? [] : [path, inApp.path].map((each) => `${type} ${each} ${inner}`))];
}

function pairByPlace(olds: readonly Old[], news: readonly New[]): Pair[] {
  const [oldsAt, newsAt] = [new Map<string, Old[]>(), new Map<string, New[]>()];
  for (const old of olds) for (const place of placesOf(old)) append(oldsAt, place, old);
  for (const added of news) for (const place of placesOf(added)) append(newsAt, place, added);
  const partners = new Map<Member, Set<Member>>();
  const pairs: Pair[] = [];
  const chosen = new Map<string, [number, number][]>();
  for (const [place, here] of oldsAt) {
    const there = newsAt.get(place) ?? [];
    const [sources, destinations] = [here.map(({ stack }) => stack), there.map(({ stack }) => stack)];
    const byName = here.length + there.length > 2;
    const choose = (): [number, number][] => (byName ? pairByName(sources, destinations) : [[0, 0]]);
    for (const [source, destination] of chosen.getOrInsertComputed(JSON.stringify([sources, destinations]), choose)) {
      const [from, to] = [here[source], there[destination]];
      if (!from || !to || from.stack === to.stack) continue;
      partners.getOrInsertComputed(from, () => new Set()).add(to);
      partners.getOrInsertComputed(to, () => new Set()).add(from);
      pairs.push({ from, to, reason: "same place in another stack", byName });
    }
  }
  return uniqueBy(pairs, ({ from }) => from).filter(({ from, to }) =>
    [from, to].every((end) => partners.get(end)?.size === 1),
  );
}

/** Where the object at the same place differs, one with the very same values elsewhere is the better guess. */
function pairAgainstPlace(olds: readonly Old[], news: readonly New[], inPlace: readonly Pair[]): Pair[] {
  const isContested = new Map<Member, boolean>();
  for (const pair of inPlace)
    for (const end of [pair.from, pair.to]) isContested.set(end, changedAttributes(pair).length > 0);
  const valuesOf = ({ own: { address, fingerprint } }: Member): string =>
    JSON.stringify([address.type, Object.entries(fingerprint).sort()]);
  const newsByValues = groupBy(news, valuesOf);
  return [...groupBy(olds, valuesOf)].flatMap(([values, [from, ...otherOlds]]): Pair[] => {
    const [to, ...otherNews] = newsByValues.get(values) ?? [];
    if (!to || to.stack === from.stack || otherOlds.length + otherNews.length > 0) return [];
    const contests = [isContested.get(from), isContested.get(to)];
    return contests.includes(true) && !contests.includes(false) && Object.values(from.own.fingerprint).some(isTelling)
      ? [{ from, to, reason: "same values", contested: true }]
      : [];
  });
}

function pairByEvidence(
  olds: readonly Old[],
  news: readonly New[],
  known: readonly Pair[],
  kept: readonly Kept[],
): Pair[] {
  const paired = new Set<Member>(known.flatMap(({ from, to }) => [from, to]));
  const open = <T extends Member>(members: readonly T[]): Map<Subject, T> =>
    new Map(members.filter((member) => !paired.has(member)).map((member) => [member.inApp, member]));
  const [lost, added] = [open(olds.filter(({ losses, matched }) => losses.length > 0 && !matched)), open(news)];
  if (lost.size === 0 || added.size === 0) return [...known];
  const { pairs } = matchObjects({
    lost: [...lost.keys()],
    added: [...added.keys()],
    kept: [...kept, ...known.flatMap(({ from, to }) => (from.matched ? [] : { before: from, after: to }))].map(
      ({ before, after }) => ({ before: before.inApp, after: after.inApp }),
    ),
  });
  const found = pairs.flatMap(({ reason, ...ends }) => {
    const [from, to] = [lost.get(ends.from), added.get(ends.to)];
    // A transfer keeps an object as it is, type included.
    return from && to && from.stack !== to.stack && from.own.address.type === to.own.address.type
      ? [{ from, to, reason }]
      : [];
  });
  return [...known, ...found];
}
