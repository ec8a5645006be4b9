import fs from "node:fs";
import path from "node:path";
import { groupBy, uniqueBy } from "../model/collections";
import { CommandError } from "./errors";

export interface RootDirectory {
  /** Takes the role of a stack's name in reports, waivers, answers and backups. */
  readonly name: string;
  readonly directory: string;
}

/** Resolves the values of `dir`, in their order. Paths to the same directory yield one entry. */
export function resolveRootDirectories(cwd: string, dir: string | readonly string[] = []): RootDirectory[] {
  const resolved = [dir].flat().map((each) => path.resolve(cwd, each));
  const directories = uniqueBy(resolved, (directory) => {
    if (fs.statSync(directory, { throwIfNoEntry: false })?.isDirectory()) return fs.realpathSync.native(directory);
    throw new CommandError(`${directory} has no .tf or .tf.json files, because it is not a directory. Correct --dir.`);
  });
  const directoriesBySuffix = groupBy(
    directories.flatMap((directory) => listPathSuffixes(directory)),
    String,
  );
  return directories.map((directory) => {
    const suffixes = listPathSuffixes(directory);
    // The last suffix is the absolute path, which is unique.
    const name = suffixes.find((suffix) => directoriesBySuffix.get(suffix)?.length === 1) ?? directory;
    return { name, directory };
  });
}

/** The names that a root module can get, shortest first: `net`, `prod/net`, `/prod/net`. */
export function listPathSuffixes(directory: string): string[] {
  const segments = directory.split(path.sep);
  return segments.map((_, index) => segments.slice(-index - 1).join("/")).filter((suffix) => suffix !== "");
}
