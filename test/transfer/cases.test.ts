import { FaultyTool } from "../support/faults";
import { tools } from "../support/terraform";
import { Stacks } from "./stacks";

const SERVICE = `const service = (scope, id) => { const own = group(scope, id); data(own, "reader", pet(own, "name").getStringAttribute("id")); return own; };`;
const values = (...ids: Record<string, string>[]) => ids.flatMap((each) => Object.values(each)).sort();

describe.each(tools)("$name", (tool) => {
  test("one stack becomes two new ones, a password included, and restore undoes it", () => {
    const password = `resource(scope, "db", "random_password", { length: 24, special: false })`;
    const parts = `${SERVICE} const password = (scope) => ${password};`;
    const stacks = new Stacks({ tool })
      .code(["main"], `${parts} provider(main, "random"); service(main, "web"); password(service(main, "api"));`)
      .apply("main");
    const [before, secret] = [stacks.ids("main"), /"result": ?"(\w+)"/.exec(stacks.text("main"))![1]!];

    stacks.code(
      ["web", "api"],
      `${parts} provider(web, "random"); provider(api, "random");
      const [front, back] = [service(web, "front"), service(api, "api")];
      password(back);
      new Transfer(web, "t", { fromStack: "main", fromPath: "web", to: front });
      new Transfer(api, "t", { fromStack: "main", to: back });`,
    );
    const preview = stacks.project.cli(["transfer"]);
    expect(preview).toMatchObject({ status: 1, stdout: expect.stringMatching(/5 objects to transfer.*--yes/) });
    expect([stacks.ids("main"), stacks.text("web")]).toEqual([before, ""]);

    const result = stacks.transfer();
    expect(preview.output + JSON.stringify(result)).not.toContain(secret);
    expect(stacks.state("main").resources).toMatchObject(
      Array(2).fill({ name: expect.stringContaining("_transferred_") }),
    );
    expect(values(stacks.ids("web"), stacks.ids("api"))).toEqual(values(before));
    expect(stacks.text("api")).toContain(secret);
    stacks.expectEmptyPlans("web", "api");
    expect(stacks.transfer()).toMatchObject({ ok: true, objects: [], states: [] });

    stacks.project.json(["restore", result.backup, "--yes"]);
    expect([stacks.ids("main"), stacks.ids("web"), stacks.ids("api")]).toEqual([before, {}, {}]);
    stacks.expectStopped("web");
  });

  test("a renamed stack gets its whole state, and its own moves apply afterwards", () => {
    const output = `new lib.TerraformOutput(stack, "count", { value: 2 });`;
    const stacks = new Stacks({ tool })
      .code(["main"], `const stack = main; data(main, "a"); data(main, "b"); ${output}`)
      .apply("main");
    const before = stacks.ids("main");
    stacks.code(
      ["core"],
      `const stack = core; data(core, "a"); ${output}
      new Moved(core, "m", { fromPath: "b", to: data(core, "c") });
      new Transfer(core, "t", { fromStack: "main", to: core });`,
    );
    expect(stacks.transfer().states[0].changes).toMatchObject({ created: [], outputs: [], moved: { length: 1 } });
    stacks.apply("core").expectEmptyPlans("core");
    expect([stacks.ids("main"), values(stacks.ids("core"))]).toEqual([{}, values(before)]);
  });

  test("a consumer is rehearsed against its producer's future outputs, and all plan before that applies", () => {
    const parts = (home: string, suffix = "") => `
      provider(${home}, "random");
      const name = pet(${home}, "name");
      data(shop, "reader", name.getStringAttribute("id") + "${suffix}");
      data(third, "reader", name.getStringAttribute("id"));`;
    const stacks = new Stacks({ tool }).code(["shop", "third"], parts("shop")).apply("shop", "third");
    const before = stacks.ids("shop");
    const code = (suffix: string) =>
      stacks.code(
        ["third", "shop", "names"],
        `${parts("names", suffix)} new Transfer(names, "t", { fromStack: shop, to: name });`,
      );
    expect(code("-other").findings()).toEqual(["undeclared-replace shop:terraform_data.reader"]);
    expect(code("").transfer()).toMatchObject({
      deployOrder: ["names", "shop", "third"],
      states: [{ rehearsal: "planned" }, { rehearsal: "planned" }],
    });
    // The shop has an output left to drop.
    stacks.apply("shop").expectEmptyPlans("shop", "third", "names");
    expect({ ...stacks.ids("shop"), ...stacks.ids("names") }).toEqual(before);
  });

  test("swaps and shifts keep every id, by name, by key and by index", () => {
    const shared = `
      const keyed = (id, values) => { const forEach = each(values); return data(main, id, forEach.value, { forEach }); };
      const counted = (id, values) => data(main, id, "\${" + JSON.stringify(values) + "[count.index]}", { count: values.length });
      const named = (values) => values.map((value, index) => data(main, "item" + index, value));`;
    const stacks = new Stacks({ tool })
      .code(
        ["main"],
        `${shared} data(main, "a", "1"); data(main, "b", "2"); keyed("k", { a: "1", b: "2" }); counted("n", ["x", "y", "z"]); named(["x", "y", "z"]);`,
      )
      .apply("main");
    const old = (name: string) => before[`terraform_data.${name}`];
    const before = stacks.ids("main");
    stacks.code(
      ["main"],
      `${shared}
      new Transfer(main, "to-a", { fromPath: "b", to: data(main, "a", "2") });
      new Transfer(main, "to-b", { fromPath: "a", to: data(main, "b", "1") });
      new Transfer(main, "keys", { to: keyed("k", { a: "2", b: "1" }), keys: { a: "b", b: "a" } });
      new Transfer(main, "shift", { to: counted("n", ["y", "z"]), keys: [[1, 0], [2, 1]], displaced: "destroy" });
      named(["y", "z"]).forEach((to, index) => new Transfer(main, "t" + index, { fromPath: "item" + (index + 1), to, displaced: "destroy" }));`,
    );
    expect(
      stacks
        .transfer()
        .displaced.map(({ address }: any) => address)
        .sort(),
    ).toEqual(["terraform_data.item0", "terraform_data.n[0]"]);
    expect(Object.values(stacks.changes("main"))).toEqual(["delete", "delete"]);
    stacks.apply("main").expectEmptyPlans("main");
    const moves = {
      a: "b",
      b: "a",
      'k["a"]': 'k["b"]',
      'k["b"]': 'k["a"]',
      "n[0]": "n[1]",
      "n[1]": "n[2]",
      item0: "item1",
      item1: "item2",
    };
    expect(stacks.ids("main")).toEqual(
      Object.fromEntries(Object.entries(moves).map(([to, from]) => [`terraform_data.${to}`, old(from)])),
    );
    expect(stacks.transfer().states).toEqual([]);
  });

  test("500 objects of 5,000 take the same processes as one of two", () => {
    // Terraform's own time grows with the square of one resource's instances.
    const run = (staying: number, leaving: number, count: number) => {
      const names = Array.from({ length: staying + leaving }, (_, index) => `n${index}`);
      const stacks = new Stacks({ tool }).code(
        ["a", "b"],
        `${JSON.stringify(names)}.forEach((id, index) => data(index < ${staying} ? a : b, id, null, { count: ${count} }));
        new Transfer(b, "t", { fromStack: a, to: b });`,
      );
      const before = stacks.seed("a", Object.fromEntries(names.map((name) => [name, count]))).ids("a");
      const counter = new FaultyTool(tool);
      const { objects, states } = stacks.transfer([], 0, counter.env);
      expect(objects).toHaveLength(leaving * count);
      expect(states).toMatchObject(Array(2).fill({ changes: { created: [], updated: [], destroyed: [] } }));
      expect({ ...stacks.ids("a"), ...stacks.ids("b") }).toEqual(before);
      stacks.expectEmptyPlans("b");
      return counter.calls().sort();
    };
    expect(run(90, 10, 50)).toEqual(run(1, 1, 1));
  });
});
