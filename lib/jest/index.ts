/** @module jest */

import { isDeepStrictEqual } from "node:util";
import type { IConstruct } from "constructs";
import { findCollisions } from "../constructs/collisions";
import { isApp, isStack, stacksBelow } from "../constructs/framework";
import { changesOf } from "../constructs/guard";
import { describeAppLosses } from "../history/audit";
import { compare, type StackModel } from "../history/comparison";
import { followTransfers } from "../history/following";
import { matchLosses } from "../history/losses";
import { retakeSnapshot } from "../history/recording";
import type { Snapshot } from "../history/snapshot";
import { listEntriesWithStranded } from "../history/stranded";
import { Subjects } from "../history/subjects";
import { type Diagnostic, type DiagnosticCode, formatDiagnostic } from "../model/diagnostics";
import { objectsIn } from "../model/json";
import { findRejections } from "../model/rules";
import { modelsOf, tryNameOf } from "./stack-model";

/** A `TerraformStack`, or its synthesized JSON as text or parsed; or an `App`, which is compared with another. */
export type StackOrJson = IConstruct | string | object;

declare global {
  // eslint-disable-next-line @typescript-eslint/no-namespace -- jest's types can be extended in no other way.
  namespace jest {
    interface Matchers<R> {
      /** Passes if Terraform would accept the stack's blocks, and lose no object of `before` unless told to. */
      toMigrateSafelyFrom(before: StackOrJson): R;
    }
  }
}

const ENVIRONMENT = { variables: {}, directories: [] };
const FIXES: Partial<Record<DiagnosticCode, string>> = {
  "object-lost": "Declare it with Moved, Transfer or Removed. A transfer shows only in stacks and apps, not in JSON.",
  "objects-displaced": "Declare it with Transfer; or give the constructs new ids, and declare their moves with Moved.",
  "stack-lost": "Declare with Transfer where its objects are now, or give the new stack the old one's backend.",
  "path-dependent-value":
    "Write the previous text in place of the new one, or keep the construct at its previous path.",
  "module-replaced": "Give the call a new id, and declare with Moved or Removed what becomes of the old one.",
};

/** The matcher itself, for `expect.extend` where `expect` is not a global. */
export function toMigrateSafelyFrom(after: StackOrJson, before: StackOrJson): { pass: boolean; message: () => string } {
  if (isApp(after) !== isApp(before))
    throw new TypeError("toMigrateSafelyFrom: compare an app with an app, or a stack with a stack.");
  const [olds, news] = [modelsOf(before, "the argument"), modelsOf(after, "the received value")];
  const snapshots = new Map(
    [...olds].map(([name, model]): [string, Snapshot] => {
      const [[newName, newModel] = [name, model]] = isApp(after) ? [] : news;
      const stack = isRenamed(before, after) && !haveOneState(model, newModel) ? name : newName;
      const comparison = compare([], model);
      const subjects = new Subjects(comparison, model.configuration, ENVIRONMENT);
      return [stack, retakeSnapshot({ stack, comparison, subjects, model })];
    }),
  );
  const collisions = isApp(after) || isStack(after) ? findCollisions(stacksBelow(after)) : [];
  const problems = [...collisions, ...findProblems(snapshots, news)];
  return {
    pass: problems.length === 0,
    message: () =>
      problems.length === 0
        ? "Expected the migration to be unsafe, but it loses no object."
        : ["Expected a safe migration, but:", ...problems.map(formatDiagnostic)].join("\n\n"),
  };
}

/** Two stacks of one app must differ in name, so there it says nothing. JSON need not have a name at all. */
function isRenamed(before: StackOrJson, after: StackOrJson): boolean {
  if (isStack(before) && isStack(after) && before.node.root === after.node.root) return false;
  const [oldName, newName] = [tryNameOf(before), tryNameOf(after)];
  return oldName !== undefined && newName !== undefined && oldName !== newName;
}

/** Without a backend of its own, a stack's state is named after it. */
function haveOneState(...models: [StackModel, StackModel]): boolean {
  const [left, right] = models.map(({ configuration: { files } }) => {
    const { backend, cloud } = objectsIn(files[0]?.terraform)[0] ?? {};
    return backend ?? cloud;
  });
  return left !== undefined && isDeepStrictEqual(left, right);
}

function findProblems(before: ReadonlyMap<string, Snapshot>, after: ReadonlyMap<string, StackModel>): Diagnostic[] {
  const rejections = [...after.values()].flatMap((model) => findRejections(model.statements, model.configuration));
  if (rejections.length > 0) return rejections;
  const snapshotOf = followTransfers((stack) => before.get(stack), changesOf(after));
  const stacks = [...after].map(([stack, model]) => {
    const comparison = compare(listEntriesWithStranded(snapshotOf(stack), model), model);
    const subjects = new Subjects(comparison, model.configuration, ENVIRONMENT);
    return { stack, model, comparison, subjects, matching: matchLosses(comparison, subjects) };
  });
  const vanished = [...before.keys()].flatMap((stack) => (after.has(stack) ? [] : (snapshotOf(stack) ?? [])));
  return describeAppLosses(stacks, vanished).map((problem) => ({
    ...problem,
    fix: FIXES[problem.code] ?? problem.fix,
  }));
}

(globalThis as { expect?: { extend(matchers: object): void } }).expect?.extend({ toMigrateSafelyFrom });
