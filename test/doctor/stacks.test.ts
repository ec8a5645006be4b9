import * as fs from "node:fs";
import { FaultyTool } from "../support/faults";
import { terraform } from "../support/tools";
import { dataEntry, stateOf } from "../terraform/root";
import { Stacks } from "../transfer/stacks";
import { listed } from "./support";

const pet = (attributes: object = {}) => ({
  ...dataEntry("a"),
  type: "random_pet",
  provider: 'provider["registry.terraform.io/hashicorp/random"]',
  instances: [{ schema_version: 0, attributes: { id: "a-b", length: 2, separator: "-", ...attributes } }],
});

/** Stacks that each declare a pet, with these states. Returns the defects, and how often schemas were asked for. */
function examine(states: Record<string, object[]>): { defects: string[]; asked: number } {
  const names = Object.keys(states);
  const stacks = new Stacks().code(
    names,
    names.map((name) => `provider(${name}, "random"); pet(${name}, "a");`).join(""),
  );
  for (const [name, resources] of Object.entries(states)) {
    fs.writeFileSync(stacks.stateFile(name), JSON.stringify(stateOf(...resources)));
  }
  const counter = new FaultyTool(terraform);
  const { findings } = stacks.project.json(["doctor"], 1, counter.env);
  return { defects: listed(findings), asked: counter.calls().filter((call) => call === "providers schema").length };
}

test("stacks with the same providers ask for their schemas once", () => {
  expect(examine({ one: [pet()], two: [pet()], three: [pet({ bogus: 1 })] })).toEqual({
    defects: ["attribute-unknown random_pet.a bogus"],
    asked: 1,
  });
});

test("a stack whose state names the built-in provider, which no lock file lists, gets its schemas too", () => {
  // At most four run at once, so the last finds the answer of another.
  const others = Object.fromEntries(["a", "b", "c", "d"].map((name) => [name, [pet()]]));
  expect(examine({ ...others, e: [pet(), dataEntry("left", { bogus: 1 })] })).toEqual({
    defects: ["attribute-unknown terraform_data.left bogus"],
    asked: 2,
  });
});
