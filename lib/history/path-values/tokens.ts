import { hash } from "node:crypto";
import { ASSET_PATH } from "./assets";

/** A resource or module call whose stack, construct path or logical id differs from the snapshot's. */
export interface ConstructMove {
  readonly stack: string;
  /** The ids from the app down to the stack. */
  readonly stackPath: readonly string[];
  readonly previousStackPath: readonly string[];
  /** The ids below the stack; empty if the output has no metadata. */
  readonly path: readonly string[];
  readonly previousPath: readonly string[];
  readonly logicalId: string;
  readonly previousLogicalId: string;
}

/** Text that a construct derives from its path, and that a move has changed. */
export interface PathToken {
  readonly kind: "logical id" | "truncated logical id" | "node.path" | "node.id" | "node.addr" | "asset id";
  readonly current: string;
  /** Absent only for an asset whose previous id is unknown. */
  readonly previous?: string;
  /** The text cannot be there by chance: it has a hash, or the digest confirms it. */
  readonly isCertain?: boolean;
  /** The text is the path from the app, verbatim. */
  readonly isFullPath?: boolean;
  /** The text may well be there by chance, so it counts only in an attribute whose digest has changed. */
  readonly isWeak?: boolean;
  /** The text belongs to a scope that was there before, so it is new only to the objects that moved into it. */
  readonly isExistingScope?: boolean;
}

const HASH_LENGTH = 8;
const MIN_AFFIX_LENGTH = 3;
const HEX_RUN = /[0-9a-f]{8,}/gi;
export const WORD = /\p{Lu}?[\p{Ll}\p{Lo}\p{N}]+|\p{Lu}[\p{Lu}\p{N}]*(?!\p{Ll})/gu;
/** Ids that the frameworks leave out of names. */
const HIDDEN_IDS = new Set(["Default", "Resource"]);

/** Finds the tokens of moved constructs in text, whatever a program did to their case and separators. */
export class PathTokenIndex {
  /** Eight hex digits of a logical id or of `node.addr`, which survive most truncations. */
  private readonly byHash = new Map<string, PathToken>();
  /** Paths that start at the app, which mean the same in every stack. */
  private readonly byPath = new Map<string, PathToken>();
  /** Ids and paths below a stack, by stack. */
  private readonly byName = new Map<string, Map<string, PathToken>>();
  private readonly visited = new Set<string>();
  private maxLength = 0;

  /** @param existingScopes The paths, from the app, of the constructs that held an object before the moves. */
  public constructor(
    moves: readonly ConstructMove[],
    private readonly existingScopes: ReadonlySet<string>,
  ) {
    for (const move of moves) this.addMove(move);
  }

  public findTokens(stack: string, literal: string): PathToken[] {
    const text = literal.replace(ASSET_PATH, " ");
    const tokens = new Set(findByHash(text, this.byHash));
    const names = this.byName.get(stack);
    const words = (text.match(WORD) ?? []).map((word) => word.toLowerCase());
    const affixes = new Set<PathToken>();
    for (const [start, word] of words.entries()) {
      for (let end = start, joined = ""; end < words.length && joined.length < this.maxLength; end++) {
        joined += words[end];
        const path = this.byPath.get(joined);
        const token =
          path && text.includes(path.current) ? { ...path, isFullPath: true } : (path ?? names?.get(joined));
        if (token) tokens.add(token);
      }
      // Some names allow no separator, so an id may be only the start or the end of a word.
      for (let length = MIN_AFFIX_LENGTH; names && length < word.length && length <= this.maxLength; length++) {
        const token = names.get(word.slice(0, length)) ?? names.get(word.slice(-length));
        if (token) affixes.add(token);
      }
    }
    const found = [...tokens, ...Array.from(affixes, (token) => ({ ...token, isWeak: true }))];
    // The longest token explains the most.
    return found
      .filter((token) => !isPinned(token, text))
      .sort((left, right) => right.current.length - left.current.length);
  }

