import * as fs from "node:fs";
import { commitWithBackup } from "../../lib/commands/approval";
import { StateWrite } from "../../lib/terraform";
import { FAIL, FaultyTool } from "../support/faults";
import { cliScript } from "../support/project";
import { attempt } from "../support/shell";
import { terraform } from "../support/tools";
import { dataEntry, dataResources, objectsOf, Root, stateOf } from "../terraform/root";

test("restore previews, waits for a yes, survives a failed push, and can itself be undone", async () => {
  const root = new Root(terraform, dataResources("a"));
  root.write("terraform.tfstate", JSON.stringify(stateOf(dataEntry("a"))));
  const write = await StateWrite.begin(new Map([["root", root.open()]]));
  write.edit("root", (file) => (file.resources = [dataEntry("b")]));
  write.waiveRehearsal();
  const backup = (await commitWithBackup(write, root.directory))!;
  const tool = new FaultyTool(terraform);
  const restore = (file: string, ...flags: string[]) =>
    attempt(root.directory, [process.execPath, cliScript, "restore", file, "--dir", ".", ...flags], {
      ...root.env,
      ...tool.env,
    });

  expect(restore(backup)).toMatchObject({ status: 1, stdout: expect.stringContaining("again with --yes") });
  const readOnlyCalls = tool.calls().length;
  expect(restore(backup, "--yes", "--dry-run").status).toBe(0);
  expect(tool.calls()).not.toContain("state push");

  tool.inject(readOnlyCalls + 2, "before", FAIL);
  expect(restore(backup, "--yes")).toMatchObject({ status: 2, output: expect.stringContaining("again to finish") });
  expect(tool.calls()).toContain("state push");
  expect(await objectsOf(root.open())).toEqual(["terraform_data.b"]);

  const result = JSON.parse(restore(backup, "--yes", "--format", "json").stdout);
  expect(result).toMatchObject({ ok: true, states: [{ stack: "root", workspace: "default" }] });
  expect(await objectsOf(root.open())).toEqual(["terraform_data.a"]);
  expect(restore(backup).stdout).toContain("nothing to undo");

  fs.writeFileSync(result.backup, `\uFEFF${fs.readFileSync(result.backup, "utf8").replaceAll("\n", "\r\n")}`);
  expect(restore(result.backup, "--yes").output).toContain("1 state restored");
  expect(await objectsOf(root.open())).toEqual(["terraform_data.b"]);
});
