import { Address, isIdentifier } from "../../model/address";
import { NONE } from "../../model/collections";
import { logicalId } from "../../model/logical-id";
import { idsOf, joinPath, PathIndex, prefixesOf, replacePrefix } from "../construct-path";
import {
  isOldPath,
  type LegacyIdScheme,
  type OldPath,
  resolveReference,
  type Source,
  type TreeMove,
} from "../declarations";
import { isMovable, logicalIdRule, pathInStack } from "../framework";
import { Basis, type Draft } from "./draft";

const MAX_OLD_PATHS = 1000;

export interface OldAddress {
  readonly address: Address;
  readonly basis: Basis;
  readonly origin: string;
}

interface Rule {
  /** Of the construct that it applies to. */
  readonly path: string;
  readonly declaration: TreeMove;
  readonly except?: ReadonlySet<string>;
}

interface PathRule extends Rule {
  readonly oldPath: string;
  readonly basis: Basis;
}

/** A place in the construct tree, and the declarations that lead back to it from a newer one. */
interface Place {
  readonly path: string;
  readonly type: string;
  readonly basis: Basis;
  readonly via: readonly TreeMove[];
}

/** Works out every address that a construct may have had, by following path moves back in any order. */
export class OldAddresses {
  private readonly pathRules = new PathIndex<PathRule>();
  private readonly legacyRules = new PathIndex<Rule>();
  private readonly nameAt: (ids: readonly string[]) => string;

  public constructor(
    private readonly draft: Draft,
    trees: readonly TreeMove[],
  ) {
    this.nameAt = logicalIdRule(draft.input.stack);
    const climbing: [PathRule, OldPath][] = [];
    const subtrees: PathRule[] = [];
    for (const declaration of trees) {
      const { from, legacyIds } = declaration;
      const except = declaration.except.length > 0 ? new Set(declaration.except.map(pathInStack)) : undefined;
      for (const target of declaration.to) {
        const path = pathInStack(target);
        if (legacyIds) this.legacyRules.add({ path, declaration, except });
        if (!from) continue;
        const rule = { path, declaration, except, oldPath: from.inStack, basis: Basis.named };
        this.pathRules.add(rule);
        if (!isMovable(target)) subtrees.push(rule);
        if (from.path.includes("..")) climbing.push([rule, from]);
      }
    }
    const further = climbing.flatMap(([rule, from]) =>
      this.pathsFromOldScopes(from, [rule.declaration]).map((oldPath) => ({ ...rule, oldPath })),
    );
    // A declaration follows its subtree to the newest path, but other declarations may name the paths between.
    const between = subtrees.flatMap((rule) =>
      this.places(rule.path, "", [rule.declaration])
        .slice(1)
        .map(({ path }) => ({ ...rule, path })),
    );
    for (const rule of [...further, ...between]) this.pathRules.add({ ...rule, basis: Basis.possible });
  }

  /** The address of an element at this path today, unless no valid one could stand there. */
  public tryAddressAt(path: string, type: string): Address | undefined {
    return tryAddress(type, this.nameAt(idsOf(path)));
  }

  /** The earlier addresses of the element at a path, least certain first. */
  public before(path: string, type: string): OldAddress[] {
    const found: OldAddress[] = [];
    for (const place of this.places(path, type, NONE)) {
      const declaration = place.via.at(-1);
      const address = declaration && this.tryAddressAt(place.path, place.type);
      if (address) found.push({ address, basis: place.basis, origin: declaration.origin });
      if (this.legacyRules.isEmpty) continue;
      for (const rule of new Set([...this.legacyRulesAt(path), ...this.legacyRulesAt(place.path)])) {
        const { legacyIds = {}, origin } = rule.declaration;
        const legacy = tryAddress(place.type, this.legacyName(place.path, legacyIds));
        if (legacy) found.push({ address: legacy, basis: declaration ? Basis.possible : Basis.inSubtree, origin });
      }
    }
    return found.length > 1 ? found.sort((left, right) => right.basis - left.basis) : found;
  }

