import * as fc from "fast-check";
import { propose } from "../../lib/commands/generate/proposal";
import { emptyStack, type Review, tryReview } from "../../lib/commands/review";
import { Ledger } from "../../lib/commands/transfer/ledger";
import { carryOut } from "../../lib/commands/transfer/steps";
import { AddressDraft } from "../../lib/constructs/emitter/draft";
import { retakeSnapshot } from "../../lib/history/recording";
import { Address } from "../../lib/model/address";
import { Configuration } from "../../lib/model/configuration";
import { predictFates } from "../../lib/model/fates";
import { MoveRoutes } from "../../lib/model/move-graph";
import { isMarker, markerOf, type Transfer } from "../../lib/model/transfers";

/** By `STACK:NAME`: the object, which is also its value. */
type App = Map<string, string>;

const STACKS = ["one", "two", "three"];
// Few places, so that they often come back.
const place = fc.tuple(fc.constantFrom(...STACKS), fc.constantFrom("a", "b", "c", "d")).map((pair) => pair.join(":"));
const step = fc.record({ from: place, to: place, refill: fc.boolean() });

/** Moves an object to a free place, swaps two within a stack, or adds one. */
function refactor(app: App, { from, to, refill }: { from: string; to: string; refill: boolean }, serial: string): App {
  const next = new Map(app);
  const [object, other] = [app.get(from), app.get(to)];
  const isWithin = from.split(":")[0] === to.split(":")[0];
  if (!object) return refill ? next.set(from, `object ${serial}`) : app;
  if (other) return isWithin ? next.set(from, other).set(to, object) : app;
  next.delete(from);
  if (refill) next.set(from, `object ${serial}`);
  return next.set(to, object);
}

function objectsIn(app: App, stack: string): [name: string, object: string][] {
  return [...app].flatMap(([at, object]) => (at.startsWith(`${stack}:`) ? [[at.split(":")[1]!, object]] : []));
}

function stackOf(app: App, name: string) {
  const bodies = objectsIn(app, name).map(([id, triggers_replace]) => [id, { triggers_replace }]);
  const configuration = new Configuration([{ resource: { terraform_data: Object.fromEntries(bodies) } }], name);
  return { ...emptyStack(name), configuration, outline: new AddressDraft(configuration) };
}

/** Where `transfer` and then Terraform take the objects of the states of an earlier release. */
function catchUp(release: { app: App; passed: readonly Transfer[] }, reviews: readonly Review[]): App {
  const sides = reviews.map(({ stack, model: { configuration, statements } }) => {
    const resources: any[] = objectsIn(release.app, stack).map(([name, id]) => ({
      mode: "managed",
      type: "terraform_data",
      name,
      provider: 'provider["terraform.io/builtin/terraform"]',
      instances: [{ attributes: { id } }],
    }));
    const ledger = new Ledger({ resources, outputs: {} });
    for (const transfer of release.passed)
      if ([transfer.fromStack, transfer.toStack].includes(stack)) ledger.mark(markerOf(transfer), "done");
    return { name: stack, ledger, configuration, moves: new MoveRoutes(statements.moves), givenUp: [] };
  });
  expect(carryOut(transfersIn(reviews), (stack) => sides.find(({ name }) => name === stack)!).findings).toEqual([]);
  return new Map(
    reviews.flatMap(({ stack, model }, index) => {
      const held = sides[index]!.ledger.objects.filter(({ address }) => !isMarker(address));
      const { fates } = predictFates({ ...model, objects: held.map(({ address }): Address => address) });
      return fates.map(({ action, to }, at): [string, string] => [
        action === "kept" ? `${stack}:${to.name}` : `${action} ${at}`,
        String(held[at]!.instance.attributes!.id),
      ]);
    }),
  );
}

function transfersIn(reviews: readonly Review[]): Transfer[] {
  return reviews.flatMap(({ model }) => model.transfers!.filter(({ role }) => role !== "source"));
}

test("after any accepted series of moves, swaps and transfers, the states of any release end where the code says", async () => {
  let transfers = 0;
  await fc.assert(
    fc.property(fc.array(fc.array(step, { minLength: 1, maxLength: 2 }), { maxLength: 14, size: "max" }), (changes) => {
      const releases: { app: App; passed: Transfer[] }[] = [];
      const migrations: any[] = [];
      let stored = new Map<string, any>(STACKS.map((name) => [name, undefined]));
      let app: App = new Map(["one:a", "one:b", "two:a", "two:c", "three:d"].map((at) => [at, `object ${at}`]));
      for (const [index, steps] of [[], ...changes].entries()) {
        const next = steps.reduce((each: App, one, at) => refactor(each, one, `${index}.${at}`), app);
        // With no new address to show its values, an object that changes stacks reads as an edit.
        const homes = new Map([...next].map(([at, object]) => [object, at]));
        const crosses = ([at, object]: [string, string]) => at.split(":")[0] !== homes.get(object)!.split(":")[0];
        if ([...app].some((each) => crosses(each) && app.has(homes.get(each[1])!))) continue;

        const stacks = STACKS.map((name) => stackOf(next, name));
        const baseline: any = {
          source: "snapshot",
          app: { stacks, vanished: [], diagnostics: [] },
          stored,
          migrations,
          tryReview,
        };
        const answers: Record<string, string[]> = { reorder: [], transfer: [] };
        for (const { choices } of propose(baseline, {}).questions)
          for (const { flag, value } of choices) answers[flag]?.push(value);
        const { statements, reviews, findings, questions } = propose(baseline, answers);
        if (findings.length + questions.length > 0) continue;
        stored = new Map(reviews.map((review) => [review.stack, retakeSnapshot(review)]));
        migrations.push({ name: String(index), statements });
        transfers += statements.filter(({ action }) => action === "transfer").length;

        const final = propose({ ...baseline, stored }, {});
        expect([final.statements, final.findings, final.questions]).toEqual([[], [], []]);
        for (const release of releases) {
          const expected = [...next].filter(([, object]) => [...release.app.values()].includes(object));
          expect([...catchUp(release, final.reviews)].sort()).toEqual(expected.sort());
        }
        releases.push({ app: (app = next), passed: transfersIn(final.reviews) });
      }
    }),
    { seed: 3, numRuns: 80 },
  );
  expect(transfers).toBeGreaterThan(100);
});
