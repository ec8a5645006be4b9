import { ComputeNetwork } from "@cdktf/provider-google/lib/compute-network";
import { ComputeNetworkPeering } from "@cdktf/provider-google/lib/compute-network-peering";
import { GoogleProvider } from "@cdktf/provider-google/lib/provider";
import { StorageBucket } from "@cdktf/provider-google/lib/storage-bucket";
import { TerraformStack } from "cdktf";
import { Construct } from "constructs";

const project = "acme";

export class NetworkStack extends TerraformStack {
  constructor(scope: Construct, id: string) {
    super(scope, id);
    new GoogleProvider(this, "google", { project });

    const prod = new ComputeNetwork(this, "prod", { name: "prod", autoCreateSubnetworks: false });
    const qa = new ComputeNetwork(this, "qa", { name: "qa", autoCreateSubnetworks: false });

    new ComputeNetworkPeering(this, "peering", {
      name: "prod-qa",
      network: prod.selfLink,
      peerNetwork: qa.selfLink,
    });

    new StorageBucket(this, "logs", { name: `${project}-logs`, location: "EU" });
  }
}
