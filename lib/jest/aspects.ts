import type { IConstruct } from "constructs";

interface Aspect {
  visit: (construct: IConstruct) => void;
}

const visited = new WeakMap<Aspect, WeakSet<IConstruct>>();

/** A stack may change between two assertions, so each synthesizes it. But an aspect expects to see a construct once. */
export function withAspectsOnce(stack: IConstruct, synthesize: () => void): void {
  const restores = [...new Set(stack.node.findAll().flatMap(aspectsOf))].map((aspect) => {
    const own = Object.getOwnPropertyDescriptor(aspect, "visit");
    const visit = aspect.visit.bind(aspect);
    const seen = visited.getOrInsertComputed(aspect, () => new WeakSet());
    aspect.visit = (construct) => {
      if (!seen.has(construct)) visit(construct);
      seen.add(construct);
    };
    return () => (own ? Reflect.defineProperty(aspect, "visit", own) : Reflect.deleteProperty(aspect, "visit"));
  });
  try {
    synthesize();
  } finally {
    for (const restore of restores) restore();
  }
}

function aspectsOf(construct: IConstruct): Aspect[] {
  const key = Object.getOwnPropertySymbols(construct).find(({ description }) => description === "cdktf-aspects");
  return key ? ((construct as unknown as Record<symbol, { all: Aspect[] }>)[key]?.all ?? []) : [];
}
