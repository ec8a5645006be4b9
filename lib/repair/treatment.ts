import type { JsonObject } from "../model/json";
import type { ResourceSchema } from "../terraform/schemas";
import type { StateInstance } from "../terraform/state";
import { formatPath } from "./attribute-path";
import { conform, isStubborn, type Misfit } from "./conform";
import type { DeclaredRepair } from "./declaration";
import { applyEdits } from "./edits";
import type { Defect, Remark } from "./defect";
import { moveMarks } from "./marks";
import { findRenameCandidates, type RenameCandidates } from "./rename-candidates";
import { shapeOfBlock } from "./shape";
import { labelOf, type Subject } from "./subject";
import type { Wording } from "./wording";

/** What is wrong with one object, and what it becomes. */
export interface Treatment {
  /** Absent if it leaves the state. */
  readonly instance?: StateInstance;
  readonly defects: readonly Defect[];
  readonly remarks?: readonly Remark[];
  /** Whether it is left to the provider's own upgrader. */
  readonly upgradable?: boolean;
  /** The top-level attributes that declarations changed. */
  readonly written?: readonly string[];
  /** Whether a declaration changed it in an older version, so that any attribute may come out otherwise. */
  readonly reshaped?: boolean;
  /** Whether it is forgotten because no provider has its type, so that it can come back under any address. */
  readonly typeDropped?: boolean;
  /** The attributes that held a value and were dropped with no declaration. */
  readonly discarded?: readonly string[];
}

export function forget(subject: Subject, repair: DeclaredRepair, wording: Wording): Treatment {
  return { defects: [wording.declared(subject, repair, "forget the object")] };
}

/** What the code and its pending blocks say about an object. */
export interface ObjectUsage {
  /** The next apply removes it from state, so nothing will read its values again. */
  readonly isForgotten: boolean;
  /** Whether its resource block may set a top-level attribute or block. */
  readonly mayBeConfigured: (name: string) => boolean;
}

/** @param repairs those that select the object */
export function treat(
  { resource, instance }: Subject,
  schema: ResourceSchema,
  repairs: readonly DeclaredRepair[],
  wording: Wording,
  getUsage: (subject: Subject) => ObjectUsage,
): Treatment {
  const { schema_version: version = 0 } = instance;
  const applicable = repairs.filter(({ schemaVersion = schema.version }) => schemaVersion === version);
  const forgetting = applicable.find((repair) => repair.forget);
  const older = version < schema.version;
  const raising = older ? applicable.find(({ skipUpgrader }) => skipUpgrader) : undefined;
  const described = instance.attributes && (version === schema.version || raising);
  const subject = { resource, instance, shape: described ? shapeOfBlock(schema.block) : undefined };

  if (forgetting && version !== schema.version) return forget(subject, forgetting, wording);
  if (version > schema.version) return { instance, defects: [wording.newerVersion(subject, schema.version)] };
  const treatment = repairAttributes(subject, applicable, wording, getUsage, raising?.schemaVersion);
  if (forgetting && treatment.defects.some(({ code, repair }) => code === "attribute-mismatch" && !repair)) {
    return forget(subject, forgetting, wording);
  }
  if (!older) return treatment;
  if (!raising || !described) return { ...treatment, upgradable: true, reshaped: Boolean(treatment.written?.length) };
  const raise = wording.declared(subject, raising, `raise the schema version from ${version} to ${schema.version}`);
  return {
    ...treatment,
    instance: { ...treatment.instance, schema_version: schema.version },
    defects: [...treatment.defects, raise],
    reshaped: true,
  };
}

/** @param olderVersion the object's schema version, if a declaration raises it */
function repairAttributes(
  subject: Subject,
  repairs: readonly DeclaredRepair[],
  wording: Wording,
  getUsage: (subject: Subject) => ObjectUsage,
  olderVersion: number | undefined,
): Treatment {
  const { shape } = subject;
  const { instance: edited, outcomes } = applyEdits(subject.instance, shape, repairs);
  const { value, misfits } = shape ? conform(edited.attributes, shape) : { value: edited.attributes, misfits: [] };
  if (outcomes.length + misfits.length === 0) return { instance: edited, defects: [] };

  // A failed edit is a defect of its own, and blocks the write.
  const failedPaths = new Set(
    outcomes.flatMap(({ result, place }) => (result === "no-target" || result === "taken" ? formatPath(place) : [])),
  );
  const undeclared =
    failedPaths.size > 0 ? misfits.filter(({ place }) => !failedPaths.has(formatPath(place))) : misfits;
  const renames = findPossibleRenames(subject, edited.attributes, undeclared, getUsage);
  const keptPaths = new Set(renames.keys().map(({ place }) => formatPath(place)));
  const attributes =
    shape && keptPaths.size > 0
      ? conform(edited.attributes, shape, (place) => keptPaths.has(formatPath(place))).value
      : value;
  const dropped = misfits.filter((misfit) => !misfit.expected && !renames.has(misfit));
  const instance = dropped.reduce<StateInstance>(
    (result, { place }) => moveMarks(result, place),
    misfits.length > 0 ? { ...edited, attributes: attributes as JsonObject } : edited,
  );
  const made = outcomes.filter(({ result }) => result === "made");
  // The schema that called a renamed value sensitive is gone.
  const hidden = made.some(({ edit }) => edit.kind === "rename");
  const address = labelOf(subject);
  const defects = [
    ...outcomes.filter(({ result }) => result !== "readable").map((outcome) => wording.edit(subject, outcome)),
    ...misfits.map((misfit) => {
      const candidates = renames.get(misfit);
      return candidates
        ? wording.describePossibleRename(subject, misfit, candidates, olderVersion)
        : wording.describeMisfit(subject, address, misfit, hidden);
    }),
  ];
  const again = made.length > 0 && !misfits.some(isStubborn) ? applyEdits(instance, shape, repairs).outcomes : [];
  const restless = again.find(({ result }) => result === "made");
  if (restless) {
    const fix = "Make its edits, and those of other declarations, end in one value.";
    defects.push(wording.invalid(subject, restless.repair, "would change the object again on the next run", fix));
  }
  return {
    instance,
    defects,
    remarks: outcomes
      .filter(({ result }) => result === "readable")
      .map((outcome) => wording.leftAlone(subject, outcome)),
    written: made.flatMap(({ edit, place }) =>
      edit.kind === "rename" && place.length === 1 ? [String(place[0]), edit.name] : String(place[0]),
    ),
    discarded: dropped.filter((misfit) => misfit.value !== null).map(({ place }) => String(place[0])),
  };
}

function findPossibleRenames(
  subject: Subject,
  attributes: unknown,
  misfits: readonly Misfit[],
  getUsage: (subject: Subject) => ObjectUsage,
): Map<Misfit, RenameCandidates> {
  const { resource, shape } = subject;
  // The next plan reads a data source again.
  if (!shape || resource.mode === "data") return new Map();
  // Looking up the usage can mean predicting the moves of the whole state, so it is done on demand.
  let usage: ObjectUsage | undefined;
  const loadUsage = (): ObjectUsage => (usage ??= getUsage(subject));
  const unknown = misfits.filter(({ expected }) => !expected);
  const renames = findRenameCandidates(attributes, shape, unknown, (name) => loadUsage().mayBeConfigured(name));
  if (renames.size > 0 && loadUsage().isForgotten) renames.clear();
  return renames;
}
