import * as path from "node:path";
import { AzurermProvider } from "@cdktf/provider-azurerm/lib/provider";
import { TerraformAsset, TerraformHclModule, TerraformStack } from "cdktf";
import { ProviderMove } from "cdktf-migrate";
import { Construct } from "constructs";
import { definitionId, subscriptionId } from "./settings";

export class LighthouseStack extends TerraformStack {
  constructor(scope: Construct, id: string) {
    super(scope, id);
    const customer = new AzurermProvider(this, "customer", { alias: "customer", subscriptionId, features: [{}] });

    const source = new TerraformAsset(this, "source", { path: path.join(__dirname, "modules/without-provider") });
    const lighthouse = new TerraformHclModule(this, "lighthouse", {
      source: `./${source.path}`,
      skipAssetCreationFromLocalModules: true,
      variables: { subscription_id: subscriptionId, definition_id: definitionId },
    });

    new ProviderMove(this, "provider-to-root", { module: lighthouse, providers: [customer] });
  }
}
