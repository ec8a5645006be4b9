import { spawn } from "node:child_process";
import * as fs from "node:fs";
import * as path from "node:path";
import { setTimeout } from "node:timers/promises";
import { inspect } from "node:util";
import { Address } from "../../lib/model/address";
import { mapInParallel, runInParallel, State } from "../../lib/terraform";
import { garbageCollection } from "../../lib/terraform/garbage-collection";
import { scratchDirectory } from "../support/scratch";
import { checkout } from "../support/shell";
import { startStandIn } from "../support/stand-ins";
import { hcpSettings } from "../support/stand-ins/hcp";
import { oldestTerraform, terraform, tools } from "../support/tools";
import { dataEntry, dataResources, failureOf, objectsOf, Root, stateOf } from "./root";

const stateText = (...resources: object[]) => JSON.stringify(stateOf(...resources));

describe.each(tools)("on $name", (tool) => {
  test("a plan tells each kind of change, and shows no value when printed", async () => {
    const root = new Root(tool, {
      variable: { secret: {} },
      resource: {
        terraform_data: {
          moved: {},
          imported: {},
          replaced: { triggers_replace: "${var.secret}" },
          created: { input: "${terraform_data.moved.id}" },
        },
      },
      output: { id: { value: "${terraform_data.moved.id}" } },
      moved: [{ from: "terraform_data.old", to: "terraform_data.moved" }],
      import: [{ to: "terraform_data.imported", id: "hunter2" }],
      removed: [{ from: "terraform_data.forgotten", lifecycle: { destroy: false } }],
    });
    const deposed = dataEntry("deleted");
    deposed.instances.push({ ...deposed.instances[0], deposed: "00000001" });
    root.write(
      "terraform.tfstate",
      stateText(deposed, ...["old", "replaced", "forgotten"].map((name) => dataEntry(name))),
    );

    const plan = await root.open({ varFiles: [root.write("../x.tfvars", 'secret = "hunter2"')] }).plan();

    const byName = Object.fromEntries(plan.changes.map((change) => [change.deposed ?? change.address.name, change]));
    expect(byName).toMatchObject({
      moved: { action: "no-op", previousAddress: { text: "terraform_data.old" } },
      imported: { action: "no-op", importing: true },
      replaced: {
        action: "replace",
        replacePaths: [["triggers_replace"]],
        changedAttributes: ["id", "triggers_replace"],
      },
      created: { action: "create", importing: false },
      deleted: { action: "delete", reason: "delete_because_no_resource_config" },
      "00000001": { action: "delete" },
      forgotten: { action: "forget" },
    });
    expect(plan).toMatchObject({
      hasPriorState: true,
      errored: false,
      outputChanges: [{ name: "id", action: "create" }],
    });
    expect(plan.wiring().tryFindBlock(Address.parse("terraform_data.created"))?.reads).toContain(
      "terraform_data.moved",
    );
    expect(byName.replaced.values().after?.triggers_replace).toBe("hunter2");
    expect(inspect(plan, { depth: null })).not.toContain("hunter2");
  });

  test("a workspace that does not exist is refused, and neither created nor selected", async () => {
    const root = new Root(tool, { terraform: { backend: { local: {} } } }, { TF_WORKSPACE: "prdo" });
    expect(await failureOf(root.open().pullState())).toMatchObject({ kind: "workspace-missing" });
    expect(fs.existsSync(root.path("terraform.tfstate.d"))).toBe(false);
    expect(fs.existsSync(root.path(".terraform/environment"))).toBe(false);
  });

  test.each(["cloud", "remote"])("%s creates no workspace for a mistyped name", async (type) => {
    const hcp = await startStandIn("hcp", { prod1: {} });
    const settings = { ...hcpSettings, workspaces: { name: "prod2" } };
    const root = new Root(
      tool,
      { terraform: type === "cloud" ? { cloud: settings } : { backend: { remote: settings } } },
      hcp.env,
    );
    expect(await failureOf(root.open().pullState())).toMatchObject({ kind: "workspace-missing" });
    expect(hcp.takeWrites()).toEqual([]);
  });

  test("known failures have a kind and an address", async () => {
    const root = new Root(tool, {});
    const provider = 'module.m.provider["terraform.io/builtin/terraform"].gone';
    root.write("terraform.tfstate", stateText({ ...dataEntry("x"), module: "module.m", provider }));
    const runner = root.open();
    expect(await failureOf(runner.plan())).toMatchObject({
      kind: "provider-configuration-missing",
      problems: [{ summary: "Provider configuration not present", address: "module.m.terraform_data.x" }],
    });

    root.write("terraform.tfstate", stateText({ ...dataEntry("x"), type: "terraform_gone" }));
    expect(await failureOf(runner.plan())).toMatchObject({ kind: "state-undecodable" });
  });
});

