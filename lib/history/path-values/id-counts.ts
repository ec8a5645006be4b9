import { holdsSecretText, isSecretEntry, isSecretType } from "../../matching/values/secrets";
import { NONE } from "../../model/collections";
import type { Block, Configuration } from "../../model/configuration";
import type { JsonObject } from "../../model/json";
import { takeInventory } from "../inventory";
import { LiteralSearch } from "./literals";
import { normalizeText, WORD } from "./tokens";

/** By normalized construct id, how often the literal text of an attribute contains it. */
export type IdCounts = Readonly<Record<string, number>>;

/** A random secret splits into many short words, so there a short id would match by chance. */
const MAX_WORDS_AROUND_SHORT_ID = 3;
const MIN_LONG_ID_LENGTH = 5;
const TWO_LETTERS = /\p{L}.*\p{L}/u;
/** Scripts, in which only the lines with a secret are skipped. */
const SCRIPT_NAME = /^(?:user|custom)_data$/;
/** Any of these can be a bare secret, whatever the type. */
const BARE_PAYLOAD_NAME = /(?:^|_)(?:values?|contents?|data|base64|wo)$/;
const METADATA_NAME = /^(?:keepers|triggers|tags|labels|description)$/;

/** Counts construct ids in attributes. The counts are committed, so no text that may be a secret contributes. */
export class IdCounter {
  private readonly ids: ReadonlySet<string>;
  private readonly maxLength: number;
  private readonly search: LiteralSearch<{ readonly id: string }>;
  private readonly idsByText = new Map<string, readonly string[]>();

  public constructor(configuration: Configuration, ids: Iterable<string>) {
    this.ids = new Set(Array.from(new Set(ids), normalizeText).filter((id) => TWO_LETTERS.test(id)));
    this.maxLength = this.ids.values().reduce((max, { length }) => Math.max(max, length), 0);
    // The search removes duplicates, so each occurrence is an object of its own.
    this.search = new LiteralSearch(configuration, (text) => this.findIds(text).map((id) => ({ id })), mayBeSecret);
  }

  public hasId(id: string): boolean {
    return this.ids.has(id);
  }

  public countIds(block: Block, attribute: string): ReadonlyMap<string, number> {
    const counts = new Map<string, number>();
    for (const { id } of isCountable(block, attribute) ? this.search.searchAttribute(block, attribute) : NONE)
      counts.set(id, (counts.get(id) ?? 0) + 1);
    return counts;
  }

  /** One item for each occurrence of an id as a sequence of whole words. */
  public findIds(text: string): readonly string[] {
    return this.idsByText.getOrInsertComputed(text, () =>
      text.split("\n").flatMap((line) => {
        const ids = this.findIdsInLine(line);
        return ids.length > 0 && holdsSecretText(line) ? [] : ids;
      }),
    );
  }

  private findIdsInLine(line: string): string[] {
    const words = (line.match(/[\p{L}\p{N}]+/gu) ?? []).flatMap((run) => {
      const parts = run.match(WORD) ?? [];
      return parts.map((part) => ({ text: part.toLowerCase(), mayBeRandom: parts.length > MAX_WORDS_AROUND_SHORT_ID }));
    });
    const ids: string[] = [];
    for (const [start, { mayBeRandom }] of words.entries()) {
      for (let end = start, joined = ""; end < words.length && joined.length < this.maxLength; end++) {
        joined += words[end]?.text ?? "";
        if (this.ids.has(joined) && (!mayBeRandom || joined.length >= MIN_LONG_ID_LENGTH)) ids.push(joined);
      }
    }
    return ids;
  }
}

/** Whether a snapshot may record the ids that `attribute` contains. */
export function isCountable({ type, body }: Block, attribute: string): boolean {
  return METADATA_NAME.test(attribute) || (!isSecretType(type) && !mayBeSecret(body, attribute));
}

function mayBeSecret(object: JsonObject, name: string): boolean {
  return !SCRIPT_NAME.test(name) && (BARE_PAYLOAD_NAME.test(name) || isSecretEntry(object, name));
}

const counters = new WeakMap<Configuration, IdCounter>();

/** Counts the ids of the stack, of its resources and module calls, and of their scopes. */
export function getIdCounter(configuration: Configuration): IdCounter {
  return counters.getOrInsertComputed(configuration, () => {
    const ids = configuration.location.split("/");
    for (const { address, path } of takeInventory(configuration).values()) {
      if (address.parent) continue;
      // A logical id with a hash cannot occur by chance, so it needs no record.
      if (!/_[0-9A-F]{8}$/.test(address.name)) ids.push(address.name);
      ids.push(...(path?.split("/") ?? NONE));
    }
    return new IdCounter(configuration, ids);
  });
}
