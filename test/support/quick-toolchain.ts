import { garbageCollection } from "../../lib/terraform/garbage-collection";
import { ensureToolchain, type Tool, type Toolchain, type ToolchainOptions } from "../../scripts/toolchain";

/** The same tools and providers in less time. The demo and the benchmarks run them as users do. */
export function quickToolchain(options: ToolchainOptions = {}): Toolchain {
  const { main, tools, limitation } = ensureToolchain({ ...options, launchers: true });
  // A key pair for each start of a provider is a third of a small plan.
  const settings = { ...(garbageCollection({}) as Tool["env"]), TF_DISABLE_PLUGIN_TLS: "1" };
  const quicken = (tool: Tool): Tool => ({ ...tool, env: { ...tool.env, ...settings } });
  return {
    main: quicken(main),
    tools: Object.fromEntries(Object.entries(tools).map(([id, tool]) => [id, quicken(tool)])),
    limitation,
  };
}
