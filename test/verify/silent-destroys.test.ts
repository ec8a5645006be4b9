// Blocks that Terraform accepts, and that destroy an object. Each case has names of its own, so one state serves all.
import { changes, readPlan } from "../support/plan";
import { oldestTerraform, tools } from "../support/tools";
import { Root } from "../terraform/root";
import { found, verifyRoot } from "./support";

const T = "terraform_data";
const data = (name: string, body = "") => `resource "${T}" "${name}" {\n${body}\n}\n`;
const call = (name: string, body = "") => `module "${name}" {\nsource = "./one"\n${body}\n}\n`;
const address = (text: string) => (text.startsWith("module.") ? text : `${T}.${text}`);
const moved = (from: string, to: string) => `moved {\nfrom = ${address(from)}\nto = ${address(to)}\n}\n`;
const forget = (name: string) => `removed {\nfrom = ${T}.${name}\nlifecycle {\ndestroy = false\n}\n}\n`;

interface Case {
  readonly name: string;
  readonly before: string;
  readonly wrong: string;
  readonly right: string;
  readonly lost: string;
  /** What the finding has to say. */
  readonly says: RegExp;
  /** The target of a move that matches nothing. */
  readonly unmatched?: string;
  readonly terraformOnly?: boolean;
}

const cases: Case[] = [
  {
    name: "a typo in from",
    before: data("a1"),
    wrong: data("a2") + moved("typo", "a2"),
    right: data("a2") + moved("a1", "a2"),
    lost: "a1",
    says: /no longer declares it/,
    unmatched: "a2",
  },
  {
    name: "an index in quotes in from",
    before: data("b1", "count = 1"),
    wrong: data("b2") + moved('b1["0"]', "b2"),
    right: data("b2") + moved("b1[0]", "b2"),
    lost: "b1[0]",
    says: /no longer declares it/,
    unmatched: "b2",
  },
  {
    name: "a target that is not declared",
    before: data("c1"),
    wrong: data("c2") + moved("c1", "c3"),
    right: data("c2") + moved("c1", "c2"),
    lost: "c1",
    says: /moves it to terraform_data.c3 and then destroys it/,
  },
  {
    name: "an index in quotes in to",
    before: data("d1"),
    wrong: data("d2", "count = 1") + moved("d1", 'd2["0"]'),
    right: data("d2", "count = 1") + moved("d1", "d2[0]"),
    lost: "d1",
    says: /another kind of key/,
  },
  {
    name: "an occupied target",
    before: data("e1") + data("e2"),
    wrong: data("e2") + moved("e1", "e2"),
    right: data("e2") + data("e3") + moved("e1", "e3"),
    lost: "e1",
    says: /has something there already/,
  },
  {
    name: "an occupied module",
    before: call("f1") + call("f2"),
    wrong: call("f2") + moved("module.f1", "module.f2"),
    right: call("f2") + call("f3") + moved("module.f1", "module.f3"),
    lost: `module.f1.${T}.this`,
    says: /has something there already/,
  },
  {
    name: "a rename that adds count",
    before: data("g1"),
    wrong: data("g2", "count = 1") + moved("g1", "g2"),
    right: data("g2", "count = 1") + moved("g1", "g2[0]"),
    lost: "g1",
    says: /another kind of key/,
  },
  {
    name: "a rename that drops count",
    before: data("h1", "count = 1"),
    wrong: data("h2") + moved("h1", "h2"),
    right: data("h2") + moved("h1[0]", "h2"),
    lost: "h1[0]",
    says: /another kind of key/,
  },
  {
    name: "count added behind an old move",
    before: data("i2") + moved("i1", "i2"),
    wrong: data("i2", "count = 1") + moved("i1", "i2"),
    right: data("i2", "count = 1") + moved("i1", "i2") + moved("i2", "i2[0]"),
    lost: "i2",
    says: /another kind of key/,
  },
  {
    name: "a resource that gains for_each",
    before: data("j"),
    wrong: data("j", "for_each = { x = 1 }"),
    right: data("j", "for_each = { x = 1 }") + moved("j", 'j["x"]'),
    lost: "j",
    says: /another kind of key/,
  },
  {
    name: "a module that gains count",
    before: call("k"),
    wrong: call("k", "count = 1"),
    right: call("k", "count = 1") + moved("module.k", "module.k[0]"),
    lost: `module.k.${T}.this`,
    says: /module instance/,
    terraformOnly: true,
  },
  {
    name: "a tombstone's move pruned alone",
    before: data("l", "for_each = { x = 1, y = 1 }"),
    wrong: data("l", "for_each = { y = 1 }") + forget("tomb"),
    right: data("l", "for_each = { y = 1 }") + moved('l["x"]', "tomb") + forget("tomb"),
    lost: 'l["x"]',
    says: /for_each does not have its key/,
  },
  {
    name: "a squashed chain",
    before: data("m2"),
    wrong: data("m3") + moved("m1", "m3"),
    right: data("m3") + moved("m1", "m2") + moved("m2", "m3"),
    lost: "m2",
    says: /no longer declares it/,
    unmatched: "m3",
  },
  {
    name: "an index shift",
    before: data("n", "count = 3"),
    wrong: data("n", "count = 2") + moved("n[2]", "n[1]"),
    right: data("n2", "count = 2") + moved("n[0]", "n2[0]") + moved("n[2]", "n2[1]") + forget("n"),
    lost: "n[2]",
    says: /has something there already/,
  },
];

