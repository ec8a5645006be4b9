import { RandomProvider } from "@cdktf/provider-random/lib/provider";
import { TerraformProvider, TerraformResource, type TerraformStack } from "cdktf";

// No bindings are prebuilt for proxmox. These two stand for what `cdktf get` would generate.
class ProxmoxProvider extends TerraformProvider {}

export function virtualMachine(stack: TerraformStack, id: string, attributes: object): TerraformResource {
  const vm = new TerraformResource(stack, id, { terraformResourceType: "proxmox_vm_qemu" });
  for (const [name, value] of Object.entries(attributes)) vm.addOverride(name, value);
  return vm;
}

export function addProviders(stack: TerraformStack, proxmoxVersion: string): void {
  new ProxmoxProvider(stack, "proxmox", {
    terraformResourceType: "proxmox",
    terraformProviderSource: "telmate/proxmox",
    terraformGeneratorMetadata: { providerName: "proxmox", providerVersionConstraint: proxmoxVersion },
  });
  // Built on the same plugin SDK as proxmox, so it refuses 0 and 1 in the same way.
  new RandomProvider(stack, "random");
  stack.addOverride("terraform.required_providers.random.version", "3.1.0");
}
