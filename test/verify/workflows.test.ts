import * as fs from "node:fs";
import * as path from "node:path";
import { ensureProgram } from "../../scripts/toolchain";
import { cliScript, Project } from "../support/project";
import { scratchDirectory, writeFile } from "../support/scratch";
import { attempt, checkout } from "../support/shell";

const example = path.join(checkout, "examples/github-actions/migrations.yml");
const text = fs.readFileSync(example, "utf8");
const lint = (...files: string[]) => attempt(checkout, [ensureProgram("actionlint"), "-no-color", ...files]);

test("the example and the project's own workflows pass actionlint, which finds a fault in a copy", () => {
  const own = fs.readdirSync(path.join(checkout, ".github/workflows")).map((name) => `.github/workflows/${name}`);
  expect(lint(example, ...own)).toMatchObject({ status: 0, output: "" });

  const broken = path.join(scratchDirectory(), "broken.yml");
  writeFile(broken, text.replace("needs: check", "needs: chek"));
  expect(lint(broken)).toMatchObject({ status: 1, output: expect.stringContaining("chek") });
});

test("the example's steps fail on a loss, and leave their reports", () => {
  const project = new Project().deploy(`data(stack, "a");`).code("");
  const RUNNER_TEMP = scratchDirectory();
  const GITHUB_STEP_SUMMARY = path.join(RUNNER_TEMP, "summary.md");
  const { tool } = project.deployment;
  const env = {
    ...tool.env,
    TERRAFORM_BINARY_NAME: tool.binary,
    CI: "true",
    RUNNER_TEMP,
    GITHUB_STEP_SUMMARY,
    CLI: cliScript,
  };
  const steps = [...text.matchAll(/shell: bash\n[^]*?run: npx cdktf-migrate (.*)/g)].map(
    ([, rest]) => `node "$CLI" ${rest}`,
  );
  // As GitHub runs a step with `shell: bash`.
  expect(steps.map((step) => attempt(project.directory, ["bash", "-eo", "pipefail", "-c", step], env).status)).toEqual([
    1, 1,
  ]);
  expect(fs.readFileSync(GITHUB_STEP_SUMMARY, "utf8")).toMatch(/object-lost[^]*undeclared-destroy/);
  expect(fs.readFileSync(path.join(RUNNER_TEMP, "verify.md"), "utf8")).toMatch(/^## cdktf-migrate verify/);
});
