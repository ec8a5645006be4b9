import * as path from "node:path";
import * as cdktf from "cdktf";
import { Construct } from "constructs";
import { digestValue, WITHHELD } from "../../lib/matching/fingerprint";
import { data, localModule, pet, provider, resource } from "../support/resources";
import { scratchDirectory, writeFile } from "../support/scratch";
import { subjectsOf } from "./compare";
import { type Build, synth } from "./synth";

const { Fn, TerraformCount, TerraformIterator, TerraformLocal, TerraformVariable } = cdktf;
const digestOf = (value: unknown) => digestValue("terraform_data", "triggers_replace", value);
const digests = (build: Build) => synth(build).map(({ fingerprint }) => fingerprint.triggers_replace);

describe("digests", () => {
  it("are short, salted and independent of key order", () => {
    expect(digestOf({ a: 1, b: "x" })).toMatch(/^[\w-]{8}$/);
    expect(digestOf({ a: 1, b: "x" })).toBe(digestOf({ b: "x", a: 1 }));
    expect(
      new Set([digestValue("a_b", "name", "x"), digestValue("a_b", "zone", "x"), digestValue("a_e", "name", "x")]).size,
    ).toBe(3);
    expect([null, undefined, "", [], {}].map(digestOf)).toEqual(Array(5).fill(undefined));
  });

  it("leave out meta-arguments", () => {
    const [, subject] = synth((stack) =>
      data(stack, "a", "x", {
        provider: provider(stack, "random", "east"),
        dependsOn: [data(stack, "first")],
        lifecycle: { preventDestroy: true },
      }),
    );
    expect(subject).toMatchObject({ path: "a", references: [] });
    expect(subject!.fingerprint).toEqual({ triggers_replace: digestOf("x") });
  });

  it("survive the renaming of every kind of neighbour, and the references follow", () => {
    const file = path.join(scratchDirectory(), "script.sh");
    writeFile(file, "true");
    const reader = (id: string) =>
      synth((stack) => {
        const scope = new Construct(stack, id);
        const [direct, viaLocal, viaData] = ["direct", "local", "data"].map((id) =>
          pet(scope, id).getStringAttribute("id"),
        );
        const source = new cdktf.TerraformDataSource(scope, "source", { terraformResourceType: "null_data_source" });
        source.addOverride("inputs", { id: viaData });
        resource(stack, "reader", "acme_thing", {
          a_id: `${direct}-suffix`,
          b_id: Fn.upper(new TerraformLocal(scope, "name", viaLocal).asString),
          c_id: source.getStringAttribute("outputs"),
          d_id: new TerraformVariable(scope, "region", { default: "eu" }).stringValue,
          e_id: new cdktf.TerraformAsset(scope, "script", { path: file }).path,
          f_id: localModule(scope, "call", "acme/thing/aws").getString("out"),
        });
      }).find(({ path }) => path === "reader")!;
    const [blue, green] = [reader("blue"), reader("green")];
    expect(Object.keys(blue.fingerprint)).toEqual(["a_id", "b_id", "c_id", "d_id", "e_id", "f_id"]);
    expect(Object.values(blue.fingerprint)).not.toContain(WITHHELD);
    expect(green.fingerprint).toEqual(blue.fingerprint);
    expect(green.references.map((reference) => reference.slice(0, -9))).toEqual([
      "module.green_call",
      "random_pet.green_data",
      "random_pet.green_direct",
      "random_pet.green_local",
    ]);
  });

  it("are the same in another directory, for another user", () => {
    const on = (home: string) =>
      synth((stack) => data(stack, "a", [`${home}/app/x`, Fn.file(`${home}/app/y`), "runner-one"]), {
        variables: { HOME: home, USER: path.basename(home), PROJECT_ROOT: `${home}/app`, DEBUG: "x" },
        directories: [`${home}/app`],
      })[0]!.fingerprint;
    expect(on("/home/runner")).toEqual(on("/Users/someone"));
    expect(on("/home/runner")).toHaveProperty("triggers_replace");
  });

  it("are the same whether or not a shell or a CI service names the project, region and repository", () => {
    const build: Build = (stack) => data(stack, "a", "acme-prod-logs in eu-west-1 for acme/shop");
    const variables = { GOOGLE_PROJECT: "acme-prod", AWS_REGION: "eu-west-1", GITHUB_REPOSITORY: "acme/shop" };
    expect(synth(build, { variables, directories: [] })).toEqual(synth(build));
  });

  it("end on locals that form a cycle, a long chain or double at every step", () => {
    const locals: Record<string, unknown> = { loop: "${local.loop}", l0: "x", d0: "x" };
    for (let index = 1; index <= 5000; index++) locals[`l${index}`] = `\${local.l${index - 1}}`;
    for (let index = 1; index <= 60; index++) locals[`d${index}`] = `\${local.d${index - 1}}\${local.d${index - 1}}`;
    const body = {
      loop_id: "${local.loop}",
      long_id: "${local.l5000}",
      doubled_id: "${local.d60}",
      broken_id: "${oops",
    };
    const [subject] = subjectsOf({ locals, resource: { acme_thing: { a: body } } });
    const digest = expect.stringMatching(/^[\w-]{8}$/);
    expect(subject!.fingerprint).toEqual({ broken_id: digest, doubled_id: digest, loop_id: digest, long_id: WITHHELD });
  });
});

