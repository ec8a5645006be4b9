import * as fs from "node:fs";
import * as path from "node:path";
import { beginRestore, StateWrite } from "../../lib/terraform";
import { cliScript } from "../support/project";
import { scratchDirectory } from "../support/scratch";
import { attempt } from "../support/shell";
import { oldestTerraform, terraform, type Tool, tools } from "../support/tools";
import { dataEntry, dataResources, failureOf, objectsOf, Root, stateOf } from "../terraform/root";
import { Stacks } from "../transfer/stacks";

/** `ulimit -f` counts blocks of 512 bytes. Past it, a write fails as on a full disk. */
const LIMIT_FILE_SIZE = "ulimit -f 16";
const KILL_COMMAND = "kill -9 $PPID";

/** Wraps a tool, so that `state push` runs between two shell scripts. */
function wrapPush(tool: Tool, before: string, after = ":"): { TERRAFORM_BINARY_NAME: string } {
  const binary = path.join(scratchDirectory(), tool.name);
  const push = `(${before}; exec '${tool.binary}' "$@"); status=$?; ${after}; exit $status`;
  const script = `#!/bin/sh\n[ "$2" = push ] || exec '${tool.binary}' "$@"\n${push}\n`;
  fs.writeFileSync(binary, script, { mode: 0o755 });
  return { TERRAFORM_BINARY_NAME: binary };
}

/** Transfers more objects from `a` to `b` than fit under the limit. The old state of `b` does fit. */
function createTransfer(tool: Tool) {
  const stacks = new Stacks({ tool })
    .code(
      ["a", "b"],
      `data(b, "own", null, { count: 1 }); new Transfer(b, "t", { fromStack: a, to: data(b, "x", null, { count: 80 }) });`,
    )
    .seed("a", { x: 80 })
    .seed("b", { own: 1 });
  const getIds = () => [stacks.ids("a"), stacks.ids("b")];
  const originalIds = getIds();
  const expectRerunFinishes = () => {
    expect(getIds()).toEqual(originalIds);
    stacks.transfer();
    expect(getIds()).toEqual([{}, { ...originalIds[0], ...originalIds[1] }]);
    stacks.expectEmptyPlans("a", "b");
  };
  return { stacks, project: stacks.project, expectRerunFinishes };
}

