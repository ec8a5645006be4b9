// `npm start` and `npm test` on machines with and without the tools.
import * as fs from "node:fs";
import * as path from "node:path";
import { scratchDirectory, writeFile } from "../support/scratch";
import { attempt, checkout, run } from "../support/shell";
import { terraform, type Tool, tools } from "../support/tools";

const demo: [string, ...string[]] = [process.execPath, "--import", "tsx", "scripts/demo.ts"];

function jest(...args: string[]): [string, ...string[]] {
  return [process.execPath, "node_modules/jest/bin/jest.js", "test/support/support.test.ts", ...args];
}

/** A machine with an empty cache and only `present` on PATH. The tests' mirror stands in for the registry. */
function machineWith(...present: Tool[]): NodeJS.ProcessEnv {
  const bin = scratchDirectory();
  for (const { name, binary } of present) fs.symlinkSync(binary, path.join(bin, name));
  return { ...terraform.env, PATH: bin, TOOLCHAIN_CACHE: scratchDirectory() };
}

function expectWholeStory(output: string): void {
  const name = /is called ("[a-z-]+")/.exec(output)?.[1];
  expect(output).toMatch(
    /destroy {2}random_pet\.db-name.*2 to destroy.*from = random_pet\.db-name.*2 to move, 0 to create, 0 to destroy/s,
  );
  expect(output).toMatch(
    /object-lost.*Wrote migrations.*-> random_pet\.orders_name_.*2 to move, 0 to create, 0 to destroy/s,
  );
  expect(output).toMatch(
    /Provider configuration not present.*cdktf_migrate_status_.*Wrote migrations.*-> random_pet\.database_name_.*2 to move, 0 to create, 0 to destroy/s,
  );
  expect(output.split(`still called ${name}`)).toHaveLength(4);
}

describe("npm start", () => {
  test("shows the harm, the blocks and the clean plan", () => {
    expectWholeStory(run(checkout, ["npm", "start"]));
  });

  test.each(tools)("without micromamba, uses $name from PATH", (tool) => {
    const output = run(checkout, demo, machineWith(tool));
    expect(output).toContain(`limited to ${tool.name === "tofu" ? "OpenTofu" : "Terraform"} v`);
    expectWholeStory(output);
  });

  test("with no binary, still synthesizes and says what to install", () => {
    const output = run(checkout, demo, machineWith());
    expect(output).toContain("from = random_pet.db-name");
    expect(output).toContain("Found no micromamba, terraform or tofu on PATH. Install one");
  });
});

describe("npm test", () => {
  test("without micromamba, passes on the tool on PATH and says once that it is limited", () => {
    const { status, output } = attempt(checkout, jest("-t", "deploys on cdktf"), machineWith(tools.at(-1)!));
    expect(output).toMatch(/Tests:.* 2 passed/);
    expect(output.match(/this run is limited to/g)).toHaveLength(1);
    expect(status).toBe(0);
  });

  test("with no binary, fails and says what to install", () => {
    const { status, output } = attempt(checkout, jest(), machineWith());
    expect(output).toContain("Found no micromamba, terraform or tofu on PATH. Install one");
    expect(status).toBe(1);
  });
});

describe("installing dependencies first", () => {
  const lock = (packages: object) => JSON.stringify({ packages });

  test.each([
    ["a fresh clone", undefined, "npm ci"],
    ["a changed lock file", "1.0.0", "npm ci"],
    ["a current install", "2.0.0", ""],
  ])("on %s", (_, installed, expected) => {
    const clone = scratchDirectory();
    const locked = {
      "": {},
      "node_modules/a": { version: "2.0.0" },
      "node_modules/b": { version: "1", optional: true },
    };
    writeFile(path.join(clone, "package-lock.json"), lock(locked));
    if (installed) {
      writeFile(
        path.join(clone, "node_modules/.package-lock.json"),
        lock({ "node_modules/a": { version: installed } }),
      );
    }
    fs.writeFileSync(path.join(clone, "npm"), '#!/bin/sh\necho npm "$1"', { mode: 0o755 });

    const output = run(clone, [process.execPath, path.join(checkout, "scripts/install.mjs")], { PATH: clone });
    expect(output.trim()).toBe(expected);
  });
});
