import { digestValue } from "../../matching/digest";
import type { Block, Configuration } from "../../model/configuration";
import { LiteralSearch } from "./literals";
import { type ConstructMove, normalizeText, type PathToken } from "./tokens";

const MIN_LENGTH = 4;
/** Of a prefix that no digest confirms. */
const MIN_UNCONFIRMED_LENGTH = 10;

/** What programs do to a logical id to make it a valid name. */
const SPELLINGS = [undefined, "_", "-", ""].flatMap((separator) => {
  const replaceSeparators = (id: string): string => (separator === undefined ? id : id.replace(/[_-]/g, separator));
  return [
    replaceSeparators,
    (id: string): string => replaceSeparators(id).toLowerCase(),
    (id: string): string => replaceSeparators(id).toUpperCase(),
  ];
});

/** Finds a prefix or a suffix of a new logical id in an attribute whose digest has changed. */
export class TruncationFinder {
  /** One move for each start and each end of a logical id, which keeps the search linear. */
  private readonly byAffix = new Map<string, ConstructMove>();
  private readonly search: LiteralSearch<string>;

  public constructor(configuration: Configuration, moves: Iterable<ConstructMove>) {
    this.search = new LiteralSearch(configuration, (text) => [text]);
    for (const move of moves) {
      if (move.logicalId === move.previousLogicalId) continue;
      const id = normalizeText(move.logicalId);
      this.byAffix.set(id.slice(0, MIN_LENGTH), move).set(id.slice(-MIN_LENGTH), move);
    }
  }

  public tryFindToken(block: Block, attribute: string, digest: string, own?: ConstructMove): PathToken | undefined {
    const texts = this.search.searchAttribute(block, attribute);
    const moves = new Set(own ? [own] : []);
    for (const text of texts.map(normalizeText)) {
      for (let start = 0; start + MIN_LENGTH <= text.length; start++) {
        const move = this.byAffix.get(text.slice(start, start + MIN_LENGTH));
        if (move) moves.add(move);
      }
    }
    const json = JSON.stringify(block.body[attribute] ?? null);
    // An expression has a digest only once it is resolved.
    const isLiteral = !json.includes("${");
    for (const move of moves) {
      for (const { current, previous, isInsideWord } of listTruncations(move, texts)) {
        const isMatch = isLiteral
          ? digestValue(block.type, attribute, replaceText(block.body[attribute], current, previous)) === digest
          : isInsideWord && current.length >= MIN_UNCONFIRMED_LENGTH;
        if (!isMatch || current === previous) continue;
        const isWhole = normalizeText(current) === normalizeText(move.logicalId);
        return { kind: isWhole ? "logical id" : "truncated logical id", current, previous, isCertain: isLiteral };
      }
    }
    return undefined;
  }
}

/** The longest prefix and suffix of each spelling that `texts` contain, with the same part of the previous id. */
function* listTruncations(
  { logicalId, previousLogicalId }: ConstructMove,
  texts: readonly string[],
): Generator<{ current: string; previous: string; isInsideWord: boolean }> {
  for (const spellId of SPELLINGS) {
    const [id, previousId] = [spellId(logicalId), spellId(previousLogicalId)];
    for (const isPrefix of [true, false]) {
      const truncateId = (text: string, length: number): string =>
        isPrefix ? text.slice(0, length) : text.slice(-length);
      let length = MIN_LENGTH - 1;
      while (length < id.length && texts.some((text) => text.includes(truncateId(id, length + 1)))) length++;
      // The text next to the id can continue it by chance, as a separator does.
      for (const each of [length, length - 1].filter((candidate) => candidate >= MIN_LENGTH)) {
        const cut = isPrefix ? each : id.length - each;
        const isInsideWord = each === length && /^[a-z\d]{2}$/i.test(id.slice(cut - 1, cut + 1));
        yield { current: truncateId(id, each), previous: truncateId(previousId, each), isInsideWord };
      }
    }
  }
}

function replaceText(value: unknown, current: string, previous: string): unknown {
  return JSON.parse(JSON.stringify(value), (_key, item: unknown) =>
    typeof item === "string" ? item.replaceAll(current, () => previous) : item,
  );
}
