import type { Address } from "./address";
import { childStatements } from "./child-modules";
import { append } from "./collections";
import type { Configuration } from "./configuration";
import type { Diagnostic } from "./diagnostics";
import { orderMoves } from "./move-graph";
import { findConflicts, findImpliedCycles, findRejections } from "./rules";
import { StateTree } from "./state-tree";
import { type ImportTarget, mergeStatements, type Move, type Removal, type Statements } from "./statements";

/** The origin of a move that Terraform makes with no block. */
export const IMPLIED = "Terraform";

/** What a plan will do with one object of the state. */
export interface Fate {
  /** `unknown`: its address depends on computed keys, or lies in a module that cannot be read. */
  readonly action: "kept" | "forgotten" | "destroyed" | "unknown";
  readonly from: Address;
  /** Its address after the moves. */
  readonly to: Address;
  /** The moves that carry it, in order. */
  readonly moves: readonly Move[];
  /** A move that selects it, but whose target is taken. */
  readonly blockedMove?: Move;
  /** The block that asks for it to be forgotten or destroyed. */
  readonly removal?: Removal;
}

export interface Prediction {
  /** Why the plan fails. If there are any, the rest is empty. */
  readonly rejections: readonly Diagnostic[];
  /** Why it fails all the same for these objects. The fates then tell what a plan does once that is cured. */
  readonly impliedCycles?: readonly Diagnostic[];
  /** One for each object, in the order given. */
  readonly fates: readonly Fate[];
  /** The imports that take effect; one onto an address in state does nothing. */
  readonly imports: readonly ImportTarget[];
}

export interface Situation {
  /** The resource instances in state. */
  readonly objects: readonly Address[];
  readonly configuration: Configuration;
  /** The root module's blocks. Those of child modules are read from the configuration. */
  readonly statements: Statements;
  /** @default "default" */
  readonly workspace?: string;
}

interface Journey {
  readonly from: Address;
  to: Address;
  readonly moves: Move[];
  blockedMove?: Move;
}

/** The model: what `terraform plan` does with each object, as far as addresses decide it. */
export function predictFates(situation: Situation): Prediction {
  const { objects, configuration, workspace = "default" } = situation;
  const rejections = findRejections(situation.statements, configuration);
  if (rejections.length > 0) return { rejections, fates: [], imports: [] };

  let { statements } = situation;
  let { journeys, implied } = travel(objects, statements.moves, configuration);
  // A block can clash with those of a declared instance that holds no object yet.
  const modules = new Map<string, Address>();
  for (const { from, to } of statements.moves) {
    for (const module of [from.parent, to.parent])
      if (module && configuration.declaresInstance(module) === "yes") modules.set(module.text, module);
  }
  // The blocks of one module can take an object into another, which has blocks of its own.
  for (let known = 0; ;) {
    for (const { from, to } of journeys) {
      if (from.parent) modules.set(from.parent.text, from.parent);
      if (to.parent) modules.set(to.parent.text, to.parent);
    }
    const nested = childStatements([...modules.values()], configuration);
    if (nested.length === known) break;
    known = nested.length;
    statements = mergeStatements(situation.statements, ...nested);
    const conflicts = findConflicts(statements, configuration);
    if (conflicts.length > 0) return { rejections: conflicts, fates: [], imports: [] };
    ({ journeys, implied } = travel(objects, statements.moves, configuration));
  }

  const removals = new Map<string, Removal[]>();
  for (const removal of statements.removals) append(removals, removal.from.withoutKeys().text, removal);
  const fates = journeys.map((journey): Fate => {
    const declared = configuration.declaresInstance(journey.to);
    if (declared !== "no") return { ...journey, action: declared === "yes" ? "kept" : "unknown" };
    const covering = journey.to.withoutKeys().steps.flatMap((step) => removals.get(step.text) ?? []);
    const removal = covering.find(({ destroy }) => !destroy) ?? covering[0];
    return { ...journey, action: removal?.destroy === false ? "forgotten" : "destroyed", removal };
  });
  const taken = new Set(statements.imports.length > 0 ? fates.map(({ to }) => to.text) : []);
  const imports = statements.imports.filter(
    (target) => (target.workspace ?? workspace) === workspace && !taken.has(target.to.text),
  );
  const impliedCycles = findImpliedCycles(situation.statements.moves, implied, configuration);
  return { rejections, impliedCycles, fates, imports };
}

function travel(
  objects: readonly Address[],
  moves: readonly Move[],
  configuration: Configuration,
): { journeys: Journey[]; implied: Move[] } {
  const journeys = objects.map((from): Journey => ({ from, to: from, moves: [] }));
  const implied = impliedMoves(objects, moves, configuration);
  if (moves.length + implied.length === 0) return { journeys, implied };
  const state = new StateTree<Journey>();
  for (const journey of journeys) state.add(journey.from, journey);
  for (const move of orderMoves([...moves, ...implied]).ordered) {
    state.move(move, (journey, moved) => {
      if (moved) journey.moves.push(move);
      else journey.blockedMove = move;
    });
  }
  state.forEach((journey, address) => (journey.to = address));
  return { journeys, implied };
}

/** A resource that gains or loses `count` moves to or from index 0 by itself, unless a block names it. */
function impliedMoves(objects: readonly Address[], moves: readonly Move[], configuration: Configuration): Move[] {
  const candidates = objects.flatMap((from): Move[] => {
    if (from.key !== undefined && from.key !== 0) return [];
    const kind = configuration.tryFindBlock(from)?.repetition.kind;
    if (kind !== (from.key === 0 ? "single" : "count")) return [];
    return [{ from, to: from.withKey(from.key === 0 ? undefined : 0), origin: IMPLIED }];
  });
  if (candidates.length === 0) return [];
  const named = new Set(moves.flatMap(({ from, to }) => [from.withKey(undefined).text, to.withKey(undefined).text]));
  return candidates.filter(({ from }) => !named.has(from.withKey(undefined).text));
}
