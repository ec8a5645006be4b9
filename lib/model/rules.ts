import { type Address, formatKey } from "./address";
import { findCyclesThroughChildren } from "./child-modules";
import { groupBy } from "./collections";
import type { Configuration } from "./configuration";
import type { Diagnostic, Report } from "./diagnostics";
import { movesWhole, orderMoves, sourceOf, targetOf } from "./move-graph";
import type { ImportTarget, Move, Removal, Statements } from "./statements";

const LISTED_KEYS = 5;

/** The reasons for which Terraform would refuse to plan, as far as they do not depend on state. */
export function findRejections(statements: Statements, configuration: Configuration): Diagnostic[] {
  const diagnostics = findMoveRejections(statements.moves, configuration);
  const report: Report = (diagnostic) => diagnostics.push(diagnostic);
  if (diagnostics.length === 0) checkCyclesThroughChildren(statements.moves, configuration, report);
  for (const removal of statements.removals) checkRemoval(removal, configuration, report);
  checkImports(statements.imports, configuration, report);
  return diagnostics;
}

/** What can be wrong once the blocks of child modules join those of a root that has no rejection. */
export function findConflicts({ moves, removals }: Statements, configuration: Configuration): Diagnostic[] {
  const diagnostics = findMoveRejections(moves, configuration);
  for (const removal of removals) checkRemoval(removal, configuration, (diagnostic) => diagnostics.push(diagnostic));
  return diagnostics;
}

function findMoveRejections(moves: readonly Move[], configuration: Configuration): Diagnostic[] {
  const diagnostics: Diagnostic[] = [];
  const report: Report = (diagnostic) => diagnostics.push(diagnostic);
  for (const move of moves) checkSource(move, configuration, report);
  checkAmbiguity(moves, report);
  // A cycle is usually the echo of a clearer problem.
  if (diagnostics.length === 0) checkCycles(moves, report);
  return diagnostics;
}

function checkSource(move: Move, configuration: Configuration, report: Report): void {
  const { from, to, origin } = move;
  if (from.text === to.text) report(sameAddress(from, origin));
  else if ((movesWhole(move) ? configuration.declaresWhole(from) : configuration.declaresInstance(from)) === "yes") {
    report(sourceStillDeclared(move));
  } else if (from.isModule !== to.isModule) {
    report({
      code: "invalid-address",
      path: origin,
      address: from.text,
      message: `A module and a resource cannot move into each other, as ${from.text} and ${to.text} would.`,
      fix: `Name the resource inside the module, as in ${(from.isModule ? from : to).text}.TYPE.NAME.`,
    });
  }
}

export function sameAddress(from: Address, origin: string): Diagnostic {
  return {
    code: "same-address",
    path: origin,
    address: from.text,
    message: "The old and the new address are the same, so nothing would move.",
    fix: "Give the path or address from before the refactor. If the object got its old name back, delete this declaration and keep the newer one.",
  };
}

export function sourceStillDeclared({ from, to, origin }: Move): Diagnostic {
  const rekeyed = from.withKey(undefined).text === to.withKey(undefined).text;
  const keys = `[[${[from.key, to.key].map((key) => (key === undefined ? "null" : JSON.stringify(key))).join(", ")}], ...]`;
  return {
    code: "source-still-declared",
    path: origin,
    address: from.text,
    message: `It is to move to ${to.text} but is still declared, and Terraform refuses that ("Moved object still exists").`,
    fix: rekeyed
      ? `Stop declaring the old key. To shift or swap keys in one apply, give the construct a new id and declare { from: ${JSON.stringify(from.withKey(undefined).text)}, to: RENAMED, keys: ${keys} }.`
      : `Give the construct that now has the old address another id, such as "${from.name}-v2". The name is free again once "npx cdktf-migrate prune" finds that this move can go, and it is deleted. ` +
        `A swap takes two applies, the first to new names. If this is a new construct inside a moved one, add except: [THE_CONSTRUCT].`,
  };
}

function checkAmbiguity(moves: readonly Move[], report: Report): void {
  for (const [sharedEnd, otherEnd, end] of [
    [sourceOf, targetOf, "from"],
    [targetOf, sourceOf, "to"],
  ] as const) {
    const firsts = new Map<string, Move>();
    for (const move of moves) {
      const first = firsts.get(sharedEnd(move));
      if (!first) firsts.set(sharedEnd(move), move);
      else if (otherEnd(first) !== otherEnd(move)) {
        report({
          code: "ambiguous-move",
          path: move.origin,
          address: move[end].text,
          message: `This moves ${move.from.text} to ${move.to.text}, while ${first.origin} moves ${first.from.text} to ${first.to.text}.`,
          fix: "Keep one of the two. To leave a construct out of a subtree move, add except: [THE_CONSTRUCT].",
        });
      }
    }
  }
}

function checkCycles(moves: readonly Move[], report: Report): void {
  for (const { from, to, origin } of orderMoves(moves).cyclic) {
    report({
      code: "move-cycle",
      path: origin,
      address: from.text,
      message: `The move to ${to.text} is one of several that lead back to one another.`,
      fix: "Delete the move that leaves the address where the object should end up.",
    });
  }
}

