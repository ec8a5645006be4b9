// `verify` among the things that a pipeline has around it.
import { spawn } from "node:child_process";
import { once } from "node:events";
import * as fs from "node:fs";
import * as path from "node:path";
import { setTimeout } from "node:timers/promises";
import { cliScript, Project } from "../support/project";
import { scratchDirectory } from "../support/scratch";
import { attempt } from "../support/shell";
import { startStandIn } from "../support/stand-ins";
import { hcpSettings } from "../support/stand-ins/hcp";
import { terraform } from "../support/tools";
import { dataEntry, dataResources, Root, stateOf } from "../terraform/root";
import { found, verifyRoot } from "./support";

const stateText = (...names: string[]) => JSON.stringify(stateOf(...names.map((name) => dataEntry(name))));

test("the variable files beside cdktf.json count, as they do for cdktf deploy", () => {
  const project = new Project().deploy(`
    const size = new lib.TerraformVariable(stack, "size", { type: "number", default: 1 });
    data(stack, "a", null, { count: lib.TerraformCount.of(size.numberValue) });`);
  project.write("terraform.tfvars", "size = 1\n");
  project.write("prod.auto.tfvars", "size = 0\n");
  expect(found(project.json(["verify"], 1))).toEqual(["undeclared-destroy terraform_data.a[0]"]);

  project.write("given.tfvars", "size = 2\n");
  const env = { TF_CLI_ARGS_plan: "-detailed-exitcode -lock-timeout=1m" };
  expect(project.json(["verify", "--var-file", "given.tfvars"], 0, env).stacks[0].created).toHaveLength(1);
});

test("an import fails if the object is destroyed under another address, although that is declared", () => {
  const project = new Project().deploy(`data(stack, "old", null);`);
  const id = project.deployment.ids()["terraform_data.old"];
  project.code(`new Removed(stack, "gone", { from: "terraform_data.old", destroy: true });
    for (const scope of [stack, new lib.TerraformStack(app, "other")])
      new Import(scope, "adopt", { to: data(scope, "new", null), id: "${id}" });
    new Import(stack, "unrelated", { to: data(stack, "third", null), id: "another" });`);
  const result = project.json(["verify"], 1);
  expect(result.findings).toMatchObject(
    ["main", "other"].map((stack) => ({ code: "import-destroyed", stack, address: "terraform_data.new" })),
  );
  expect(JSON.stringify(result)).not.toContain(id);
});

test("backend settings that a local backend cannot use are refused, and do not lead to an empty state", () => {
  const project = new Project().code(`data(stack, "a");`);
  project.write("typo.tfbackend", 'pth = "hunter2"\n');
  for (const [entry, message] of [
    ["absent.tfbackend", /no file .*absent/],
    ["typo.tfbackend", /cannot use the settings in .*typo/],
    ["pth=hunter2", /only path and workspace_dir/],
  ] as const) {
    const { status, output } = project.cli(["verify", "--backend-config", entry]);
    expect([status, output]).toEqual([2, expect.stringMatching(message)]);
    expect(output).not.toContain("hunter2");
  }
});

test("a plain root is verified in one environment after another, and keeps the backend of its own init", () => {
  const root = new Root(terraform, { terraform: { backend: { local: {} } }, ...dataResources("a") });
  root.write("dev.tfstate", stateText("a"));
  root.write("prod.tfstate", stateText("a", "lost"));
  root.run("init", "-backend-config=path=dev.tfstate");
  const record = root.read(".terraform/terraform.tfstate");
  const findings = (name: string) =>
    found(JSON.parse(verifyRoot(root, "--backend-config", `path=${name}.tfstate`, "--format", "json").stdout));
  expect([findings("prod"), findings("dev")]).toEqual([["undeclared-destroy terraform_data.lost"], []]);
  expect(root.read(".terraform/terraform.tfstate")).toBe(record);
});

