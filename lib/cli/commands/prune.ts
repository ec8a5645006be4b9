import type { PruneOptions, PruneResult } from "../../commands";
import { confirmation, describeApproval } from "../approval";
import type { CommandDefinition } from "../frame";
import { dryRunOption, terraformOptions, yesOption } from "../options";
import { printRawOutput } from "../raw-output";
import { code, count, findingsSection, type Item, type Report } from "../report";
import { describeState, hasUnreadableState } from "./status";

export const pruneCommand: CommandDefinition<PruneOptions, PruneResult> = {
  name: "prune",
  summary: "delete the migrations that every state has passed",
  description:
    "Reads every workspace of each stack, deletes the generated migrations that all of them have passed, and lists the declarations that you can delete. " +
    "It asks first. An empty or unreadable state keeps all that concerns its stack. " +
    "Where backend settings come from outside the code, list the states in cdktf-migrate.states.json.",
  options: [yesOption(), dryRunOption(), ...terraformOptions()],
  examples: ["", "--dry-run", "network --yes"],
  run: ({ prune }, invocation) =>
    prune({
      ...invocation,
      onRawOutput: printRawOutput,
      confirm: confirmation(invocation, report, "Prune now? Say no if a state is missing from the list."),
    }),
  report,
  couldNotRun: hasUnreadableState,
};

function report({ states, migrations, snapshots, declarations, kept, findings, approval }: PruneResult): Report {
  const done = approval === "approved";
  const item = (name: string, note?: string): Item => ({ title: [code(name)], notes: note ? [[note]] : [] });
  return {
    sections: [
      {
        heading: "States read",
        tone: "plain",
        items: states.map((state) => ({
          title: [describeState(state)],
          notes: state.location === "" ? [] : [[code(state.location)]],
        })),
      },
      { heading: done ? "Deleted" : "To delete", tone: "good", items: migrations.map((file) => item(file)) },
      {
        heading: done ? "Cleared of old addresses" : "To clear of old addresses",
        tone: "good",
        items: snapshots.map((file) => item(file)),
      },
      {
        heading: "Declarations that you can delete",
        tone: "good",
        items: declarations.map(({ path, advice }) => item(path, advice)),
      },
      { heading: "Kept", tone: "plain", items: kept.map(({ name, reason }) => item(name, reason)) },
      findingsSection(findings),
    ],
    summary: [
      `${count(migrations.length, "migration")} ${done ? "deleted" : "to delete"}, `,
      `${count(declarations.length, "declaration")} for you to delete, ${kept.length} kept.`,
      findings.length > 0 ? ` ${count(findings.length, "finding")}.` : "",
      ...(done ? [" Commit the change."] : describeApproval(approval)),
    ],
  };
}
