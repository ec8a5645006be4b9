import { Address } from "./address";
import { tryParseTemplate } from "./hcl/parser";
import { tryLiteral } from "./hcl/template";
import { type JsonObject, objectsIn } from "./json";

interface Statement {
  /** The construct path, or the file, that asked for it. */
  readonly origin: string;
}

/** A `moved` block. */
export interface Move extends Statement {
  readonly from: Address;
  readonly to: Address;
  /** Set on a block that only restores Terraform's implied move to or from index 0. No declaration lists that key. */
  readonly restoresImplied?: true;
}

/** A `removed` block. */
export interface Removal extends Statement {
  readonly from: Address;
  readonly destroy: boolean;
}

/** One instance of an `import` block. */
export interface ImportTarget extends Statement {
  readonly to: Address;
  /** The only workspace that imports it. */
  readonly workspace?: string;
  /** Absent if Terraform computes the id. It can be a secret. */
  readonly literalId?: string;
}

export interface Statements {
  readonly moves: readonly Move[];
  readonly removals: readonly Removal[];
  readonly imports: readonly ImportTarget[];
}

export function mergeStatements(...all: readonly Statements[]): Statements {
  return {
    moves: all.flatMap(({ moves }) => moves),
    removals: all.flatMap(({ removals }) => removals),
    imports: all.flatMap(({ imports }) => imports),
  };
}

/** The text of a bare reference, which a `.tf` file yields inside `${}`. */
export function unwrapReference(value: unknown): string {
  return typeof value === "string" ? value.replace(/^\$\{([^]*)\}$/, "$1") : "";
}

/** The blocks in a module's files. One whose address is not literal is left for Terraform to judge. */
export function readStatements(files: readonly JsonObject[], origin: string): Statements {
  const blocks = (kind: string): JsonObject[] => files.flatMap((file) => objectsIn(file[kind]));
  const address = (value: unknown): Address | undefined => Address.tryParse(unwrapReference(value));
  return {
    moves: blocks("moved").flatMap((block) => {
      const [from, to] = [address(block.from), address(block.to)];
      return from && to ? [{ from, to, origin }] : [];
    }),
    removals: blocks("removed").flatMap((block) => {
      const from = address(block.from);
      // Without `lifecycle` Terraform destroys and OpenTofu forgets; assume the worse.
      return from ? [{ from, destroy: objectsIn(block.lifecycle)[0]?.destroy !== false, origin }] : [];
    }),
    imports: blocks("import").flatMap((block) => {
      const to = address(block.to);
      const id = typeof block.id === "string" ? tryParseTemplate(block.id) : undefined;
      return to ? [{ to, origin, literalId: id && tryLiteral(id) }] : [];
    }),
  };
}
