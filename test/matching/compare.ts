import { Address } from "../../lib/model/address";
import { Configuration, type ModuleLoader } from "../../lib/model/configuration";
import type { JsonObject } from "../../lib/model/json";
import { type Environment, Fingerprinter } from "../../lib/matching/fingerprint";
import type { MatchInput } from "../../lib/matching/match";
import type { Subject } from "../../lib/matching/subject";

export const NO_ENVIRONMENT: Environment = { variables: {}, directories: [] };

/** Every instance of a synthesized stack, those inside readable modules included. */
export function subjectsOf(json: JsonObject, loadModule?: ModuleLoader, environment = NO_ENVIRONMENT): Subject[] {
  const root = new Configuration([json], "stack", loadModule);
  const fingerprinter = new Fingerprinter(root, environment);
  const subjects: Subject[] = [];
  const visit = (configuration: Configuration, parent?: Subject): void => {
    for (const block of configuration.blocks.values()) {
      const path = parent?.path ?? (block.body["//"] as any)?.metadata.path.replace(/^[^/]*\//, "") ?? block.name;
      for (const key of block.repetition.keys ?? [undefined]) {
        const address = new Address(block.type, block.name, key, parent?.address);
        const subject = { address, path, ...fingerprinter.describe(address) };
        subjects.push(subject);
        if (block.module) visit(block.module, subject);
      }
    }
  };
  visit(root);
  return subjects;
}

/** Keeps what has the same address in both versions. */
export function inputOf(before: readonly Subject[], after: readonly Subject[]): MatchInput {
  const olds = new Map(before.map((subject) => [subject.address.text, subject]));
  const news = new Set(after.map(({ address }) => address.text));
  return {
    lost: before.filter(({ address }) => !news.has(address.text)),
    added: after.filter(({ address }) => !olds.has(address.text)),
    kept: after.flatMap((subject) => {
      const old = olds.get(subject.address.text);
      return old ? [{ before: old, after: subject }] : [];
    }),
  };
}
