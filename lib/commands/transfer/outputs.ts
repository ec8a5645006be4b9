// Stacks read each other through outputs, and a transfer needs new ones before any stack may apply.
import { tryParseExported } from "../../constructs/references/reading";
import { groupBy } from "../../model/collections";
import type { Configuration } from "../../model/configuration";
import { type JsonObject, objectsIn } from "../../model/json";
import { unwrapReference } from "../../model/statements";
import type { Plan } from "../../terraform";

/** The outputs that the plan sets although it leaves what they read as it is. They are true before the apply too. */
export function settledOutputs(plan: Plan, { files }: Configuration): JsonObject {
  const planned = plan.outputValues();
  const [blocks = {}] = files.flatMap(({ output }) => objectsIn(output));
  const changing = groupBy(
    plan.changes.filter(({ action }) => action !== "no-op"),
    ({ address }) => address.outermost.block,
  );
  const names = plan.outputChanges
    .map(({ name }) => name)
    .filter((name) => {
      const value = objectsIn(blocks[name])[0]?.value;
      const read =
        typeof value === "string" && /^\$\{[\w.-]+\}$/.test(value) && tryParseExported(unwrapReference(value));
      if (!read || !Object.hasOwn(planned, name) || mayBeRounded(planned[name])) return false;
      const attribute = read.block.isModule ? undefined : read.suffix.split(".")[1];
      return (changing.get(read.block.block) ?? []).every(
        ({ action, changedAttributes }) =>
          action === "update" && attribute !== undefined && !changedAttributes.includes(attribute),
      );
    });
  return Object.fromEntries(names.map((name) => [name, planned[name]]));
}

function mayBeRounded(value: unknown): boolean {
  if (typeof value === "number")
    return Number(value.toPrecision(15)) !== value || Math.abs(value) > Number.MAX_SAFE_INTEGER;
  return typeof value === "object" && value !== null && Object.values(value).some(mayBeRounded);
}

/** The name of the `terraform_remote_state` block that the framework wrote for a producer. */
export function tryFindReader({ files }: Configuration, producer: string): string | undefined {
  const plain = (text: string): string => text.replace(/[^\w-]/g, "");
  return files
    .flatMap(({ data }) => objectsIn(data))
    .flatMap((types) => objectsIn(types.terraform_remote_state))
    .flatMap((blocks) => Object.keys(blocks))
    .find((name) => plain(name).endsWith(plain(`cross-stack-reference-input-${producer}`)));
}
