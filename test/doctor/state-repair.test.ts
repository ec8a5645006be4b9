import { App, TerraformStack, Testing, Token } from "cdktf";
import { StateRepair } from "cdktf-migrate";
import { data, localModule } from "../support/resources";

const newStack = () => new TerraformStack(new App(), "main");

test.each<[string, (stack: TerraformStack) => any]>([
  ["either type or resource", () => ({ drop: ["a"] })],
  ["either type or resource", () => ({ type: "a", resource: "a.b", drop: ["a"] })],
  ["not a resource type", () => ({ type: "a.b", drop: ["a"] })],
  ["is a module call", (stack) => ({ resource: localModule(stack, "m", "acme/m/aws"), drop: ["a"] })],
  ["is a module call", () => ({ resource: "module.m", drop: ["a"] })],
  ["repairs nothing", () => ({ type: "a" })],
  ['no prop "remove"', () => ({ type: "a", remove: ["a"] })],
  ["drop is not a list", () => ({ type: "a", drop: "a" })],
  ...["", ".a", "a.", "a..b", "[0]", "a[0]", "a[]", "a.0.b", "a[x]", "a b", 1].map((path): any => [
    "not the path of an attribute",
    () => ({ type: "a", drop: [path] }),
  ]),
  ["rename is not a record", () => ({ type: "a", rename: ["a", "b"] })],
  ["in the same block", () => ({ type: "a", rename: { "disk[].a": "network[].b" } })],
  ["in the same block", () => ({ type: "a", rename: { a: "a" } })],
  ["other than pairs", () => ({ type: "a", mapValues: { a: [1, 2] } })],
  ["one of its own results", () => ({ type: "a", mapValues: { a: { x: "y", y: "x" } } })],
  ["not plain JSON", () => ({ type: "a", set: { a: undefined } })],
  ["not plain JSON", () => ({ type: "a", set: { a: NaN } })],
  ["not plain JSON", () => ({ type: "a", set: { a: new Map([["k", "v"]]) } })],
  ["not plain JSON", (stack) => ({ type: "a", set: { a: [data(stack, "d").getStringAttribute("id")] } })],
  ["not plain JSON", (stack) => ({ type: "a", set: { a: data(stack, "d").getNumberAttribute("id") } })],
  ["not plain JSON", (stack) => ({ type: "a", set: { a: data(stack, "d").getBooleanAttribute("id") } })],
  ["not plain JSON", () => ({ type: "a", set: { a: Token.asStringMap(Token.asAny("x")) } })],
  ["schemaVersion is not a whole number", () => ({ type: "a", skipUpgrader: true })],
  ["schemaVersion is not a whole number", () => ({ type: "a", forget: true, schemaVersion: "1" })],
])("bad props, case %#: %s", (message, props) => {
  const stack = newStack();
  expect(() => new StateRepair(stack, "fix", props(stack))).toThrow(message);
});

test("it adds nothing to what the stack renders", () => {
  const stack = newStack();
  const resource = data(stack, "a");
  const bare = Testing.synth(stack);
  new StateRepair(stack, "fix", {
    resource,
    rename: { "disk[].a": "disk[*].b" },
    mapValues: { "tags[]": { 1: 1, on: true } },
    set: { 'labels["a.b"]': { list: [null] } },
  });
  expect(Testing.synth(stack)).toBe(bare);
});
