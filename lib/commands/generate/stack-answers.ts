import type { Snapshot } from "../../history/snapshot";
import { CommandError } from "../errors";
import { parseAssignments } from "../stack-address";
import type { SynthesizedStack } from "../synthesis";
import {
  hasLeftStateBehind,
  isSeenDeployed,
  parseLocation,
  toLocation,
  tryExplainLostState,
  tryFindHeir,
  tryGuessBackend,
  usesDefaultFileOf,
} from "./gone-stacks";
import { adoptDeclared, transferStatement } from "./transfers";
import type { WorkingCopy } from "./working-copy";

export function adoptTransfers(copy: WorkingCopy): void {
  const { app, committed } = copy.baseline;
  const known = new Map<string, Set<string>>();
  const statements = adoptDeclared(app.stacks, ({ id, origin, fromStack, fromBackend }) => {
    const snapshot = committed?.(fromStack);
    const passedOrRecorded = known.getOrInsertComputed(fromStack, () => {
      const recorded = copy.records.get(fromStack)?.transfers ?? [];
      return new Set([...(snapshot?.transfers ?? []), ...recorded.map((each) => each.id)]);
    });
    if (!snapshot || passedOrRecorded.has(id)) return false;
    if (copy.vanished.has(fromStack))
      copy.locations.set(fromStack, toLocation(fromBackend, `fromBackend of ${origin}`));
    return copy.vanished.has(fromStack) || Boolean(app.names?.present.includes(fromStack));
  });
  for (const statement of statements) copy.statements.push(statement);
}

export function dropStack(copy: WorkingCopy, text: string): void {
  const stack = text.slice(0, -1);
  const { present = [], elsewhere = [] } = copy.baseline.app.names ?? {};
  const isUnknown = copy.records.has(stack) && ![...present, ...elsewhere].includes(stack);
  if (!isUnknown) takeVanished(copy, text);
  copy.statements.push({ stack, action: "drop-stack" });
}

/** Finds the states of the stacks that are gone, and renames those that were answered or are certain. */
export function settleStacks(copy: WorkingCopy, states: readonly string[], moves: readonly [string, string][]): void {
  const { baseline, vanished, locations } = copy;
  // `--state OLD:=NEW:` is a rename after which the user has migrated the state.
  const migrated = new Map<string, string>();
  for (const [stack, location] of parseAssignments("--state", states, "OLD_STACK:=BACKEND")) {
    if (location.endsWith(":")) migrated.set(stack, location);
    else locations.set(vanishedSnapshot(copy, stack).stack, parseLocation(location));
  }
  const renames = [...moves.filter(([from, to]) => migrated.get(from) !== to), ...migrated];
  const stated = new Set(locations.keys());
  for (const stack of vanished.keys())
    if (!locations.has(stack) && hasLeftStateBehind(stack, baseline)) locations.set(stack, {});

  const recorded = resumeRenames(copy, renames);
  for (const [from, to] of renames) {
    if (recorded.get(from) === to) continue;
    const snapshot = takeVanished(copy, from);
    const heir = baseline.app.stacks.find(({ name }) => `${name}:` === to);
    if (!heir || copy.snapshots.get(heir.name)?.entries.length)
      throw new CommandError(`A stack can only be renamed to a new stack of the app, written as ${from}=NEW_STACK:.`);
    // The default file is named after its stack, so there an empty state cannot be the old one.
    const startsEmpty = !isSeenDeployed(heir) && (locations.has(snapshot.stack) || usesDefaultFileOf(heir.name, heir));
    const isTransferred = stated.has(snapshot.stack) || (startsEmpty && !migrated.has(from));
    if (!migrated.has(from) && !(isTransferred && locations.has(snapshot.stack))) requireSameState(snapshot, heir);
    if (isTransferred) {
      carryOver(copy, snapshot, heir.name);
    } else {
      copy.setSnapshot(heir.name, renameSnapshot(snapshot, heir.name));
      copy.statements.push({ stack: heir.name, action: "rename-stack", fromStack: snapshot.stack });
    }
  }

  for (const stack of [...vanished.keys()].filter((name) => locations.has(name))) {
    const snapshot = vanishedSnapshot(copy, `${stack}:`);
    const heir = tryFindHeir(snapshot, baseline);
    if (!heir || copy.snapshots.get(heir.stack.name)?.entries.length) continue;
    // Two stacks that are gone can both look like one that is new.
    const hasRival = baseline.app.vanished.some(
      (other) => other.stack !== stack && tryFindHeir(other, baseline)?.stack === heir.stack,
    );
    if (!stated.has(stack) && (hasRival || !heir.isUnchanged || isSeenDeployed(heir.stack))) continue;
    copy.dismiss(stack);
    carryOver(copy, snapshot, heir.stack.name);
  }
}

