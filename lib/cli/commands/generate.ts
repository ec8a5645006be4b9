import { Option } from "commander";
import type { ComparedState, Decision, GenerateOptions, GenerateResult, Question } from "../../commands";
import type { CommandDefinition } from "../frame";
import { dirOption, dryRunOption, repeatable, terraformOptions } from "../options";
import { askQuestion } from "../prompts";
import { code, count, findingsSection, type Item, shellQuote, type Span } from "../report";

export const generateCommand: CommandDefinition<GenerateOptions, GenerateResult> = {
  name: "generate",
  summary: "write a migration for what moved, and update the snapshots",
  description:
    "Compares the app with its snapshots, writes a migration for what moved, and updates the snapshots. " +
    "What is not certain is a question, and nothing is written until each has an answer. " +
    "An address starts with STACK: where several stacks have it.",
  options: [
    repeatable("--move <old=new>", "answer: the object has a new address, in any stack"),
    repeatable("--forget <address>", "answer: keep the object, and stop managing it"),
    repeatable("--destroy <address>", "answer: destroy the object"),
    repeatable("--keep <address>", "answer: nothing moved or is lost; accept its new values"),
    repeatable("--undeployed <address>", "answer: it is in the snapshot, but was never deployed"),
    repeatable("--reorder <address>", "answer: the objects did swap or shift"),
    repeatable("--transfer <old:=new:>", "answer: all that seems to have gone from one stack to the other did"),
    repeatable(
      "--state <stack:=backend>",
      'answer: where a stack that is gone kept its state, as JSON, "default" or NEW_STACK:',
    ),
    dryRunOption(),
    new Option("--from-plan", "compare with what is deployed; the flags below need it"),
    new Option("--plan <file>", "read this saved or JSON plan in place of planning"),
    repeatable("--ignore <[type.]attribute>", "leave this attribute out of the comparison"),
    dirOption(),
    ...terraformOptions(),
  ],
  examples: [
    "",
    "--move random_pet.old=random_pet.new",
    `--forget 'prod:tfe_workspace.all["legacy"]'`,
    "--move main:=core:",
    "--move legacy:random_pet.db=storage:random_pet.db",
    "--from-plan prod",
    "--from-plan --dir infra --plan plan.json --ignore tags",
  ],
  run: ({ generate }, invocation) =>
    generate({
      ...invocation,
      ask: invocation.interactive ? (question) => askQuestion(question, invocation.signal) : undefined,
    }),
  report: (result) => ({
    sections: [
      {
        heading: result.ok ? "Decided" : "Decided, but not written",
        tone: "good",
        items: result.decisions.map(decisionItem),
      },
      { heading: "Questions", tone: "bad", items: result.questions.map(questionItem) },
      findingsSection(result.findings),
      { heading: "Still to do", tone: "plain", items: result.notes.map((note) => ({ title: [note], notes: [] })) },
      { heading: "Empty states", tone: "plain", items: (result.states ?? []).flatMap(emptyStateItems) },
    ],
    summary: summaryOf(result),
  }),
};

function decisionItem({ stack, action, fromStack = stack, from, to, reason }: Decision): Item {
  const title = [
    `${stack}: ${action.replace("-", " ")}`,
    ...(from ? [" ", code(from)] : []),
    ...(fromStack === stack ? [] : [" from the stack ", code(fromStack)]),
    ...(to ? [" to ", code(to)] : []),
  ];
  return { title, notes: reason === undefined ? [] : [[reason]] };
}

function questionItem({ stack, address, reason, advice, choices }: Question): Item {
  return {
    title:
      address === undefined
        ? ["What became of the stack ", code(stack), "?"]
        : [`${stack}: what became of `, code(address), "?"],
    notes: [
      [reason],
      ...(advice === undefined ? [] : [[advice]]),
      ...choices.map(({ flag, value, meaning }) => [`${meaning}: `, code(`--${flag} ${shellQuote(value)}`)]),
    ],
  };
}

function emptyStateItems({ stack, objects }: ComparedState): Item[] {
  const note = "Its state holds no object. If it is deployed, check the workspace and the backend settings.";
  return objects === 0 ? [{ title: [code(stack)], notes: [[note]] }] : [];
}

function summaryOf({
  ok,
  dryRun,
  questions,
  findings,
  migration,
  rootFiles = migration === undefined ? [] : [migration],
  snapshots,
  states,
  decisions,
}: GenerateResult): Span[] {
  if (findings.length > 0) return [`Nothing was written: ${count(findings.length, "finding")} to fix first.`];
  if (!ok)
    return [
      `Nothing was written. Run it again with an answer to ${questions.length === 1 ? "the question" : `each of the ${questions.length} questions`}.`,
    ];
  if (migration === undefined && snapshots.length === 0)
    return [states ? "Nothing is left to move." : "Nothing moved, and the snapshots are up to date."];
  const files = [...rootFiles.map(code), ...(snapshots.length === 0 ? [] : [count(snapshots.length, "snapshot")])];
  return [
    dryRun ? "Would write " : "Wrote ",
    ...files.flatMap((file, index) => (index === 0 ? [file] : [" and ", file])),
    dryRun ? "." : ". Review and commit the change.",
    ...(dryRun || !decisions.some(({ action }) => action === "transfer")
      ? []
      : [
          " No plan of these stacks passes until ",
          code("npx cdktf-migrate transfer"),
          " has run, in each environment.",
        ]),
  ];
}
