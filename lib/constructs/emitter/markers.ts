// The blocks that make Terraform's own plan fail for a state that the code must not be applied to.
import type { StackVersions } from "../../history/versions";
import { listRetiredTransfers } from "../../history/versions/context";
import { describeMissingChanges } from "../../history/versions/findings";
import type { Address } from "../../model/address";
import { groupBy, uniqueBy } from "../../model/collections";
import { type JsonObject, objectsIn } from "../../model/json";
import type { Move } from "../../model/statements";
import { MARKER_VALUE, markerOf } from "../../model/transfers";
import {
  formatVersion,
  getMarkerAlias,
  getRejectionAddress,
  getVersionMarker,
  MARKER_TYPE,
} from "../../model/version-marker";
import type { Emission } from "./emit";

// A transfer's marker sets nothing and ignores `triggers_replace`, so that has a value only where
// `cdktf-migrate transfer` wrote one into state. Anywhere else the postcondition stops the plan.
// It is known at plan time, so Terraform can never create the marker, not even with `-target`.
const CONDITION = `self.triggers_replace == "${MARKER_VALUE}"`;
const MESSAGE =
  "A transfer is pending, and applying this plan could destroy objects or create them a second time. Run `npx cdktf-migrate transfer` first, also in a new environment.";
const SHORT_MESSAGE = "A transfer is pending. Run: npx cdktf-migrate transfer";

/** Older rejected versions fail the plan too, but with the marker's own name in place of a message. */
const MAX_EXPLAINED_VERSIONS = 20;

/** What a tracked stack knows of its versions. */
export interface MarkerSettings {
  /** Absent for a stack without a snapshot while a command runs the app. */
  readonly versions?: StackVersions;
  /** False to delete the version marker. */
  readonly isEnabled: boolean;
}

export interface MarkerBlocks {
  /** Of the built-in provider. */
  readonly aliases: readonly string[];
  readonly resources: readonly MarkerResource[];
  readonly moves: readonly Pick<Move, "from" | "to">[];
}

interface MarkerResource {
  readonly address: Address;
  readonly alias?: string;
  readonly isTransfer?: boolean;
  /** It has no instance, so a marker that moves to it is deleted. */
  readonly isRetired?: boolean;
}

/** @param settings are absent for an untracked stack, where each transfer's marker has to stop a rollback by itself */
export function createMarkerBlocks({ model, draft }: Emission, settings: MarkerSettings | undefined): MarkerBlocks {
  const transfers = uniqueBy(model.transfers?.filter(({ byImport }) => !byImport) ?? [], ({ id }) => id);
  const resources = transfers.map((transfer): MarkerResource => ({
    address: markerOf(transfer),
    alias: settings ? undefined : getMarkerAlias(transfer.id),
    isTransfer: true,
  }));
  const versions = settings?.versions;
  if (versions) {
    const { current } = versions;
    const [address, alias] = [getVersionMarker(current), getMarkerAlias(formatVersion(current))];
    resources.push(settings.isEnabled ? { address, alias } : { address, isRetired: true });
  }
  const retired = listRetiredTransfers(draft, versions).map(getMarkerAlias);
  return {
    aliases: [...new Set([...resources.flatMap(({ alias }) => alias ?? []), ...retired])],
    resources,
    moves: versions ? listVersionMoves(versions) : [],
  };
}

/** Each accepted version moves to the current one, and each rejected version to an address that states the reason. */
function listVersionMoves(versions: StackVersions): MarkerBlocks["moves"] {
  const current = getVersionMarker(versions.current);
  let explainedCount = 0;
  const moves = versions.listKnownVersions().flatMap((version) => {
    const from = getVersionMarker(version);
    if (versions.isAccepted(version)) return from.text === current.text ? [] : { from, to: current };
    if (explainedCount++ >= MAX_EXPLAINED_VERSIONS) return [];
    const status = versions.getStatus(version);
    if (status.kind === "transfer-pending")
      return { from, to: getRejectionAddress("run npx cdktf-migrate transfer", SHORT_MESSAGE) };
    if (status.kind !== "behind") return [];
    const message = `This state needs ${describeMissingChanges(status.missing)}. Run: npx cdktf-migrate status`;
    return { from, to: getRejectionAddress(`restore ${status.missing[0]}`, message) };
  });
  // Terraform allows one move into an address. A state has one marker, so any chain will do.
  return [...groupBy(moves, ({ to }) => to.text).values()].flatMap((group) =>
    group.map(({ from, to }, index) => ({ from, to: group[index - 1]?.from ?? to })).reverse(),
  );
}

/** A destroy plan ignores postconditions, but not an error in a local value. */
function formatDestroyCheck({ text }: Address): string {
  return `${text}.triggers_replace == "${MARKER_VALUE}" ? 0 : tonumber("${SHORT_MESSAGE}")`;
}

export function addMarkersToJson(json: JsonObject, { aliases, resources, moves }: MarkerBlocks): JsonObject {
  const result = { ...json };
  const extend = (kind: string, members: JsonObject): void =>
    void (result[kind] = { ...objectsIn(json[kind])[0], ...members });
  const getExisting = (kind: string, name: string): JsonObject[] => objectsIn(objectsIn(json[kind])[0]?.[name]);

  if (aliases.length > 0)
    extend("provider", {
      terraform: [...getExisting("provider", "terraform"), ...aliases.map((alias) => ({ alias }))],
    });
  if (resources.length > 0) {
    const bodies = Object.fromEntries(resources.map((resource) => [resource.address.name, toJson(resource)]));
    extend("resource", { [MARKER_TYPE]: { ...getExisting("resource", MARKER_TYPE)[0], ...bodies } });
  }
  const checks = resources.flatMap(({ address, isTransfer }) =>
    isTransfer ? [[address.name, `\${${formatDestroyCheck(address)}}`]] : [],
  );
  if (checks.length > 0) extend("locals", Object.fromEntries(checks) as JsonObject);
  if (moves.length > 0)
    result.moved = [...objectsIn(json.moved), ...moves.map(({ from, to }) => ({ from: from.text, to: to.text }))];
  return result;
}

function toJson({ alias, isTransfer, isRetired }: MarkerResource): JsonObject {
  const postcondition = [{ condition: `\${${CONDITION}}`, error_message: MESSAGE }];
  return {
    ...(alias && { provider: `terraform.${alias}` }),
    ...(isRetired && { count: 0 }),
    ...(isTransfer && { lifecycle: { ignore_changes: ["triggers_replace"], postcondition } }),
  };
}

const TRANSFER_LIFECYCLE = `
  lifecycle {
    ignore_changes = [triggers_replace]

    postcondition {
      condition     = ${CONDITION}
      error_message = "${MESSAGE}"
    }
  }`;

/** All blocks but the moves, each with the blank line before it. */
export function renderMarkersAsHcl({ aliases, resources }: MarkerBlocks): string[] {
  return [
    ...aliases.map((alias) => `\n\nprovider "terraform" {\n  alias = "${alias}"\n}`),
    ...resources.map(({ address, alias, isTransfer, isRetired }) => {
      const body = [
        alias ? `\n  provider = terraform.${alias}` : "",
        isRetired ? "\n  count = 0" : "",
        isTransfer ? TRANSFER_LIFECYCLE : "",
      ];
      const check = isTransfer ? `\n\nlocals {\n  ${address.name} = ${formatDestroyCheck(address)}\n}` : "";
      return `\n\nresource "${MARKER_TYPE}" "${address.name}" {${body.join("")}\n}${check}`;
    }),
  ];
}
