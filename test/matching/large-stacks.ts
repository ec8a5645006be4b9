// Stacks of any size in the shapes that are hardest to match, as synthesized JSON before and after a rename.
import type { JsonObject } from "../../lib/model/json";
import { logicalId } from "../../lib/model/logical-id";

type Version = "old" | "new";

function stack(size: number, pathOf: (index: number) => string[], valueOf: (index: number) => unknown): JsonObject {
  const blocks: JsonObject = {};
  for (let index = 0; index < size; index++) {
    const path = pathOf(index);
    blocks[logicalId(path)] = {
      "//": { metadata: { path: `stack/${path.join("/")}` } },
      triggers_replace: valueOf(index),
    };
  }
  return { resource: { terraform_data: blocks } };
}

export const LARGE_STACKS = {
  distinct: (size, version) =>
    stack(
      size,
      (index) => [`${version}${index}`],
      (index) => `value ${index}`,
    ),
  "twins in a renamed construct": (size, version) =>
    stack(
      size,
      (index) => [version, `r${index}`],
      () => "same",
    ),
  "twins, each renamed": (size, version) =>
    stack(
      size,
      (index) => [`${version}${index}`],
      () => "same",
    ),
  "each wrapped alone": (size, version) =>
    stack(
      size,
      (index) => (version === "old" ? [`r${index}`] : [`w${index}`, `r${index}`]),
      () => "same",
    ),
  chain: (size, version) =>
    stack(
      size,
      (index) => [`${version}${index}`],
      (index) => (index === 0 ? "head" : `\${terraform_data.${version}${index - 1}.id}`),
    ),
  loop: (size, version) => {
    const list = JSON.stringify(Array.from({ length: size }, (_, index) => `value ${index}`));
    return {
      resource: {
        terraform_data: { [version]: { count: size, triggers_replace: `\${element(${list}, count.index)}` } },
      },
    };
  },
} satisfies Record<string, (size: number, version: Version) => JsonObject>;