  /** The addresses that `from` or `fromPath` stands for, the one that it names last. */
  public of(source: Source, targetType: string, origin: string): OldAddress[] {
    if (!isOldPath(source)) return [{ address: resolveReference(source), basis: Basis.named, origin }];
    const type = source.type ?? targetType;
    const path = source.inStack;
    const named = this.tryAddressAt(path, type);
    if (!named) {
      this.reportNoAddress(source, origin);
      return [];
    }
    const others = source.path.includes("..") ? this.pathsFromOldScopes(source, []) : [];
    const possible = [
      ...others.flatMap((other) => this.tryAddressAt(other, type) ?? []),
      ...[path, ...others].flatMap((each) => this.before(each, type).map(({ address }) => address)),
    ].filter(({ text }) => text !== named.text);
    return [
      ...possible.map((address) => ({ address, basis: Basis.possible, origin })),
      { address: named, basis: Basis.named, origin },
    ];
  }

  public reportNoAddress(source: OldPath, origin: string): void {
    this.draft.report({
      code: "invalid-address",
      path: origin,
      message: `A resource or module at fromPath "${source.path}" would have had no valid Terraform name.`,
      fix: 'Give the path of the old construct itself, or its address as from: "TYPE.NAME".',
    });
  }

  /** A path that climbs out of its scope meant another place before the scope moved. */
  private pathsFromOldScopes(source: OldPath, via: readonly TreeMove[]): string[] {
    const paths = this.places(pathInStack(source.scope), "", via).flatMap(
      ({ path }) => joinPath(path, source.path) ?? [],
    );
    return [...new Set(paths)].filter((path) => path !== source.inStack);
  }

  /** The place itself, then each that it came from. No declaration is followed twice on one way back. */
  private places(path: string, type: string, via: readonly TreeMove[]): Place[] {
    const places: Place[] = [{ path, type, basis: Basis.named, via }];
    let seen: Set<string> | undefined;
    for (const place of places) {
      for (const rule of this.pathRules.atOrAbove(place.path)) {
        const { declaration } = rule;
        if (place.via.includes(declaration) || excludes(rule, place.path)) continue;
        const exact = rule.path === place.path;
        const oldType = (exact ? declaration.from?.type : undefined) ?? place.type;
        const oldPath = replacePrefix(place.path, rule.path, rule.oldPath);
        // Most constructs have one old place, and thousands of sets would be felt.
        if (places.length > 1) seen ??= new Set(places.slice(1).map((each) => `${each.type}/${each.path}`));
        if (seen && seen.size === seen.add(`${oldType}/${oldPath}`).size) continue;
        const direct = place === places[0] && rule.basis === Basis.named;
        const basis = direct ? (exact ? Basis.named : Basis.inSubtree) : Basis.possible;
        places.push({ path: oldPath, type: oldType, basis, via: [...place.via, declaration] });
        if (places.length > MAX_OLD_PATHS + 1) return this.refuse(declaration);
      }
    }
    return places;
  }

  private refuse({ origin }: TreeMove): Place[] {
    this.draft.report({
      code: "too-many-old-paths",
      path: origin,
      message: `Together with the moves around it, this gives one construct more than ${MAX_OLD_PATHS} possible old paths.`,
      fix: "Delete the declarations that every state has applied.",
    });
    return [];
  }

  private legacyRulesAt(path: string): Rule[] {
    return this.legacyRules.atOrAbove(path).filter((rule) => !excludes(rule, path));
  }

  private legacyName(path: string, scheme: LegacyIdScheme): string {
    const stackIds = scheme.excludeStackIdFromLogicalIds ? [] : idsOf(this.draft.input.stack.node.path);
    return logicalId([...stackIds, ...idsOf(path)], scheme.allowSepCharsInLogicalIds ?? false);
  }
}

function excludes({ except }: Rule, path: string): boolean {
  return except !== undefined && prefixesOf(path).some((prefix) => prefix !== "" && except.has(prefix));
}

function tryAddress(type: string, name: string): Address | undefined {
  return isIdentifier(name) ? new Address(type, name) : undefined;
}
