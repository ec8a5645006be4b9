import * as fs from "node:fs";
import * as path from "node:path";
import * as fc from "fast-check";
import { History } from "../../lib/history/history";
import { formatSnapshot } from "../../lib/history/snapshot";
import { digestOf, formatMigration } from "../../lib/history/migration";
import { Project } from "../support/project";
import { scratchDirectory } from "../support/scratch";
import { run } from "../support/shell";

const fixture = path.join(__dirname, "..", "fixtures", "format-1");
const SNAPSHOT = "main.snapshot.json";
const MIGRATION = "0001-every-action.json";
const textOf = (name: string) => fs.readFileSync(path.join(fixture, name), "utf8");

function read(name: string, content: string | Buffer): string {
  const directory = scratchDirectory();
  fs.writeFileSync(path.join(directory, name), content);
  const history = new History(directory);
  return name === SNAPSHOT
    ? formatSnapshot(history.tryReadSnapshot("main")!)
    : formatMigration(history.migrations[0]!.statements);
}

describe.each([SNAPSHOT, MIGRATION])("%s of format 1", (name) => {
  const text = textOf(name);

  test("opens whole, however it was saved", () => {
    const reversed = (_key: string, value: any) =>
      value?.constructor === Object ? Object.fromEntries(Object.entries(value).reverse()) : value;
    for (const variant of [
      text,
      `\uFEFF${text}`,
      text.replaceAll("\n", "\r\n"),
      JSON.stringify(JSON.parse(text), reversed, "\t"),
    ]) {
      // A write drops the digest of a payload, and nothing else.
      const expected = text.replace('"input":"AAAAAAAA"', '"input":"?"');
      expect(read(name, variant)).toBe(name === SNAPSHOT ? expected.replace('"version": 1', '"version": 2') : expected);
    }
  });

  test("is refused by name and line when it is damaged", () => {
    const lines = text.split("\n");
    const withLine = (index: number, line: string) => lines.toSpliced(index, 0, line).join("\n");
    const addressLine = 1 + lines.findIndex((line) => line.includes('"terraform_data.'));
    for (const [content, line, message] of [
      [withLine(4, "<<<<<<< HEAD"), 5, "conflict marker"],
      [lines.slice(0, 7).join("\n"), 7, "cut short"],
      [withLine(2, "  oops"), 3, "not valid JSON"],
      [text.replace(/\]\n}\n$/, "],\n}\n"), lines.length - 1, "not valid JSON"],
      [withLine(1, '  "version" : 1,'), 4, '"version" twice'],
      [text.replace(/\]\n}\n$/, '],\n"objects": [], "statements": []}\n'), lines.length - 1, "twice"],
      ["", 1, "empty"],
      ["{}", 1, "does not say"],
      [text.replace('"version": 1', '"version": 3'), 3, "Upgrade cdktf-migrate"],
      [text.replace('"terraform_data.', '"terraform_data '), addressLine, "not an address"],
      [Buffer.from(`\uFEFF${text}`, "utf16le"), 1, "UTF-8"],
    ] as const) {
      expect(() => read(name, content)).toThrow(new RegExp(`${name}:${line}\n[^]*${message}`));
    }
  });

  test("is refused with a code of its own when it is too new", () => {
    expect(() => read(name, text.replace('"version": 1', '"version": 3'))).toThrow("[file-too-new]");
  });

  test("is never read when it is cut anywhere", async () => {
    await fc.assert(
      fc.property(fc.nat(text.trimEnd().length - 1), (length) => {
        expect(() => read(name, text.slice(0, length))).toThrow(/cut short|empty/);
      }),
      { seed: 1, numRuns: 60 },
    );
  });
});

test("a transfer cannot bring the rest of a stack into that same stack", () => {
  const edited = textOf(MIGRATION).replace('"fromStack":"old","rest":true', '"fromStack":"main","rest":true');
  expect(() => read(MIGRATION, edited)).toThrow(`${MIGRATION}:14\n  rest is not possible within one stack.`);
});