test.each([
  { settings: { cloud: { ...hcpSettings, workspaces: { tags: ["app"] } } }, selected: "app-prod" },
  { settings: { backend: { remote: { ...hcpSettings, workspaces: { prefix: "app-" } } } }, selected: undefined },
])("lists and reads several workspaces in HCP Terraform, with $selected selected", async ({ settings, selected }) => {
  const seed = (name: string) => ({ tags: ["app"], state: stateOf(dataEntry(name)) });
  const hcp = await startStandIn("hcp", { "app-dev": seed("dev"), "app-prod": seed("prod"), other: {} });
  const root = new Root(terraform, { terraform: settings }, hcp.env);
  expect((await failureOf(root.open().pullState())).message).toContain("Set TF_WORKSPACE");

  const runner = root.open({ env: { TF_WORKSPACE: selected } });
  const objects = await mapInParallel(await runner.listWorkspaces(), (name) => objectsOf(runner.inWorkspace(name)));

  expect(objects).toEqual([["terraform_data.dev"], ["terraform_data.prod"]]);
  expect(await failureOf(runner.inWorkspace("app-qa").pullState())).toMatchObject({ kind: "workspace-missing" });
  expect(hcp.takeWrites()).toEqual([]);
});

describe("a synth folder of our own", () => {
  test("follows its home's selected workspace, local state, variables and lock file", async () => {
    const required_providers = { random: { source: "hashicorp/random" } };
    const config = { terraform: { required_providers }, variable: { v: {} }, ...dataResources("a") };
    const [home, ours] = [new Root(terraform, config), new Root(terraform, config)];
    home.write("terraform.tfstate.d/prod/terraform.tfstate", stateText(dataEntry("a")));
    home.write(".terraform/environment", "prod");
    home.write("x.auto.tfvars", "v = 1");
    home.write(".terraform.lock.hcl", 'provider "registry.terraform.io/hashicorp/random" {\n  version = "0.0.1"\n}\n');
    const locked = ours.open({ homeDirectory: home.directory });
    expect(await failureOf(locked.plan())).toMatchObject({ kind: "provider-unavailable" });

    // The code asks for a newer version, so the lock file gives way.
    ours.configure({ ...config, terraform: { required_providers: { random: { version: "> 3.0" } } } });
    const plan = await ours.open({ homeDirectory: home.directory }).plan();
    expect(plan.changes.map(({ action }) => action)).toEqual(["no-op"]);
    expect(fs.readdirSync(home.path(".terraform"))).toEqual(["environment"]);
    expect(home.read(".terraform.lock.hcl")).toContain("0.0.1");
  });

  test("uses the providers that its home has installed", async () => {
    const config = { resource: { random_pet: { a: {} } } };
    const [home, ours] = [new Root(terraform, config), new Root(terraform, config)];
    home.run("init");
    expect((await ours.open({ homeDirectory: home.directory }).plan()).changes).toHaveLength(1);
    const random = ours.path(".terraform/providers/registry.terraform.io/hashicorp/random");
    const [version] = fs.readdirSync(random);
    const [platform] = fs.readdirSync(path.join(random, version!)).sort();
    expect(fs.readlinkSync(path.join(random, version!, platform!))).toContain(home.directory);
  });

  test("keeps the backend settings of its home's init, unless it is given others", async () => {
    const hcp = await startStandIn("hcp", {
      one: { state: stateOf(dataEntry("one")) },
      two: { state: stateOf(dataEntry("two")) },
    });
    const config = { terraform: { backend: { remote: hcpSettings } } };
    const [home, ours] = [new Root(terraform, config, hcp.env), new Root(terraform, config, hcp.env)];
    const settings = (name: string) => home.write(`${name}.tfbackend`, `workspaces {\n  name = "${name}"\n}\n`);
    home.run("init", `-backend-config=${settings("one")}`);

    const homeDirectory = home.directory;
    expect(await objectsOf(ours.open({ homeDirectory }))).toEqual(["terraform_data.one"]);
    expect(await objectsOf(ours.open({ homeDirectory, backendConfig: [settings("two")] }))).toEqual([
      "terraform_data.two",
    ]);
  });
});

