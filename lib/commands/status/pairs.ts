import { groupBy } from "../../model/collections";
import type { Diagnostic } from "../../model/diagnostics";
import type { StackTransfer } from "../../model/transfers";
import type { Reading } from "./readings";
import type { Change } from "./stack-view";

/** Tells which states of two stacks belong to one environment, and so to one run of a transfer. */
export class Pairs<T extends Pick<Reading, "state"> = Reading> {
  private readonly byStack: ReadonlyMap<string, readonly T[]>;

  public constructor(readings: readonly T[]) {
    this.byStack = groupBy(readings, ({ state }) => state.stack);
  }

  /** The state at the other end of a transfer, if it was read and nothing else could be meant. */
  public tryFindOther({ state }: T, { role, fromStack, toStack }: StackTransfer): T | undefined {
    if (role === "both") return undefined;
    const listedAlike = (stack: string): readonly T[] => {
      const all = this.byStack.get(stack) ?? [];
      return all.filter((each) => (each.state.listedAs ?? state.listedAs) === (state.listedAs ?? each.state.listedAs));
    };
    const [own, others] = [listedAlike(state.stack), listedAlike(role === "source" ? toStack : fromStack)];
    // In HCP Terraform two stacks never share a workspace's name.
    const isHosted = [...own, ...others].some((each) => ["cloud", "remote"].includes(each.state.backend));
    const [first, second] =
      isHosted && own.length === 1 && others.length === 1
        ? others
        : others.filter((each) => each.state.workspace === state.workspace);
    return second ? undefined : first;
  }

  /** Whether exactly one of the two states has done its part of a transfer in this change. */
  public isHalfDone(this: Pairs, reading: Reading, { transfers }: Change): boolean {
    return transfers.some((transfer) => {
      const other = this.tryFindOther(reading, transfer);
      return (
        other !== undefined && [isAhead(reading, other, transfer), isAhead(other, reading, transfer)].includes(true)
      );
    });
  }

  /** By import, half done is a stage between two deploys. Otherwise it means that the command was cut off. */
  public describeBrokenOff(this: Pairs, reading: Reading): Diagnostic[] {
    return [...reading.standing.passage.open].flatMap((transfer): Diagnostic | [] => {
      const other = this.tryFindOther(reading, transfer);
      if (!other || !isAhead(other, reading, transfer)) return [];
      return {
        code: "transfer-half-done",
        path: reading.name,
        message: `${transfer.origin} is done in ${other.name}, but not in this state.`,
        fix: 'Run "npx cdktf-migrate transfer" again, with the same backends and workspaces.',
      };
    });
  }
}

function isAhead(one: Reading, other: Reading, transfer: StackTransfer): boolean {
  return one.standing.hasDone(transfer) && other.standing.awaits(transfer);
}
