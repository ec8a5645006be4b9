import * as fs from "node:fs";
import * as path from "node:path";
import { restore } from "cdktf-migrate/commands";
import { checkout } from "../support/shell";
import { terraform } from "../support/tools";
import { Root } from "../terraform/root";

const fixture = (name: string) => path.join(checkout, "test/fixtures/backup-1", name);

test("a stored backup of format 1 still undoes its write", async () => {
  const root = new Root(terraform, {});
  fs.copyFileSync(fixture("main.tf"), root.path("main.tf"));
  fs.copyFileSync(fixture("repaired-state.json"), root.path("terraform.tfstate"));
  expect(root.read("terraform.tfstate")).not.toContain('"stale"');

  await restore({ backup: fixture("backup.json"), dir: root.directory, yes: true, env: root.env as any });
  expect(root.read("terraform.tfstate")).toMatch(/"stale": 1[^]*9007199254740993/);
});
