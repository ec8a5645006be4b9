import type { Approval } from "../commands";
import type { Invocation } from "./frame";
import { askToConfirm } from "./prompts";
import { code, type Report, shellQuote, type Span } from "./report";

/** The `confirm` option of a command: it prints the preview and asks, where there is a person to ask. */
export function confirmation<Preview>(
  { interactive, signal }: Invocation<unknown>,
  report: (preview: Preview) => Report,
  question: string,
): ((preview: Preview) => Promise<boolean>) | undefined {
  return interactive ? (preview) => askToConfirm(report(preview), question, signal) : undefined;
}

/** How a write ended, for the end of a summary. */
export function describeApproval(approval: Approval | undefined, backup?: string): Span[] {
  if (backup !== undefined) return [" To undo it: ", code(`cdktf-migrate restore ${shellQuote(backup)}`)];
  if (approval === "unasked") return [" Nothing was written. To go ahead, run it again with ", code("--yes")];
  return approval === "declined" || approval === "dry-run" ? [" Nothing was written."] : [];
}
