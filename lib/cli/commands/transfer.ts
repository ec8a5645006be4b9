import type { TransferOptions, TransferResult, TransferState } from "../../commands";
import { confirmation, describeApproval } from "../approval";
import type { CommandDefinition } from "../frame";
import { dryRunOption, repeatable, terraformOptions, yesOption } from "../options";
import { printTerraformError } from "../raw-output";
import { code, count, findingsSection, type Item, type Report, type Span } from "../report";

export const transferCommand: CommandDefinition<TransferOptions, TransferResult> = {
  name: "transfer",
  summary: "move objects between the states of stacks",
  description:
    "Carries out each pending transfer of these stacks, and of the stacks that transfers connect them with. " +
    "It first plans every stack on a copy of its future state, and writes nothing if a plan fails or destroys. " +
    "Run it once in each environment, new ones included. After a crash, run it again.",
  options: [
    yesOption(),
    dryRunOption(),
    repeatable("--workspace <stack=workspace>", "use this workspace for one stack"),
    repeatable("--allow <address=reason>", "waive the findings at an address, or those of STACK: that have none"),
    repeatable(
      "--skip <transfer>",
      "move nothing for this construct path or file, as its objects are in place already",
    ),
    ...terraformOptions(),
  ],
  examples: ["--dry-run", "--yes", "--workspace app=app-prod --workspace data=data-prod"],
  run: ({ transfer }, invocation) =>
    transfer({
      ...invocation,
      confirm: confirmation(invocation, report, "Write these states?"),
      onTerraformError: printTerraformError,
    }),
  couldNotRun: ({ states }) => states.some(({ rehearsal }) => rehearsal === "errored"),
  report,
};

function report(result: TransferResult): Report {
  const { objects, displaced, states, findings, allowed } = result;
  const at = (stack: string | undefined, address = ""): Span => code(`${stack}:${address}`);
  const order = findings.length > 0 ? [] : result.deployOrder;
  return {
    sections: [
      findingsSection(findings),
      {
        heading: "Allowed",
        tone: "plain",
        items: allowed.map(({ stack, code: name, address, message, reason }) => ({
          title: [`[${name}] `, at(stack, address)],
          notes: [[message], [`Reason: ${reason}`]],
        })),
      },
      {
        heading: "Objects",
        tone: "good",
        items: objects.map(({ fromStack, from, toStack, to }) => ({
          title: [at(fromStack, from), " to ", at(toStack, to)],
        })),
      },
      {
        heading: "Displaced",
        tone: "plain",
        items: displaced.map(({ stack, address, action }) => ({
          title: [at(stack, address), action === "forget" ? ": forgotten" : ": the next deploy destroys it"],
        })),
      },
      { heading: "States", tone: "plain", items: states.map(stateItem) },
      {
        heading: "Deploy in this order",
        tone: "plain",
        items: order.map((stack, index) => ({ title: [`${index + 1}. `, code(stack)] })),
      },
    ],
    summary: summaryOf(result),
  };
}

const REHEARSALS: Readonly<Record<TransferState["rehearsal"], string>> = {
  planned: "rehearsed",
  unneeded: "nothing to rehearse",
  unverified: "not verified",
  errored: "its rehearsal failed",
  "not-run": "not rehearsed",
};

function stateItem({ stack, workspace, isNew, rehearsal, changes }: TransferState): Item {
  const next = (verb: string, addresses: readonly string[] = []): Span[][] =>
    addresses.map((address) => [`The next deploy ${verb} `, code(address)]);
  return {
    title: [code(stack), ", workspace ", code(workspace), `${isNew ? " (new state)" : ""}: ${REHEARSALS[rehearsal]}`],
    notes: [
      ...next("destroys", changes?.destroyed),
      ...next(
        "updates",
        changes?.updated.map(({ address }) => address),
      ),
      ...next("creates", changes?.created),
    ],
  };
}

function summaryOf({ objects, states, findings, approval, backup }: TransferResult): Span[] {
  if (findings.length > 0) return [`Stopped: ${count(findings.length, "finding")}. Nothing was written.`];
  if (states.length === 0) return ["No transfer is pending."];
  const fate = approval === "approved" ? "transferred" : "to transfer";
  const outcome =
    objects.length === 0
      ? "There is no object to move, so the states get only their markers."
      : `${count(objects.length, "object")} ${fate}.`;
  return [outcome, ...describeApproval(approval, backup)];
}
