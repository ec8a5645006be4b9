import {
  Fn,
  TerraformDataSource,
  TerraformIterator,
  TerraformLocal,
  type TerraformStack,
  TerraformVariable,
} from "cdktf";
import { Construct } from "constructs";
import * as fc from "fast-check";
import { isTelling, WITHHELD } from "../../lib/matching/digest";
import { matchObjects } from "../../lib/matching/match";
import { data, localModule, resource } from "../support/resources";
import { inputOf, subjectsOf } from "./compare";
import { type Build, synth } from "./synth";

type Attributes = Record<string, unknown>;
type Plant = (stack: TerraformStack, secret: string) => unknown;

const matchBuilds = (before: Build, after: Build) => matchObjects(inputOf(synth(before), synth(after)));
const listMoves = (before: Build, after: Build) =>
  matchBuilds(before, after)
    .pairs.map(({ from, to }) => `${from.path} > ${to.path}`)
    .sort();
const buildResource =
  (id: string, type: string, attributes: Attributes): Build =>
  (stack) =>
    resource(stack, id, type, attributes);
const getStage = (stack: TerraformStack) => new TerraformVariable(stack, "stage", {}).stringValue;

describe("a fingerprint does not depend on", () => {
  const plants: Record<string, Plant> = {
    "a variable's value": (stack, value) => resource(stack, "a", "gitlab_project_variable", { key: "DOOR", value }),
    "an object's content": (stack, content) => resource(stack, "a", "aws_s3_object", { key: "a.txt", content }),
    "an input": (stack, input) => resource(stack, "a", "terraform_data", { input }),
    "an environment": (stack, A) => resource(stack, "a", "aws_lambda_function", { environment: { variables: { A } } }),
    "a tag beside the name": (stack, door) => resource(stack, "a", "aws_instance", { tags: { Name: "web", door } }),
    "an annotation": (stack, door) =>
      resource(stack, "a", "kubernetes_service", { metadata: { name: "web", annotations: { door } } }),
    "text of an unknown role": (stack, frobnicator) => resource(stack, "a", "acme_thing", { frobnicator }),
    "a number of an unknown role": (stack, secret) => resource(stack, "a", "acme_thing", { door: Number(secret) }),
    "the key of a map": (stack, secret) => resource(stack, "a", "acme_thing", { doors: { [secret]: true } }),
    "a key that names no entry": (stack, key) => resource(stack, "a", "acme_integration", { key }),
    "a secret id that is a credential": (stack, secret_id) =>
      resource(stack, "a", "vault_approle_auth_backend_login", { secret_id }),
    "a block under an identifier's name": (stack, input) =>
      resource(stack, "a", "acme_rule", { target: [{ id: "x", input }] }),
    "a document under an identifier's name": (stack, door) =>
      resource(stack, "a", "acme_rule", { target: JSON.stringify({ door }) }),
    "an encoded object under an identifier's name": (stack, door) =>
      resource(stack, "a", "acme_rule", { target: Fn.jsonencode({ door }) }),
    "the path of a webhook": (stack, secret) =>
      resource(stack, "a", "acme_hook", { address: `https://example.com/${secret}` }),
    "a module's input": (stack, door) =>
      localModule(stack, "a", "/modules/service", { variables: { label: "x", door } }),
    "the user in a module's source": (stack, secret) =>
      localModule(stack, "a", `git::https://${secret}@example.com/a.git`),
    "the query of a module's source": (stack, secret) =>
      localModule(stack, "a", `git::ssh://git@example.com/a?ref=v1&sshkey=${secret}`),
    "a local": (stack, secret) =>
      resource(stack, "a", "acme_thing", { body: new TerraformLocal(stack, "l", secret).asString }),
    "a value beside the name that is looked up": (stack, value) => {
      const stages = new TerraformLocal(stack, "stages", { dev: { name: "a", value } });
      const name = `\${local.${stages.friendlyUniqueId}[${getStage(stack)}].name}`;
      resource(stack, "a", "acme_thing", { name });
      data(stack, "b", name);
    },
    "the values of a loop with known keys": (stack, A) => {
      const forEach = TerraformIterator.fromMap({ A });
      resource(stack, "a", "gitlab_project_variable", { key: forEach.key, value: forEach.value }, { forEach });
    },
    ...Object.fromEntries(
      [
        '${merge(var.more, { "A" = "%" })}',
        '${zipmap(var.names, ["%"])}',
        '${{ for name in var.names : name => "%" }}',
        '${merge(var.more, jsondecode("{\\"A\\":%}"))}',
      ].map((expression): [string, Plant] => [
        `the values of a loop over ${expression}`,
        (stack, secret) => {
          const loop = resource(stack, "a", "terraform_data", {
            triggers_replace: "${each.key}",
            input: "${each.value}",
          });
          loop.addOverride("for_each", expression.replace("%", secret));
        },
      ]),
    ),
    "the payload of a data source": (stack, door) => {
      const source = new TerraformDataSource(stack, "source", { terraformResourceType: "external" });
      source.addOverride("query", { door });
      resource(stack, "a", "acme_thing", { name: source.getStringAttribute("id") });
      data(stack, "b", source.getStringAttribute("id"));
    },
    "a provider's argument": (stack, door) => {
      stack.addOverride("provider.acme", [{ alias: "other", region: "eu", door }]);
      data(stack, "a").addOverride("provider", "acme.other");
    },
  };

  it.each(Object.entries(plants))("%s", (_name, plant) => {
    const subjects = synth((stack) => plant(stack, "482913"));
    expect(subjects).toEqual(synth((stack) => plant(stack, "705264")));
    expect(subjects.flatMap(({ fingerprint }) => Object.values(fingerprint))).toContain(WITHHELD);
  });

  it("a payload at any depth of any attribute but a trigger", async () => {
    const names = fc.constantFrom("name", "id", "target", "size", "key", "user", "action", "spec", "frobnicator");
    const property = fc.property(
      fc.constantFrom("acme_thing", "aws_s3_object", "kubernetes_pod", "terraform_data"),
      fc.array(fc.tuple(names, fc.constantFrom("block", "list", "local", "text")), { maxLength: 4 }),
      fc.constantFrom("value", "content", "input", "body", "door"),
      (type, steps, leaf) => {
        const [first, second] = ["482913", "705264"].map((secret) => {
          const locals: Attributes = {};
          const body = steps.reduce<Attributes>(
            (inner, [name, form], index) => {
              locals[`l${index}`] = inner;
              const forms = { block: inner, list: [inner], local: `\${local.l${index}}`, text: JSON.stringify(inner) };
              return { [name]: forms[form] };
            },
            { [leaf]: secret },
          );
          return subjectsOf({ locals, resource: { [type]: { a: body } } });
        });
        expect(first).toEqual(second);
      },
    );
    await fc.assert(property, { seed: 1, numRuns: 1000 });
  });
});

