// A state in the wrong place reads as empty, just as that of a new environment does. These tell the two apart.
import fs from "node:fs";
import { groupBy, uniqueBy } from "../../model/collections";
import { objectsInState } from "../../model/state";
import { isMarker, type Transfer } from "../../model/transfers";
import type { State } from "../../terraform";
import { tryReadFile } from "../../terraform/files";
import { tryParseObject } from "../../terraform/json-text";
import type { Roots } from "../roots";
import { defaultStateFile } from "../gone-root";
import { givenUpIn, type Side } from "./cargo";
import type { Party } from "./parties";
import type { TransferFinding } from "./types";

/** A party with its state as it was pulled. */
export interface Member extends Party, Side {
  readonly stored: State;
}

type MemberOf = (stack: string) => Member;

/** Taking objects out of the source would take them out of the destination too. */
export function findSharedStates(members: readonly Member[]): TransferFinding[] {
  const byText = groupBy(
    members.filter(({ stored }) => stored.exists),
    ({ stored }) => stored.text,
  );
  return [...byText.values()].flatMap(([first, second]): TransferFinding | [] =>
    second
      ? {
          code: "transfer-same-state",
          stack: second.name,
          path: second.transfers[0]?.origin ?? second.name,
          message: `${first.name} and ${second.name} have one and the same state, or exact copies of it.`,
          fix: "Give each stack a backend or a workspace of its own. A renamed stack that has the old state needs no transfer.",
        }
      : [],
  );
}

export function findMissingSources(
  emptyHanded: readonly Transfer[],
  memberOf: MemberOf,
  roots: Roots,
): TransferFinding[] {
  const sourceless = emptyHanded.filter(({ fromStack }) => !memberOf(fromStack).stored.exists);
  return uniqueBy(sourceless, ({ fromStack, toStack }) => `${fromStack} ${toStack}`).flatMap(
    ({ fromStack, toStack, origin }): TransferFinding | [] => {
      const source = memberOf(fromStack);
      const doubt = tryFindDoubt(source, memberOf(toStack), roots);
      if (doubt === undefined) return [];
      return {
        code: "transfer-source-empty",
        stack: fromStack,
        path: origin,
        message: `There is no state of ${fromStack}${doubt}. If it is elsewhere, a deploy of ${toStack} would create its objects a second time.`,
        fix: `Check ${source.root ? "its backend" : "fromStack, fromBackend"} and the workspace. If this environment never had that stack, allow "${fromStack}:".`,
      };
    },
  );
}

function tryFindDoubt(source: Member, destination: Member, { directory, all }: Roots): string | undefined {
  if (destination.stored.objects().some((address) => !isMarker(address)))
    return `, although ${destination.name} is deployed`;
  if (source.root) return undefined;
  if (source.backend) return " in the backend that is given for it";
  if (destination.root?.terraform.backendType !== "local")
    return " in CDKTF's local file, and no other backend is given for it";
  const own = new Set(all.map(({ name }) => name));
  const stray = fs
    .readdirSync(directory)
    .flatMap((file) => /^terraform\.(.+)\.tfstate$/.exec(file)?.[1] ?? [])
    .find((stack) => !own.has(stack) && stack !== source.name && holdsObjects(defaultStateFile(directory, stack)));
  return stray && `, but there is one of ${stray}, which the app does not have`;
}

function holdsObjects(file: string): boolean {
  return objectsInState(tryParseObject(tryReadFile(file) ?? "") ?? {}).some((address) => !isMarker(address));
}

/** No rehearsal shows what a stack that is gone still holds. A mistyped path ends there. */
export function findLeftBehind(pending: readonly Transfer[], memberOf: MemberOf): TransferFinding[] {
  return uniqueBy(pending, ({ fromStack }) => fromStack).flatMap(({ fromStack, origin }): TransferFinding | [] => {
    const source = memberOf(fromStack);
    const isGivenUp = givenUpIn(source);
    const [first, ...others] = source.root ? [] : source.ledger.objects.filter(({ address }) => !isGivenUp(address));
    if (!first) return [];
    return {
      code: "transfer-left-behind",
      stack: fromStack,
      path: origin,
      message: `The app has no stack ${fromStack}, so nothing would manage ${first.address.text}${others.length > 0 ? ` and ${others.length} more` : ""} in its state.`,
      fix: `Correct the old path, or add a Transfer for each. To leave them in the old state, allow "${fromStack}:".`,
    };
  });
}
