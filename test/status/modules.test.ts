import { synthWithoutState } from "../constructs/synth";
import { Project } from "../support/project";
import { changes, expectEmpty } from "../support/terraform";
import { codes, table } from "./support";

const PET = 'resource "random_pet" "x" {}\n';
const OWN_PROVIDER = 'provider "random" {}\n';

test("an object that a deploy would destroy is reported, with or without tracking", () => {
  const untracked = { track: "" };
  const project = new Project().deploy(`data(stack, "a"); data(stack, "b"); data(stack, "c");`, untracked);
  project.code(
    `new Moved(stack, "typo", { fromPath: "aa", to: data(stack, "z") });
    new Removed(stack, "meant", { from: "terraform_data.b", destroy: true });
    data(stack, "c");`,
    untracked,
  );
  const status = project.json(["status"], 1);
  expect(status.findings).toMatchObject([{ code: "deploy-destroys", address: "terraform_data.a" }]);
  expect(table(status)).toEqual({ "main default": { "main/typo": "not applicable", "main/meant": "pending" } });
  synthWithoutState(project);
  expect(changes(project.deployment.plan())).toMatchObject({ "terraform_data.a": "delete" });
});

test("providers are followed through calls as Terraform follows them", () => {
  const project = new Project();
  const { deployment } = project;
  const requirement = (aliases = "") =>
    `terraform {\n required_providers {\n random = { source = "hashicorp/random", configuration_aliases = [${aliases}] }\n }\n}\n`;
  project.write("modules/plain/main.tf", requirement() + PET);
  project.write("modules/own/main.tf", `${requirement()}${OWN_PROVIDER}${PET}module "n" { source = "../plain" }\n`);
  project.write(
    "modules/aliased/main.tf",
    `${requirement("random.in")}resource "random_pet" "x" {\n provider = random.in\n}\n`,
  );
  const calls = `provider(stack, "random"); const r = provider(stack, "random", "r");
    localModule(stack, "inherits", "./modules/plain");
    localModule(stack, "passed", "./modules/plain", { providers: [r] });
    localModule(stack, "aliased", "./modules/aliased", { providers: [{ provider: r, moduleAlias: "in" }] });
    const own = localModule(stack, "own", "./modules/own");`;
  project.deploy(calls);
  expect(project.json(["status"]).findings).toEqual([]);

  project.write("modules/own/main.tf", `${requirement()}${PET}module "n" { source = "../plain" }\n`);
  expectEmpty(project.synth().deployment.plan());
  const { findings } = project.json(["status"], 1);
  expect(findings).toMatchObject([{ message: expect.stringContaining("it and 1 more to module.own.provider[") }]);

  project.code(`${calls} new ProviderMove(stack, "up", { module: own, providers: [r] });`).synth();
  const before = project.json(["status"], 1);
  expect(codes(before)).toEqual(["provider-not-rebound main, workspace default"]);
  expect(table(before)).toEqual({ "main default": { "main/up": "pending" } });
  deployment.plan();
  deployment.apply();
  expect(table(project.json(["status"]))).toEqual({ "main default": { "main/up": "applied" } });
  expect(project.json(["prune"]).declarations).toEqual([
    { path: "main/up", advice: expect.stringContaining("pass its providers to module.own") },
  ]);
});
