// Resources, providers and modules for either framework; the prebuilt bindings serve cdktf alone.
import type {
  TerraformHclModule,
  TerraformHclModuleConfig,
  TerraformMetaArguments,
  TerraformProvider,
  TerraformResource,
} from "cdktf";
import type { Construct } from "constructs";
import { libOf } from "./frameworks";

type Attributes = Record<string, unknown>;

export function resource(
  scope: Construct,
  id: string,
  type: string,
  attributes: Attributes = {},
  config: TerraformMetaArguments = {},
): TerraformResource {
  const made = new (libOf(scope).TerraformResource)(scope, id, { terraformResourceType: type, ...config });
  return Object.assign(made, {
    synthesizeAttributes: () => attributes,
    synthesizeHclAttributes: () => hclAttributes(attributes),
  });
}

/** A `terraform_data` that is replaced when `value` changes. */
export function data(
  scope: Construct,
  id: string,
  value: unknown = "v",
  config?: TerraformMetaArguments,
): TerraformResource {
  return resource(scope, id, "terraform_data", { triggers_replace: value }, config);
}

export function pet(scope: Construct, id: string, config?: TerraformMetaArguments): TerraformResource {
  return resource(scope, id, "random_pet", {}, config);
}

export function provider(
  scope: Construct,
  type: "random" | "null",
  alias?: string,
  source = `hashicorp/${type}`,
): TerraformProvider {
  class Provider extends libOf(scope).TerraformProvider {
    override get alias() {
      return alias;
    }
    protected override synthesizeAttributes() {
      return { alias };
    }
    protected override synthesizeHclAttributes() {
      return hclAttributes({ alias });
    }
  }
  return new Provider(scope, ["provider", type, alias].filter(Boolean).join("-"), {
    terraformResourceType: type,
    terraformProviderSource: source,
    terraformGeneratorMetadata: { providerName: type },
  });
}

export function localModule(
  scope: Construct,
  id: string,
  source: string,
  config: Partial<TerraformHclModuleConfig> = {},
): TerraformHclModule {
  return new (libOf(scope).TerraformHclModule)(scope, id, { source, ...config });
}

/** The form in which generated bindings hand attributes to the HCL renderer. */
function hclAttributes(attributes: Attributes): Attributes {
  const present = Object.entries(attributes).filter(([, value]) => value !== undefined);
  return Object.fromEntries(present.map(([name, value]) => [name, { value, isBlock: false, ...hclType(value) }]));
}

function hclType(value: unknown): { type: string; storageClassType: string } {
  if (Array.isArray(value)) return { type: "list", storageClassType: "stringList" };
  if (typeof value === "object") return { type: "map", storageClassType: "stringMap" };
  return { type: "simple", storageClassType: typeof value };
}
