// A synth folder of our own has to behave as the user's ordinary stack directory, its home, would.
import fs from "node:fs";
import path from "node:path";
import {
  DATA_DIRECTORY,
  dataDirectoryOf,
  LOCK_FILE,
  tryReadFile,
  withPrivateDirectory,
  writePrivateFile,
} from "./files";
import { link } from "./mirror";
import { type Backend, BACKEND_OVERRIDE, backendRecordIn, localBackendOverride, localPathsOf } from "./settings";

export interface Home {
  readonly directory: string;
  readonly dataDirectory: string;
}

/** The variable files that Terraform would load by itself there, in its order. */
export function automaticVarFiles({ directory }: Home): string[] {
  const names = fs.existsSync(directory) ? fs.readdirSync(directory).sort() : [];
  return [/^terraform\.tfvars(\.json)?$/, /\.auto\.tfvars(\.json)?$/]
    .flatMap((pattern) => names.filter((name) => pattern.test(name)))
    .map((name) => path.join(directory, name));
}

/** The version that a lock file pins, by provider source. */
export function versionsIn(lock: string): Map<string, string> {
  const pins = lock.matchAll(/^provider "(.+)" \{\s+version\s*= "(.+)"/gm);
  return new Map(pins.map(([, source = "", version = ""]) => [source, version]));
}

/** Takes the lock file, and links to the packages that it pins, which spares a download of hundreds of megabytes. */
export function adoptLockFile(home: Home, directory: string): void {
  const lock = tryReadFile(path.join(home.directory, LOCK_FILE));
  if (lock === undefined) return;
  writePrivateFile(path.join(directory, LOCK_FILE), lock);
  for (const [source, version] of versionsIn(lock)) {
    const installed = path.join(home.dataDirectory, "providers", source, version);
    const ours = path.join(directory, DATA_DIRECTORY, "providers", source, version);
    if (!fs.existsSync(installed) || fs.existsSync(ours)) continue;
    fs.mkdirSync(ours, { recursive: true });
    for (const platform of fs.readdirSync(installed)) {
      const target = path.join(installed, platform);
      if (fs.statSync(target, { throwIfNoEntry: false })?.isDirectory()) link(target, path.join(ours, platform));
    }
  }
}

/** Makes the directory reach the states that its home does. */
export function adoptBackend(home: Home, directory: string, backend: Backend, reuseLastInit: boolean): void {
  const override = path.join(directory, BACKEND_OVERRIDE);
  const record = backendRecordIn(path.join(directory, DATA_DIRECTORY));
  const selection = path.join(directory, DATA_DIRECTORY, "environment");
  for (const stale of [override, record, selection]) fs.rmSync(stale, { force: true });

  if (backend.type === "local") {
    const { state, workspaces } = localPathsOf(backend, home.directory);
    writePrivateFile(override, localBackendOverride(state, workspaces));
  } else if (reuseLastInit) {
    // Without the settings of an earlier `init -backend-config`, another state would be read.
    copyIfPresent(backendRecordIn(home.dataDirectory), record);
  }
}

/** Lends environments in which `init` leaves a root module's own data directory alone. Its selected workspace holds. */
export function withOwnDataDirectories<T>(
  env: NodeJS.ProcessEnv,
  use: (createEnv: (directory: string) => NodeJS.ProcessEnv) => Promise<T>,
): Promise<T> {
  return withPrivateDirectory((parent) =>
    use((directory) => {
      const own = fs.mkdtempSync(path.join(parent, "data-"));
      copyIfPresent(path.join(dataDirectoryOf(directory, env), "environment"), path.join(own, "environment"));
      return { ...env, TF_DATA_DIR: own };
    }),
  );
}

function copyIfPresent(from: string, to: string): void {
  const text = tryReadFile(from);
  if (text !== undefined) writePrivateFile(to, text);
}
