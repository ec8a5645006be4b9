import { ComputeNetwork } from "@cdktf/provider-google/lib/compute-network";
import { ComputeNetworkPeering } from "@cdktf/provider-google/lib/compute-network-peering";
import { DataGoogleProject } from "@cdktf/provider-google/lib/data-google-project";
import { GoogleProvider } from "@cdktf/provider-google/lib/provider";
import { TerraformStack } from "cdktf";
import { Construct } from "constructs";

export class NetworkStack extends TerraformStack {
  constructor(scope: Construct, id: string) {
    super(scope, id);
    new GoogleProvider(this, "google", { project: "acme" });
    this.addOverride("terraform.required_providers.google.version", "2.18.1");

    // This release stores app_engine, policy_data and policy_etag here. Later ones do not know them.
    const { projectId: project } = new DataGoogleProject(this, "project", { projectId: "acme" });

    const prod = new ComputeNetwork(this, "prod", { project, name: "prod", autoCreateSubnetworks: false });
    const qa = new ComputeNetwork(this, "qa", { project, name: "qa", autoCreateSubnetworks: false });
    new ComputeNetworkPeering(this, "peering", { name: "prod-qa", network: prod.selfLink, peerNetwork: qa.selfLink });
  }
}
