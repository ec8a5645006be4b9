// Installs the pinned Terraform, OpenTofu and provider binaries that the demo and the tests run on.
import { spawnSync } from "node:child_process";
import { createHash } from "node:crypto";
import * as fs from "node:fs";
import * as path from "node:path";

const toolPins = {
  terraform: { name: "terraform", package: "terraform", version: "1.15.5" },
  tofu: { name: "tofu", package: "opentofu", version: "1.11.5" },
  oldestTerraform: { name: "terraform", package: "terraform", version: "1.7.5" },
} as const;

const providerPins = { random: "3.7.2", null: "3.3.0", google: "6.49.2", azurerm: "4.59.0" } as const;

/** Programs that only a few tests need, and so install when they run. */
const programPins = {
  actionlint: { package: "actionlint", version: "1.7.12" },
  initdb: { package: "postgresql", version: "18.6" },
  postgres: { package: "postgresql", version: "18.6" },
} as const;

export type ProgramName = keyof typeof programPins;
export type ToolId = keyof typeof toolPins;
export type ProviderName = keyof typeof providerPins;

export interface Tool {
  readonly name: "terraform" | "tofu";
  readonly binary: string;
  /** Keeps the tool offline: providers come from a local mirror, and any other request is refused. */
  readonly env: Readonly<Record<string, string>>;
}

export interface Toolchain {
  /** The first tool that was asked for, or its substitute from PATH. */
  readonly main: Tool;
  readonly tools: Partial<Record<ToolId, Tool>>;
  /** What to tell the user when the tools are not the pinned ones. */
  readonly limitation?: string;
}

export interface ToolchainOptions {
  /** @default all */
  readonly tools?: readonly ToolId[];
  /** @default all */
  readonly providers?: readonly ProviderName[];
  /**
   * Versions to take in place of the pinned ones, such as `{ random: "3.1.0" }`.
   * @default the pins
   */
  readonly providerVersions?: Readonly<Partial<Record<ProviderName, string>>>;
  /**
   * Mirrors a script that starts each provider. Terraform hashes a package in every command, which can take a second.
   * @default false
   */
  readonly launchers?: boolean;
  /**
   * Gives PATH, and optionally TOOLCHAIN_CACHE to use in place of .cache/toolchain in the checkout.
   * @default process.env
   */
  readonly env?: NodeJS.ProcessEnv;
}

export class NoToolError extends Error {
  constructor() {
    super(
      "Found no micromamba, terraform or tofu on PATH. Install one of them and run this again:\n" +
        "  micromamba (preferred), which lets this project fetch its pinned binaries into .cache/\n" +
        "  Terraform 1.7 or later\n" +
        "  OpenTofu 1.11 or later",
    );
  }
}

type Binary = Omit<Tool, "env">;

interface Provider {
  readonly name: ProviderName;
  readonly version: string;
  readonly binary: string;
}

interface Installer {
  readonly cache: string;
  readonly env: NodeJS.ProcessEnv;
}

const root = path.resolve(__dirname, "..");

export const platform = `${process.platform}_${process.arch === "x64" ? "amd64" : process.arch}`;

// Nothing can listen on port 0, so a request that leaves loopback fails at once.
const refusingProxy = "http://127.0.0.1:0";

export function proxyEnv(url: string): Record<string, string> {
  const direct = "127.0.0.1";
  return { HTTP_PROXY: url, HTTPS_PROXY: url, NO_PROXY: direct, http_proxy: url, https_proxy: url, no_proxy: direct };
}

/** Installs what is missing. Throws {@link NoToolError} when there is nothing to install with or fall back on. */
export function ensureToolchain(options: ToolchainOptions = {}): Toolchain {
  const toolIds = options.tools ?? (Object.keys(toolPins) as ToolId[]);
  const providerNames = options.providers ?? (Object.keys(providerPins) as ProviderName[]);
  const installer = createInstaller(options.env ?? process.env);

  const micromamba = findOnPath("micromamba", installer.env);
  const binaries = micromamba
    ? toolIds.map((id): [ToolId, Binary] => [id, installTool(installer, micromamba, id)])
    : toolsOnPath(installer.env);
  if (!binaries[0]) throw new NoToolError();
  const main = binaries[0][1];

  const providers = providerNames.map((name): Provider => {
    const version = options.providerVersions?.[name] ?? providerPins[name];
    const binary = micromamba
      ? installProvider(installer, micromamba, name, version)
      : downloadProvider(installer, main, name, version);
    return { name, version, binary };
  });
  const found = binaries.map(([, binary]) => binary);
  const env = {
    TF_CLI_CONFIG_FILE: buildMirror(installer, found, providers, options.launchers ?? false),
    CHECKPOINT_DISABLE: "1",
    ...proxyEnv(refusingProxy),
  };
  return {
    main: { ...main, env },
    tools: Object.fromEntries(binaries.map(([id, binary]) => [id, { ...binary, env }])),
    limitation: micromamba ? undefined : describeLimitation(installer, found, toolIds),
  };
}

