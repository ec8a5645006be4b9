import * as after from "../../examples/random-wrap/after";
import * as before from "../../examples/random-wrap/before";
import { applyMigration, changes, Deployment, tools } from "../support/terraform";
import { bare } from "./bare";

function password(deployment: Deployment): string {
  return deployment.state().resources.find(({ type }) => type === "random_password").instances[0].attributes.result;
}

test.each(tools)("keeps the name and the password that the bare refactor destroys ($name)", (tool) => {
  const deployment = new Deployment({ tool });
  deployment.synthStack(before.ShopStack);
  deployment.apply();
  const original = password(deployment);

  deployment.synthStack(after.ShopStack);
  deployment.useConfig(bare(deployment.config()));
  expect(changes(deployment.plan())).toMatchObject({
    "random_pet.db-name": "delete",
    "random_password.db-password": "delete",
  });

  deployment.synthStack(after.ShopStack);
  applyMigration(deployment);
  expect(password(deployment)).toBe(original);
});
