import { Construct } from "constructs";
import { isIdentifier, MODULE } from "../model/address";
import { isObject } from "../model/json";
import { type Disposal, isOldPath, type Passthrough } from "./declarations";
import { isModule, isProvider } from "./framework";
import { PropsReader } from "./props-reader";
import type { AliasedProvider, InModule, Module, Provider, Resource } from "./types";

export interface ProviderMoveProps {
  /**
   * The module that held the provider block: its call, or its address if the call is gone or nested.
   * @default - `fromPath` is given
   */
  readonly module?: Module | string | InModule;
  /**
   * The old construct path of a call that is gone, relative to the scope.
   * @default - `module` is given
   */
  readonly fromPath?: string;
  /**
   * The root providers that take over. Use `moduleAlias` where the module's block had an alias.
   * @default - none, which is enough when every resource moves to the root
   */
  readonly providers?: readonly (Provider | AliasedProvider)[];
  /**
   * The resources that leave the module, by their address inside it.
   * @default - none leaves
   */
  readonly resources?: Readonly<Record<string, Resource | Module | InModule | "forget" | "destroy">>;
  /**
   * What becomes of objects that are neither declared nor listed in `resources`.
   * @default - required with `providers` if the call is gone or resources leave
   */
  readonly remaining?: "forget" | "destroy";
}

/** Says that a provider block left a child module for the root, and what becomes of the module's resources. */
export class ProviderMove extends Construct {
  public constructor(scope: Construct, id: string, props: ProviderMoveProps) {
    super(scope, id);
    const reader: PropsReader = new PropsReader(this, props, [
      "module",
      "fromPath",
      "providers",
      "resources",
      "remaining",
    ]);
    const { fromPath } = props;
    const module = reader.source("module", props.module, {
      fromPath,
      type: fromPath === undefined ? undefined : MODULE,
    });
    if (!isOldPath(module) && (!(module.address?.isModule ?? isModule(module.element)) || module.address?.hasKeys)) {
      reader.fail(
        "module is not a module call.",
        'Pass the call, or an address with no keys such as "module.network".',
      );
    }
    const { remaining, providers: given = [], resources: leaving = {} } = props;
    if (remaining !== undefined && !isDisposal(remaining))
      reader.fail("remaining has an unknown value.", 'Write "forget" or "destroy".');
    if (!Array.isArray(given)) reader.fail("providers is not a list.", "Write providers: [provider].");
    if (!isObject(leaving)) reader.fail("resources is not a record.", 'Write resources: { "TYPE.NAME": resource }.');

    const providers = given.map((provider) => readPassthrough(reader, provider));
    const resources = Object.entries(leaving).map(([address, to]) => {
      const prop = `resources[${JSON.stringify(address)}]`;
      return [reader.address(prop, address), isDisposal(to) ? to : reader.reference(prop, to)] as const;
    });
    if (providers.length === 0 && (remaining || resources.length === 0 || resources.some(([, to]) => isDisposal(to)))) {
      reader.fail(
        "Without providers it can only move resources: Terraform needs the old provider configuration even to forget one.",
        "Add providers: [ROOT_PROVIDER], or list only resources that move and leave remaining out.",
      );
    }
    reader.declare({ kind: "provider", origin: reader.origin, module, providers, resources, remaining });
  }
}

function isDisposal(value: unknown): value is Disposal {
  return value === "forget" || value === "destroy";
}

function readPassthrough(reader: PropsReader, entry: unknown): Passthrough {
  const aliased = isObject(entry) && !Construct.isConstruct(entry) ? entry : undefined;
  const provider = reader.constructInStack("An item of providers", aliased ? aliased.provider : entry);
  if (!isProvider(provider)) reader.fail(`${provider.node.path} is not a provider.`, "Pass a TerraformProvider.");
  if (!aliased) return { provider, innerName: provider.terraformResourceType };
  if (typeof aliased.moduleAlias !== "string" || !isIdentifier(aliased.moduleAlias)) {
    reader.fail(
      "moduleAlias is not a name.",
      "Give the alias that the module's provider block had, or pass the provider alone.",
    );
  }
  return { provider, innerName: `${provider.terraformResourceType}.${aliased.moduleAlias}` };
}
