import * as path from "node:path";
import { NoToolError, type Toolchain } from "../../scripts/toolchain";
import { buildPackage } from "./build";
import { quickToolchain } from "./quick-toolchain";

/** Settings of the caller's shell that change what Terraform, the framework or this package does. A test sets its own. */
const AMBIENT_SETTING = /^(?:CI|FORCE_COLOR|NO_COLOR|(?:TF|TFE|TOFU|CDKTF|CDKTN)_.*)$/;

export default function globalSetup(): void {
  const toolchain = toolchainOrExit();
  if (toolchain.limitation) {
    const rule = "!".repeat(80);
    process.stderr.write(`\n${rule}\n${toolchain.limitation}\nInstall micromamba to test on all of them.\n${rule}\n\n`);
  }
  for (const name of Object.keys(process.env))
    if (AMBIENT_SETTING.test(name)) Reflect.deleteProperty(process.env, name);
  const build = buildPackage();
  Object.assign(process.env, {
    TEST_TOOLCHAIN: JSON.stringify(toolchain),
    TEST_BUILD: build,
    // Thousands of short processes load the same few files.
    NODE_COMPILE_CACHE: path.join(build, "compile-cache"),
    CHECKPOINT_DISABLE: "1",
    DISABLE_VERSION_CHECK: "1",
    // The framework's own moves and imports run `terraform version`.
    PATH: path.dirname(toolchain.main.binary) + path.delimiter + process.env.PATH,
    TERRAFORM_BINARY_NAME: toolchain.main.name,
  });
}

function toolchainOrExit(): Toolchain {
  try {
    return quickToolchain();
  } catch (error) {
    if (!(error instanceof NoToolError)) throw error;
    process.stderr.write(`The tests run real Terraform. ${error.message}\n`);
    process.exit(1);
  }
}