function checkCyclesThroughChildren(moves: readonly Move[], configuration: Configuration, report: Report): void {
  const { cyclic, through } = findCyclesThroughChildren(moves, configuration);
  for (const { from, to, origin } of cyclic) {
    report({
      code: "move-cycle",
      path: origin,
      address: from.text,
      message: `The move to ${to.text} has to come both before and after a module's own move to ${through[0]?.to.withoutKeys().text}, which Terraform makes in all instances at once.`,
      fix: "Give the module call a new id as well, and move to that. Or apply the module's own move first, and delete its block.",
    });
  }
}

/**
 * Terraform orders the moves that it implies as if they were blocks of the root, so they can close a cycle.
 * `moves` are the root's, and have no rejection by themselves.
 */
export function findImpliedCycles(
  moves: readonly Move[],
  implied: readonly Move[],
  configuration: Configuration,
): Diagnostic[] {
  // No block names such a resource, so only the moves of the modules around it bear on it.
  const nested = new Set(implied.filter(({ from }) => from.parent));
  if (nested.size === 0) return [];
  const all = [...moves, ...nested];
  const { cyclic, through } = findCyclesThroughChildren(all, configuration);
  const waiting = cyclic.length > 0 ? [...cyclic, ...through] : orderMoves(all).cyclic;
  const byCall = new Map(waiting.map((move) => [move.from.withoutKeys().text, move]));
  return waiting.flatMap((move): Diagnostic[] => {
    const calls = nested.has(move) ? (move.from.parent?.withoutKeys().steps ?? []) : [];
    const [around] = calls.flatMap(({ text }) => byCall.get(text) ?? []);
    // A move that merely lies between two others of the cycle would not tell the user what to change.
    if (!around) return [];
    const change = move.to.key === 0 ? "gains" : "loses";
    return [
      {
        code: "move-cycle",
        path: around.origin,
        address: move.from.text,
        message: `It ${change} count, and Terraform's own move for that has to come both before and after the move of ${around.from.text} to ${around.to.text}.`,
        fix: "Apply the move first, with count as it was, and then change count.",
      },
    ];
  });
}

export function removedStillDeclared({ from, origin }: Removal): Diagnostic {
  return {
    code: "removed-still-declared",
    path: origin,
    address: from.text,
    message: "It is to leave the state but is still declared, and Terraform refuses that.",
    fix: `Delete the construct or key that declares it, or give that construct another id, such as "${from.name}-v2".`,
  };
}

function checkRemoval(removal: Removal, configuration: Configuration, report: Report): void {
  if (configuration.declaresBlock(removal.from) === "yes") report(removedStillDeclared(removal));
}

function checkImports(imports: readonly ImportTarget[], configuration: Configuration, report: Report): void {
  for (const rivals of groupBy(imports, ({ to }) => to.text).values()) {
    rivals.forEach(({ to, origin, workspace }, index) => {
      const rival = rivals.find(
        (other, at) =>
          at < index && (other.workspace === undefined || (workspace ?? other.workspace) === other.workspace),
      );
      if (rival) {
        report({
          code: "duplicate-import",
          path: origin,
          address: to.text,
          message: `${rival.origin} imports to this address too.`,
          fix: "Keep one import. Where both re-import the same object, give both the id that the provider takes today.",
        });
      } else if (configuration.declaresInstance(to) === "no") {
        report(targetNotDeclared(to, origin, configuration, "the import would fail", "ids"));
      }
    });
  }
}

/** Explains why an address is not declared: a missing block, the wrong kind of key, or a missing key. */
export function targetNotDeclared(
  target: Address,
  origin: string,
  configuration: Configuration,
  outcome: string,
  keysProp: string,
): Diagnostic {
  const step = target.steps.find((each) => configuration.declaresInstance(each) === "no") ?? target;
  const repetition = configuration.tryFindBlock(step)?.repetition;
  const block = step.withKey(undefined).text;
  const keys = [...(repetition?.keys ?? [])].filter((key) => key !== undefined).map(formatKey);
  const listed =
    keys.length > 0 ? ` (${keys.slice(0, LISTED_KEYS).join(", ")}${keys.length > LISTED_KEYS ? ", ..." : ""})` : "";
  const where = step === target ? keysProp : "the address";
  const [reason, fix] = (
    {
      absent: [
        `${block} does not exist`,
        "Correct the address, or pass the construct itself so that it cannot be mistyped.",
      ],
      single: [`${block} has neither count nor for_each`, `Leave the key out of ${where}.`],
      count: [`${block} has count${listed}`, `Give one of its indexes in ${where}, as a number: 0, not "0".`],
      for_each: [`${block} has for_each${listed}`, `Give one of its keys in ${where}, as a string.`],
    } as const
  )[repetition?.kind ?? "absent"];
  return {
    code: "target-not-declared",
    path: origin,
    address: target.text,
    message: `Nothing declares this address, so ${outcome}: ${reason}.`,
    fix,
  };
}