test("a changed backend is left to the user, whatever TF_CLI_ARGS says", async () => {
  const root = new Root(terraform, { terraform: { backend: { local: { path: "old.tfstate" } } } });
  root.write("old.tfstate", stateText(dataEntry("a")));
  root.run("init");
  root.configure({ terraform: { backend: { local: { path: "new.tfstate" } } } });
  const runner = root.open({ env: { TF_CLI_ARGS_init: "-migrate-state -force-copy" } });
  expect(await failureOf(runner.pullState())).toMatchObject({ kind: "init-needed" });
  expect(fs.existsSync(root.path("new.tfstate"))).toBe(false);
});

test("installs a provider that only another workspace's state names", async () => {
  const root = new Root(terraform, {}, { TF_WORKSPACE: "prod" });
  const provider = `provider["registry.terraform.io/hashicorp/null"]`;
  const instances = [{ schema_version: 0, attributes: { id: "1", triggers: null } }];
  root.write(
    "terraform.tfstate.d/prod/terraform.tfstate",
    stateText({ ...dataEntry("a"), type: "null_resource", provider, instances }),
  );
  expect((await root.open().plan()).changes).toMatchObject([{ action: "delete" }]);
});

test("reads state and schemas, and rehearses, when the state names a provider that is gone", async () => {
  const root = new Root(terraform, { resource: { random_pet: { a: {} } } });
  const provider = 'provider["registry.terraform.io/gone/random"]';
  root.write("terraform.tfstate", stateText({ ...dataEntry("a"), type: "random_pet", provider }));
  const runner = root.open();
  expect(await objectsOf(runner)).toEqual(["random_pet.a"]);
  const schema = (await runner.providerSchemas()).get("registry.terraform.io/hashicorp/random");
  expect(schema?.managed.get("random_pet")?.block.attributes?.length?.type).toBe("number");

  const instances = [{ schema_version: 0, attributes: { id: "a-b", length: 2, separator: "-" } }];
  const repaired = {
    ...dataEntry("a"),
    type: "random_pet",
    provider: provider.replace("gone", "hashicorp"),
    instances,
  };
  expect((await runner.rehearse(State.from(stateOf(repaired)))).changes).toMatchObject([{ action: "no-op" }]);
});

test("reads a saved plan, in which an import is no prior state", async () => {
  const root = new Root(oldestTerraform, { ...dataResources("a"), import: [{ to: "terraform_data.a", id: "x" }] });
  root.run("plan", "-out=saved");
  expect(await root.open().readPlanFile(root.path("saved"))).toMatchObject({
    changes: [{ importing: true }],
    hasPriorState: false,
  });
});

