import type { Tool, Toolchain } from "../../scripts/toolchain";

export type { Tool };

if (!process.env.TEST_TOOLCHAIN) throw new Error("Run the tests through jest.config.mjs, which installs the tools.");
const toolchain: Toolchain = JSON.parse(process.env.TEST_TOOLCHAIN);

/** Terraform and OpenTofu. Without micromamba these are whatever is on PATH, which the global set-up announces. */
export const tools: Tool[] = [toolchain.tools.terraform, toolchain.tools.tofu].filter((tool) => tool !== undefined);
export const terraform: Tool = toolchain.main;
export const oldestTerraform: Tool = toolchain.tools.oldestTerraform ?? terraform;
