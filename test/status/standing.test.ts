// What single states say about a stack, with no Terraform.
import { selectDeclarations, selectMigrations } from "../../lib/commands/prune/selection";
import { StackView } from "../../lib/commands/status/stack-view";
import { Standing } from "../../lib/commands/status/standing";
import { readStatesFile } from "../../lib/commands/status/states-file";
import { AddressDraft, Basis } from "../../lib/constructs/emitter/draft";
import { Address } from "../../lib/model/address";
import { Configuration } from "../../lib/model/configuration";
import { describeLocation } from "../../lib/terraform/outside-settings";
import { scratchDirectory, writeFile } from "../support/scratch";

const at = (name: string) => Address.parse(`t.${name}`);
const move = (from: string, to: string) => ({ action: "move", from: at(from), to: at(to) });

interface Case {
  readonly code: string;
  /** @default the code */
  readonly snapshot?: string;
  readonly history?: object[];
  readonly outline?: object;
  readonly state: string;
}

function judge({ code, snapshot = code, history = [], outline, state }: Case) {
  const resources = Object.fromEntries(code.split(" ").map((name) => [name, {}]));
  const configuration = new Configuration([{ resource: { t: resources } }], "main");
  const migrations: any[] = history.map((each, index) => ({
    name: `${index + 1}`,
    statements: [{ stack: "main", ...each }],
  }));
  const view = new StackView(
    { name: "main", configuration, outline: Object.assign(new AddressDraft(configuration), outline) },
    migrations,
    { stack: "main", entries: snapshot.split(" ").map((name): any => ({ address: at(name) })) },
  );
  const objects = state.split(" ").map((name) => ({ address: at(name), provider: "", attributes: {} }));
  const standing = new Standing(view, objects, "default");
  const witnesses = () => [{ name: "main", workspace: "default", view, objects, standing }];
  return {
    statuses: [...view.changes.values()].map((change) => standing.statusOf(change).status),
    spent: [
      ...selectMigrations(migrations, witnesses).spent.map(({ name }) => name),
      ...selectDeclarations("main", [view], witnesses).spent.map(({ path }) => path),
    ],
    lost: standing.losses.map(({ from }) => from.name),
  };
}

const chain = [move("a", "b"), move("b", "c"), move("c", "d")];
const destroy = { action: "destroy", from: at("a"), ids: ["t.a"] };
const declared = (origin: string, from: string, to: string, basis: Basis = Basis.named) => ({
  ...move(from, to),
  origin,
  basis,
});

test.each<[string, Case, string[], string[], string[]?]>([
  ["a state inside a chain", { code: "d", history: chain, state: "c" }, ["applied", "applied", "pending"], ["1", "2"]],
  [
    "a state that is older than the object",
    { code: "b k", history: [move("a", "b")], state: "k" },
    ["not applicable"],
    [],
  ],
  [
    "a state that is older than what was forgotten, and than something else",
    { code: "k n", history: [{ action: "forget", from: at("a") }], state: "k" },
    ["applied"],
    [],
  ],
  [
    "an object that is newer than the last deploy",
    { code: "b n", history: [move("a", "b")], state: "b" },
    ["applied"],
    ["1"],
  ],
  ["a move back", { code: "a", history: [move("a", "b"), move("b", "a")], state: "b" }, ["applied", "pending"], ["1"]],
  ["a move onto a taken address", { code: "b", history: [move("a", "b")], state: "a b" }, ["pending"], [], ["a"]],
  ["a destruction that was decided", { code: "k", history: [destroy], state: "a k" }, ["pending"], []],
  [
    "a destruction whose address another object is about to take",
    { code: "a", snapshot: "x", history: [destroy], state: "a x" },
    ["pending"],
    [],
    ["x"],
  ],
  [
    "a move whose target was renamed since the last generate",
    { code: "c", snapshot: "b", history: [move("a", "b")], state: "a" },
    ["pending"],
    [],
    ["a"],
  ],
  [
    "a name that is back while a state still has its old object",
    { code: "a b", snapshot: "b", history: [move("a", "b")], state: "a" },
    ["pending"],
    [],
  ],
  [
    "two declarations, of which one is pending",
    { code: "b y", outline: { moves: [declared("one", "a", "b"), declared("two", "x", "y")] }, state: "b x" },
    ["applied", "pending"],
    ["one"],
  ],
  [
    "a declaration from which another's pending move may follow",
    {
      code: "b y",
      outline: { moves: [declared("one", "a", "b"), declared("two", "x", "y", Basis.possible)] },
      state: "b x",
    },
    ["applied", "pending"],
    [],
  ],
  [
    "a declaration with a typo",
    { code: "b", outline: { moves: [declared("typo", "aa", "b")] }, state: "a" },
    ["not applicable"],
    [],
    ["a"],
  ],
])("%s", (_, given, statuses, spent, lost = []) => {
  expect(judge(given)).toEqual({ statuses, spent, lost });
});

test.each([
  ["s3", { bucket: "acme", key: "prod", secret_key: "hunter2" }, "bucket=acme key=prod"],
  ["pg", { conn_str: "postgres://app:hunter2@db", schema_name: "prod" }, "schema_name=prod"],
  ["http", { address: "https://app:hunter2@example.com" }, ""],
])("the location of a state in %s holds no credentials", (type, config, expected) => {
  expect(describeLocation({ type, config })).toBe(expected);
});

describe("the list of states", () => {
  const read = (text: string) => {
    const directory = scratchDirectory();
    writeFile(`${directory}/cdktf-migrate.states.json`, text);
    return readStatesFile(directory);
  };
  const fileOf = (states: unknown, version = 1) =>
    JSON.stringify({ format: "cdktf-migrate states", version, states }, null, 1);
  const prod = { stack: "main", name: "prod" };

  test("reads the same as Windows saves it", () => {
    const text = fileOf([{ ...prod, backendConfig: ["key=prod"], env: { STAGE: "prod" } }]);
    expect(read(`\uFEFF${text.replaceAll("\n", "\r\n")}`)).toMatchObject([
      { ...prod, backendConfig: ["key=prod"], env: { STAGE: "prod" } },
    ]);
  });

  test.each([
    [fileOf([{ ...prod, backend_config: [] }]), /json:8\n.*no member "backend_config"/],
    [fileOf([{ ...prod, backendConfig: "key=prod" }]), /backendConfig is not a list/],
    [fileOf([{ ...prod, backendConfig: ["prod.tfbackend"] }]), /no file prod.tfbackend/],
    [fileOf([{ ...prod, env: { N: 1 } }]), /env.N is not a string/],
    [fileOf([{ stack: "main", name: "" }]), /json:7\n.*has no "name"/],
    [fileOf([{ ...prod, deleted: "false" }]), /deleted is not true or false/],
    [fileOf([prod, prod]), /two states named "prod"/],
    [fileOf([prod], 2), /file-too-new/],
    ["{}", /does not say "format"/],
  ])("refuses what could select another state (%#)", (text, message) => {
    expect(() => read(text)).toThrow(message);
  });
});
