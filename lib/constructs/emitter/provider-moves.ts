import { type Address, MODULE } from "../../model/address";
import { append, groupBy } from "../../model/collections";
import { MoveRoutes, movesWhole } from "../../model/move-graph";
import type { Move, Removal } from "../../model/statements";
import { type Disposal, type ProviderMoveDeclaration, resolveReference } from "../declarations";
import { Basis, type Draft, type DraftMove } from "./draft";
import type { OldAddresses } from "./old-addresses";
import { passThrough } from "./passthroughs";
import { bury } from "./removals";
import { scratchAddress } from "./scratch";
import { addStub } from "./stubs";

/** A module, at one of its addresses, whose provider configurations state may still name. */
export interface ProviderHolder {
  readonly module: Address;
  readonly declaration: ProviderMoveDeclaration;
}

/** Returns the calls that stay, where no block can forget what is left over although the user asked for that. */
export function draftProviderMoves(
  draft: Draft,
  declarations: readonly ProviderMoveDeclaration[],
  old: OldAddresses,
): ProviderHolder[] {
  if (declarations.length === 0) return [];
  const { configuration } = draft;
  const holders = declarations.flatMap((declaration) =>
    old
      .of(declaration.module, MODULE, declaration.origin)
      .filter(({ address, basis }) => basis === Basis.named || configuration.declaresBlock(address) === "no")
      .map(({ address }) => ({ module: address, declaration })),
  );
  const moves = [...configuration.statements.moves, ...draft.moves, ...draft.rekeys];
  const renames = new MoveRoutes(moves.filter(({ from, to }) => from.isModule && from.text !== to.text));
  const oldNames = new Map<string, Address[]>();
  for (const { from } of draft.moves.filter((move) => move.from.isModule && !move.from.parent && movesWhole(move))) {
    append(oldNames, renames.destination(from, true).text, from);
  }

  const left = new Set(moves.flatMap(modulesLeftBy));

  const unenforced: ProviderHolder[] = [];
  const stubbed: ProviderHolder[] = [];
  for (const holder of holders) {
    const { module, declaration } = holder;
    const { providers, resources, remaining, origin } = declaration;
    const { outermost } = module;
    const renamed = renames.destination(outermost, true).text !== outermost.text;
    const stays = configuration.declaresBlock(outermost) === "yes";
    const gone = !renamed && configuration.declaresInstance(module) === "no" && (!stays || isClosed(draft, module));
    const forgetsAll = gone && remaining === "forget";
    draftResources(draft, holder, forgetsAll);
    if (providers.length === 0) continue;
    draft.declared.push({ origin, from: module });
    const loses = resources.length > 0 || left.has(module.text);
    if (!remaining && (!stays || gone || loses)) reportRemainingRequired(draft, holder);

    if (!stays) stubbed.push(holder);
    else {
      passThrough(draft, holder);
      // State names a provider configuration by the name that its module had then.
      const earlier =
        remaining && configuration.declaresInstance(outermost) === "yes" ? oldNames.get(outermost.text) : [];
      for (const name of earlier ?? []) {
        stubbed.push({
          declaration,
          module: module.steps.slice(1).reduce((parent, step) => step.withParent(parent), name),
        });
      }
    }
    if (forgetsAll) forgetModule(draft, stays ? module : outermost, origin);
    else if (remaining === "forget") unenforced.push(holder);
    else if (remaining) draft.abandoned.push({ from: stays || renamed ? module : outermost, destroy: true, origin });
  }

  draftStubs(draft, stubbed, renames);
  return unenforced;
}