/** Returns the path of a pinned program, which it installs if need be. Without micromamba, PATH must have it. */
export function ensureProgram(name: ProgramName, env: NodeJS.ProcessEnv = process.env): string {
  const installer = createInstaller(env);
  const pin = programPins[name];
  const micromamba = findOnPath("micromamba", env);
  if (micromamba) return path.join(installPackage(installer, micromamba, pin.package, pin.version), "bin", name);
  const binary = findOnPath(name, env);
  if (!binary) throw new Error(`Found no micromamba or ${name} on PATH. Install micromamba, or ${pin.package}.`);
  return binary;
}

function createInstaller(env: NodeJS.ProcessEnv): Installer {
  return {
    cache: path.resolve(root, env.TOOLCHAIN_CACHE ?? ".cache/toolchain"),
    env: { ...env, CHECKPOINT_DISABLE: "1" },
  };
}

function findOnPath(name: string, env: NodeJS.ProcessEnv): string | undefined {
  return (env.PATH ?? "")
    .split(path.delimiter)
    .map((directory) => path.resolve(directory, name))
    .find((file) => fs.statSync(file, { throwIfNoEntry: false })?.isFile());
}

function toolsOnPath(env: NodeJS.ProcessEnv): [ToolId, Binary][] {
  return (["terraform", "tofu"] as const).flatMap((name): [ToolId, Binary][] => {
    const binary = findOnPath(name, env);
    return binary ? [[name, { name, binary }]] : [];
  });
}

function describeLimitation(installer: Installer, found: Binary[], wanted: readonly ToolId[]): string {
  const versions = found.map(({ binary }) => run(installer, binary, ["version"]).split("\n")[0]);
  const pins = wanted.map((id) => `${toolPins[id].package} ${toolPins[id].version}`);
  return `No micromamba on PATH: this run is limited to ${versions.join(" and ")}, in place of ${pins.join(", ")}.`;
}

function installTool(installer: Installer, micromamba: string, id: ToolId): Binary {
  const pin = toolPins[id];
  const prefix = installPackage(installer, micromamba, pin.package, pin.version);
  return { name: pin.name, binary: path.join(prefix, "bin", pin.name) };
}

function installProvider(installer: Installer, micromamba: string, name: ProviderName, version: string): string {
  const prefix = installPackage(installer, micromamba, `terraform-provider-${name}`, version);
  return findProviderBinary(prefix);
}

function installPackage(installer: Installer, micromamba: string, name: string, version: string): string {
  const entry = `${name}-${version}`;
  return cached(installer, entry, (prefix) => {
    process.stderr.write(`Installing ${name} ${version} from conda-forge\n`);
    const source = ["-c", "conda-forge", "--override-channels"];
    // Some programs have their prefix built in, so it must be the one that the entry is renamed to.
    const target = ["--prefix", prefix, "--relocate-prefix", path.join(installer.cache, entry)];
    run(installer, micromamba, ["create", "--yes", "--quiet", ...target, ...source, `${name}==${version}`]);
  });
}

// Fetched once and then mirrored, since Terraform's own plugin cache is not safe for tests that run in parallel.
function downloadProvider(installer: Installer, tool: Binary, name: ProviderName, version: string): string {
  const directory = cached(installer, `registry-${name}-${version}`, (project) => {
    process.stderr.write(`Installing provider ${name} ${version} with ${tool.name} init\n`);
    requireProvider(project, name, version);
    run(installer, tool.binary, [`-chdir=${project}`, "init", "-input=false", "-no-color"], {
      TF_DATA_DIR: ".terraform",
    });
  });
  return findProviderBinary(path.join(directory, ".terraform", "providers"));
}

