import { stripVTControlCharacters } from "node:util";
import { uniqueBy } from "../model/collections";
import { withoutValues } from "./error-summary";
import { TerraformError, type TerraformErrorKind, type TerraformProblem } from "./errors";

interface RawDiagnostic {
  readonly severity?: string;
  readonly summary: string;
  readonly detail?: string;
  readonly address?: string;
  readonly snippet?: { readonly code?: string };
  readonly range?: { readonly filename: string; readonly start: { readonly line: number } };
}

// Terraform's errors have no codes. The first match wins.
const KINDS: readonly [TerraformErrorKind, RegExp][] = [
  ["state-locked", /Error acquiring the state lock|Error locking state/],
  ["state-changed", /cannot (import|overwrite existing) state with (serial|lineage)/],
  ["transfer-pending", /^Provider configuration not present .*rejected_run_npx_cdktf-migrate_transfer/],
  ["provider-configuration-missing", /Provider configuration not present/],
  ["destroy-prevented", /^(Resource )?instance cannot be destroyed/i],
  ["transfer-pending", /^Resource postcondition failed .*cdktf-migrate transfer/],
  ["remote-output-missing", /^Unable to find remote state/],
  ["remote-output-missing", /^(Unsupported attribute|Error in function call) .*terraform_remote_state\./],
  ["plan-not-saved", /^Saving a generated plan is currently not supported|^Saved plans not allowed for workspaces/],
  ["workspace-missing", /selected workspace .* does not exist|No existing workspaces|Failed to select workspace/],
  ["provider-unavailable", /Failed to (query available provider packages|install provider)|Invalid legacy provider/],
  ["init-needed", /initialization required|Backend configuration changed|Inconsistent dependency lock file/i],
  [
    "init-needed",
    /Required plugins are not installed|Module not installed|Missing required provider|unavailable provider "/,
  ],
  ["state-undecodable", /Failed to marshal state|error marshaling prior state|unsupported attribute "/],
  ["state-undecodable", /Unable to (Upgrade Resource|Read Previously Saved) State|managed by newer provider version/],
  ["state-undecodable", /no schema available for .* while reading state|schema version \d+ for .* does not match/],
  [
    "state-undecodable",
    /^(Failed to (persist|write) state: )?(an? )?(bool|number|string|list|set|map|object) is required/i,
  ],
  ["state-undecodable", /Invalid resource instance data in state|Failed to decode resource from state/],
];

const ADDRESS = String.raw`((?:[\w.-]|\[(?:\d+|"(?:[^"\\]|\\.)*")\])+)`;
/** Only in an error of a known kind, since any other text may go on with a value. */
const ADDRESS_IN_DETAIL = new RegExp(
  String.raw`(?:To work with|no schema available for|^Resource(?: instance)?(?= .* has \S*prevent_destroy)) ${ADDRESS}`,
  "m",
);
/** Terraform prints it right below the summary. */
const ADDRESS_OF_PRINTED = new RegExp(String.raw`^\s*with ${ADDRESS},\r?\n +on `);
/** Errors so general that only the code at fault tells their kind. */
const TOLD_BY_CODE = /^(Unsupported attribute|Error in function call)$/;
const MAX_LISTED = 10;

/** Explains a command that failed, from its `-json` lines or else its standard error. */
export function describeFailure(command: string, stdout: string, stderr: string): TerraformError {
  const streamed = streamedErrors(stdout);
  const plain = undecorated(stderr) || (streamed.length === 0 && command.endsWith(" plan") ? remoteErrors(stdout) : "");
  const problems = uniqueBy((streamed.length > 0 ? streamed : printedErrors(plain)).map(toProblem), formatProblem);
  const lines = problems.slice(0, MAX_LISTED).map(formatProblem);
  if (problems.length > MAX_LISTED) lines.push(`and ${problems.length - MAX_LISTED} more`);
  return new TerraformError(
    problems.find(({ kind }) => kind !== "failed")?.kind ?? "failed",
    [`${command} failed.`, ...lines].join("\n  "),
    problems,
    [...streamed.map(formatRaw), plain].join("\n").trim(),
  );
}

function undecorated(text: string): string {
  return stripVTControlCharacters(text).replace(/^[│╷╵] ?/gm, "");
}

/** The log of a plan that ran in HCP Terraform is text on standard output, whatever the flags. */
function remoteErrors(stdout: string): string {
  return /^Error: [^]*/m.exec(undecorated(stdout))?.[0] ?? "";
}

function streamedErrors(stdout: string): RawDiagnostic[] {
  return stdout
    .split("\n")
    .filter((line) => line.includes('"type":"diagnostic"'))
    .flatMap((line) => {
      try {
        const { diagnostic } = JSON.parse(line) as { diagnostic: RawDiagnostic };
        return diagnostic.severity === "error" ? [diagnostic] : [];
      } catch {
        return []; // A process that is killed leaves half a line.
      }
    });
}

function printedErrors(text: string): RawDiagnostic[] {
  const [before = "", ...errors] = text.split(/^Error: /m);
  // Some commands print an error with no heading.
  return (errors.length > 0 ? errors : [before.trim()].filter(Boolean)).map((error) => {
    const [summary = "", ...lines] = error.split("\n");
    const detail = lines.join("\n");
    return { summary, detail, address: ADDRESS_OF_PRINTED.exec(detail)?.[1] };
  });
}

function toProblem({ summary, detail = "", address, snippet }: RawDiagnostic): TerraformProblem {
  const text = `${summary}\n${detail}`;
  const unwrapped = `${text} ${TOLD_BY_CODE.test(summary) ? snippet?.code : ""}`.replace(/\s+/g, " ");
  const kind = KINDS.find(([, pattern]) => pattern.test(unwrapped))?.[0] ?? "failed";
  return {
    kind,
    summary: withoutValues(summary),
    address: address ?? (kind === "failed" ? undefined : ADDRESS_IN_DETAIL.exec(text)?.[1]),
  };
}

function formatProblem({ summary, address }: TerraformProblem): string {
  return address === undefined ? summary : `${address}: ${summary}`;
}

function formatRaw({ summary, detail, address, range }: RawDiagnostic): string {
  const place = [address && `  with ${address}`, range && `  on ${range.filename} line ${range.start.line}`];
  return [`Error: ${summary}`, ...place, detail].filter(Boolean).join("\n") + "\n";
}
