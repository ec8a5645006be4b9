import { providerBlocks } from "../../matching/values/providers";
import { Address } from "../../model/address";
import type { Configuration } from "../../model/configuration";
import { forEachLabel, objectsIn } from "../../model/json";
import { isMarker } from "../../model/transfers";
import { tryReadVersion } from "../../model/version-marker";
import {
  formatProviderAddress,
  hasKind,
  type Plan,
  State,
  type StateResource,
  type TerraformError,
  tryParseProviderAddress,
} from "../../terraform";
import { CommandError } from "../errors";
import type { Root } from "../roots";

// What was last applied is closer to the code than what has drifted since, and reading it takes no API call.
const NO_REFRESH = { refresh: false } as const;

/** `state` is given if Terraform cannot plan it as it is, for lack of a provider configuration. */
export async function planRoot(
  { terraform }: Root,
  configuration: Configuration,
): Promise<{ plan: Plan; state?: State }> {
  try {
    return { plan: await terraform.plan(NO_REFRESH) };
  } catch (error) {
    if (!hasKind(error, "provider-configuration-missing")) throw error;
    const state = await terraform.pullState();
    return { plan: await terraform.rehearse(rebind(state, error, configuration), NO_REFRESH), state };
  }
}

/** A copy of the state in which objects whose provider configuration is gone have one of the root module's. */
function rebind(state: State, { problems }: TerraformError, configuration: Configuration): State {
  const blockOf = (text: string): string | undefined => Address.tryParse(text)?.withoutKeys().text;
  const orphans = new Set(problems.flatMap(({ address = "" }) => blockOf(address) ?? []));
  const isOrphan = ({ mode, module, type, name }: StateResource): boolean =>
    mode === "managed" && orphans.has(blockOf([module, type, name].filter(Boolean).join(".")) ?? "");
  const file = state.exactCopy();
  // The error names a rejected version marker by the address that it moves to.
  file.resources = file.resources.filter(({ type, name }) => !tryReadVersion(new Address(type, name)));
  const missing = new Set(file.resources.filter(isOrphan).map(({ provider }) => provider));
  for (const resource of file.resources) {
    const source = missing.has(resource.provider) && tryParseProviderAddress(resource.provider ?? "")?.source;
    if (source) resource.provider = formatProviderAddress({ source, alias: anyAlias(source, configuration) });
  }
  return State.from(file);
}

/** Nothing where the default configuration is declared, or none is. */
function anyAlias(source: string, configuration: Configuration): string | undefined {
  let localName = source.split("/").at(-1) ?? "";
  for (const settings of configuration.files.flatMap((file) => objectsIn(file.terraform))) {
    forEachLabel(settings.required_providers, (name, requirement) => {
      if (`/${source}`.endsWith(`/${String(objectsIn(requirement)[0]?.source).toLowerCase()}`)) localName = name;
    });
  }
  const aliases = providerBlocks(configuration)
    .filter(({ name }) => name === localName)
    .map(({ alias }) => alias);
  return aliases.includes(undefined) ? undefined : aliases[0];
}

/** A value is unique only among all objects, and a target exists only in today's code. */
export function requireWholeAndCurrent(plan: Plan, name: string, configuration: Configuration): void {
  const refuse = (reason: string): never => {
    throw new CommandError(`${name} ${reason}`);
  };
  if (plan.errored) refuse("is of a plan that failed, so it lacks objects. Leave out --plan, or correct the error.");
  if (plan.incomplete) refuse("leaves objects out, through -target or deferred changes. Make a plan of everything.");
  for (const { address, action, deposed } of plan.changes) {
    const isLeaving = action === "delete" || action === "forget";
    if (
      deposed !== undefined ||
      isMarker(address) ||
      configuration.declaresInstance(address) !== (isLeaving ? "yes" : "no")
    )
      continue;
    refuse(
      `${isLeaving ? "gives up" : "has"} ${address.text}, which the code ${isLeaving ? "declares" : "does not declare"}. ` +
        "It is a plan of other code, of another stack, or of a destroy. Make a new one.",
    );
  }
}
