import * as fs from "node:fs";
import * as path from "node:path";
import { App, TerraformStack } from "cdktf";
import * as ts from "typescript";
import "cdktf-migrate/jest";
import { History } from "../../lib/history/history";
import { DIAGNOSTIC_CODES } from "../../lib/model/diagnostic-codes";
import { Project } from "../support/project";
import { checkout } from "../support/shell";

const markdownIn = (directory: string) =>
  fs
    .readdirSync(path.join(checkout, directory))
    .flatMap((name) => (name.endsWith(".md") ? path.join(directory, name) : []));
const pages = [...markdownIn("."), ...markdownIn("docs")];
const textOf = (page: string) => fs.readFileSync(path.join(checkout, page), "utf8");

function samplesOf(language: string) {
  return pages.flatMap((page) =>
    [...textOf(page).matchAll(new RegExp(`^\`\`\`${language}\n([^]*?)^\`\`\``, "gm"))].map(({ 1: code, index }) => ({
      name: `${page}:${textOf(page).slice(0, index).split("\n").length}`,
      code: code!,
    })),
  );
}

/** What the samples that are the body of a constructor take for granted. */
const PRELUDE = `
  import { Construct } from "constructs";
  import { TerraformHclModule, TerraformIterator, TerraformStack } from "cdktf";
  import { ${Object.keys(jest.requireActual("cdktf-migrate")).join(", ")} } from "cdktf-migrate";
  import { ComputeNetworkPeering } from "@cdktf/provider-google/lib/compute-network-peering";
  import { StorageBucket } from "@cdktf/provider-google/lib/storage-bucket";
  import { Id } from "@cdktf/provider-random/lib/id";
  import { Integer } from "@cdktf/provider-random/lib/integer";
  import { Password } from "@cdktf/provider-random/lib/password";
  import { Pet } from "@cdktf/provider-random/lib/pet";
  import { RandomProvider } from "@cdktf/provider-random/lib/provider";`;

/** A module that exports a whole program as `main`, or each version of a stack's body in `versions`. */
function moduleOf(code: string): string {
  const imports = /^import .*\n/gm;
  if (imports.test(code)) {
    return `${code.match(imports)!.join("")}export async function main() {\n${code.replace(imports, "")}}`;
  }
  const versions = code.split("// After\n").map((body) => `function (this: TerraformStack) {\n${body}}`);
  return `${PRELUDE}\nexport const versions = [${versions.join(", ")}];`;
}

const samples = samplesOf("ts");

test("the samples compile", () => {
  const files = new Map(
    samples.map(({ name, code }) => [path.join(checkout, `${name.replace(/\W/g, "-")}.ts`), moduleOf(code)]),
  );
  const { config } = ts.readConfigFile(path.join(checkout, "tsconfig.json"), ts.sys.readFile);
  const options = { ...ts.parseJsonConfigFileContent(config, ts.sys, checkout).options, types: ["node", "jest"] };
  const host = ts.createCompilerHost(options);
  host.readFile = (file) => files.get(file) ?? ts.sys.readFile(file);
  const program = ts.createProgram([...files.keys()], options, host);
  const errors = [...files.keys()].flatMap((file) => ts.getPreEmitDiagnostics(program, program.getSourceFile(file)));
  expect(ts.formatDiagnostics(errors, host)).toBe("");
  expect(files.size).toBeGreaterThan(10);
});

describe("the sample at", () => {
  const project = new Project().code(`data(stack, "a");`, { track: `trackMigrations(app, { directory: "own" })` });
  const cwd = process.cwd();
  beforeAll(() => {
    project.synth().write("modules/names/main.tf", 'resource "random_pet" "this" {}\n');
    project.write("modules/empty/main.tf", "");
    process.chdir(project.directory);
  });
  afterAll(() => process.chdir(cwd));

  test.each(samples)("$name runs, and loses nothing", async ({ code }) => {
    const exported: any = {};
    const compiled = ts.transpile(moduleOf(code), { module: ts.ModuleKind.CommonJS, target: ts.ScriptTarget.ES2025 });
    new Function("exports", "require", compiled)(exported, require);
    if (exported.main) return expect(exported.main()).resolves.toBeUndefined();

    const stacks = exported.versions.map((body: () => void) => {
      const stack = new TerraformStack(
        new App({ context: { cdktfRelativeModules: ["./modules/names", "./modules/empty"] } }),
        "shop",
      );
      body.call(stack);
      return stack;
    });
    if (stacks.length === 2) expect(stacks[1]).toMigrateSafelyFrom(stacks[0]);
    else expect(Object.keys(stacks[0].toTerraform())).toContainEqual(expect.stringMatching(/^(moved|import)$/));
  });
});

test("the samples of the file formats can be read", () => {
  const project = new Project();
  const [snapshot, migration] = samplesOf("json").filter(({ name }) => name.startsWith("docs/file-formats.md"));
  project.write("migrations/shop.snapshot.json", snapshot!.code);
  project.write("migrations/0001-sample.json", migration!.code);
  const history = new History(project.path("migrations"));
  expect(history.tryReadSnapshot("shop")?.entries).toHaveLength(2);
  expect(history.recorded("shop")).toMatchObject({ moves: { length: 1 }, forgotten: { length: 1 } });
});

test("every diagnostic code is documented, and no other", () => {
  const tables = pages.flatMap((page) => textOf(page).match(/^\| Code .*\n(\|.*\n)+/gm) ?? []);
  const documented = [...tables.join("").matchAll(/^\| `([a-z-]+)`/gm)].map(([, code]) => code);
  expect(documented.sort()).toEqual([...DIAGNOSTIC_CODES].sort());
});

test("some test expects each diagnostic code", () => {
  const files = fs.readdirSync(path.join(checkout, "test"), { recursive: true, encoding: "utf8" });
  const tests = files.flatMap((file) => (file.endsWith(".test.ts") ? textOf(path.join("test", file)) : [])).join();
  expect(DIAGNOSTIC_CODES.filter((code) => !tests.includes(code))).toEqual([]);
});

test("links between pages lead somewhere", () => {
  const anchorsOf = (page: string) =>
    [...textOf(page).matchAll(/^#+ (.*)/gm)].map(([, title]) =>
      title!
        .toLowerCase()
        .replace(/[^\w -]/g, "")
        .replaceAll(" ", "-"),
    );
  const broken = pages.flatMap((page) =>
    [...textOf(page).matchAll(/\]\((?!https:)([^)#]*)(?:#([^)]*))?\)/g)].flatMap(([link, file, anchor]) => {
      const target = file ? path.join(path.dirname(page), file) : page;
      return fs.existsSync(path.join(checkout, target)) && (!anchor || anchorsOf(target).includes(anchor))
        ? []
        : `${page} ${link}`;
    }),
  );
  expect(broken).toEqual([]);
});
