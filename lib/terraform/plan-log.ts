import { type JsonObject, objectsIn } from "../model/json";
import { tryParseObject } from "./json-text";
import { type Plan, readPlan } from "./plan";

/** What the log of `plan -json` creates and deletes, without values. Absent if that is not all, as with a replacement. */
export function tryReadOutline(log: string): Plan | undefined {
  const messages = log.split("\n").flatMap((line) => objectsIn(tryParseObject(line)));
  const ofType = (wanted: string): JsonObject[] => messages.filter(({ type }) => type === wanted);
  const changes = ofType("planned_change")
    .flatMap(({ change }) => objectsIn(change))
    .filter(({ action }) => action === "create" || action === "delete")
    .flatMap(({ action, resource }) =>
      objectsIn(resource).map(({ module, resource_type: type, resource_name: name, resource_key: index }) => ({
        module_address: module,
        type,
        name,
        index,
        change: { actions: [action] },
      })),
    );
  const [summary] = objectsIn(ofType("change_summary")[0]?.changes);
  if (Number(summary?.add) + Number(summary?.remove) !== changes.length) return undefined;
  return readPlan({ format_version: "1.0", resource_changes: changes }, log, "The log of plan");
}
