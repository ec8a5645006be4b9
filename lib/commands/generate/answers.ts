import type { Recorded } from "../../history/replay";
import type { Entry } from "../../history/snapshot";
import { type Address, selectorsOf } from "../../model/address";
import type { Block } from "../../model/configuration";
import { kindOfKey } from "../../model/repetition";
import { CommandError } from "../errors";
import { parseStackAddress, splitAtEquals } from "../stack-address";
import type { Baseline } from "./baseline";
import { applyMoves, type DeferredMove, type Disposal, readMove } from "./move-answers";
import { adoptTransfers, dropStack, settleStacks } from "./stack-answers";
import type { Answers } from "./types";
import { entriesBySelector } from "./transfers";
import { declares, keyOf, WorkingCopy } from "./working-copy";

export const OWN_PROVIDERS =
  "The module has a provider block of its own, without which Terraform can neither forget nor destroy what it holds. " +
  'Declare a ProviderMove for it, with providers and remaining: "forget" or "destroy".';

/** The snapshots as the answers leave them, with the answers that wait for a match. */
export class AnsweredSnapshots extends WorkingCopy {
  /** What the answers leave to do. */
  public readonly notes: string[] = [];
  /** Changes of key in a loop that is being renamed, which have to follow the move of the whole loop. */
  public readonly deferredMoves: DeferredMove[] = [];
  private readonly stacksAcceptingPathValues = new Set<string>();
  private readonly edited = new Map<string, Set<string>>();
  private readonly storedEntries = new Map<string, Set<Entry>>();
  private readonly reordered = new Set<string>();
  private readonly routes = new Set<string>();
  /** Answers about addresses that are still declared, which make sense only where another object arrives. */
  private readonly displaced = new Map<string, Disposal>();
  private readonly unused = new Map<string, string>();

  public constructor(
    baseline: Baseline,
    records: ReadonlyMap<string, Recorded>,
    {
      move = [],
      forget = [],
      destroy = [],
      keep = [],
      undeployed = [],
      reorder = [],
      transfer = [],
      state = [],
    }: Answers,
  ) {
    super(baseline, records);
    adoptTransfers(this);
    const moves = move.map((text) => splitAtEquals(text, "OLD=NEW"));
    const isStack = (text: string): boolean => !parseStackAddress(text, this.names).address;
    for (const text of forget.filter(isStack)) dropStack(this, text);
    settleStacks(
      this,
      state,
      moves.filter(([from]) => isStack(from)),
    );
    for (const text of transfer) {
      const ends = splitAtEquals(text, "OLD_STACK:=NEW_STACK:");
      this.routes.add(JSON.stringify(ends.map((end) => this.stackNamed(end).name)));
    }

    // Every address is one of the snapshots as they were, so the transfers come last.
    for (const text of forget.filter((text) => !isStack(text))) this.dispose("forget", text);
    for (const text of destroy) this.dispose("destroy", text);
    for (const text of keep) {
      if (isStack(text)) this.stacksAcceptingPathValues.add(this.stackNamed(text).name);
      else this.keep(text);
    }
    for (const text of reorder) {
      const { stack, address } = this.locate(text);
      this.reordered.add(keyOf(stack.name, address));
      this.unused.set(
        `reorder ${keyOf(stack.name, address)}`,
        `--reorder ${text} answers no question. Leave it out if an earlier run has recorded it. Otherwise say what went where, with --move for each object.`,
      );
    }
    for (const text of undeployed) this.markUndeployed(text);
    applyMoves(
      this,
      moves.filter(([from]) => !isStack(from)).map(([from, to]) => readMove(this, from, to)),
    );
  }

  public editedIn(stack: string): ReadonlySet<string> {
    return this.edited.get(stack) ?? new Set();
  }

  public acceptsPathValues(stack: string): boolean {
    return this.stacksAcceptingPathValues.has(stack);
  }

  /** Whether `--keep` names the entry, at its address or at the one before a transfer. */
  public isKept(stack: string, { address, previous }: Entry): boolean {
    return [{ stack, address }, ...(previous ? [previous] : [])].some((each) =>
      selectorsOf(each.address).some((text) => this.editedIn(each.stack).has(text)),
    );
  }

  /** How `--keep` names the block of an entry. That answer applies before this run's transfers do. */
  public getBlockName(stack: string, { address, previous }: Entry): string {
    const { stored, app } = this.baseline;
    const source =
      previous && this.vanished.has(previous.stack)
        ? app.vanished.find((snapshot) => snapshot.stack === previous.stack)
        : previous && stored.get(previous.stack);
    return previous && source && entriesBySelector(source).has(previous.address.text)
      ? keyOf(previous.stack, previous.address.withKey(undefined))
      : this.nameOf(stack, address.withKey(undefined));
  }

