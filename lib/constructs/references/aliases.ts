import type { Address } from "../../model/address";
import type { Configuration } from "../../model/configuration";
import { quote } from "../../model/hcl/template";
import { rekeyed } from "./fallbacks";
import type { FormerBlock, KeyChange } from "./former-blocks";

/** What other stacks read of an instance, or of a block with none: suffixes such as `.id`, or an empty one for all. */
export type Readings = (address: Address) => Iterable<string>;

/** The outputs that a former block had, each as its suffix and an expression with the same value in the same shape. */
export function aliasesOf(former: FormerBlock, configuration: Configuration, readings: Readings): [string, string][] {
  const { address, renamed } = former;
  const changes = former.changes.filter(({ earlier }) => !earlier);
  const aliasesTo = (to: Address): [string, string][] =>
    to.parent ? [] : [...readings(to)].map((suffix) => [suffix, to.text + suffix]);
  if (changes.length === 0) return renamed.text === address.text ? [] : aliasesTo(renamed);

  const alive = changes.filter(({ to }) => configuration.declaresInstance(to) !== "no");
  const whole = former.unordered ? undefined : tryOldCollection(former, alive, configuration);
  const aliases = [
    ...alive.flatMap(({ key, to }) => (key === undefined ? aliasesTo(to) : [])),
    ...(whole === undefined ? [] : [["", whole] satisfies [string, string]]),
  ];
  // A computed key may be gone, and an output that nobody needs must not fail the plan.
  const certain = alive.every(({ to }) => configuration.declaresInstance(to) === "yes");
  return certain ? aliases : aliases.map(([suffix, value]) => [suffix, `try(${value}, null)`]);
}

/** All instances under their old keys. With a part of them, a consumer's loop would destroy what it made for the rest. */
function tryOldCollection(
  { address, renamed }: FormerBlock,
  changes: readonly KeyChange[],
  configuration: Configuration,
): string | undefined {
  if (changes.length === 0 || changes.some(({ key, to }) => key === undefined || to.parent)) return undefined;
  const rest = configuration.tryFindBlock(renamed)?.repetition.kind;
  const counted = changes.every(({ key }) => typeof key === "number");
  if (rest === (counted ? "count" : "for_each")) {
    const inOneMap = !counted && !renamed.parent && changes.every(({ to }) => to.block === renamed.block);
    return inOneMap && renamed.text !== address.text
      ? rekeyed(renamed.text, new Map(changes.map(({ key, to }) => [to.key, key])), true)
      : undefined;
  }
  const sorted = changes.toSorted((left, right) => Number(left.key) - Number(right.key));
  return counted && sorted.every(({ key }, position) => key === position)
    ? `[${sorted.map(({ to }) => to.text).join(", ")}]`
    : `{ ${changes.map(({ key, to }) => `${quote(String(key))} = ${to.text}`).join(", ")} }`;
}