describe("an object with a name and a payload", () => {
  const types: [type: string, getAttributes: (name: string) => Attributes][] = [
    ["aws_secretsmanager_secret", (name) => ({ name, description: "x", recovery_window_in_days: 7 })],
    ["aws_ssm_parameter", (name) => ({ name: `/app/${name}`, type: "SecureString", value: "x" })],
    ["aws_kms_alias", (name) => ({ name: `alias/${name}`, target_key_id: "1234abcd" })],
    ["aws_s3_object", (key) => ({ bucket: "site", key, content: "x", content_type: "text/plain" })],
    [
      "aws_lambda_function",
      (function_name) => ({ function_name, environment: { variables: { A: "x" } }, layers: ["x"] }),
    ],
    ["google_secret_manager_secret", (secret_id) => ({ secret_id, replication: { auto: {} } })],
    ["github_actions_secret", (secret_name) => ({ repository: "app", secret_name, plaintext_value: "x" })],
    ["tfe_variable", (key) => ({ key, value: "x", sensitive: true, category: "env", workspace_id: "ws-1" })],
    ["vault_generic_secret", (path) => ({ path, data_json: "{}" })],
    ["kubernetes_secret", (name) => ({ metadata: { name, labels: { app: "x" } }, data: { A: "x" } })],
    ["kubernetes_manifest", (name) => ({ manifest: { kind: "Job", metadata: { name }, spec: { a: "x" } } })],
    ["terraform_data", (triggers_replace) => ({ triggers_replace, input: "x" })],
    ["random_pet", (prefix) => ({ prefix, keepers: { a: "x" } })],
  ];

  describe.each(types)("%s", (type, getAttributes) => {
    const build =
      (names: Record<string, string>): Build =>
      (stack) =>
        Object.entries(names).map(([id, name]) => resource(stack, id, type, getAttributes(name)));
    const before = build({ a: "db-password", b: "api-token", c: "signing-key" });

    it("is matched by its name", () => {
      expect(listMoves(before, build({ z: "db-password", y: "api-token", x: "signing-key" }))).toEqual([
        "a > z",
        "b > y",
        "c > x",
      ]);
    });

    it("is not matched with another name", () => {
      expect(listMoves(build({ a: "db-password" }), build({ z: "api-token" }))).toEqual([]);
    });

    it("is seen to swap", () => {
      const { displacements } = matchBuilds(before, build({ a: "api-token", b: "db-password", c: "signing-key" }));
      expect(displacements).toMatchObject([{ kind: "swap" }]);
    });
  });

  it("is seen to swap despite an attribute of unknown role", () => {
    const build =
      (...names: string[]): Build =>
      (stack) =>
        names.map((name, index) => resource(stack, `db${index}`, "acme_db", { name, frobnicator: "x" }));
    expect(matchBuilds(build("a", "b"), build("b", "a")).displacements).toMatchObject([{ kind: "swap" }]);
  });

  it("follows its module call, whose inputs have no digest", () => {
    const build =
      (id: string, label: string): Build =>
      (stack) =>
        localModule(stack, id, "/modules/service", { variables: { label, frobnicator: "x" } });
    expect(new Set(listMoves(build("a", "one"), build("b", "one")))).toEqual(new Set(["a > b"]));
    expect(listMoves(build("a", "one"), build("b", "two"))).toEqual([]);
  });
});

