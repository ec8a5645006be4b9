import { ComputeNetwork } from "@cdktf/provider-google/lib/compute-network";
import { GoogleProvider } from "@cdktf/provider-google/lib/provider";
import { Password } from "@cdktf/provider-random/lib/password";
import { RandomProvider } from "@cdktf/provider-random/lib/provider";
import { CloudBackend, NamedCloudWorkspace, TerraformOutput, TerraformStack } from "cdktf";
import { Transfer } from "cdktf-migrate";
import { Construct } from "constructs";
import { hcp, project } from "./settings";

class NetworkStack extends TerraformStack {
  readonly network: ComputeNetwork;

  constructor(scope: Construct, id: string, formerStack: string) {
    super(scope, id);
    new CloudBackend(this, { ...hcp, workspaces: new NamedCloudWorkspace("shop-network") });
    new GoogleProvider(this, "google", { project });
    new RandomProvider(this, "random");

    this.network = new ComputeNetwork(this, "vpc", { name: "shop", autoCreateSubnetworks: false });
    new Password(this, "vpn-secret", { length: 32, special: false });

    // All of this stack comes from the same paths in the other one.
    new Transfer(this, "split", { fromStack: formerStack, to: this });
  }
}

class ShopStack extends TerraformStack {
  constructor(scope: Construct, id: string, network: ComputeNetwork) {
    super(scope, id);
    new CloudBackend(this, { ...hcp, workspaces: new NamedCloudWorkspace("shop") });
    new RandomProvider(this, "random");

    new Password(this, "db-password", { length: 24, keepers: { network: network.id } });
    new TerraformOutput(this, "network", { value: network.id });
  }
}

export function addStacks(app: Construct, name: string): void {
  const { network } = new NetworkStack(app, `${name}-network`, name);
  new ShopStack(app, name, network);
}
