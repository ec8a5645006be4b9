import type { StackModel } from "../../history/comparison";
import type { Address } from "../../model/address";
import type { Certainty, Configuration } from "../../model/configuration";
import { MoveRoutes, movesWhole } from "../../model/move-graph";
import { sameAddress, targetNotDeclared } from "../../model/rules";
import { Departures, markerOf, type Route, type StackTransfer, transfersOf } from "../../model/transfers";
import type { TransferDeclaration } from "../declarations";
import { stackFinder } from "../framework";
import { Basis, type Draft } from "./draft";
import { TransferRoutes } from "./transfer-routes";

/** States the transfers into and out of this stack, and forgets what another stack is to import. */
export function draftTransfers(draft: Draft, declarations: readonly TransferDeclaration[]): void {
  if (declarations.length === 0) return;
  const { stack } = draft.input;
  const tryFindStack = stackFinder(stack.node.root);
  const routes = new TransferRoutes(tryFindStack);
  const declared = declarations.flatMap((declaration) => {
    const transfer = routes.statementOf(declaration);
    if (!declaration.retired)
      return transfersOf(stack.node.id, [transfer]).map((own) => ({ declaration, transfer: own }));
    draft.declared.push({ origin: transfer.origin, retiredTransfer: transfer.id });
    return [];
  });
  draft.transfers = declared.map(({ transfer }) => transfer);

  const leaving = new Departures(draft.transfers.filter(({ role }) => role !== "destination"));
  const arriving = new Set(
    draft.transfers.flatMap(({ role, routes, byImport }) =>
      role === "source" || byImport ? [] : routes.map(({ to }) => to.text),
    ),
  );
  for (const { declaration, transfer } of declared) {
    if (transfer.role !== "source")
      checkArrival(draft, transfer, declaration, tryFindStack(transfer.fromStack) !== undefined);
    if (transfer.role !== "destination") checkRivals(draft, transfer, leaving);
    if (transfer.role === "source") draftDeparture(draft, transfer, arriving);
  }
}

/** A plan with `-target` skips a pending transfer's marker, and would create its objects again, unless they depend on it. */
export function addMarkerDependencies(draft: Draft, { transfers = [], statements }: StackModel): void {
  const incoming = transfers.filter(({ role, byImport }) => role !== "source" && !byImport);
  if (incoming.length === 0) return;
  const moves = new MoveRoutes(statements.moves);
  for (const transfer of incoming) {
    const targets = transfer.rest
      ? [...draft.configuration.blocks.values()].map(({ address }) => address)
      : transfer.routes.map((route) => moves.destination(route.to, movesWhole(route)));
    // Terraform refuses `depends_on` for a module that configures its own providers.
    for (const block of new Set(targets.flatMap((to) => (to.outermost.isModule ? [] : to.block))))
      (draft.edits.getOrInsertComputed(block, () => ({})).dependsOn ??= []).push(markerOf(transfer).text);
  }
}

function declares(configuration: Configuration, address: Address, route: Route): Certainty {
  return movesWhole(route) ? configuration.declaresWhole(address) : configuration.declaresInstance(address);
}

function checkArrival(
  { configuration, report }: Draft,
  { origin: path, routes, role, rest, fromStack }: StackTransfer,
  { imported, fromBackend, to: target }: TransferDeclaration,
  sourceExists: boolean,
): void {
  if (fromBackend && sourceExists) {
    const message = `fromBackend is for a stack that is gone, but the app has a stack "${fromStack}".`;
    report({ code: "invalid-props", path, message, fix: "Leave fromBackend out." });
  }
  if (routes.length === 0 && !rest) {
    report({
      code: "nothing-to-move",
      path,
      message:
        "subtree" in target
          ? `There is no resource or module call at or below ${target.subtree.node.path}.`
          : "A resource or module at fromPath would have had no valid Terraform name.",
      fix: "Pass the construct that holds the resources now, and the path that it had.",
    });
  }
  const [first] = routes;
  if (first && role === "both" && routes.every(({ from, to }) => from.text === to.text))
    report(sameAddress(first.from, path));
  for (const route of routes) {
    const { from, to } = route;
    if (from.type !== to.type && (!imported || from.isModule)) {
      report({
        code: "invalid-address",
        path,
        address: from.text,
        message: `A transfer keeps an object as it is, so ${from.text} cannot become ${to.text}.`,
        fix: "Name an address of the same type. To change the type as well, give the object's id.",
      });
    } else if (declares(configuration, to, route) === "no") {
      const finding = targetNotDeclared(to, path, configuration, "the object would be destroyed on arrival", "keys");
      const onward =
        " If it has gone on to another stack, move this Transfer there, for the environments that have not had it.";
      report(configuration.declaresBlock(to) === "no" ? { ...finding, fix: finding.fix + onward } : finding);
    } else if (imported && movesWhole(route)) {
      const given = new Set(imported.ids.map((each) => ("key" in each ? each.key : undefined)));
      const keys = configuration.tryFindBlock(to)?.repetition.keys ?? [];
      const missing = given.has(undefined) ? undefined : [...keys].find((key) => !given.has(key));
      if (missing === undefined) continue;
      report({
        code: "empty-import-id",
        path,
        address: to.withKey(missing).text,
        message: `ids has no id for it, so ${fromStack} would forget it and this stack would create a second one.`,
        fix: "Add its id. If the instance is new, add it after this transfer is applied and its declaration deleted.",
      });
    }
  }
}

function checkRivals({ report }: Draft, transfer: StackTransfer, leaving: Departures): void {
  for (const { from } of transfer.routes.filter(({ inferred }) => !inferred)) {
    const [first, second] = leaving.of(from);
    if (!first || second?.transfer !== transfer) continue;
    report({
      code: "ambiguous-move",
      path: transfer.origin,
      address: from.text,
      message: `This takes it to ${transfer.toStack}, while ${first.transfer.origin} takes it to ${first.transfer.toStack}.`,
      fix: "Keep one of the two, or give each its own keys.",
    });
  }
}

function draftDeparture(draft: Draft, transfer: StackTransfer, arriving: ReadonlySet<string>): void {
  const { origin, fromStack, toStack, byImport } = transfer;
  for (const route of transfer.routes) {
    const { from } = route;
    if (declares(draft.configuration, from, route) !== "yes") {
      if (byImport) draft.removals.push({ from, destroy: false, origin, basis: Basis.named });
    } else if (byImport || !arriving.has(from.text)) {
      draft.report({
        code: "source-still-declared",
        path: origin,
        address: from.text,
        message: `It is to go to the stack ${toStack}, but ${fromStack} still declares it and would create a second one.`,
        fix: `Delete it from ${fromStack}, or give it another id there. If the one in ${toStack} is a new object inside a transferred construct, add except: [THE_CONSTRUCT].`,
      });
    }
  }
}
