import type { Address } from "../model/address";
import { groupBy, uniqueBy } from "../model/collections";
import type { Configuration } from "../model/configuration";
import { MoveRoutes } from "../model/move-graph";
import type { Comparison } from "./comparison";
import { isPlaceholder } from "./inventory";
import type { LossMatching, Match } from "./losses";
import type { MigrationStatement, RecordedMove } from "./migration";

interface PathMove extends RecordedMove {
  readonly origin: string;
  readonly fromPath?: string;
  readonly toPath?: string;
}

/** The fewest statements that carry out the matches: one for a module, a whole resource or a subtree. */
export function compact(
  stack: string,
  matching: LossMatching,
  comparison: Comparison,
  configuration: Configuration,
): MigrationStatement[] {
  const { matches, leftovers } = matching;
  const stayingBehind = groupBy(leftovers, ({ loss }) => loss.at.withKey(undefined).text);
  const occupied = new Set<string>();
  for (const { address } of comparison.kept.keys()) {
    for (const step of address.steps) occupied.add(step.text).add(step.withKey(undefined).text);
  }

  const moves: PathMove[] = [];
  const level = ({ loss: { at } }: Match): number => 2 * at.steps.length + Number(!at.isModule);
  for (const [, sameLevel] of [...groupBy(matches, level)].sort(([left], [right]) => left - right)) {
    const routes = new MoveRoutes(moves);
    const current = (match: Match): Address => routes.inFinalModule(match.loss.at);
    const open = sameLevel.filter((match) => current(match).text !== match.object.address.text);
    const claimed = new Set<string>();
    for (const group of groupBy(open, (match) => current(match).withKey(undefined).text).values()) {
      const [first] = group;
      const from = current(first).withKey(undefined);
      const to = first.object.address.withKey(undefined);
      const rekeyed = group.filter(({ loss, object }) => loss.at.key !== object.address.key);
      const left = stayingBehind.get(first.loss.at.withKey(undefined).text) ?? [];
      const asWhole =
        (group.length === 1
          ? rekeyed.length === 0 || first.loss.entry.computed !== undefined
          : rekeyed.length < group.length) &&
        group.every(({ object }) => object.address.withKey(undefined).text === to.text) &&
        configuration.declaresWhole(from) !== "yes" &&
        (first.follows === true || !(occupied.has(to.text) || claimed.has(to.text))) &&
        // What comes along under a key that the new block declares would be taken for that instance.
        [...rekeyed, ...left].every(
          ({ loss }) => loss.at.key === undefined || configuration.declaresInstance(to.withKey(loss.at.key)) !== "yes",
        );
      if (asWhole) moves.push(moveOf(first, from, to));
      for (const match of asWhole ? rekeyed.filter(({ loss }) => !loss.entry.computed?.at(-1)) : group) {
        const { address } = match.object;
        // A module moves only onto a free address. Otherwise what it holds moves piece by piece.
        if (address.isModule && !match.follows && occupied.has(address.text)) continue;
        moves.push(moveOf(match, asWhole ? to.withKey(match.loss.at.key) : current(match), address));
        if (!match.follows) claimed.add(address.withKey(undefined).text);
      }
      if (!first.follows) claimed.add(to.text);
    }
  }
  return groupBySubtree(stack, moves);
}

/**
 * Terraform makes these moves by itself, but only from the present name and only while no block names the resource.
 * A state that lags behind a later rename needs them written down.
 */
export function impliedStatements(stack: string, { implied = [] }: Comparison): MigrationStatement[] {
  return uniqueBy(implied, ({ from }) => from.text)
    .filter(({ from }) => !from.steps.some(({ key }) => isPlaceholder(key)))
    .map(({ from, to }) => ({ stack, action: "move", from, to, why: `it ${to.key === 0 ? "gained" : "lost"} count` }));
}

function moveOf({ loss, object, reason }: Match, from: Address, to: Address): PathMove {
  return { from, to, why: reason, origin: "", fromPath: loss.entry.path, toPath: object.path };
}

function groupBySubtree(stack: string, moves: readonly PathMove[]): MigrationStatement[] {
  const bare = ({ from, to, why }: PathMove): RecordedMove => ({ from, to, why });
  const trees = groupBy(moves, (move) => tryChangedPrefixes(move)?.join("//") ?? move);
  return [...trees.values()].map((group): MigrationStatement => {
    const [fromPath, toPath] = (group.length > 1 && tryChangedPrefixes(group[0])) || [];
    if (fromPath === undefined || toPath === undefined) return { stack, action: "move", ...bare(group[0]) };
    return { stack, action: "move-tree", fromPath, toPath, moves: group.map(bare) };
  });
}

/** What is left of the two paths without their common end. */
function tryChangedPrefixes({ from, to, fromPath, toPath }: PathMove): [string, string] | undefined {
  if (fromPath === undefined || toPath === undefined || from.outermost.block === to.outermost.block) return undefined;
  const [before, after] = [fromPath.split("/"), toPath.split("/")];
  while (before.length > 0 && before.at(-1) === after.at(-1)) {
    before.pop();
    after.pop();
  }
  return [`/${before.join("/")}`, `/${after.join("/")}`];
}
