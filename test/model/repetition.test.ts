import { takeInventory } from "../../lib/history/inventory";
import { LocalModules } from "../../lib/constructs/local-modules";
import { Deployment } from "../support/terraform";

const loops = {
  set: "for_each = toset(var.names)",
  local: "for_each = local.copy",
  fallback: "for_each = var.tags",
  enabled: "count = var.enabled ? 1 : 0",
  length: "count = length(var.names)",
  objects: "for_each = { for user in var.users : user.name => user }",
  // What follows cannot be read off the inputs.
  repeats: "count = length(var.unique)",
  object: "for_each = var.object",
  filtered: "for_each = { for user in var.users : user.name => user if user.admin }",
  grouped: "for_each = { for user in var.users : user.name => user... }",
};

test("keys that a module takes from literal inputs are the ones that Terraform plans", () => {
  const deployment = new Deployment();
  const resources = Object.entries(loops).map(([name, loop]) => `resource "terraform_data" "${name}" {\n${loop}\n}`);
  deployment.write(
    "modules/inner/main.tf",
    `variable "names" {}
    variable "enabled" { default = true }
    variable "tags" { default = { a = 1 } }
    variable "users" { default = [{ name = "ann", admin = true }, { name = "bob", admin = false }] }
    variable "unique" {
      type    = set(string)
      default = ["a", "a"]
    }
    variable "object" {
      type    = object({ a = number, b = optional(number) })
      default = { a = 1 }
    }
    locals {
      copy = toset(var.names)
      zone = "inner"
    }
    ${resources.join("\n")}`,
  );
  deployment.write(
    "modules/outer/main.tf",
    'variable "names" {}\nmodule "inner" {\nsource = "../inner"\nnames = var.names\n}',
  );
  deployment.useConfig({
    locals: { zone: "root" },
    variable: { names: { default: ["x"] } },
    module: {
      direct: { source: "./modules/inner", names: ["a", "${local.zone}"], enabled: false },
      nested: { source: "./modules/outer", names: ["b"] },
      computed: { source: "./modules/inner", names: "${var.names}" },
    },
    resource: { terraform_data: { list: { for_each: '${{ for key, val in [{"n" = "a:b"}]: val.n => val }}' } } },
  });

  const inventory = [...takeInventory(new LocalModules().load(deployment.stackDirectory)!).values()];
  const resourcesFound = inventory.filter(({ address }) => !address.isModule);
  const computed = resourcesFound.flatMap(({ address, computed }) => (computed ? address.text : []));
  const listed = resourcesFound.flatMap(({ address, computed }) => (computed ? [] : address.text));
  const planned = Object.keys(deployment.plan().actions);

  expect(listed.sort()).toEqual(planned.filter((address) => !computed.includes(address.replace(/\[.*/, ""))).sort());
  expect(listed).toContain('module.direct.terraform_data.local["root"]');
  expect(computed).toHaveLength(3 * 4 + 3);
});
