import { type MigrationStatement, movesIn, type RecordedMove } from "../../history/migration";
import type { Address } from "../../model/address";
import type { Proposal } from "./proposal";
import type { Answers, Decision, GenerateOptions, GenerateResult } from "./types";

export type Written = Pick<GenerateResult, "migration" | "snapshots">;

/** Asks until nothing is open or nobody answers, and writes the proposal if nothing is open. */
export async function decide(
  options: GenerateOptions,
  proposeWith: (answers: Answers) => Proposal,
  write: (proposal: Proposal, dryRun: boolean) => Written,
): Promise<GenerateResult> {
  let answers: Answers = options;
  for (;;) {
    const proposal = proposeWith(answers);
    const { statements, questions, findings, notes = [] } = proposal;
    // One answer can settle other questions, so they are put one at a time.
    const choice = findings.length === 0 && questions[0] ? await options.ask?.(questions[0]) : undefined;
    if (choice) {
      answers = { ...answers, [choice.flag]: [...(answers[choice.flag] ?? []), choice.value] };
      continue;
    }
    const ok = questions.length + findings.length === 0;
    const dryRun = options.dryRun ?? false;
    const files = ok ? write(proposal, dryRun) : { snapshots: [] };
    return { ok, dryRun, decisions: statements.flatMap(decisionsOf), questions, findings, notes, ...files };
  }
}

function decisionsOf(statement: MigrationStatement): Decision[] {
  const { stack } = statement;
  const ends = ({ from, to, why }: RecordedMove): Pick<Decision, "from" | "to" | "reason"> => ({
    from: from.text,
    to: to.text,
    reason: why,
  });
  switch (statement.action) {
    case "move":
    case "move-tree":
      return movesIn(statement).map((move) => ({ stack, action: "move", ...ends(move) }));
    case "transfer": {
      const { action, fromStack, routes, rest, displaced } = statement;
      return [
        ...(rest
          ? [{ stack, action, fromStack, reason: "the stack was renamed, so all of its state comes along" }]
          : []),
        ...routes.map((route) => ({ stack, action, fromStack, ...ends(route) })),
        ...(displaced ? overwrittenBy(statement).map(({ text }) => ({ stack, action: displaced, from: text })) : []),
      ];
    }
    case "rename-stack":
      return [{ stack, action: statement.action, from: statement.fromStack, to: stack }];
    case "drop-stack":
    case "retire-stack":
      return [{ stack, action: statement.action }];
    default:
      return [{ stack, action: statement.action, from: statement.from.text }];
  }
}

/** The targets that no route of the same transfer vacates. */
function overwrittenBy({ stack, fromStack, routes }: MigrationStatement & { action: "transfer" }): Address[] {
  const vacated = new Set(fromStack === stack ? routes.map(({ from }) => from.text) : []);
  return routes.flatMap(({ to }) => (vacated.has(to.text) ? [] : to));
}
