import { LighthouseAssignment } from "@cdktf/provider-azurerm/lib/lighthouse-assignment";
import { AzurermProvider } from "@cdktf/provider-azurerm/lib/provider";
import { TerraformStack } from "cdktf";
import { ProviderMove } from "cdktf-migrate";
import { Construct } from "constructs";
import { definitionId, subscriptionId } from "./settings";

export class LighthouseStack extends TerraformStack {
  constructor(scope: Construct, id: string) {
    super(scope, id);
    const customer = new AzurermProvider(this, "customer", { alias: "customer", subscriptionId, features: [{}] });

    const assignment = new LighthouseAssignment(this, "assignment", {
      provider: customer,
      scope: `/subscriptions/${subscriptionId}`,
      lighthouseDefinitionId: definitionId,
    });

    new ProviderMove(this, "dissolve", {
      module: "module.lighthouse",
      providers: [customer],
      resources: { "azurerm_lighthouse_assignment.this": assignment },
      remaining: "forget", // whatever else the module held is left in Azure, not destroyed
    });
  }
}
