#!/usr/bin/env node
import { createRequire } from "node:module";
import { Command } from "commander";
import { checkCommand } from "./commands/check";
import { generateCommand } from "./commands/generate";
import { verifyCommand } from "./commands/verify";
import { statusCommand } from "./commands/status";
import { pruneCommand } from "./commands/prune";
import { doctorCommand } from "./commands/doctor";
import { transferCommand } from "./commands/transfer";
import { restoreCommand } from "./commands/restore";
import { addCommand, EXIT } from "./frame";

const { version } = createRequire(__filename)("../../package.json") as { version: string };

const program = new Command("cdktf-migrate")
  .description("Refactor CDK for Terraform apps without destroying infrastructure. Run it beside cdktf.json.")
  .version(version)
  .showHelpAfterError("Add --help for the usage.")
  // Commander's own status for a usage error is 1, which here means a finding.
  .exitOverride(({ exitCode }) => process.exit(exitCode === 0 ? EXIT.clean : EXIT.couldNotRun))
  .addHelpText(
    "after",
    `
Examples:
  cdktf-migrate generate        after a refactor
  cdktf-migrate check           in CI
  cdktf-migrate verify          before an apply
  cdktf-migrate doctor          when a provider cannot read its state
  cdktf-migrate help generate   the flags of one command

Exit status: 0 clean; 1 a finding or an open question; 2 could not run.`,
  );

addCommand(program, generateCommand);
addCommand(program, checkCommand);
addCommand(program, verifyCommand);
addCommand(program, statusCommand);
addCommand(program, pruneCommand);
addCommand(program, doctorCommand);
addCommand(program, transferCommand);
addCommand(program, restoreCommand);

// A reader such as `head` may leave early, which is no reason to lose the exit status.
process.stdout.on("error", (error: NodeJS.ErrnoException) => {
  if (error.code !== "EPIPE") throw error;
});
void program.parseAsync();