function findProviderBinary(directory: string): string {
  const file = fs
    .readdirSync(directory, { recursive: true, encoding: "utf8" })
    .find((entry) => /^terraform-provider-\w+_v\d/.test(path.basename(entry)));
  if (!file) throw new Error(`No provider binary in ${directory}. Delete .cache/ and run this again.`);
  return path.join(directory, file);
}

/** Returns a CLI configuration file that installs providers from the mirror and nowhere else. */
function buildMirror(installer: Installer, tools: Binary[], providers: Provider[], launchers: boolean): string {
  const links = providers.flatMap(({ name, version: pin, binary }) => {
    // Synth writes the exact version of the prebuilt bindings, which conda-forge may lack: the pin answers for both.
    const versions = [...new Set([pin, versionOfBindings(name)])];
    const namespaces = name === "random" ? ["hashicorp", "acme"] : ["hashicorp"];
    return namespaces.flatMap((namespace) =>
      versions.map((version) => ({
        binary,
        file: path.join(namespace, name, version, platform, `terraform-provider-${name}_v${version}`),
      })),
    );
  });
  const digest = createHash("sha256").update(JSON.stringify({ tools, links, launchers })).digest("hex");
  const name = `mirror-${digest.slice(0, 12)}`;
  const mirror = cached(installer, name, (directory) => {
    for (const registry of new Set(tools.map((tool) => defaultRegistry(installer, tool, directory)))) {
      for (const { binary, file } of links) {
        const link = path.join(directory, "providers", registry, file);
        fs.mkdirSync(path.dirname(link), { recursive: true });
        if (launchers) fs.writeFileSync(link, launcherOf(binary), { mode: 0o755 });
        else fs.symlinkSync(binary, link);
      }
    }
    const location = JSON.stringify(path.join(installer.cache, name, "providers"));
    fs.writeFileSync(
      path.join(directory, "cli.tfrc"),
      `disable_checkpoint = true\nprovider_installation {\n  filesystem_mirror {\n    path = ${location}\n  }\n}\n`,
    );
  });
  return path.join(mirror, "cli.tfrc");
}

function launcherOf(binary: string): string {
  return `#!/bin/sh\nexec '${binary.replaceAll("'", "'\\''")}' "$@"\n`;
}

function versionOfBindings(name: ProviderName): string {
  const manifest = path.join(root, "node_modules", "@cdktf", `provider-${name}`, "package.json");
  const { cdktf } = JSON.parse(fs.readFileSync(manifest, "utf8")) as { cdktf: { provider: { version: string } } };
  return cdktf.provider.version;
}

/** The host under which a tool looks for `hashicorp/...`; Terraform and OpenTofu differ. */
function defaultRegistry(installer: Installer, tool: Binary, scratch: string): string {
  requireProvider(scratch, "random", providerPins.random);
  const output = run(installer, tool.binary, [`-chdir=${scratch}`, "providers", "-no-color"]);
  const host = /provider\[([^/]+)\//.exec(output)?.[1];
  if (!host) throw new Error(`Cannot tell the default registry of ${tool.binary} from:\n${output}`);
  return host;
}

function requireProvider(directory: string, name: ProviderName, version: string): void {
  const config = { terraform: { required_providers: { [name]: { source: `hashicorp/${name}`, version } } } };
  fs.mkdirSync(directory, { recursive: true });
  fs.writeFileSync(path.join(directory, "main.tf.json"), JSON.stringify(config));
}

/** Builds a cache entry aside and renames it into place, so an interrupted or concurrent run leaves no half of one. */
function cached({ cache }: Installer, name: string, build: (directory: string) => void): string {
  const entry = path.join(cache, name);
  if (fs.existsSync(entry)) return entry;
  fs.mkdirSync(cache, { recursive: true });
  const scratch = fs.mkdtempSync(path.join(cache, ".partial-"));
  try {
    build(path.join(scratch, name));
    fs.renameSync(path.join(scratch, name), entry);
  } catch (error) {
    if (!fs.existsSync(entry)) throw error;
  } finally {
    fs.rmSync(scratch, { recursive: true, force: true });
  }
  return entry;
}

function run(installer: Installer, command: string, args: string[], env: NodeJS.ProcessEnv = {}): string {
  const result = spawnSync(command, args, { env: { ...installer.env, ...env }, encoding: "utf8" });
  if (result.status === 0) return result.stdout;
  throw new Error(`${command} ${args.join(" ")} failed:\n${result.error?.message ?? result.stdout + result.stderr}`);
}
