import type { Address } from "../../model/address";
import { groupBy } from "../../model/collections";
import { GENERATED_FOLDER } from "../generated-files";
import type { Draft } from "./draft";
import { providerConflict } from "./passthroughs";
import type { ProviderHolder } from "./provider-moves";
import { localNameOf, providerSource, rootNameOf } from "./provider-names";

export const STUB_FOLDER = `./${GENERATED_FOLDER}/stubs`;

/** An empty module. It exists so that Terraform finds provider configurations at the addresses that state names. */
interface Stub {
  /** Each configuration's name in the stub, and its name in the caller. */
  readonly providers: Map<string, string>;
  readonly children: Map<string, Stub>;
}

const emptyStub = (): Stub => ({ providers: new Map(), children: new Map() });

/** A `closed` stub has no instance, so that the old one may move. */
export function addStub(draft: Draft, call: Address, holders: readonly ProviderHolder[], closed: boolean): void {
  const outermost = emptyStub();
  for (const { module, declaration } of holders) {
    for (const { provider, innerName } of declaration.providers) {
      // An entry reaches one level, so each stub on the way hands the configuration on.
      const inTransit = `${provider.terraformResourceType}.root_${provider.alias ?? "default"}`;
      let [stub, outerName] = [outermost, rootNameOf(provider)];
      for (const { name } of module.steps.slice(1)) {
        stub.providers.set(inTransit, outerName);
        [stub, outerName] = [stub.children.getOrInsertComputed(name, emptyStub), inTransit];
      }
      const passed = stub.providers.getOrInsertComputed(innerName, () => outerName);
      if (passed !== outerName) draft.report(providerConflict(declaration.origin, module, innerName, passed));
    }
  }
  const source = `${STUB_FOLDER}/${call.name}`;
  draft.stubs.set(call.name, {
    source,
    ...(closed ? { count: 0 } : {}),
    providers: Object.fromEntries(outermost.providers),
  });
  addFiles(draft, source, outermost);
}

function addFiles(draft: Draft, directory: string, { providers, children }: Stub): void {
  const required = [...groupBy(providers.keys(), localNameOf)].map(([localName, names]): [string, object] => {
    const aliases = names.filter((name) => name !== localName);
    const source = providerSource(draft.configuration, localName);
    return [localName, aliases.length > 0 ? { source, configuration_aliases: aliases } : { source }];
  });
  const calls = [...children].map(([name, child]): [string, object] => {
    addFiles(draft, `${directory}/${name}`, child);
    return [name, { source: `./${name}`, providers: Object.fromEntries(child.providers) }];
  });
  draft.files.set(`${directory}/main.tf.json`, {
    json: {
      terraform: { required_providers: Object.fromEntries(required) },
      ...(calls.length > 0 ? { module: Object.fromEntries(calls) } : {}),
    },
  });
}
