import { isNamedBy, isSource, qualifySource } from "../../repair/provider-sources";
import { type StateResource, tryParseProviderAddress } from "../../terraform";
import { CommandError } from "../errors";

export type Replacement = readonly [old: string, replacement: string];

export function parseReplacements(given: readonly string[]): Replacement[] {
  const replacements = given.map((text): Replacement => {
    const [old = "", replacement = "", ...rest] = text.split("=");
    if (isSource(old) && isSource(replacement) && rest.length === 0) return [old, replacement];
    throw new CommandError(
      `${JSON.stringify(text)} is not of the form OLD=NEW with two provider sources, such as telmate/proxmox=acme/proxmox.`,
    );
  });
  if (new Set(replacements.map(([old]) => old.toLowerCase())).size < replacements.length) {
    throw new CommandError("A provider source is replaced twice. Give each one new source.");
  }
  return replacements;
}

/** For each source in this state that is to be replaced, the new one with its host. */
export function replacementsIn(
  resources: readonly StateResource[],
  replacements: readonly Replacement[],
  openTofu: boolean,
): Map<string, string> {
  if (replacements.length === 0) return new Map();
  const providers = new Set(
    resources.flatMap(({ provider, instances }) => provider ?? instances.map((i) => i.provider)),
  );
  return new Map(
    [...providers].flatMap((provider): Replacement[] => {
      const source = tryParseProviderAddress(String(provider))?.source ?? "";
      const [, written = source] = replacements.find(([old]) => isNamedBy(source, old)) ?? [];
      const replacement = qualifySource(written, openTofu);
      return replacement === source ? [] : [[source, replacement]];
    }),
  );
}

/** Terraform would undo either mistake with the next apply, and the state would not read until then. */
export function checkReplacements(
  stack: string,
  replacements: ReadonlyMap<string, string>,
  required: ReadonlySet<string>,
): void {
  for (const [old, replacement] of replacements) {
    if (required.has(replacement) && !required.has(old)) continue;
    const problem = required.has(replacement) ? `still requires ${old}` : `does not require ${replacement}`;
    throw new CommandError(
      `The configuration of ${stack} ${problem}. Change the code first. It requires: ${[...required].join(", ")}.`,
    );
  }
}
