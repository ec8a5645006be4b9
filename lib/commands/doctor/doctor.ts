import type { Defect, Remark } from "../../repair/defect";
import { mapInParallel, type State, StateWrite, valuesOrThrow } from "../../terraform";
import { type Approval, type ApprovalOptions, commitWithBackup, seekApproval } from "../approval";
import { type DirectoryOption, forEachWithProgress, type TerraformCommandOptions, withRoots } from "../roots";
import { diagnose } from "./diagnosis";
import { parseReplacements } from "./replacements";
import { SharedSchemas } from "./shared-schemas";
import { runTrial } from "./trial";

export interface DoctorOptions extends TerraformCommandOptions, DirectoryOption, ApprovalOptions<DoctorResult> {
  /**
   * Repair each state whose defects can all be repaired.
   * @default false
   */
  readonly fix?: boolean;
  /**
   * Provider sources to change in state, each as `OLD=NEW`. It implies `fix`.
   * @default - none
   */
  readonly replaceProvider?: readonly string[];
}

export interface ExaminedState {
  readonly stack: string;
  readonly workspace: string;
  /** The objects with a lower schema version, which the provider upgrades at the next apply. */
  readonly upgradable: readonly string[];
}

export interface DoctorResult {
  /** Whether no defect is left, or none would be after this dry run. */
  readonly ok: boolean;
  readonly states: readonly ExaminedState[];
  /** The defects that this run leaves as they are. */
  readonly findings: readonly Defect[];
  /** The defects that were repaired if `approval` is `approved`, and otherwise those that would be. */
  readonly repairs: readonly Defect[];
  readonly remarks: readonly Remark[];
  /** Absent if there was nothing to write, and in a preview. */
  readonly approval?: Approval;
  /** The file that `restore` takes to undo the repairs. */
  readonly backup?: string;
}

/** Names what in state the providers cannot read, and with `fix` repairs what loses no meaning. */
export async function doctor(options: DoctorOptions = {}): Promise<DoctorResult> {
  const replacements = parseReplacements(options.replaceProvider ?? []);
  const fix = options.fix === true || replacements.length > 0;
  return withRoots(options, async ({ selected, directory }) => {
    // The states come in while the providers are asked for their schemas.
    const pulling = StateWrite.begin(new Map(selected.map(({ name, terraform }) => [name, terraform])));
    // One root may need no `init` at all, and a replacement needs a provider that no state names yet.
    const shared = selected.length > 1 && replacements.length === 0 ? new SharedSchemas() : undefined;
    const [, outcomes] = await Promise.all([
      pulling.catch(() => undefined),
      forEachWithProgress(selected, options, async (root) => {
        const state = async (): Promise<State> => (await pulling).state(root.name);
        const schemas = await (shared?.of(root.terraform, state) ?? root.terraform.providerSchemas());
        return diagnose(root, await state(), schemas, replacements, !fix);
      }),
    ]);
    const write = await pulling;
    const diagnoses = valuesOrThrow(outcomes);

    const findings = diagnoses.flatMap(({ defects }) => defects);
    const untouched: DoctorResult = {
      ok: findings.length === 0,
      states: diagnoses.map(({ root, upgradable }) => ({
        stack: root.name,
        workspace: root.terraform.workspace,
        upgradable,
      })),
      findings,
      repairs: [],
      remarks: diagnoses.flatMap(({ remarks }) => remarks),
    };
    // A state that keeps a defect could not be rehearsed, so it is not touched.
    const curable = diagnoses.filter(({ defects }) => defects.length > 0 && defects.every(({ repair }) => repair));
    if (!fix || curable.length === 0) return untouched;

    for (const { root, resources } of curable) write.edit(root.name, (file) => (file.resources = resources));
    const verdicts = await mapInParallel(curable, (diagnosis) => runTrial(write, diagnosis));
    const [harms, remarks] = [verdicts.flatMap((each) => each.harms), verdicts.flatMap((each) => each.remarks)];
    if (harms.length > 0) return { ...untouched, findings: [...harms, ...findings] };

    const left = diagnoses.filter((diagnosis) => !curable.includes(diagnosis)).flatMap(({ defects }) => defects);
    const repairs = curable.flatMap(({ defects }) => defects);
    const preview = { ...untouched, findings: left, repairs, remarks: [...untouched.remarks, ...remarks] };
    const approval = await seekApproval(options, preview);
    if (approval !== "approved") return { ...preview, ok: approval === "dry-run" && left.length === 0, approval };
    return { ...preview, ok: left.length === 0, approval, backup: await commitWithBackup(write, directory) };
  });
}
