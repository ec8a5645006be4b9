import * as fs from "node:fs";
import * as os from "node:os";
import * as path from "node:path";
import { buildSync } from "esbuild";
import { bundle } from "../../scripts/bundle";

const checkout = path.resolve(__dirname, "..", "..");

/** Builds the package for tests that run it in other processes. `dist` will not do: packing rewrites it. */
export function buildPackage(): string {
  const directory = fs.realpathSync(fs.mkdtempSync(path.join(os.tmpdir(), "cdktf-migrate-build-")));
  process.on("exit", () => fs.rmSync(directory, { recursive: true, force: true }));
  bundle(path.join(directory, "dist"));
  buildSync({
    entryPoints: ["frameworks.ts", "resources.ts", "without-archiver.ts"].map((file) => path.join(__dirname, file)),
    outdir: path.join(directory, "support"),
    format: "cjs",
    target: "node26",
  });
  buildSync({
    entryPoints: [path.join(__dirname, "stand-ins", "main.ts")],
    outfile: path.join(directory, "support", "stand-in.js"),
    bundle: true,
    platform: "node",
    target: "node26",
  });
  fs.copyFileSync(path.join(checkout, "package.json"), path.join(directory, "package.json"));
  fs.symlinkSync(path.join(checkout, "node_modules"), path.join(directory, "node_modules"));
  return directory;
}
