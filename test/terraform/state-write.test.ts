import * as fs from "node:fs";
import * as path from "node:path";
import { beginRestore, type StateFile, StateWrite, type Terraform } from "../../lib/terraform";
import { scratchDirectory } from "../support/scratch";
import { startStandIn } from "../support/stand-ins";
import { hcpSettings } from "../support/stand-ins/hcp";
import { terraform, type Tool, tools } from "../support/tools";
import { dataEntry, dataResources, failureOf, objectsOf, Root, stateOf } from "./root";

const options = { backupDirectory: path.join(scratchDirectory(), "backups") };

const begin = (stacks: Record<string, Terraform>) => StateWrite.begin(new Map(Object.entries(stacks)));
const add = (name: string) => (file: StateFile) => file.resources.push(dataEntry(name));
const drop = (name: string) => (file: StateFile) => (file.resources = file.resources.filter((r) => r.name !== name));

async function rootOn(backend: string, tool: Tool, state: any, config = dataResources("a")) {
  if (backend === "local" || backend === "a named workspace") {
    const root = new Root(tool, config, backend === "local" ? {} : { TF_WORKSPACE: "prod" });
    if (state)
      root.write(`${backend === "local" ? "" : "terraform.tfstate.d/prod/"}terraform.tfstate`, JSON.stringify(state));
    return root;
  }
  const hcp = await startStandIn("hcp", { main: { state } });
  const settings = { ...hcpSettings, workspaces: { name: "main" } };
  return new Root(
    tool,
    { ...config, terraform: backend === "cloud" ? { cloud: settings } : { backend: { remote: settings } } },
    hcp.env,
  );
}

describe.each(tools)("on $name", (tool) => {
  test.each(["local", "a named workspace", "cloud", "remote"])(
    "%s: repairs, restores, and yields to another writer",
    async (backend) => {
      const root = await rootOn(backend, tool, stateOf(dataEntry("a", { stale: 1 })));
      const runner = root.open();
      const repair = (file: StateFile) => delete file.resources[0].instances[0].attributes!.stale;
      const write = await begin({ main: runner });
      const original = write.state("main");
      write.edit("main", repair);

      const plan = await write.rehearseStack("main");
      expect(plan).toMatchObject({ hasPriorState: true, changes: [{ action: "no-op" }] });
      expect((await runner.pullState()).text).toBe(original.text);
      const backup = (await write.commit(options))!;

      const again = await begin({ main: runner });
      expect(again.edit("main", repair)).toBe(false);
      expect(await again.commit(options)).toBeUndefined();
      expect(fs.statSync(backup).mode & 0o777).toBe(0o600);
      expect(fs.readFileSync(path.join(options.backupDirectory, ".gitignore"), "utf8")).toMatch(/^\*$/m);

      await (await beginRestore(backup, () => runner)).commit(options);
      const late = await begin({ main: runner });
      expect(late.state("main").file.resources).toEqual(original.file.resources);

      late.edit("main", repair);
      late.waiveRehearsal();
      const theirs = { ...stateOf(dataEntry("theirs")), serial: late.state("main").file.serial + 1 };
      const onBackup = () => root.run("state", "push", root.write("../theirs.json", JSON.stringify(theirs)));
      expect(await failureOf(late.commit({ ...options, onBackup }))).toMatchObject({ kind: "state-changed" });
      expect(await objectsOf(runner)).toEqual(["terraform_data.theirs"]);
      expect(await failureOf(beginRestore(backup, () => runner))).toMatchObject({ kind: "state-changed" });
    },
  );

  test("a failure between two pushes leaves the object in both states, and a restore in the first", async () => {
    const stacks: Record<string, Terraform> = {
      from: (await rootOn("local", tool, stateOf(dataEntry("a")), {})).open(),
      to: (await rootOn("cloud", tool, undefined)).open(),
    };
    const write = await begin(stacks);
    write.edit("to", add("a"));
    write.edit("from", drop("a"));
    for (const name of write.changed) await write.rehearseStack(name);
    jest.spyOn(stacks.from, "pushState").mockRejectedValueOnce(new Error("crash"));
    let backup = "";

    await expect(write.commit({ ...options, onBackup: (file) => (backup = file) })).rejects.toThrow("crash");
    expect([await objectsOf(stacks.from), await objectsOf(stacks.to)]).toEqual([
      ["terraform_data.a"],
      ["terraform_data.a"],
    ]);

    const restore = await beginRestore(backup, (name) => stacks[name]);
    expect(restore.changed).toEqual(["to"]);
    await restore.commit(options);
    expect([await objectsOf(stacks.from), await objectsOf(stacks.to)]).toEqual([["terraform_data.a"], []]);
  });
});

