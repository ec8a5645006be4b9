// Every command in turn, on names, files and machines that are as awkward as real ones get.
import * as fs from "node:fs";
import * as path from "node:path";
import * as fc from "fast-check";
import { MigrationError } from "cdktf-migrate";
import { History } from "../../lib/history/history";
import { Address, AddressError } from "../../lib/model/address";
import { Project } from "../support/project";
import { scratchDirectory, writeFile } from "../support/scratch";
import { checkout } from "../support/shell";
import { applyMigration } from "../support/terraform";

const awkward = ["q\"uo'te", "$${x}", "%%{y}", "new\nline", "--force", "数据库", "__proto__", "constructor", "a b|`c`"];

test("awkward ids and keys stay text from the snapshot to the plan and the reports", () => {
  const app = (scope: string) => `
    const names = ${JSON.stringify(awkward)};
    const scope = ${scope};
    // The constructs package refuses the ids that every object has.
    for (const name of names) data(group(scope, name in {} ? name + "_" : name), "it", "value " + name);
    data(scope, "loop", "\${each.key}").addOverride("for_each", "\${toset(" + JSON.stringify(names) + ")}");`;
  const project = new Project().deploy(app(`group(stack, "old")`));
  project.code(app(`group(stack, "new \\"one\\"")`));

  expect(project.attemptSynth().output).toContain("cdktf-migrate generate");
  project.json(["generate"]);
  project.json(["check"]);
  expect(project.json(["verify", "--strict"]).findings).toEqual([]);
  expect(JSON.stringify(project.json(["status"]))).toContain("pending");
  const plan = applyMigration(project.synth().deployment);
  expect(Object.keys(plan.previous)).toHaveLength(2 * awkward.length);
  project.json(["prune", "--yes"]);
  expect(Object.keys(project.history())).toEqual([".gitattributes", "main.snapshot.json"]);
  project.json(["check"]);
});

test("a planted secret reaches no output, committed file or leftover", () => {
  const secret = "planted-7f3a9c";
  const app = (id: string, suffix: string) => `
    resource(stack, "${id}", "terraform_data", { input: { password: process.env.DB_PASSWORD, name: "shop" } });
    data(stack, "token", process.env.DB_PASSWORD + "${suffix}");
    new lib.TerraformOutput(stack, "out", { value: process.env.DB_PASSWORD + "${suffix}" });`;
  const temporary = scratchDirectory();
  const env = { DB_PASSWORD: secret, TMPDIR: temporary };
  const project = new Project().code(app("db", "")).synth(env);
  project.deployment.apply();
  project.code(app("database", "-rotated"));

  const commands = [
    "check",
    "generate --from-plan --dry-run",
    "generate",
    "verify",
    "status",
    "doctor",
    "transfer",
    "prune",
  ];
  for (const [index, command] of commands.entries()) {
    for (const format of command === "verify" ? ["text", "json", "markdown"] : [index % 2 ? "text" : "json"]) {
      const { status, output } = project.cli([...command.split(" "), "--format", format], env);
      expect([command, status]).not.toEqual([command, 2]);
      expect(output).not.toContain(secret);
    }
  }
  const holders = fs
    .readdirSync(project.directory, { recursive: true, withFileTypes: true })
    .map((entry) => (entry.isFile() ? path.relative(project.directory, path.join(entry.parentPath, entry.name)) : ""))
    .filter((file) => file && !file.startsWith("node_modules") && project.read(file).includes(secret));
  expect(holders.sort()).toEqual(["cdktf.out/stacks/main/cdk.tf.json", "terraform.tfstate"]);
  expect(fs.readdirSync(temporary)).toEqual([]);
});

test("a disk that fills up during generate loses nothing, and a rerun finishes", () => {
  const app = (id: string) => `
    data(stack, "${id}", "one");
    data(new lib.TerraformStack(app, "other"), "${id}", "two");`;
  const project = new Project().code(app("old")).synth();
  const before = project.history();
  project.code(app("new")).json(["generate"]);
  const after = project.history();
  // The disk takes ROOM files in migrations/, and no more.
  project.write(
    "full-disk.js",
    `const fs = require("node:fs"), { fsyncSync } = fs;
    let room = Number(process.env.ROOM);
    fs.fsyncSync = (file) => {
      if (room-- <= 0) throw Object.assign(new Error("ENOSPC: no space left on device, fsync"), { code: "ENOSPC" });
      fsyncSync(file);
    };`,
  );

  for (const room of [0, 1, 2]) {
    fs.rmSync(project.path("migrations"), { recursive: true });
    for (const [name, text] of Object.entries(before)) project.write(`migrations/${name}`, text);
    const env = { NODE_OPTIONS: "--require ./full-disk.js", ROOM: String(room) };
    expect(project.cli(["generate"], env)).toMatchObject({
      status: 2,
      output: expect.stringContaining("no space left"),
    });
    project.json(["generate"]);
    expect(project.history()).toEqual(after);
  }
});

describe("fuzzed", () => {
  const options = { seed: 20270105, numRuns: 1500 };

  test("an address is refused, or reads back as itself", async () => {
    const piece = fc.constantFrom(...'module . t a [ ] " \\ $ % { } 0 1 - u n __proto__ é data'.split(" "), " ", "\n");
    const text = fc.oneof(fc.constant("t.a"), fc.constant('t.a["'), fc.constant("module.m"), fc.constant(""));
    let accepted = 0;
    const reads = (start: string, pieces: string[], end: string) => {
      try {
        const address = Address.parse(start + pieces.join("") + end);
        expect(Address.parse(address.text)).toEqual(address);
        accepted++;
      } catch (error) {
        if (!(error instanceof AddressError)) throw error;
      }
    };
    await fc.assert(
      fc.property(text, fc.array(piece, { maxLength: 6 }), fc.constantFrom("", '"]', ".t.a"), reads),
      options,
    );
    expect(accepted).toBeGreaterThan(100);
  });

  test.each(["main.snapshot.json", "0001-every-action.json"])("%s is read, or refused by name", async (name) => {
    const directory = scratchDirectory();
    const original = fs.readFileSync(path.join(checkout, "test/fixtures/format-1", name), "utf8");
    const count = (text: string) => {
      let values = 0;
      JSON.parse(text, (_, value) => (values++, value));
      return values;
    };
    const junk = fc.oneof(fc.jsonValue({ maxDepth: 2 }), fc.constantFrom("__proto__", "t.a", "", -1, [[]], undefined));
    const reads = (position: number, replacement: unknown) => {
      let index = 0;
      const damaged = JSON.parse(original, (_, value) => (index++ === position ? replacement : value));
      writeFile(path.join(directory, name), JSON.stringify(damaged) ?? "");
      try {
        const history = new History(directory);
        history.tryReadSnapshot("main");
        history.recorded("main");
      } catch (error) {
        if (!(error instanceof MigrationError)) throw error;
        expect(error.diagnostics[0].path).toContain(name);
      }
    };
    await fc.assert(fc.property(fc.nat(count(original) - 1), junk, reads), options);
  });
});
