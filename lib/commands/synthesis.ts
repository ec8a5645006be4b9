import { spawn } from "node:child_process";
import { once } from "node:events";
import fs from "node:fs";
import path from "node:path";
import { AddressDraft, type Outline } from "../constructs/emitter/draft";
import {
  type AppReport,
  OUTLINE_FILE,
  OUTLINE_ONLY_VARIABLE,
  parseOutline,
  REPORT_VARIABLE,
  type Tracking,
} from "../constructs/inspection";
import { LocalModules } from "../constructs/local-modules";
import type { Environment } from "../history/subjects";
import { Configuration } from "../model/configuration";
import type { JsonObject } from "../model/json";
import { removeAfter } from "../terraform/files";
import { CommandError } from "./errors";
import { type Project, type ProjectOptions, readProject } from "./project";

export interface SynthesizedStack {
  readonly name: string;
  /** Where this synth put it. */
  readonly directory: string;
  /** Where `cdktf synth` puts it. */
  readonly homeDirectory: string;
  /** Without this package's blocks. */
  readonly configuration: Configuration;
  readonly outline: Outline;
  readonly environment: Environment;
  /** The stacks that have to be deployed first. */
  readonly dependencies: readonly string[];
}

export interface Synthesis {
  readonly project: Project;
  /** All stacks, whichever the command was asked about. */
  readonly stacks: readonly SynthesizedStack[];
  /** Absent unless the app calls `trackMigrations`. */
  readonly tracking?: Tracking;
}

interface ManifestStack {
  readonly name: string;
  readonly constructPath: string;
  readonly workingDirectory: string;
  readonly synthesizedStackPath: string;
  readonly dependencies: readonly string[];
}

/**
 * Synthesizes the app with the guard off into a folder of its own, which is gone when `use` ends.
 * With `"outline"`, the folder holds the stacks' modules but nothing that Terraform could plan.
 */
export async function withSynthesis<T>(
  options: ProjectOptions,
  depth: "outline" | "full",
  use: (synthesis: Synthesis) => T | Promise<T>,
): Promise<T> {
  const project = readProject(options);
  // A sibling of the usual folder keeps relative module sources right.
  fs.mkdirSync(path.dirname(project.output), { recursive: true });
  const requested = fs.realpathSync(fs.mkdtempSync(path.join(path.dirname(project.output), ".cdktf-migrate-")));
  const reportFile = path.join(requested, "report.json");
  const readReport = (): AppReport =>
    fs.existsSync(reportFile) ? (JSON.parse(fs.readFileSync(reportFile, "utf8")) as AppReport) : { outdir: requested };
  return removeAfter(requested, async () => {
    fs.writeFileSync(path.join(requested, ".gitignore"), "*\n");
    const running = runApp(project, options.signal, {
      CDKTF_OUTDIR: requested,
      CDKTF_CONTEXT_JSON: JSON.stringify(project.context),
      SYNTH_HCL_OUTPUT: "false",
      [REPORT_VARIABLE]: reportFile,
      [OUTLINE_ONLY_VARIABLE]: depth === "outline" ? "true" : "",
    });
    // An app that sets `outdir` makes a second folder, even if it then fails.
    await running.catch(() => undefined);
    const { outdir, home = project.output, tracking } = readReport();
    const finish = async (): Promise<T> => {
      await running;
      return use({ project, tracking, stacks: readStacks(project, outdir, home) });
    };
    return outdir === requested ? finish() : removeAfter(outdir, finish);
  });
}

async function runApp(project: Project, signal: AbortSignal | undefined, variables: NodeJS.ProcessEnv): Promise<void> {
  // The cdktf command hides these from the app too.
  const inherited = Object.entries(project.env).filter(([name]) => !name.startsWith("TF_VAR_"));
  const env = { ...Object.fromEntries(inherited), ...variables };
  const child = spawn(project.app, {
    shell: true,
    cwd: project.directory,
    env,
    signal,
    stdio: ["ignore", "pipe", "pipe"],
  });
  const chunks: Buffer[] = [];
  for (const stream of [child.stdout, child.stderr]) stream.on("data", (chunk: Buffer) => chunks.push(chunk));
  const [status, killedBy] = (await once(child, "close")) as [number | null, string | null];
  if (status !== 0) {
    throw new CommandError(
      `The app failed to synthesize (${killedBy ?? `exit status ${status}`}).`,
      Buffer.concat(chunks).toString(),
    );
  }
}

function readStacks(project: Project, outdir: string, home: string): SynthesizedStack[] {
  const manifestFile = path.join(outdir, "manifest.json");
  if (!fs.existsSync(manifestFile)) {
    throw new CommandError(
      "The app ran but wrote no stacks. It has to call app.synth(), and trackMigrations(app) if it sets outdir.",
    );
  }
  const stacks = Object.values(
    (JSON.parse(fs.readFileSync(manifestFile, "utf8")) as { stacks: Record<string, ManifestStack> }).stacks,
  );
  const names = new Map(stacks.map(({ constructPath, name }) => [constructPath, name]));
  return stacks.map(({ name, constructPath, workingDirectory, synthesizedStackPath, dependencies }) => {
    const directory = path.join(outdir, workingDirectory);
    const outlineFile = path.join(directory, OUTLINE_FILE);
    const written = fs.existsSync(outlineFile) ? parseOutline(fs.readFileSync(outlineFile, "utf8")) : undefined;
    const rendered =
      written?.rendered ?? (JSON.parse(fs.readFileSync(path.join(outdir, synthesizedStackPath), "utf8")) as JsonObject);
    const modules = new LocalModules(project.env.TERRAFORM_BINARY_NAME);
    const configuration = new Configuration([rendered], constructPath, modules.loaderIn(directory));
    return {
      name,
      directory,
      homeDirectory: path.join(home, workingDirectory),
      configuration,
      outline: written?.outline ?? new AddressDraft(configuration),
      environment: { variables: written?.variables ?? project.env, directories: [project.directory] },
      dependencies: dependencies.map((dependency) => names.get(dependency) ?? dependency),
    };
  });
}

/** Tells whether a stack is one that the command was asked about. */
export function stackFilter(
  requested: readonly string[] | undefined,
  known: readonly string[],
): (stack: string) => boolean {
  const unknown = requested?.find((name) => !known.includes(name));
  if (unknown !== undefined)
    throw new CommandError(`There is no stack "${unknown}". The stacks are: ${[...new Set(known)].join(", ")}.`);
  return (stack) => !requested?.length || requested.includes(stack);
}
