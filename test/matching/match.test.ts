import { Fn, TerraformCount, TerraformIterator, type TerraformResource } from "cdktf";
import { Construct } from "constructs";
import { Address } from "../../lib/model/address";
import { logicalId } from "../../lib/model/logical-id";
import { digestText } from "../../lib/matching/digest";
import { type Matching, matchObjects, type Move } from "../../lib/matching/match";
import type { Subject } from "../../lib/matching/subject";
import { data, localModule, pet, provider, resource } from "../support/resources";
import { inputOf } from "./compare";
import { type Build, synth } from "./synth";

const idOf = (target: TerraformResource) => target.getStringAttribute("id");
const match = (before: Build, after: Build) => matchObjects(inputOf(synth(before), synth(after)));
const scoped =
  (id: string, build: (scope: Construct) => unknown): Build =>
  (stack) =>
    build(new Construct(stack, id));
const values = (byId: Record<string, unknown>) => (scope: Construct) =>
  Object.entries(byId).map(([id, value]) => data(scope, id, value));
const looped =
  (id: string, map: Record<string, string>): Build =>
  (stack) => {
    const forEach = TerraformIterator.fromMap(map);
    data(stack, id, forEach.value, { forEach });
  };
const bucket = (scope: Construct, id: string, name: string, tier = "hot") =>
  resource(scope, id, "acme_bucket", { name, tier, owner: "platform", retention: 30 });

function label({ address, path }: Subject): string {
  const { block } = address.outermost;
  return path === undefined ? address.text : path + address.text.slice(block.length);
}
const arrows = (moves: Move[]) => moves.map(({ from, to }) => `${label(from)} > ${label(to)}`).sort();
const outline = ({ pairs, leftovers, displacements }: Matching) => [
  ...arrows(pairs),
  ...leftovers.map(({ from, candidates }) => `${label(from)} ? ${candidates.map(label).join(" ")}`.trim()),
  ...displacements.map(
    ({ kind, moves, gone }) => `${kind}: ${[...arrows(moves), ...gone.map((one) => `${label(one)} gone`)].join(", ")}`,
  ),
];

describe("paths", () => {
  const service = (x: string, y: string) => (scope: Construct) => [
    pet(scope, "pet"),
    values({ x, y })(new Construct(scope, "in")),
  ];
  const renamed = ["blue/in/x > green/in/x", "blue/in/y > green/in/y", "blue/pet > green/pet"];

  it("follow a wrap and an unwrap, even of twins", () => {
    const twins = values({ a: "v", b: "v" });
    expect(outline(match(twins, scoped("w", twins)))).toEqual(["a > w/a", "b > w/b"]);
    expect(outline(match(scoped("w", twins), twins))).toEqual(["w/a > a", "w/b > b"]);
  });

  it("follow one wrapped object with no values, unless a look-alike is new too", () => {
    const lone = (scope: Construct) => pet(scope, "pet");
    expect(outline(match(lone, scoped("w", lone)))).toEqual(["pet > w/pet"]);
    const crowded: Build = (stack) => [scoped("w", lone)(stack), pet(stack, "other")];
    expect(outline(match(lone, crowded))).toEqual(["pet ? w/pet other"]);
  });

  it("follow a renamed construct, even when every value is out of date", () => {
    expect(outline(match(scoped("blue", service("1", "2")), scoped("green", service("1", "2"))))).toEqual(renamed);
    expect(outline(match(scoped("blue", service("1", "2")), scoped("green", service("3", "4"))))).toEqual(renamed);
  });

  it("do not take one use of a class for another", () => {
    const tenant = (name: string) =>
      scoped(name, (scope) => [
        pet(scope, "pet"),
        data(scope, "policy", ["viewer", idOf(bucket(scope, "bucket", name))]),
      ]);
    expect(match(tenant("acme"), tenant("globex")).pairs).toEqual([]);
  });

  it("find sixteen wrapped resources, one of them edited", () => {
    const build = (edited: string) => (scope: Construct) => {
      const heads = values({ h0: "0", h1: "1", h2: "2", h3: edited })(scope);
      for (let index = 0; index < 12; index++) data(scope, `r${index}`, idOf(heads[index % 4]!));
    };
    const { pairs } = match(build("3"), scoped("w", build("new")));
    expect(pairs.filter(({ from, to }) => to.path === `w/${from.path}`)).toHaveLength(16);
    expect(pairs.find(({ from }) => from.path === "h3")!.reason).toBe(
      "same path, wrapped in w; different triggers_replace",
    );
  });

  it("name the old id scheme", () => {
    const build =
      (isLegacy: boolean): Build =>
      (stack) => {
        for (const made of [data(stack, "my-link"), pet(new Construct(stack, "net"), "pet")]) {
          if (isLegacy) made.overrideLogicalId(logicalId(made.node.path.split("/"), false));
        }
      };
    const scheme = expect.stringContaining("id scheme changed in CDKTF 0.17");
    expect(match(build(true), build(false)).pairs.map(({ reason }) => reason)).toEqual([scheme, scheme]);
    const planned = (isLegacy: boolean) => synth(build(isLegacy)).map((subject) => ({ ...subject, path: undefined }));
    const { pairs } = matchObjects({ ...inputOf(planned(true), planned(false)), stackId: "main" });
    expect(pairs.map(({ reason }) => reason)).toEqual([scheme, scheme]);
  });

  it("leave a question where values point the other way", () => {
    const { pairs, leftovers } = match(values({ a: "1", b: "2" }), scoped("w", values({ a: "2", b: "1" })));
    expect(pairs).toEqual([]);
    expect(leftovers.map(({ reason }) => reason)).toEqual(Array(2).fill(expect.stringContaining("conflicting")));
  });
});