describe("an object that only a value without a digest tells from another", () => {
  it.each<[string, Attributes, Attributes, Attributes]>([
    ["terraform_data", {}, { input: "audit" }, { input: "cache" }],
    ["acme_db", { size: 5, tier: "hot" }, { body: "a" }, { body: "b" }],
    ["acme_db", { name: "app" }, { frobnicator: "a" }, { frobnicator: "b" }],
    [
      "github_repository_webhook",
      { repository: "app" },
      { configuration: { url: "a" } },
      { configuration: { url: "b" } },
    ],
    ["kubernetes_service", {}, { metadata: { name: "web" } }, { metadata: { name: "web", namespace: "b" } }],
  ])("is a question: %s with %j", (type, shared, before, after) => {
    const original = buildResource("a", type, { ...shared, ...before });
    const { pairs, leftovers } = matchBuilds(original, buildResource("b", type, { ...shared, ...after }));
    expect(pairs).toEqual([]);
    expect(leftovers).toMatchObject([{ candidates: [{ path: "b" }] }]);
  });

  it("is still matched by its path, and by its references", () => {
    const build = (scope: Construct) => resource(scope, "a", "terraform_data", { input: "x" });
    expect(listMoves(build, (stack) => build(new Construct(stack, "w")))).toEqual(["a > w/a"]);
    const buildChains =
      (ids: string): Build =>
      (stack) =>
        [0, 2].map((index) => {
          const head = data(stack, ids[index]!, `head ${index}`);
          return resource(stack, ids[index + 1]!, "terraform_data", { input: ["x", head.getStringAttribute("id")] });
        });
    expect(listMoves(buildChains("abcd"), buildChains("zyxw"))).toEqual(["a > z", "b > y", "c > x", "d > w"]);
  });
});

it("digests a name that a data source finds by its tags, a role that a provider assumes, and a module's version", () => {
  const [call, subnet] = synth((stack) => {
    stack.addOverride("provider.aws", [
      { alias: "prod", profile: "prod", assume_role: [{ role_arn: "arn:aws:iam::1:role/a" }] },
    ]);
    const vpc = new TerraformDataSource(stack, "vpc", { terraformResourceType: "aws_vpc" });
    vpc.addOverride("tags", { team: "shop" });
    resource(stack, "subnet", "aws_subnet", { vpc_id: vpc.getStringAttribute("id") }).addOverride(
      "provider",
      "aws.prod",
    );
    localModule(stack, "call", "git::ssh://git@example.com/a.git?ref=v1");
  }).sort((left, right) => left.path!.localeCompare(right.path!));
  expect([call!.fingerprint.source!, subnet!.fingerprint.vpc_id!].map(isTelling)).toEqual([true, true]);
  expect(subnet!.fingerprint.provider).toMatch(/^_[\w-]{7}$/);
});
