import { findReplacedModules, holdsObjects } from "../../history/comparison";
import type { CopyFinder } from "../../history/copies";
import type { MatchedStack } from "../../history/crossings";
import { findLostDefaultInstances } from "../../history/default-instances";
import {
  describeCrossing,
  describeDisplacement,
  describeLostDefault,
  describeLostStack,
  describePathDependentValue,
  describeReplacedModule,
  describeTakeover,
  type Newcomers,
  tryFindSuccessor,
} from "../../history/findings";
import type { Leftover, LossMatching } from "../../history/losses";
import { findPathDependentValues } from "../../history/path-values";
import type { Entry } from "../../history/snapshot";
import type { Takeover } from "../../history/takeovers";
import { type Address, selectorsOf } from "../../model/address";
import { groupBy, uniqueBy } from "../../model/collections";
import type { Configuration } from "../../model/configuration";
import type { Review } from "../review";
import type { SynthesizedStack } from "../synthesis";
import { type AnsweredSnapshots, OWN_PROVIDERS } from "./answers";
import { DEFAULT_STATE, tryExplainLostState, tryGuessBackend, usesDefaultFileOf } from "./gone-stacks";
import { canReorder } from "./transfers";
import { BLANK, type Choice, type Question } from "./types";

const MAX_CANDIDATES = 5;
const FORGET_ALL =
  "Its keys were computed. To keep all its objects and stop managing them, delete the construct or give it a new id, and answer --forget.";
const FORGET_DISABLED = "To keep the object and stop managing it, delete the construct and answer --forget.";
const OTHER_VALUES =
  "A deployment that sets the variable and still declares this key cannot plan after --move or --forget; change its value too.";

export function displacementQuestions(
  stack: string,
  { displacements }: LossMatching,
  answered: AnsweredSnapshots,
  withTransfers: boolean,
): Question[] {
  return displacements.flatMap((displacement) => {
    const { address, message, fix } = describeDisplacement(stack, displacement);
    const [[first], [gone]] = [displacement.moves, displacement.gone];
    if (!first) return [];
    const choice = (flag: Choice["flag"], about: Address, meaning: string): Choice => ({
      flag,
      value: answered.nameOf(stack, about),
      meaning,
    });
    const reorders = gone
      ? [
          choice(
            "forget",
            gone.address,
            `They moved; keep the object that was at ${gone.address.text}, and stop managing it`,
          ),
          choice("destroy", gone.address, `They moved; destroy the object that was at ${gone.address.text}`),
        ]
      : [choice("reorder", first.from.address, "They moved; record a transfer that reorders the state")];
    // An edit is of an address that both versions have, and a chain can end at a new one.
    const edited = answered.has(stack, first.to.address) ? first.to.address : first.from.address;
    const choices = [
      ...(withTransfers && canReorder(displacement) ? reorders : []),
      choice("keep", edited, "Nothing moved; I edited the values"),
    ];
    return [{ stack, address, reason: message, advice: fix, choices }];
  });
}

export function takeoverQuestion(takeover: Takeover, answered: AnsweredSnapshots): Question {
  const { stack, entry, homes } = takeover;
  const { address, message } = describeTakeover(takeover);
  const value = answered.nameOf(stack, entry.address);
  const moves = homes.map((home): Choice => {
    const to = (home.stack === stack ? "" : `${home.stack}:`) + home.object.address.text;
    return { flag: "move", value: `${value}=${to}`, meaning: `It is ${to} now, and a new object has its old address` };
  });
  const others = new Set(homes.flatMap((home) => (home.stack === stack ? [] : home.stack)));
  const transfers = [...others].map((other) => transferChoice(stack, other));
  const keep: Choice = { flag: "keep", value, meaning: "Nothing moved; I edited the values" };
  return { stack, address, reason: message, choices: [...moves, ...transfers, keep] };
}

function transferChoice(fromStack: string, toStack: string): Choice {
  return {
    flag: "transfer",
    value: `${fromStack}:=${toStack}:`,
    meaning: `All that looks as if it went to ${toStack} did`,
  };
}

