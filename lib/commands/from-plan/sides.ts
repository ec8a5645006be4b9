import type { Entry } from "../../history/snapshot";
import type { Subject } from "../../matching/subject";
import { Address } from "../../model/address";
import type { Configuration } from "../../model/configuration";
import { MoveRoutes } from "../../model/move-graph";
import { isMarker } from "../../model/transfers";
import type { Move } from "../../model/statements";
import type { LocalReader, Plan, ResourceChange, WiredBlock, Wiring } from "../../terraform";
import { withoutImplied } from "./dependencies";
import { PlanFingerprinter, type PlannedValues } from "./fingerprints";
import type { IgnoredAttributes } from "./ignored";

/** The objects and module instances of a plan, as the matcher takes them. */
export interface Sides {
  /** What the state holds, where the moves so far leave it. An entry's id is its address in the state. */
  readonly deployed: readonly Entry[];
  /** What the code declares, by address. */
  readonly declared: ReadonlyMap<string, Subject>;
}

export interface SidesInput {
  readonly plan: Plan;
  readonly wiring: Wiring;
  readonly configuration: Configuration;
  /** Those of generated migrations. The plan lacks any whose target has been renamed again. */
  readonly recordedMoves: readonly Move[];
  readonly ignored: IgnoredAttributes;
}

export function readSides({ plan, wiring, configuration, recordedMoves, ignored }: SidesInput): Sides {
  const changes = plan.changes.filter(
    ({ address, deposed, action }) => deposed === undefined && action !== "forget" && !isMarker(address),
  );
  const blocks = new Map<string, WiredBlock | undefined>();
  const planned = changes
    .filter(({ action }) => action !== "delete")
    .map((change): PlannedValues & { address: Address; block?: WiredBlock } => {
      const { address, action } = change;
      const { after: values = {}, afterUnknown: unknown } = change.values();
      const block = blocks.getOrInsertComputed(blockOf(address), () => wiring.tryFindBlock(address));
      const sets = (attribute: string): boolean => block?.sets(attribute) ?? true;
      return { address, block, type: address.type, values, unknown, isNew: action === "create", sets };
    });
  const fingerprinter = new PlanFingerprinter(planned, ignored.pathsIn);

  const changing = new Set(changes.flatMap(({ address, action }) => (action === "no-op" ? [] : blockOf(address))));
  const reads = withoutImplied(new Map([...blocks].map(([name, block]) => [name, block?.reads ?? []])));
  const declared = new Map<string, Subject>();
  for (const object of planned) {
    const { address } = object;
    const unknown = object.block?.unknownArguments(object.unknown) ?? [];
    const isTraced = unknown.every((sources) => sources.some((source) => changing.has(source)));
    declared.set(address.text, {
      address,
      fingerprint: fingerprinter.fingerprint(object, unknown.length > 0),
      references: reads.get(blockOf(address)) ?? [],
      unknownInput: unknown.length === 0 ? undefined : isTraced ? "traced" : "untraced",
    });
  }

  const existing = locate(
    changes.filter(({ action }) => action !== "create"),
    recordedMoves,
  );
  const recordedReads = readRecordedDependencies(existing, wiring);
  const deployed = existing.map(({ change, address, id }): Entry => {
    // A move that is on record is not second-guessed.
    const target = id.text === address.text ? undefined : declared.get(address.text);
    const fingerprint =
      target?.fingerprint ?? fingerprinter.fingerprint({ type: address.type, values: change.values().before ?? {} });
    return { address, id: id.text, fingerprint, references: recordedReads.get(blockOf(address)) ?? [] };
  });

  const oldModules = modulesAround(deployed);
  // A call can outlive all of its objects.
  const emptied = oldModules.filter(({ address }) => configuration.declaresInstance(address) === "yes");
  for (const module of [...modulesAround(planned), ...emptied]) declared.set(module.address.text, module);
  return { deployed: [...deployed, ...oldModules], declared };
}

interface Located {
  readonly change: ResourceChange;
  readonly id: Address;
  readonly address: Address;
}

function locate(changes: readonly ResourceChange[], recordedMoves: readonly Move[]): Located[] {
  const routes = new MoveRoutes(recordedMoves);
  const taken = new Set(changes.map(({ address }) => address.text));
  return changes.map((change) => {
    const end = change.action === "delete" ? routes.destination(change.address, false) : change.address;
    const address = taken.has(end.text) ? change.address : end;
    taken.add(address.text);
    return { change, address, id: change.previousAddress ?? change.address };
  });
}

function readRecordedDependencies(objects: readonly Located[], wiring: Wiring): Map<string, readonly string[]> {
  // The state goes on naming a resource as it was called at the last apply.
  const names = new Map(objects.map(({ id, address }) => [blockOf(id), blockOf(address)]));
  const graph = new Map<string, readonly string[]>();
  for (const { change, address } of objects) {
    graph.getOrInsertComputed(blockOf(address), () => [
      ...new Set(wiring.recordedDependencies(change.address).map((name) => names.get(name) ?? name)),
    ]);
  }
  return withoutImplied(graph);
}

function modulesAround(objects: readonly { readonly address: Address }[]): Entry[] {
  const modules = new Map(
    objects.flatMap(({ address }) => address.parent?.steps ?? []).map((step) => [step.text, step]),
  );
  return [...modules].map(([id, address]) => ({ address, id, fingerprint: {}, references: [] }));
}

function blockOf(address: Address): string {
  return address.withoutKeys().text;
}

/** Takes every dotted name for a reference. One that names nothing is dropped later. */
export function localReader(root: Configuration): LocalReader {
  return (call, name) => {
    const module = call === "" ? root : root.tryFindBlock(Address.parse(call))?.module;
    const text = JSON.stringify(module?.lookup(`local.${name}`) ?? "").replace(/\\[nrt]/g, " ");
    return text.match(/(?<![\w.-])[A-Za-z_][\w-]*(?:\.[\w-]+)+/g) ?? [];
  };
}
