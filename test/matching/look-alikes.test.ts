import { TerraformIterator, type TerraformResource, type TerraformStack, TerraformVariable } from "cdktf";
import { Construct } from "constructs";
import { matchObjects } from "../../lib/matching/match";
import { data, localModule, resource } from "../support/resources";
import { inputOf } from "./compare";
import { type Build, synth } from "./synth";

type Attributes = Record<string, unknown>;

const environment = { variables: { STAGE: "production", DB_PASSWORD: "hunter2" }, directories: [] };
const idOf = (target: TerraformResource) => target.getStringAttribute("id");
const match = (before: Build, after: Build) =>
  matchObjects(inputOf(synth(before, environment), synth(after, environment)));
const moves = (before: Build, after: Build) =>
  match(before, after)
    .pairs.map(({ from, to }) => `${from.path} > ${to.path}`)
    .sort();
const one =
  (id: string, type: string, attributes: Attributes): Build =>
  (stack) =>
    resource(stack, id, type, attributes);

describe("one object deleted and another added", () => {
  // What the two share, then what each has alone.
  const pairs: [type: string, shared: Attributes, before: Attributes, after: Attributes][] = [
    [
      "terraform_data",
      { input: "EU" },
      { triggers_replace: "production-audit" },
      { triggers_replace: "production-cache" },
    ],
    ["terraform_data", { input: "EU" }, { triggers_replace: { token: "a" } }, { triggers_replace: { token: "b" } }],
    ["google_storage_bucket", { location: "EU" }, { name: "production-audit" }, { name: "production-cache" }],
    ["google_storage_bucket", { location: "EU" }, { name: "hunter2-audit" }, { name: "hunter2-cache" }],
    ["tfe_variable", { category: "env", workspace_id: "ws-1" }, { key: "DB_PASSWORD" }, { key: "SLACK_TOKEN" }],
    ["aws_s3_object", { bucket: "site", content: "x" }, { key: "robots.txt" }, { key: "index.html" }],
    ["google_storage_bucket_iam_member", { bucket: "site", role: "viewer" }, { member: "alice" }, { member: "bob" }],
    ["google_sql_database", { name: "app" }, { instance: "orders" }, { instance: "payments" }],
    ["google_sql_database", { name: "app" }, { instance: "production-orders" }, { instance: "production-payments" }],
    ["google_sql_user", { name: "app", instance: "db" }, { host: "10.0.0.1" }, { host: "%" }],
    ["google_container_node_pool", { name: "default", node_count: 3 }, { cluster: "a" }, { cluster: "b" }],
    ["google_pubsub_topic", { name: "jobs" }, {}, { project: "other" }],
    ["aws_route53_record", { name: "www", zone_id: "Z1", ttl: 60 }, { type: "A" }, { type: "AAAA" }],
    ["aws_iam_role_policy", { name: "read", policy: "{}" }, { role: "api" }, { role: "worker" }],
    ["aws_iam_role_policy_attachment", { role: "api" }, { policy_arn: "arn:a" }, { policy_arn: "arn:b" }],
    ["aws_lambda_permission", { function_name: "api", action: "invoke" }, { principal: "s3" }, { principal: "sns" }],
    ["aws_security_group", { name: "web" }, { vpc_id: "vpc-1" }, { vpc_id: "vpc-2" }],
    [
      "aws_security_group_rule",
      { type: "ingress", from_port: 22 },
      { cidr_blocks: ["10.0.0.0/8"] },
      { source_security_group_id: "sg-1" },
    ],
    ["aws_ecs_service", { name: "api", desired_count: 2 }, { cluster: "blue" }, { cluster: "green" }],
    ["azurerm_subnet", { name: "default" }, { virtual_network_name: "hub" }, { virtual_network_name: "spoke" }],
    ["azurerm_storage_container", { name: "logs" }, { storage_account_name: "a" }, { storage_account_name: "b" }],
    ["azurerm_mssql_database", { name: "app", sku_name: "S0" }, { server_id: "a" }, { server_id: "b" }],
    ["github_actions_environment_variable", { variable_name: "URL" }, { environment: "qa" }, { environment: "live" }],
  ];

  it.each(pairs)("%s with %j: %j is not %j", (type, shared, before, after) => {
    expect(moves(one("a", type, { ...shared, ...before }), one("b", type, { ...shared, ...after }))).toEqual([]);
    const reading =
      (id: string, own: Attributes): Build =>
      (stack) =>
        resource(stack, id, type, { ...shared, ...own, parent: idOf(data(stack, "parent")) });
    expect(moves(reading("a", before), reading("b", after))).toEqual([]);
    const wrapped: Build = (stack) => resource(new Construct(stack, "w"), "a", type, { ...shared, ...before });
    expect(moves(one("a", type, { ...shared, ...before }), wrapped)).toEqual(["a > w/a"]);
  });

  it.each<[string, Attributes, Attributes]>([
    ["aws_s3_bucket", { bucket: "production-site", tags: { team: "a" } }, { tags: { team: "b" } }],
    [
      "aws_rds_cluster",
      { cluster_identifier: "db", master_password: "x", engine_version: "15" },
      { engine_version: "16" },
    ],
    [
      "aws_db_instance",
      { identifier: "db", multi_az: false, instance_class: "s" },
      { multi_az: true, instance_class: "l" },
    ],
    ["aws_lambda_function", { function_name: "api", environment: { variables: { TOKEN: "x" } } }, { memory_size: 512 }],
    ["google_artifact_registry_repository", { repository_id: "apps", description: "a" }, { description: "b" }],
  ])("is not what a renamed and edited %s is", (type, attributes, edit) => {
    expect(moves(one("a", type, attributes), one("b", type, { ...attributes, ...edit }))).toEqual(["a > b"]);
  });

  it.each<[string, (name: string) => [string, Attributes][]]>([
    [
      "identifiers",
      (name) => [
        ["aws_rds_cluster", { cluster_identifier: name, engine: "postgres" }],
        ["google_artifact_registry_repository", { repository_id: name, format: "DOCKER" }],
        ["google_secret_manager_secret", { secret_id: name }],
      ],
    ],
    [
      "withheld names",
      (name) => ["aws_secretsmanager_secret", "aws_ssm_parameter", "aws_key_pair"].map((type) => [type, { name }]),
    ],
    ["Name tags", (Name) => ["aws_instance", "aws_eip", "aws_ebs_volume"].map((type) => [type, { tags: { Name } }])],
  ])("in two uses of a class that differ in %s", (_name, contents) => {
    const service =
      (name: string): Build =>
      (stack) => {
        const scope = new Construct(stack, name);
        for (const [type, attributes] of contents(name)) resource(scope, type, type, attributes);
      };
    expect(moves(service("billing"), service("search"))).toEqual([]);
  });

  it("as calls of different modules", () => {
    const call =
      (id: string, source: string): Build =>
      (stack) =>
        localModule(stack, id, `terraform-aws-modules/${source}/aws`, { variables: { name: "shop" } });
    expect(moves(call("a", "vpc"), call("b", "eks"))).toEqual([]);
    expect(moves(call("a", "vpc"), call("b", "vpc"))).toEqual(["a > b"]);
  });

  it("named by different variables", () => {
    const queue =
      (id: string, variable: string): Build =>
      (stack) =>
        resource(stack, id, "aws_sqs_queue", {
          name: new TerraformVariable(stack, variable, {}).value,
          delay_seconds: 5,
        });
    expect(moves(queue("a", "orders"), queue("b", "billing"))).toEqual([]);
    expect(moves(queue("a", "orders"), queue("b", "orders"))).toEqual(["a > b"]);
  });

  it("under providers that lead to different places", () => {
    const configure = (stack: TerraformStack) =>
      stack.addOverride("provider.aws", [
        { region: "eu-west-1" },
        { alias: "eu", region: "eu-west-1", max_retries: 3 },
        { alias: "us", region: "us-east-1" },
        { alias: "east", region: "us-east-1" },
        { alias: "ours", secret_key: "a" },
        { alias: "theirs", secret_key: "b" },
      ]);
    const queue =
      (id: string, provider?: string): Build =>
      (stack) => [
        configure(stack),
        resource(stack, id, "aws_sqs_queue", { name: "jobs" }).addOverride("provider", provider),
      ];
    const call =
      (id: string, aws?: string): Build =>
      (stack) => [
        configure(stack),
        localModule(stack, id, "/modules/service", { variables: { label: "x" } }).addOverride(
          "providers",
          aws && { aws },
        ),
      ];
    for (const build of [queue, call]) {
      const isMove = (before?: string, after?: string) => moves(build("a", before), build("b", after)).length > 0;
      expect([isMove("aws.eu", "aws.us"), isMove(undefined, "aws.us"), isMove("aws.ours", "aws.theirs")]).toEqual([
        false,
        false,
        false,
      ]);
      expect([isMove("aws.us", "aws.east"), isMove(undefined, "aws.eu"), isMove("aws.ours", "aws.ours")]).toEqual([
        true,
        true,
        true,
      ]);
    }
  });
});

