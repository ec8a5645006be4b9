import { type Command, Option } from "commander";
import type * as Commands from "../commands";
import type { Diagnostic } from "../model/diagnostics";
import { interruptible } from "../terraform/interrupt";
import { type Format, FORMATS, renderMarkdown, renderText } from "./formats";
import { rejectConflictingValues } from "./options";
import { progressLine } from "./progress";
import { findingsSection, type Report } from "./report";

export const EXIT = { clean: 0, findings: 1, couldNotRun: 2, interrupted: 130 } as const;

/** The parsed flags, by their names in the command's options, and what the frame adds to them. */
export type Invocation<Options> = Options & {
  readonly stacks: string[];
  readonly signal: AbortSignal;
  /** Whether there is a person to ask. */
  readonly interactive: boolean;
  readonly onProgress?: (progress: Commands.Progress) => void;
};

export interface CommandDefinition<Options, Result extends { readonly ok: boolean }> {
  readonly name: string;
  /** @default "[stack...]" */
  readonly argument?: readonly [name: string, description: string];
  readonly summary: string;
  readonly description: string;
  readonly options: readonly Option[];
  readonly examples: readonly string[];
  run(commands: typeof Commands, invocation: Invocation<Options>): Promise<Result>;
  report(result: Result): Report;
  /** Whether a part of the work could not run, although there is a result to print. */
  couldNotRun?(result: Result): boolean;
}

export function addCommand<Options, Result extends { readonly ok: boolean }>(
  program: Command,
  definition: CommandDefinition<Options, Result>,
): void {
  const {
    name,
    argument = ["[stack...]", "the stacks to work on (default: all)"],
    summary,
    description,
    examples,
  } = definition;
  const command = program
    .command(name)
    .summary(summary)
    .description(description)
    .argument(...argument);
  for (const option of definition.options) command.addOption(option);
  command
    .option("--app <command>", "synthesize with this in place of the app command of cdktf.json")
    .addOption(new Option("--format <format>", "how to print the result").choices(FORMATS).default("text"))
    .addHelpText(
      "after",
      `\nExamples:\n${examples.map((example) => `  cdktf-migrate ${name} ${example}`.trimEnd()).join("\n")}`,
    )
    .action(async (positional: string | string[], flags: Options & { format: Format }) => {
      const { format } = flags;
      const print = (data: object, report: () => Report): void => {
        const coloured = process.stdout.isTTY === true && process.stdout.hasColors();
        if (format === "json") process.stdout.write(`${JSON.stringify(data, null, 2)}\n`);
        else
          process.stdout.write(
            format === "markdown" ? renderMarkdown(report(), `cdktf-migrate ${name}`) : renderText(report(), coloured),
          );
      };
      await interruptible(async (signal) => {
        try {
          // Loaded only now, so that --help is quick.
          const commands = await import("../commands/index.js");
          const interactive =
            format === "text" && process.stdin.isTTY === true && process.stdout.isTTY === true && !process.env.CI;
          const stacks = [positional].flat();
          const result = await definition.run(commands, {
            ...flags,
            stacks,
            signal,
            interactive,
            onProgress: progressLine(),
          });
          print(result, () => definition.report(result));
          if (definition.couldNotRun?.(result)) process.exitCode = EXIT.couldNotRun;
          else process.exitCode = result.ok ? EXIT.clean : EXIT.findings;
        } catch (error) {
          const interrupted = signal.aborted || (error as Error).name === "ExitPromptError";
          process.exitCode = interrupted ? EXIT.interrupted : EXIT.couldNotRun;
          if (interrupted) process.stderr.write("Interrupted.\n");
          else printFailure(error as Error, format === "text" ? undefined : print);
        }
      });
    });
  rejectConflictingValues(command);
}

/** The cause always goes to standard error. A format for machines gets it too, without other programs' output. */
function printFailure(error: Error, print?: (data: object, report: () => Report) => void): void {
  const {
    message,
    rawOutput: output = "",
    diagnostics = [],
  } = error as Error & { rawOutput?: string; diagnostics?: Diagnostic[] };
  const isBug = [TypeError, RangeError, ReferenceError].some((type) => error instanceof type);
  process.stderr.write(`${output === "" ? "" : `${output.trimEnd()}\n\n`}${isBug ? error.stack : message.trimEnd()}\n`);
  const summary = diagnostics.length > 0 ? "Could not run." : `Could not run. ${message}`;
  print?.({ ok: false, error: message, findings: diagnostics }, () => ({
    sections: [findingsSection(diagnostics)],
    summary: [summary],
  }));
}
