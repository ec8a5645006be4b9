import { Address, selectorsOf } from "../../model/address";
import { groupBy } from "../../model/collections";
import { CommandError } from "../errors";
import { parseStackAddress, splitAtEquals } from "../stack-address";
import type { AllowedFinding, VerifyFinding } from "./types";

export interface Waiver {
  /** What stands before the reason. */
  readonly subject: string;
  readonly stack?: string;
  /** An address or {@link ALL_OUTPUTS}; empty for the findings that have no address. */
  readonly selector: string;
  readonly reason: string;
}

const ALL_OUTPUTS = "output.*";

export function parseWaiver(text: string, stacks: readonly string[]): Waiver {
  const expected = "ADDRESS=REASON. A waiver needs a reason";
  const [subject, given] = splitAtEquals(text, expected);
  const reason = given.trim();
  if (reason === "") throw new CommandError(`${JSON.stringify(text)} is not of the form ${expected}.`);
  const everyOutput = subject === ALL_OUTPUTS || subject.endsWith(`:${ALL_OUTPUTS}`);
  const { stack, address } = parseStackAddress(everyOutput ? subject.replace(/\*$/, "all") : subject, stacks);
  return { subject, stack, selector: everyOutput ? ALL_OUTPUTS : (address?.text ?? ""), reason };
}

/** Tells which waiver covers a finding, and remembers those that were of use. */
export class Waivers {
  private readonly bySelector: Map<string, Waiver[]>;
  private readonly usedIn = new Map<Waiver, string | undefined>();

  public constructor(private readonly waivers: readonly Waiver[]) {
    this.bySelector = groupBy(waivers, ({ selector }) => selector);
  }

  public tryAllow(finding: VerifyFinding): AllowedFinding | undefined {
    const { stack, address } = finding;
    const covering = selectorsFor(address)
      .flatMap((selector) => this.bySelector.get(selector) ?? [])
      .filter((waiver) => (waiver.stack ?? stack) === stack);
    for (const waiver of covering) {
      const other = this.usedIn.get(waiver) ?? stack;
      if (other !== stack && waiver.selector !== ALL_OUTPUTS) {
        throw new CommandError(
          `Both ${other} and ${stack} change ${waiver.subject}. Start its waiver with STACK: to say which is meant.`,
        );
      }
      this.usedIn.set(waiver, stack);
    }
    const narrowest = covering.at(-1);
    return narrowest && { ...finding, reason: narrowest.reason };
  }

  /** A waiver that outlives its finding would let the next one pass unseen. */
  public describeUnused(isJudged: (stack: string | undefined) => boolean): VerifyFinding[] {
    return this.waivers
      .filter((waiver) => !this.usedIn.has(waiver) && isJudged(waiver.stack))
      .map(({ subject, stack }) => ({
        code: "waiver-unused",
        stack,
        path: `--allow ${subject}`,
        message: "This waiver matches nothing in the plan.",
        fix: "Correct its address, or delete it.",
      }));
  }
}

/** The widest first. */
function selectorsFor(text: string | undefined): string[] {
  if (text === undefined) return [""];
  const address = Address.tryParse(text);
  if (!address) return [];
  const selectors = selectorsOf(address).sort((left, right) => left.length - right.length);
  return address.type === "output" ? [ALL_OUTPUTS, ...selectors] : selectors;
}