describe("fingerprints that are out of date", () => {
  const values =
    (byId: Attributes): Build =>
    (stack) =>
      Object.entries(byId).map(([id, value]) => data(stack, id, value));
  const old = values({ blue: "v1", green: "v2" });

  it.each([
    { "app-blue": "v2", "app-green": "v3" },
    { blueApp: "v2", greenApp: "v1" },
    { "app-blue": "v2", other: "v3" },
  ])("do not cross objects that became %j", (after) => {
    const { pairs, leftovers } = match(old, values(after));
    expect(pairs).toEqual([]);
    const blue = leftovers.find(({ from }) => from.path === "blue")!;
    expect(blue.candidates[0]!.path).toBe(Object.keys(after)[0]);
  });

  it("do not cross objects whose ids differ only in a combination of words", () => {
    const ids = ["cart-blue", "cart-green", "pay-blue", "pay-green"];
    const build = (prefix: string, first: number) =>
      values(Object.fromEntries(ids.map((id, index) => [prefix + id, `v${first + index}`])));
    expect(moves(build("", 1), build("app-", 2))).toEqual([]);
    expect(moves(build("", 1), build("app-", 1))).toEqual(ids.map((id) => `${id} > app-${id}`));
  });

  it("do not cross the keys of a renamed loop", () => {
    const loop =
      (id: string, map: Attributes): Build =>
      (stack) => {
        const forEach = TerraformIterator.fromMap(map as Record<string, string>);
        data(stack, id, forEach.value, { forEach });
      };
    const { pairs } = match(loop("a", { blue: "v1", green: "v2" }), loop("b", { blue: "v2", green: "v3" }));
    expect(pairs.filter(({ from, to }) => from.address.key !== to.address.key)).toEqual([]);
  });
});

