import type { Choice, Question } from "../commands";
import { BLANK } from "../commands/generate/types";
import { formatKey } from "../model/address";
import { printable, renderText } from "./formats";
import type { Report } from "./report";

export async function askQuestion(question: Question, signal: AbortSignal): Promise<Choice | undefined> {
  const { default: select } = await import("@inquirer/select");
  const { stack, address, reason, advice, choices } = question;
  process.stdout.write(`\n${printable([reason, ...(advice === undefined ? [] : [advice])].join("\n"))}\n`);
  const choice = await select<Choice | undefined>(
    {
      message: `What became of ${address === undefined ? "the stack" : `${address} in`} ${stack}?`,
      // It comes first, so that a stray Enter decides nothing.
      choices: [
        { name: "Leave it open, and write nothing", value: undefined },
        ...choices.map((choice) => ({ name: choice.meaning, value: choice })),
      ],
      pageSize: 12,
    },
    { signal },
  );
  return choice?.value.includes(`["${BLANK}"]`) ? askForKey(choice, signal) : choice;
}

async function askForKey(choice: Choice, signal: AbortSignal): Promise<Choice | undefined> {
  const { createInterface } = await import("node:readline/promises");
  using lines = createInterface(process.stdin, process.stdout);
  const key = await lines.question("Its key, or nothing to leave it open: ", { signal });
  return key === "" ? undefined : { ...choice, value: choice.value.replace(`"${BLANK}"`, () => formatKey(key)) };
}

/** Shows what is about to be written, and asks. The default is no. */
export async function askToConfirm(preview: Report, message: string, signal: AbortSignal): Promise<boolean> {
  const { default: confirm } = await import("@inquirer/confirm");
  process.stdout.write(`${renderText(preview, process.stdout.hasColors())}\n`);
  return confirm({ message, default: false }, { signal });
}