test("Terraform's own text is kept apart from the error", async () => {
  const root = new Root(terraform, { resource: { terraform_data: { a: { input: '${tonumber("hunter2")}' } } } });
  const error = await failureOf(root.open().plan());
  expect(error.message).toContain("Invalid function argument");
  expect(error.rawOutput).toContain("hunter2");
  expect(inspect(error, { depth: null }) + JSON.stringify(error)).not.toContain("hunter2");
});

test("an interrupted plan leaves no lock and no saved plan", async () => {
  const hcp = await startStandIn("hcp", { main: {} });
  const config = { terraform: { cloud: { ...hcpSettings, workspaces: { name: "main" } } } };
  const root = new Root(
    terraform,
    { ...config, resource: { terraform_data: { a: { count: 1000, input: '${bcrypt("x")}' } } } },
    hcp.env,
  );
  const controller = new AbortController();
  const runner = root.open({ signal: controller.signal });
  await runner.pullState();
  const made = jest.spyOn(jest.requireActual<typeof fs>("node:fs"), "mkdtempSync");

  const failure = failureOf(runner.plan());
  const api = `${hcp.env.HTTP_PROXY}/api/v2/workspaces/ws-main`;
  const isLocked = async () => ((await (await fetch(api)).json()) as any).data.attributes.locked;
  while (!(await isLocked())) await setTimeout(10);
  const directory = made.mock.results[0].value;
  made.mockRestore();
  expect(fs.statSync(directory).mode & 0o777).toBe(0o700);
  controller.abort();

  expect(await failure).toMatchObject({ kind: "interrupted" });
  expect(await isLocked()).toBe(false);
  expect(fs.existsSync(directory)).toBe(false);

  await fetch(`${api}/actions/lock`, { method: "POST" });
  expect(await failureOf(root.open().plan())).toMatchObject({ kind: "state-locked" });
});