export function moduleQuestions({ stack, comparison }: Review, answered: AnsweredSnapshots): Question[] {
  return findReplacedModules(comparison).flatMap((call): Question[] => {
    const entry = comparison.kept.get(call) ?? call;
    const edited = answered.editedIn(stack);
    if (selectorsOf(entry.address).some((text) => edited.has(text))) return [];
    const { address, message } = describeReplacedModule(stack, call);
    const value = answered.nameOf(stack, entry.address.withKey(undefined));
    const advice =
      'See what it would do with "npx cdktf-migrate verify". If it is another thing altogether, give the call a new id.';
    return [
      {
        stack,
        address,
        reason: message,
        advice,
        choices: [{ flag: "keep", value, meaning: "The new module takes over the old one's objects" }],
      },
    ];
  });
}

/** Always a question, since a deployment may override the default and still declare the old key. */
export function listDefaultInstanceQuestions(
  { stack, comparison, model }: Review,
  answered: AnsweredSnapshots,
): Question[] {
  return findLostDefaultInstances(comparison, model).flatMap((loss): Question[] => {
    const { entry, candidates } = loss;
    if (answered.editedIn(stack).has(entry.address.text)) return [];
    const { address, message } = describeLostDefault(stack, loss);
    const value = answered.nameOf(stack, entry.address);
    const moves = candidates
      .slice(0, MAX_CANDIDATES)
      .map(({ text }): Choice => ({ flag: "move", value: `${value}=${text}`, meaning: `It is ${text} now` }));
    const forget: Choice = { flag: "forget", value, meaning: "Keep the object, and stop managing it" };
    const choices: Choice[] = [
      // No block can name an instance inside a module call whose keys are computed.
      ...(entry.address.key === undefined || entry.computed ? [] : [...moves, forget]),
      { flag: "destroy", value, meaning: "Destroy the object" },
      { flag: "keep", value, meaning: "No deployment loses it: each sets the variable, or never had the object" },
    ];
    return [
      {
        stack,
        address,
        reason: message,
        advice: entry.address.key === undefined ? FORGET_DISABLED : OTHER_VALUES,
        choices,
      },
    ];
  });
}

export function listPathValueQuestions(reviews: readonly Review[], answered: AnsweredSnapshots): Question[] {
  const values = findPathDependentValues(reviews).filter(
    ({ stack, entry }) => !answered.acceptsPathValues(stack) && !answered.isKept(stack, entry),
  );
  return [...groupBy(values, ({ stack }) => stack)].flatMap(([stack, group]) =>
    group.map((each): Question => {
      const { address, message, fix } = describePathDependentValue(each);
      const value = answered.getBlockName(stack, each.entry);
      const choices: Choice[] = [
        {
          flag: "keep",
          value,
          meaning: each.attributes.some(({ token }) => token.isCertain)
            ? "Accept the new value"
            : "The value is a constant, or I accept the new one",
        },
      ];
      if (group.length > 1)
        choices.push({
          flag: "keep",
          value: `${stack}:`,
          meaning: `Accept all ${group.length} such changes in ${stack}`,
        });
      return { stack, address, reason: message, advice: fix, choices };
    }),
  );
}

