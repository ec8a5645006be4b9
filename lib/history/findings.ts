import type { Diagnostic } from "../model/diagnostics";
import type { Move } from "../model/statements";
import { type Comparison, holdsObjects, type Loss } from "./comparison";
import type { Crossing } from "./crossings";
import { listGainedInstances, type LostDefaultInstance } from "./default-instances";
import type { TrackedObject } from "./inventory";
import type { LossMatching } from "./losses";
import type { PathDependentValue, PathToken } from "./path-values";
import type { Recorded } from "./replay";
import type { Entry, Snapshot } from "./snapshot";
import { pairByName } from "./stack-names";
import type { Takeover } from "./takeovers";

const GENERATE = "npx cdktf-migrate generate";
const LISTED = 5;

/** The objects of a stack that its snapshot lacks. */
export interface Newcomers {
  readonly stack: string;
  /** Whether the stack had no object before. */
  readonly isNew: boolean;
  readonly added: readonly TrackedObject[];
}

function listSome(items: readonly string[]): string {
  return items.slice(0, LISTED).join(", ") + (items.length > LISTED ? ` and ${items.length - LISTED} more` : "");
}

/** Each loss with its likely new home. */
export function describeLosses(stack: string, matching: LossMatching): Diagnostic[] {
  const lost = ({ entry, blockedMove }: Loss, hint: string): Diagnostic[] => {
    if (!holdsObjects(entry)) return [];
    return [
      {
        code: "object-lost",
        path: entry.path === undefined ? stack : `${stack}/${entry.path}`,
        address: entry.address.text,
        message: `Terraform would destroy ${entry.opaque ? "all that it holds" : "it"}. ${hint}`,
        fix: blockedMove
          ? `Move it to an address that is free. If ${blockedMove.to.text} was never deployed, run "${GENERATE}" with --undeployed for it.`
          : `Run "${GENERATE}".`,
      },
    ];
  };
  return [
    ...matching.matches.flatMap(({ loss, object, reason, follows }) =>
      lost(
        loss,
        follows
          ? `That holds for a state that still has this earlier address of ${object.address.text}.`
          : `It is likely ${object.address.text} now: ${reason}.`,
      ),
    ),
    ...matching.leftovers.flatMap(({ loss, reason, candidates, crossing }) => {
      if (crossing) return lost(loss, describeCrossing(crossing));
      const perhaps = candidates.length > 0 ? ` It may be ${candidates.map(({ text }) => text).join(" or ")} now.` : "";
      return lost(loss, `No new home is certain: ${reason}.${perhaps}`);
    }),
    ...matching.displacements.map((displacement) => describeDisplacement(stack, displacement)),
  ];
}

export function describeLostDefault(stack: string, { entry, at, candidates }: LostDefaultInstance): Diagnostic {
  const gained = listSome(candidates.slice(0, LISTED).map(({ text }) => text));
  return {
    code: "object-lost",
    path: entry.path === undefined ? stack : `${stack}/${entry.path}`,
    address: entry.address.text,
    message: `With each variable at its default, the code no longer declares ${at.text}, so Terraform would destroy it.${gained && ` The defaults now declare ${gained}.`}`,
    fix: `Run "${GENERATE}".`,
  };
}

export function describePathDependentValue({ stack, object, entry, attributes }: PathDependentValue): Diagnostic {
  const causes = attributes.map(
    ({ name, token: { kind, current, previous } }) =>
      `Attribute "${name}" holds the ${kind} ${JSON.stringify(current)}, which ${previous === undefined ? "has changed" : `was ${JSON.stringify(previous)}`}.`,
  );
  const effect = `Terraform would update or replace ${object.address.block}, which no move prevents.`;
  const isCertain = attributes.some(({ token }) => token.isCertain);
  const pins = new Set(attributes.map(({ name, token }) => describePin(name, token)));
  return {
    code: "path-dependent-value",
    path: object.path === undefined ? stack : `${stack}/${object.path}`,
    address: entry.address.withKey(undefined).text,
    message: `${causes.join(" ")} ${isCertain ? "" : "The match may be a coincidence. If the value is made from the path, "}${effect}`,
    fix: `${[...pins].join(" ")} ${isCertain ? "To accept the change instead" : "If the value is a constant, or to accept the change"}, run "${GENERATE}" and answer with --keep.`,
  };
}

