import { execFileSync } from "node:child_process";
import * as fs from "node:fs";
import * as path from "node:path";
import { pathToFileURL } from "node:url";
import { applyMigration } from "../support/migrate";
import { scratchDirectory } from "../support/scratch";
import { askedAbout, movesOf, PlainRoot } from "./plain";

const block = (name: string, body: string) => `resource "terraform_data" "${name}" {\n${body}\n}\n`;
const main = (...blocks: string[]) => ({ "main.tf": blocks.join("") });
const data = (name: string) => `terraform_data.${name}`;
const renamed = () =>
  new PlainRoot().deploy(main(block("old", 'input = "one"'))).write(main(block("new", 'input = "one"')));

describe("a rename is found", () => {
  const root = renamed();
  const json = root.jsonPlan();
  const text = fs.readFileSync(json, "utf8");
  const copy = (name: string, content: string | Buffer) => {
    fs.writeFileSync(root.project.path(name), content);
    return root.project.path(name);
  };
  const pretty = JSON.stringify(JSON.parse(text), null, 2).replaceAll("\n", "\r\n");

  it.each([
    ["a live plan", undefined],
    ["a saved plan", root.project.path("saved.tfplan")],
    ["a JSON plan", json],
    ["a JSON plan with a BOM and CRLF", copy("windows.json", `\uFEFF${pretty}`)],
    ["a JSON plan that PowerShell redirected", copy("utf16.json", Buffer.from(`\uFEFF${text}`, "utf16le"))],
  ])("in %s, and a dry run writes nothing", async (_name, plan) => {
    expect(movesOf(await root.generate({ plan, dryRun: true }))).toEqual({ [data("old")]: data("new") });
    expect(root.blocks()).toBeUndefined();
  });
});

it("keeps earlier blocks, so that a state that missed some renames follows them all", async () => {
  const code = (first: string, second: string) => main(block(first, 'input = "one"'), block(second, 'input = "two"'));
  const root = new PlainRoot().deploy(code("a", "x"));
  root.deployment.workspace("behind");
  root.deployment.apply();
  root.deployment.workspace("default");

  await root.write(code("b", "x")).generate({ plan: root.jsonPlan() });
  applyMigration(root.deployment);
  const earlier = `\uFEFF# Reviewed.\n${root.blocks()}`.replaceAll("\n", "\r\n");
  fs.writeFileSync(root.movesFile, earlier);
  // The second of these follows a rename that no state has applied.
  for (const name of ["c", "d"]) expect(await root.write(code(name, "y")).generate({})).toMatchObject({ ok: true });

  expect(root.blocks()!.startsWith(earlier)).toBe(true);
  expect(root.blocks()).not.toMatch(/[^\r]\n/);
  expect(applyMigration(root.deployment).previous).toEqual({ [data("d")]: data("b"), [data("y")]: data("x") });
  root.deployment.workspace("behind");
  expect(applyMigration(root.deployment).previous).toEqual({ [data("d")]: data("a"), [data("y")]: data("x") });
});

it("sees inside a remote module, and takes computed keys as text", async () => {
  const key = 'say "$${hi}" \\\\ %%{x}';
  const loop = (name: string, keys: string) =>
    block(name, `for_each = zipmap(concat(${keys}), ["one", "two"])\ninput = each.value`);
  const source = scratchDirectory();
  const git = (...args: string[]) =>
    execFileSync("git", ["-c", "user.name=Test", "-c", "user.email=test@example.com", ...args], { cwd: source });
  git("init", "--quiet", "--initial-branch=main");
  const files = (name: string, keys: string) => {
    fs.writeFileSync(path.join(source, "main.tf"), block(name, 'input = "inner"'));
    git("add", ".");
    git("commit", "--no-gpg-sign", "--message", name);
    git("branch", name);
    return main(loop("all", keys), `module "lib" {\nsource = "git::${pathToFileURL(source).href}?ref=${name}"\n}\n`);
  };
  const root = new PlainRoot().deploy(files("before", '["a", "b"]'));
  root.write(files("after", `["${key.replaceAll('"', '\\"')}", "é.f[0]"]`));
  expect(await root.generate({})).toMatchObject({ ok: true, decisions: { length: 3 } });
  expect(Object.keys(applyMigration(root.deployment).previous)).toHaveLength(3);
});

