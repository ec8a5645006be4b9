import * as fs from "node:fs";
import * as path from "node:path";
import { transformFileSync } from "@swc/core";
import { platform, type Tool } from "../../../scripts/toolchain";
import { scratchDirectory, writeFile } from "../scratch";

/** Terraform with the stand-in for telmate/proxmox 2.9.11 and 2.9.13 beside its other providers. */
export function withProxmox(tool: Tool): Tool {
  const directory = scratchDirectory();
  const plugin = path.join(directory, "plugin.js");
  const source = path.join(__dirname, "proxmox-plugin.ts");
  const jsc = { target: "esnext", parser: { syntax: "typescript" } } as const;
  writeFile(plugin, transformFileSync(source, { module: { type: "commonjs" }, jsc }).code);

  const mirror = path.join(directory, "mirror");
  for (const version of ["2.9.11", "2.9.13"]) {
    const file = path.join(
      mirror,
      "registry.terraform.io/telmate/proxmox",
      version,
      platform,
      "terraform-provider-proxmox",
    );
    writeFile(file, `#!/bin/sh\nexec '${process.execPath}' '${plugin}' ${version}\n`);
    fs.chmodSync(file, 0o755);
  }
  const cliConfig = path.join(directory, "cli.tfrc");
  const added = `provider_installation {\n  filesystem_mirror {\n    path = ${JSON.stringify(mirror)}\n  }`;
  const original = fs.readFileSync(String(tool.env.TF_CLI_CONFIG_FILE), "utf8");
  writeFile(cliConfig, original.replace("provider_installation {", added));
  return { ...tool, env: { ...tool.env, TF_CLI_CONFIG_FILE: cliConfig, TF_DISABLE_PLUGIN_TLS: "1" } };
}
