import type { IConstruct } from "constructs";
import { Address, isIdentifier } from "../../model/address";
import { compareText } from "../../model/diagnostics";
import { type Route, type Transfer, transferId } from "../../model/transfers";
import { idsOf, replacePrefix } from "../construct-path";
import { isOldPath, resolveReference, type TransferDeclaration } from "../declarations";
import {
  addressOfElement,
  type Element,
  elementsBelow,
  isStack,
  logicalIdRule,
  pathInStack,
  type Stack,
} from "../framework";

/** Turns declarations into statements from the construct tree alone, so that both stacks come to the same ones. */
export class TransferRoutes {
  private readonly rules = new Map<Stack, (ids: readonly string[]) => string>();
  private readonly blocks = new Map<Stack, ReadonlySet<string>>();

  public constructor(private readonly tryFindStack: (name: string) => Stack | undefined) {}

  public statementOf(declaration: TransferDeclaration): Transfer {
    const { origin, stack, fromStack, fromBackend, to, keys, displaced, revision, imported } = declaration;
    const toStack = stack.node.id;
    const source = this.tryFindStack(fromStack);
    const within = fromStack === toStack;
    const { place, routes } = this.routesOf(declaration, source ?? stack);
    const isSubtree = "subtree" in to;
    // What follows later from the same subtree is another transfer, and has to stop both stacks again.
    const staying = source && isSubtree && !within ? pathsBelow(source, place) : [];
    const pairs = (keys ?? []).map((pair) => JSON.stringify(pair)).sort(compareText);
    // The declaration's own path and the target's name are left out, as both may change while the marker must not.
    const id = transferId([within ? [] : [fromStack, toStack], place, pairs, staying.toSorted(), revision ?? null]);
    const rest = !source && isSubtree && to.subtree === stack && place === "";
    return { origin, id, fromStack, toStack, routes, rest, fromBackend, displaced, byImport: Boolean(imported) };
  }

  /** `place` is the old location as the user knows it: a construct path, an address, or an address below a path. */
  private routesOf(declaration: TransferDeclaration, source: Stack): { place: string; routes: Route[] } {
    const { from, to, stack } = declaration;
    const oldPath = from && isOldPath(from) ? from.inStack : undefined;
    if ("subtree" in to) {
      const newPath = pathInStack(to.subtree);
      const place = oldPath ?? newPath;
      const except = new Set<IConstruct>(declaration.except.flatMap((each) => elementsBelow(each)));
      const routes = elementsBelow(to.subtree).flatMap((element) => {
        if (except.has(element)) return [];
        const path = replacePrefix(pathInStack(element), newPath, place);
        const target = addressOfElement(element);
        return this.oldNames(element, stack, source, path).map((old) => ({ from: old, to: target, inferred: true }));
      });
      return { place, routes };
    }

    const target = resolveReference(to);
    const routesFrom = (sources: readonly Address[]): Route[] =>
      sources.flatMap((old) => this.withKeys({ from: old, to: target }, declaration));
    if (from && !isOldPath(from))
      return { place: `:${from.address?.text}`, routes: routesFrom([resolveReference(from)]) };
    if (!to.element || (to.address && oldPath !== undefined)) {
      if (oldPath === undefined) return { place: `:${target.text}`, routes: routesFrom([target]) };
      return { place: oldPath, routes: routesFrom(this.addressesAt(source, oldPath, target.type)) };
    }
    const path = oldPath ?? pathInStack(to.element);
    const sources = this.oldNames(to.element, stack, source, path).map(
      (old) => to.address?.within(old.withKey(to.key)) ?? old,
    );
    const place = to.address ? `${path}:${JSON.stringify(to.key ?? null)}:${to.address.text}` : path;
    return { place, routes: routesFrom(sources) };
  }

  private withKeys(route: Route, { keys, imported, fromStack }: TransferDeclaration): Route[] {
    const { from, to } = route;
    const source = this.tryFindStack(fromStack);
    const listed =
      keys ?? imported?.ids.flatMap((each) => ("key" in each && each.key !== undefined ? [[each.key, each.key]] : []));
    if (!listed?.length) return [route];
    const instances = listed.map(([oldKey, newKey]) => ({ from: from.withKey(oldKey), to: to.withKey(newKey) }));
    const stays = source && this.blocksOf(source).has(from.outermost.block);
    // The other instances follow, unless another transfer names them.
    return stays ? instances : [...(keys ? instances : []), { ...route, inferred: Boolean(keys) }];
  }

  /** A name that was set by hand has most likely come along, but may be new. */
  private oldNames(element: Element, stack: Stack, source: Stack, oldPath: string): Address[] {
    const address = addressOfElement(element);
    const byPath = this.addressesAt(source, oldPath, address.type);
    const overridden = this.nameAt(stack, pathInStack(element)) !== address.name;
    return overridden && source !== stack && byPath[0]?.text !== address.text ? [address, ...byPath] : byPath;
  }

  private addressesAt(stack: Stack, path: string, type: string): Address[] {
    const name = this.nameAt(stack, path);
    return isIdentifier(name) ? [new Address(type, name)] : [];
  }

  private nameAt(stack: Stack, path: string): string {
    return this.rules.getOrInsertComputed(stack, () => logicalIdRule(stack))(idsOf(path));
  }

  private blocksOf(stack: Stack): ReadonlySet<string> {
    return this.blocks.getOrInsertComputed(
      stack,
      () => new Set(elementsBelow(stack).map((element) => addressOfElement(element).block)),
    );
  }
}

/** The paths of the resources and module calls that a stack has at or below a path. */
function pathsBelow(stack: Stack, path: string): string[] {
  let scope: IConstruct = stack;
  for (const id of idsOf(path)) {
    const child = scope.node.tryFindChild(id);
    if (!child || isStack(child)) return [];
    scope = child;
  }
  return elementsBelow(scope).map(pathInStack);
}
