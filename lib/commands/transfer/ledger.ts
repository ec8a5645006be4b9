import { Address } from "../../model/address";
import { groupBy } from "../../model/collections";
import type { JsonObject } from "../../model/json";
import { getTransferId, isMarker, MARKER_VALUE } from "../../model/transfers";
import {
  formatVersion,
  getMarkerAlias,
  getVersionMarker,
  tryReadVersion,
  type Version,
} from "../../model/version-marker";
import { BUILT_IN_PROVIDER } from "../../repair/provider-sources";
import { formatProviderAddress, type StateFile, type StateInstance, type StateResource } from "../../terraform";

/** One object of a state, current or deposed, with all that the state says about it. */
export interface Held {
  readonly address: Address;
  /** The entry that it was read from. */
  readonly resource: StateResource;
  readonly instance: StateInstance;
  /** The stack that had it, if it has changed places in this run. */
  readonly cameFrom?: string;
  /** The provider configuration that its resource is to name from now on. */
  readonly provider?: string;
}

export type StateContents = Pick<StateFile, "resources" | "outputs">;

/** A state taken apart into objects and markers. No edit reaches what an earlier `contents` returned. */
export class Ledger {
  public objects: Held[] = [];
  public outputs: JsonObject;
  public version?: Version;
  /** Whether code without a transfer is to be rejected by that transfer's own marker, for lack of a version marker. */
  public bindsTransferMarkers = false;
  public readonly wasEmpty: boolean;
  private readonly storedVersionMarker?: Held;
  /** Those of transfers, by address. */
  public readonly markers = new Map<string, Held>();
  private readonly dataSources: StateResource[];

  public constructor({ resources, outputs }: StateContents) {
    this.outputs = outputs;
    this.wasEmpty = resources.length === 0;
    this.dataSources = resources.filter(({ mode }) => mode !== "managed");
    for (const resource of resources.filter(({ mode }) => mode === "managed")) {
      const parent = resource.module ? Address.parse(resource.module) : undefined;
      for (const instance of resource.instances) {
        const address = new Address(resource.type, resource.name, instance.index_key ?? undefined, parent);
        const version = tryReadVersion(address);
        if (version) [this.version, this.storedVersionMarker] = [version, { address, resource, instance }];
        else if (isMarker(address)) this.markers.set(address.text, { address, resource, instance });
        else this.objects.push({ address, resource, instance });
      }
    }
  }

  /** What a marker notes of the objects that went by, if the state has it. */
  public tryReadReceipt(marker: Address): string | undefined {
    const held = this.markers.get(marker.text);
    return held && String(held.instance.attributes?.id);
  }

  public mark(address: Address, receipt: string): void {
    const alias = this.bindsTransferMarkers ? getMarkerAlias(getTransferId(address)) : undefined;
    this.markers.set(address.text, createMarker(address, receipt, alias, { value: MARKER_VALUE, type: "string" }));
  }

  /** Lets any code delete the marker. */
  public unbind(address: Address): void {
    const marker = this.markers.get(address.text);
    if (marker)
      this.markers.set(address.text, { ...marker, provider: formatProviderAddress({ source: BUILT_IN_PROVIDER }) });
  }

  public contents(): StateContents {
    const [stored, created] = [this.storedVersionMarker, this.version && createVersionMarker(this.version)];
    const versionMarker = created?.address.text === stored?.address.text ? stored : created;
    const blocks = groupBy(
      [...this.objects, ...this.markers.values(), ...(versionMarker ? [versionMarker] : [])],
      ({ address }) => address.withKey(undefined).text,
    );
    return { resources: [...this.dataSources, ...[...blocks.values()].map(toResource)], outputs: this.outputs };
  }
}

function createVersionMarker(version: Version): Held {
  const text = formatVersion(version);
  return createMarker(getVersionMarker(version), text, getMarkerAlias(text), null);
}

function createMarker(address: Address, id: string, alias: string | undefined, trigger: JsonObject | null): Held {
  const attributes = { id, input: null, output: null, triggers_replace: trigger };
  const provider = formatProviderAddress({ source: BUILT_IN_PROVIDER, alias });
  return {
    address,
    resource: { mode: "managed", type: address.type, name: address.name, provider, instances: [] },
    instance: { schema_version: 0, attributes, sensitive_attributes: [] },
  };
}

function toResource(members: readonly [Held, ...Held[]]): StateResource {
  const { address, resource, provider } = members.find((held) => held.provider) ?? members[0];
  return {
    ...resource,
    module: address.parent?.text,
    name: address.name,
    provider: provider ?? resource.provider,
    instances: members.map(({ address: { key }, instance }) => ({
      ...instance,
      index_key: key,
      // OpenTofu refuses a provider on both levels.
      ...(provider !== undefined && { provider: undefined }),
    })),
  };
}
