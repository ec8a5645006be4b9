// The version marker: one `terraform_data` whose name says which changes a state has applied. States store these
// names, so they must never change.
import { Address } from "./address";

/** Three checksums of eight hexadecimal digits, each over one part of a set of changes. */
export interface Version {
  /** The random id of the stack's history. */
  readonly history: string;
  /** The changes that a deploy applies. */
  readonly changes: string;
  /** The changes that `cdktf-migrate transfer` applies. */
  readonly transfers: string;
}

export const MARKER_TYPE = "terraform_data";

// Terraform's error quotes only the resource name and the alias, so both name the command that explains it.
const NAME_PREFIX = "cdktf_migrate_status_";
const ALIAS_PREFIX = "run_npx_cdktf-migrate_status_";
const REJECTED_PREFIX = "cdktf_migrate_rejected_";
const VERSION_TEXT = /^([0-9a-f]{8})_([0-9a-f]{8})_([0-9a-f]{8})$/;

export function formatVersion({ history, changes, transfers }: Version): string {
  return `${history}_${changes}_${transfers}`;
}

export function tryParseVersion(text: string): Version | undefined {
  const [, history, changes, transfers] = VERSION_TEXT.exec(text) ?? [];
  return history && changes && transfers ? { history, changes, transfers } : undefined;
}

export function getVersionMarker(version: Version): Address {
  return new Address(MARKER_TYPE, NAME_PREFIX + formatVersion(version));
}

export function tryReadVersion({ type, name, parent }: Address): Version | undefined {
  const isMarker = type === MARKER_TYPE && !parent && name.startsWith(NAME_PREFIX);
  return isMarker ? tryParseVersion(name.slice(NAME_PREFIX.length)) : undefined;
}

/**
 * The alias of the built-in provider that a marker is bound to. Terraform needs an object's provider configuration even
 * to destroy it, so code that neither moves the marker nor declares this alias cannot plan.
 * @param id a formatted version, or the id of a transfer
 */
export function getMarkerAlias(id: string): string {
  return ALIAS_PREFIX + id;
}

export function hasMarkerAlias(providerAddress: string): boolean {
  return providerAddress.includes(`].${ALIAS_PREFIX}`);
}

/**
 * An undeclared address that states why a marker is rejected. Terraform's error quotes it if the marker moves there,
 * but leaves out the key in a destroy plan, so the name has the summary.
 */
export function getRejectionAddress(summary: string, message: string): Address {
  return new Address(MARKER_TYPE, REJECTED_PREFIX + summary.replace(/[^\w-]+/g, "_"), message);
}
