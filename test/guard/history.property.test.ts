import * as fc from "fast-check";
import { propose } from "../../lib/commands/generate/proposal";
import { emptyStack, tryReview } from "../../lib/commands/review";
import { AddressDraft } from "../../lib/constructs/emitter/draft";
import { retakeSnapshot } from "../../lib/history/recording";
import { Address } from "../../lib/model/address";
import { Configuration } from "../../lib/model/configuration";
import { predictFates } from "../../lib/model/fates";

/** By resource name, then by key ("" for none): the object, which is also its value. */
type App = Record<string, Record<string, string>>;

// Few names, so that they often come back.
const name = fc.constantFrom("a", "b", "c", "d", "e");
const key = fc.constantFrom("x", "y", "z", "w");
const step = fc.record({
  kind: fc.constantFrom("rename", "rename", "rename", "rekey", "rekey", "loop", "extract", "forget", "destroy", "add"),
  name,
  other: name,
  key,
  otherKey: key,
});

function refactor(app: App, { kind, name, other, key, otherKey }: any, serial: string): App {
  const next = structuredClone(app);
  const own = next[name];
  const take = (from: string) => {
    const object = own![from]!;
    next[name] = Object.fromEntries(Object.entries(own!).filter(([each]) => each !== from));
    return object;
  };
  if (!own) return kind === "add" ? { ...next, [name]: { "": `object ${serial}` } } : app;
  if (kind === "rename" && !next[other]) [next[other], next[name]] = [own, {}];
  else if (kind === "rekey" && own[key] && !own[otherKey])
    next[name] = Object.assign({ [otherKey]: take(key) }, next[name]);
  else if (kind === "loop" && own[""]) next[name] = { [key]: own[""] };
  else if (kind === "extract" && own[key] && !next[other]) next[other] = { "": take(key) };
  else if (kind === "forget" || kind === "destroy") take(own[key] ? key : "");
  else if (kind === "add" && !own[""] && !own[key]) own[key] = `object ${serial}`;
  return Object.fromEntries(Object.entries(next).filter(([, objects]) => Object.keys(objects).length > 0));
}

function addresses(app: App): Map<string, Address> {
  return new Map(
    Object.entries(app).flatMap(([name, objects]) =>
      Object.entries(objects).map(
        ([key, object]) => [object, new Address("terraform_data", name, key || undefined)] as const,
      ),
    ),
  );
}

function configurationOf(app: App): Configuration {
  const bodies = Object.entries(app).map(([name, objects]) => [
    name,
    objects[""] ? { triggers_replace: objects[""] } : { for_each: objects, triggers_replace: "${each.value}" },
  ]);
  return new Configuration([{ resource: { terraform_data: Object.fromEntries(bodies) } }], "main");
}

test("after any accepted series of releases, a state at any of them loses nothing", async () => {
  let accepted = 0;
  await fc.assert(
    fc.property(fc.array(fc.array(step, { minLength: 1, maxLength: 2 }), { maxLength: 40, size: "max" }), (changes) => {
      const releases: App[] = [];
      const migrations: any[] = [];
      const disposals = new Map<string, string>();
      let snapshot: any;
      let app: App = { a: { x: "object ax", y: "object ay", z: "object az" }, b: { "": "object b" } };
      for (const [index, steps] of [[], ...changes].entries()) {
        const next = steps.reduce((each: App, one, at) => refactor(each, one, `${index}.${at}`), app);
        const [before, after] = [addresses(app), addresses(next)];
        const configuration = configurationOf(next);
        const taken = new Set([...after.values()].map(({ text }) => text));
        // Handing an address to another object in one release is a matter for the matcher.
        if ([...before].some(([object, { text }]) => taken.has(text) && after.get(object)?.text !== text)) continue;
        if (steps.length > 0 && next === app) continue;
        const forget = [...before].flatMap(([object, address]) => (after.has(object) ? [] : address));
        if (forget.some((address) => address.key === undefined && next[address.name])) continue;

        const disposal = steps.some(({ kind }) => kind === "destroy") ? "destroy" : "forget";
        const outline = new AddressDraft(configuration);
        const baseline = {
          source: "snapshot" as const,
          app: { stacks: [{ ...emptyStack("main"), configuration, outline }], vanished: [], diagnostics: [] },
          stored: new Map([["main", snapshot]]),
          migrations,
          projectDirectory: ".",
          tryReview,
        };
        const proposal = propose(baseline, { [disposal]: forget.map(String) });
        if (proposal.findings.length + proposal.questions.length > 0) continue;
        const { model } = proposal.reviews[0]!;
        snapshot = retakeSnapshot(proposal.reviews[0]!);
        migrations.push({ name: String(index), statements: proposal.statements });
        releases.push((app = next));
        for (const object of before.keys()) if (!after.has(object)) disposals.set(object, disposal);
        accepted += Number(proposal.statements.length > 0);

        for (const release of releases) {
          const objects = [...addresses(release)];
          const { fates } = predictFates({ ...model, objects: objects.map(([, address]) => address) });
          // What was to be destroyed may instead be taken over by a new resource of the same name.
          const saved = objects.flatMap(([object], at) =>
            disposals.get(object) === "destroy" ? [] : { object, ...fates[at]! },
          );
          expect(saved.map(({ action, from, to }) => `${from} -> ${action === "kept" ? to : action}`)).toEqual(
            saved.map(({ object, from }) => `${from} -> ${after.get(object) ?? "forgotten"}`),
          );
        }
      }
    }),
    { seed: 7, numRuns: 400 },
  );
  expect(accepted).toBeGreaterThan(500);
});
