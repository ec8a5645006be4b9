// Stored files and states: those of release 0.1.0, in format 1 and without a version marker, and those in format 2.
import * as fs from "node:fs";
import * as path from "node:path";
import { changes } from "../support/plan";
import { Repository } from "./repository";

const fixture = path.join(__dirname, "..", "fixtures", "project-1");
const stacks = ["main", "core"];
const logs = `data(main, "logs", "the logs");`;
const withoutLogs = `data(main, "orders", "the database");
  new Moved(main, "rename", { fromPath: "cache", to: data(main, "sessions", "the cache") });
  data(core, "queue", "the queue");
  data(core, "network", "the network");
  new Import(core, "import", { to: resource(core, "zone", "terraform_data"), id: "existing" });`;

function openFixture(states: "pending" | "applied"): Repository {
  const repository = new Repository().writeApp(withoutLogs + logs, stacks);
  fs.cpSync(path.join(fixture, "migrations"), repository.project.path("migrations"), { recursive: true });
  for (const stack of stacks)
    fs.copyFileSync(path.join(fixture, `${states}.${stack}.state.json`), repository.stateFile(stack));
  repository.commit();
  return repository;
}

const listIds = (repository: Repository) => stacks.flatMap((stack) => Object.values(repository.ids(stack)));

test("states that have applied everything deploy in CI, gain a marker and nothing else, and pass every command", () => {
  const repository = openFixture("applied").synthInCi();
  for (const stack of stacks) {
    const plan = repository.plan(stack);
    expect([changes(plan), plan.versionMarker]).toEqual([{}, "create"]);
  }
  for (const command of [["check"], ["status"], ["verify", "--strict"], ["transfer", "--yes"]])
    repository.project.json(command, 0, { CI: "true" });
  repository.deploy(...stacks).expectEmptyPlans(...stacks);
  expect(repository.git("status", "--porcelain")).toBe("");
});

test("states that have applied nothing are protected while the transfer is pending, and then catch up", () => {
  const repository = openFixture("pending").synthInCi();
  const ids = listIds(repository);
  repository.expectRejected("main", ["-destroy"], /cdktf-migrate transfer/);
  repository.transfer();
  expect(listIds(repository.deploy(...stacks)).sort()).toEqual([...ids, "existing"].sort());
  repository.expectEmptyPlans(...stacks);
});

test("the first write keeps the version, so the commit that upgrades the files can be rolled back", () => {
  const repository = openFixture("applied").deploy(...stacks);
  repository.generate().commit();
  expect(repository.project.read("migrations/main.snapshot.json")).toContain('"version": 2');
  repository.synthInCi().expectEmptyPlans(...stacks);
  repository
    .revert()
    .synthInCi()
    .expectEmptyPlans(...stacks);
  expect(repository.project.json(["prune", "--yes"]).migrations).toHaveLength(2);
  expect(repository.synthInCi().listMarkers()).toHaveLength(2);
  repository.project.json(["verify", "--strict"]);
});

test("a change that comes with the first write deploys, and cannot be reverted", () => {
  const repository = openFixture("applied").deploy(...stacks);
  repository.writeApp(`${withoutLogs} new Removed(main, "forget", { from: "terraform_data.logs" });`, stacks);
  repository.synth().commit();
  repository.deployClean({ "terraform_data.logs": "forget" }).revert().synthInCi().expectRejected();
});

test.each(["pending", "recovered", "applied"])(
  "a history in format 2 deploys the %s state that was stored with it",
  (state) => {
    const directory = path.join(fixture, "..", "project-2");
    const repository = new Repository().writeApp(`data(main, "db", "the database"); ${logs}
    new Moved(main, "rename", { fromPath: "cache", to: data(main, "sessions", "the cache") });`);
    fs.cpSync(path.join(directory, "migrations"), repository.project.path("migrations"), { recursive: true });
    fs.copyFileSync(path.join(directory, `${state}.main.state.json`), repository.stateFile("main"));
    const files = repository.project.history();
    expect(repository.synth().project.history()).toEqual(files);
    repository.deployClean();
  },
);
