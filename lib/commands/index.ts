/** @module commands */

export { check, type CheckResult } from "./check";
export { doctor, type DoctorOptions, type DoctorResult, type ExaminedState } from "./doctor/doctor";
export { generate } from "./generate";
export { prune } from "./prune";
export { restore, type RestoreOptions, type RestoreResult } from "./restore";
export { status } from "./status/status";
export { transfer } from "./transfer/transfer";
export { verify } from "./verify/verify";

export type { Defect, Remark } from "../repair/defect";
export { TerraformError, type TerraformErrorKind, type TerraformProblem } from "../terraform";
export type { Approval, ApprovalOptions } from "./approval";
export { CommandError } from "./errors";
export type {
  Answers,
  Choice,
  ComparedState,
  Decision,
  GenerateOptions,
  GenerateResult,
  Question,
} from "./generate/types";
export type { ProjectOptions } from "./project";
export type { KeptMigration, PruneOptions, PruneResult, SpentDeclaration } from "./prune/types";
export type { DirectoryOption, Progress, TerraformCommandOptions } from "./roots";
export type { MigrationStatus, StateName, StateStatus, StatusOptions, StatusResult } from "./status/types";
export type {
  TransferFinding,
  TransferOptions,
  TransferredObject,
  TransferResult,
  TransferState,
} from "./transfer/types";
export type {
  AllowedFinding,
  PlannedChanges,
  StackVerification,
  VerifyFinding,
  VerifyOptions,
  VerifyResult,
} from "./verify/types";
