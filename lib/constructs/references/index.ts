import type { IConstruct } from "constructs";
import type { Address } from "../../model/address";
import { append, groupBy } from "../../model/collections";
import { type JsonObject, objectsIn } from "../../model/json";
import type { Draft } from "../emitter/draft";
import type { Stack } from "../framework";
import { aliasesOf } from "./aliases";
import { type Origin, withFallbacks } from "./fallbacks";
import type { FormerBlock } from "./former-blocks";
import { Producer } from "./producer";
import { type Exported, type Read, readOf, replaceReads, tryParseExported } from "./reading";
import { aroundSynthesis, dataSourceFor, editOutput, onReference, outputFor, tryConnect } from "./wiring";

const INSTANCE = Symbol.for("cdktf-migrate/CrossStackReferences");

/** One output of a producer, as one consumer reads it. */
interface Link extends Exported {
  readonly producer: Stack;
  readonly consumer: Stack;
}

/** The attributes that one consumer reads of single instances, by producer. */
type Picks = Map<Stack, { readonly instance: string; readonly attribute: string }[]>;

/**
 * The framework names an output for other stacks after an address, so a move renames it. This keeps the stacks
 * deployable in any order: a consumer tries each name, and a producer keeps its outputs under the old names too.
 */
export class CrossStackReferences {
  private readonly drafts = new Map<Stack, () => Draft>();
  private readonly producers = new WeakMap<Draft, Producer>();
  /** By consumer, and then by the expression that reads the output. */
  private readonly incoming = new Map<Stack, Map<string, Link>>();
  private readonly outgoing = new Map<Stack, Link[]>();
  /** By consumer, and then by name. */
  private readonly sources = new Map<Stack, Map<string, Stack>>();
  private readonly renderers = new Map<Stack, () => JsonObject>();
  /** By session, and then by consumer. */
  private readonly picksBySession = new WeakMap<object, Map<Stack, Picks>>();
  /** Only while a stack is synthesized: at any other time a test may change a consumer between two renderings. */
  private knownPicks?: Map<Stack, Picks>;

  private constructor(root: IConstruct) {
    onReference(root, (producer, consumer, identifier) => this.link(producer, consumer, identifier));
  }

  /** `draftOf` gives the stack's latest draft, or makes one. */
  public static follow(stack: Stack, draftOf: () => Draft): void {
    const { root } = stack.node;
    const references = ((root as { [INSTANCE]?: CrossStackReferences })[INSTANCE] ??= new CrossStackReferences(root));
    references.drafts.set(stack, draftOf);
  }

  private link(producer: Stack, consumer: Stack, identifier: string): void {
    const exported = this.drafts.has(producer) ? tryParseExported(identifier) : undefined;
    if (!exported) return;
    const read = readOf(dataSourceFor(consumer, producer), outputFor(producer, identifier));
    this.incoming
      .getOrInsertComputed(consumer, () => new Map())
      .getOrInsertComputed(read, () => {
        const link = { ...exported, producer, consumer };
        append(this.outgoing, producer, link);
        return link;
      });
    for (const stack of [producer, consumer]) {
      this.renderers.getOrInsertComputed(stack, () => {
        aroundSynthesis(stack, (synthesize, session) => this.synthesize(stack, synthesize, session));
        return editOutput(
          stack,
          (json) => withOutputs(this.addFallbacks(stack, json), this.aliasesIn(stack)),
          (hcl) => this.addFallbacks(stack, hcl) + renderOutputs(this.aliasesIn(stack)),
        );
      });
    }
  }

  private synthesize(stack: Stack, synthesize: () => void, session: object): void {
    this.connectSources(stack);
    this.knownPicks = this.picksBySession.getOrInsertComputed(session, () => new Map());
    try {
      synthesize();
    } finally {
      // Its aspects have run now, and may have changed what it reads.
      this.knownPicks.delete(stack);
      this.knownPicks = undefined;
    }
  }

  private producerOf(stack: Stack): Producer {
    const draft = (this.drafts.get(stack) as () => Draft)();
    return this.producers.getOrInsertComputed(draft, () => new Producer(draft));
  }

