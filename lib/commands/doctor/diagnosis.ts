import { LocalModules } from "../../constructs/local-modules";
import { readRepairs } from "../../constructs/repair-file";
import type { Address } from "../../model/address";
import type { Configuration } from "../../model/configuration";
import { type Fate, predictFates } from "../../model/fates";
import { isMarker } from "../../model/transfers";
import { type Examination, examine } from "../../repair/examine";
import type { ObjectUsage } from "../../repair/treatment";
import type { ProviderSchemas, State } from "../../terraform";
import type { Root } from "../roots";
import { findMissingBlocks, requiredSources } from "./provider-blocks";
import { checkReplacements, type Replacement, replacementsIn } from "./replacements";

export interface Diagnosis extends Examination {
  readonly root: Root;
  /** Where the pending moves take an object of the state. */
  readonly destinationOf: (address: string) => Address | undefined;
  /** Those that the stack's code declares. */
  readonly markers: () => Address[];
}

export async function diagnose(
  root: Root,
  state: State,
  schemas: ProviderSchemas,
  requested: readonly Replacement[],
  findOnly: boolean,
): Promise<Diagnosis> {
  const { name: stack, terraform } = root;
  const { openTofu } = terraform;
  const own = root.stack?.configuration ?? root.model().configuration;
  const replacements = replacementsIn(state.file.resources, requested, openTofu);
  const required = await requiredSources(terraform, own, state.file.resources, [...replacements.values()]);
  checkReplacements(stack, replacements, required);

  // As Terraform reads it, with this package's blocks and stub modules. Few states need it.
  const modules = new LocalModules(openTofu ? "tofu" : "terraform");
  const configuration = (): Configuration => (root.stack && modules.load(root.stack.directory)) ?? own;
  let fates: Map<string, Fate> | undefined;
  const fateOf = (address: string): Fate | undefined =>
    (fates ??= fatesIn(state, configuration(), terraform.workspace)).get(address);
  const destinationOf = (address: string): Address | undefined => fateOf(address)?.to;
  const getUsage = (address: string): ObjectUsage => {
    const fate = fateOf(address);
    const body = fate && own.tryFindBlock(fate.to)?.body;
    return {
      isForgotten: fate?.action === "forgotten",
      mayBeConfigured: (name) => !body || body[name] != null || body.dynamic !== undefined,
    };
  };

  const repairs = root.stack && readRepairs(root.stack.directory);
  const byResource = repairs?.some(({ resource }) => resource !== undefined);
  const input = {
    stack,
    schemas,
    required,
    replacements,
    repairs,
    openTofu,
    findOnly,
    getUsage,
    ...(byResource && { destinationOf }),
  };
  let examination = examine({ ...input, state: state.file });
  // Exact numbers take longer to read, and only defects and declarations depend on them.
  if ((examination.defects.length > 0 || repairs?.length) && state.mayBeRounded) {
    examination = examine({ ...input, state: state.exactCopy() });
  }
  const missing = findMissingBlocks(stack, examination.resources, configuration, fateOf);
  const markers = (): Address[] => [...configuration().blocks.values()].map(({ address }) => address).filter(isMarker);
  return { ...examination, defects: [...examination.defects, ...missing], root, destinationOf, markers };
}

function fatesIn(state: State, configuration: Configuration, workspace: string): Map<string, Fate> {
  const { fates } = predictFates({
    objects: state.objects(),
    configuration,
    statements: configuration.statements,
    workspace,
  });
  return new Map(fates.map((fate) => [fate.from.text, fate]));
}
