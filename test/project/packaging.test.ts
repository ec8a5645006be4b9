// Installs the package outside the checkout, as users do. Only the cdktf command is the checkout's, like a global one.
import * as fs from "node:fs";
import * as path from "node:path";
import { pathToFileURL } from "node:url";
import { copyOfCheckout, npmInstall, packTarball } from "../support/package";
import { scratchDirectory, writeFile } from "../support/scratch";
import { checkout, run } from "../support/shell";

const cdktf = path.join(checkout, "node_modules", ".bin", "cdktf");

function stackFile(project: string, stack: string, file: string): string {
  return fs.readFileSync(path.join(project, "cdktf.out", "stacks", stack, file), "utf8");
}

const app = `
const app = new App();
const stack = new TerraformStack(app, "main");
const renamed = new TerraformResource(stack, "new", { terraformResourceType: "terraform_data" });
new Moved(stack, "rename", { fromPath: "old", to: renamed });
app.synth();
`;

/** Synthesizes JSON from CommonJS and HCL from an ES module. */
function expectSynthWorks(project: string): void {
  const names = "{ App, TerraformResource, TerraformStack }";
  writeFile(
    path.join(project, "app.cjs"),
    `const ${names} = require("cdktf"); const { Moved } = require("cdktf-migrate"); ${app}`,
  );
  writeFile(
    path.join(project, "app.mjs"),
    `import ${names} from "cdktf"; import { Moved } from "cdktf-migrate"; ${app}`,
  );

  run(project, [cdktf, "synth", "--app", "node app.cjs"]);
  expect(JSON.parse(stackFile(project, "main", "cdk.tf.json")).moved).toMatchObject([
    { from: "terraform_data.old", to: "terraform_data.new" },
    { from: "terraform_data.new[0]", to: "terraform_data.new" },
  ]);

  run(project, [cdktf, "synth", "--hcl", "--app", "node app.mjs"]);
  expect(stackFile(project, "main", "cdk.tf")).toMatch(/from\s*= terraform_data\.old\s+to\s*= terraform_data\.new/);
}

describe("from a packed tarball", () => {
  let project: string;

  beforeAll(() => {
    project = copyOfCheckout("examples/random-wrap");
    run(project, [...npmInstall, "--omit=dev", packTarball()]);
  });

  test("a copied example synthesizes", () => {
    run(project, [cdktf, "synth"]);
    const moved = JSON.parse(stackFile(project, "shop", "cdk.tf.json")).moved;
    expect(moved.map(({ from }) => from).sort()).toEqual([
      "random_password.database_password_22A6A8E7[0]",
      "random_password.db-password",
      "random_pet.database_name_43F20C2F[0]",
      "random_pet.db-name",
    ]);
  });

  test("a copied example type-checks against the published types", () => {
    const modules = path.join(checkout, "node_modules");
    const tsc = path.join(modules, ".bin", "tsc");
    const files = run(project, [tsc, "--listFiles", "--typeRoots", path.join(modules, "@types")]);
    expect(files).toContain(path.join(project, "node_modules/cdktf-migrate/dist/index.d.ts"));
  });

  test("an error from one entry point is an instance of the class that another exports", () => {
    writeFile(path.join(project, "migrations", "shop.snapshot.json"), "{");
    const script = `require("cdktf-migrate/commands").check()
      .catch((error) => console.log(error instanceof require("cdktf-migrate").MigrationError))`;
    const app = `const app = new (require("cdktf").App)(); require("cdktf-migrate").trackMigrations(app);
      new (require("cdktf").TerraformStack)(app, "shop"); app.synth();`;
    writeFile(path.join(project, "tracked.cjs"), app);
    expect(run(project, [process.execPath, "-e", script.replace("()", '({ app: "node tracked.cjs" })')])).toBe(
      "true\n",
    );
  });

  test("cdktf synth works from CommonJS and ES modules", () => expectSynthWorks(project));
});

/**
 * npm installs every development dependency to build a git dependency. These are most of that time, the build needs
 * none of them, and `npm ci` has shown that they install.
 */
function dropToolsOfTests(repository: string): void {
  const file = path.join(repository, "package.json");
  const manifest = JSON.parse(fs.readFileSync(file, "utf8"));
  const kept = Object.entries(manifest.devDependencies).filter(([name]) => !/^(@cdktf\/|cdktf-cli$|jest$)/.test(name));
  writeFile(file, JSON.stringify({ ...manifest, devDependencies: Object.fromEntries(kept) }));
}

test("from a git URL, cdktf synth works from CommonJS and ES modules", () => {
  const repository = copyOfCheckout();
  dropToolsOfTests(repository);
  const identity = ["-c", "user.name=Test", "-c", "user.email=test@example.invalid", "-c", "commit.gpgsign=false"];
  run(repository, ["git", "init", "--quiet"]);
  run(repository, ["git", "add", "--all"]);
  run(repository, ["git", ...identity, "commit", "--quiet", "--no-verify", "--message=Snapshot"]);

  const project = scratchDirectory();
  writeFile(path.join(project, "package.json"), "{}");
  fs.copyFileSync(path.join(checkout, "cdktf.json"), path.join(project, "cdktf.json"));
  run(project, [...npmInstall, "cdktf@0.21", `git+${pathToFileURL(repository)}`]);

  expectSynthWorks(project);
}, 600_000);
