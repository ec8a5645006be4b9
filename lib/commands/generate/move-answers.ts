import { type MigrationStatement, movesIn, type RecordedMove } from "../../history/migration";
import type { Address } from "../../model/address";
import { groupBy } from "../../model/collections";
import { MoveRoutes, movesWhole } from "../../model/move-graph";
import { CommandError } from "../errors";
import { parseStackAddress } from "../stack-address";
import type { SynthesizedStack } from "../synthesis";
import { type TransferStatement, transferStatement } from "./transfers";
import { declares, keyOf, requireKey, type WorkingCopy } from "./working-copy";

export type Disposal = "forget" | "destroy";

export type DeferredMove = MigrationStatement & { readonly action: "move" };

interface Mover extends WorkingCopy {
  readonly deferredMoves: DeferredMove[];
  tryTakeDisposal(stack: string, address: Address): Disposal | undefined;
}

interface AnsweredMove extends RecordedMove {
  readonly source: SynthesizedStack;
  readonly destination: SynthesizedStack;
}

export function readMove(copy: Mover, fromText: string, toText: string): AnsweredMove {
  const { stack: source, address: from } = copy.locate(fromText);
  const { stack: toStack = source.name, address: to } = parseStackAddress(toText, copy.names);
  if (!to) throw new CommandError(`${toText} is a stack. Add the address that ${from.text} has there.`);
  requireKey(to);
  const destination = copy.stackNamed(`${toStack}:`);
  const { configuration } = destination;
  if (
    configuration.declaresBlock(to) === "no" ||
    (to.key !== undefined && configuration.declaresInstance(to) === "no")
  ) {
    throw new CommandError(
      `The stack ${toStack} does not declare ${to.text}, so Terraform would destroy what moves there.`,
    );
  }
  return { source, destination, from, to, why: "given as an answer" };
}

/** Each becomes a block where one can do it, and otherwise a route of a transfer. */
export function applyMoves(copy: Mover, moves: readonly AnsweredMove[]): void {
  const sources = new Set(moves.map(({ source, from }) => keyOf(source.name, from)));
  const transfers: TransferStatement[] = [];
  for (const group of groupBy(moves, ({ source, destination }) =>
    JSON.stringify([source.name, destination.name]),
  ).values()) {
    const [{ source, destination }] = group;
    const bare = ({ from, to, why }: AnsweredMove): RecordedMove => ({ from, to, why });
    const routes =
      source === destination && copy.baseline.source === "snapshot"
        ? blockedAmong(group)
        : new Set(source === destination ? [] : group);
    for (const move of group.filter((each) => !routes.has(each))) {
      const statement: DeferredMove = { stack: source.name, action: "move", ...bare(move) };
      if (leavesRenamedLoop(copy, move)) copy.deferredMoves.push(statement);
      else copy.statements.push(statement);
    }
    const snapshot = copy.snapshots.get(source.name);
    if (routes.size === 0 || !snapshot) continue;
    for (const route of routes) checkRoute(copy, route, sources);
    // In another stack, what the snapshot has at the target may be a copy that was never deployed.
    const byDisposal =
      source === destination
        ? [[tryDisposalFor(copy, [...routes], sources), [...routes]] as const]
        : groupBy(routes, ({ to }) => copy.tryTakeDisposal(destination.name, to));
    for (const [displaced, own] of byDisposal)
      transfers.push(transferStatement(snapshot, destination.name, own.map(bare), { displaced }));
  }
  copy.addTransfers(transfers);
}

/** Applied first, such a move would pass for the loop's only instance, and those of other variable values would be lost. */
function leavesRenamedLoop(copy: Mover, { source, from }: AnsweredMove): boolean {
  return (
    from.key !== undefined &&
    source.configuration.declaresWhole(from.withKey(undefined)) === "no" &&
    copy.locate(keyOf(source.name, from)).entries.some(({ defaultKeys }) => defaultKeys)
  );
}

/** Restates each deferred move under the name that `statements` give its loop. */
export function restateDeferredMoves(
  deferred: readonly DeferredMove[],
  statements: readonly MigrationStatement[],
): DeferredMove[] {
  return [...groupBy(deferred, ({ stack }) => stack)].flatMap(([stack, moves]) => {
    const earlier = statements.flatMap((each) => (each.stack === stack ? movesIn(each) : []));
    const routes = new MoveRoutes(earlier.map((move) => ({ ...move, origin: "" })));
    return moves
      .map((move) => ({ ...move, from: routes.destination(move.from, false) }))
      .filter(({ from, to }) => from.text !== to.text);
  });
}

function checkRoute(copy: Mover, { source, destination, from, to }: AnsweredMove, sources: ReadonlySet<string>): void {
  const refuse = (reason: string): never => {
    throw new CommandError(`${source.name}:${from.text} cannot go to ${destination.name}:${to.text}: ${reason}`);
  };
  if (copy.baseline.source === "plan")
    refuse("no block moves an object between states. Declare a Transfer, or run generate without --from-plan.");
  if (from.type !== to.type) refuse("that takes a transfer, which keeps an object's type.");
  if (source === destination) return;
  if (sources.has(keyOf(destination.name, to)))
    refuse("an object is only now leaving that address. Give one of them a new id, or declare both with Transfer.");
  if (copy.vanished.has(source.name) && !copy.locations.has(source.name))
    refuse(`nothing says where ${source.name} kept its state. Add --state ${source.name}:=BACKEND.`);
}

function tryDisposalFor(
  copy: Mover,
  routes: readonly AnsweredMove[],
  sources: ReadonlySet<string>,
): Disposal | undefined {
  const overwritten = routes.filter(({ source: { name }, to }) => copy.has(name, to) && !sources.has(keyOf(name, to)));
  const disposals = overwritten.map(({ source: { name }, from, to }) => {
    const disposal = copy.tryTakeDisposal(name, to);
    if (disposal) return disposal;
    throw new CommandError(
      `${from.text} would take the place of the object at ${to.text}. Say what becomes of that one, with --move, --forget or --destroy.`,
    );
  });
  if (new Set(disposals).size <= 1) return disposals[0];
  throw new CommandError("One transfer either forgets or destroys what it displaces. Answer the same for each.");
}

/** The moves within a stack that no block can make: those from an address that is still declared, and into one. */
function blockedAmong(moves: readonly AnsweredMove[]): Set<AnsweredMove> {
  const refused = moves.filter(
    (move) => move.from.text !== move.to.text && declares(move.source, move.from, movesWhole(move)),
  );
  const vacated = new Set(refused.map(({ from }) => from.text));
  return new Set([...refused, ...moves.filter(({ to }) => vacated.has(to.text))]);
}