describe("values and references", () => {
  it("leave renamed twins as a question", () => {
    const matching = match(values({ a: "v", b: "v" }), values({ c: "v", d: "v" }));
    expect(outline(matching)).toEqual(["a ? c d", "b ? c d"]);
    expect(matching.leftovers[0]!.reason).toContain("ambiguous");
  });

  it("tell twins apart by their readers", () => {
    const build =
      (first: string, second: string): Build =>
      (stack) => {
        data(stack, "one", ["1", idOf(data(stack, first))]);
        data(stack, "two", ["2", idOf(data(stack, second))]);
      };
    expect(outline(match(build("a", "b"), build("d", "c")))).toEqual(["a > d", "b > c"]);
  });

  it("keep two chains apart", () => {
    const build =
      (ids: string): Build =>
      (stack) =>
        [0, 3].map((start) =>
          [...ids.slice(start, start + 3)].reduce((value, id) => idOf(data(stack, id, value)), `${start}`),
        );
    expect(outline(match(build("abcdef"), build("zyxwvu")))).toEqual([
      "a > z",
      "b > y",
      "c > x",
      "d > w",
      "e > v",
      "f > u",
    ]);
  });

  it("do not pair the only lost with the only added", () => {
    const cache: Build = (stack) => data(stack, "cache", idOf(pet(stack, "pet")));
    expect(outline(match(values({ audit: "x" }), cache))).toEqual(["audit ? cache"]);
    expect(
      outline(
        match(
          (stack) => pet(stack, "a"),
          (stack) => [pet(stack, "b"), data(stack, "other")],
        ),
      ),
    ).toEqual(["a ? b"]);
    expect(
      outline(
        match(
          (stack) => bucket(stack, "a", "audit"),
          (stack) => bucket(stack, "b", "cache"),
        ),
      ),
    ).toEqual(["a ? b"]);
  });

  it("do not trust a value that others have too", () => {
    expect(outline(match(values({ kept: "v", a: "v" }), values({ kept: "v", b: "v" })))).toEqual(["a ? b"]);
  });

  it("follow a name through an edit", () => {
    const { pairs } = match(
      (stack) => bucket(stack, "a", "logs"),
      (stack) => bucket(stack, "b", "logs", "cold"),
    );
    expect(pairs.map(({ reason }) => reason)).toEqual(["same name, owner, retention; different tier"]);
  });

  it("match a block with no arguments only where nothing else changed, and never one whose arguments are secret", () => {
    const pets =
      (attributes: Record<string, string>, ...ids: string[]): Build =>
      (stack) =>
        ids.forEach((id) => resource(stack, id, "random_pet", attributes));
    expect(outline(match(pets({}, "a"), pets({}, "b")))).toEqual(["a > b"]);
    expect(match(pets({}, "a"), pets({}, "b", "c")).pairs).toEqual([]);
    expect(match(pets({ token: "one" }, "a"), pets({ token: "two" }, "b")).pairs).toEqual([]);
  });

  it("ignore a change of provider alias", () => {
    const build =
      (id: string, alias: string): Build =>
      (stack) =>
        resource(stack, id, "random_pet", { length: 3 }, { provider: provider(stack, "random", alias) });
    expect(outline(match(build("a", "east"), build("b", "primary")))).toEqual(["a > b"]);
  });
});

