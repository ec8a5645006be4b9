import * as fs from "node:fs";
import { installExample, listed, withOldProviders } from "../doctor/support";
import { readIds, readPlan } from "../support/plan";
import { Project } from "../support/project";
import { run } from "../support/shell";
import { startStandIn } from "../support/stand-ins";
import { hcpSettings } from "../support/stand-ins/hcp";
import { changes, expectEmpty, terraform } from "../support/terraform";

const peering = "google_compute_network_peering.peering";

test("behind cloud, state that google 2.18 wrote is repaired for google 6, and the re-import applies", async () => {
  const [google, hcp] = await Promise.all([startStandIn("google"), startStandIn("hcp", { network: {} })]);
  const env = { ...google.env, ...hcp.env };
  const project = new Project({ env });
  const { deployment } = project;
  installExample(project, "google-stale-state");
  const use = (version: string) =>
    project.code(
      `const stack = new (require("./${version}").NetworkStack)(app, "main");
       new lib.CloudBackend(stack, { ...${JSON.stringify(hcpSettings)}, workspaces: new lib.NamedCloudWorkspace("network") });`,
      { stack: false, track: "" },
    );
  // `cloud` refuses the -reconfigure that a deployment passes to init.
  const tool = (...args: string[]) =>
    run(deployment.stackDirectory, [terraform.binary, ...args], { ...terraform.env, ...env });

  const cliConfig = hcp.env.TF_CLI_CONFIG_FILE!;
  const current = fs.readFileSync(cliConfig, "utf8");
  const old = fs.readFileSync(withOldProviders({ google: "2.18.1" }).env.TF_CLI_CONFIG_FILE!, "utf8");
  fs.writeFileSync(cliConfig, old + current.slice(current.indexOf('host "')));
  use("before").synth();
  tool("init");
  tool("apply", "-auto-approve");
  google.takeWrites();

  fs.writeFileSync(cliConfig, current);
  use("after").synth();
  tool("init", "-upgrade");
  expect(() => tool("state", "rm", peering)).toThrow("unsupported attribute");
  hcp.takeWrites();

  const { repairs } = project.json(["doctor", "--fix", "--yes"], 0, env);
  expect(listed(repairs)).toEqual(
    [
      ...["app_engine", "policy_data", "policy_etag", "skip_delete"].map(
        (name) => `data.google_project.project ${name}`,
      ),
      "google_compute_network.prod ipv4_range",
      "google_compute_network.qa ipv4_range",
      `${peering} auto_create_routes`,
    ].map((place) => `attribute-unknown ${place}`),
  );
  expect(new Set(hcp.takeWrites())).toEqual(new Set(["create /api/v2/workspaces/ws-network/state-versions"]));
  expect(JSON.parse(tool("show", "-json")).values.root_module.resources).toHaveLength(4);

  const plan = () => {
    tool("plan", "-out=saved");
    return readPlan(JSON.parse(tool("show", "-json", "saved")));
  };
  const ids = () => readIds(JSON.parse(tool("state", "pull")));
  const peeringId = ids()[peering];
  const migration = plan();
  expect([changes(migration), migration.importing]).toEqual([{ [peering]: "forget" }, [`${peering}-v6`]]);
  tool("apply", "saved");
  expectEmpty(plan());
  expect(ids()[`${peering}-v6`]).toBe(peeringId);
  expect(google.takeWrites()).toEqual([]);
});
