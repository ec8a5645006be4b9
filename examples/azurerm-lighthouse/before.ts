import * as path from "node:path";
import { TerraformAsset, TerraformHclModule, TerraformStack } from "cdktf";
import { Construct } from "constructs";
import { definitionId, subscriptionId } from "./settings";

export class LighthouseStack extends TerraformStack {
  constructor(scope: Construct, id: string) {
    super(scope, id);

    const source = new TerraformAsset(this, "source", { path: path.join(__dirname, "modules/with-provider") });
    new TerraformHclModule(this, "lighthouse", {
      source: `./${source.path}`,
      skipAssetCreationFromLocalModules: true,
      variables: { subscription_id: subscriptionId, definition_id: definitionId },
    });
  }
}
