import fs from "node:fs";
import path from "node:path";
import type { IConstruct } from "constructs";
import { History } from "../history/history";
import { NOTHING_RECORDED } from "../history/replay";
import { StackVersions } from "../history/versions";
import { MigrationError } from "../model/diagnostics";
import { findCollisions } from "./collisions";
import { type App, isApp, type Stack, stackFiles, stacksBelow } from "./framework";
import { Guard } from "./guard";
import { Inspection } from "./inspection";
import { findProjectDirectory } from "./project-directory";
import { StackMigrations } from "./stack-migrations";

export interface TrackMigrationsOptions {
  /**
   * Where snapshots and generated migrations are kept, relative to the project directory.
   * Give each environment its own if the same stack holds other resources there.
   * @default "migrations"
   */
  readonly directory?: string;
  /**
   * Stacks that only another environment synthesizes, so that their absence is no loss.
   * @default - every stack with a snapshot has to be there
   */
  readonly otherStacks?: readonly (string | RegExp)[];
  /**
   * Keeps a marker in each state, by which Terraform's own plan rejects code that lacks a change which the state has
   * applied. With `false`, the next deploy deletes the marker.
   * @default true
   */
  readonly versionMarker?: boolean;
}

type Settings = Required<TrackMigrationsOptions> & { readonly projectDirectory: string };

const OPTIONS = Symbol.for("cdktf-migrate/trackMigrations");

/**
 * Emits the generated migrations, and fails a synth that would lose an object of the committed snapshot.
 * Call it anywhere before `app.synth()`.
 */
export function trackMigrations(app: IConstruct, options: TrackMigrationsOptions = {}): void {
  const misuse = (message: string, fix: string): MigrationError =>
    new MigrationError([{ code: "invalid-props", path: "trackMigrations", message, fix }]);
  if (!isApp(app)) throw misuse("Its first argument is not an App.", "Write trackMigrations(app).");
  if (OPTIONS in app) throw misuse("It was called twice for one app.", "Keep one call.");
  const { directory = "migrations", otherStacks = [], versionMarker = true, ...unknown } = options;
  if (
    typeof directory !== "string" ||
    directory === "" ||
    !Array.isArray(otherStacks) ||
    typeof versionMarker !== "boolean" ||
    Object.keys(unknown).length > 0
  ) {
    throw misuse(
      "Its options are not understood.",
      'Write { directory: "migrations", otherStacks: [/^prod-/], versionMarker: true }; all are optional.',
    );
  }
  const projectDirectory = findProjectDirectory();
  const settings: Settings = {
    directory: path.resolve(projectDirectory, directory),
    otherStacks,
    versionMarker,
    projectDirectory,
  };
  const inWorkingDirectory = path.resolve(directory);
  if (inWorkingDirectory !== settings.directory && new History(inWorkingDirectory).stacks.length > 0) {
    throw misuse(
      `The working directory has snapshots in ${inWorkingDirectory}, but the project's are read from ${settings.directory}, beside cdktf.json.`,
      "Move the first directory to the second path if it is the real history, or else delete it.",
    );
  }
  Object.assign(app, { [OPTIONS]: settings });

  const inspection = Inspection.tryOf(app);
  const synth = app.synth.bind(app);
  app.synth = () => {
    try {
      guardedSynth(app, settings, synth, inspection);
    } catch (error) {
      removeStackFiles(app.outdir);
      throw error;
    }
  };
}

/** The history that a stack's app tracks, if it does. */
export function tryHistoryOf(stack: Stack): History | undefined {
  const options = (stack.node.root as { [OPTIONS]?: Settings })[OPTIONS];
  return options && new History(options.directory);
}

function guardedSynth(app: App, settings: Settings, synth: () => void, inspection: Inspection | undefined): void {
  const { directory, otherStacks: patterns, versionMarker, projectDirectory } = settings;
  const history = new History(directory);
  const guard = inspection ? undefined : new Guard(history, projectDirectory);
  const stacks = stacksBelow(app);
  for (const stack of stacks) {
    const name = stack.node.id;
    StackMigrations.of(stack).tracker = {
      // The command line adds the recorded statements itself, since it is about to change them.
      recorded: inspection?.outlineOnly ? NOTHING_RECORDED : history.recorded(name),
      getMarkerSettings: ({ draft, model }) => {
        const snapshot = history.tryReadSnapshot(name);
        // Only the guard stores the id of a new history.
        if (!snapshot && !guard) return { isEnabled: versionMarker };
        const versions = new StackVersions(snapshot, { declarations: draft, recorded: history.recorded(name), model });
        guard?.setVersionLog(name, versions.log);
        return { versions, isEnabled: versionMarker };
      },
      onSynthesized: (emission) => guard?.add(name, emission),
    };
  }
  synth();

  const otherStacks = [...new Set([...history.stacks, ...history.records.keys()])].filter((name) =>
    patterns.some((pattern) => (typeof pattern === "string" ? pattern === name : name.search(pattern) >= 0)),
  );
  const diagnostics = findCollisions(stacks);
  guard?.finish(otherStacks, diagnostics);
  inspection?.writeReport({ directory, otherStacks, versionMarker, diagnostics });
}

/** Plain Terraform, or `--skip-synth`, would apply whatever a failed synth leaves behind. */
function removeStackFiles(outdir: string): void {
  const stacks = path.join(outdir, "stacks");
  const directories = fs.existsSync(stacks) ? fs.readdirSync(stacks, { withFileTypes: true }) : [];
  const files = directories.flatMap((entry) => (entry.isDirectory() ? stackFiles(path.join(stacks, entry.name)) : []));
  for (const file of [path.join(outdir, "manifest.json"), ...files]) fs.rmSync(file, { force: true });
}
