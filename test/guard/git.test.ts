// What git does to the history: merges of branches that both ran generate.
import { run } from "../support/shell";
import { Releases } from "./releases";

const [a, b, c] = [{ name: "a" }, { name: "b" }, { name: "c" }];
const core = { "core:x": { name: "x" } };
const start = { "shop:a": a, "shop:b": b, ...core };

class Repository {
  constructor(private readonly directory: string) {
    this.git("init", "--initial-branch=trunk");
    this.commit();
  }

  git(...args: string[]): void {
    run(this.directory, ["git", "-c", "user.name=test", "-c", "user.email=test@example.com", ...args]);
  }

  commit(): void {
    this.git("add", ".");
    this.git("commit", "-m", "Change");
  }
}

type Change = [app: object, answers?: object];

function release(releases: Releases, repository: Repository, [app, answers]: Change): void {
  expect(releases.edit(app).generate(answers)).toMatchObject({ questions: [], findings: [] });
  repository.commit();
}

function merged(ours: Change, theirs: Change, first: object = start): Releases {
  const releases = new Releases(first);
  const repository = new Repository(releases.directory);
  repository.git("checkout", "-b", "other");
  release(releases, repository, theirs);
  repository.git("checkout", "trunk");
  release(releases, repository, ours);
  repository.git("merge", "other", "--no-edit");
  return releases;
}

describe("a merge", () => {
  test("of a transfer and a new neighbour passes, and a later object at the old address is guarded", () => {
    const moved = { "shop:a": a, "core:b": b, ...core };
    const releases = merged([moved], [{ ...start, "shop:c": c }]);
    expect(releases.edit({ ...moved, "shop:c": c }).guard()).toEqual([]);
    releases.edit({ ...moved, "shop:c": c, "shop:b": { name: "later" } }).generate();
    expect(releases.edit({ ...moved, "shop:c": c }).guard()).toEqual(["object-lost"]);
  });

  test("of a swap and a new neighbour passes", () => {
    const first = { "shop:a": a, "shop:c": c };
    const swapped = { "shop:a": c, "shop:c": a };
    const releases = merged([{ ...first, "shop:b": b }], [swapped, { reorder: ["acme_db.a"] }], first);
    expect(releases.edit({ ...swapped, "shop:b": b }).generate()).toMatchObject({ findings: [], questions: [] });
  });

  const [renamed, transferred] = ["shop:d", "core:b"].map((at) => ({ "shop:a": a, [at]: b, ...core }));
  test.each([
    ["rename", renamed!, "acme_db.b=shop:acme_db.d"],
    ["transfer", transferred!, "acme_db.d=core:acme_db.b"],
  ])("of a rename and a transfer of one object offers the way to where the %s took it", (_name, kept, value) => {
    const releases = merged([renamed!], [transferred!]).edit(kept);
    expect(releases.generate().questions).toMatchObject([{ choices: { 0: { flag: "move", value } } }]);
    expect(releases.generate({ move: [value] }).statements).toMatchObject([{ action: "transfer" }]);
    expect(releases.guard()).toEqual([]);
  });
});

test("no transfer goes to where a lagging state still has an object that was to be destroyed", () => {
  const releases = new Releases(start);
  releases.edit({ "shop:a": a, ...core }).generate({ destroy: ["acme_db.b"] });
  const { findings } = releases.edit({ "shop:a": a, "shop:b": core["core:x"], "core:y": {} }).generate();
  expect(findings).toMatchObject([{ code: "address-reused", address: "acme_db.b" }]);
});