  private addMove(move: ConstructMove): void {
    const { stack, stackPath, logicalId: current, previousLogicalId: previous } = move;
    const names = this.byName.getOrInsertComputed(stack, () => new Map());
    if (current !== previous) {
      const token: PathToken = { kind: "logical id", current, previous };
      if (/_[0-9A-F]{8}$/.test(current))
        this.byHash.set(current.slice(-HASH_LENGTH).toLowerCase(), { ...token, isCertain: true });
      else this.addName(names, token);
    }
    if (move.path.length === 0 || move.previousPath.length === 0) return;
    const [path, previousPath] = [
      [...stackPath, ...move.path],
      [...move.previousStackPath, ...move.previousPath],
    ];
    const hasSameDepth = path.length === previousPath.length;
    // A construct can read its own path and those of its scopes. Each scope stands in for the one at the same distance.
    for (let distance = 0; path.length - distance >= stackPath.length; distance++) {
      const ids = path.slice(0, path.length - distance);
      const previousIds = previousPath.slice(
        0,
        Math.max(previousPath.length - distance, move.previousStackPath.length),
      );
      const [text, previousText] = [ids.join("/"), previousIds.join("/")];
      if (text === previousText || this.visited.has(text)) continue;
      this.visited.add(text);
      const isExistingScope = distance > 0 && this.existingScopes.has(text);
      const [id = "", previousId = ""] = [ids.at(-1), previousIds.at(-1)];
      if (!HIDDEN_IDS.has(id)) {
        const isWeak = distance > 0 && !hasSameDepth;
        this.addName(names, { kind: "node.id", current: id, previous: previousId, isExistingScope, isWeak });
      }
      if (ids.length > 1)
        this.addName(this.byPath, { kind: "node.path", current: text, previous: previousText, isExistingScope });
      if (ids.length > stackPath.length + 1) {
        const [below, previousBelow] = [ids.slice(stackPath.length), previousIds.slice(move.previousStackPath.length)];
        this.addName(names, {
          kind: "node.path",
          current: below.join("/"),
          previous: previousBelow.join("/"),
          isExistingScope,
        });
      }
      const token: PathToken = {
        kind: "node.addr",
        current: computeAddr(ids),
        previous: computeAddr(previousIds),
        isCertain: true,
        isExistingScope,
      };
      if (token.current === token.previous) continue;
      // The first two digits are always `c8`.
      for (const start of [0, 2, token.current.length - HASH_LENGTH])
        this.byHash.set(token.current.slice(start, start + HASH_LENGTH), token);
    }
  }

  private addName(index: Map<string, PathToken>, token: PathToken): void {
    if (token.current === token.previous) return;
    const key = normalizeText(token.current);
    const known = index.get(key);
    if (!known || (known.isWeak && !token.isWeak) || (known.isExistingScope && !token.isExistingScope))
      index.set(key, token);
    this.maxLength = Math.max(this.maxLength, key.length);
  }
}

/** The values of `byHash` whose keys, eight hex digits in lower case, occur in `text`. */
export function findByHash<T>(text: string, byHash: ReadonlyMap<string, T>): T[] {
  const values: T[] = [];
  for (const run of text.match(HEX_RUN) ?? []) {
    for (let end = HASH_LENGTH; end <= run.length; end++) {
      const value = byHash.get(run.slice(end - HASH_LENGTH, end).toLowerCase());
      if (value) values.push(value);
    }
  }
  return values;
}

/** The rule of `Node.addr` in the `constructs` package. The app's own id is empty. */
function computeAddr(ids: readonly string[]): string {
  return `c8${hash("sha1", ["", ...ids.filter((id) => id !== "Default"), ""].join("\n"))}`;
}

export function normalizeText(text: string): string {
  return text.toLowerCase().replace(/[^\p{L}\p{N}]+/gu, "");
}

/** Whether the token was found only as a part of its previous text, as `db` is of `db-v2`. */
function isPinned({ current, previous = "" }: PathToken, text: string): boolean {
  const [key, previousKey] = [normalizeText(current), normalizeText(previous)];
  if (key === previousKey) return !text.includes(current);
  return previousKey.includes(key) && normalizeText(text).includes(previousKey);
}
