import { type Address, selectorsOf } from "../../model/address";
import { type Certainty, Configuration } from "../../model/configuration";
import type { Wiring } from "../../terraform";

/** A configuration whose computed keys and unreadable modules a plan has filled in, for one state. */
export class PlannedConfiguration extends Configuration {
  private readonly instances = new Set<string>();
  private readonly selectors = new Set<string>();

  public constructor(
    { files, location, loadModule }: Configuration,
    planned: readonly Address[],
    private readonly wiring: Wiring,
  ) {
    super(files, location, loadModule);
    for (const address of planned) {
      for (const { text } of address.steps) this.instances.add(text);
      for (const text of selectorsOf(address)) this.selectors.add(text);
    }
  }

  public override declaresInstance(address: Address): Certainty {
    return orElse(super.declaresInstance(address), () => this.instances.has(address.text));
  }

  public override declaresWhole(address: Address): Certainty {
    const { parent } = address;
    return orElse(
      super.declaresWhole(address),
      () =>
        this.selectors.has(address.withKey(undefined).text) ||
        (this.wiring.declares(address) && (!parent || this.declaresInstance(parent) === "yes")),
    );
  }

  public override declaresBlock(address: Address): Certainty {
    return orElse(super.declaresBlock(address), () => this.wiring.declares(address));
  }
}

function orElse(certainty: Certainty, isPlanned: () => boolean): Certainty {
  return certainty !== "unknown" ? certainty : isPlanned() ? "yes" : "no";
}
