import { Option } from "commander";
import type { Defect, DoctorOptions, DoctorResult } from "../../commands";
import { groupBy } from "../../model/collections";
import { confirmation, describeApproval } from "../approval";
import type { CommandDefinition } from "../frame";
import { dirOption, dryRunOption, repeatable, terraformOptions, yesOption } from "../options";
import { code, count, findingsSection, type Item, type Report, type Section, type Span } from "../report";

export const doctorCommand: CommandDefinition<DoctorOptions, DoctorResult> = {
  name: "doctor",
  summary: "name what in state a provider cannot read, and repair it",
  description:
    "Holds each state against the providers' schemas, which works when plan and show do not. With --fix it repairs what loses no meaning, and carries out StateRepair declarations, after a trial plan and a backup.",
  options: [
    new Option("--fix", "show the repairs, ask, and write them"),
    repeatable("--replace-provider <OLD=NEW>", "change a provider's source in state; implies --fix"),
    yesOption(),
    dryRunOption(),
    dirOption(),
    ...terraformOptions(),
  ],
  examples: ["", "prod --fix", "--fix --replace-provider telmate/proxmox=acme/proxmox", "--dir infra"],
  run: ({ doctor }, invocation) =>
    doctor({ ...invocation, confirm: confirmation(invocation, report, "Write these repairs?") }),
  report,
};

function report(result: DoctorResult): Report {
  const { states, findings, repairs, remarks, approval } = result;
  const workspaces = new Map(states.map(({ stack, workspace }) => [stack, workspace]));
  const place = (stack: string): Span[] => [code(stack), ", workspace ", code(workspaces.get(stack) ?? "")];
  const repairSections = [...groupBy(repairs, ({ path }) => path)].map(([stack, defects]) => ({
    heading: `${approval === "approved" ? "Repaired" : "To repair"} in ${stack}, workspace ${workspaces.get(stack)}`,
    tone: approval === "approved" ? ("good" as const) : ("plain" as const),
    items: repairItems(defects),
  }));
  const notes: Item[] = [
    ...remarks.map(({ stack, address, message }) => ({
      title: [...(address === undefined ? [] : [code(address), " in "]), code(stack), `: ${message}`],
    })),
    ...states
      .filter(({ upgradable }) => upgradable.length > 0)
      .map(({ stack, upgradable }) => ({
        title: [
          ...place(stack),
          `: the provider upgrades ${count(upgradable.length, "object")} of a lower schema version at the next apply, such as `,
          code(upgradable[0] ?? ""),
        ],
      })),
  ];
  return {
    sections: [groupedFindings(findings), ...repairSections, { heading: "Notes", tone: "plain", items: notes }],
    summary: summarize(result),
  };
}

/** An upgrade gives all objects of a type the same defect, so it is told once. */
function groupedFindings(findings: readonly Defect[]): Section {
  const groups = [...groupBy(findings, ({ message }) => message).values()]
    .flatMap((alike) => [...groupBy(alike, ({ fix }) => fix).values()])
    .flatMap((alike) => [...groupBy(alike, ({ path }) => path).values()]);
  const section = findingsSection(groups.map(([first]) => first));
  const items = section.items.map(({ title, notes = [] }, index) => {
    const others = (groups[index] ?? []).slice(1).map(({ address }) => address);
    return { title, notes: others.length > 0 ? [...notes, [`The same in:\n  ${others.join("\n  ")}`]] : notes };
  });
  return { ...section, items };
}

function repairItems(defects: readonly Defect[]): Item[] {
  return [...groupBy(defects, ({ address = "" }) => address)].map(([address, own]) => ({
    title: [code(address)],
    notes: own.map(({ repair = "" }) => [repair]),
  }));
}

function summarize({ states, findings, repairs, approval, backup }: DoctorResult): Span[] {
  if (findings.length + repairs.length === 0) return [`No defects in ${count(states.length, "state")}.`];
  const undecided = findings.filter(({ repair }) => !repair).length;
  const parts = [
    findings.length > 0 && `${count(findings.length, "finding")}.`,
    undecided > 0 &&
      `${undecided} cannot be repaired without you, and a state is written only once all of its own can.`,
    findings.length > 0 && undecided === 0 && "doctor --fix can repair all.",
    repairs.length > 0 && `${count(repairs.length, "repair")} ${approval === "approved" ? "written" : "to write"}.`,
  ];
  return [parts.filter(Boolean).join(" "), ...describeApproval(approval, backup)];
}
