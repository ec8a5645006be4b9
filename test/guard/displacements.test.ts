import * as fc from "fast-check";
import { compare } from "../../lib/history/comparison";
import { mayHaveDisplacements } from "../../lib/history/displacement-filter";
import { matchLosses } from "../../lib/history/losses";
import { retakeSnapshot } from "../../lib/history/recording";
import { Subjects } from "../../lib/history/subjects";
import { Configuration } from "../../lib/model/configuration";
import { Project } from "../support/project";
import { applyMigration, changes } from "../support/terraform";

const renderPets = (prefixes: string[]) => `provider(stack, "random");
  ${JSON.stringify(prefixes)}.forEach((prefix, index) => resource(stack, "db" + index, "random_pet", { prefix }));`;

test("a reordered list stops the synth, and a transfer keeps its objects", () => {
  const project = new Project().deploy(renderPets(["orders", "users", "logs"]));
  const [history, ids] = [project.history(), project.deployment.ids()];
  const reordered = renderPets(["users", "logs", "orders"]);
  for (const env of [{}, { CI: "true" }])
    expect(project.code(reordered).attemptSynth(env).output).toContain("[objects-displaced] main");
  expect(project.history()).toEqual(history);

  const control = new Project().deploy(renderPets(["orders", "users", "logs"]), { track: "" });
  const { deployment } = control.code(reordered, { track: "" }).synth();
  expect(Object.values(changes(deployment.plan()))).toEqual(["replace", "replace", "replace"]);

  project.code(reordered).json(["generate", "--reorder", "random_pet.db0"]);
  project.json(["transfer", "--yes"]);
  applyMigration(project.synth({ CI: "true" }).deployment);
  expect(project.deployment.ids()["random_pet.db2"]).toBe(ids["random_pet.db0"]);
});

test.each([
  ["random_password", "{ length: 16, keepers: { db: name } }"],
  ["random_shuffle", "{ input: [name] }"],
])("a reordered list of %s stops the synth, since its trigger identifies it", (type, attributes) => {
  const render = (names: string[]) =>
    `${JSON.stringify(names)}.forEach((name, index) => resource(stack, "db" + index, "${type}", ${attributes}));`;
  const project = new Project().code(render(["orders", "users"])).synth();
  expect(project.code(render(["users", "orders"])).attemptSynth().output).toContain("[objects-displaced]");
});

test("edits pass although the snapshot is several edits old, and --keep accepts a swap of values", () => {
  const project = new Project().code(renderPets(["orders", "users"])).synth();
  const history = project.history();
  project.code(renderPets(["billing", "users"])).synth();
  project.code(renderPets(["billing", "orders"])).synth({ CI: "true" });
  expect(project.history()).toEqual(history);

  expect(project.code(renderPets(["users", "orders"])).attemptSynth().status).toBe(1);
  project.json(["generate", "--keep", "random_pet.db0"]);
  project.synth({ CI: "true" });
});

test("the guard's shortcut rules out no displacement that the matcher finds", async () => {
  const compareWith = (entries: any[], bodies: object[]) => {
    const blocks = Object.fromEntries(bodies.map((body, index) => [`db${index}`, body]));
    const configuration = new Configuration([{ locals: { name: "d" }, resource: { acme_db: blocks } }], "main");
    const model = { configuration, statements: configuration.statements, abandoned: [], destroyed: [] };
    const comparison = compare(entries, model);
    const subjects = new Subjects(comparison, configuration, { variables: {}, directories: [] });
    return { stack: "main", model, comparison, subjects };
  };
  const body = fc.record(
    { name: fc.constantFrom("a", "b", "c", "${local.name}"), size: fc.constantFrom(1, 2), enabled: fc.boolean() },
    { requiredKeys: ["name"] },
  );
  const versions = fc
    .array(body, { minLength: 2, maxLength: 4 })
    .chain((before) =>
      fc.tuple(fc.constant(before), fc.tuple(...before.map(() => fc.oneof(body, fc.constantFrom(...before))))),
    );
  const counts = { displaced: 0, ruledOut: 0 };
  await fc.assert(
    fc.property(versions, ([before, after]) => {
      const compared = compareWith([...retakeSnapshot(compareWith([], before)).entries], after);
      const isDisplaced = matchLosses(compared.comparison, compared.subjects).displacements.length > 0;
      const isPossible = mayHaveDisplacements(compared);
      counts.displaced += Number(isDisplaced);
      counts.ruledOut += Number(!isPossible);
      return isPossible || !isDisplaced;
    }),
    { seed: 1, numRuns: 500 },
  );
  expect(Math.min(counts.displaced, counts.ruledOut)).toBeGreaterThan(20);
});
