// One file for each entry point: every synth loads the constructs, and a hundred small files take three times as long.
import * as fs from "node:fs";
import * as path from "node:path";
import { buildSync } from "esbuild";
import { dependencies, peerDependencies } from "../package.json";

const checkout = path.resolve(__dirname, "..");

export function bundle(outdir: string): void {
  const { metafile } = buildSync({
    absWorkingDir: checkout,
    entryPoints: ["lib/index.ts", "lib/commands/index.ts", "lib/jest/index.ts", "lib/cli/main.ts"],
    outdir,
    bundle: true,
    metafile: true,
    external: [
      // Libraries that are ES modules are bundled instead, since a user's jest could not require them.
      ...Object.keys({ ...dependencies, ...peerDependencies }),
      // The command line loads the commands only to run one, so that --help is quick.
      "../commands/index.js",
    ],
    supported: { "dynamic-import": false },
    platform: "node",
    target: "node26",
  });
  fs.writeFileSync(path.resolve(checkout, outdir, "LICENSES.txt"), licensesOf(Object.keys(metafile.inputs)));
}

function licensesOf(inputs: readonly string[]): string {
  const libraries = new Set(inputs.flatMap((file) => /^.*node_modules\/(?:@[^/]+\/)?[^/]+/.exec(file) ?? []));
  return [...libraries]
    .map((library) => {
      const [file = "LICENSE"] = fs.globSync("[Ll][Ii][Cc][Ee][Nn][Ss][Ee]*", { cwd: path.join(checkout, library) });
      return `${library.replace(/^.*node_modules\//, "")}\n\n${fs.readFileSync(path.join(checkout, library, file), "utf8")}`;
    })
    .join("\n\n");
}

if (require.main === module) bundle("dist");
