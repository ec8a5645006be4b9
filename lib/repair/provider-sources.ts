const TERRAFORM_REGISTRY = "registry.terraform.io";
const OPENTOFU_REGISTRY = "registry.opentofu.org";
const PUBLIC_REGISTRY = /^registry\.(?:terraform\.io|opentofu\.org)\//;

export const BUILT_IN_PROVIDER = "terraform.io/builtin/terraform";

/** Whether the text is `NAMESPACE/NAME` or `HOST/NAMESPACE/NAME`. Terraform 0.12 left `-` as a namespace. */
export function isSource(text: string): boolean {
  return /^(?:[\w.:-]+\/)?[\w-]+\/[\w-]+$/.test(text);
}

/** The source with its host, as state and schemas have it. */
export function qualifySource(source: string, openTofu: boolean): string {
  const registry = openTofu ? OPENTOFU_REGISTRY : TERRAFORM_REGISTRY;
  return (source.split("/").length === 2 ? `${registry}/${source}` : source).toLowerCase();
}

/** Whether a source is the one that a user wrote. Without a host, that means either public registry. */
export function isNamedBy(source: string, written: string): boolean {
  return [source, source.replace(PUBLIC_REGISTRY, "")].includes(written.toLowerCase());
}

/** OpenTofu reads Terraform's registry in state as its own, unless the configuration asks for Terraform's. */
export function sourceInEffect(source: string, required: ReadonlySet<string>, openTofu: boolean): string {
  const migrated = openTofu && !required.has(source) && source.startsWith(`${TERRAFORM_REGISTRY}/`);
  return migrated ? OPENTOFU_REGISTRY + source.slice(TERRAFORM_REGISTRY.length) : source;
}

export function nameOfSource(source: string): string {
  return source.slice(source.lastIndexOf("/") + 1);
}
