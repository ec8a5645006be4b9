import * as after from "../../examples/azurerm-lighthouse/after";
import * as before from "../../examples/azurerm-lighthouse/before";
import * as dissolved from "../../examples/azurerm-lighthouse/dissolved";
import { definitionId, subscriptionId } from "../../examples/azurerm-lighthouse/settings";
import { startStandIn } from "../support/stand-ins";
import { applyMigration, changes, Deployment, terraform, type Tool, tools } from "../support/terraform";
import { bare } from "./bare";

const id = `/subscriptions/${subscriptionId}/providers/Microsoft.ManagedServices/registrationAssignments/33333333-3333-3333-3333-333333333333`;
const inModule = "module.lighthouse.azurerm_lighthouse_assignment.this";
const atRoot = "azurerm_lighthouse_assignment.assignment";
const moduleProvider = /^module\.lighthouse\.provider\[.*\]$/;
const rootProvider = /^provider\[.*\]\.customer$/;

function providerInState(deployment: Deployment): string {
  return deployment.state().resources[0].provider;
}

async function deployBefore(tool: Tool) {
  // Imported, because the provider waits ten seconds after a create.
  const cloud = await startStandIn("azurerm", { [id]: { properties: { registrationDefinitionId: definitionId } } });
  const deployment = new Deployment({ tool, env: cloud.env });
  deployment.synth((stack) => stack.addOverride("import", [{ to: inModule, id }]), before.LighthouseStack);
  deployment.apply();
  expect(providerInState(deployment)).toMatch(moduleProvider);
  return { cloud, deployment };
}

function useBareDissolve(deployment: Deployment): void {
  deployment.synthStack(dissolved.LighthouseStack);
  deployment.useConfig({ ...bare(deployment.config()), module: undefined });
}

test("moves the provider to the root, then dissolves the module, with no write to the cloud", async () => {
  const { cloud, deployment } = await deployBefore(terraform);

  deployment.synthStack(after.LighthouseStack);
  applyMigration(deployment);
  expect(providerInState(deployment)).toMatch(rootProvider);

  // Control: now that nothing stops it, the bare refactor destroys.
  useBareDissolve(deployment);
  expect(changes(deployment.plan())).toEqual({ [inModule]: "delete", [atRoot]: "create" });

  deployment.synthStack(dissolved.LighthouseStack);
  applyMigration(deployment);
  expect(deployment.ids()).toEqual({ [atRoot]: id });
  expect(cloud.takeWrites()).toEqual([]);
});

test.each(tools)("dissolves the module in one apply where the bare refactor cannot plan ($name)", async (tool) => {
  const { cloud, deployment } = await deployBefore(tool);

  useBareDissolve(deployment);
  expect(() => deployment.plan()).toThrow("Provider configuration not present");

  deployment.synthStack(dissolved.LighthouseStack);
  const plan = applyMigration(deployment);
  expect(plan.previous).toEqual({ [atRoot]: inModule });
  expect(deployment.ids()).toEqual({ [atRoot]: id });
  expect(providerInState(deployment)).toMatch(rootProvider);
  expect(cloud.takeWrites()).toEqual([]);
});
