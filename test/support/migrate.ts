import type { Build, Deployment } from "./deployment";
import { changes, expectEmpty, type Plan } from "./plan";

/** Deploys `before`, then `after` through {@link applyMigration}. */
export function migrate(
  deployment: Deployment,
  before: Build,
  after: Build,
  expectedActions: Record<string, string> = {},
): Plan {
  deployment.synth(before);
  deployment.apply();
  deployment.synth(after);
  return applyMigration(deployment, expectedActions);
}

/**
 * Plans and applies the current configuration. Asserts that the plan does nothing but `expectedActions`, moves and
 * imports; that every object it keeps has its old id; and that the next plan is empty.
 */
export function applyMigration(deployment: Deployment, expectedActions: Record<string, string> = {}): Plan {
  const kept = deployment.ids();
  const plan = deployment.plan();
  expect(changes(plan)).toEqual(expectedActions);
  deployment.apply();
  expectEmpty(deployment.plan());

  const newAddresses = new Map(Object.entries(plan.previous).map(([to, from]) => [from, to]));
  const expectedIds = Object.entries(kept)
    .map(([address, id]) => [newAddresses.get(address) ?? address, id] as const)
    .filter(([address]) => !["delete", "forget", "replace"].includes(plan.actions[address] ?? ""));
  expect(deployment.ids()).toMatchObject(Object.fromEntries(expectedIds));
  return plan;
}
