import * as fs from "node:fs";
import * as os from "node:os";
import * as path from "node:path";

const directories: string[] = [];

afterAll(() => {
  for (const directory of directories) fs.rmSync(directory, { recursive: true, force: true });
});

/** A new directory outside the checkout, removed after the last test of the file. */
export function scratchDirectory(): string {
  const directory = fs.realpathSync(fs.mkdtempSync(path.join(os.tmpdir(), "cdktf-migrate-")));
  directories.push(directory);
  return directory;
}

export function writeFile(file: string, text: string): void {
  fs.mkdirSync(path.dirname(file), { recursive: true });
  fs.writeFileSync(file, text);
}
