import { spawn } from "node:child_process";
import { once } from "node:events";
import * as fs from "node:fs";
import { setTimeout } from "node:timers/promises";
import { check, generate } from "cdktf-migrate/commands";
import { renderMarkdown } from "../../lib/cli/formats";
import { cliScript, Project } from "../support/project";

const twins = (first: string, second: string) => `data(stack, "${first}", "same"); data(stack, "${second}", "same");`;

test("help has examples, and wrong usage is exit 2", () => {
  const project = new Project();
  for (const args of [["--help"], ["generate", "--help"], ["help", "check"]]) {
    expect(project.cli(args)).toMatchObject({
      status: 0,
      stdout: expect.stringContaining("Examples:\n  cdktf-migrate "),
    });
  }
  for (const args of [[], ["genrate"], ["check", "--format", "xml"], ["check", "--nope"]]) {
    expect(project.cli(args)).toMatchObject({ status: 2, stdout: "" });
  }
});

test("what keeps a command from running is exit 2, with the cause", () => {
  const project = new Project();
  const failure = (...args: string[]) => project.json(["check", ...args], 2).error;
  expect(failure()).toContain("no cdktf.json");
  project.code("", { track: "" });
  expect(failure()).toContain("trackMigrations(app)");
  project.code("");
  expect(failure("nope")).toContain('no stack "nope"');
  expect(failure("--app", "node --version")).toContain("wrote no stacks");
  project.write("cdktf.json", `{\n  "app": "node main.js",\n}\n\n{}`);
  expect(failure()).toContain("cdktf.json:3");

  project.code(`throw new Error("the app's own words");`);
  const { stdout, output } = project.cli(["check", "--format", "markdown"]);
  expect(stdout).toContain("failed to synthesize");
  expect(stdout).not.toContain("own words");
  expect(output).toContain("own words");
});

test("cdktf.json is read as saved on Windows, and its context reaches the app", () => {
  const project = new Project().code(`data(stack, app.node.tryGetContext("name")); console.log("noise");`);
  project.write(
    "cdktf.json",
    `\uFEFF{\r\n"context": { "name": "from-context" },\r\n"output": "build/out",\r\n"app": "node main.js"\r\n}`,
  );
  project.json(["generate"]);
  expect(project.read("migrations/main.snapshot.json")).toContain("terraform_data.from-context");
});

test("text has no colour in a pipe, and users' text stays text in every format", () => {
  const project = new Project()
    .code(`data(stack, "a\`<b>|@x\\u001b[31m", "v", { forEach: each(["\`\`[x](y)"]) });`)
    .synth();
  project.code("");
  expect(project.cli(["check"]).stdout).not.toContain("\u001b");
  const markdown = project.cli(["check", "--format", "markdown"]).stdout;
  expect(markdown).toContain('```terraform_data.abx31m["``[x](y)"]``` at ``main/a`<b>|@x\\u001b[31m``');
  const items = Array(5000).fill({ title: ["<img> [a](b) @team *"] });
  const long = renderMarkdown({ sections: [{ heading: "h", tone: "bad", items }], summary: [] }, "t");
  expect(long).toContain("- \\<img\\> \\[a\\](b) @&#8288;team \\*");
  expect(long).toMatch(/and \d+ more/);
  expect(long.length).toBeLessThan(65_536);
});

test("the commands are functions, and put questions to whoever is given", async () => {
  const project = new Project().code(twins("p", "q")).synth().code(twins("m", "n"));
  const cwd = project.directory;
  expect((await check({ cwd })).findings.map(({ code }) => code)).toEqual(["object-lost", "object-lost"]);
  const result = await generate({ cwd, ask: async ({ choices }) => choices[0] });
  expect(result.decisions.map(({ to }) => to).sort()).toEqual(["terraform_data.m", "terraform_data.n"]);
  expect((await check({ cwd })).ok).toBe(true);
});

test("in a terminal a question is a prompt, in colour", async () => {
  const project = new Project().code(`data(stack, "a");`).synth().code("");
  const command = `'${process.execPath}' '${cliScript}' generate`;
  const args =
    process.platform === "darwin" ? ["-q", "/dev/null", "sh", "-c", command] : ["-qec", command, "/dev/null"];
  const child = spawn("script", args, {
    cwd: project.directory,
    env: { PATH: process.env.PATH, TERM: "xterm-256color" },
  });
  let screen = "";
  child.stdout.on("data", (chunk) => (screen += chunk));
  const closed = once(child, "close");
  for (const [shown, keys] of [
    ["Leave it open", "\u001b[B"],
    ["❯ Keep the object", "\r"],
  ] as const) {
    while (!screen.includes(shown) && child.exitCode === null) await setTimeout(20);
    child.stdin.write(keys);
  }
  expect(await closed).toEqual([0, null]);
  expect(screen).toContain("\u001b[32mDecided");
  expect(project.synth().deployment.config().removed).toMatchObject([{ from: "terraform_data.a" }]);
});

test("an interrupt leaves no folder behind", async () => {
  const project = new Project().code(
    `require("fs").writeFileSync("started", ""); require("child_process").execSync("sleep 20");`,
  );
  const child = spawn(process.execPath, [cliScript, "check"], { cwd: project.directory, detached: true });
  while (!fs.existsSync(project.path("started")) && child.exitCode === null) await setTimeout(20);
  process.kill(-child.pid!, "SIGINT");
  expect(await once(child, "close")).toEqual([130, null]);
  expect(fs.readdirSync(project.directory).filter((name) => name.startsWith(".cdktf-migrate"))).toEqual([]);
});