/** Asks about what is still lost once the certain moves are made. A resource or module that is gone is one question. */
export function lossQuestions(
  review: Review,
  matching: LossMatching,
  answered: AnsweredSnapshots,
  tryFindCopy: CopyFinder,
): Question[] {
  const { stack, comparison, model } = review;
  const explained = new Map(matching.leftovers.map((leftover) => [leftover.loss.entry, leftover]));
  const matched = new Map(matching.matches.map((match) => [match.loss.entry, match]));
  const lostEntries = new Set(comparison.lost.map(({ entry }) => entry));
  // A displaced object is neither matched nor left over, and has a question of its own.
  const open = comparison.lost.flatMap((loss): Leftover[] => {
    if (!holdsObjects(loss.entry)) return [];
    const match = matched.get(loss.entry);
    if (!match)
      return explained.has(loss.entry) || matching.displacements.length === 0
        ? [explained.get(loss.entry) ?? { loss, reason: "nothing declares it", candidates: [] }]
        : [];
    const reason = `it looks like ${match.object.address.text}, but no block in the root module can say so while keys are computed; add a moved block to the module, or name each instance`;
    return [{ loss, reason, candidates: match.object.address.parent ? [] : [match.object.address] }];
  });
  if (open.length === 0) return [];

  const partlyKept = new Set(
    comparison.entries.flatMap((entry) => (lostEntries.has(entry) ? [] : selectorsOf(entry.address))),
  );
  const withProviders = new Set(
    comparison.lost.flatMap(({ entry }) => (entry.ownProviders ? selectorsOf(entry.address) : [])),
  );
  const whole = (address: Address): Address =>
    address.steps
      .map((step) => step.withKey(undefined))
      .find((step) => !partlyKept.has(step.text) && model.configuration.declaresWhole(step) === "no") ?? address;

  return [...groupBy(open, ({ loss }) => whole(loss.entry.address).text).values()].map((group): Question => {
    const [{ loss, reason, crossing }] = group;
    const address = group.length === 1 && !loss.entry.address.parent ? loss.entry.address : whole(loss.entry.address);
    const value = answered.nameOf(stack, address);
    const choices = moveChoices(review, address, group, answered);
    const copy = choices.length === 0 && !loss.blockedMove ? tryFindCopy(stack, loss.entry) : undefined;
    const place = copy && tryAtLevelOf(address, loss.entry, copy.object.address);
    const to = copy && place?.type === address.type && (copy.stack === stack ? "" : `${copy.stack}:`) + place.text;
    const takesPlace =
      to && copy.isOccupied
        ? `${to} has its values now. If it took the place of the object there, answer --move for it, together with --forget or --destroy for that one.`
        : undefined;
    if (to && !takesPlace) {
      const meaning = `It is ${to} now, which has the same values and was never deployed`;
      choices.push({ flag: "move", value: `${value}=${to}`, meaning });
    }
    if (crossing) choices.push(transferChoice(stack, crossing.toStack));
    // Where the block stays with other keys, an answer can name only an instance.
    const instance = model.configuration.declaresWhole(address) === "yes" ? someInstance(loss.entry, address) : address;
    // Forgetting one of unknown many would leave the others to be destroyed.
    const isUnknownMany = instance !== address;
    // Terraform refuses to forget a block that is still written, and a disabled one has no key to move away.
    const isDisabled = model.configuration.isDisabled(loss.at);
    if (!isUnknownMany && !isDisabled)
      choices.push({ flag: "forget", value, meaning: "Keep the object, and stop managing it" });
    if (!answered.vanished.has(stack)) {
      const isEmptied = model.configuration.tryFindBlock(address)?.repetition.keys?.size === 0;
      choices.push({
        flag: "destroy",
        value: answered.nameOf(stack, isEmptied ? address : instance),
        meaning: "Destroy the object",
      });
    }
    if (![address, ...group.map((each) => each.loss.entry.address)].some((each) => answered.hasArrived(stack, each)))
      choices.push({ flag: "undeployed", value, meaning: "It was never deployed" });
    if (loss.blockedMove && answered.has(stack, loss.blockedMove.to)) {
      const { to } = loss.blockedMove;
      choices.push({ flag: "undeployed", value: answered.nameOf(stack, to), meaning: `${to.text} was never deployed` });
    }
    const count = group.length > 1 ? `It stands for ${group.length} objects. ` : "";
    const why = crossing ? describeCrossing(crossing) : `No new home is certain: ${reason}.`;
    return {
      stack,
      address: address.text,
      reason: count + why,
      advice: withProviders.has(address.text)
        ? OWN_PROVIDERS
        : (takesPlace ?? (isUnknownMany ? FORGET_ALL : isDisabled ? FORGET_DISABLED : undefined)),
      choices,
    };
  });
}

function moveChoices(
  { stack, model: { configuration } }: Review,
  address: Address,
  group: readonly Leftover[],
  answered: AnsweredSnapshots,
): Choice[] {
  const homes = group.flatMap(({ loss: { entry }, candidates, crossing }) => {
    const atLevel = (candidate: Address): Address | undefined => tryAtLevelOf(address, entry, candidate);
    const elsewhere = crossing && atLevel(crossing.object.address);
    // A block that stays, with another kind of key, is the likeliest home of all.
    const ownBlock = configuration.tryFindBlock(address)?.repetition;
    const isRekeyed =
      address.text === entry.address.text &&
      ownBlock &&
      (ownBlock.keys ? entry.computed && ownBlock.kind === "single" : true);
    return [
      ...(crossing && elsewhere ? [{ from: address, to: elsewhere, prefix: `${crossing.toStack}:` }] : []),
      ...[...(isRekeyed ? [address.withKey(undefined)] : []), ...candidates.flatMap((each) => atLevel(each) ?? [])].map(
        (to) => ({ ...withKeys(entry, address, to, configuration), prefix: "" }),
      ),
    ];
  });
  const choices = homes
    .filter(({ from, to, prefix }) => to.isModule === address.isModule && from.text !== prefix + to.text)
    .map(({ from, to, prefix }): Choice => ({
      flag: "move",
      value: `${answered.nameOf(stack, from)}=${prefix}${to.text}`,
      meaning: `It is ${prefix}${to.text} now`,
    }));
  return uniqueBy(choices, ({ value }) => value).slice(0, MAX_CANDIDATES);
}

