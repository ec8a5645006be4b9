// Routes the instances that no declaration accounts for into the module in which they fail the plan.
import type { Address } from "../../model/address";
import { childStatements } from "../../model/child-modules";
import type { Configuration } from "../../model/configuration";
import { MoveRoutes, movesWhole, selector, sourceOf } from "../../model/move-graph";
import { Basis, type DraftMove } from "./draft";
import type { Emission } from "./emit";
import type { PartialSource } from "./partial-sources";
import type { UnlistedModule } from "./unlisted-module";

/** Each index of a rename takes a block, and Terraform's time is quadratic in their number. */
const MAX_ENUMERATED_COUNT = 100;

export class UnlistedMoves {
  private readonly configuration: Configuration;
  private readonly routes: MoveRoutes;
  /** The selectors that any block moves an object from, those of child modules included. */
  private readonly sources: ReadonlySet<string>;
  private readonly wholeMoves: ReadonlyMap<string, DraftMove>;
  private readonly replacements = new Map<DraftMove, DraftMove[]>();
  /** By source. */
  private readonly added = new Map<string, DraftMove>();

  public constructor(
    private readonly emission: Emission,
    private readonly module: UnlistedModule,
  ) {
    const { configuration, statements } = emission.model;
    const modules = emission.moves.flatMap(({ from, to }) => [from.parent ?? [], to.parent ?? []].flat());
    const nested = childStatements(modules, configuration).flatMap(({ moves }) => moves);
    this.configuration = configuration;
    this.routes = new MoveRoutes(statements.moves);
    this.sources = new Set([...statements.moves, ...nested].map(sourceOf));
    this.wholeMoves = new Map(emission.moves.filter(movesWhole).map((move) => [move.from.text, move]));
  }

  public listMoves(): DraftMove[] {
    return [...this.emission.moves.flatMap((move) => this.replacements.get(move) ?? move), ...this.added.values()];
  }

  /** Returns whether an unlisted instance of `source` now fails the plan. */
  public tryProtectSource({ address, target, origin, isDeclared, hasIndexes }: PartialSource): boolean {
    // Terraform refuses to move a declared block as a whole, and string keys cannot be enumerated.
    if (isDeclared) return hasIndexes && this.tryProtectIndexes(address, origin);
    const wholeMove = this.wholeMoves.get(address.text);
    if (wholeMove) return this.tryReroute(wholeMove, target);
    const block = this.sources.has(address.text) ? undefined : this.module.tryAddBlock(address, target);
    if (block) this.add(address, block, origin);
    return block !== undefined;
  }

  /**
   * Makes the plan fail where a rename finds its target occupied, or brings instances with another kind of key.
   * `scope` can limit that to the targets with computed keys.
   */
  public protectRenames(scope: "all" | "computed"): void {
    const rekeyed = new Set(
      this.emission.model.statements.moves
        .filter((move) => !movesWhole(move) && !move.restoresImplied)
        .flatMap(({ from, to }) => [from.withKey(undefined).text, to.withKey(undefined).text]),
    );
    const implied = new Map(
      this.emission.moves.filter((move) => move.restoresImplied).map((move) => [move.to.withKey(undefined).text, move]),
    );
    for (const move of this.wholeMoves.values()) {
      if (move.recorded || move.basis === Basis.possible) continue;
      const target = this.routes.destination(move.to, true);
      const repetition = this.configuration.tryFindBlock(target)?.repetition;
      if (!repetition || (scope === "computed" && repetition.keys)) continue;
      const { kind, keys } = repetition;
      const isLast = move.to.text === target.text;
      if (kind === "for_each" && isLast) {
        this.tryProtectIndexes(target, move.origin);
        this.protectKeylessInstance(target, move.origin);
      }
      if (move.pinned || this.replacements.has(move)) continue;
      // A subtree can hold thousands of resources, so its moves stay single blocks unless they may be a merge.
      if (move.basis === Basis.inSubtree && isLast && keys) continue;
      const impliedMove = isLast && !rekeyed.has(target.text) ? implied.get(target.text) : undefined;
      if (impliedMove && keys && keys.size <= MAX_ENUMERATED_COUNT) this.enumerate(move, impliedMove, keys.size);
      else this.tryReroute(move, target);
    }
  }

  /** If the target of `move` is occupied, the instances stay in the module. */
  private tryReroute(move: DraftMove, target: Address): boolean {
    const block = this.module.tryAddBlock(move.from, target);
    if (!block) return false;
    this.replacements.set(move, [
      { ...move, to: block },
      { ...move, from: block },
    ]);
    return true;
  }

  /** Moves all instances into the module, and out of it only those that the target's `count` instances can take. */
  private enumerate(move: DraftMove, impliedMove: DraftMove, count: number): void {
    const { from, to } = move;
    const block = this.module.tryAddBlock(from, to);
    if (!block) return;
    const first = block.withKey(0);
    const chain = (...addresses: Address[]): DraftMove[] =>
      addresses.slice(1).map((next, index) => ({ ...move, from: addresses[index] ?? next, to: next }));
    const moves = chain(from, block);
    if (impliedMove.to.key === undefined && !to.isModule) {
      // The last step starts in the module, so an object also stays there if the target is occupied. For a call, this
      // order would form a cycle with the `moved` blocks of its module.
      moves.push(...chain(block, impliedMove.from, first, to));
      this.replacements.set(impliedMove, []);
    } else moves.push(...chain(block, first, impliedMove.from));
    for (let index = 1; index < count; index++) moves.push(...chain(block.withKey(index), to.withKey(index)));
    this.replacements.set(move, moves);
  }

  /** Indexes are contiguous, so a state that has any unlisted index has the lowest one. */
  private tryProtectIndexes(address: Address, origin: string): boolean {
    let index = 0;
    while (this.sources.has(selector(address.withKey(index), false))) index++;
    const block = this.module.tryAddBlock(address, address);
    if (block) this.add(address.withKey(index), block.withKey(index), origin);
    return block !== undefined;
  }

  private protectKeylessInstance(address: Address, origin: string): void {
    const block = this.sources.has(selector(address, false)) ? undefined : this.module.tryAddBlock(address, address);
    if (block) this.add(address, block.withKey("no key"), origin);
  }

  private add(from: Address, to: Address, origin: string): void {
    this.added.set(from.text, { from, to, origin, basis: Basis.possible });
  }
}
