import { ComputeNetwork } from "@cdktf/provider-google/lib/compute-network";
import { ComputeNetworkPeering } from "@cdktf/provider-google/lib/compute-network-peering";
import { GoogleProvider } from "@cdktf/provider-google/lib/provider";
import { StorageBucket } from "@cdktf/provider-google/lib/storage-bucket";
import { TerraformStack } from "cdktf";
import { Moved, Reimport } from "cdktf-migrate";
import { Construct } from "constructs";

const project = "acme";

class LogStorage extends Construct {
  readonly bucket = new StorageBucket(this, "bucket", { name: `${project}-logs`, location: "EU" });
}

export class NetworkStack extends TerraformStack {
  constructor(scope: Construct, id: string) {
    super(scope, id);
    new GoogleProvider(this, "google", { project });

    const prod = new ComputeNetwork(this, "prod", { name: "prod", autoCreateSubnetworks: false });
    const qa = new ComputeNetwork(this, "qa", { name: "qa", autoCreateSubnetworks: false });

    // Terraform forgets and imports in one apply only at a new address, hence the new construct id.
    const peering = new ComputeNetworkPeering(this, "peering-v6", {
      name: "prod-qa",
      network: prod.selfLink,
      peerNetwork: qa.selfLink,
    });
    new Reimport(this, "reimport-peering", { fromPath: "peering", to: peering, id: `${project}/prod/prod-qa` });

    const storage = new LogStorage(this, "storage");
    new Moved(this, "wrap-logs", { fromPath: "logs", to: storage.bucket });
  }
}
