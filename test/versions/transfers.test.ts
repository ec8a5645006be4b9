// A transfer stops every kind of plan until it has run, and rejects the code from before it afterwards.
import { oldestTerraform, terraform, tools } from "../support/terraform";
import { Repository } from "./repository";

const [TRACKED, UNTRACKED] = ["trackMigrations(app)", ""];
const PENDING = /npx[ _]cdktf-migrate[ _]transfer/;
const stacks = ["main", "core"];
const before = `data(main, "db", "the database"); data(core, "other");`;
const after = `data(core, "db", "the database"); data(core, "other");`;
const declare = (props = "") =>
  `new Transfer(core, "t", { fromStack: main, to: data(core, "db", "the database"), ${props} }); data(core, "other");`;

/** Deploys `before`, and commits the transfer. */
function commitTransfer(track: string, options = {}): Repository {
  const repository = new Repository(options)
    .writeApp(before, stacks, track)
    .synth()
    .apply(...stacks);
  repository.commit();
  if (track === TRACKED) repository.writeApp(after, stacks).generate();
  else repository.writeApp(declare(), stacks, track);
  repository.commit();
  return repository.synthInCi();
}

describe.each([
  { tool: oldestTerraform, hcl: false },
  { tool: terraform, hcl: true },
  { tool: tools.at(-1)!, hcl: false },
])("on $tool.name (HCL: $hcl)", (options) => {
  test("a tracked transfer stops destroy and -target while it is pending, and a revert afterwards", () => {
    const repository = commitTransfer(TRACKED, options);
    for (const stack of stacks) {
      for (const flags of [[], ["-destroy"], ["-destroy", "-refresh=false"]])
        repository.expectRejected(stack, flags, PENDING);
      repository.expectRejected(stack, ["-target=terraform_data.db"], /excluded by targeting/);
    }
    expect(repository.project.json(["verify"], 2).findings[0].fix).toContain("cdktf-migrate transfer");

    const id = repository.ids("main")["terraform_data.db"];
    repository.transfer();
    for (const stack of stacks) repository.deployClean({}, stack);
    expect(repository.ids("core")["terraform_data.db"]).toBe(id);
    repository.revert().synthInCi();
    for (const stack of stacks) repository.expectRejected(stack);
    repository.revert().synthInCi().run("core", "destroy", "-auto-approve");
  });

  test("an untracked transfer stops a destroy, and a revert before and after the next deploy", () => {
    const repository = commitTransfer(UNTRACKED, options);
    repository.expectRejected("main", ["-destroy"], PENDING);
    repository.expectRejected("core", ["-target=terraform_data.db"], PENDING);
    repository.transfer();
    for (let round = 0; round < 2; round++) {
      repository.revert().synthInCi();
      for (const stack of stacks) repository.expectRejected(stack);
      repository.revert();
      for (const stack of stacks) repository.deployClean({}, stack);
    }
    repository.run("core", "destroy", "-auto-approve");
  });
});

test("an untracked transfer is deleted by way of retired: true", () => {
  const repository = commitTransfer(UNTRACKED);
  repository.transfer();
  expect(repository.project.json(["prune"]).declarations).toEqual([
    { path: "core/t", advice: expect.stringContaining("retired: true") },
  ]);
  repository.writeApp(after, stacks, UNTRACKED).synth().expectRejected("core");
  expect(repository.project.json(["verify", "core"], 1).findings).toMatchObject([
    { code: "version-mismatch", fix: expect.stringContaining("retired: true") },
  ]);

  const ids = repository.ids("core");
  repository.writeApp(declare("retired: true"), stacks, UNTRACKED);
  expect(repository.project.json(["prune"]).declarations).toEqual([]);
  repository.deploy(...stacks).project.json(["verify", "--strict"]);
  expect(repository.project.json(["prune"]).declarations).toEqual([{ path: "core/t" }]);
  repository
    .writeApp(after, stacks, UNTRACKED)
    .synth()
    .expectEmptyPlans(...stacks);
  expect([repository.ids("core"), stacks.flatMap((stack) => repository.listMarkers(stack))]).toEqual([ids, []]);
});

test.each([TRACKED, UNTRACKED])("after restore, the reverted code deploys (%s)", (track) => {
  const repository = commitTransfer(track);
  const { backup } = repository.transfer();
  repository.revert().project.json(["restore", backup, "--yes"]);
  repository.synthInCi().expectEmptyPlans(...stacks);
});

test("a transfer can be pruned before any deploy, and then rejects a state that never had it", () => {
  const repository = commitTransfer(TRACKED);
  const restoreStates = repository.save(...stacks);
  repository.transfer();
  expect(repository.project.json(["prune", "--yes"]).migrations).toHaveLength(1);
  repository.project.json(["verify", "--strict"]);
  restoreStates();
  repository.synthInCi();
  for (const stack of stacks) expect(repository.expectRejected(stack)).toContain("the deleted transfer");
});

describe("the way back from a deployed transfer", () => {
  function revertTransfer(): [Repository, string] {
    const repository = commitTransfer(TRACKED);
    const id = repository.ids("main")["terraform_data.db"]!;
    repository.transfer();
    return [repository.deploy(...stacks).revert(), id];
  }

  function expectBack(repository: Repository, id: string): void {
    for (const stack of stacks) expect(Object.keys(repository.synthInCi().changes(stack))).toEqual([]);
    expect(repository.deploy(...stacks).ids("main")).toEqual({ "terraform_data.db": id });
    repository.project.json(["check"]);
  }

  test("is a generated transfer, since generate --from-plan asks before it lets an object be created again", () => {
    const [repository, id] = revertTransfer();
    const { questions } = repository.project.json(["generate", "--from-plan", "main"], 1);
    expect(questions).toMatchObject([{ stack: "main", choices: [{ flag: "keep", value: "main:" }] }]);
    expect(repository.project.json(["generate", "--from-plan", "main", "--keep", "main:", "--dry-run"]).ok).toBe(true);

    repository.git("checkout", "HEAD~", "--", "migrations");
    repository.generate().transfer();
    expectBack(repository, id);
  });

  test("can be a declared one, where the versions are allowed", () => {
    const [repository, id] = revertTransfer();
    const back = `new Transfer(main, "back", { fromStack: core, to: data(main, "db", "the database") }); data(core, "other");`;
    repository.writeApp(back, stacks).synth();
    expect(repository.findings().toSorted()).toEqual(["version-mismatch core:", "version-mismatch main:"]);
    repository.transfer(stacks.flatMap((stack) => ["--allow", `${stack}:=rollback`]));
    expectBack(repository, id);
  });
});

test("a renamed stack rejects its old code, which would create every object again", () => {
  const repository = new Repository().writeApp(`data(main, "db");`).synth().apply("main");
  repository.commit();
  repository.writeApp(`data(core, "db");`, ["core"]).generate().commit();
  repository.synthInCi().expectRejected("core", ["-target=terraform_data.db"], PENDING);
  repository.transfer();
  repository.deployClean({}, "core").revert().synthInCi().expectRejected("main");
  expect(repository.project.json(["status"], 1).findings).toMatchObject([{ code: "version-mismatch" }]);
});
