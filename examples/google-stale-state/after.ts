import { ComputeNetwork } from "@cdktf/provider-google/lib/compute-network";
import { ComputeNetworkPeering } from "@cdktf/provider-google/lib/compute-network-peering";
import { DataGoogleProject } from "@cdktf/provider-google/lib/data-google-project";
import { GoogleProvider } from "@cdktf/provider-google/lib/provider";
import { TerraformStack } from "cdktf";
import { Reimport } from "cdktf-migrate";
import { Construct } from "constructs";

export class NetworkStack extends TerraformStack {
  constructor(scope: Construct, id: string) {
    super(scope, id);
    new GoogleProvider(this, "google", { project: "acme" });

    // Its stale attributes need no declaration: `cdktf-migrate doctor --fix` drops them.
    const { projectId: project } = new DataGoogleProject(this, "project", { projectId: "acme" });

    const prod = new ComputeNetwork(this, "prod", { project, name: "prod", autoCreateSubnetworks: false });
    const qa = new ComputeNetwork(this, "qa", { project, name: "qa", autoCreateSubnetworks: false });
    const to = new ComputeNetworkPeering(this, "peering-v6", {
      name: "prod-qa",
      network: prod.selfLink,
      peerNetwork: qa.selfLink,
    });
    new Reimport(this, "reimport-peering", { fromPath: "peering", to, id: "acme/prod/prod-qa" });
  }
}
