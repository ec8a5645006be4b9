import * as after from "../../examples/google-peering/after";
import * as before from "../../examples/google-peering/before";
import { startStandIn } from "../support/stand-ins";
import { applyMigration, changes, Deployment, terraform, type Tool, tools } from "../support/terraform";
import { bare } from "./bare";

const oldPeering = "google_compute_network_peering.peering";
const newPeering = "google_compute_network_peering.peering-v6";
const oldBucket = "google_storage_bucket.logs";
const prodNetwork = "/compute/v1/projects/acme/global/networks/prod";

async function deployBefore(tool: Tool, hcl = false) {
  const cloud = await startStandIn("google");
  const deployment = new Deployment({ tool, hcl, env: cloud.env });
  deployment.synthStack(before.NetworkStack);
  deployment.apply();
  expect(cloud.takeWrites()).toContain(`create ${prodNetwork}/addPeering`);
  return { cloud, deployment };
}

test.each(tools.map((tool) => ({ tool, hcl: tool.name === "tofu" })))(
  "re-imports the peering and moves the bucket with no write to the cloud ($tool.name, hcl: $hcl)",
  async ({ tool, hcl }) => {
    const { cloud, deployment } = await deployBefore(tool, hcl);
    const ids = deployment.ids();

    deployment.synthStack(after.NetworkStack);
    const plan = applyMigration(deployment, { [oldPeering]: "forget" });

    expect(plan.importing).toEqual([newPeering]);
    expect(Object.values(plan.previous)).toEqual([oldBucket]);
    expect(deployment.ids()[newPeering]).toBe(ids[oldPeering]);
    expect(Object.values(deployment.ids()).sort()).toEqual(Object.values(ids).sort());
    expect(cloud.takeWrites()).toEqual([]);
  },
);

test("control: the bare refactor deletes the peering and the bucket", async () => {
  const { cloud, deployment } = await deployBefore(terraform);

  deployment.synthStack(after.NetworkStack);
  deployment.useConfig(bare(deployment.config()));
  expect(changes(deployment.plan())).toMatchObject({ [oldPeering]: "delete", [oldBucket]: "delete" });

  // Only the deletes are applied: the creates reuse their names, and would race with them.
  deployment.run("apply", "-auto-approve", `-target=${oldPeering}`, `-target=${oldBucket}`);
  expect(cloud.takeWrites().sort()).toEqual([`delete ${prodNetwork}/removePeering`, "delete /storage/v1/b/acme-logs"]);
});
