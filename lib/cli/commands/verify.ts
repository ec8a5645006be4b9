import { Option } from "commander";
import type { StackVerification, VerifyOptions, VerifyResult } from "../../commands";
import type { CommandDefinition } from "../frame";
import { dirOption, repeatable, terraformOptions } from "../options";
import { printTerraformError } from "../raw-output";
import { code, count, findingsSection, type Item, type Report, type Section, type Span } from "../report";

export const verifyCommand: CommandDefinition<VerifyOptions, VerifyResult> = {
  name: "verify",
  summary: "plan, and fail on anything that the migrations did not intend",
  description:
    "Plans each stack, or reads a plan, and fails on a destroy or a replacement that nobody declared, " +
    "and on a move or an import that does not work. It prints no value and writes no state. " +
    "An address starts with STACK: where several stacks have it.",
  options: [
    new Option("--plan <file>", "read this saved or JSON plan of one stack"),
    new Option("--strict", "fail on updates, creations and output changes too"),
    repeatable("--allow <address=reason>", "waive the findings at an address, output.NAME or output.*"),
    dirOption(),
    ...terraformOptions(),
  ],
  examples: [
    "",
    "prod --plan plan.tfplan --format markdown",
    "--allow 'random_password.db=rotated on purpose'",
    "--strict --allow 'output.*=renamed with their resources'",
    "--dir infra/network --dir infra/database",
  ],
  run: ({ verify }, invocation) => verify({ ...invocation, onTerraformError: printTerraformError }),
  couldNotRun: ({ stacks }) => stacks.some(({ status }) => status === "errored"),
  report,
};

function report(result: VerifyResult): Report {
  const { stacks, findings, allowed } = result;
  const prefix = (stack: string | undefined): Span[] =>
    stacks.length > 1 && stack !== undefined ? [`${stack}: `] : [];
  const section = (
    heading: string,
    tone: Section["tone"],
    titles: (stack: StackVerification) => Span[][],
  ): Section => ({
    heading,
    tone,
    items: stacks.flatMap((stack) => titles(stack).map((title) => ({ title: [...prefix(stack.stack), ...title] }))),
  });
  const each = (addresses: readonly string[]): Span[][] => addresses.map((address) => [code(address)]);
  const failures = findingsSection(findings);
  const waived = allowed.map(({ stack, code: name, address, path, message, reason }): Item => ({
    title: [...prefix(stack), `[${name}] `, code(address ?? path)],
    notes: [[message], [`Reason: ${reason}`]],
  }));
  return {
    sections: [
      {
        ...failures,
        items: failures.items.map((item, index) => ({
          ...item,
          title: [...prefix(findings[index]?.stack), ...item.title],
        })),
      },
      { heading: "Allowed", tone: "plain", items: waived },
      section("Destroyed, as declared", "plain", ({ destroyed }) => each(destroyed)),
      section("Forgotten", "good", ({ forgotten }) => each(forgotten)),
      section("Moved", "good", ({ moved }) => moved.map(({ from, to }) => [code(from), " to ", code(to)])),
      section("Imported", "good", ({ imported }) => each(imported)),
      section("Updated in place", "plain", ({ updated }) =>
        updated.map(({ address, attributes }) => [
          code(address),
          attributes.length > 0 ? `: ${attributes.join(", ")}` : "",
        ]),
      ),
      section("Created", "plain", ({ created }) => each(created)),
      section("Outputs", "plain", ({ outputs }) =>
        outputs.map(({ name, action }) => [code(`output.${name}`), `: ${action}d`]),
      ),
      { heading: "Stacks", tone: "plain", items: stacks.map(stackItem) },
    ],
    summary: [summaryOf(result)],
  };
}

function stackItem({ stack, workspace, status, emptyState, notComparedWith }: StackVerification): Item {
  const where = workspace === "default" ? [] : [" in the workspace ", code(workspace)];
  return {
    title: [code(stack), ...where, `: ${status}`],
    notes: [
      ...(emptyState
        ? [["Its state is empty. Unless this is a new environment, check the backend and the workspace."]]
        : []),
      ...notComparedWith.map((other) => ["The other side of its transfer, in ", code(other), ", was not checked."]),
    ],
  };
}

function summaryOf({ stacks, findings, allowed }: VerifyResult): string {
  const having = (wanted: StackVerification["status"]): number =>
    stacks.filter(({ status }) => status === wanted).length;
  const parts = [
    findings.length > 0
      ? `Failed: ${count(findings.length, "finding")}.`
      : `${count(having("passed"), "stack")} passed.`,
    allowed.length > 0 && `${count(allowed.length, "finding")} allowed.`,
    having("errored") > 0 && `${count(having("errored"), "stack")} could not be planned.`,
    having("unverified") > 0 && `${count(having("unverified"), "stack")} not verified.`,
  ];
  return parts.filter(Boolean).join(" ");
}