/** The part of an entry's new home that corresponds to the resource or module which the question is about. */
function tryAtLevelOf(about: Address, { address }: Entry, home: Address): Address | undefined {
  if (about.text === address.text) return home;
  return home.steps.at(about.steps.length - address.steps.length - 1)?.withKey(undefined);
}

/** A move between two kinds of key has to name the instance, also where only Terraform can list the keys. */
function withKeys(
  entry: Entry,
  from: Address,
  to: Address,
  configuration: Configuration,
): { from: Address; to: Address } {
  const repetition = configuration.tryFindBlock(to)?.repetition;
  if (!repetition || from.text !== entry.address.text || entry.computed?.at(-1) === repetition.kind)
    return { from, to };
  const instance = someInstance(entry, from);
  return { from: instance, to: repetition.keys ? to : to.withKey(repetition.kind === "count" ? 0 : BLANK) };
}

function someInstance({ address: own, computed }: Entry, address: Address): Address {
  const kind = own.text === address.text ? computed?.at(-1) : undefined;
  return kind ? address.withKey(kind === "count" ? 0 : BLANK) : address;
}

export function stackQuestions(
  { stack, comparison: { entries }, matching, snapshot: stored }: MatchedStack,
  newcomers: readonly Newcomers[],
  stacks: readonly SynthesizedStack[],
): Question[] {
  const snapshot = { stack, entries };
  const finding = describeLostStack(snapshot, newcomers);
  if (!finding) return [];
  const successor = tryFindSuccessor(snapshot, newcomers);
  const destinations = new Set(
    [successor ?? [], matching.leftovers.flatMap(({ crossing }) => crossing?.toStack ?? [])].flat(),
  );
  const fresh = new Set(
    newcomers.flatMap((other) => (other.isNew && (successor ?? other.stack) === other.stack ? other.stack : [])),
  );
  const renames: Choice[] = [];
  const migrated: Choice[] = [];
  for (const heir of stacks.filter(({ name }) => fresh.has(name)).slice(0, MAX_CANDIDATES)) {
    const value = `${stack}:=${heir.name}:`;
    const state = usesDefaultFileOf(heir.name, heir)
      ? "and both have the default state file"
      : "which has the same state";
    if (tryExplainLostState(stored ?? snapshot, heir) === undefined)
      renames.push({ flag: "move", value, meaning: `It is ${heir.name} now, ${state}` });
    else
      migrated.push({
        flag: "state",
        value,
        meaning: `It is ${heir.name} now, and I have migrated its state to the new location`,
      });
  }
  const heirs = stacks.filter(({ name }) => destinations.has(name));
  const backends =
    heirs.length === 0 ? [] : [...new Set(heirs.flatMap((heir) => tryGuessBackend(stack, heir) ?? [])), DEFAULT_STATE];
  const transfers = backends.slice(-MAX_CANDIDATES).map((backend): Choice => ({
    flag: "state",
    value: `${stack}:=${backend}`,
    meaning: `Transfer its objects, which are in ${backend === DEFAULT_STATE ? "CDKTF's default state file" : backend}`,
  }));
  const forget: Choice = {
    flag: "forget",
    value: `${stack}:`,
    meaning: "Stop tracking it; its state and objects stay as they are",
  };
  const went =
    successor === undefined && heirs.length > 0 ? ` Objects like them are new in ${[...destinations].join(", ")}.` : "";
  const advice = `If its state is somewhere else, give that backend as JSON with --state. If only another environment has it, list it in trackMigrations(app, { otherStacks }).`;
  return [
    {
      stack,
      reason: finding.message + went,
      advice: heirs.length > 0 ? advice : undefined,
      choices: [...renames, ...transfers, ...migrated, forget],
    },
  ];
}
