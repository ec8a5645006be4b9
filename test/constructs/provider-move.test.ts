import type { ProviderMoveProps } from "cdktf-migrate";
import type { Construct } from "constructs";
import { localModule, pet, provider } from "../support/resources";
import { describeSuite, nameAt, rootProvider, type Scenario, setups, type Suite } from "./scenarios";

const ORPHANED = "Provider configuration not present";

/** Each table has a module whose provider block is the default one, and a module whose block has an alias. */
function suite(source: string): Suite {
  const files: Record<string, string> = {};
  const scenarios = [undefined, "in"].flatMap((alias) =>
    table(source, alias, files).map((each) => ({ ...each, name: `${each.name} (${alias ? "alias" : "default"})` })),
  );
  return {
    files,
    scenarios,
    common: (stack) => [undefined, "r"].map((alias) => provider(stack, "random", alias, source)),
  };
}

function table(source: string, alias: string | undefined, files: Record<string, string>): Scenario[] {
  const key = alias ? `random.${alias}` : "random";
  const requirement = (...aliases: string[]) =>
    `terraform {\n required_providers {\n random = { source = "${source}", configuration_aliases = [${aliases}] }\n }\n}\n`;
  const pets = (name: string, ...ids: string[]) =>
    ids.map((id) => `resource "random_pet" "${id}" {\n provider = ${name}\n}\n`).join("");
  /** A module, and another that calls it as `n`. */
  const modules = (name: string, text: string, callArguments = "") => {
    const inner = `${name}-${key}`;
    files[`modules/${inner}/main.tf`] = text;
    files[`modules/outer-${inner}/main.tf`] =
      `${requirement()}module "n" {\n source = "../${inner}"\n ${callArguments}\n}\n`;
    return { inner: `./modules/${inner}`, outer: `./modules/outer-${inner}` };
  };
  const block = `provider "random" {\n${alias ? `alias = "${alias}"\n` : ""}}\n`;
  const own = modules("own", requirement() + block + pets(key, "x", "y"));
  const versions = (name: string, header: string, provider: string, callArguments?: string) => ({
    both: modules(`${name}-both`, header + pets(provider, "x", "y"), callArguments),
    onlyY: modules(`${name}-y`, header + pets(provider, "y"), callArguments),
  });
  const passedOn = versions("passed", requirement(...(alias ? [key] : [])), key, `providers = { ${key} = random }`);
  // The controls only delete the provider block, and leave the rest to inheritance.
  const inheriting = versions("inheriting", requirement(), "random");

  const root = (s: Construct) => rootProvider(s, "random", "r");
  const providers = (s: Construct) => [alias ? { provider: root(s), moduleAlias: alias } : root(s)];
  const rootPet = (s: Construct, id: string) => pet(s, id, { provider: root(s) });
  const rebound = { provider: `${source}.r` };

  const cells = [false, true].flatMap((nested): Scenario[] => {
    const where = nested ? "nested" : "direct";
    const inner = nested ? "module.m.module.n" : "module.m";
    const [x, y] = [`${inner}.random_pet.x`, `${inner}.random_pet.y`];
    const before = (s: Construct) => localModule(s, "m", nested ? own.outer : own.inner);
    const stays = (s: Construct, id: string, all: boolean, isControl: boolean): ProviderMoveProps => {
      const version = (isControl ? inheriting : passedOn)[all ? "both" : "onlyY"];
      const call = localModule(s, id, nested ? version.outer : version.inner);
      return { module: nested ? { module: call, address: "module.n" } : call, providers: providers(s) };
    };
    const gone = (s: Construct) => (nested ? { module: `module.${nameAt(s, "m")}.module.n` } : { fromPath: "m" });

    const rows: Omit<Scenario, "before">[] = [
      {
        name: "the call and its resources stay",
        after: (s, { ProviderMove }, isControl) => new ProviderMove(s, "p", stays(s, "m", true, isControl)),
        plan: [],
        control: "nothing",
        state: { [x]: rebound },
      },
      ...(["move", "forget", "destroy"] as const).map((fate) => ({
        name: `the call stays, and one resource is to ${fate}`,
        after: ((s, { ProviderMove }, isControl) =>
          new ProviderMove(s, "p", {
            ...stays(s, "m", false, isControl),
            resources: { "random_pet.x": fate === "move" ? rootPet(s, "x") : fate },
            remaining: "forget",
          })) satisfies Scenario["after"],
        plan: [{ move: `${x} -> random_pet.x`, forget: `forget ${x}`, destroy: `delete ${x}` }[fate]],
        state: { [y]: rebound },
      })),
      {
        name: "the call is gone, and all moves to the root",
        after: (s, { ProviderMove }) =>
          new ProviderMove(s, "p", {
            ...gone(s),
            resources: { "random_pet.x": rootPet(s, "x"), "random_pet.y": rootPet(s, "y") },
          }),
        plan: [`${x} -> random_pet.x`, `${y} -> random_pet.y`],
        state: { "random_pet.x": rebound },
      },
      ...(["forget", "destroy"] as const).flatMap((remaining) => {
        const verb = (fate: string) => (fate === "forget" ? "forget" : "delete");
        const other = remaining === "forget" ? "destroy" : "forget";
        const row = (name: string, resources: (s: Construct) => ProviderMoveProps["resources"], plan: string[]) => ({
          name: `the call is gone, ${name} and the rest is to ${remaining}`,
          after: ((s, { ProviderMove }) =>
            new ProviderMove(s, "p", {
              ...gone(s),
              providers: providers(s),
              resources: resources(s),
              remaining,
            })) satisfies Scenario["after"],
          plan: [...plan, `${verb(remaining)} ${y}`],
        });
        return [
          row("nothing is listed", () => ({}), [`${verb(remaining)} ${x}`]),
          row("one resource moves", (s) => ({ "random_pet.x": rootPet(s, "x") }), [`${x} -> random_pet.x`]),
          row(`one resource is to ${other}`, () => ({ "random_pet.x": other }), [`${verb(other)} ${x}`]),
          row("one resource is mistyped", (s) => ({ "random_pet.typo": rootPet(s, "x") }), [
            `${verb(remaining)} ${x}`,
            "create random_pet.x",
          ]),
        ];
      }),
      ...(["forget", "destroy"] as const).map((fate) => ({
        name: `the call is renamed, and an orphan is to ${fate}`,
        after: ((s, { Moved, ProviderMove }, isControl) => {
          const props = stays(s, "k", false, isControl);
          new Moved(s, "move", { fromPath: "m", to: s.node.findChild("k") });
          new ProviderMove(s, "p", { ...props, resources: { "random_pet.x": fate }, remaining: "forget" });
        }) satisfies Scenario["after"],
        plan: [`${fate === "forget" ? "forget" : "delete"} ${x}`, `${y} -> ${y.replace("module.m", "module.k")}`],
      })),
      {
        name: "the call is renamed, with no orphan",
        after: (s, { Moved, ProviderMove }, isControl) => {
          new ProviderMove(s, "p", stays(s, "k", true, isControl));
          new Moved(s, "move", { fromPath: "m", to: s.node.findChild("k") });
        },
        plan: [x, y].map((address) => `${address} -> ${address.replace("module.m", "module.k")}`),
      },
    ];
    return rows.map((row) => ({ before, control: ORPHANED, ...row, name: `${where}: ${row.name}` }));
  });
  return cells;
}

describe("hashicorp/random", () => {
  const { scenarios, ...rest } = suite("hashicorp/random");
  describeSuite(setups.straight, {
    ...rest,
    scenarios: [
      ...scenarios,
      {
        name: "a resource moves while its provider alias goes away",
        before: (s) => pet(s, "a", { provider: provider(s, "random", "east") }),
        after: (s, { Moved }) =>
          new Moved(s, "move", { fromPath: "a", to: pet(s, "b", { provider: rootProvider(s, "random", "r") }) }),
        plan: ["random_pet.a -> random_pet.b"],
        control: ORPHANED,
        state: { "random_pet.b": { provider: "hashicorp/random.r" } },
      },
    ],
  });
});

describe("a third party's namespace", () => {
  const { scenarios, ...rest } = suite("acme/random");
  // The namespace matters only to the stubs and passthroughs, so one scenario of each kind will do.
  const kinds = /nothing is listed|stays, and one resource is to forget|orphan is to forget/;
  describeSuite(setups.swapped, { ...rest, scenarios: scenarios.filter(({ name }) => kinds.test(name)) });
});