function draftStubs(draft: Draft, holders: readonly ProviderHolder[], renames: MoveRoutes): void {
  const removals = groupBy(draft.removals, ({ from }) => from.text);
  const implied = new Set<Removal>();
  const renamedCalls = new Set<string>();
  for (const group of groupBy(holders, ({ module }) => module.outermost.text).values()) {
    const [{ module, declaration }] = group;
    const call = module.outermost;
    const renamed = renames.destination(call, true).text !== call.text;
    if (renamed) renamedCalls.add(call.text);
    else {
      const modules = new Set(group.flatMap((holder) => holder.module.steps.map(({ text }) => text)));
      const own = [...modules].flatMap((text) => removals.get(text) ?? []);
      checkDisposal(draft, call, group, own);
      for (const removal of own) implied.add(removal);
    }
    addStub(draft, call, group, renamed || declaration.remaining === "forget");
  }
  // The stub implies a `Removed` for its modules, and Terraform would refuse one.
  draft.removals = draft.removals.filter((removal) => !implied.has(removal));
  draft.moves = draft.moves.flatMap((move) =>
    renamedCalls.has(move.from.text) && movesWhole(move) ? hopPastStub(move, renames) : move,
  );
}

/** The modules out of which a move takes something, with and without their keys. */
function modulesLeftBy({ from, to }: Move): string[] {
  const around = new Set(to.steps.map(({ text }) => text));
  const left = from.parent?.steps.filter(({ text }) => !around.has(text)) ?? [];
  return left.flatMap((module) => [module.text, module.withKey(undefined).text]);
}

/** Whether the call has no instances, be it missing or switched off. */
function isClosed({ configuration }: Draft, module: Address): boolean {
  return (
    configuration.declaresBlock(module) === "no" || configuration.tryFindBlock(module)?.repetition.keys?.size === 0
  );
}

function draftResources(
  draft: Draft,
  { module, declaration: { resources, origin } }: ProviderHolder,
  forgetsAll: boolean,
): void {
  // Before the module goes to its tombstone, these are taken out of it.
  const common = { origin, basis: Basis.named, pinned: forgetsAll };
  for (const [inner, to] of resources) {
    const from = inner.within(module);
    if (typeof to !== "string") draft.moves.push({ ...common, from, to: resolveReference(to) });
    else if (!forgetsAll) draft.removals.push({ ...common, from, destroy: to === "destroy" });
    else if (to === "destroy") draft.removals.push(bury(draft, { ...common, from, destroy: true }));
  }
}

/** `removed` refuses a call that is declared, as the stub is. Its one instance can still move, to an address with a key. */
function forgetModule(draft: Draft, module: Address, origin: string): void {
  const tombstone = scratchAddress(module, "forgotten");
  draft.moves.push({ from: module, to: tombstone.withKey(0), origin, basis: Basis.named, pinned: true });
  draft.removals.push({ from: tombstone, destroy: false, origin, basis: Basis.named });
}

/** The stub keeps the old name declared, which rules out a move of the whole call, so its instance goes by way of a key. */
function hopPastStub(move: DraftMove, renames: MoveRoutes): DraftMove[] {
  const to = renames.destination(move.from, true);
  const hop = to.withKey(`from ${move.from.name}`);
  return [
    { ...move, to: hop },
    { ...move, from: hop, to },
  ];
}

/** All that is said about one stubbed call has to agree. */
function checkDisposal(
  draft: Draft,
  call: Address,
  holders: readonly ProviderHolder[],
  removals: readonly Removal[],
): void {
  const tryFindOrigin = (disposal: Disposal): string | undefined =>
    holders.find(({ declaration }) => declaration.remaining === disposal)?.declaration.origin ??
    removals.find(({ destroy }) => destroy === (disposal === "destroy"))?.origin;
  const [forgetting, destroying] = [tryFindOrigin("forget"), tryFindOrigin("destroy")];
  if (forgetting === undefined || destroying === undefined) return;
  draft.report({
    code: "conflicting-removal",
    path: destroying,
    address: call.text,
    message: `This destroys what is left in the module, while ${forgetting} forgets it.`,
    fix: 'Choose remaining: "forget" throughout, and list what is to be destroyed in resources.',
  });
}

function reportRemainingRequired(draft: Draft, { module, declaration }: ProviderHolder): void {
  draft.report({
    code: "remaining-required",
    path: declaration.origin,
    address: module.text,
    message:
      "With its providers passed through, Terraform destroys whatever is left over in the module, a mistyped resource included.",
    fix: 'Add remaining: "forget" or remaining: "destroy". If every resource moves to the root, leave providers out instead.',
  });
}
