import { type ProviderSchemas, type State, type Terraform, tryParseProviderAddress } from "../../terraform";

/** The stacks of an app mostly have the same providers, and a large one takes seconds to tell its schemas. */
export class SharedSchemas {
  private readonly byVersions = new Map<string, Promise<ProviderSchemas | undefined>>();

  /** Takes the answer for another stack with the same versions, if it has all the providers that this one needs. */
  public async of(terraform: Terraform, state: () => Promise<State>): Promise<ProviderSchemas> {
    const versions = await terraform.tryReadProviderVersions();
    if (!versions) return terraform.providerSchemas();
    const key = JSON.stringify([...versions]);
    if (this.byVersions.has(key)) {
      // The lock file lacks the built-in provider, and those that only this workspace's state names.
      const needed = sourcesIn(await state()).union(versions);
      const shared = await this.byVersions.get(key);
      if (shared && needed.isSubsetOf(shared)) return shared;
    }
    const own = terraform.providerSchemas();
    this.byVersions.set(
      key,
      own.catch(() => undefined),
    );
    return own;
  }
}

function sourcesIn({ file }: State): Set<string> {
  const providers = new Set(
    file.resources.flatMap(({ provider, instances }) => provider ?? instances.map((each) => each.provider ?? "")),
  );
  return new Set(providers.values().map((provider) => tryParseProviderAddress(provider)?.source ?? provider));
}
