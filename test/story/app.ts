// The app at the start of the year: three environments of three stacks, and 213 objects.

export const subscription = "11111111-1111-1111-1111-111111111111";
export const definition = `/subscriptions/${subscription}/providers/Microsoft.ManagedServices/registrationDefinitions/22222222-2222-2222-2222-222222222222`;
export const assignments = {
  dev: assignment(3),
  stage: assignment(4),
  prod: assignment(5),
};

function assignment(digit: number): string {
  const name = "00000000-0000-0000-0000-000000000000".replaceAll("0", String(digit));
  return `/subscriptions/${subscription}/providers/Microsoft.ManagedServices/registrationAssignments/${name}`;
}

export const files: Record<string, string> = {
  "cdktf.json": JSON.stringify({
    language: "typescript",
    app: "node main.js",
    sendCrashReports: false,
    terraformModules: ["./modules/delegation", "./modules/queue"],
  }),

  // With modules listed, the cdktf command insists on this folder.
  ".gen/.keep": "",

  "main.js": `
const { App } = require("./framework");
const { trackMigrations } = require("cdktf-migrate");
const { Network } = require("./network");
const { Access } = require("./access");
const { Services } = require("./services");

const app = new App();
trackMigrations(app);
for (const env of ["dev", "stage", "prod"]) {
  const network = new Network(app, env + "-network", env);
  new Access(app, env + "-access", env);
  new Services(app, env + "-services", network);
}
app.synth();
`,

  // The prebuilt bindings serve one framework each, so the app has small ones of its own.
  "framework.js": `
const framework = require("cdktf");

class Resource extends framework.TerraformResource {
  constructor(scope, id, type, attributes = {}, meta = {}) {
    super(scope, id, { terraformResourceType: type, ...meta });
    this.synthesizeAttributes = () => attributes;
  }
  get(name) {
    return this.getStringAttribute(name);
  }
}

class Provider extends framework.TerraformProvider {
  constructor(scope, name, attributes = {}) {
    super(scope, name, {
      terraformResourceType: name,
      terraformProviderSource: "hashicorp/" + name,
      terraformGeneratorMetadata: { providerName: name },
    });
    this.synthesizeAttributes = () => attributes;
  }
}

module.exports = { ...framework, ...require("constructs"), ...require("cdktf-migrate"), Resource, Provider };
`,

  "network.js": `
const { Construct, Moved, Provider, Reimport, Resource, TerraformStack } = require("./framework");

exports.Network = class extends TerraformStack {
  constructor(scope, id, env) {
    super(scope, id);
    new Provider(this, "google", { project: "acme" });
    const network = (name) => ({ name: env + "-" + name, auto_create_subnetworks: false });
    this.vpc = new Resource(this, "vpc", "google_compute_network", network("main"));
    const tools = new Resource(this, "tools", "google_compute_network", network("tools"));
    const link = { name: "tools", network: this.vpc.get("self_link"), peer_network: tools.get("self_link") };
    new Resource(this, "peering", "google_compute_network_peering", link);
    for (const name of ["logs", "backups"]) {
      new Resource(this, name, "google_storage_bucket", { name: "acme-" + env + "-" + name, location: "EU" });
    }
  }
};
`,

  "access.js": `
const { Import, Provider, ProviderMove, TerraformHclModule, TerraformStack } = require("./framework");
const assignments = ${JSON.stringify(assignments)};

exports.Access = class extends TerraformStack {
  constructor(scope, id, env) {
    super(scope, id);
    const delegation = new TerraformHclModule(this, "delegation", { source: "./modules/delegation" });
    new Import(this, "adopt", { to: { module: delegation, address: "azurerm_lighthouse_assignment.this" }, id: assignments[env] });
  }
};
`,

  "services.js": `
const { Construct, Moved, Provider, Resource, TerraformHclModule, TerraformIterator, TerraformStack } = require("./framework");
const names = ["cart", "search", "billing", "mail", "users", "orders"];
const zones = ["a", "b", "c", "d", "e"];
exports.names = names;

exports.Services = class extends TerraformStack {
  constructor(scope, id, network) {
    super(scope, id);
    new Provider(this, "random");
    for (const name of names) {
      const host = new Resource(this, name + "-host", "random_pet", { prefix: name });
      const password = new Resource(this, name + "-password", "random_password", { length: 20, special: false, keepers: { name } });
      const settings = [host.get("id"), password.get("result"), network.vpc.get("self_link")];
      new Resource(this, name + "-release", "terraform_data", { triggers_replace: settings });
      const replicas = new Resource(this, name + "-replicas", "random_id", { byte_length: 4, prefix: name }, { count: zones.length });
      new TerraformHclModule(this, name + "-queue", { source: "./modules/queue", variables: { name } });
    }
  }
};
`,

  "modules/queue/main.tf": `
variable "name" {}

resource "random_pet" "queue" {
  for_each = toset(["live", "dead-letter"])
  prefix   = "\${var.name}-\${each.key}"
}

resource "terraform_data" "policy" {
  triggers_replace = random_pet.queue["live"].id
}
`,

  "modules/delegation/main.tf": `
provider "azurerm" {
  subscription_id = "${subscription}"
  features {}
}

resource "azurerm_lighthouse_assignment" "this" {
  scope                    = "/subscriptions/${subscription}"
  lighthouse_definition_id = "${definition}"
}
`,
};