const getBackupPath = (output: string) => /restore` the backup (.*\.json)/.exec(output)![1]!;

test.each([...tools, oldestTerraform])("on $name, a push that truncates a state is rolled back", (tool) => {
  const { stacks, project, expectRerunFinishes } = createTransfer(tool);
  const original = stacks.text("b");
  expect(project.cli(["transfer", "--yes"], wrapPush(tool, LIMIT_FILE_SIZE))).toMatchObject({
    status: 2,
    output: expect.stringMatching(/truncated \S+terraform.b.tfstate, so the file was rolled back[^]*again to finish/),
  });
  expect(stacks.text("b")).toBe(original);
  expectRerunFinishes();
});

test("after a crash that leaves a fragment, the rerun names the backup, and restore recovers the state", () => {
  const { stacks, project, expectRerunFinishes } = createTransfer(terraform);
  project.cli(["transfer", "--yes"], wrapPush(terraform, LIMIT_FILE_SIZE, KILL_COMMAND));
  const fragment = stacks.text("b");
  expect(() => JSON.parse(fragment)).toThrow();

  const { status, output } = project.cli(["transfer", "--yes"]);
  expect([status, output]).toEqual([2, expect.stringContaining("terraform.b.tfstate is truncated")]);
  const backup = getBackupPath(output);
  expect(project.json(["restore", backup], 1).states).toMatchObject([{ stack: "b" }]);
  expect(stacks.text("b")).toBe(fragment);
  project.json(["restore", backup, "--yes"]);
  expect(fs.readFileSync(`${backup}.0.fragment`, "utf8")).toBe(fragment);
  expectRerunFinishes();
});

test("a source of zero bytes stops every command, until restore undoes the whole transfer", () => {
  const { stacks, project, expectRerunFinishes } = createTransfer(terraform);
  // The state after a power failure in the second push, with neither of Terraform's files on disk.
  const { backup } = stacks.transfer();
  fs.truncateSync(stacks.stateFile("a"));
  expect(project.cli(["status"])).toMatchObject({ status: 2, output: expect.stringContaining("zero bytes") });
  fs.rmSync(`${stacks.stateFile("a")}.backup`);
  // Control: Terraform reads it as an empty state.
  expect(stacks.run("a", "state", "pull").trim()).toBe("");

  for (const command of [["transfer", "--yes"], ["doctor"], ["verify", "a"]]) {
    const { status, output } = project.cli(command);
    expect([status, output]).toEqual([2, expect.stringContaining("truncated to zero bytes")]);
    expect(getBackupPath(output)).toBe(backup);
  }
  expect(project.json(["restore", backup, "--yes"]).states).toMatchObject([{ stack: "b" }, { stack: "a" }]);
  expectRerunFinishes();
});

describe("in a plain root", () => {
  const createRoot = (staleValue: string) => {
    const root = new Root(terraform, dataResources("a"));
    root.write("terraform.tfstate", JSON.stringify(stateOf(dataEntry("a", { bogus: staleValue }))));
    return root;
  };
  const runCli = (root: Root, args: string[], env = {}) =>
    attempt(root.directory, [process.execPath, cliScript, ...args, "--dir", "."], { ...root.env, ...env });
  const fix = ["doctor", "--fix", "--yes"];
  const repairState = (root: Root): string => JSON.parse(runCli(root, [...fix, "--format", "json"]).stdout).backup;

  test("a backup that cannot be written whole stops the push", () => {
    // Each backslash takes twice the space in the backup, so only that file exceeds the limit.
    const root = createRoot("\\".repeat(3000));
    const original = root.read("terraform.tfstate");
    const command = [`${LIMIT_FILE_SIZE}; exec "$@"`, "sh", process.execPath, cliScript, ...fix, "--dir", "."];
    expect(attempt(root.directory, ["sh", "-c", ...command], root.env)).toMatchObject({
      status: 2,
      output: expect.stringMatching(/Cannot write the backup .*EFBIG.* No state was written/),
    });
    expect(root.read("terraform.tfstate")).toBe(original);
    expect(fs.readdirSync(root.path(".cdktf-migrate/backups"))).toEqual([".gitignore"]);
  });

  test("Terraform's own backup replaces the fragment if no space is left to rewrite the file", () => {
    const root = createRoot("x");
    const { resources } = JSON.parse(root.read("terraform.tfstate"));
    const resourceNames = Array.from({ length: 60 }, (_, index) => `added${index}`);
    const largeState = { ...stateOf(...resourceNames.map((name) => dataEntry(name))), serial: 4 };
    const largeFile = root.write("../large.json", JSON.stringify(largeState));
    // Terraform pushes more than fits, and then the command's own write to the state file fails.
    const preload = root.write(
      "../full-disk.js",
      `const fs = require("node:fs"), { writeFileSync } = fs;
       fs.writeFileSync = (file, ...rest) => {
         if (/root.terraform.tfstate$/.test(file)) throw new Error("ENOSPC");
         writeFileSync(file, ...rest);
       };`,
    );
    const env = wrapPush(terraform, `${LIMIT_FILE_SIZE}; exec <'${largeFile}'`);
    expect(runCli(root, fix, { ...env, NODE_OPTIONS: `--require ${preload}` }).output).toContain("was rolled back");
    expect(JSON.parse(root.read("terraform.tfstate")).resources).toMatchObject(resources);
    expect(fs.existsSync(root.path("terraform.tfstate.backup"))).toBe(false);
  });

  test("a restore that truncates the state is itself recoverable", () => {
    const root = createRoot("x".repeat(10_000));
    const backup = repairState(root);
    runCli(root, ["restore", backup, "--yes"], wrapPush(terraform, LIMIT_FILE_SIZE, KILL_COMMAND));
    expect(runCli(root, ["doctor"]).output).toContain("is truncated");
    expect(runCli(root, ["restore", backup, "--yes"]).status).toBe(0);
    expect(JSON.parse(root.read("terraform.tfstate")).resources[0].instances[0].attributes.bogus).toHaveLength(10_000);
  });

  test("a truncated state is not replaced from an outdated backup, or from that of another state", () => {
    const [root, other] = [createRoot("x"), createRoot("y")];
    const backup = repairState(root);
    for (const names of [["b"], ["b", "c"]]) {
      root.configure(dataResources("a", ...names));
      root.run("apply", "-auto-approve");
    }
    for (const [target, reason] of [
      [root, "holds a state that was written after the backup"],
      [other, "The backup is not of the state"],
    ] as const) {
      target.write("terraform.tfstate", "");
      expect(runCli(target, ["restore", backup, "--yes"])).toMatchObject({
        status: 2,
        output: expect.stringContaining(reason),
      });
      expect(target.read("terraform.tfstate")).toBe("");
    }
    expect(runCli(root, ["doctor"]).output).toMatch(/replace it with a copy of \S+terraform.tfstate.backup/);
    // Nothing shows that this file ever had content.
    expect(runCli(other, ["doctor"]).status).toBe(0);
  });

  test("restore skips a workspace that the interrupted write had yet to create", async () => {
    const root = createRoot("x");
    const backup = repairState(root);
    const json = JSON.parse(fs.readFileSync(backup, "utf8"));
    json.pushes.push({ ...json.pushes[0], name: "new", workspace: "missing", state: "" });
    fs.writeFileSync(backup, JSON.stringify(json));
    expect((await beginRestore(backup, () => root.open())).changed).toEqual(["root"]);
  });

  test.each(tools.filter(({ name }) => name === "tofu"))(
    "an encrypted state is recovered encrypted, on $name",
    async (tool) => {
      const root = new Root(tool, dataResources("a", "b"), {
        TF_WORKSPACE: "prod",
        TF_ENCRYPTION: `key_provider "pbkdf2" "key" {
          passphrase = "a passphrase for this test"
          iterations = 200000
        }
        method "aes_gcm" "method" { keys = key_provider.pbkdf2.key }
        state { method = method.aes_gcm.method }`,
      });
      root.run("apply", "-auto-approve");
      const options = { backupDirectory: root.path("backups") };
      const write = await StateWrite.begin(new Map([["main", root.open()]]));
      write.edit("main", (file) => file.resources.pop());
      write.waiveRehearsal();
      const backup = (await write.commit(options))!;
      const stateFile = "terraform.tfstate.d/prod/terraform.tfstate";
      fs.truncateSync(root.path(stateFile), 200);
      expect(await failureOf(root.open().pullState())).toMatchObject({ kind: "state-truncated" });

      await (await beginRestore(backup, () => root.open())).commit(options);
      expect(root.read(stateFile)).toContain("encrypted_data");
      expect(await objectsOf(root.open())).toEqual(["terraform_data.a", "terraform_data.b"]);
    },
  );
});
