import type { Diagnostic } from "../../model/diagnostics";
import { MoveRoutes } from "../../model/move-graph";
import type { Transfer } from "../../model/transfers";
import { type State, StateWrite } from "../../terraform";
import { commitWithBackup, seekApproval } from "../approval";
import { CommandError } from "../errors";
import { withRoots } from "../roots";
import type { AllowedFinding } from "../verify/types";
import { parseWaiver, Waivers } from "../verify/waivers";
import { findLeftBehind, findMissingSources, findSharedStates, type Member } from "./doubts";
import { Ledger } from "./ledger";
import { deployOrder } from "./order";
import { findParties, type Party } from "./parties";
import { type Rehearsal, rehearse } from "./rehearsal";
import { carryOut } from "./steps";
import type { TransferFinding, TransferOptions, TransferResult } from "./types";
import { updateVersion } from "./versions";
import { chooseWorkspaces } from "./workspaces";

/** With these there is no sound state to write, or no plan to judge. */
const BEYOND_WAIVERS: readonly Diagnostic["code"][] = [
  "ambiguous-move",
  "transfer-occupied",
  "transfer-same-state",
  "plan-failed",
];

/**
 * Moves the objects of each pending `Transfer` without an id, and of each generated one, between states.
 * It rehearses every plan and backs up every state first. After a crash, a second run finishes the work.
 */
export function transfer(options: TransferOptions = {}): Promise<TransferResult> {
  return withRoots(options, async (roots) => {
    const parties = [...findParties(roots).values()];
    const names = [...new Set([...roots.all, ...parties].map(({ name }) => name))];
    const waivers = new Waivers((options.allow ?? []).map((text) => parseWaiver(text, names)));
    const transfers = transfersAmong(parties, options.skip ?? []);
    const write = await StateWrite.begin(chooseWorkspaces(parties, roots, options));
    const members = new Map(parties.map((party) => [party.name, toMember(party, write.state(party.name))]));
    const memberOf = (stack: string): Member => members.get(stack) as Member;

    const findings: TransferFinding[] = [];
    const allowed: AllowedFinding[] = [];
    const weigh = (finding: TransferFinding): void => {
      const waived = BEYOND_WAIVERS.includes(finding.code) ? undefined : waivers.tryAllow(finding);
      if (waived) allowed.push(waived);
      else findings.push(finding);
    };

    findSharedStates([...members.values()]).forEach(weigh);
    const updates = [...members.values()].map((member) => ({ member, ...updateVersion(member, roots) }));
    const outcome = carryOut(findings.length > 0 ? [] : transfers, memberOf);
    outcome.findings.forEach(weigh);
    findMissingSources(outcome.emptyHanded, memberOf, roots).forEach(weigh);
    findLeftBehind(outcome.pending, memberOf).forEach(weigh);
    for (const { stack, contents } of outcome.pushes) write.edit(stack, (file) => Object.assign(file, contents));
    const changed = new Set(write.changed);
    for (const { member, isRequired, findings: mismatches } of updates) {
      if (changed.has(member.name)) mismatches.forEach(weigh);
      else if (isRequired) write.edit(member.name, (file) => Object.assign(file, member.ledger.contents()));
    }

    const rehearsals = findings.length > 0 ? new Map<string, Rehearsal>() : await rehearse(write, memberOf, options);
    const states = write.changed.map((stack) => {
      const { findings: own = [], rehearsal = "not-run" as const, changes } = rehearsals.get(stack) ?? {};
      for (const finding of own) weigh({ ...finding, stack });
      return { stack, workspace: write.workspaceOf(stack), isNew: !memberOf(stack).stored.exists, rehearsal, changes };
    });
    const { objects, displaced } = outcome;
    const preview = {
      ok: false,
      objects,
      displaced,
      states,
      deployOrder: deployOrder(roots.all, write.changed),
      findings,
      allowed,
    };
    if (findings.length > 0) return preview;
    if (states.length === 0) return { ...preview, ok: true };
    const approval = await seekApproval(options, preview);
    if (approval !== "approved") return { ...preview, ok: approval === "dry-run", approval };
    return { ...preview, ok: true, approval, backup: await commitWithBackup(write, roots.directory) };
  });
}

function transfersAmong(parties: readonly Party[], skip: readonly string[]): Transfer[] {
  const all = parties.flatMap(({ name, transfers }) => transfers.filter(({ fromStack }) => fromStack === name));
  const origins = new Set(all.flatMap(({ origin, byImport }) => (byImport ? [] : origin)));
  const unknown = skip.find((origin) => !origins.has(origin));
  if (unknown !== undefined) {
    throw new CommandError(
      `There is no transfer ${JSON.stringify(unknown)}. The transfers are: ${[...origins].join(", ")}.`,
    );
  }
  return all.map((each) => (skip.includes(each.origin) ? { ...each, routes: [], rest: false } : each));
}

function toMember(party: Party, stored: State): Member {
  const model = party.root?.model();
  const { moves, forgotten, destroyed } = party.recorded;
  return {
    ...party,
    stored,
    ledger: new Ledger(stored.exactCopy()),
    configuration: model?.configuration,
    moves: new MoveRoutes(model?.statements.moves ?? moves),
    givenUp: model ? [] : [...forgotten, ...destroyed],
  };
}
