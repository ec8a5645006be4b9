// Terraform's own text can hold values, so it goes to standard error and never into a report.

export function printRawOutput(text: string): void {
  process.stderr.write(`${text}\n\n`);
}

export function printTerraformError(stack: string, message: string): void {
  printRawOutput(`In ${stack}:\n${message}`);
}
