import { ComputeNetwork } from "@cdktf/provider-google/lib/compute-network";
import { GoogleProvider } from "@cdktf/provider-google/lib/provider";
import { Password } from "@cdktf/provider-random/lib/password";
import { RandomProvider } from "@cdktf/provider-random/lib/provider";
import { CloudBackend, NamedCloudWorkspace, TerraformOutput, TerraformStack } from "cdktf";
import { Construct } from "constructs";
import { hcp, project } from "./settings";

class ShopStack extends TerraformStack {
  constructor(scope: Construct, id: string) {
    super(scope, id);
    new CloudBackend(this, { ...hcp, workspaces: new NamedCloudWorkspace("shop") });
    new GoogleProvider(this, "google", { project });
    new RandomProvider(this, "random");

    const network = new ComputeNetwork(this, "vpc", { name: "shop", autoCreateSubnetworks: false });
    new Password(this, "vpn-secret", { length: 32, special: false });
    new Password(this, "db-password", { length: 24, keepers: { network: network.id } });
    new TerraformOutput(this, "network", { value: network.id });
  }
}

export function addStacks(app: Construct, name: string): void {
  new ShopStack(app, name);
}