describe("an instance has its own values", () => {
  const xy = [digestOf("x"), digestOf("y")];

  it("under for_each", () => {
    const looped = (forEach: cdktf.TerraformIterator, read: (each: any) => unknown) =>
      digests((stack) => data(stack, "all", read(forEach), { forEach }));
    expect(looped(TerraformIterator.fromList(["x", "y"]), (each) => each.key)).toEqual(xy);
    expect(looped(TerraformIterator.fromMap({ a: "x", b: "y" }), (each) => each.value)).toEqual(xy);
    const objects = TerraformIterator.fromMap({ a: { v: "x" }, b: { v: "y" } });
    expect(looped(objects, (each) => each.getString("v"))).toEqual(xy);
    const wrapped = (map: Record<string, string>) =>
      looped(TerraformIterator.fromMap(map), (each) => Fn.upper(each.value));
    expect(wrapped({ a: "x", b: "y" })).toEqual(wrapped({ c: "y", d: "x" }).reverse());
    expect(new Set(wrapped({ a: "x", b: "y" })).size).toBe(2);
  });

  it("under count", () => {
    const count = TerraformCount.of(2);
    expect(digests((stack) => data(stack, "all", Fn.element(["x", "y"], count.index), { count }))).toEqual(xy);
    expect(digests((stack) => data(stack, "all", '${["x", "y"][count.index]}', { count }))).toEqual(xy);
    const viaLocal: Build = (stack) =>
      data(stack, "all", Fn.element(new TerraformLocal(stack, "list", ["x", "y"]).asList, count.index), { count });
    expect(digests(viaLocal)).toEqual(xy);
  });

  it("inside a module, with the call's inputs and references", () => {
    const subjects = synth((stack) => {
      localModule(stack, "a", "/modules/service", { variables: { label: "x" } });
      localModule(stack, "b", "/modules/service", { variables: { label: pet(stack, "pet").getStringAttribute("id") } });
    });
    const at = (text: string) => subjects.find(({ address }) => address.text === text)!;
    expect(Object.keys(at("module.a").fingerprint)).toEqual(["label", "source"]);
    expect(at("module.a.terraform_data.labelled").fingerprint.triggers_replace).toBe(digestOf("x"));
    expect(at("module.b.terraform_data.labelled").references).toEqual(["random_pet.pet"]);
    expect(at("module.a.terraform_data.guarded").references).toEqual(["module.a.terraform_data.constant"]);
  });
});

