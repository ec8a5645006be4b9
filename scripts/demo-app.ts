// The app of the demo's second half. Its argument is the id of the construct that is about to be renamed.
import * as path from "node:path";
import { Password } from "@cdktf/provider-random/lib/password";
import { Pet } from "@cdktf/provider-random/lib/pet";
import { RandomProvider } from "@cdktf/provider-random/lib/provider";
import { App, LocalBackend, TerraformStack } from "cdktf";
import { Construct } from "constructs";
import { MigrationError, trackMigrations } from "../lib";

const app = new App();
trackMigrations(app);

const stack = new TerraformStack(app, "shop");
new LocalBackend(stack, { path: path.resolve("terraform.tfstate") });
new RandomProvider(stack, "random");
const database = new Construct(stack, process.argv[2] ?? "database");
new Pet(database, "name");
new Password(database, "password", { length: 24 });

try {
  app.synth();
} catch (error) {
  if (!(error instanceof MigrationError)) throw error;
  console.error(error.message);
  process.exitCode = 1;
}
