import * as fs from "node:fs";
import * as path from "node:path";
import type { Answers } from "../../lib/commands/generate/types";
import { History } from "../../lib/history/history";
import { Releases } from "./releases";

const [a, b] = [{ name: "a" }, { name: "b" }];
const before = { "shop:a": a, "shop:b": b, "core:c": { name: "c" } };
const { "core:c": c } = before;

function filesOf({ directory }: Releases): Record<string, string> {
  const read = (name: string) => fs.readFileSync(path.join(directory, name), "utf8");
  return Object.fromEntries(fs.readdirSync(directory).map((name) => [name, read(name)]));
}

// Each new history has a random id.
jest.mock("node:crypto", () => ({ ...jest.requireActual("node:crypto"), randomBytes: () => Buffer.from("same") }));

afterEach(() => jest.restoreAllMocks());

describe.each<[string, object, Answers]>([
  ["moves", { "shop:x": a, "shop:b": b, "core:y": c }, {}],
  ["an answered move", { "shop:x": { name: "edited" }, "shop:b": b, "core:y": c }, { move: ["acme_db.a=acme_db.x"] }],
  ["removals", { "shop:b": b, "core:d": {} }, { forget: ["acme_db.a"], destroy: ["acme_db.c"] }],
  ["a transfer", { "shop:b": b, "core:a": a, "core:c": c }, {}],
  ["a swap", { "shop:a": b, "shop:b": a, "core:y": c }, { reorder: ["acme_db.a"] }],
  ["a renamed stack", { "store:a": a, "store:b": b, "core:y": c }, { move: ["shop:=store:"] }],
  ["a renamed stack and its state", { "store:a": a, "store:b": b, "core:y": c }, { state: ["shop:=default"] }],
  ["a dropped stack", { "core:y": c }, { forget: ["shop:"] }],
])("generate dies after its migration of %s", (_name, after, answers) => {
  test.each([
    [0, "the same"],
    [0, "no"],
    [1, "no"],
    [2, "no"],
  ])("and %i snapshots: a rerun with %s answers ends in the same files", (written, which) => {
    const whole = new Releases(before).edit(after);
    expect(whole.generate(answers)).toMatchObject({ questions: [], findings: [] });

    const cut = new Releases(before).edit(after);
    let room = written;
    for (const method of ["writeSnapshot", "deleteSnapshot"] as const) {
      const original: any = History.prototype[method];
      jest.spyOn(History.prototype, method).mockImplementation(function (this: History, ...args: unknown[]) {
        if (room-- > 0) original.apply(this, args);
      });
    }
    cut.generate(answers);
    jest.restoreAllMocks();
    // A swap that is recorded is no question any more, and --reorder says so.
    const rerun = cut.generate(which === "no" ? {} : { ...answers, reorder: [] });
    // A snapshot with no stack may be that of a later one, so its question can come again.
    expect(rerun.questions.filter(({ address }) => address)).toEqual([]);
    expect(rerun.questions.length > 0 ? cut.generate(answers) : rerun).toMatchObject({ statements: [], findings: [] });
    expect(filesOf(cut)).toEqual(filesOf(whole));
  });
});
