// A year in the life of one app. dev deploys every release, stage some, and prod skips six in a row.
import type { ToolId } from "../../scripts/toolchain";
import { quickToolchain } from "../support/quick-toolchain";
import { type StandIn, startStandIn } from "../support/stand-ins";
import { assignments, definition, files, subscription } from "./app";
import { Team } from "./team";

const toolId = (process.env.STORY_TOOL ?? "terraform") as ToolId;
const toolWithRandom = (random?: string) => quickToolchain({ tools: [toolId], providerVersions: { random } }).main;

const isPending = ({ status }) => status === "pending";

let team: Team;
let clouds: StandIn[];
let objects: string[];

beforeAll(async () => {
  // Seeded and imported, because the provider waits ten seconds after a create.
  const seed = Object.values(assignments).map((id) => [id, { properties: { registrationDefinitionId: definition } }]);
  clouds = [await startStandIn("google"), await startStandIn("azurerm", Object.fromEntries(seed))];
  team = new Team(files, toolWithRandom("3.1.0"), { ...clouds[0].env, ...clouds[1].env });

  team.cdktfSynth();
  expect(Object.keys(team.deploy("dev", "stage", "prod"))).toHaveLength(213);
  objects = team.objects();
  for (const cloud of clouds) cloud.takeWrites();
}, 600_000);

afterEach(() => {
  expect(team.objects()).toEqual(objects);
  expect(clouds.flatMap((cloud) => cloud.takeWrites())).toEqual([]);
  expect(team.migrate("check").findings).toEqual([]);
});

test("each service is wrapped in a construct, and generate finds the moves", () => {
  team.edit("services.js", ["of names) {", "of names) {\nconst service = new Construct(this, name);"]);
  team.edit("services.js", [/\(this, name \+ "-/g, '(service, "']);

  expect(() => team.synth()).toThrow("cdktf-migrate generate");
  team.migrate("generate");
  team.migrate("verify dev-services --strict");
  expect(team.deploy("dev", "stage")).toEqual({});
});

test("a network that another stack reads is renamed", () => {
  team.edit("network.js", [
    /this.vpc = new Resource\(this, "vpc"(.*)/,
    'this.vpc = new Resource(this, "main"$1\nnew Moved(this, "vpc-to-main", { fromPath: "vpc", to: this.vpc });',
  ]);

  expect(team.deploy("dev")).toEqual({});
});

test("the replicas go from count to for_each", () => {
  team.edit("services.js", [
    "{ count: zones.length });",
    `{ forEach: TerraformIterator.fromList(zones) });
    new Moved(service, "by-zone", { to: replicas, keys: zones.map((zone, index) => [index, zone]) });`,
  ]);

  expect(team.deploy("dev", "stage")).toEqual({});
});

test("the azurerm provider leaves its module", () => {
  team.edit("modules/delegation/main.tf", [/provider "azurerm" \{[^]*?\n\}/, ""]);
  team.edit("access.js", [
    /new Import.*/,
    `const azurerm = new Provider(this, "azurerm", { subscription_id: "${subscription}", features: {} });
    new ProviderMove(this, "to-root", { module: delegation, providers: [azurerm] });`,
  ]);

  expect(team.deploy("dev")).toEqual({});
});

test("providers are upgraded, and the peering is re-imported", () => {
  team.tool = toolWithRandom();
  for (const environment of ["dev", "stage", "prod"]) team.upgradeProviders(`${environment}-services`);
  expect(team.migrate("doctor prod-services").findings).toEqual([]);
  team.edit("network.js", [
    /new Resource\(this, "peering"(.*)/,
    `const peering = new Resource(this, "peering-v6"$1
    new Reimport(this, "reimport", { fromPath: "peering", to: peering, id: "acme/" + env + "-main/tools" });`,
  ]);

  expect(team.deploy("dev", "stage")).toEqual({
    "dev-network:google_compute_network_peering.peering": "forget",
    "stage-network:google_compute_network_peering.peering": "forget",
  });
});

test("billing gets a stack of its own", () => {
  team.edit("services.js", ["(scope, id, network)", "(scope, id, network, names)"]);
  team.edit("main.js", [
    /new Services.*/,
    `const { names } = require("./services");
    const services = new Services(app, env + "-services", network, names.filter((name) => name !== "billing"));
    const billing = new Services(app, env + "-billing", network, ["billing"]);
    new (require("cdktf-migrate").Transfer)(billing, "split", { fromStack: services, to: billing.node.findChild("billing") });`,
  ]);

  expect(() => team.deploy("dev")).toThrow("cdktf-migrate transfer");
  const { objects: moved } = team.migrate("transfer dev-billing stage-billing --yes");
  expect(moved).toHaveLength(2 * 11);
  expect(team.deploy("dev", "stage")).toEqual({});
});

test("prod, six releases behind, holds back prune, and then catches up", () => {
  const behind = team.migrate("status", 1).states.filter(({ migrations }) => migrations.some(isPending));
  expect(behind.map(({ stack }) => stack).sort()).toEqual([
    "prod-access",
    "prod-billing",
    "prod-network",
    "prod-services",
  ]);
  expect(team.migrate("prune --dry-run", 1).migrations).toEqual([]);

  team.migrate("transfer prod-billing --yes");
  team.migrate("verify prod-network prod-access");
  expect(team.deploy("prod")).toEqual({ "prod-network:google_compute_network_peering.peering": "forget" });
});

test("prune deletes the migration, and the declarations that it lists can go", () => {
  const { migrations, declarations } = team.migrate("prune --yes");
  expect(migrations).toHaveLength(1);
  const ids = new Set(declarations.map(({ path }) => path.split("/").at(-1)));
  expect([...ids].sort()).toEqual(["by-zone", "reimport", "split", "to-root", "vpc-to-main"]);
  team.edit("network.js", [/new Moved.*/, ""], [/new Reimport.*/, ""]);
  team.edit("services.js", [/new Moved.*/, ""]);
  team.edit("access.js", [/new ProviderMove.*/, ""]);
  team.edit("main.js", [/new \(require.*/, ""]);

  const changed = team.deploy("dev", "stage", "prod");
  expect(Object.keys(changed).filter((address) => !address.includes("cdktf_migrate_transferred"))).toEqual([]);
});

test("the app switches to cdktn", () => {
  team.migrate("generate");
  team.edit("framework.js", ['require("cdktf")', 'require("cdktn")']);

  expect(team.migrate("generate")).toMatchObject({ decisions: [], snapshots: [] });
  team.synth();
  team.expectEmptyPlans("dev", "prod");
});
