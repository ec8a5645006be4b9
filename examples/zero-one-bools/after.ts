import { StringResource } from "@cdktf/provider-random/lib/string-resource";
import { TerraformStack } from "cdktf";
import { Construct } from "constructs";
import { addProviders, virtualMachine } from "./providers";

export class VmStack extends TerraformStack {
  constructor(scope: Construct, id: string) {
    super(scope, id);
    addProviders(this, "2.9.13");

    const suffix = new StringResource(this, "suffix", { length: 6, special: false });
    virtualMachine(this, "db", {
      name: `db-${suffix.result}`,
      target_node: "pve",
      // Now backup is a bool. State still holds 1 and 0, until `cdktf-migrate doctor --fix`.
      disk: [
        { type: "scsi", storage: "ssd", size: "20G", backup: true },
        { type: "scsi", storage: "ssd", size: "200G", backup: false },
      ],
    });
  }
}