function describePin(attribute: string, { kind, previous }: PathToken): string {
  const literal = JSON.stringify(previous);
  if (kind === "asset id") {
    return previous === undefined
      ? `To pin "${attribute}", create the TerraformAsset at its previous construct path.`
      : `To pin "${attribute}", keep the asset's id: new TerraformAsset(TerraformStack.of(this), ${literal}, { ... }).`;
  }
  const pin = `To pin "${attribute}", write ${literal} in place of ${kind.replace("logical id", "friendlyUniqueId")}`;
  return kind === "logical id" ? `${pin}, or call overrideLogicalId(${literal}) before the id is read.` : `${pin}.`;
}

export function describeCrossing({ toStack, object, reason, doubt }: Crossing): string {
  const home = `${object.address.text} in the stack ${toStack}`;
  return doubt === undefined ? `It is likely ${home} now: ${reason}.` : `It may be ${home} now, but ${doubt}.`;
}

export function describeDisplacement(
  stack: string,
  { kind, moves, gone }: LossMatching["displacements"][number],
): Diagnostic {
  const address = moves[0]?.from.address;
  const name = { swap: "a swap", shift: "a shift", reuse: "a reused name" }[kind];
  const went = listSome(moves.map(({ from, to }) => `${from.address.text} is now at ${to.address.text}`));
  const dropped = gone.length > 0 ? `; ${listSome(gone.map((subject) => subject.address.text))} is gone` : "";
  const byKey = moves.every(
    ({ from, to }) => from.address.withKey(undefined).text === to.address.withKey(undefined).text,
  );
  const rename = byKey
    ? `give the construct of ${address?.withKey(undefined).text ?? ""} a new id`
    : "give each construct that has taken an old name an id that the stack never had";
  return {
    code: "objects-displaced",
    path: stack,
    address: address?.text,
    message: `This looks like ${name}: ${went}${dropped}. Terraform would change each object in place or replace it, and refuses a move from an address that is still declared.`,
    fix: `Tell "${GENERATE}" whether they moved or were edited; it records a transfer that reorders the state. To leave the state to Terraform instead, first ${rename}; one apply then moves everything.`,
  };
}

export function describeTakeover({ stack, entry: { address, path }, homes }: Takeover): Diagnostic {
  const places = homes.map(
    (home) => home.object.address.text + (home.stack === stack ? "" : ` in the stack ${home.stack}`),
  );
  return {
    code: "objects-displaced",
    path: path === undefined ? stack : `${stack}/${path}`,
    address: address.text,
    message: `It has other values now, and those that it had are new at ${places.join(" or ")}. If the object went there, Terraform would change it in place or replace it, and create it a second time.`,
    fix: `Tell "${GENERATE}" whether it moved or was edited.`,
  };
}

export function describeReplacedModule(stack: string, { address, path }: TrackedObject): Diagnostic {
  return {
    code: "module-replaced",
    path: path === undefined ? stack : `${stack}/${path}`,
    address: address.withKey(undefined).text,
    message:
      "It calls another module now. Terraform would destroy each object that the new one does not declare under the same name.",
    fix: `Check the plan with "npx cdktf-migrate verify", then run "${GENERATE}" with --keep for this address.`,
  };
}

export function describeDouble(stack: string, [earlier, later]: readonly [Entry, Entry]): Diagnostic {
  return {
    code: "address-reused",
    path: stack,
    address: earlier.address.text,
    message: `It is the earlier address of ${later.address.text}, and is declared again. A state that has not applied that move would take the old object for the new one.`,
    fix: `Choose another id. Or, if every state has applied the move, run "${GENERATE}" with --undeployed for this address.`,
  };
}

