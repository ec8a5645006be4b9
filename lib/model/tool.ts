/** The program that a command runs. */
export function binaryIn(env: NodeJS.ProcessEnv): string {
  return env.TERRAFORM_BINARY_NAME || "terraform";
}

/** Tells OpenTofu from Terraform by the program's name or path. */
export function isOpenTofu(binary: string): boolean {
  return /tofu[^/\\]*$/i.test(binary);
}

/** The files of a directory that Terraform or OpenTofu reads as a module, in the order in which it merges them. */
export function configurationFilesAmong(entries: readonly { name: string; isDirectory(): boolean }[]): string[] {
  const isOverride = (name: string): number => Number(/(^|_)override\.(tf|tofu)(\.json)?$/.test(name));
  return entries
    .filter((entry) => !entry.isDirectory() && /^[^.].*\.(tf|tofu)(\.json)?$/.test(entry.name))
    .map(({ name }) => name)
    .sort()
    .sort((left, right) => isOverride(left) - isOverride(right));
}