describe("types", () => {
  const legacy: Build = (stack) => resource(stack, "a", "null_resource", { triggers: { v: "1" } });

  it.each(["a", "b"])("move null_resource to terraform_data %s, and never back", (id) => {
    const { pairs } = match(legacy, values({ [id]: { v: "1" } }));
    expect(pairs.map(({ reason }) => reason)).toEqual([expect.stringContaining("type changed")]);
    expect(match(values({ [id]: { v: "1" } }), legacy).pairs).toEqual([]);
  });

  it("report any other change", () => {
    const build =
      (type: string): Build =>
      (stack) =>
        resource(stack, "a", type, { length: 8 });
    const matching = match(build("random_string"), build("random_password"));
    expect(outline(matching)).toEqual(["a ? a"]);
    expect(matching.leftovers[0]!.reason).toContain("type changed");
  });
});

describe("loops and modules", () => {
  it("follow a renamed loop by key, and leave dropped keys", () => {
    expect(
      outline(match(looped("a", { x: "1", y: "2", z: "3" }), looped("b", { x: "1", y: "edited", w: "4" }))),
    ).toEqual(['a["x"] > b["x"]', 'a["y"] > b["y"]', 'a["z"] ? b["w"]']);
    expect(outline(match(looped("a", { x: "v", y: "v" }), looped("b", { x: "v", y: "v" })))).toEqual([
      'a["x"] > b["x"]',
      'a["y"] > b["y"]',
    ]);
  });

  it("follow a new key by its value, and not by being the only new key", () => {
    expect(outline(match(looped("a", { x: "1" }), looped("a", { y: "1" })))).toEqual(['a["x"] > a["y"]']);
    expect(outline(match(looped("a", { x: "1" }), looped("a", { y: "2" })))).toEqual(['a["x"] ? a["y"]']);
  });

  const call =
    (id: string, label: string): Build =>
    (stack) =>
      localModule(stack, id, "/modules/service", { variables: { label } });

  it("take a module's contents along, but not to an unrelated call", () => {
    const inside = ["constant", "guarded", "labelled"].map(
      (name) => `a.terraform_data.${name} > b.terraform_data.${name}`,
    );
    expect(outline(match(call("a", "1"), call("b", "1")))).toEqual(["a > b", ...inside]);
    expect(match(call("a", "1"), call("b", "2")).pairs).toEqual([]);
  });

  it("find a resource that left a module", () => {
    expect(arrows(match(call("a", "1"), values({ b: "1" })).pairs)).toEqual(["a.terraform_data.labelled > b"]);
  });

  it("swap the contents of swapped calls", () => {
    const calls =
      (a: string, b: string): Build =>
      (stack) => [call("a", a)(stack), call("b", b)(stack)];
    const { displacements } = match(calls("1", "2"), calls("2", "1"));
    expect(displacements.map(({ kind, moves }) => [kind, moves.length])).toEqual([["swap", 8]]);
  });
});

