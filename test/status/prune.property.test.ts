import * as fc from "fast-check";
import { propose } from "../../lib/commands/generate/proposal";
import { selectMigrations } from "../../lib/commands/prune/selection";
import { tryReview } from "../../lib/commands/review";
import { StackView } from "../../lib/commands/status/stack-view";
import { Standing } from "../../lib/commands/status/standing";
import { AddressDraft } from "../../lib/constructs/emitter/draft";
import type { Migration } from "../../lib/history/migration";
import { retakeSnapshot } from "../../lib/history/recording";
import type { Snapshot } from "../../lib/history/snapshot";
import { Address } from "../../lib/model/address";
import { groupBy } from "../../lib/model/collections";
import { Configuration } from "../../lib/model/configuration";
import { predictFates } from "../../lib/model/fates";

/** Where each object is. Its name is also its value, by which `generate` knows it. */
type Layout = ReadonlyMap<string, Address>;

const WORKSPACES = ["dev", "stage", "prod"];
const at = (name: string, key?: string) => new Address("terraform_data", name, key);
const place = fc.tuple(fc.constantFrom(..."abcdef"), fc.constantFrom(undefined, "x", "y"));
const event = fc.record({
  kind: fc.constantFrom(..."move move rename rename add forget destroy deploy deploy promote promote prune".split(" ")),
  pick: fc.nat(),
  target: place.map(([name, key]) => at(name, key)),
});

function tryEdit(layout: Layout, { kind, pick, target }: any, serial: number): Layout | undefined {
  const [object, address] = [...layout][pick % layout.size]!;
  const next = new Map(layout);
  if (kind === "rename") {
    for (const [each, { name, key }] of layout) if (name === address.name) next.set(each, at(target.name, key as any));
  } else if (kind === "move" || kind === "add") next.set(kind === "add" ? `object ${serial}` : object, target);
  else next.delete(object);
  const valid = [...groupBy(next.values(), ({ name }) => name).values()].every(
    (all) => new Set(all.map(String)).size === all.length && (all.length === 1 || all.every(({ key }) => key)),
  );
  return valid && next.size > 0 ? next : undefined;
}

function stackOf(layout: Layout) {
  const bodies = [...groupBy(layout, ([, { name }]) => name)].map(([name, all]) => {
    const for_each = Object.fromEntries(all.map(([object, { key }]) => [key, object]));
    return [name, all[0][1].key ? { for_each, triggers_replace: "${each.value}" } : { triggers_replace: all[0][0] }];
  });
  const configuration = new Configuration([{ resource: { terraform_data: Object.fromEntries(bodies) } }], "main");
  const environment = { variables: {}, directories: [] };
  return { name: "main", configuration, outline: new AddressDraft(configuration), environment };
}

/** A project whose workspaces are each at one of its releases. */
class Team {
  releases: Layout[] = [];
  migrations: Migration[] = [];
  snapshot?: Snapshot;
  readonly deployed = new Map(WORKSPACES.map((name) => [name, 0]));
  readonly disposals = new Map<string, string>();

  get head(): Layout {
    return this.releases.at(-1) ?? new Map();
  }

  /** Does nothing if `generate` asks or objects. */
  release(next: Layout, disposal: string): void {
    const gone = [...this.head].filter(([object]) => !next.has(object));
    const stored = new Map([["main", this.snapshot]]);
    const app = { stacks: [stackOf(next)], vanished: [], diagnostics: [] };
    const baseline: any = { source: "snapshot", app, stored, migrations: this.migrations, tryReview };
    const { statements, reviews, findings, questions } = propose(baseline, {
      [disposal]: gone.map(([, { text }]) => text),
    });
    if (findings.length + questions.length > 0) return;
    this.snapshot = retakeSnapshot(reviews[0]!);
    if (statements.length > 0) this.migrations = [...this.migrations, { name: `${this.releases.length}`, statements }];
    for (const [object] of gone) this.disposals.set(object, disposal);
    this.releases.push(next);
  }

  view(): StackView {
    return new StackView(stackOf(this.head), this.migrations, this.snapshot);
  }

  fatesIn(workspace: string): [object: string, fate: string][] {
    const state = this.releases[this.deployed.get(workspace)!]!;
    const { fates } = predictFates({ ...this.view().settlement.model, objects: [...state.values()] });
    return [...state.keys()].map((object, index) => {
      const { action, to } = fates[index]!;
      return [object, action === "kept" ? to.text : action];
    });
  }

  prune() {
    const view = this.view();
    const witnesses = [...this.deployed].map(([workspace, release]) => {
      const objects = [...this.releases[release]!.values()].map((address) => ({
        address,
        provider: "",
        attributes: {},
      }));
      return { name: workspace, workspace, view, objects, standing: new Standing(view, objects, workspace) };
    });
    const selection = selectMigrations(this.migrations, () => witnesses);
    this.migrations = this.migrations.filter((migration) => !selection.spent.includes(migration));
    return { ...selection, witnesses };
  }
}

test("a prune changes no state's fates, and later migrations still lead each state to the code", async () => {
  const seen = { partial: 0, releasesAfter: 0 };
  await fc.assert(
    fc.property(fc.array(event, { maxLength: 50, size: "max" }), (events) => {
      const team = new Team();
      const first = [at("a", "x"), at("a", "y"), at("b"), at("c")];
      team.release(new Map(first.map((address) => [`object ${address.text}`, address])), "forget");
      let pruned = false;

      for (const [serial, each] of events.entries()) {
        const { kind, pick } = each;
        const newest = team.releases.length - 1;
        if (kind === "deploy") WORKSPACES.slice(pick % 3).forEach((name) => team.deployed.set(name, newest));
        else if (kind === "promote") team.deployed.set("dev", team.deployed.get("stage")!);
        else if (kind === "prune") {
          const before = WORKSPACES.map((name) => team.fatesIn(name));
          const { spent, kept, witnesses } = team.prune();
          expect(WORKSPACES.map((name) => team.fatesIn(name))).toEqual(before);
          // The statuses alone have to be right, with no help from the last check.
          expect(kept.filter(({ reason }) => reason.startsWith("Without it"))).toEqual([]);
          for (const { workspace, standing } of witnesses) {
            if (team.deployed.get(workspace) === newest) expect(standing.plansChanges).toBe(false);
          }
          if (team.deployed.get("dev") === newest) expect(kept).toEqual([]);
          seen.partial += Number(spent.length > 0 && kept.length > 0);
          pruned ||= spent.length > 0;
        } else {
          const next = tryEdit(team.head, each, serial);
          if (next) team.release(next, kind === "destroy" ? "destroy" : "forget");
          seen.releasesAfter += Number(pruned && team.head === next);
        }

        for (const workspace of WORKSPACES) {
          // What was to be destroyed may instead be taken over by a new resource of the same name.
          const fates = team.fatesIn(workspace).filter(([object]) => team.disposals.get(object) !== "destroy");
          expect(fates).toEqual(fates.map(([object]) => [object, team.head.get(object)?.text ?? "forgotten"]));
        }
      }
    }),
    { seed: 11, numRuns: Number(process.env.RUNS ?? 300) },
  );
  expect(seen.partial).toBeGreaterThan(20);
  expect(seen.releasesAfter).toBeGreaterThan(200);
});