test("two states swap objects and back, and each object is in one of them after every push", async () => {
  const stacks: Record<string, Terraform> = {
    x: (await rootOn("local", terraform, stateOf(dataEntry("a")), dataResources("b"))).open(),
    y: (await rootOn("local", terraform, stateOf(dataEntry("b")), dataResources("a"))).open(),
  };
  const counts: number[] = [];
  for (const stack of Object.values(stacks)) {
    const push = stack.pushState.bind(stack);
    jest.spyOn(stack, "pushState").mockImplementation(async (state) => {
      await push(state);
      counts.push(new Set([...(await objectsOf(stacks.x)), ...(await objectsOf(stacks.y))]).size);
    });
  }
  const write = await begin(stacks);
  write.edit("x", add("b"));
  write.edit("y", (file) => (file.resources = [dataEntry("a")]));
  write.edit("x", drop("a"));
  write.waiveRehearsal();
  const backup = (await write.commit(options))!;
  expect(await objectsOf(stacks.x)).toEqual(["terraform_data.b"]);

  await (await beginRestore(backup, (name) => stacks[name])).commit(options);
  expect(await objectsOf(stacks.x)).toEqual(["terraform_data.a"]);
  expect(counts).toEqual([2, 2, 2, 2, 2, 2]);
});

test("a rehearsal finds modules outside the root, and big numbers survive the push", async () => {
  const root = new Root(terraform, { module: { m: { source: "../common" } }, ...dataResources("a") });
  root.write("../common/main.tf", 'resource "random_pet" "p" {}');
  const state = JSON.stringify(stateOf(dataEntry("a", { input: { type: "number", value: "N" } }), dataEntry("b")));
  root.write("terraform.tfstate", state.replace('"N"', "9007199254740993"));
  const write = await begin({ main: root.open() });
  write.edit("main", drop("b"));
  await expect(write.commit(options)).rejects.toThrow("Rehearse");

  const plan = await write.rehearseStack("main");
  await write.commit(options);

  expect(plan.changes.map(({ address }) => address.text)).toEqual(["terraform_data.a", "module.m.random_pet.p"]);
  expect(root.read("terraform.tfstate")).toContain("9007199254740993");
  expect(root.read("../common/main.tf")).toContain("random_pet");
});

test("a state that was emptied after the pull is not overwritten", async () => {
  const root = await rootOn("local", terraform, stateOf(dataEntry("a")));
  const write = await begin({ main: root.open() });
  write.edit("main", add("b"));
  write.waiveRehearsal();
  root.run("state", "rm", "terraform_data.a");
  expect(await failureOf(write.commit(options))).toMatchObject({ kind: "state-changed" });
  expect(root.read("terraform.tfstate")).not.toContain("id-a");
});

test.each(tools.filter(({ name }) => name === "tofu"))(
  "encrypted state stays so, in the backup too, on $name",
  async (tool) => {
    const root = new Root(tool, {
      variable: { passphrase: {} },
      resource: { terraform_data: { a: { input: "hunter2" }, b: {} } },
    });
    root.write(
      "encryption.tf",
      `terraform {
      encryption {
        key_provider "pbkdf2" "key" {
          passphrase = var.passphrase
          iterations = 200000
        }
        method "aes_gcm" "method" {
          keys = key_provider.pbkdf2.key
        }
        state {
          method = method.aes_gcm.method
        }
      }
    }`,
    );
    const varFiles = [root.write("../key.tfvars", 'passphrase = "a passphrase for this test"')];
    root.run("apply", "-auto-approve", `-var-file=${varFiles[0]}`);
    const runner = root.open({ varFiles });
    const write = await begin({ main: runner });
    write.edit("main", drop("b"));

    expect((await write.rehearseStack("main")).changes).toMatchObject([{ action: "no-op" }, { action: "create" }]);
    const backup = (await write.commit(options))!;

    for (const file of [backup, root.path("terraform.tfstate")]) {
      expect(fs.readFileSync(file, "utf8")).toContain("encrypted_data");
      expect(fs.readFileSync(file, "utf8")).not.toContain("hunter2");
    }
    await (await beginRestore(backup, () => runner)).commit(options);
    expect(await objectsOf(runner)).toEqual(["terraform_data.a", "terraform_data.b"]);
  },
);

test.each([
  ['{"version":4}', "not a backup"],
  ['{"format":"cdktf-migrate-backup","version":1,"pushes":[{"na', "cut short"],
  ['{"format":"cdktf-migrate-backup"}', "damaged"],
  ['{"format":"cdktf-migrate-backup","version":2}', "newer format"],
  ['{"format":"cdktf-migrate-backup","version":1,"pushes":[{}]}', "damaged"],
])("%s is not restored", async (text, cause) => {
  const root = new Root(terraform, {});
  await expect(beginRestore(root.write("backup.json", text), () => root.open())).rejects.toThrow(cause);
});