describe("with a script for a binary", () => {
  function scripted(script: string, env: NodeJS.ProcessEnv = {}, signal?: AbortSignal) {
    const binary = path.join(scratchDirectory(), "terraform");
    fs.writeFileSync(binary, `#!/bin/sh\n${script}\n`, { mode: 0o755 });
    return new Root(terraform, {}, { ...env, TERRAFORM_BINARY_NAME: binary }).open({ signal });
  }

  test("a missing one is named", async () => {
    const runner = new Root(terraform, {}, { TERRAFORM_BINARY_NAME: "no-such-terraform" }).open();
    expect(await failureOf(runner.plan())).toMatchObject({
      kind: "binary-missing",
      message: expect.stringContaining("no-such-terraform"),
    });
  });

  test("an old one is blamed for a failure", async () => {
    const runner = scripted(`[ $1 = version ] && echo '{"terraform_version":"1.5.7"}'`);
    expect((await failureOf(runner.plan())).message).toMatch(/^Terraform 1\.5\.7 is too old/);
  });

  test("a provider's summary loses its values", async () => {
    const runner = scripted(`echo 'Error: reading user "hunter" at db-7: password is swordfish' >&2; exit 1`);
    expect((await failureOf(runner.plan())).problems).toMatchObject([{ summary: "reading user … at …" }]);
  });

  test("250 MB of output is read, and more than the limit is refused", async () => {
    const pull = (bytes: number) =>
      scripted(`[ $1 = init ] && exit; head -c ${bytes} /dev/zero | tr '\\0' ' '; echo '${stateText(dataEntry("a"))}'`);
    expect(await objectsOf(pull(250e6))).toEqual(["terraform_data.a"]);
    expect(await failureOf(pull(501e6).pullState())).toMatchObject({ kind: "too-large" });
  });

  test("Ctrl-C at a terminal reaches it once, and is waited for", async () => {
    const [notes, temporary] = [scratchDirectory(), scratchDirectory()];
    const script = `[ $1 = plan ] || exit 0; trap 'echo INT >> log' INT; touch log; for i in 1 2 3 4 5; do sleep 0.2; done; echo end >> log`;
    fs.writeFileSync(path.join(notes, "terraform"), `#!/bin/sh\n${script}\n`, { mode: 0o755 });
    const program = `const { interruptible, Terraform } = require("./lib/terraform");
      interruptible((signal) => Terraform.at({ directory: process.argv[1], signal }).plan()).catch(({ kind }) => console.log(kind));`;
    const env = { PATH: process.env.PATH, TMPDIR: temporary, TERRAFORM_BINARY_NAME: path.join(notes, "terraform") };
    const child = spawn(process.execPath, ["--require", "tsx/cjs", "-e", program, notes], {
      cwd: checkout,
      env,
      detached: true,
    });
    const output = child.stdout.toArray();
    while (!fs.existsSync(path.join(notes, "log"))) await setTimeout(10);

    process.kill(-child.pid!, "SIGINT");

    expect(String(await output)).toBe("interrupted\n");
    expect(fs.readFileSync(path.join(notes, "log"), "utf8")).toBe("INT\nend\n");
    expect(fs.readdirSync(temporary).filter((name) => name.startsWith("cdktf-migrate"))).toEqual([]);
  });

  test("one that ignores Ctrl-C is killed after a minute", async () => {
    const started = path.join(scratchDirectory(), "started");
    const controller = new AbortController();
    const failure = failureOf(scripted(`trap '' INT; touch ${started}; sleep 300`, {}, controller.signal).plan());
    while (!fs.existsSync(started)) await setTimeout(10);
    jest.useFakeTimers();
    controller.abort();
    jest.advanceTimersByTime(60_000);
    jest.useRealTimers();
    expect(await failure).toMatchObject({ kind: "interrupted" });
  });

  test("Go collects less often, unless the user has settings or the machine is small", async () => {
    const settingsWith = async (env: NodeJS.ProcessEnv) =>
      (await failureOf(scripted(`echo "[$GOGC,$GOMEMLIMIT]" >&2; exit 1`, env).plan())).rawOutput;
    const { GOGC = "", GOMEMLIMIT = "" } = garbageCollection({});
    expect(await settingsWith({ GOGC: undefined, GOMEMLIMIT: undefined })).toBe(`[${GOGC},${GOMEMLIMIT}]`);
    expect(await settingsWith({ GOGC: "50", GOMEMLIMIT: undefined })).toBe("[50,]");
    expect(await settingsWith({ GOGC: undefined, GOMEMLIMIT: "1GiB" })).toBe("[,1GiB]");

    expect(garbageCollection({}, 2 * 2 ** 30)).toEqual({});
    const large = garbageCollection({}, 16 * 2 ** 30);
    expect(large.GOGC).toBe("400");
    expect(Number(large.GOMEMLIMIT)).toBeLessThanOrEqual(4 * 2 ** 30);
  });

  test("inits take turns when they share a plugin cache", async () => {
    const cache = scratchDirectory();
    const script = `[ $1 = init ] || exit 0; mkdir ${cache}/busy && sleep 0.1 && rmdir ${cache}/busy`;
    const objects = await mapInParallel([1, 2, 3], () => objectsOf(scripted(script, { TF_PLUGIN_CACHE_DIR: cache })));
    expect(objects).toEqual([[], [], []]);
  });
});

test("parallel jobs are bounded, report progress, and all end despite a failure", async () => {
  const events: string[] = [];
  const job = async (item: number) => (item === 1 ? Promise.reject(new Error("one")) : setTimeout(item * 10, item));
  const outcomes = await runInParallel([1, 2, 3], job, {
    concurrency: 2,
    onStart: (item) => events.push(`start ${item}`),
    onFinish: (_outcome, finished, total) => events.push(`${finished}/${total}`),
  });
  expect(events).toEqual(["start 1", "start 2", "1/3", "start 3", "2/3", "3/3"]);
  expect(outcomes).toMatchObject([{ ok: false }, { value: 2 }, { value: 3 }]);
});
