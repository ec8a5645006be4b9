// Paths here are construct ids below a stack, joined by "/". The stack itself is "".
import { grown, NONE } from "../model/collections";

/** Resolves a path as the user wrote it, unless it climbs out of the stack. */
export function joinPath(scope: string, relative: string): string | undefined {
  if (!relative.includes("/") && !relative.startsWith(".")) return replacePrefix(relative, "", scope);
  const ids = relative.startsWith("/") ? [] : idsOf(scope);
  for (const id of relative.split("/")) {
    if (id === "..") {
      if (ids.pop() === undefined) return undefined;
    } else if (id !== "" && id !== ".") ids.push(id);
  }
  return ids.join("/");
}

export function idsOf(path: string): string[] {
  return path === "" ? [] : path.split("/");
}

/** The path and each one above it, longest first. */
export function prefixesOf(path: string): string[] {
  const prefixes: string[] = [];
  for (let end = path.length; end > 0; end = path.lastIndexOf("/", end - 1)) prefixes.push(path.slice(0, end));
  prefixes.push("");
  return prefixes;
}

export function replacePrefix(path: string, prefix: string, replacement: string): string {
  const rest = prefix === "" ? path : path.slice(prefix.length + 1);
  return rest === "" || replacement === "" ? replacement + rest : `${replacement}/${rest}`;
}

/** Things that apply at a path and below it. */
export class PathIndex<T extends { readonly path: string }> {
  private readonly byPath = new Map<string, readonly T[]>();
  /** Longest first. Few of a path's prefixes have one of these lengths, and only those are looked up. */
  private readonly lengths: number[] = [];

  public get isEmpty(): boolean {
    return this.byPath.size === 0;
  }

  public add(item: T): void {
    const { path } = item;
    this.byPath.set(path, grown(this.byPath.get(path) ?? NONE, item));
    if (this.lengths.includes(path.length)) return;
    this.lengths.push(path.length);
    this.lengths.sort((left, right) => right - left);
  }

  /** The nearest first. */
  public atOrAbove(path: string): readonly T[] {
    let found: readonly T[] = NONE;
    for (const end of this.lengths) {
      if (end > path.length || (end > 0 && end < path.length && path[end] !== "/")) continue;
      const items = this.byPath.get(path.slice(0, end));
      if (items) found = found.length === 0 ? items : [...found, ...items];
    }
    return found;
  }
}
