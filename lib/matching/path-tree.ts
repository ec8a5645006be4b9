import { grown, NONE } from "../model/collections";
import { Group, type Node } from "./graph";

/** A construct, module call or instance key, in the old stack, the new one or both. */
export class Place {
  public readonly depth: number;
  /** The objects at or below it that had no partner to begin with. */
  public readonly below = new Group();
  /** Whether anything at or below it is old, and new. */
  public existed = false;
  public exists = false;
  private own: readonly Node[] = NONE;
  private children?: Map<string, Place>;

  public constructor(
    public readonly id = "",
    public readonly parent?: Place,
  ) {
    this.depth = parent ? parent.depth + 1 : 0;
  }

  public get ids(): string[] {
    return this.parent ? [...this.parent.ids, this.id] : [];
  }

  /** Files an object under the root, and returns its place. */
  public add(node: Node, isLoose: boolean): Place {
    let place: Place = this.mark(node, isLoose);
    for (const id of node.ids) {
      const parent = place;
      place = (parent.children ??= new Map<string, Place>())
        .getOrInsertComputed(id, () => new Place(id, parent))
        .mark(node, isLoose);
    }
    place.own = grown(place.own, node);
    return place;
  }

  /** The object of the other version that stands below this place as `node` stands below one at `depth`. */
  public tryFindCounterpart(node: Node, depth: number): Node | undefined {
    const place = node.ids.slice(depth).reduce<Place | undefined>((above, id) => above?.children?.get(id), this);
    const found = place?.own.filter((other) => other.isOld !== node.isOld && other.type === node.type);
    return found?.length === 1 ? found[0] : undefined;
  }

  private mark(node: Node, isLoose: boolean): this {
    if (node.isOld) this.existed = true;
    else this.exists = true;
    if (isLoose) this.below.add(node);
    return this;
  }
}