export function describeDeadMove({ from, to, origin }: Move): Diagnostic {
  return {
    code: "dead-move",
    path: origin,
    address: from.text,
    message: `It is to move to ${to.text}, which its stack neither declares nor removes, so Terraform would destroy it.`,
    fix: 'Correct the stack or the target in this file. If every state has passed it, run "npx cdktf-migrate prune".',
  };
}

export function describeLag(
  stack: string,
  snapshot: Snapshot | undefined,
  { kept, added, unrecorded }: Comparison,
): Diagnostic | undefined {
  const addresses = [...added, ...unrecorded].map(({ address }) => address);
  kept.forEach((entry, object) => {
    if (entry.defaultKeys) for (const address of listGainedInstances(object, entry)) addresses.push(address);
  });
  if (snapshot && addresses.length === 0) return undefined;
  const missing = listSome(addresses.map(({ text }) => text));
  return {
    code: "snapshot-behind",
    path: stack,
    message: snapshot ? `Its snapshot lacks ${missing}.` : "It has no snapshot, so nothing guards it.",
    fix: `Run "${GENERATE}" outside CI, and commit the files that it writes.`,
  };
}

/** The new stack that declares most of a snapshot's addresses. */
export function tryFindSuccessor(
  { stack: gone, entries }: Snapshot,
  newcomers: readonly Newcomers[],
): string | undefined {
  const addresses = new Set(entries.map(({ address }) => address.text));
  const shares = newcomers
    .filter(({ isNew }) => isNew)
    .map(({ stack, added }) => ({ stack, shared: added.filter(({ address }) => addresses.has(address.text)).length }));
  // Copies of a stack for several environments all qualify, even if one of them lacks a resource or two.
  const heirs = shares.flatMap(({ stack, shared }) => (shared * 2 > addresses.size ? stack : []));
  return heirs.length > 1 ? heirs[pairByName([gone], heirs)[0]?.[1] ?? -1] : heirs[0];
}

export function describeLostStack(
  snapshot: Snapshot | undefined,
  newcomers: readonly Newcomers[],
): Diagnostic | undefined {
  if (!snapshot?.entries.some(holdsObjects)) return undefined;
  const { stack, entries } = snapshot;
  const objects = listSome(entries.filter(holdsObjects).map(({ address }) => address.text));
  const successor = tryFindSuccessor(snapshot, newcomers);
  return {
    code: "stack-lost",
    path: stack,
    message:
      successor === undefined
        ? `The app no longer has this stack, so nothing would manage ${objects}.`
        : `It looks renamed to ${successor}. If its state's location follows its name, as the default one does, Terraform would start from an empty state and create ${objects} again.`,
    fix: `Run "${GENERATE}", which records where its objects are now. If only another environment has it, list it in trackMigrations(app, { otherStacks }).`,
  };
}

/**
 * Statements about a stack that is not there would be ignored, and with them the moves that protect its objects.
 * `elsewhere` has the stacks with a snapshot, and those of other environments.
 */
export function describeUnknownStacks(
  records: ReadonlyMap<string, Recorded>,
  present: readonly string[],
  elsewhere: readonly string[],
): Diagnostic[] {
  const [inApp, known] = [new Set(present), new Set(elsewhere)];
  return [...records].flatMap(([stack, { retired, transfers = [], origin: path = stack }]): Diagnostic[] => {
    if (retired && inApp.has(stack) && transfers.length > 0) {
      return [
        {
          code: "stack-name-reused",
          path,
          message: `It says that the stack ${stack} is gone, so a transfer would take the new one's objects for the old one's.`,
          fix: 'Give the new stack another id. Or, once every state has passed this migration, run "npx cdktf-migrate prune".',
        },
      ];
    }
    if (retired || inApp.has(stack) || known.has(stack)) return [];
    return [
      {
        code: "stack-unknown",
        path,
        message: `It names the stack ${JSON.stringify(stack)}, which has neither code nor a snapshot, so its statements would have no effect. The stacks are: ${listSome(present)}.`,
        fix: `Correct the name, or restore the snapshot from version control. If the stack is gone, run "${GENERATE}" with --forget ${stack}:`,
      },
    ];
  });
}
