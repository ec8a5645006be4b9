import type { Plan } from "../../terraform";
import { CommandError } from "../errors";

/** The values of `--ignore`. */
export class IgnoredAttributes {
  private readonly unused: Set<string>;

  public constructor(private readonly patterns: readonly string[] = []) {
    const malformed = patterns.find((pattern) => !/^[\w-]+(\.[^.]+)*$/.test(pattern));
    if (malformed !== undefined)
      throw new CommandError(`--ignore ${JSON.stringify(malformed)} is not of the form [TYPE.]ATTRIBUTE[.KEY...].`);
    this.unused = new Set(patterns);
  }

  public readonly pathsIn = (type: string): string[][] => this.patterns.map((pattern) => pathIn(type, pattern));

  public noteUses({ changes }: Plan): void {
    for (const pattern of this.unused) {
      const isUsed = changes.some((change) => {
        const { before, after } = change.values();
        const [attribute = ""] = pathIn(change.address.type, pattern);
        return [before, after].some((values) => values && Object.hasOwn(values, attribute));
      });
      if (isUsed) this.unused.delete(pattern);
    }
  }

  public requireUsed(): void {
    const [pattern] = this.unused;
    if (pattern !== undefined)
      throw new CommandError(
        `--ignore ${pattern} names no attribute of any object. Write it as the provider does, such as tags_all.`,
      );
  }
}

function pathIn(type: string, pattern: string): string[] {
  const path = pattern.split(".");
  return path[0] === type && path.length > 1 ? path.slice(1) : path;
}
