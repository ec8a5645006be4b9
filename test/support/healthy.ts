import { createHash } from "node:crypto";
import * as fs from "node:fs";
import * as path from "node:path";
import writeFileAtomic from "write-file-atomic";
import { examine } from "../../lib/repair/examine";
import { parseSchemas } from "../../lib/terraform/schemas";
import type { StateFile } from "../../lib/terraform/state";
import type { Deployment } from "./deployment";

/** Terraform has just written this state, so anything that `doctor` finds in it is false. */
export function expectHealthy(deployment: Deployment): void {
  const state = deployment.state() as StateFile;
  if (state.resources.length === 0) return;

  // Asking for schemas takes up to a second, so the whole run shares each answer.
  const lockFile = path.join(deployment.stackDirectory, ".terraform.lock.hcl");
  const lock = fs.existsSync(lockFile) ? fs.readFileSync(lockFile, "utf8") : "";
  const sources = [...new Set(JSON.stringify(state.resources).match(/provider\[.*?\]/g))].sort();
  const key = createHash("sha256")
    .update([deployment.tool.binary, lock, ...sources].join())
    .digest("hex");
  const file = path.join(process.env.TEST_BUILD!, `schemas-${key}.json`);
  if (!fs.existsSync(file)) writeFileAtomic.sync(file, deployment.run("providers", "schema", "-json"));

  const schemas = parseSchemas(fs.readFileSync(file, "utf8"));
  expect(examine({ stack: "main", state, schemas, openTofu: deployment.tool.name === "tofu" }).defects).toEqual([]);
}
