import type { CheckResult, ProjectOptions } from "../../commands";
import type { CommandDefinition } from "../frame";
import { count, findingsSection } from "../report";

export const checkCommand: CommandDefinition<ProjectOptions, CheckResult> = {
  name: "check",
  summary: "fail if a snapshot is behind, or an object would be lost",
  description:
    "For CI. Fails if a snapshot is behind the code, or if an object would be lost with nothing to explain it. It needs no credentials and writes nothing.",
  options: [],
  examples: ["", "prod --format markdown"],
  run: ({ check }, invocation) => check(invocation),
  report: ({ ok, stacks, findings }) => ({
    sections: [findingsSection(findings)],
    summary: [
      ok
        ? `Nothing is lost, and the snapshots are up to date (${count(stacks.length, "stack")}).`
        : `${count(findings.length, "finding")}.`,
    ],
  }),
};
