import type { Settlement } from "../../constructs/emitter/settle";
import type { Comparison, Loss, StackModel } from "../../history/comparison";
import type { TrackedObject } from "../../history/inventory";
import type { Recorded } from "../../history/replay";
import type { Entry, Snapshot } from "../../history/snapshot";
import { Subjects } from "../../history/subjects";
import type { Subject } from "../../matching/subject";
import { Address, selectorsOf } from "../../model/address";
import { type Diagnostic, MigrationError } from "../../model/diagnostics";
import { predictFates } from "../../model/fates";
import { MoveRoutes } from "../../model/move-graph";
import { findRejections } from "../../model/rules";
import type { Plan } from "../../terraform";
import type { Review } from "../review";
import type { SynthesizedStack } from "../synthesis";
import type { IgnoredAttributes } from "./ignored";
import { PlannedConfiguration } from "./planned-configuration";
import { localReader, readSides } from "./sides";

/** A stack beside one of its states. The plan stands in for a snapshot, and holds no value once it is read. */
export class PlannedStack {
  /** With the configuration that the plan completes. */
  public readonly stack: SynthesizedStack;
  public readonly snapshot: Snapshot;
  private readonly declared: ReadonlyMap<string, Subject>;

  public constructor(
    stack: SynthesizedStack,
    plan: Plan,
    { moves: recordedMoves }: Recorded,
    ignored: IgnoredAttributes,
    private readonly settle: (recorded: Recorded) => Settlement,
  ) {
    const wiring = plan.wiring(localReader(stack.configuration));
    const { deployed, declared } = readSides({
      plan,
      wiring,
      configuration: stack.configuration,
      recordedMoves,
      ignored,
    });
    const addresses = [...declared.values()].map(({ address }) => address);
    this.stack = { ...stack, configuration: new PlannedConfiguration(stack.configuration, addresses, wiring) };
    this.snapshot = { stack: stack.name, entries: deployed };
    this.declared = declared;
  }

  /** Adds nothing but diagnostics where Terraform would refuse the blocks. */
  public tryReview(recorded: Recorded, problems: Diagnostic[]): Review | undefined {
    const { name, configuration, environment } = this.stack;
    // The blocks are for every state, so they are settled without what this plan knows.
    const { diagnostics, model } = this.settle(recorded);
    const refusals =
      diagnostics.length > 0 ? diagnostics : findRejections({ ...model.statements, imports: [] }, configuration);
    for (const diagnostic of refusals) problems.push(diagnostic);
    if (refusals.length > 0) return undefined;
    const comparison = this.compare(model);
    const subjects = new PlannedSubjects(comparison, configuration, environment, name);
    return { stack: name, snapshot: this.snapshot, model: { ...model, configuration }, comparison, subjects };
  }

  /** The model carries on from where the plan leaves each object, so blocks that are newer than the plan count. */
  private compare(model: StackModel): Comparison {
    const { entries } = this.snapshot;
    const objects = entries.map(({ address }) =>
      address.isModule ? new Address("cdktf_migrate", "contents", undefined, address) : address,
    );
    const { rejections, fates } = predictFates({ ...model, objects });
    if (rejections.length > 0) throw new MigrationError(rejections);

    const isGivenUp = givenUpIn(model);
    const kept = new Map<TrackedObject, Entry>();
    const gone: Loss[] = [];
    for (const [index, { to, blockedMove, removal }] of fates.entries()) {
      const entry = entries[index];
      if (!entry) continue;
      const at = entry.address.isModule ? (to.parent ?? to) : to;
      const object = this.declared.get(at.text);
      if (object) kept.set(object, entry);
      else if (!removal && !isGivenUp(at)) gone.push({ entry, at, blockedMove });
    }
    // A module that was emptied on purpose must not follow a look-alike.
    const around = new Set(gone.flatMap(({ entry: { address } }) => (address.isModule ? [] : selectorsOf(address))));
    const lost = gone.filter(({ entry }) => around.has(entry.address.text));
    const added = [...this.declared.values()].filter((object) => !kept.has(object));
    return { entries, kept, lost, added, unrecorded: [] };
  }
}

function givenUpIn({ statements, abandoned, destroyed }: StackModel): (address: Address) => boolean {
  const routes = new MoveRoutes(statements.moves);
  const given = new Set(
    [...statements.removals, ...abandoned, ...destroyed].flatMap(({ from }) => [
      from.text,
      routes.destination(from, from.key === undefined).text,
    ]),
  );
  return (address) =>
    given.size > 0 && [...selectorsOf(address), ...selectorsOf(address.withoutKeys())].some((text) => given.has(text));
}

/** The objects of a plan come with their fingerprints. */
class PlannedSubjects extends Subjects {
  public override ofObject(object: TrackedObject): Subject {
    return object as Subject;
  }

  public override ofEntry(entry: Entry): Subject {
    return entry;
  }
}
