import { groupBy } from "../../model/collections";
import type { Diagnostic } from "../../model/diagnostics";
import type { Fate } from "../../model/fates";
import { findUnbound } from "./providers";
import type { Reading } from "./readings";

/** What is wrong with one state. */
export function findingsOf(reading: Reading): Diagnostic[] {
  const { standing } = reading;
  if (reading.site.isGone) return [];
  if (reading.mismatches.length > 0) return [...reading.mismatches];
  if (standing.isRefused) return reading.site.view().isRefused ? [] : [...standing.prediction.rejections];
  return [
    ...(standing.prediction.impliedCycles ?? []),
    ...standing.losses.map((fate) => describeLoss(reading, fate)),
    ...describeUnbound(reading),
  ];
}

function describeLoss({ name }: Reading, { from, to, blockedMove }: Fate): Diagnostic {
  const cause = blockedMove
    ? `${blockedMove.origin} moves it to ${blockedMove.to.text}, but the state has another object there`
    : from.text === to.text
      ? "the code does not declare it, and no migration moves or removes it"
      : `it moves to ${to.text}, which the code does not declare`;
  return {
    code: "deploy-destroys",
    path: name,
    address: from.text,
    message: `A deploy would destroy it: ${cause}.`,
    fix: blockedMove
      ? "Move it to an address that is free, or take the other object out of the state first."
      : 'If it has a new address, declare Moved or run "npx cdktf-migrate generate --from-plan". Otherwise declare Removed, with destroy: true if it is to go.',
  };
}

/** Any apply rebinds, so this matters only where the plan may be empty. */
function describeUnbound({ name, site, objects, standing }: Reading): Diagnostic[] {
  if (standing.plansChanges) return [];
  return [...groupBy(findUnbound(site.view(), objects), ({ provider }) => provider)].map(([provider, unbound]) => ({
    code: "provider-not-rebound",
    path: name,
    address: unbound[0].address.text,
    message: `State binds it${unbound.length > 1 ? ` and ${unbound.length - 1} more` : ""} to ${provider}, and the code uses another configuration. Only an apply records that, although its plan shows no change. Until then, removing the resource needs the old configuration.`,
    fix: 'Apply the stack even if the plan is empty, or run "terraform apply -refresh-only".',
  }));
}
