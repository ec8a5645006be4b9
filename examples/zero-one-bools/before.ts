import { StringResource } from "@cdktf/provider-random/lib/string-resource";
import { TerraformStack } from "cdktf";
import { Construct } from "constructs";
import { addProviders, virtualMachine } from "./providers";

export class VmStack extends TerraformStack {
  constructor(scope: Construct, id: string) {
    super(scope, id);
    addProviders(this, "2.9.11");

    const suffix = new StringResource(this, "suffix", { length: 6, special: false });
    virtualMachine(this, "db", {
      name: `db-${suffix.result}`,
      target_node: "pve",
      // In this release, backup is a number.
      disk: [
        { type: "scsi", storage: "ssd", size: "20G", backup: 1 },
        { type: "scsi", storage: "ssd", size: "200G", backup: 0 },
      ],
    });
  }
}
