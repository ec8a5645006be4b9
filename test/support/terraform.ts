// All that a test needs to run real Terraform.
export { type Build, Deployment, type DeploymentOptions } from "./deployment";
export { applyMigration, migrate } from "./migrate";
export { changes, expectEmpty, type Plan } from "./plan";
export { oldestTerraform, terraform, type Tool, tools } from "./tools";
