import { Project } from "../support/project";
import { startStandIn } from "../support/stand-ins";
import { hcpSettings } from "../support/stand-ins/hcp";
import { changes, expectEmpty, terraform } from "../support/terraform";
import { Root } from "../terraform/root";
import { editState, fixRoot, listed, withOldProviders } from "./support";

test("what random 3.1 wrote is no defect for random 3.7, and stays for its upgraders through a repair", async () => {
  const resource = {
    random_id: { a: { byte_length: 4 } },
    random_integer: { a: { min: 1, max: 9 } },
    random_password: { a: { length: 12 } },
    random_pet: { a: { keepers: { key: "value" } } },
    random_shuffle: { a: { input: ["x", "y"] } },
    random_string: { a: { length: 6, special: false } },
    random_uuid: { a: {} },
  };
  const old = new Root(withOldProviders({ random: "3.1.0" }), {
    resource,
    terraform: { required_providers: { random: { version: "3.1.0" } } },
  });
  old.run("init");
  old.run("apply", "-auto-approve");
  const written = old.read("terraform.tfstate");

  const upgraded = new Root(terraform, { resource });
  upgraded.write("terraform.tfstate", written);
  expect(JSON.parse(fixRoot(upgraded, ["--format", "json"]).stdout)).toMatchObject({
    findings: [],
    repairs: [],
    states: [{ upgradable: ["random_password.a", "random_string.a"] }],
  });
  expect(upgraded.read("terraform.tfstate")).toBe(written);

  // `cloud` refuses to store a state that holds a lower schema version.
  const state = JSON.parse(written);
  state.resources[0].instances[0].attributes.bogus = 1;
  const hcp = await startStandIn("hcp", { app: { state } });
  const cloud = { ...hcpSettings, workspaces: { name: "app" } };
  const remote = new Root(terraform, { resource, terraform: { cloud } }, hcp.env);
  expect(fixRoot(remote)).toMatchObject({ status: 0, output: expect.stringContaining("1 repair written") });
  expect(JSON.parse(remote.run("state", "pull")).resources).toEqual(JSON.parse(written).resources);
  expect(remote.run("plan", "-no-color")).toContain("No changes");
});

test("each key of a type that azurerm dropped is forgotten and imported with the constructs that doctor prints", async () => {
  const subscription = "11111111-1111-1111-1111-111111111111";
  const profile = `/subscriptions/${subscription}/resourceGroups/g/providers/Microsoft.Network/trafficManagerProfiles/p`;
  const target = `/subscriptions/${subscription}/resourceGroups/g/providers/Microsoft.Network/publicIPAddresses/ip`;
  const keys = ["eu", "us"];
  const idOf = (key: string) => `${profile}/azureEndpoints/${key}`;
  const properties = {
    targetResourceId: target,
    endpointStatus: "Enabled",
    weight: 1,
    priority: 1,
    alwaysServe: "Disabled",
  };
  const azure = await startStandIn("azurerm", Object.fromEntries(keys.map((key) => [idOf(key), { properties }])));
  const project = new Project({ env: azure.env });
  const { deployment } = project;
  const options = { track: "" };
  const cli = (status: number) => project.json(["doctor", "--fix", "--yes"], status, azure.env);

  project.deploy(`data(stack, "old");`, options);
  editState(project, ({ old }) =>
    Object.assign(old, {
      type: "azurerm_traffic_manager_endpoint",
      provider: 'provider["registry.terraform.io/hashicorp/azurerm"]',
      instances: keys.map((key) => ({ index_key: key, schema_version: 0, attributes: { id: idOf(key), name: key } })),
    }),
  );
  const body = `
    const azurerm = provider(stack, "azurerm");
    azurerm.addOverride("features", [{}]);
    azurerm.addOverride("subscription_id", "${subscription}");
    const forEach = each(${JSON.stringify(keys)});
    const values = { name: forEach.key, profile_id: "${profile}", target_resource_id: "${target}" };
    const endpoints = resource(stack, "new", "azurerm_traffic_manager_azure_endpoint", values, { forEach });`;
  expect(() => project.code(body, options).synth().deployment.plan()).toThrow("no schema available");

  const { findings } = cli(1);
  expect(listed(findings)).toEqual(["type-dropped azurerm_traffic_manager_endpoint.old"]);
  const printed = findings[0].fix.match(/new .*/g).join("\n");
  project.code(body + printed.replaceAll("this", "stack").replace("NEW_RESOURCE", "endpoints"), options);
  expect(cli(0).repairs).toHaveLength(2);

  expect(changes(project.synth().deployment.plan())).toEqual({});
  deployment.apply();
  expectEmpty(deployment.plan());
  expect(Object.values(deployment.ids()).map((id) => id.toLowerCase())).toEqual(
    keys.map((key) => idOf(key).toLowerCase()),
  );
  expect(azure.takeWrites()).toEqual([]);

  // Only a plan that reads the object can tell that an id is wrong.
  const mapValues = { id: [[Object.values(deployment.ids())[0], `${profile}/AzureEndpoints/typo`]] };
  project.code(
    `${body} new StateRepair(stack, "id", { resource: endpoints, mapValues: ${JSON.stringify(mapValues)} });`,
    options,
  );
  expect(cli(1).findings[0].message).toContain("does not find it");
});
