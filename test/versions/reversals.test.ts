// Histories that go back and forth: a change is undone, edited or landed again after a state has applied it.
import { Repository } from "./repository";

const database = (id: string) => `data(main, "${id}", "the database");`;
const declareMove = (id: string) =>
  `new Moved(main, "rename", { fromPath: "a", to: data(main, "${id}", "the database") });`;

function deployFirstCommit(body: string, stacks = ["main"]): Repository {
  const repository = new Repository().writeApp(body, stacks).synth();
  repository.commit();
  return repository.deploy(...stacks);
}

describe("after a rollback with generate --from-plan", () => {
  function rollBack(writeRename: (repository: Repository) => void): [Repository, revertCommit: string] {
    const repository = deployFirstCommit(database("a"));
    writeRename(repository);
    repository.commit();
    const revertCommit = repository.deployClean().revert().git("rev-parse", "HEAD").trim();
    repository.generate("--from-plan").commit();
    return [repository.deployClean(), revertCommit];
  }

  test("a revert of the revert stops the synth until generate has written the move again", () => {
    const [repository, revertCommit] = rollBack((each) => each.writeApp(database("b")).generate());
    repository.git("revert", "--no-edit", revertCommit);
    expect(repository.project.attemptSynth()).toMatchObject({
      status: 1,
      output: expect.stringContaining("[object-lost]"),
    });
    repository.generate().commit();
    repository.deployClean().revert().synthInCi().expectRejected();
  });

  test("a declaration that the revert of the revert restores gives way to a migration", () => {
    const [repository, revertCommit] = rollBack((each) => each.writeApp(declareMove("b")).synth());
    repository.git("revert", "--no-edit", revertCommit);
    expect(repository.project.attemptSynth().status).toBe(1);
    repository.writeApp(database("b")).generate().commit();
    repository.deployClean();
  });

  test("a removal that lands again cannot be reverted a second time", () => {
    const removal = `data(main, "other"); new Removed(main, "forget", { from: "terraform_data.a" });`;
    const repository = deployFirstCommit(`data(main, "other"); ${database("a")}`);
    for (let round = 0; round < 2; round++) {
      repository.writeApp(removal).synth().commit();
      repository.deployClean({ "terraform_data.a": "forget" }).revert().synthInCi().expectRejected();
      repository.generate("--from-plan").commit();
      repository.deployClean({ "terraform_data.a": "create" });
    }
  });
});

test("a move from the same source to another target rejects the state that has applied the first", () => {
  const repository = deployFirstCommit(database("a"));
  repository.writeApp(declareMove("b")).synth().commit();
  repository.deployClean().revert().writeApp(declareMove("c")).synth().expectRejected();
});

test("generate --undeployed does not let a state through that still holds the address", () => {
  const repository = deployFirstCommit(database("a"));
  repository.writeApp(declareMove("b")).synth();
  repository.writeApp(database("b")).generate("--undeployed", "terraform_data.a").synth().expectRejected();
});

test("generate --from-plan asks when a block with computed keys is empty in the state that it reads", () => {
  const counted = (
    id: string,
  ) => `const replicas = new lib.TerraformVariable(main, "replicas", { type: "number", default: 0 });
    data(main, "other"); data(main, "${id}", "the database").count = lib.Fn.abs(replicas.numberValue);`;
  const repository = deployFirstCommit(counted("a"));
  repository.writeApp(counted("b")).generate().commit();
  const { questions } = repository.deployClean().revert().project.json(["generate", "--from-plan"], 1);
  expect(questions).toMatchObject([{ reason: expect.stringContaining("terraform_data.a has no instance") }]);
  repository.generate("--from-plan", "--keep", "main:").deployClean();
});

test("an Import that no state has applied is withdrawn with generate --undeployed", () => {
  const repository = deployFirstCommit(database("a"));
  repository.writeApp(`${database("a")} new Import(main, "import", { to: data(main, "x"), id: "existing" });`).synth();
  repository
    .writeApp(`${database("a")} data(main, "x");`)
    .synth()
    .expectRejected();
  repository.generate("--undeployed", "terraform_data.x").deployClean({ "terraform_data.x": "create" });
});

describe("transfers", () => {
  const stacks = ["main", "core"];
  const others = `data(main, "one"); data(core, "two");`;
  const declaration = `${others} new Transfer(core, "t", { fromStack: main, to: data(core, "a", "the database") });`;

  test("a declaration that no state has applied can be withdrawn", () => {
    const repository = deployFirstCommit(others + database("a"), stacks);
    repository.writeApp(declaration, stacks).synth();
    repository.writeApp(others + database("a"), stacks).generate("--undeployed", "core:terraform_data.a");
    repository.synthInCi().expectEmptyPlans(...stacks);
  });

  test("a declared one is rolled back once generate has recorded it", () => {
    const repository = deployFirstCommit(others + database("a"), stacks);
    const ids = repository.ids("main");
    const transferCommit = repository.writeApp(declaration, stacks).synth().commit();
    repository.transfer();
    repository
      .deploy(...stacks)
      .generate()
      .commit();
    repository.git("checkout", `${transferCommit}~1`, "--", "main.js");
    repository.generate().transfer();
    expect(repository.deploy(...stacks).ids("main")).toEqual(ids);
  });

  test("an applied swap whose declarations are deleted rejects the plan", () => {
    const pair = `data(main, "a", "first"); data(main, "b", "second");`;
    const repository = deployFirstCommit(pair);
    const swap = `new Transfer(main, "one", { fromPath: "b", to: data(main, "a", "second") });
      new Transfer(main, "two", { fromPath: "a", to: data(main, "b", "first") });`;
    repository.writeApp(swap).synth().transfer();
    repository.deployClean().writeApp(pair).generate().synth().expectRejected();
  });

  test("a pending one does not run on a state that lacks a pruned one", () => {
    const names = [...stacks, "edge"];
    const write = (databaseStack: string, cacheStack: string) =>
      `${others} data(edge, "three"); data(${databaseStack}, "a", "the database"); data(${cacheStack}, "c", "the cache");`;
    const repository = deployFirstCommit(write("main", "core"), names);
    const restoreStates = repository.save(...names);
    repository.writeApp(write("core", "core"), names).generate().transfer();
    repository.project.json(["prune", "--yes"]);
    repository.writeApp(write("core", "edge"), names).generate();
    restoreStates();
    expect(repository.project.json(["transfer", "--yes"], 1).findings).toMatchObject([{ code: "version-mismatch" }]);
  });

  test("the rename of a stack is rolled back by a declaration from the newer name", () => {
    const repository = deployFirstCommit(database("a"));
    const ids = repository.ids("main");
    repository.writeApp(`data(core, "a", "the database");`, ["core"]).generate().commit();
    repository.transfer();
    repository.deploy("core").revert();
    repository
      .writeApp(`${database("a")} new Transfer(main, "back", { fromStack: "core", to: main });`)
      .synth()
      .transfer();
    expect(repository.deployClean().ids("main")).toEqual(ids);
  });
});
