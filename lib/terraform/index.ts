export { FATAL_KINDS, hasKind, TerraformError, type TerraformErrorKind, type TerraformProblem } from "./errors";
export { interruptible } from "./interrupt";
export { mapInParallel, type Outcome, type ParallelOptions, runInParallel, valuesOrThrow } from "./parallel";
export {
  type Action,
  type ChangeValues,
  marksAnything,
  type OutputChange,
  parsePlan,
  type Plan,
  type ResourceChange,
} from "./plan";
export { tryReadJsonPlan } from "./plan-file";
export type { LocalReader, WiredBlock, Wiring } from "./plan-references";
export type { PlanOptions } from "./planning";
export { formatProviderAddress, type ProviderAddress, tryParseProviderAddress } from "./provider-address";
export { beginRestore } from "./restore";
export type {
  AttributeSchema,
  BlockSchema,
  NestingMode,
  ProviderSchema,
  ProviderSchemas,
  ResourceSchema,
  ValueType,
} from "./schemas";
export { State, type StateFile, type StateInstance, type StateResource } from "./state";
export { PossibleWorkspace } from "./state-store";
export { type CommitOptions, StateWrite } from "./state-write";
export { Terraform } from "./terraform";
export type { TerraformOptions } from "./working-directory";
