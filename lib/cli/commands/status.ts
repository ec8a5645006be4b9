import { Option } from "commander";
import type { MigrationStatus, StateName, StatusOptions, StatusResult } from "../../commands";
import type { CommandDefinition } from "../frame";
import { terraformOptions } from "../options";
import { printRawOutput } from "../raw-output";
import { code, count, findingsSection, type Item, type Report } from "../report";

const LISTED_ADDRESSES = 5;

export const statusCommand: CommandDefinition<StatusOptions, StatusResult> = {
  name: "status",
  summary: "show which migrations each state has applied",
  description:
    "Shows each declaration and generated migration as pending, half done, applied or not applicable, in each workspace of each stack. " +
    "It reads state and runs no provider. It fails if a deploy would lose an object or two stacks own one, but not for a pending migration.",
  options: [
    new Option("--all", "read every state, even if TF_WORKSPACE or --backend-config selects one"),
    ...terraformOptions(),
  ],
  examples: ["", "network --backend-config prod.tfbackend", "--format json"],
  run: ({ status }, invocation) => status({ ...invocation, onRawOutput: printRawOutput }),
  report,
  couldNotRun: hasUnreadableState,
};

export function hasUnreadableState({ findings }: Pick<StatusResult, "findings">): boolean {
  return findings.some((finding) => finding.code === "state-unreadable");
}

export function describeState({ stack, listedAs, workspace, backend, objects, gone }: StateName): string {
  const listed = listedAs === undefined ? "" : ` (${listedAs})`;
  return `${stack}${listed}, workspace ${workspace}: ${count(objects, "object")}, ${backend} backend${gone ? "; the app no longer has this stack" : ""}`;
}

function report({ states, findings }: StatusResult): Report {
  const behind = states.filter(({ migrations }) => migrations.some(({ pending }) => pending.length > 0)).length;
  const needsTransfer = states.some(({ migrations }) => migrations.some((each) => each.needsTransfer));
  const outcome =
    behind === 0 ? "No migration is waiting" : `${behind} ${behind === 1 ? "has" : "have"} migrations pending`;
  return {
    sections: [
      ...states.map((state) => ({
        heading: describeState(state),
        tone: "plain" as const,
        items: state.migrations.length > 0 ? state.migrations.map(migrationItem) : [{ title: ["no migrations"] }],
      })),
      findingsSection(findings),
    ],
    summary: [
      `Read ${count(states.length, "state")}.`,
      behind > 0 || findings.length === 0 ? ` ${outcome}.` : "",
      needsTransfer ? ' Run "npx cdktf-migrate transfer" before you deploy.' : "",
      findings.length > 0 ? ` ${count(findings.length, "finding")}.` : "",
    ],
  };
}

function migrationItem({ name, status, pending }: MigrationStatus): Item {
  const more = pending.length - LISTED_ADDRESSES;
  return {
    title: [status.padEnd("not applicable  ".length), code(name)],
    notes: [
      ...pending.slice(0, LISTED_ADDRESSES).map((address) => [code(address)]),
      ...(more > 0 ? [[`and ${more} more`]] : []),
    ],
  };
}