describe.each([...new Set([...tools, oldestTerraform])])("$name", (tool) => {
  const root = new Root(tool, {});
  const use = (version: "before" | "wrong" | "right") =>
    root.write("main.tf", cases.map((each) => each[version]).join(""));
  const harmful = cases.filter(({ terraformOnly }) => !terraformOnly || tool.name === "terraform");
  let result: any;

  beforeAll(() => {
    root.write("one/main.tf", data("this"));
    use("before");
    root.run("init");
    root.run("apply", "-auto-approve");
    use("wrong");
    const { status, stdout } = verifyRoot(root, "--format", "json");
    result = { exitStatus: status, ...JSON.parse(stdout) };
  });

  test.each(harmful)("fails on $name", ({ lost, says }) => {
    expect(result).toMatchObject({ exitStatus: 1, ok: false });
    const finding = { code: "undeclared-destroy", address: address(lost), message: expect.stringMatching(says) };
    expect(result.findings).toContainEqual(expect.objectContaining(finding));
  });

  test("finds what Terraform would destroy, each move that matches nothing, and no more", () => {
    root.run("plan", "-out=saved");
    const plan = readPlan(JSON.parse(root.run("show", "-json", "saved")));
    const deleted = Object.entries(changes(plan)).filter(([, action]) => action === "delete");
    expect(deleted).toHaveLength(harmful.length);
    expect(found(result)).toEqual(
      [
        ...deleted.map(([at]) => `undeclared-destroy ${plan.previous[at] ?? at}`),
        ...cases.flatMap(({ unmatched }) => (unmatched ? `move-unmatched ${address(unmatched)}` : [])),
      ].sort(),
    );
  });

  test("passes the right blocks strictly, before and after their apply", () => {
    use("right");
    const before = JSON.parse(verifyRoot(root, "--strict", "--format", "json").stdout);
    expect(before).toMatchObject({
      ok: true,
      stacks: [{ status: "passed", forgotten: [`${T}.l["x"]`, `${T}.n[1]`].sort() }],
    });
    expect(before.stacks[0].moved).toContainEqual({ from: `${T}.m2`, to: `${T}.m3` });
    expect(root.run("apply", "-auto-approve")).toMatch(/0 added, 0 changed, 0 destroyed/);
    const after = JSON.parse(verifyRoot(root, "--strict", "--format", "json").stdout);
    expect(after).toMatchObject({ ok: true, stacks: [{ moved: [], forgotten: [] }] });
  });
});
