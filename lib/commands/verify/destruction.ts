import { scratchAddress } from "../../constructs/emitter/scratch";
import type { Address } from "../../model/address";
import type { Diagnostic } from "../../model/diagnostics";
import { MoveRoutes } from "../../model/move-graph";
import { kindOfKey } from "../../model/repetition";
import type { ResourceChange } from "../../terraform";
import type { Evidence, PlannedObject } from "./evidence";

export function findUndeclaredDestroys({ objects, model }: Evidence): PlannedObject[] {
  const deleted = objects.filter(({ change }) => change.action === "delete");
  if (deleted.length === 0) return [];
  const { configuration, statements } = model;
  const routes = new MoveRoutes(statements.moves);
  const abandoned = new Set(model.abandoned.map(({ from }) => from.text));
  // Inside a module that cannot be read, the model gives no object its `removed` block.
  const removed = new Set(statements.removals.flatMap(({ from, destroy }) => (destroy ? from.text : [])));
  // A state that lags behind still has the object, and later moves carry it along.
  const recorded = new Set(
    model.destroyed.flatMap(({ from }) => [from.text, routes.destination(from, from.key === undefined).text]),
  );
  // `transfer` parks what it displaces at an address that nothing declares.
  const displacing =
    model.transfers?.filter(({ displaced, role }) => displaced === "destroy" && role !== "source") ?? [];
  for (const { to } of displacing.flatMap(({ routes }) => routes)) abandoned.add(scratchAddress(to, "destroyed").text);
  const isRecorded = (step: Address): boolean => {
    if (recorded.has(step.text)) return !step.isModule || configuration.declaresInstance(step) === "no";
    // Where the name has a new use, the record is about the old kind of key alone.
    const kind = configuration.tryFindBlock(step)?.repetition.kind;
    return recorded.has(step.withKey(undefined).text) && kind !== kindOfKey(step.key);
  };
  const isGivenUp = (address: Address): boolean => address.steps.some(isRecorded) || isWithin(address, abandoned);

  return deleted.filter(({ change, fate }) => {
    if (fate.action === "kept" || fate.action === "forgotten") return true;
    if (fate.removal) return false;
    if (fate.action === "unknown" && !fate.blockedMove && isWithin(change.address, removed)) return false;
    return fate.blockedMove !== undefined || ![fate.from, change.address].some(isGivenUp);
  });
}

function isWithin(address: Address, blocks: ReadonlySet<string>): boolean {
  return address.withoutKeys().steps.some(({ text }) => blocks.has(text));
}

const CAUSES: Readonly<Record<string, string>> = {
  delete_because_no_resource_config: "the code no longer declares it",
  delete_because_no_module: "the code no longer declares the module instance that holds it",
  delete_because_no_move_target: "the code does not declare that",
  delete_because_wrong_repetition: "its block takes another kind of key",
  delete_because_count_index: "its index is beyond count",
  delete_because_each_key: "for_each does not have its key",
};

export function describeDestroy({ change, fate }: PlannedObject, stack: string): Diagnostic {
  const { from, blockedMove } = fate;
  const finding = { code: "undeclared-destroy", path: stack, address: from.text } as const;
  if (blockedMove) {
    return {
      ...finding,
      message: `The plan destroys it. The move from ${blockedMove.from.text} to ${blockedMove.to.text} does not happen, because the state has something there already.`,
      fix: "Move it to an address that the state does not have, or free that address in an earlier apply.",
    };
  }
  const cause = CAUSES[change.reason ?? ""];
  const moves = change.address.text === from.text ? "" : `moves it to ${change.address.text} and then `;
  return {
    ...finding,
    message: `The plan ${moves}destroys it${cause === undefined ? "" : `, since ${cause}`}.`,
    fix: "If it moved, declare a move from exactly this address, or run generate --from-plan. If it is to go, declare it removed, or allow it.",
  };
}

export function describeReplace(change: ResourceChange, stack: string): Diagnostic {
  // Later steps of a path can be map keys, which are data.
  const attributes = [...new Set(change.replacePaths.map(([attribute]) => attribute))].sort().join(", ");
  const cause =
    attributes === ""
      ? (change.reason
          ?.replace(/^replace_(because_)?/, " (")
          .replaceAll("_", " ")
          .concat(")") ?? "")
      : `, because of ${attributes}`;
  const place = { path: stack, address: change.address.text };
  if (change.importing) {
    return {
      code: "import-replaces",
      ...place,
      message: `The plan imports it and then replaces it${cause}. The imported object would be destroyed.`,
      fix: "Set each such attribute to what the import reads, or list it in ignore_changes.",
    };
  }
  const moved = change.previousAddress ? `moves it from ${change.previousAddress.text} and then ` : "";
  return {
    code: "undeclared-replace",
    ...place,
    message: `The plan ${moved}replaces it${cause}.`,
    fix: "Undo the change that forces this. If a new object is meant, allow it.",
  };
}
