import fs from "node:fs";
import path from "node:path";
import type { IConstruct } from "constructs";
import { Address } from "../model/address";
import type { Diagnostic } from "../model/diagnostics";
import type { JsonObject } from "../model/json";
import type { Draft, Outline } from "./emitter/draft";
import { type App, isApp, setOutputDirectory } from "./framework";
import { skipLiterals, skipTokenTraces } from "./shortcuts";

// How the command line learns about an app. Both sides are the same release, so these files have no version.

/** Names the file for the {@link AppReport}. The synth then goes beside it, with the guard off. */
export const REPORT_VARIABLE = "CDKTF_MIGRATE_REPORT";
/** Set where the command needs no stack file, which saves writing them. */
export const OUTLINE_ONLY_VARIABLE = "CDKTF_MIGRATE_OUTLINE_ONLY";
export const OUTLINE_FILE = "cdktf-migrate.outline.json";

/** What `trackMigrations` was told, and what only the construct tree shows. */
export interface Tracking {
  readonly directory: string;
  /** Stacks that have a snapshot but belong to another environment. */
  readonly otherStacks: readonly string[];
  readonly versionMarker: boolean;
  readonly diagnostics: readonly Diagnostic[];
}

export interface AppReport {
  readonly outdir: string;
  /** The app's own output directory, where it sets one in code. */
  readonly home?: string;
  readonly tracking?: Tracking;
}

const INSPECTION = Symbol.for("cdktf-migrate/Inspection");

export class Inspection {
  public readonly outlineOnly = Boolean(process.env[OUTLINE_ONLY_VARIABLE]);
  private readonly report: AppReport;

  private constructor(
    app: App,
    private readonly reportFile: string,
  ) {
    const requested = path.dirname(reportFile);
    const home = path.resolve(app.outdir);
    // An `outdir` prop beats the environment, but unguarded stacks must not land where a pipeline looks.
    // A sibling keeps relative module sources right.
    this.report =
      home === requested ? { outdir: home } : { outdir: path.join(home, "..", path.basename(requested)), home };
    fs.mkdirSync(path.join(this.report.outdir, "stacks"), { recursive: true });
    fs.writeFileSync(path.join(this.report.outdir, ".gitignore"), "*\n");
    setOutputDirectory(app, this.report.outdir);
    // Some of the framework's validations run Terraform, which an outline must not need.
    if (this.outlineOnly) app.skipValidation = true;
    skipTokenTraces();
    skipLiterals(app);
    this.writeReport();
  }

  /** Present only while the command line runs the app. */
  public static tryOf(app: IConstruct): Inspection | undefined {
    const reportFile = process.env[REPORT_VARIABLE];
    if (!reportFile || !isApp(app)) return undefined;
    return ((app as { [INSPECTION]?: Inspection })[INSPECTION] ??= new Inspection(app, reportFile));
  }

  public writeReport(tracking?: Tracking): void {
    fs.writeFileSync(this.reportFile, JSON.stringify({ ...this.report, tracking }));
  }

  public writeOutline(stackDirectory: string, draft: Draft): void {
    const { declared, moves, removals, abandoned, importTargets, transfers, stubs, diagnostics, input } = draft;
    const asText = (statements: readonly object[]): object[] =>
      statements.map((statement: { from?: Address; to?: Address; routes?: object[] }) => ({
        ...statement,
        routes: statement.routes && asText(statement.routes),
        from: statement.from?.text,
        to: statement.to?.text,
      }));
    const lists = Object.entries({ declared, moves, removals, abandoned, importTargets, transfers }).map(
      ([name, list]) => [name, asText(list)],
    );
    const rendered = JSON.stringify(input.rendered);
    // The app may have loaded more variables than the command has. Only values that the stack holds anyway are written.
    const variables = Object.fromEntries(
      Object.entries(process.env).filter(([, value]) => rendered.includes(JSON.stringify(value).slice(1, -1))),
    );
    const rest = JSON.stringify({ variables, lists, stubs: [...stubs], diagnostics });
    fs.writeFileSync(path.join(stackDirectory, OUTLINE_FILE), `{"rendered":${rendered},${rest.slice(1)}`);
  }
}

interface WrittenStatement {
  readonly from?: string;
  readonly to?: string;
  readonly routes?: readonly WrittenStatement[];
}

/** Reads what {@link Inspection.writeOutline} wrote. */
export function parseOutline(text: string): { rendered: JsonObject; outline: Outline; variables: NodeJS.ProcessEnv } {
  const { rendered, variables, lists, stubs, diagnostics } = JSON.parse(text) as {
    rendered: JsonObject;
    variables: NodeJS.ProcessEnv;
    lists: [string, WrittenStatement[]][];
    stubs: [];
    diagnostics: Diagnostic[];
  };
  const withAddresses = ({ from, to, routes, ...rest }: WrittenStatement): object => ({
    ...rest,
    ...(routes && { routes: routes.map(withAddresses) }),
    ...(from && { from: Address.parse(from) }),
    ...(to && { to: Address.parse(to) }),
  });
  const statements = Object.fromEntries(lists.map(([name, list]) => [name, list.map(withAddresses)]));
  return { rendered, variables, outline: { ...statements, stubs: new Map(stubs), diagnostics } as unknown as Outline };
}