describe("a secret leaves no trace", () => {
  const plants: Record<string, (stack: cdktf.TerraformStack, secret: string) => unknown> = {
    "attribute name": (stack, password) => resource(stack, "a", "acme_db", { password }),
    "nested name": (stack, apiKey) => data(stack, "a", [{ settings: { apiKey } }]),
    "name and value": (stack, value) => data(stack, "a", [{ name: "DB_PASSWORD", value }]),
    type: (stack, value) => resource(stack, "a", "acme_secret_version", { value }),
    "marked object": (stack, value) => resource(stack, "a", "tfe_variable", { value, sensitive: true }),
    "sensitive()": (stack, secret) => data(stack, "a", Fn.upper(Fn.sensitive(secret))),
    "encoded object": (stack, pass) => data(stack, "a", Fn.jsonencode({ pass })),
    "JSON text": (stack, token) => data(stack, "a", JSON.stringify({ token })),
    ...Object.fromEntries(
      [
        "Server=db;Uid=sa;Pwd=%",
        "DB_PASS=%",
        "export dbPass='%'",
        "mysql --password %",
        "mysql -uroot -p%",
        "curl -u admin:% https://example.com",
        "openssl enc -k pass:%",
        "CREATE USER app IDENTIFIED BY '%'",
        "auth:\n  pass: %",
        "- name: API_KEY\n  value: %",
        '{"pwd":"%"}',
        '[{"name":"DB_PASSWORD","value":"%"}]',
        '[{"value":"%","name":"DB_PASS"}]',
        '<add key="password" value="%"/>',
        "pwd=%${terraform.workspace}",
      ].map((text) => [
        text,
        (stack: cdktf.TerraformStack, secret: string) => data(stack, "a", text.replace("%", secret)),
      ]),
    ),
    "an option in a list": (stack, secret) => data(stack, "a", ["serve", "--db-pass", secret]),
    "a pair with other labels": (stack, ParameterValue) =>
      data(stack, "a", { ParameterKey: "DbPassword", ParameterValue }),
    "a call under a secret name": (stack, secret) => resource(stack, "a", "acme_db", { password: Fn.upper(secret) }),
    "a provider's argument": (stack, token) => {
      stack.addOverride("provider.acme", [{ alias: "other", token }]);
      data(stack, "a").addOverride("provider", "acme.other");
    },
    URL: (stack, secret) => data(stack, "a", `postgres://admin:${secret}@db`),
    "sensitive variable": (stack, secret) =>
      data(stack, "a", new TerraformVariable(stack, "v", { default: secret, sensitive: true }).stringValue),
    "named local": (stack, secret) => data(stack, "a", new TerraformLocal(stack, "db_password", secret).asString),
    "loop value": (stack, password) => {
      const forEach = TerraformIterator.fromMap({ one: { password } });
      data(stack, "a", forEach.getString("password"), { forEach });
    },
    "module input": (stack, hidden) => localModule(stack, "a", "/modules/service", { variables: { hidden } }),
  };

  it.each(Object.entries(plants))("by %s", (_name, plant) => {
    expect(synth((stack) => plant(stack, "hunter2"))).toEqual(synth((stack) => plant(stack, "swordfish")));
  });

  it.each<[string, (value: string) => unknown]>([
    ["text", (value) => `prefix-${value}`],
    ["a call", (value) => Fn.upper(value)],
    ["a map's key", (value) => ({ [value]: 1 })],
    ["text that looks like a reference", (value) => Fn.join("", [value, "local.x"])],
  ])("from the environment, in %s", (_name, use) => {
    for (const name of ["ANYTHING", "DB_PASSWORD", "GITHUB_APP_HOOK", "CI_DEPLOY_URL", "NODE_SIGNER", "TF_VAR_name"]) {
      const [one, other] = ["hunter.two", "sword.fish"].map((value) =>
        synth((stack) => resource(stack, "a", "terraform_data", { triggers_replace: use(value) }), {
          variables: { [name]: value },
          directories: [],
        }),
      );
      expect(one).toEqual(other);
      expect(one![0]!.fingerprint.triggers_replace === WITHHELD).toBe(name === "DB_PASSWORD");
    }
  });

  it.each([
    (secret: string) => ({ input: `password=${secret}` }),
    (secret: string) => ({ input: { password: secret } }),
    (secret: string) => ({ name: "password", value: secret }),
  ])("where a variable holds the word that marks it (%#)", (attributes) => {
    const [one, other] = ["hunter2", "swordfish"].map((secret) =>
      synth((stack) => resource(stack, "a", "acme_thing", attributes(secret)), {
        variables: { LOGIN_BY: "password" },
        directories: [],
      }),
    );
    expect(one).toEqual(other);
  });

  it("in a bare value", () => {
    expect([digestValue("acme_db", "password", "x"), digestOf({ token: "x" })]).toEqual([WITHHELD, WITHHELD]);
  });
});