  private addFallbacks<T>(consumer: Stack, rendered: T): T {
    const rewrites = new Map<string, (read: Read) => string>();
    for (const [output, link] of this.incoming.get(consumer) ?? []) {
      const repetition = this.producerOf(link.producer).configuration.tryFindBlock(link.block)?.repetition;
      const origins = this.originsOf(link);
      if (repetition && origins.length > 0) rewrites.set(output, withFallbacks(link, repetition, origins));
    }
    return rewrites.size === 0 ? rendered : replaceReads(rendered, (read) => rewrites.get(read.output)?.(read));
  }

  private originsOf({ producer: stack, consumer, block }: Link): Origin[] {
    const producer = this.producerOf(stack);
    const originIn = (home: Stack, former: FormerBlock): Origin => ({
      ...former,
      foreign: home !== stack,
      tryRead: (suffix) => {
        const name = this.producerOf(home).tryOutputName(former.address.text + suffix);
        return name && readOf(dataSourceFor(consumer, home), name);
      },
    });
    return [
      ...producer.formerBlocksOf(block.text).map((former) => originIn(stack, former)),
      ...producer.importsInto(block.text).flatMap((former) => {
        const source = this.sources.get(consumer)?.get(former.fromStack);
        return source ? originIn(source, former) : [];
      }),
    ];
  }

  /** Lets a stack read those that its producers, if any, import from. All references are known by now, so no cycle can arise later. */
  private connectSources(stack: Stack): void {
    const links = [...(this.incoming.get(stack)?.values() ?? [])];
    const imported = links.flatMap(({ producer, block }) => this.producerOf(producer).importsInto(block.text));
    for (const name of new Set(imported.map(({ fromStack }) => fromStack))) {
      const source = this.drafts.keys().find(({ node }) => node.id === name);
      if (source && tryConnect(stack, source))
        this.sources.getOrInsertComputed(stack, () => new Map()).set(name, source);
    }
  }

  /** The value of each output to add, by name. */
  private aliasesIn(stack: Stack): Map<string, string> {
    const aliases = new Map<string, string>();
    const links = groupBy(this.outgoing.get(stack) ?? [], ({ block }) => block.text);
    if (links.size === 0) return aliases;
    const producer = this.producerOf(stack);
    let picks: Map<string, string[]> | undefined;
    const readings = (address: Address): string[] =>
      address.key === undefined
        ? (links.get(address.text) ?? []).map(({ suffix }) => suffix)
        : ((picks ??= this.picksFrom(stack)).get(address.text) ?? []);
    for (const former of new Set([...links.keys()].flatMap((block) => producer.formerBlocksOf(block)))) {
      for (const [suffix, value] of aliasesOf(former, producer.configuration, readings)) {
        const name = producer.tryOutputName(former.address.text + suffix);
        if (name !== undefined && !producer.hasOutput(name)) aliases.set(name, value);
      }
    }
    return aliases;
  }

  /** The attributes that consumers read of single instances. */
  private picksFrom(producer: Stack): Map<string, string[]> {
    const picks = new Map<string, string[]>();
    for (const consumer of new Set(this.outgoing.get(producer)?.map((link) => link.consumer))) {
      const all = this.knownPicks?.get(consumer) ?? this.findPicks(consumer);
      this.knownPicks?.set(consumer, all);
      for (const { instance, attribute } of all.get(producer) ?? []) append(picks, instance, attribute);
    }
    return picks;
  }

  /** Only the consumer's expressions tell, so it renders them. */
  private findPicks(consumer: Stack): Picks {
    const picks: Picks = new Map();
    replaceReads(this.renderers.get(consumer)?.(), ({ output, pick }) => {
      const link = this.incoming.get(consumer)?.get(output);
      if (pick && link)
        append(picks, link.producer, { instance: link.block.withKey(pick.key).text, attribute: pick.attribute });
      return undefined;
    });
    return picks;
  }
}

function withOutputs(json: JsonObject, outputs: ReadonlyMap<string, string>): JsonObject {
  if (outputs.size === 0) return json;
  const blocks = [...outputs].map(([name, value]) => [name, { value: `\${${value}}`, sensitive: true }] as const);
  return { ...json, output: { ...objectsIn(json.output)[0], ...Object.fromEntries(blocks) } };
}

function renderOutputs(outputs: ReadonlyMap<string, string>): string {
  return [...outputs]
    .map(([name, value]) => `\noutput "${name}" {\n  value     = ${value}\n  sensitive = true\n}\n`)
    .join("");
}
