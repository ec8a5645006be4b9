// The blocks that child modules hold, and how they bear on those of the root.
import { type Address, MODULE } from "./address";
import type { Configuration } from "./configuration";
import { findPrecedences, movesWhole, orderBy } from "./move-graph";
import type { Move, Statements } from "./statements";

interface ChildStatements extends Statements {
  readonly instance: Address;
}

/** The blocks of child modules, spelled out for each module instance at or around the addresses. */
export function childStatements(addresses: readonly Address[], configuration: Configuration): ChildStatements[] {
  const instances = new Map<string, Address>();
  const collect = (address: Address): void => {
    for (let module = address.isModule ? address : address.parent; module; module = module.parent)
      instances.set(module.text, module);
  };
  addresses.forEach(collect);

  const nested: ChildStatements[] = [];
  for (const instance of instances.values()) {
    const module = configuration.tryFindBlock(instance)?.module;
    if (!module || module.statements.moves.length + module.statements.removals.length === 0) continue;
    // A module that calls itself would lead on for ever.
    if (instance.parent?.steps.some((caller) => configuration.tryFindBlock(caller)?.module === module)) continue;
    const { statements } = module;
    const moves = statements.moves.map((move) => ({
      ...move,
      from: move.from.within(instance),
      to: move.to.within(instance),
    }));
    // What moves into a call, or is one, meets that call's own blocks.
    for (const { to } of moves) collect(to);
    const removals = statements.removals.map((removal) => ({ ...removal, from: removal.from.within(instance) }));
    nested.push({ instance, moves, removals, imports: [] });
  }
  return nested;
}

/**
 * Terraform orders a child's block once for all instances of the child. So moves that concern different instances can
 * wait for one another through it. This returns those of the root that do, and the children's blocks that link them.
 */
export function findCyclesThroughChildren(
  moves: readonly Move[],
  configuration: Configuration,
): { readonly cyclic: readonly Move[]; readonly through: readonly Move[] } {
  const ends = inCallsNamedTwice(moves).flatMap(({ from, to }) => [from, to]);
  const children = childStatements(
    ends.flatMap((end) => withCallsBelow(end, configuration)),
    configuration,
  );
  const blocks = new Map<string, Move>();
  const spellings = new Map<Move, { readonly block: Move; readonly depth: number }>();
  for (const { instance, moves: spelled } of children) {
    for (const [index, move] of spelled.entries()) {
      const block = blocks.getOrInsert(`${instance.withoutKeys().text} ${index}`, move);
      spellings.set(move, { block, depth: instance.steps.length });
    }
  }
  if (blocks.size === 0) return { cyclic: [], through: [] };

  const { cyclic } = orderBy([...moves, ...blocks.values()], (precede) =>
    findPrecedences([...moves, ...spellings.keys()], (first, second) => {
      const [earlier, later] = [spellings.get(first), spellings.get(second)];
      // Terraform makes an exception for a move that only changes the keys of a module, unless it continues the other.
      if ((later?.depth ?? 0) < (earlier?.depth ?? 0) && rekeysModule(second) && !continues(second, first)) return;
      precede(earlier?.block ?? first, later?.block ?? second);
    }),
  );
  return {
    cyclic: cyclic.filter((move) => !spellings.has(move)),
    through: cyclic.filter((move) => spellings.has(move)),
  };
}

/** A cycle has to enter a call and leave it, so the other modules need not be read. */
function inCallsNamedTwice(moves: readonly Move[]): Move[] {
  const callsOf = ({ from, to }: Move): string[] =>
    [from, to].flatMap(({ outermost }) => (outermost.isModule ? outermost.block : []));
  const withCalls = moves.filter(({ from, to }) => from.outermost.isModule || to.outermost.isModule);
  const mentions = new Map<string, number>();
  for (const call of withCalls.flatMap(callsOf)) mentions.set(call, (mentions.get(call) ?? 0) + 1);
  return withCalls.filter((move) => callsOf(move).some((call) => mentions.get(call) !== 1));
}

/** `callers` stops a module that calls itself. */
function withCallsBelow(address: Address, root: Configuration, callers: readonly Configuration[] = []): Address[] {
  const module = root.tryFindBlock(address)?.module;
  if (!module || callers.includes(module)) return [address];
  const calls = [...module.blocks.values()].filter(({ type }) => type === MODULE);
  return [
    address,
    ...calls.flatMap((call) => withCallsBelow(call.address.withParent(address), root, [...callers, module])),
  ];
}

function rekeysModule({ from, to }: Move): boolean {
  return from.isModule && !movesWhole({ from, to }) && from.withoutKeys().text === to.withoutKeys().text;
}

function continues({ from }: Move, first: Move): boolean {
  return first.to.text === (movesWhole(first) ? from.withKey(undefined) : from).text;
}
