import { type Command, Option } from "commander";

const repeatableOptions = new WeakSet<Option>();

export function repeatable(flags: string, description: string): Option {
  const option = new Option(flags, description);
  repeatableOptions.add(option);
  return option.argParser((value: string, earlier: string[] = []) => [...earlier, value]);
}

/** Makes a second value for a single-valued option a usage error. Commander would keep only the last one. */
export function rejectConflictingValues(command: Command): void {
  for (const option of command.options.filter((each) => each.required && !repeatableOptions.has(each))) {
    let firstValue: string | undefined;
    command.on(`option:${option.name()}`, (value: string) => {
      if (value === (firstValue ??= value)) return;
      command.error(`error: option '${option.flags}' takes one value, but was given several. Give it once.`);
    });
  }
}

export function terraformOptions(): Option[] {
  return [
    repeatable("--var-file <file>", "pass this to Terraform"),
    repeatable("--backend-config <file or key=value>", "pass this to Terraform"),
  ];
}

export function dirOption(): Option {
  return repeatable(
    "--dir <directory>",
    "work on a plain Terraform root module, with no CDKTF app; repeat it for several",
  );
}

export function dryRunOption(): Option {
  return new Option("--dry-run", "write nothing");
}

export function yesOption(): Option {
  return new Option("--yes", "do not ask before writing");
}
