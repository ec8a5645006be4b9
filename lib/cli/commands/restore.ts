import type { RestoreOptions, RestoreResult } from "../../commands";
import { confirmation, describeApproval } from "../approval";
import type { CommandDefinition } from "../frame";
import { dirOption, dryRunOption, terraformOptions, yesOption } from "../options";
import { code, count, type Report } from "../report";

export const restoreCommand: CommandDefinition<Omit<RestoreOptions, "backup">, RestoreResult> = {
  name: "restore",
  argument: ["<backup>", "the file that doctor --fix or transfer named"],
  summary: "undo a doctor --fix or a transfer",
  description:
    "Puts back each state in a backup, including a truncated local state. It refuses if one has changed since, as a restore would lose that.",
  options: [yesOption(), dryRunOption(), dirOption(), ...terraformOptions()],
  examples: [".cdktf-migrate/backups/20270105T120000Z-1a2b3c.json"],
  run: ({ restore }, invocation) =>
    restore({
      ...invocation,
      backup: invocation.stacks[0] ?? "",
      confirm: confirmation(invocation, report, "Restore these states?"),
    }),
  report,
};

function report({ states, approval, backup }: RestoreResult): Report {
  const items = states.map(({ stack, workspace }) => ({ title: [code(stack), ", workspace ", code(workspace)] }));
  const outcome = `${count(states.length, "state")} ${approval === "approved" ? "restored" : "to restore"}.`;
  return {
    sections: [{ heading: "States", tone: "plain", items }],
    summary: states.length === 0 ? ["There is nothing to undo."] : [outcome, ...describeApproval(approval, backup)],
  };
}
