import * as fs from "node:fs";
import { digestStateLocation, tryExplainRelocation } from "../../lib/history/state-location";
import { Configuration } from "../../lib/model/configuration";
import { Project } from "../support/project";
import { Deployment, expectEmpty } from "../support/terraform";
import { downgradeSnapshot, listAnswers } from "./legacy-snapshot";

function writeApp(project: Project, name: string, file = name): Project {
  return project.code(
    `const stack = new lib.TerraformStack(app, "${name}");
    new lib.LocalBackend(stack, { path: __dirname + "/${file}.state" });
    data(stack, "db", "database");`,
    { stack: false },
  );
}

/** Runs Terraform in the output directory of `stack`. */
function getDeployment(project: Project, stack: string): Deployment {
  return Object.assign(new Deployment(), { stackDirectory: project.path(`cdktf.out/stacks/${stack}`) });
}

function deployMain(): Project {
  const project = writeApp(new Project(), "main").synth();
  getDeployment(project, "main").run("apply", "-auto-approve");
  return project;
}

test.each([false, true])("a rename that changes the state's location is refused (legacy snapshot: %s)", (isLegacy) => {
  const project = deployMain();
  if (isLegacy) downgradeSnapshot(project);
  const history = project.history();
  const { error } = writeApp(project, "core").json(["generate", "--move", "main:=core:"], 2);
  expect(error).toMatch(/empty state.*Keep the previous location.*--state/);
  expect(project.history()).toEqual(history);

  writeApp(project, "core", "main").json(["generate", "--move", "main:=core:"]);
  expectEmpty(getDeployment(project.synth({ CI: "true" }), "core").plan());
});

test("--state OLD:=NEW: says that the state is migrated; until it is, the plan creates everything again", () => {
  const project = writeApp(deployMain(), "core");
  expect(listAnswers(project.json(["generate"], 1).questions[0])).toContain("--state main:=core:");
  project.json(["generate", "--state", "main:=core:"]);
  const deployment = getDeployment(project.synth({ CI: "true" }), "core");
  expect(deployment.plan().actions["terraform_data.db"]).toBe("create");
  fs.renameSync(project.path("main.state"), project.path("core.state"));
  expectEmpty(deployment.plan());
  writeApp(project, "main").json(["generate", "--move", "core:=main:"], 2);
});

test("environments that share a snapshot may each have a backend", () => {
  const project = writeApp(new Project(), "main", "dev").synth();
  const history = project.history();
  writeApp(project, "main", "prod").synth().synth({ CI: "true" }).json(["check"]);
  expect(project.history()).toEqual(history);
  project.json(["generate"]);
  expect(writeApp(project, "main", "dev").json(["generate"]).snapshots).toEqual([]);
  writeApp(project, "core", "prod").json(["generate", "--move", "main:=core:"]);
});

const createOwner = (name: string, terraform: object, directory = "/project") => ({
  name,
  configuration: new Configuration([{ terraform }], name),
  environment: { variables: {}, directories: [directory] },
});

test.each<(name: string) => object>([
  (name) => ({ backend: { s3: { bucket: "acme", key: `${name}.tfstate` } } }),
  (name) => ({ backend: { s3: { bucket: "acme", key: "state", workspace_key_prefix: name } } }),
  (name) => ({ backend: { gcs: { bucket: "acme", prefix: name } } }),
  (name) => ({ backend: { azurerm: { container_name: name, key: "state" } } }),
  (name) => ({ backend: { consul: { path: name } } }),
  (name) => ({ backend: { kubernetes: { secret_suffix: name } } }),
  (name) => ({ backend: { pg: { schema_name: name } } }),
  (name) => ({ backend: { http: { address: `https://state.invalid/${name}` } } }),
  (name) => ({ backend: { remote: { organization: "acme", workspaces: { prefix: name } } } }),
  (name) => ({ cloud: { organization: "acme", workspaces: { name } } }),
])("each backend's location is compared (%#)", (getSettings) => {
  for (const recorded of [[digestStateLocation(createOwner("main", getSettings("main")))], undefined]) {
    expect(tryExplainRelocation(createOwner("core", getSettings("core")), "main", recorded)).toBeDefined();
    expect(tryExplainRelocation(createOwner("core", getSettings("main")), "main", recorded)).toBeUndefined();
  }
});

