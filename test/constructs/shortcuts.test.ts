import { inspect } from "node:util";
import * as fc from "fast-check";
import { copyingLiterals } from "../../lib/constructs/shortcuts";
import { runs } from "../properties/keys";
import { frameworks } from "../support/frameworks";
import { Project } from "../support/project";

describe.each(frameworks)("$name", ({ lib }) => {
  const stack = new lib.TerraformStack(lib.Testing.app(), "main");
  const resource = new lib.TerraformResource(stack, "a", { terraformResourceType: "terraform_data" });
  const options = { scope: stack, resolver: new lib.DefaultTokenResolver(new lib.StringConcat()) };
  const resolve = (value: unknown) => lib.Tokenization.resolve(value, options);
  const outcome = (resolver: (value: unknown, options: object) => unknown, value: unknown) => {
    try {
      return inspect(resolver(value, options), { depth: null });
    } catch (error) {
      return `Error: ${(error as Error).message}`;
    }
  };

  test("any value resolves as the framework resolves it, or fails with the same message", async () => {
    const number = resource.getNumberAttribute("number");
    const list = resource.getListAttribute("list");
    const numbers = resource.getNumberListAttribute("numbers");
    const maps = [resource.getStringMapAttribute("map"), resource.getNumberMapAttribute("map")];
    const piece = fc.constantFrom(
      resource.getStringAttribute("id"),
      `${number}`,
      ..."${ } $ 1 - e e5 + . a".split(" "),
    );
    const text = fc.array(piece, { maxLength: 4 }).map((pieces) => pieces.join(""));
    const tokens = [number, list, numbers, ...maps, resource.interpolationForAttribute("any"), lib.Fn.upper("${a}")];
    const lazy = [lib.Lazy.anyValue({ produce: () => undefined }), { resolve: () => [1, undefined] }];
    const misused = [list[0], numbers[0], ...maps.flatMap(Object.values), stack, () => 1];
    const plain = [undefined, null, true, 0, -1e250, new Date(0), Object.create(null)];
    const { value } = fc.letrec((tie) => ({
      value: fc.oneof(
        { maxDepth: 4 },
        text,
        fc.constantFrom<unknown>(...tokens, ...lazy, ...misused, ...plain),
        fc.array(tie("value"), { maxLength: 3 }),
        fc.dictionary(fc.oneof(text, fc.constantFrom("resolve", "constructor", "__proto__")), tie("value"), {
          maxKeys: 3,
        }),
      ),
    }));
    const property = fc.property(value, (each) => {
      expect(outcome(copyingLiterals(resolve), each)).toBe(outcome(resolve, each));
    });
    await fc.assert(property, runs(1500));
  });

  test("only the parts with tokens reach the framework", () => {
    const spy = jest.fn(resolve);
    const id = resource.getStringAttribute("id");
    const resolved = copyingLiterals(spy)({ a: { b: ["c", 1], d: undefined, id } }, options);
    expect(resolved).toStrictEqual({ a: { b: ["c", 1], id: "${terraform_data.a.id}" } });
    expect(spy.mock.calls.map(([value]) => value)).toEqual([id]);
  });

  test("a cycle is reported by the framework", () => {
    const cycle: any = {};
    cycle.left = cycle.right = cycle;
    expect(outcome(copyingLiterals(resolve), cycle)).toMatch(/circular reference/i);
  });
});

