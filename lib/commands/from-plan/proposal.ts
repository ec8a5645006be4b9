import type { MigrationStatement } from "../../history/migration";
import type { Entry, Snapshot } from "../../history/snapshot";
import { groupBySelector } from "../../model/address";
import { CommandError } from "../errors";
import type { Baseline } from "../generate/baseline";
import { type Proposal, propose } from "../generate/proposal";
import type { Answers, Question } from "../generate/types";
import { parseStackAddress, splitAtEquals } from "../stack-address";
import type { RejectedState } from "./versions";

const DISPLACEMENT_ADVICE =
  "Give each resource that now holds one of these objects a name or id that was never used, and run this again; " +
  "then one apply moves everything. If you did edit the values, say so with --keep.";

export function proposeFromPlans(plans: Baseline, answers: Answers): Proposal {
  if (answers.undeployed?.length)
    throw new CommandError("--undeployed is about a snapshot, and a plain Terraform root has none.");
  const proposal = propose(plans, answers);
  return { ...proposal, questions: proposal.questions.map(aboutDeployed) };
}

/** A transfer that the code lacks is settled first, since its objects would otherwise look deleted. */
export function proposeForApp(
  plans: Baseline,
  snapshots: Baseline,
  rejected: readonly RejectedState[],
  answers: Answers,
): Proposal {
  const { keep = [] } = answers;
  const findings = rejected.flatMap((state) => state.findings);
  const questions = rejected.flatMap(({ stack, question }) =>
    question && !keep.includes(`${stack}:`) ? question : [],
  );
  if (findings.length + questions.length > 0) return { statements: [], reviews: [], questions, findings };
  const proposal = proposeFromBoth(plans, snapshots, answers);
  const notes = rejected.map(
    ({ stack }) =>
      `Read the next plan of ${stack} before you apply it. If it creates an object that the newer code forgot, add an Import for that object.`,
  );
  return { ...proposal, notes: [...(proposal.notes ?? []), ...notes] };
}

/** The plans decide first. The snapshots then get their say about what only other states may hold. */
function proposeFromBoth(plans: Baseline, snapshots: Baseline, answers: Answers): Proposal {
  const names = [...snapshots.stored.keys(), ...snapshots.app.vanished.map(({ stack }) => stack)];
  const [deployed, recorded] = [new IdIndex(plans.stored, names), new IdIndex(snapshots.stored, names)];
  const { move = [], forget = [], destroy = [], keep = [], undeployed } = answers;
  const contradicted = undeployed?.find((text) => deployed.has(text));
  if (contradicted !== undefined) throw new CommandError(`--undeployed ${contradicted} is wrong: the state holds it.`);
  const isForPlans = (text: string): boolean =>
    deployed.has(text) || (parseStackAddress(text, names).address !== undefined && !recorded.has(text));
  const those = (forPlans: boolean): Answers => ({
    move: move.filter((text) => isForPlans(splitAtEquals(text, "OLD=NEW")[0]) === forPlans),
    forget: forget.filter((text) => isForPlans(text) === forPlans),
    destroy: destroy.filter((text) => isForPlans(text) === forPlans),
  });

  const first = proposeFromPlans(plans, { ...those(true), keep: keep.filter(isForPlans) });
  if (first.questions.length + first.findings.length > 0) return first;
  const rest = { ...those(false), undeployed, keep: keep.filter((text) => recorded.has(text) || text.endsWith(":")) };
  return propose(
    snapshots,
    rest,
    first.statements.map((statement) => withSnapshotIds(statement, recorded)),
  );
}

function aboutDeployed(question: Question): Question {
  const choices = question.choices.filter(({ flag }) => flag !== "undeployed");
  const advice = choices.some(({ flag }) => flag === "keep") ? DISPLACEMENT_ADVICE : question.advice;
  return { ...question, choices, advice };
}

/** A destruction excuses the entries of a snapshot by their ids, which a plan does not know. */
function withSnapshotIds(statement: MigrationStatement, recorded: IdIndex): MigrationStatement {
  if (statement.action !== "destroy") return statement;
  const ids = recorded.idsWithin(statement.stack, statement.from.text);
  return ids.length > 0 ? { ...statement, ids: [...new Set(ids)] } : statement;
}

class IdIndex {
  private readonly stacks = new Map<string, Map<string, Entry[]>>();

  public constructor(
    private readonly stored: ReadonlyMap<string, Snapshot | undefined>,
    private readonly names: readonly string[],
  ) {}

  /** Whether an address of the command line selects any object. */
  public has(text: string): boolean {
    const { stack, address } = parseStackAddress(text, this.names);
    const stacks = stack === undefined ? this.names : [stack];
    return address !== undefined && stacks.some((name) => this.idsWithin(name, address.text).length > 0);
  }

  public idsWithin(stack: string, address: string): readonly string[] {
    const index = this.stacks.getOrInsertComputed(stack, () =>
      groupBySelector(this.stored.get(stack)?.entries ?? [], (entry) => entry.address),
    );
    return index.get(address)?.map(({ id }) => id) ?? [];
  }
}
