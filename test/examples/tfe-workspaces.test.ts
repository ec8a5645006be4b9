import * as after from "../../examples/tfe-workspaces/after";
import * as before from "../../examples/tfe-workspaces/before";
import { applyMigration, changes, Deployment, tools } from "../support/terraform";
import { bare } from "./bare";

/**
 * No tfe binary is packaged, so each resource becomes a `terraform_data` with the same name, loop and blocks.
 * As in the provider, a new workspace id or key replaces a variable and anything else is updated in place.
 */
function onStandInTypes(config: any): any {
  const resources = Object.values(config.resource).flatMap((byName) => Object.entries<any>(byName as object));
  const terraform_data = Object.fromEntries(
    resources.map(([name, { for_each, workspace_id, key, ...input }]) => [
      name,
      { for_each, triggers_replace: { workspace_id, key }, input: { ...input, "//": undefined } },
    ]),
  );
  const converted = { ...config, terraform: undefined, provider: undefined, resource: { terraform_data } };
  return JSON.parse(JSON.stringify(converted).replace(/\btfe_(workspace|variable)\./g, "terraform_data."));
}

const instances = (key: string) => ["workspace", "region", "token"].map((name) => `terraform_data.${name}["${key}"]`);
const all = (key: string, action: string) => Object.fromEntries(instances(key).map((address) => [address, action]));

test.each(tools)("moves a workspace and both its variables to the new key ($name)", (tool) => {
  const deployment = new Deployment({ tool, env: { TF_VAR_api_token: "secret" } });
  deployment.synthStack(before.WorkspacesStack);
  deployment.useConfig(onStandInTypes(deployment.config()));
  deployment.apply();

  deployment.synthStack(after.WorkspacesStack);
  const config = onStandInTypes(deployment.config());

  deployment.useConfig(bare(config));
  expect(changes(deployment.plan())).toEqual({ ...all("zones", "delete"), ...all("dns", "create") });

  deployment.useConfig(config);
  const workspace = 'terraform_data.workspace["dns"]';
  const plan = applyMigration(deployment, { [workspace]: "update" });
  expect(instances("dns").map((address) => plan.previous[address])).toEqual(instances("zones"));
  const { change } = plan.raw.resource_changes.find(({ address }) => address === workspace);
  expect([change.before.input, change.after.input]).toEqual([{ name: "acme-zones" }, { name: "acme-dns" }]);
});