// Under jest the package cannot find the framework's resolver, so these apps run as processes.
describe.each(frameworks)("a user's synth with $name", (framework) => {
  const crossing = `
    const producer = new lib.TerraformStack(app, "producer");
    const read = (index) => data(producer, "source-" + index);
    data(stack, "reader", {
      text: "id: " + read(0).getStringAttribute("id"),
      number: read(1).getNumberAttribute("input"),
      numberInText: "port " + read(2).getNumberAttribute("input"),
      list: read(3).getListAttribute("input"),
      numbers: read(4).getNumberListAttribute("input"),
      map: read(5).getStringMapAttribute("input"),
      nested: [{ deep: [[lib.Fn.upper(read(6).getStringAttribute("id"))]] }],
      keyed: { [read(7).getStringAttribute("id")]: "literal" },
      lazy: lib.Lazy.anyValue({ produce: () => stack.node.tryFindChild("late") ? 1 : (data(stack, "late"), 1) }),
    });
    for (const each of [producer, stack]) each.addOverride("locals.literal", "1e+3");`;
  const removeHclMarker = (text: string) => text.replace(/\n\nprovider "terraform" [^]*/, "");
  const removeJsonMarker = (text: string) =>
    JSON.stringify(JSON.parse(text), (key, value) =>
      key === "provider" || key.startsWith("cdktf_migrate_") ? undefined : value,
    );
  const files = (project: Project, name: string) =>
    ["manifest.json", `stacks/producer/${name}`, `stacks/main/${name}`].map((file) =>
      project.read(`cdktf.out/${file}`),
    );

  test.each([
    { hcl: false, name: "cdk.tf.json" },
    { hcl: true, name: "cdk.tf" },
  ])("writes the $name that it would without this package", ({ hcl, name }) => {
    const project = new Project({ framework, hcl });
    const bare = files(project.code(crossing, { track: "" }).synth(), name);
    expect(bare[1]!.match(/cross-stack-output-terraform_datasource-7/)).not.toBeNull();
    expect(bare[2]).toContain("late");
    expect(files(project.code(crossing).synth(), name).map(hcl ? removeHclMarker : removeJsonMarker)).toEqual(
      bare.map((text) => (hcl ? text : removeJsonMarker(text))),
    );
  });

  const spying = `
    const resolve = lib.Tokenization.resolve;
    const whole = new Set();
    const spy = (lib.Tokenization.resolve = (value, options) => {
      if (value?.resource) whole.add(options.preparing ? "preparing" : "rendering");
      return resolve(value, options);
    });
    process.on("exit", () => console.log(JSON.stringify({ whole: [...whole], restored: lib.Tokenization.resolve === spy })));`;

  test("spares the framework the literals only while it prepares", () => {
    const project = new Project({ framework });
    const seen = (track?: string) =>
      JSON.parse(project.code(`${spying} data(stack, "a");`, { track }).attemptSynth().stdout);
    expect(seen("")).toEqual({ whole: ["preparing", "rendering"], restored: true });
    expect(seen()).toEqual({ whole: ["rendering"], restored: true });
  });

  test("gets the framework's error for a token that fails, and its resolver back", () => {
    const failing = `data(stack, "a", { inner: lib.Lazy.anyValue({ produce() { throw new Error("no value"); } }) });`;
    const project = new Project({ framework });
    const outcome = (track?: string) => {
      const { status, stdout, output } = project.code(spying + failing, { track }).attemptSynth();
      return { status, restored: JSON.parse(stdout).restored, error: /Error: .*no value.*/.exec(output)?.[0] };
    };
    expect(outcome()).toEqual({ status: 1, restored: true, error: outcome("").error ?? "an error" });
  });

  test("fails on a token that fails only once", () => {
    const once = `let calls = 0;
      data(stack, "a", lib.Lazy.anyValue({ produce() { if (calls++ === 0) throw new Error("no value"); return 1; } }));`;
    const { status, output } = new Project({ framework }).code(once).attemptSynth();
    expect({ status, output }).toEqual({ status: 1, output: expect.stringContaining("no value") });
  });

  test("may load a file of its own whose path ends as the framework's does", () => {
    const project = new Project({ framework });
    project.write(`${framework.name}/lib/index.js`, "exports.App = {};");
    project
      .code(`data(stack, "a");`)
      .write("main.js", `require("./${framework.name}/lib");\n${project.read("main.js")}`);
    expect([project.attemptSynth().status, project.cli(["check"]).status]).toEqual([0, 0]);
  });
});