test.each<(location: string) => object>([
  (location) => ({ http: { address: `https://state.invalid/core/${location}` } }),
  (location) => ({ http: { address: `https://core.invalid:800${location}/state` } }),
  (location) => ({ consul: { address: `core${location}.invalid:8500`, path: "state" } }),
  (location) => ({ pg: { conn_str: `postgres://core:password@db.invalid/core${location}` } }),
  (location) => ({ pg: { conn_str: `host=db.invalid user=core dbname=core${location}` } }),
])("a URL or a connection string is compared, whichever name it contains (%#)", (getBackend) => {
  const recorded = [digestStateLocation(createOwner("main", { backend: getBackend("1") }))];
  expect(tryExplainRelocation(createOwner("core", { backend: getBackend("2") }), "main", recorded)).toBeDefined();
  expect(tryExplainRelocation(createOwner("core", { backend: getBackend("1") }), "main", recorded)).toBeUndefined();
});

test("a query that contains the new name is refused, as it has no digest", () => {
  const getOwner = (name: string) =>
    createOwner(name, { backend: { http: { address: `https://state.invalid?id=${name}` } } });
  expect(tryExplainRelocation(getOwner("core"), "main", [digestStateLocation(getOwner("main"))])).toBeDefined();
});

test.each([
  ["main-app", "core-app", "state/core_app", true],
  ["main-app", "core-app", "CoreApp", true],
  ["main", "main-app", "main_app", true],
  ["main-app", "main", "main", true],
  ["main-app", "main", "main-app", false],
  ["main-app", "main_app", "main-app", false],
  ["main", "db", "prod-bucket", false],
])("without a digest, renaming %s to %s with the prefix %s is refused: %s", (from, to, prefix, isRefused) => {
  const owner = createOwner(to, { backend: { gcs: { bucket: "acme", prefix } } });
  expect(tryExplainRelocation(owner, from) !== undefined).toBe(isRefused);
});

test.each([
  ["1", "2"],
  ["1/state", "2/state"],
])("with a legacy snapshot, a local state at %s refuses the path %s", (before, after) => {
  const project = writeApp(new Project(), "main", before).synth();
  getDeployment(project, "main").run("apply", "-auto-approve");
  downgradeSnapshot(project);
  const { error } = writeApp(project, "core", after).json(["generate", "--move", "main:=core:"], 2);
  expect(error).toContain(`the objects of main are in the state file ${before}.state`);
});

test("a relative path starts in the stack's own directory, and the project's directory does not count", () => {
  const digest = (name: string, path: string, directory?: string) =>
    digestStateLocation(createOwner(name, { backend: { local: { path } } }, directory));
  expect(digest("core", "x.tfstate")).not.toBe(digest("main", "x.tfstate"));
  expect(digest("core", "../../../x.tfstate")).toBe(digest("main", "/elsewhere/x.tfstate", "/elsewhere"));
});

test("the digest depends on no credential", () => {
  const listDigests = (secret: string) =>
    [
      { s3: { bucket: "acme", key: "state", access_key: secret, sse_customer_key: secret } },
      { http: { address: `https://${secret}@state.invalid/state;id=${secret}?sig=${secret}`, username: secret } },
      { pg: { conn_str: `postgres://user:${secret}@db.invalid` } },
      { pg: { conn_str: `postgres://user:12/${secret}@db.invalid/state?password=${secret}` } },
      { pg: { conn_str: `host=db.invalid user=${secret} password='a dbname=${secret}' dbname=state` } },
      { consul: { address: `user:${secret}@consul.invalid:8500`, path: "state" } },
      { gcs: { bucket: "acme", credentials: secret, encryption_key: secret } },
    ].map((backend) => digestStateLocation(createOwner("main", { backend })));
  expect(listDigests("one")).toEqual(listDigests("two"));
});
