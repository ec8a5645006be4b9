import os from "node:os";
import path from "node:path";
import pLimit from "p-limit";
import { tryReadFile } from "./files";

const oneAtATime = pLimit(1);

/** Terraform's plugin cache is not safe for two `init` runs at once, so with a cache they take turns. */
export function queueInit<T>(env: NodeJS.ProcessEnv, init: () => Promise<T>): Promise<T> {
  return usesPluginCache(env) ? oneAtATime(init) : init();
}

function usesPluginCache(env: NodeJS.ProcessEnv): boolean {
  if (env.TF_PLUGIN_CACHE_DIR) return true;
  const home = env.APPDATA ?? env.HOME ?? os.homedir();
  const usual = [".terraformrc", ".tofurc", ".config/opentofu/tofurc", "terraform.rc", "tofu.rc"];
  const files = env.TF_CLI_CONFIG_FILE ? [env.TF_CLI_CONFIG_FILE] : usual.map((name) => path.join(home, name));
  return files.some((file) => /^\s*"?plugin_cache_dir\b/m.test(tryReadFile(file) ?? ""));
}
