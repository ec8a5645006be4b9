// One line of code makes a declaration in each stack and construct that it serves, and deleting it deletes them all.
import type { Site } from "../status/sites";
import { STATES_FILE } from "../status/states-file";
import type { Selection } from "./selection";
import type { SpentDeclaration } from "./types";

type Declarations = Selection<SpentDeclaration>;

/** Nothing tells which line made a declaration, so all with one id count as twins. */
function idOf(path: string): string {
  return path.slice(path.lastIndexOf("/") + 1);
}

/** Returns a function that keeps each spent declaration whose twin stays, or may lie in a stack that was not read. */
export function twinKeeper(
  sites: readonly Site[],
  selections: readonly Declarations[],
): (selection: Declarations) => Declarations {
  const read = new Set(sites.map(({ stack }) => stack.name));
  const syntheses = [...new Set(sites.map(({ synthesis }) => synthesis))];
  const mayServe = (stack: string, advice: string): string =>
    `The same line of code may serve ${stack}, which was not read. ${advice}`;

  const reasons = new Map<string, string>();
  // Both stacks of a transfer have its declaration.
  const judged = new Set(sites.flatMap(({ stack }) => stack.outline.declared.map(({ origin }) => origin)));
  for (const { name, outline } of syntheses.flatMap(({ stacks }) => stacks)) {
    for (const { origin } of outline.declared)
      if (!judged.has(origin)) reasons.set(idOf(origin), mayServe(name, "Name that stack too."));
  }
  for (const { name } of selections.flatMap(({ kept }) => kept))
    reasons.set(idOf(name), `The same line of code may make ${name}, which stays.`);
  const made = new Set(syntheses.flatMap(({ stacks }) => stacks.map(({ name }) => name))).union(read);
  const elsewhere = syntheses.flatMap(({ tracking }) => tracking?.otherStacks ?? []).find((name) => !made.has(name));
  const forAll = elsewhere && mayServe(elsewhere, `List it in ${STATES_FILE}, with the env that makes it.`);

  const reasonFor = (path: string): string | undefined => reasons.get(idOf(path)) ?? forAll;
  return ({ spent, kept }) => ({
    spent: spent.filter(({ path }) => reasonFor(path) === undefined),
    kept: [
      ...kept,
      ...spent.flatMap(({ path }) => {
        const reason = reasonFor(path);
        return reason === undefined ? [] : { name: path, reason };
      }),
    ],
  });
}