test("a directory in place of a file, or the reverse, is refused by name", () => {
  const directory = scratchDirectory();
  for (const name of [SNAPSHOT, MIGRATION]) fs.mkdirSync(path.join(directory, name));
  expect(() => new History(directory).tryReadSnapshot("main")).toThrow(
    /file-invalid.*main.snapshot.json.*\n.*a directory/,
  );
  expect(() => new History(directory).migrations).toThrow(/file-invalid.*0001.*\n.*a directory/);
  expect(() => new History(path.join(fixture, SNAPSHOT))).toThrow(/file-invalid.*\n.*through a file/);
});

test("the digest by which a snapshot of format 1 knows a migration stays the same", () => {
  const history = new History(fixture);
  expect(history.tryReadSnapshot("main")!.migrations).toMatchObject([
    { digest: digestOf(history.migrations[0]!.statements) },
  ]);
});

test("a damaged file stops the synth and the commands, and stays as it is", () => {
  const project = new Project().code(`data(stack, "a");`).synth();
  project.write(`migrations/${SNAPSHOT}`, project.read(`migrations/${SNAPSHOT}`).slice(0, -20));
  const before = project.history();
  expect(project.attemptSynth().output).toContain(`[file-invalid] migrations/${SNAPSHOT}:`);
  expect(project.json(["generate"], 2).findings).toMatchObject([{ code: "file-invalid" }]);
  expect(project.history()).toEqual(before);
});

test("snapshots are the same in every directory, and hold no value or digest of a secret", () => {
  const snapshotWith = (secret: string, command: boolean) => {
    const project = new Project();
    project.write("modules/m/main.tf", `resource "terraform_data" "x" {\n input = "plain-value"\n}`);
    project.code(`
      process.env.LOADED_LATE = "late-${secret}";
      localModule(stack, "m", "./modules/m");
      resource(stack, "user", "terraform_data", { password: "${secret}", name: "plain-value" });
      resource(stack, "env", "terraform_data", { a: process.env.FROM_ENV, b: process.env.LOADED_LATE, file: __dirname + "/x" });`);
    const env = { FROM_ENV: `env-${secret}` };
    if (command) project.json(["generate"], 0, env);
    else project.synth(env);
    // Each new history has a random id.
    return project.read(`migrations/${SNAPSHOT}`).replace(/"revision":"(\w+)","changes":\["history \1"\]/, "");
  };
  const snapshot = snapshotWith("hunter2-hunter2", true);
  expect(snapshot).toBe(snapshotWith("correct-horse", false));
  expect(snapshot).toContain('"name":');
  expect(snapshot).not.toMatch(/plain-value|hunter2/);
});

test.each([
  { where: "neighbouring lines, by .gitattributes", union: true },
  { where: "renames, even where merge=union is ignored", union: false },
])("two branches that refactor one stack merge, and then pass check: $where", ({ union }) => {
  const project = new Project();
  const git = (...args: string[]) =>
    run(project.directory, ["git", "-c", "user.name=test", "-c", "user.email=test@example.com", ...args]);
  const commit = (file: string, ids: Record<string, string>, ...answers: string[]) => {
    project.write(file, JSON.stringify(ids));
    project.json(["generate", ...answers]);
    git("add", ".");
    git("commit", "-m", "Refactor");
  };
  project.code(
    `for (const file of ["./one.json", "./two.json"]) for (const [id, value] of Object.entries(require(file))) data(stack, id, value);`,
  );
  project.write("two.json", JSON.stringify({ b: "bravo", d: "delta" }));
  git("init", "--initial-branch=trunk");
  commit("one.json", { a: "alpha", c: "charlie" });
  git("checkout", "-b", "other");
  if (union) commit("two.json", { m2: "bravo", n2: "november two" }, "--destroy", "terraform_data.d");
  else commit("two.json", { m2: "bravo", d: "delta" });
  git("checkout", "trunk");
  commit("one.json", union ? { m1: "alpha", n1: "november one" } : { m1: "alpha" }, "--forget", "terraform_data.c");
  if (!union) project.write(".git/info/attributes", "* merge=text\n");

  git("merge", "other", "--no-edit");
  expect(project.json(["check"]).findings).toEqual([]);
  expect(project.synth({ CI: "true" }).deployment.config()).toMatchObject({
    moved: { length: 2 },
    removed: { length: 1 },
  });
});