test("it works in a directory with spaces and signs in its name, also on a plan that PowerShell saved", async () => {
  const hcp = await startStandIn("hcp", { prod: { state: stateOf(dataEntry("old")) } });
  const project = new Project();
  project.write("modules/m/main.tf", "");
  project.write("my prod.tfbackend", 'workspaces {\r\n  name = "prod"\r\n}\r\n');
  project.write("my prod.tfvars", '\ufeffv = "x"\r\n');
  project.code(
    `const stack = new lib.TerraformStack(app, "main");
    stack.addOverride("terraform.backend", { local: null, remote: ${JSON.stringify(hcpSettings)} });
    new lib.TerraformVariable(stack, "v", {});
    localModule(stack, "m", "./modules/m");
    new Moved(stack, "rename", { fromPath: "old", to: data(stack, "new", null) });`,
    { stack: false },
  );
  const directory = path.join(scratchDirectory(), "Zoë's app (env=prod) & $more");
  fs.cpSync(project.synth().directory, directory, { recursive: true });
  const env = { ...terraform.env, ...hcp.env, TERRAFORM_BINARY_NAME: terraform.binary };
  const run = (...args: string[]) =>
    attempt(directory, [process.execPath, cliScript, ...args, "--backend-config", "my prod.tfbackend"], env);
  const moved = { status: 0, stdout: expect.stringContaining("terraform_data.old to terraform_data.new") };
  expect(run("verify", "--var-file", "my prod.tfvars")).toMatchObject(moved);
  expect(run("status")).toMatchObject({ status: 0, stdout: expect.stringMatching(/pending +main\/rename/) });

  const own = (...args: string[]) => attempt(`${directory}/cdktf.out/stacks/main`, [terraform.binary, ...args], env);
  own("init", "-backend-config=../../../my prod.tfbackend");
  own("plan", "-var=v=x", "-out=../../../my plan");
  const json = own("show", "-json", "../../../my plan").stdout;
  fs.writeFileSync(`${directory}/my plan.json`, `\ufeff${json.replaceAll("\n", "\r\n")}`, "utf16le");
  for (const file of ["my plan", "my plan.json"]) expect(run("verify", "--plan", file)).toMatchObject(moved);

  fs.truncateSync(`${directory}/my plan`, 500);
  expect(run("verify", "--plan", "my plan").status).toBe(2);
});

describe("when it is interrupted", () => {
  /** Starts `verify` with a script for Terraform, in a process group of its own, as a shell would. */
  function start(project: Project, script: string) {
    const [binary, TMPDIR] = [path.join(scratchDirectory(), "terraform"), scratchDirectory()];
    fs.writeFileSync(binary, `#!/bin/sh\n${script}\n`, { mode: 0o755 });
    const env = { PATH: process.env.PATH, ...terraform.env, TMPDIR, TERRAFORM_BINARY_NAME: binary };
    const files = fs.readdirSync(project.directory);
    const child = spawn(process.execPath, [cliScript, "verify"], { cwd: project.directory, env, detached: true });
    const closed = once(child, "close");
    const expectCleanEnd = async () => {
      expect((await closed)[0]).toBe(130);
      expect([fs.readdirSync(TMPDIR), fs.readdirSync(project.directory)]).toEqual([[], files]);
    };
    return { child, expectCleanEnd };
  }

  test("Terraform stops and unlocks, even behind a script that passes no signal on", async () => {
    // Left alone, this plan takes many minutes.
    const project = new Project().code(`data(stack, "a", '\${bcrypt("x", 11)}', { count: 5000 });`);
    const { child, expectCleanEnd } = start(project, `trap : INT; '${terraform.binary}' "$@"; exit $?`);
    while (!fs.existsSync(project.path(".terraform.tfstate.lock.info"))) await setTimeout(20);
    child.kill("SIGTERM");
    await expectCleanEnd();
  });

  test("a second Ctrl-C kills one that hangs, but its echo does not", async () => {
    const started = path.join(scratchDirectory(), "started");
    const project = new Project().code(`data(stack, "a");`);
    const { child, expectCleanEnd } = start(
      project,
      `[ $1 = plan ] || exit 0; trap '' INT; touch ${started}; sleep 300`,
    );
    while (!fs.existsSync(started)) await setTimeout(20);
    child.kill("SIGINT");
    await setTimeout(50);
    child.kill("SIGINT");
    expect(String(await once(child.stderr, "data"))).toContain("can leave the state locked");
    child.kill("SIGINT");
    await expectCleanEnd();
  });
});