/** Renames the snapshots that a run which was cut off after its migration has left, and returns those renames as answers. */
function resumeRenames(copy: WorkingCopy, renames: readonly [string, string][]): Map<string, string> {
  const resumed = new Map<string, string>();
  for (const statement of copy.baseline.migrations.at(-1)?.statements ?? []) {
    if (statement.action !== "rename-stack" || !copy.vanished.has(statement.fromStack)) continue;
    const { fromStack, stack } = statement;
    // Beside the new snapshot, the old one may also be that of a later stack with the same name.
    const written = copy.snapshots.get(stack);
    const isRepeated = renames.some(([from, to]) => from === `${fromStack}:` && to === `${stack}:`);
    if (!copy.snapshots.has(stack) || (written && !isRepeated)) continue;
    const old = takeVanished(copy, `${fromStack}:`);
    copy.setSnapshot(stack, written ?? renameSnapshot(old, stack));
    resumed.set(`${fromStack}:`, `${stack}:`);
  }
  return resumed;
}

function requireSameState(snapshot: Snapshot, heir: SynthesizedStack): void {
  const reason = tryExplainLostState(snapshot, heir);
  if (reason === undefined) return;
  const rename = `${snapshot.stack}:=${heir.name}:`;
  throw new CommandError(
    `--move ${rename} is refused: ${reason}, so Terraform would start from an empty state and create every object again. ` +
      `Keep the previous location in the backend of ${heir.name}, or transfer the state with --state '${snapshot.stack}:=${tryGuessBackend(snapshot.stack, heir) ?? "BACKEND"}'. ` +
      `If you have migrated the state yourself, or the snapshot records another environment's location, pass --state ${rename}`,
  );
}

/** The previous locations are dropped, or a rename back would pass for one that keeps its state. */
function renameSnapshot(snapshot: Snapshot, stack: string): Snapshot {
  const entries = snapshot.entries.map((entry) => ({
    previous: { stack: snapshot.stack, address: entry.address },
    ...entry,
  }));
  return { ...snapshot, stack, entries, stateLocations: undefined };
}

function carryOver(copy: WorkingCopy, snapshot: Snapshot, heir: string): void {
  const { stack } = snapshot;
  copy.addTransfers([transferStatement(snapshot, heir, [], { rest: true })]);
  copy.statements.push({ stack, action: "retire-stack", ...copy.locations.get(stack) });
}

function vanishedSnapshot(copy: WorkingCopy, text: string): Snapshot {
  const stack = text.slice(0, -1);
  const snapshot = text.endsWith(":") && copy.vanished.has(stack) ? copy.snapshots.get(stack) : undefined;
  if (snapshot) return snapshot;
  throw new CommandError(`${text} does not name a stack that has a snapshot and is gone from the app.`);
}

function takeVanished(copy: WorkingCopy, text: string): Snapshot {
  const snapshot = vanishedSnapshot(copy, text);
  copy.dismiss(snapshot.stack);
  return snapshot;
}