describe("services whose parts look alike", () => {
  const SERVICES = ["cart", "search", "billing", "mail", "auth", "admin", "stock"];
  const services =
    (place: (stack: TerraformStack, service: string, part: string) => [Construct, string], isWired = true): Build =>
    (stack) => {
      for (const service of SERVICES) {
        const host = resource(...place(stack, service, "host"), "random_pet", { prefix: service });
        const password = resource(...place(stack, service, "password"), "random_password", {
          length: 20,
          special: false,
        });
        data(...place(stack, service, "release"), isWired ? [idOf(host), password.getStringAttribute("result")] : "v");
      }
    };
  const flat = (stack: TerraformStack, service: string, part: string): [Construct, string] => [
    stack,
    `${service}-${part}`,
  ];
  const nested = (stack: TerraformStack, service: string, part: string): [Construct, string] => [
    stack.node.tryFindChild(service) ?? new Construct(stack, service),
    part,
  ];
  const expected = (path: (service: string, part: string) => string) =>
    SERVICES.flatMap((service) =>
      ["host", "password", "release"].map((part) => `${service}-${part} > ${path(service, part)}`),
    ).sort();

  it.each([true, false])("are found by the words of their ids (with references: %s)", (isWired) => {
    expect(moves(services(flat, isWired), services(nested, isWired))).toEqual(
      expected((service, part) => `${service}/${part}`),
    );
  });

  it("are found by their references alone", () => {
    const id = (service: string, part: string) => `${part[0]}${SERVICES.length - SERVICES.indexOf(service)}`;
    expect(
      moves(
        services(flat),
        services((stack, ...names) => [stack, id(...names)]),
      ),
    ).toEqual(expected(id));
  });

  it("are offered their namesake first where nothing proves it", () => {
    const renamed = services((stack, service, part) => [stack, `${part}-of-${service}`], false);
    const { leftovers } = match(services(flat, false), renamed);
    expect(leftovers).toHaveLength(2 * SERVICES.length);
    for (const { from, candidates } of leftovers)
      expect(candidates[0]!.path).toBe(from.path!.split("-").reverse().join("-of-"));
  });
});
