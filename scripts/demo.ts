// `npm start`: plays examples/random-wrap on real Terraform, in a temporary directory.
import { execFileSync, spawnSync } from "node:child_process";
import * as fs from "node:fs";
import * as os from "node:os";
import * as path from "node:path";
import { pathToFileURL } from "node:url";
import { styleText } from "node:util";
import { App, LocalBackend } from "cdktf";
import * as after from "../examples/random-wrap/after";
import * as before from "../examples/random-wrap/before";
import { ensureToolchain, NoToolError, type Tool } from "./toolchain";

interface Config {
  readonly moved?: { from: string; to: string }[];
}

interface ResourceChange {
  readonly address: string;
  readonly previous_address?: string;
  readonly change: { readonly actions: string[] };
}

interface State {
  readonly resources: { type: string; instances: { attributes: Record<string, unknown> }[] }[];
}

const directory = fs.mkdtempSync(path.join(os.tmpdir(), "cdktf-migrate-demo-"));
const statePath = path.join(directory, "terraform.tfstate");

function synth(Stack: typeof before.ShopStack): Config {
  const app = new App({ outdir: path.join(directory, "cdktf.out") });
  new LocalBackend(new Stack(app, "shop"), { path: statePath });
  app.synth();
  return synthesized();
}

function synthesized(): Config {
  return JSON.parse(
    fs.readFileSync(path.join(directory, "cdktf.out", "stacks", "shop", "cdk.tf.json"), "utf8"),
  ) as Config;
}

/** Runs a script of this checkout in the demo's project, where the app's construct has the given id. */
function runInProject(tool: Tool, id: string, script: string, ...args: string[]): string {
  const node = [process.execPath, "--require", require.resolve("tsx/cjs")];
  const app = [...node, require.resolve("./demo-app.ts"), id].map((word) => JSON.stringify(word)).join(" ");
  fs.writeFileSync(path.join(directory, "cdktf.json"), JSON.stringify({ app }));
  const env = { ...process.env, ...tool.env, CI: "", TERRAFORM_BINARY_NAME: tool.binary, TF_WORKSPACE: undefined };
  const argv = ["--import", pathToFileURL(require.resolve("tsx")).href, require.resolve(script), ...args];
  const { stdout, stderr } = spawnSync(process.execPath, argv, { cwd: directory, env, encoding: "utf8" });
  return (stdout + stderr).trimEnd();
}

function use(config: Config): void {
  fs.writeFileSync(path.join(directory, "main.tf.json"), JSON.stringify(config));
}

function run(tool: Tool, ...args: string[]): string {
  const env = { PATH: process.env.PATH, HOME: process.env.HOME, ...tool.env };
  return execFileSync(tool.binary, args, { cwd: directory, env, encoding: "utf8", stdio: ["ignore", "pipe", "pipe"] });
}

function paint(color: "bold" | "red" | "green" | "cyan", text: string): string {
  return process.stdout.isTTY && process.stdout.hasColors() ? styleText(color, text) : text;
}

function heading(text: string): void {
  console.log(`\n${paint("bold", text)}\n`);
}

function say(text: string): void {
  console.log(text.replace(/^(?=.)/gm, "   "));
}

function showPlan(tool: Tool): void {
  run(tool, "plan", "-out=plan");
  const plan = JSON.parse(run(tool, "show", "-json", "plan")) as { resource_changes: ResourceChange[] };
  const doing = (action: string): ResourceChange[] =>
    plan.resource_changes.filter(({ change }) => change.actions.includes(action));
  const moves = plan.resource_changes.filter(({ previous_address: from }) => from && !from.includes("cdktf_migrate_"));

  for (const { address } of doing("delete")) say(paint("red", `- destroy  ${address}`));
  for (const { address } of doing("create")) say(paint("green", `+ create   ${address}`));
  for (const { address, previous_address } of moves) say(paint("cyan", `~ move     ${previous_address} -> ${address}`));
  say(`\nPlan: ${moves.length} to move, ${doing("create").length} to create, ${doing("delete").length} to destroy.`);
}

