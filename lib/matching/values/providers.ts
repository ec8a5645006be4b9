import type { Address } from "../../model/address";
import type { Configuration } from "../../model/configuration";
import { forEachLabel, isObject, type JsonObject, objectsIn } from "../../model/json";
import { isSetting } from "../attributes";
import { isPayloadMember } from "./payloads";
import { isSecretEntry } from "./secrets";
import type { Scope } from "./scope";
import { asSecret, Exposure, summarize, Summary } from "./summary";

const NOWHERE = summarize({}).text;
/** Arguments that select an account or a server, although resources have no identifier of that name. */
const TARGET = /(?:^|_)(?:profile|context|environment|endpoint|url)$|^skip_/;

export interface ProviderBlock {
  readonly name: string;
  readonly alias?: string;
  /** `NAME` or `NAME.ALIAS`. */
  readonly reference: string;
  /** Without the alias. */
  readonly body: JsonObject;
}

/** The provider blocks of one module, in the order of its files. */
export function providerBlocks({ files }: Configuration): ProviderBlock[] {
  const blocks: ProviderBlock[] = [];
  for (const file of files) {
    forEachLabel(file.provider, (name, content) => {
      for (const { alias, ...body } of objectsIn(content)) {
        const isAliased = typeof alias === "string";
        blocks.push(isAliased ? { name, alias, reference: `${name}.${alias}`, body } : { name, reference: name, body });
      }
    });
  }
  return blocks;
}

/** Tells provider configurations apart by where they lead, such as a region or an account, and not by their aliases. */
export class Providers {
  private readonly places = new Map<string, string>();
  /** The configurations whose description depends on an argument that may be a payload. */
  private readonly redacted = new Set<string>();

  public constructor(private readonly root: Scope) {
    for (const { name, reference, body } of providerBlocks(root.configuration)) {
      const values = root.arguments(body);
      const names = Object.keys(values).filter((key) => typeof values[key] !== "boolean");
      const isSecret = (key: string): boolean => isSecretEntry(values, key) || summarize(values[key]).secret;
      const placing = names.filter((key) => !isSetting(name, key)).map((key) => [key, values[key]] as const);
      const isPayload = ([key, value]: readonly [string, unknown]): boolean =>
        TARGET.test(key) ? summarize(value).exposure !== Exposure.None : isPayloadMember("", key, value);
      if (!names.some(isSecret) && placing.some(isPayload)) this.redacted.add(reference);
      // Credentials choose an account too, and only the alias can stand for them.
      this.places.set(reference, names.some(isSecret) ? reference : summarize(Object.fromEntries(placing)).text);
    }
  }

  /** Where an object lives, unless that is where the default configurations lead. */
  public tryDescribe({ outermost }: Address): Summary | undefined {
    const { provider, providers } = this.root.configuration.blocks.get(outermost.block)?.body ?? {};
    if (provider === undefined && providers === undefined) return undefined;
    const references = (isObject(providers) ? Object.values(providers) : [provider]).map(String);
    const getPlace = (reference: string): string => this.places.get(reference) ?? reference;
    const distinct = references.filter((reference) => {
      const [name = "", alias] = reference.split(".");
      return alias !== undefined && getPlace(reference) !== (this.places.get(name) ?? NOWHERE);
    });
    if (distinct.some((reference) => this.redacted.has(reference))) return asSecret(null);
    return distinct.length > 0 ? new Summary(distinct.map(getPlace).sort().join()) : undefined;
  }
}
