// Whichever step of a history a state stopped at, the latest code must lead each object to its place.
import { Construct } from "constructs";
import * as fc from "fast-check";
import { Address } from "../../lib/model/address";
import { Configuration } from "../../lib/model/configuration";
import { predictFates } from "../../lib/model/fates";
import { SETUP, setups } from "../constructs/scenarios";
import { synthForRemoteBackend } from "../constructs/synth";
import { type Build, Deployment, expectEmpty } from "../support/terraform";
import { build, describeHistory, histories, MODULE_FILES, objectsOf, type Version } from "./histories";
import { runs } from "./keys";

interface Case {
  readonly versions: readonly Version[];
  readonly step: number;
}

const normal = (address: string): string => Address.parse(address).text;

async function casesOf(count: number): Promise<Case[]> {
  return (await fc.sample(histories, runs(count))).flatMap((versions) =>
    versions.map((_, step) => ({ versions, step })),
  );
}

/** Synthesizes one version of each case, and returns the addresses of its objects. */
function synth(
  deployment: Deployment,
  cases: readonly Case[],
  pick: (each: Case) => Version,
  isRemote = false,
): Map<number, string>[] {
  for (const [file, text] of Object.entries(MODULE_FILES)) deployment.write(file, text);
  let objects: Map<number, string>[] = [];
  const buildAll: Build = (stack) => {
    objects = cases.map((each, index) => {
      const scope = new Construct(stack, `s${index}`);
      build(scope, pick(each));
      return objectsOf(scope, pick(each));
    });
  };
  if (isRemote) synthForRemoteBackend(deployment, buildAll);
  else deployment.synth(buildAll);
  return objects;
}

/** The cases in which an object does not end where it should. `outcomes` has a new address, or a fate, by old address. */
function failures(
  cases: readonly Case[],
  before: Map<number, string>[],
  after: Map<number, string>[],
  outcomes: Map<string, string>,
): string[] {
  return cases.flatMap(({ versions, step }, index) =>
    [...before[index]!].flatMap(([object, address]) => {
      const target = after[index]!.get(object);
      const [expected, actual] = [target ? normal(target) : "forgotten", outcomes.get(normal(address))];
      return actual === expected
        ? []
        : [`${describeHistory(versions)} | step ${step}: ${normal(address)} is ${actual}`];
    }),
  );
}

test.each(setups.swapped)(`random refactors end clean on ${SETUP}`, async (options) => {
  const cases = await casesOf(40);
  const deployment = new Deployment(options);
  const before = synth(deployment, cases, ({ versions, step }) => versions[step]!);
  deployment.apply();
  // For a remote backend, renames pass through the module that stops unlisted instances.
  for (const isRemote of [false, true]) {
    const after = synth(deployment, cases, ({ versions }) => versions.at(-1)!, isRemote);

    const { actions, previous } = deployment.plan();
    const outcomes = Object.entries(actions).map(([address, action]): [string, string] => [
      normal(previous[address] ?? address),
      action === "no-op" ? normal(address) : action === "forget" ? "forgotten" : action,
    ]);
    expect(failures(cases, before, after, new Map(outcomes))).toEqual([]);
    expect(new Set(Object.values(actions))).toEqual(new Set(["no-op", "forget"]));
  }
  deployment.apply();
  expectEmpty(deployment.plan());
});

test("many more end clean in the model", async () => {
  const deployment = new Deployment();
  const wrong = (await fc.sample(histories, runs(400))).flatMap((versions) => {
    let before: Map<number, string>[] = [];
    for (const [file, text] of Object.entries(MODULE_FILES)) deployment.write(file, text);
    try {
      deployment.synth((stack) => {
        build(stack, versions.at(-1)!);
        before = versions.map((version) => objectsOf(stack, version));
      });
    } catch (error) {
      return [`${describeHistory(versions)} | ${(error as Error).message.replace(/\s+/g, " ")}`];
    }
    const configuration = new Configuration([deployment.config()], "main");
    return before.flatMap((objects, step) => {
      const { fates } = predictFates({
        objects: [...objects.values()].map(Address.parse),
        configuration,
        statements: configuration.statements,
      });
      const outcomes = fates.map(({ from, to, action }): [string, string] => [
        from.text,
        action === "kept" || action === "unknown" ? to.text : action,
      ]);
      return failures([{ versions, step }], [objects], [before.at(-1)!], new Map(outcomes));
    });
  });
  expect(wrong.sort((left, right) => left.length - right.length)).toEqual([]);
});
