import * as fs from "node:fs";
import * as path from "node:path";
import * as fc from "fast-check";
import { verify } from "../../lib/commands";
import { listPathSuffixes, resolveRootDirectories } from "../../lib/commands/root-directories";
import { cliScript, Project } from "../support/project";
import { scratchDirectory, writeFile } from "../support/scratch";
import { attempt, run } from "../support/shell";
import { terraform } from "../support/tools";
import { dataEntry, dataResources, stateOf } from "../terraform/root";

const env = { ...terraform.env, TERRAFORM_BINARY_NAME: terraform.binary };
const bothRoots = ["--dir", "dev/net", "--dir", "prod/net"];

/** Plain root modules below one directory, each given as its configuration and the resources of its state. */
function createRoots(roots: Record<string, [config: object, ...resources: object[]]>) {
  const cwd = scratchDirectory();
  for (const [name, [config, ...resources]] of Object.entries(roots)) {
    writeFile(path.join(cwd, name, "main.tf.json"), JSON.stringify(config));
    writeFile(path.join(cwd, name, "terraform.tfstate"), JSON.stringify({ ...stateOf(...resources), lineage: name }));
  }
  const runCli = (args: string[], addedEnv = {}) => {
    const { status, stdout } = attempt(cwd, [process.execPath, cliScript, ...args, "--format", "json"], {
      ...env,
      ...addedEnv,
    });
    return { status, ...JSON.parse(stdout) };
  };
  const readFile = (name: string) => fs.readFileSync(path.join(cwd, name), "utf8");
  return { cwd, runCli, readFile };
}

test("verify checks every root once, in either order, and a waiver names its root", async () => {
  const { cwd, runCli } = createRoots({
    "dev/net": [dataResources("a"), dataEntry("a"), dataEntry("lost")],
    "prod/net": [dataResources("a"), dataEntry("a")],
  });
  const [failed, passed] = [
    { stack: "dev/net", status: "failed" },
    { stack: "prod/net", status: "passed" },
  ];
  fs.symlinkSync("dev/net", path.join(cwd, "link"));
  expect(runCli(["verify", ...bothRoots, "--dir", "./dev/net/", "--dir", "link"])).toMatchObject({
    status: 1,
    stacks: [failed, passed],
  });
  expect((await verify({ cwd, env, dir: ["prod/net", "dev/net"] })).stacks).toMatchObject([passed, failed]);
  expect((await verify({ cwd, env, dir: "dev/net" })).stacks).toMatchObject([{ ...failed, stack: "net" }]);
  // With --backend-config, each root gets a data directory of its own.
  const flags = ["--allow", "dev/net:terraform_data.lost=unused", "--backend-config", "path=terraform.tfstate"];
  expect(runCli(["verify", ...bothRoots, ...flags])).toMatchObject({ status: 0, allowed: [{ stack: "dev/net" }] });

  for (const [args, addedEnv, message] of [
    [["--plan", "plan.json"], {}, "Give only its --dir: dev/net, prod/net"],
    [["--dir", "typo"], {}, "typo has no .tf"],
    [[], { TF_DATA_DIR: path.join(cwd, "data") }, "TF_DATA_DIR"],
  ] as const) {
    expect(runCli(["verify", ...bothRoots, ...args], addedEnv)).toMatchObject({
      status: 2,
      error: expect.stringContaining(message),
    });
  }
});

test("doctor repairs every root, and restore returns each state to its own", () => {
  const { runCli, readFile } = createRoots({
    "dev/net": [dataResources("a"), dataEntry("a", { bogus: "of-dev" })],
    "prod/net": [dataResources("a"), dataEntry("a", { bogus: "of-prod" })],
    other: [dataResources("a"), dataEntry("a")],
  });
  const listStaleValues = () =>
    ["dev", "prod"].map((name) => /of-\w+/.exec(readFile(`${name}/net/terraform.tfstate`))?.[0]);
  const { status, backup } = runCli(["doctor", "--fix", "--yes", ...bothRoots]);
  expect([status, listStaleValues()]).toEqual([0, [undefined, undefined]]);

  expect(runCli(["restore", backup, "--yes", "--dir", "prod/net"])).toMatchObject({
    status: 2,
    error: expect.stringContaining("Give one --dir for each of: dev/net, prod/net"),
  });
  expect(runCli(["restore", backup, "--yes", "--dir", "prod/net", "--dir", "other", "--dir", "dev/net"]).status).toBe(
    0,
  );
  expect(listStaleValues()).toEqual(["of-dev", "of-prod"]);
});

test("generate --from-plan writes each root's blocks to that root, and moves nothing between roots", () => {
  const createConfig = (name: string, value: string) => ({
    resource: { terraform_data: { [name]: { triggers_replace: value } } },
  });
  const createEntry = (value: string) => dataEntry("old", { triggers_replace: { value, type: "string" } });
  const { cwd, runCli, readFile } = createRoots({
    "dev/net": [createConfig("dev", "value of dev"), createEntry("value of dev")],
    "prod/net": [createConfig("prod", "value of prod"), createEntry("value of prod")],
  });
  const generate = ["generate", "--from-plan", ...bothRoots];
  expect(runCli([...generate, "--move", "dev/net:terraform_data.old=prod/net:terraform_data.prod"])).toMatchObject({
    status: 2,
    error: expect.stringContaining("no block moves an object between states"),
  });
  expect(runCli(generate)).toMatchObject({
    status: 0,
    rootFiles: ["dev/net/cdktf-migrate.tf", "prod/net/cdktf-migrate.tf"],
  });
  for (const name of ["dev", "prod"]) {
    const runTerraform = (...args: string[]) => run(path.join(cwd, name, "net"), [terraform.binary, ...args], env);
    runTerraform("apply", "-auto-approve");
    runTerraform("plan", "-detailed-exitcode");
    expect(JSON.parse(readFile(`${name}/net/terraform.tfstate`)).resources).toMatchObject([
      { name, instances: [{ attributes: { id: "id-old" } }] },
    ]);
  }
});

test("each of any set of directories gets a name that is a path suffix of no other", async () => {
  const cwd = scratchDirectory();
  const relativePath = fc.array(fc.constantFrom("a", "b"), { maxLength: 4 }).map((segments) => path.join(...segments));
  const property = fc.property(fc.array(relativePath), (paths) => {
    for (const each of paths) fs.mkdirSync(path.join(cwd, each), { recursive: true });
    const roots = resolveRootDirectories(cwd, paths);
    expect(roots).toHaveLength(new Set(paths).size);
    for (const root of roots)
      expect(roots.filter(({ directory }) => listPathSuffixes(directory).includes(root.name))).toEqual([root]);
  });
  await fc.assert(property, { seed: 1, numRuns: 100 });
});

test.each([
  ["verify --plan a --plan b", "'--plan <file>' takes one value"],
  ["generate --from-plan --plan=a --plan=b", "'--plan <file>' takes one value"],
  ["check --app a --app b", "'--app <command>' takes one value"],
  ["status --format json --format text", "'--format <format>' takes one value"],
  ["restore a b", "too many arguments"],
  ["transfer --workspace main=a --workspace main=b", '--workspace gives several values for "main"'],
  ["generate --state old:=default --state old:={}", '--state gives several values for "old:"'],
])("%s is refused", (command, message) => {
  expect(new Project().code(`data(stack, "a");`).cli(command.split(" "))).toMatchObject({
    status: 2,
    output: expect.stringContaining(message),
  });
});
