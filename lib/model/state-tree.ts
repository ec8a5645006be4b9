import { Address, type InstanceKey, MODULE } from "./address";
import { movesWhole } from "./move-graph";
import type { Move } from "./statements";

type Keyed<T> = Map<InstanceKey | undefined, T>;

class ModuleState<T> {
  /** By {@link Address.block}. A resource without instances is not listed. */
  public readonly resources = new Map<string, Keyed<T>>();
  /** By the call's name. */
  public readonly calls = new Map<string, Keyed<ModuleState<T>>>();

  public child(name: string, key: InstanceKey | undefined): ModuleState<T> {
    const instances = this.calls.getOrInsertComputed(name, () => new Map());
    return instances.getOrInsertComputed(key, () => new ModuleState());
  }
}

/** Objects by address, which move as they do in Terraform: never onto an address that is taken. */
export class StateTree<T> {
  private readonly root = new ModuleState<T>();

  public add({ parent, block, key }: Address, object: T): void {
    this.module(parent)
      .resources.getOrInsertComputed(block, () => new Map())
      .set(key, object);
  }

  /** Carries out as much of a move as is possible, and tells `visit` of each object that it selects. */
  public move(move: Pick<Move, "from" | "to">, visit: (object: T, moved: boolean) => void): void {
    const { from, to } = move;
    const [source, target] = [this.module(from.parent), this.module(to.parent)];
    const whole = movesWhole(move);
    if (from.isModule) {
      for (const key of whole ? [...(source.calls.get(from.name)?.keys() ?? [])] : [from.key]) {
        moveModule(source.child(from.name, key), target.child(to.name, whole ? key : to.key), visit);
      }
      return;
    }
    const instances = source.resources.get(from.block);
    if (!instances) return;
    const occupants = target.resources.get(to.block);
    const free = whole ? !occupants : !occupants?.has(to.key);
    for (const key of whole ? [...instances.keys()] : [from.key]) {
      const object = instances.get(key);
      if (object === undefined) continue;
      visit(object, free);
      if (!free) continue;
      instances.delete(key);
      target.resources.getOrInsertComputed(to.block, () => new Map()).set(whole ? key : to.key, object);
    }
    if (instances.size === 0) source.resources.delete(from.block);
  }

  public forEach(visit: (object: T, address: Address) => void, state = this.root, module?: Address): void {
    for (const [block, instances] of state.resources) {
      const dot = block.indexOf(".");
      for (const [key, object] of instances) {
        visit(object, new Address(block.slice(0, dot), block.slice(dot + 1), key, module));
      }
    }
    for (const [name, instances] of state.calls) {
      for (const [key, child] of instances) this.forEach(visit, child, new Address(MODULE, name, key, module));
    }
  }

  private module(address: Address | undefined): ModuleState<T> {
    return address ? this.module(address.parent).child(address.name, address.key) : this.root;
  }
}

// Terraform moves each module instance on its own, so a blocked one does not hold back those inside it.
function moveModule<T>(
  source: ModuleState<T>,
  target: ModuleState<T>,
  visit: (object: T, moved: boolean) => void,
  outermostTarget = target,
): void {
  const free = target.resources.size === 0;
  for (const [block, instances] of source.resources) {
    instances.forEach((object) => visit(object, free));
    if (free) target.resources.set(block, instances);
  }
  if (free) source.resources.clear();
  for (const [name, instances] of [...source.calls]) {
    // Where a module moves into itself, its target must not move in turn.
    for (const [key, child] of [...instances]) {
      if (child !== outermostTarget) moveModule(child, target.child(name, key), visit, outermostTarget);
    }
  }
}
