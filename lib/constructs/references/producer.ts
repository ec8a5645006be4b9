import { Address } from "../../model/address";
import { append, groupBy } from "../../model/collections";
import type { Configuration } from "../../model/configuration";
import { objectsIn } from "../../model/json";
import { movesWhole } from "../../model/move-graph";
import { resolveReference } from "../declarations";
import { Basis, type Draft, type DraftMove } from "../emitter/draft";
import { type DatedMove, findFormerBlocks, type FormerBlock } from "./former-blocks";
import { outputNameRule } from "./wiring";

export interface Imported extends FormerBlock {
  readonly fromStack: string;
}

/** What a stack's migrations mean for its outputs. */
export class Producer {
  public readonly configuration: Configuration;
  private readonly formers: ReadonlyMap<string, readonly FormerBlock[]>;
  private readonly imported: ReadonlyMap<string, readonly Imported[]>;
  private readonly outputs: Readonly<Record<string, { readonly value?: unknown } | undefined>>;
  private readonly nameOf: (identifier: string) => string;

  public constructor(draft: Draft) {
    const { stack, rendered, configuration, recorded } = draft.input;
    this.configuration = configuration;
    this.outputs = (objectsIn(rendered.output)[0] ?? {}) as typeof this.outputs;
    this.nameOf = outputNameRule(stack);
    this.imported = importedBlocks(draft);
    this.formers = findFormerBlocks([
      ...recorded.moves.map((move) => ({ ...move, recorded: true })),
      ...configuration.statements.moves,
      ...withoutRivalGuesses(draft.moves),
      ...reimportsOf(draft),
    ]);
  }

  public formerBlocksOf(block: string): readonly FormerBlock[] {
    return this.formers.get(block) ?? [];
  }

  /** What the block imports from other stacks, which keep their outputs until they apply. */
  public importsInto(block: string): readonly Imported[] {
    return this.imported.get(block) ?? [];
  }

  /** The name that the output of an expression had. Names drop dots, so another expression can have it now. */
  public tryOutputName(identifier: string): string | undefined {
    const name = this.nameOf(identifier);
    return !this.hasOutput(name) || this.outputs[name]?.value === `\${${identifier}}` ? name : undefined;
  }

  public hasOutput(name: string): boolean {
    return Object.hasOwn(this.outputs, name);
  }
}

/** A rename takes along any key that the old block may have had, even one that is known to come from another block. */
function withoutRivalGuesses(moves: readonly DraftMove[]): DraftMove[] {
  const isGuess = ({ basis, to }: DraftMove): boolean => basis === Basis.possible && to.key !== undefined;
  const claims = new Map(moves.filter((move) => !isGuess(move)).map(({ to, origin }) => [to.text, origin]));
  return moves.filter((move) => !isGuess(move) || (claims.get(move.to.text) ?? move.origin) === move.origin);
}

/** A transfer with no id is left out: `cdktf-migrate transfer` writes the new outputs along with the objects. */
function importedBlocks({ transfers }: Draft): Map<string, Imported[]> {
  const byBlock = new Map<string, Imported[]>();
  for (const { fromStack, routes, role, byImport } of transfers) {
    const atRoot =
      byImport && role === "destination" ? routes.filter(({ from, to }) => !from.parent && !to.parent) : [];
    for (const own of groupBy(atRoot, ({ from }) => from.block).values()) {
      const [address, block] = [own[0].from.withKey(undefined), own[0].to.withKey(undefined)];
      const changes = own.flatMap((route) =>
        movesWhole(route) ? [] : { key: route.from.key, to: route.to, earlier: false },
      );
      // Instances that stay behind are nowhere in this stack, whatever their block is called.
      const renamed = own.some(movesWhole) ? block : new Address(address.type, "");
      append(byBlock, block.text, { fromStack, address, renamed, changes, unordered: false });
    }
  }
  return byBlock;
}

/** To its readers, a re-import is a rename. */
function reimportsOf({ input, removals }: Draft): DatedMove[] {
  const targets = new Map<string, DatedMove["to"][]>();
  for (const declaration of input.declarations) {
    if (declaration.kind === "import" && declaration.from)
      append(targets, declaration.origin, resolveReference(declaration.to));
  }
  return removals.flatMap(({ from, origin, pinned }) =>
    pinned ? [] : (targets.get(origin) ?? []).map((to) => ({ from, to, origin })),
  );
}
