import type { DIAGNOSTIC_CODES } from "./diagnostic-codes";

export type DiagnosticCode = (typeof DIAGNOSTIC_CODES)[number];

/** One problem. It never holds an attribute value or an import id. */
export interface Diagnostic {
  readonly code: DiagnosticCode;
  /** The path of the construct, or the file, at fault. */
  readonly path: string;
  /** The Terraform address concerned, if there is one. */
  readonly address?: string;
  /** What is wrong, and what Terraform would do. */
  readonly message: string;
  /** What to change. */
  readonly fix: string;
}

export type Report = (diagnostic: Diagnostic) => void;

export function formatDiagnostic({ code, path, address, message, fix }: Diagnostic): string {
  const lines = [...(address === undefined ? [] : [`Address: ${address}`]), message, `Fix: ${fix}`];
  return [`[${code}] ${path}`, ...lines].join("\n").replaceAll("\n", "\n  ");
}

/** Orders by code unit, so that no output depends on the locale. */
export function compareText(left: string, right: string): number {
  return left < right ? -1 : Number(left > right);
}

/** Thrown by a construct that is misused, and by a synth whose migrations are unsafe. */
export class MigrationError extends Error {
  public override readonly name = "MigrationError";
  /** All problems found, by path and then address. */
  public readonly diagnostics: readonly Diagnostic[];

  public constructor(diagnostics: readonly Diagnostic[]) {
    const byText = new Map(diagnostics.map((diagnostic) => [formatDiagnostic(diagnostic), diagnostic]));
    const sorted = [...byText].sort(
      ([, left], [, right]) =>
        compareText(left.path, right.path) || compareText(left.address ?? "", right.address ?? ""),
    );
    const heading = `cdktf-migrate found ${sorted.length} ${sorted.length === 1 ? "problem" : "problems"}:`;
    super([heading, ...sorted.map(([text]) => text)].join("\n\n") + "\n");
    this.diagnostics = sorted.map(([, diagnostic]) => diagnostic);
    // Node prints an uncaught error's enumerable members, which would repeat the message.
    Object.defineProperty(this, "diagnostics", { enumerable: false });
  }

  /** @internal Each entry point of the package has its own copy of this class. */
  public static override [Symbol.hasInstance](value: unknown): value is MigrationError {
    return typeof value === "object" && value !== null && "name" in value && value.name === "MigrationError";
  }
}
