/** @module cdktf-migrate */

export { Import, type ImportProps } from "./constructs/import";
export { type KeyChanges, Moved, type MovedProps, type MoveTarget } from "./constructs/moved";
export { ProviderMove, type ProviderMoveProps } from "./constructs/provider-move";
export { Reimport, type ReimportProps } from "./constructs/reimport";
export { Removed, type RemovedProps } from "./constructs/removed";
export { StateRepair, type StateRepairProps, type StateValue } from "./constructs/state-repair";
export { Transfer, type TransferProps } from "./constructs/transfer";
export { trackMigrations, type TrackMigrationsOptions } from "./constructs/track-migrations";

export type { LegacyIdScheme } from "./constructs/declarations";
export type { IdsByKey, ImportIdProps } from "./constructs/import-ids";
export type { AliasedProvider, InModule, Module, Provider, Resource } from "./constructs/types";
export type { InstanceKey } from "./model/address";
export { type Diagnostic, type DiagnosticCode, MigrationError } from "./model/diagnostics";
