/** A provider configuration as state records it: `module.m.provider["registry.terraform.io/hashicorp/random"].east`. */
export interface ProviderAddress {
  /** Such as `module.m`; absent in the root module. */
  readonly module?: string;
  /** Such as `registry.terraform.io/hashicorp/random`. */
  readonly source: string;
  /** With its key, where OpenTofu repeats a provider. */
  readonly alias?: string;
}

const PROVIDER_ADDRESS = /^(?:(module\..+?)\.)?provider\["([^"]+)"\](?:\.(.+))?$/s;

export function tryParseProviderAddress(text: string): ProviderAddress | undefined {
  const [, module, source, alias] = PROVIDER_ADDRESS.exec(text) ?? [];
  return source === undefined ? undefined : { module, source, alias };
}

export function formatProviderAddress({ module, source, alias }: ProviderAddress): string {
  return [module, `provider["${source}"]`, alias].filter(Boolean).join(".");
}
