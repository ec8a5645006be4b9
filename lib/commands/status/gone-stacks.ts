import { AddressDraft } from "../../constructs/emitter/draft";
import { NOTHING_RECORDED, type Recorded } from "../../history/replay";
import { append } from "../../model/collections";
import { Configuration } from "../../model/configuration";
import { type Transfer, transfersOf } from "../../model/transfers";
import { formerHomeOf, makeGoneDirectory, renderGoneRoot } from "../gone-root";
import type { Synthesis, SynthesizedStack } from "../synthesis";

/** The stacks that the app no longer has, but whose states may still have objects to hand over. */
export class GoneStacks {
  /** Each as a stack that declares nothing but its backend. */
  public readonly byName = new Map<string, SynthesizedStack>();
  private readonly sources = new Map<string, string[]>();

  public constructor({ stacks, tracking, project }: Synthesis, records: ReadonlyMap<string, Recorded>) {
    const known = new Set([...stacks.map(({ name }) => name), ...(tracking?.otherStacks ?? [])]);
    const outgoing = new Map<string, Transfer[]>();
    const destinations = new Map(stacks.map(({ name, outline }) => [name, outline.transfers]));
    for (const [name, declared] of destinations) {
      for (const transfer of [...((records.get(name) ?? NOTHING_RECORDED).transfers ?? []), ...declared]) {
        const { fromStack, toStack, byImport } = transfer;
        if (toStack !== name || byImport || known.has(fromStack)) continue;
        append(outgoing, fromStack, transfer);
        append(this.sources, name, fromStack);
        destinations.set(fromStack, []);
      }
    }

    const [sibling] = stacks;
    if (!sibling) return;
    for (const [name, transfers] of outgoing) {
      const backend = transfers.find(({ fromBackend }) => fromBackend)?.fromBackend;
      const configuration = new Configuration([renderGoneRoot(name, project.directory, backend)], name);
      const declared = transfers.filter(({ step }) => step === undefined);
      this.byName.set(name, {
        name,
        directory: makeGoneDirectory(sibling),
        homeDirectory: formerHomeOf(name, sibling),
        configuration,
        outline: Object.assign(new AddressDraft(configuration), { transfers: transfersOf(name, declared) }),
        environment: sibling.environment,
        dependencies: [],
      });
    }
  }

  /** Those that hand objects to this stack, directly or through one another. */
  public behind(stack: string): SynthesizedStack[] {
    const names = new Set(this.sources.get(stack));
    for (const name of names) for (const source of this.sources.get(name) ?? []) names.add(source);
    return [...names].flatMap((name) => this.byName.get(name) ?? []);
  }
}