describe("--ignore", () => {
  const code = (prefix: string) =>
    main(
      ...["logs", "site"].map((name, index) =>
        block(`${prefix}${index}`, `input = { name = "${name}", built = "${prefix}" }`),
      ),
    );
  const root = new PlainRoot().deploy(code("old")).write(code("new"));
  const plan = root.jsonPlan();
  const run = (...ignore: string[]) => root.generate({ plan, ignore, dryRun: true });

  it.each(["input.built", "terraform_data.input.built"])("%s lets the rest decide", async (pattern) => {
    expect(askedAbout(await run())).toEqual([data("old0"), data("old1")]);
    expect(movesOf(await run(pattern))).toEqual({ [data("old0")]: data("new0"), [data("old1")]: data("new1") });
  });

  it("makes no evidence of what it leaves out", async () => {
    expect(movesOf(await run("input"))).toEqual({});
  });

  it.each([
    ["inptu", "names no attribute"],
    ["random_pet.input", "names no attribute"],
    ["input..built", "is not of the form"],
  ])("refuses %s", (pattern, message) => expect(run(pattern)).rejects.toThrow(message));
});

it("takes no unknown value as evidence, whatever else is equal", async () => {
  const root = new PlainRoot().deploy(
    main(
      block("audit", 'input = "literal"\ntriggers_replace = "first"'),
      block("report", 'input = { region = "eu", id = "literal" }'),
      block("stamp", 'input = uuid()\ntriggers_replace = "second"'),
    ),
  );
  root.write(
    main(
      block("seed", ""),
      block("cache", 'input = terraform_data.seed.id\ntriggers_replace = "first"'),
      block("queue", 'input = { region = "eu", id = terraform_data.seed.id }'),
      block("nonce", 'input = uuid()\ntriggers_replace = "second"'),
    ),
  );
  const result = await root.generate({});
  expect([movesOf(result), askedAbout(result)]).toEqual([{}, ["audit", "report", "stamp"].map(data)]);
});

it("prints no value and leaves none on disk, in any format", () => {
  const code = (prefix: string) =>
    main(
      block(`${prefix}-moved`, 'input = sensitive(upper("hidden-1"))'),
      block(`${prefix}-asked`, `input = { (upper("hidden-key")) = upper("hidden-${prefix}") }`),
    );
  const root = new PlainRoot().deploy(code("old")).write(code("new"));
  const temporary = scratchDirectory();
  const run = (...flags: string[]) =>
    root.project.cli(["generate", "--from-plan", "--dir", root.directory, ...flags], { TMPDIR: temporary });
  const outcomes = [
    ...["text", "json", "markdown"].map((format) => run("--format", format)),
    run("--move", `${data("old-asked")}=${data("new-asked")}`),
  ];
  expect(outcomes.map(({ status }) => status)).toEqual([1, 1, 1, 0]);
  expect(root.project.read("terraform.tfstate")).toContain("HIDDEN-1");
  expect(outcomes.map(({ output }) => output).join()).not.toContain("HIDDEN");

  // A saved plan is an archive, so the names of files count as well as their text.
  expect(fs.readdirSync(temporary)).toEqual([]);
  const files = fs
    .readdirSync(root.directory, { recursive: true, encoding: "utf8" })
    .filter((name) => fs.statSync(path.join(root.directory, name)).isFile());
  expect(files.sort()).toEqual([
    path.join(".terraform", "terraform.tfstate"),
    "cdk.tf.json",
    "cdktf-migrate.tf",
    "main.tf",
  ]);
  for (const name of files) expect(fs.readFileSync(path.join(root.directory, name), "utf8")).not.toContain("HIDDEN");
});

describe("a plan is refused, and nothing is written,", () => {
  const root = renamed();
  const saved = (...flags: string[]) => {
    root.deployment.run("plan", ...flags, `-out=${root.project.path("other.tfplan")}`);
    return root.project.path("other.tfplan");
  };
  const stale = () => {
    const plan = root.write(main(block("interim", 'input = "one"'))).jsonPlan();
    root.write(main(block("new", 'input = "one"')));
    return plan;
  };

  it.each<[string, () => string, string]>([
    ["that leaves objects out", () => saved(`-target=${data("new")}`), "leaves objects out"],
    ["of other code", stale, "which the code does not declare"],
    ["that failed", () => root.jsonPlan((plan) => (plan.errored = true)), "a plan that failed"],
    ["that is a state", () => root.project.path("terraform.tfstate"), "it is a state"],
    ["that does not exist", () => root.project.path("absent.json"), "absent.json"],
  ])("%s", async (_name, make, message) => {
    await expect(root.generate({ plan: make() })).rejects.toThrow(message);
    expect(root.blocks()).toBeUndefined();
  });
});
