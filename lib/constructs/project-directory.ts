import fs from "node:fs";
import path from "node:path";

/**
 * The directory of the app's `cdktf.json`. The cdktf command runs the app there, but people and scripts run it from
 * anywhere. Without such a file, it is the working directory.
 */
export function findProjectDirectory(): string {
  const [workingDirectory, script = ""] = [process.cwd(), process.argv[1]];
  if (hasProjectFile(workingDirectory)) return workingDirectory;
  // A script in node_modules is a test runner or a runtime, which says nothing about the app.
  const isAppScript = path.isAbsolute(script) && !script.split(path.sep).includes("node_modules");
  const starts = isAppScript ? [path.dirname(script), workingDirectory] : [workingDirectory];
  return starts.flatMap(listAncestors).find(hasProjectFile) ?? workingDirectory;
}

function hasProjectFile(directory: string): boolean {
  return fs.existsSync(path.join(directory, "cdktf.json"));
}

function listAncestors(directory: string): string[] {
  const parent = path.dirname(directory);
  return parent === directory ? [directory] : [directory, ...listAncestors(parent)];
}
