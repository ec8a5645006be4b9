import { readIds } from "../support/plan";
import { Project } from "../support/project";
import { run } from "../support/shell";
import { found } from "./support";

/** An app with the stacks `producer` and `consumer`, whose states are local. */
class TwoStacks extends Project {
  override code(body: string): this {
    const stacks = `const [producer, consumer] = ["producer", "consumer"].map((name) => {
      const stack = new lib.TerraformStack(app, name);
      provider(stack, "random");
      return stack;
    });`;
    return super.code(stacks + body, { stack: false });
  }

  apply(...stacks: string[]): this {
    const { binary, env } = this.synth().deployment.tool;
    for (const stack of stacks) {
      for (const args of [["init"], ["apply", "-auto-approve"]])
        run(this.path(`cdktf.out/stacks/${stack}`), [binary, ...args], env);
    }
    return this;
  }
}

const statuses = ({ stacks }: any) => Object.fromEntries(stacks.map(({ stack, status }: any) => [stack, status]));

test("a consumer is not verified until its producer has the output", () => {
  const reading = (id: string) => `data(consumer, "${id}", pet(producer, "${id}").getStringAttribute("id"));`;
  const project = new TwoStacks().code(reading("a"));
  const waiting = { producer: "passed", consumer: "unverified" };
  const first = project.json(["verify"], 1);
  expect(statuses(first)).toEqual(waiting);
  expect(first.findings).toMatchObject([{ code: "output-pending", fix: expect.stringContaining("Deploy producer") }]);

  const { status, stdout } = project.cli(["verify", "--allow", "consumer:=producer goes first"]);
  expect([status, stdout]).toEqual([
    0,
    expect.stringContaining("1 stack passed. 1 finding allowed. 1 stack not verified."),
  ]);
  expect(statuses(project.apply("producer").json(["verify", "consumer"]))).toEqual({ consumer: "passed" });

  project.code(reading("a") + reading("b"));
  expect(found(project.json(["verify", "consumer"], 1))).toEqual(["output-pending"]);
  // No apply of the producer would cure this one.
  project.code(
    `${reading("a")} data(consumer, "c", "\${data.terraform_remote_state.cross-stack-reference-input-producer.outputs.typo}");`,
  );
  expect(found(project.json(["verify", "consumer"], 2))).toEqual(["plan-failed"]);
});

describe("a transfer with ids", () => {
  const ports = (stack: string, id: string, keys: string) =>
    `resource(${stack}, "${id}", "random_integer", { min: 1, max: 999999 }, { forEach: each([${keys}]) })`;
  const kept = `resource(producer, "kept", "random_integer", { min: 1, max: 999999 });`;
  const project = new TwoStacks();
  let ids: Record<string, string>;
  const transfer = (given: object, from = "ports") =>
    project.code(`${kept}
      new Transfer(consumer, "hand-over", { fromStack: producer, fromPath: "${from}", to: ${ports("consumer", "moved", '"a", "b"')}, ids: ${JSON.stringify(given)} });`);

  beforeAll(() => {
    project.code(kept + ports("producer", "ports", '"a", "b"')).apply("producer");
    const inState = Object.entries(readIds(JSON.parse(project.read("terraform.producer.tfstate"))));
    ids = Object.fromEntries(inState.map(([address, id]) => [/(\w+)\W*$/.exec(address)![1], `${id},1,999999`]));
  });

  test("fails if an id is that of another object, which the source keeps", () => {
    const result = transfer({ a: ids.a, b: ids.kept }).json(["verify"], 1);
    expect(found(result)).toEqual([
      'transfer-mismatch random_integer.moved["b"]',
      'transfer-mismatch random_integer.ports["b"]',
    ]);
    expect(result.findings.map(({ message }: any) => message).join()).toMatch(
      /both stacks would own it.*another id|another id.*both/,
    );
    expect(JSON.stringify(result)).not.toContain(ids.kept!.split(",")[0] + ",");
  });

  test("fails if the source would destroy what is imported, even with that waived", () => {
    const result = transfer({ a: ids.a, b: ids.b }, "typo").json(
      ["verify", "--allow", "random_integer.ports=moved"],
      1,
    );
    expect(found(result)).toEqual([
      'transfer-mismatch random_integer.moved["a"]',
      'transfer-mismatch random_integer.moved["b"]',
    ]);
  });

  test("fails if the import would replace", () => {
    const result = transfer({ a: ids.a, b: ids.b!.replace(",1,", ",0,") }).json(["verify"], 1);
    expect(result.findings).toMatchObject([
      { code: "import-replaces", stack: "consumer", message: expect.stringContaining("of min") },
    ]);
    expect(result.stacks).toContainEqual(expect.objectContaining({ stack: "producer", notComparedWith: ["consumer"] }));
  });

  test("passes before, between and after the applies", () => {
    const sides = () =>
      Object.fromEntries(
        project
          .json(["verify", "--strict"])
          .stacks.map((each: any) => [each.stack, [...each.forgotten, ...each.imported].length]),
      );
    transfer({ a: ids.a, b: ids.b });
    expect(sides()).toEqual({ producer: 2, consumer: 2 });
    project.apply("consumer");
    expect(sides()).toEqual({ producer: 2, consumer: 0 });
    project.apply("producer");
    expect(sides()).toEqual({ producer: 0, consumer: 0 });
  });
});

test("a transfer without ids stops both stacks, and leads to its command", () => {
  const reader = (scope: string) =>
    `const name = pet(${scope}, "name"); data(consumer, "reader", name.getStringAttribute("id"));`;
  const project = new TwoStacks().code(reader("consumer")).apply("consumer");
  project.code(`${reader("producer")} new Transfer(producer, "split", { fromStack: consumer, to: name });`);
  const pending = project.json(["verify"], 2);
  expect(statuses(pending)).toEqual({ producer: "errored", consumer: "errored" });
  for (const stack of ["producer", "consumer"])
    expect(pending.findings).toContainEqual(
      expect.objectContaining({ stack, fix: expect.stringContaining("cdktf-migrate transfer") }),
    );
});