describe("displacements", () => {
  const named = (...list: string[]) => values(Object.fromEntries(list.map((value, index) => [`item${index}`, value])));
  const counted =
    (...list: string[]): Build =>
    (stack) => {
      const count = TerraformCount.of(list.length);
      data(stack, "all", Fn.element(list, count.index), { count });
    };

  it.each<[string, Build, Build]>([
    ["swap: a > b, b > a", values({ a: "1", b: "2" }), values({ a: "2", b: "1" })],
    ['swap: l["a"] > l["b"], l["b"] > l["a"]', looped("l", { a: "1", b: "2" }), looped("l", { a: "2", b: "1" })],
    ["shift: item1 > item0, item2 > item1, item0 gone", named("x", "y", "z"), named("y", "z")],
    ["shift: all[1] > all[0], all[2] > all[1], all[0] gone", counted("x", "y", "z"), counted("y", "z")],
    ["shift: all[0] > all[1], all[1] > all[2]", counted("y", "z"), counted("x", "y", "z")],
    ["reuse: a > b", values({ a: "1" }), values({ a: "2", b: "1" })],
  ])("%s", (expected, before, after) => {
    expect(outline(match(before, after))).toEqual([expected]);
  });

  it("are not seen in ordinary edits", () => {
    expect(outline(match(values({ a: "v1", b: "v2" }), values({ a: "v2", b: "v3" })))).toEqual([]);
    expect(outline(match(values({ a: true, b: false }), values({ a: false, b: true })))).toEqual([]);
    expect(outline(match(values({ a: "1" }), values({ a: "1", b: "1" })))).toEqual([]);
  });
});

describe("objects from a plan", () => {
  const planned = (text: string, attributes: Record<string, unknown>, references: string[] = []): Subject => {
    const address = Address.parse(text);
    const entries = Object.entries(attributes).map(([name, value]) => [
      name,
      digestText(address.type, name, String(value), true),
    ]);
    const unknownInput = references.length > 0 ? "traced" : undefined;
    return {
      address,
      references,
      unknownInput,
      fingerprint: Object.fromEntries(entries),
    };
  };
  const fromPlan = (lost: Subject[], added: Subject[]) => outline(matchObjects({ lost, added, kept: [] }));

  it("match although computed attributes are absent", () => {
    const lost = [
      planned("t_t.a", { id: "1", v: "x", tier: "hot" }),
      planned("t_t.b", { id: "2", v: "y", tier: "hot" }),
    ];
    const added = [planned("t_t.c", { v: "y", tier: "hot" }), planned("t_t.d", { v: "x", tier: "hot" })];
    expect(fromPlan(lost, added)).toEqual(["t_t.a > t_t.d", "t_t.b > t_t.c"]);
  });

  it("do not match on defaults while a value is unknown", () => {
    const added = [planned("t_t.cache", { tier: "hot" }, ["random_pet.new"]), planned("random_pet.new", {})];
    expect(fromPlan([planned("t_t.audit", { v: "x", tier: "hot" })], added)).toEqual(["t_t.audit ? t_t.cache"]);
  });

  it("follow references to unknown values", () => {
    const lost = [planned("t_t.a", { v: "x" }), planned("t_t.b", { v: "id" }, ["t_t.a"])];
    const added = [planned("t_t.c", { v: "x" }), planned("t_t.d", {}, ["t_t.c"])];
    expect(fromPlan(lost, added)).toEqual(["t_t.a > t_t.c", "t_t.b > t_t.d"]);
  });

  it("read paths from logical ids", () => {
    const twins = (...scope: string[]) =>
      ["a", "b"].map((id) => planned(`t_t.${logicalId([...scope, id])}`, { tier: "hot" }));
    expect(fromPlan(twins(), twins("w"))).toEqual(
      twins("w").map(({ address }, index) => `t_t.${"ab"[index]} > ${address.text}`),
    );
  });
});