function showRejectedPlan(tool: Tool): void {
  try {
    run(tool, "plan", "-no-color");
  } catch (error) {
    const [message = ""] = /^Error: [^]*?removed\./m.exec((error as { stderr: string }).stderr) ?? [];
    return say(paint("red", message));
  }
  throw new Error("Terraform planned the reverted code.");
}

function showDeclarations(config: Config): void {
  const source = fs.readFileSync(require.resolve("../examples/random-wrap/after.ts"), "utf8");
  for (const declaration of source.match(/new Moved\(.*/g) ?? []) say(declaration);
  say("\nSynth works out the addresses and writes these blocks:");
  for (const { from, to } of config.moved ?? []) say(`\nmoved {\n  from = ${from}\n  to   = ${to}\n}`);
}

function deployed(): { name: string; password: string } {
  const { resources } = JSON.parse(fs.readFileSync(statePath, "utf8")) as State;
  const read = (type: string, attribute: string): string =>
    String(resources.find((resource) => resource.type === type)?.instances[0]?.attributes[attribute]);
  return { name: read("random_pet", "id"), password: read("random_password", "result") };
}

function play(tool: Tool): void {
  console.log(`Playing examples/random-wrap on ${run(tool, "version").split("\n")[0]}.`);

  heading("1. Deploy a stack with a database name and a password");
  use(synth(before.ShopStack));
  run(tool, "init");
  run(tool, "apply", "-auto-approve");
  const original = deployed();
  say(`The database is called "${original.name}".`);

  heading("2. Wrap both in a Database construct, and plan");
  const refactored = synth(after.ShopStack);
  use({ ...refactored, moved: undefined });
  showPlan(tool);
  say("Their addresses changed, so this would lose the name and the password.");

  heading("3. Declare the moves");
  showDeclarations(refactored);

  heading("4. Plan again, and apply");
  use(refactored);
  applyAndCompare(tool, original);

  heading("5. Add trackMigrations(app) and deploy, then rename the construct from database to orders");
  const synthTracked = (id: string): void => {
    runInProject(tool, id, "./demo-app.ts", id);
    use(synthesized());
  };
  synthTracked("database");
  run(tool, "apply", "-auto-approve");
  const [migrations, beforeRename] = [path.join(directory, "migrations"), path.join(directory, "before-rename")];
  fs.cpSync(migrations, beforeRename, { recursive: true });
  say(runInProject(tool, "orders", "./demo-app.ts", "orders"));

  heading("6. npx cdktf-migrate generate");
  say(runInProject(tool, "orders", "../lib/cli/main.ts", "generate"));

  heading("7. Plan and apply, with no declaration written by hand");
  synthTracked("orders");
  applyAndCompare(tool, original);

  heading("8. Revert the rename with its migration, and plan: Terraform itself refuses");
  fs.rmSync(migrations, { recursive: true });
  fs.renameSync(beforeRename, migrations);
  synthTracked("database");
  showRejectedPlan(tool);

  heading("9. npx cdktf-migrate generate --from-plan");
  say(runInProject(tool, "database", "../lib/cli/main.ts", "generate", "--from-plan"));

  heading("10. Plan and apply the rollback");
  synthTracked("database");
  applyAndCompare(tool, original);
  console.log();
}

function applyAndCompare(tool: Tool, original: ReturnType<typeof deployed>): void {
  showPlan(tool);
  run(tool, "apply", "plan");
  const current = deployed();
  if (current.name !== original.name || current.password !== original.password) {
    throw new Error("The refactor replaced the name or the password.");
  }
  say(`The database is still called "${current.name}", and its password is the same.`);
}

try {
  const { main, limitation } = ensureToolchain({ tools: ["terraform"], providers: ["random"] });
  if (limitation) console.log(limitation);
  play(main);
} catch (error) {
  if (!(error instanceof NoToolError)) throw error;
  heading("examples/random-wrap wraps two resources in a construct and declares the moves");
  showDeclarations(synth(after.ShopStack));
  console.log(`\nThe plans need real Terraform. ${error.message}`);
} finally {
  fs.rmSync(directory, { recursive: true, force: true });
}