  /** Whether an answer has brought the object here, or says that it stayed or what becomes of it. */
  public isAnswered(stack: string, entry: Entry): boolean {
    const stored = this.storedEntries.getOrInsertComputed(
      stack,
      () => new Set(this.baseline.stored.get(stack)?.entries),
    );
    return (
      !stored.has(entry) ||
      this.displaced.has(keyOf(stack, entry.address)) ||
      selectorsOf(entry.address).some((text) => this.editedIn(stack).has(text))
    );
  }

  public confirmsTransfer(fromStack: string, toStack: string): boolean {
    return this.routes.has(JSON.stringify([fromStack, toStack]));
  }

  public confirmsReorder(stack: string, address: Address): boolean {
    this.unused.delete(`reorder ${keyOf(stack, address)}`);
    return this.reordered.has(keyOf(stack, address));
  }

  /** What is to become of an object whose address another takes. */
  public tryTakeDisposal(stack: string, address: Address): Disposal | undefined {
    this.unused.delete(keyOf(stack, address));
    return this.displaced.get(keyOf(stack, address));
  }

  public requireAllUsed(): void {
    const [message] = this.unused.values();
    if (message !== undefined) throw new CommandError(message);
  }

  private dispose(action: Disposal, text: string): void {
    const { stack, address: from, entries } = this.locate(text);
    const { name, configuration } = stack;
    // No refusal, as the block may have gone since the snapshot was taken, and a plan that lacks it only fails.
    if (entries.some(({ ownProviders }) => ownProviders) && !this.vanished.has(name))
      this.notes.push(`${from.text}: ${OWN_PROVIDERS}`);
    const block = configuration.tryFindBlock(from);
    const gainsEmptyCount =
      block?.repetition.kind === "count" &&
      block.defaultKeys?.length === 0 &&
      entries.some(({ address, computed }) => address.text === from.text && !computed?.at(-1));
    const isEmptied = block?.repetition.keys?.size === 0 || (action === "destroy" && gainsEmptyCount);
    if (action === "destroy" && isDefaultInstance(from, entries, block) && !this.vanished.has(name)) {
      // The entry stays and stands for other instances too, so its own id must not be given up.
      this.statements.push({ stack: name, action, from, ids: entries.map(({ id }) => `${id} default ${from.text}`) });
      this.keep(text);
    } else if (declares(stack, from, from.key === undefined) && !isEmptied) {
      this.displaced.set(keyOf(name, from), action);
      const message = `The stack ${name} still declares ${from.text}. Delete it from the code first, or name the instance that is gone.`;
      this.unused.set(keyOf(name, from), message);
    } else if (action === "forget") {
      this.statements.push({ stack: name, action, from });
    } else if (this.vanished.has(name)) {
      throw new CommandError(
        `Nothing can destroy ${from.text}, as the stack ${name} is gone. Destroy it with the old code, then pass --forget for it.`,
      );
    } else {
      this.statements.push({ stack: name, action, from, ids: [...new Set(entries.map(({ id }) => id))] });
    }
  }

  private keep(text: string): void {
    const { stack, address } = this.locate(text);
    this.edited.getOrInsertComputed(stack.name, () => new Set()).add(address.text);
  }

  private markUndeployed(text: string): void {
    const { stack, address, entries } = this.locate(text);
    const arrived = [address, ...entries.map((entry) => entry.address)].find(
      (each) => this.hasArrived(stack.name, each) && !declares(stack, each, each.key === undefined),
    );
    if (arrived) {
      throw new CommandError(
        `A migration brings an object to ${arrived.text}, so a state may hold it under an earlier address. Answer with --move, --forget or --destroy.`,
      );
    }
    for (const entry of entries) this.undeployed.add(entry);
  }
}

/** Whether `address` is one instance that a variable's default gave, of a block that may still have others. */
function isDefaultInstance(address: Address, entries: readonly Entry[], block: Block | undefined): boolean {
  const { kind, keys } = block?.repetition ?? {};
  if (block && (kind !== kindOfKey(address.key) || keys?.size === 0)) return false;
  if (address.key === undefined) return block?.defaultKeys?.length === 0;
  return entries.some(({ defaultKeys }) => defaultKeys?.includes(address.key ?? null));
}
