import * as fc from "fast-check";
import { tryParsePath } from "../../lib/repair/attribute-path";
import type { DeclaredRepair } from "../../lib/repair/declaration";
import { type Case, examine } from "../../lib/repair/examine";
import { type BlockSchema, State } from "../../lib/terraform";
import { listed } from "./support";

const source = "registry.terraform.io/telmate/proxmox";

const vm: BlockSchema = {
  attributes: {
    name: { type: "string" },
    memory: { type: "number" },
    cores: { type: "number" },
    onboot: { type: "bool" },
    cipassword: { type: "string", sensitive: true },
    hidden: { type: "bool", sensitive: true },
    flags: { type: ["map", "bool"] },
    tags: { type: ["list", "string"] },
    pair: { type: ["tuple", ["string", "bool"]] },
    extra: { type: "dynamic" },
    agent: { nested_type: { nesting_mode: "single", attributes: { enabled: { type: "bool" } } } },
  },
  block_types: {
    disk: {
      nesting_mode: "list",
      block: {
        attributes: { backup: { type: "bool" }, size: { type: "string" } },
        block_types: { limit: { nesting_mode: "set", block: { attributes: { burst: { type: "bool" } } } } },
      },
    },
    hook: { nesting_mode: "list", block: { attributes: { input: { type: "dynamic" } } } },
  },
};

const types = new Map([["vm", { version: 2, block: vm }]]);
const schemas = new Map([[source, { managed: types, data: types }]]);

function entry(attributes: object, instance: object = {}, resource: object = {}): any {
  const instances = [{ schema_version: 2, attributes, ...instance }];
  return { mode: "managed", type: "vm", name: "a", provider: `provider["${source}"]`, instances, ...resource };
}

function run(resources: any, input: Partial<Case> = {}) {
  const state = { resources: [resources].flat() };
  const before = JSON.stringify(state);
  const result = examine({ stack: "main", state, schemas, repairs: [], ...input });
  expect(JSON.stringify(state)).toBe(before);
  const instance = result.resources[0]?.instances[0];
  return {
    ...result,
    instance,
    attributes: instance?.attributes,
    text: JSON.stringify([result.defects, result.remarks]),
  };
}

function declare(edits: [kind: string, path: string, rest?: object][], rest: Partial<DeclaredRepair> = {}) {
  const parsed = edits.map(([kind, path, more]) => ({ kind, path: tryParsePath(path), ...more }));
  return { repairs: [{ origin: "main/fix", type: "vm", edits: parsed, ...rest } as DeclaredRepair] };
}

describe("inferred repairs", () => {
  test("reach every depth and kind of nesting", () => {
    const { defects, attributes } = run(
      entry({
        bridge: "",
        flags: { "a-map-key": 1 },
        pair: [5, "true"],
        agent: { enabled: 0, old: null },
        disk: [{ backup: 1, limit: [{ burst: 0, mbps: [] }] }, { backup: false }],
      }),
    );
    expect(listed(defects)).toEqual([
      "attribute-unknown vm.a bridge",
      "attribute-mismatch vm.a flags[]",
      "attribute-mismatch vm.a pair[0]",
      "attribute-mismatch vm.a pair[1]",
      "attribute-mismatch vm.a agent.enabled",
      "attribute-unknown vm.a agent.old",
      "attribute-mismatch vm.a disk[0].backup",
      "attribute-mismatch vm.a disk[0].limit[0].burst",
      "attribute-unknown vm.a disk[0].limit[0].mbps",
    ]);
    expect(defects[6]).toMatchObject({ found: "number 1", expected: "bool" });
    expect(attributes).toEqual({
      flags: { "a-map-key": true },
      pair: ["5", true],
      agent: { enabled: false },
      disk: [{ backup: true, limit: [{ burst: false }] }, { backup: false }],
    });
  });

  test.each([
    ["onboot", "false", false],
    ["onboot", "1", true],
    ["memory", "-2.5", -2.5],
    ["name", 512, "512"],
    ["name", true, "true"],
  ])("%s: %j becomes %j", (name, value, converted) => {
    expect(run(entry({ [name]: value })).attributes).toEqual({ [name]: converted });
  });

  test.each([
    ["onboot", 7],
    ["onboot", -1],
    ["onboot", "yes"],
    ["onboot", ""],
    ["memory", "007"],
    ["memory", "1.10"],
    ["memory", "2G"],
    ["memory", true],
    ["tags", true],
    ["tags", "a;b"],
    ["disk", { backup: true }],
    ["agent", [{ enabled: true }]],
    ["pair", ["a"]],
    ["extra", "bare"],
  ])("%s: %j is refused, with both cures", (name, value) => {
    const { defects, attributes } = run(entry({ [name]: value }));
    expect(defects).toEqual([expect.objectContaining({ code: "attribute-mismatch", attribute: name })]);
    expect(defects[0]!.repair).toBeUndefined();
    expect(defects[0]!.fix).toMatch(/(set|mapValues): [^]*forget: true[^]*new Import/);
    expect(attributes).toEqual({ [name]: value });
  });

  test("leave nulls, missing attributes and dynamic values alone", () => {
    const dynamic = { value: { anything: 1 }, type: ["object", { anything: "number" }] };
    const healthy = entry({ name: null, disk: null, tags: [null], extra: dynamic, hook: dynamic });
    expect(run(healthy)).toMatchObject({ defects: [], resources: [healthy] });
  });

  test("keep big numbers exact, and odd keys and unknown fields as they are", () => {
    const attributes = `{"memory":"9007199254740993","name":0.12345678901234567890123,"cores":18446744073709551617,"flags":{"__proto__":true,"isLosslessNumber":true,"constructor":1}}`;
    const text = JSON.stringify({ version: 4, serial: 1, lineage: "l", resources: [entry({}, { later: 1 })] });
    const file = State.parse(text.replace("{}", attributes)).exactCopy();
    const { resources } = examine({ stack: "main", state: file, schemas });
    expect(State.from({ ...file, resources }).text).toContain(
      `{"memory":9007199254740993,"name":"0.12345678901234567890123","cores":18446744073709551617,"flags":{"__proto__":true,"isLosslessNumber":true,"constructor":true}},"later":1`,
    );
  });

  test("leave a lower schema version to the provider, and never lower a higher one", () => {
    const older = entry({ mem: 1, onboot: 7 }, { schema_version: 1 });
    expect(run(older, declare([["drop", "mem"]]))).toMatchObject({
      defects: [],
      upgradable: ["vm.a"],
      resources: [older],
    });

    const newer = entry({ later: 1 }, { schema_version: 3 });
    const { defects, resources } = run(newer, declare([], { schemaVersion: 3, skipUpgrader: true }));
    expect(defects).toEqual([expect.objectContaining({ code: "schema-version-newer", found: "schema version 3" })]);
    expect(resources).toEqual([newer]);
  });

  test("name deposed objects and data sources, and let a data source that is past repair be read again", () => {
    const { defects, resources } = run([
      entry({ old: null }, { deposed: "00000001", index_key: "k" }, { module: "module.m[0]" }),
      entry({ old: 1 }, {}, { mode: "data" }),
      entry({ onboot: 7 }, {}, { mode: "data", name: "b" }),
      entry({}, {}, { mode: "data", type: "gone" }),
    ]);
    expect(listed(defects)).toEqual([
      'attribute-unknown module.m[0].vm.a["k"] (deposed object 00000001) old',
      "attribute-unknown data.vm.a old",
      "attribute-mismatch data.vm.b onboot",
      "type-dropped data.gone.a",
    ]);
    expect(defects.every(({ repair }) => repair)).toBe(true);
    expect(resources).toHaveLength(2);
  });
});

describe("a value under an unknown name", () => {
  const dynamic = { value: 1, type: "number" };
  const disk = { backup: true, size: "1G", limit: [{ burst: true }] };
  const complete = {
    ...{ name: "db", memory: 1, cores: 1, onboot: true, cipassword: "p", hidden: true, flags: { a: true } },
    ...{ tags: ["a"], pair: ["a", true], extra: dynamic, agent: { enabled: true }, disk: [disk], hook: dynamic },
  };
  /** A complete object with these changes; `undefined` deletes an attribute. */
  const createEntry = (changes: object, instance?: object, resource?: object) =>
    entry(JSON.parse(JSON.stringify({ ...complete, ...changes })), instance, resource);
  const unconfigured = { getUsage: () => ({ isForgotten: false, mayBeConfigured: () => false }) };

  test.each<[string, object, string, Partial<Case>?]>([
    ["missing", { old: "s3cret", name: undefined }, 'rename: { "old": "name" }', unconfigured],
    ["null", { old: "s3cret", name: null }, 'rename: { "old": "name" }'],
    ["an empty string", { old: "s3cret", name: "" }, 'rename: { "old": "name" }'],
    ["null and sensitive", { old: "s3cret", cipassword: null }, 'rename: { "old": "cipassword" }', unconfigured],
    ["of a convertible type", { old: 0, onboot: null }, 'rename: { "old": "onboot" }'],
    ["an empty list of blocks", { old: [disk], disk: [] }, 'rename: { "old": "disk" }'],
    ["dynamic", { old: dynamic, extra: null }, 'rename: { "old": "extra" }'],
    ["missing and a list", { old: "s3cret", tags: undefined }, 'rename: { "old": "tags" }'],
    ["in its nested block", { disk: [disk, { ...disk, limit: [{ old: true }] }] }, '{ "disk[].limit[].old": "burst" }'],
    ["in a child block", { old: "s3cret", disk: [{ ...disk, size: undefined }] }, 'set: { "disk[].size": VALUE }'],
    ["in the parent block", { cipassword: null, disk: [{ ...disk, old: "s3cret" }] }, 'set: { "cipassword": VALUE }'],
    ["in a block that is unset", { agent_enabled: true, agent: null }, 'set: { "agent": VALUE }'],
    ["named like one of its members", { old: [{ name: "s3cret" }], name: null }, 'set: { "name": VALUE }'],
  ])("is kept if its new name could be one that is %s", (_, changes, ...[edit, input]) => {
    const resource = createEntry(changes);
    const { defects, resources, text } = run(resource, input);
    expect(defects).toMatchObject([{ code: "attribute-unknown", repair: undefined }]);
    expect(defects[0]!.fix).toContain(edit);
    expect(defects[0]!.fix).toMatch(/type: "vm", drop: \[".*(old|agent_enabled)"\]/);
    expect(resources).toEqual([resource]);
    expect(text).not.toContain("s3cret");
  });

  test.each<[string, object, Partial<Case>?, object?]>([
    ["every attribute has a value", { old: "x", disk: [{ ...disk, limit: [{ burst: true, mbps: 3 }] }] }],
    ["no unset attribute has its type", { old: "x", memory: undefined, extra: null }],
    ["it is empty", { old: "", name: undefined }],
    ["the null attribute is an argument that the code omits", { old: "x", name: null }, unconfigured],
    [
      "only another element lacks a value",
      {
        disk: [
          { ...disk, old: "x" },
          { ...disk, size: undefined },
        ],
      },
    ],
    ["it is in a data source", { old: "x", name: undefined }, {}, { mode: "data" }],
    [
      "the code forgets the object",
      { old: "x", name: undefined },
      { getUsage: () => ({ isForgotten: true, mayBeConfigured: () => true }) },
    ],
  ])("is dropped if %s", (_, changes, ...[input, resource]) => {
    const { defects, attributes } = run(createEntry(changes, {}, resource), input);
    expect(new Set(defects.map(({ repair }) => repair?.split(" ")[0]))).toEqual(new Set(["drop"]));
    expect(JSON.stringify(attributes)).not.toMatch(/"(old|mbps)"/);
  });

  test("is renamed onto an empty value, or dropped, as declared", () => {
    const resource = createEntry({ old: "db", name: "" });
    expect(run(resource, declare([["rename", "old", { name: "name" }]])).attributes).toEqual(complete);
    expect(run(resource, declare([["drop", "old"]])).attributes).toEqual({ ...complete, name: "" });
  });

  test("gets a fix that selects its older schema version, and one without constructs in a plain root", () => {
    const changes = { old: "x", name: undefined };
    const raising = declare([], { schemaVersion: 0, skipUpgrader: true });
    expect(run(createEntry(changes, { schema_version: 0 }), raising).defects[0]!.fix).toContain(
      'type: "vm", schemaVersion: 0, rename: { "old": "name" }',
    );
    expect(run(createEntry(changes), { repairs: undefined }).defects[0]!.fix).toMatch(/^(?!.*StateRepair).*state push/);
  });

  test("is never dropped if it is any attribute of a healthy object under a former name", async () => {
    const blockPaths = [[], ["agent"], ["disk", 0], ["disk", 0, "limit", 0]];
    const property = fc.property(fc.constantFrom(...blockPaths), fc.nat(), fc.boolean(), (steps, index, isNull) => {
      const resource = createEntry({});
      const block = steps.reduce((parent: any, step) => parent[step], resource.instances[0].attributes);
      const name = Object.keys(block)[index % Object.keys(block).length]!;
      block.former = block[name];
      if (isNull) block[name] = null;
      else Reflect.deleteProperty(block, name);

      const refused = run(resource);
      expect(refused.resources).toEqual([resource]);
      const [, path, newName] = /rename: \{ "(.*)": "(.*)" \}/.exec(refused.defects[0]!.fix)!;
      expect(run(resource, declare([["rename", path!, { name: newName }]])).attributes).toEqual(complete);
    });
    await fc.assert(property, { seed: 1, numRuns: 200 });
  });
});

describe("declared repairs", () => {
  const mark = (...steps: (string | number)[]) =>
    steps.map((value) =>
      typeof value === "string" ? { type: "get_attr", value } : { type: "index", value: { value, type: "number" } },
    );

  test("rename, map, set and drop, and then have nothing to do", () => {
    const declared = declare([
      ["rename", "mem", { name: "memory" }],
      ["rename", "disk[].gigabytes", { name: "size" }],
      ["mapValues", "disk.backup", { pairs: [["7", true]] }],
      ["mapValues", "flags", { pairs: [["on", true]] }],
      ["set", "disk[1].limit", { value: [] }],
      ["set", "cores", { value: 4 }],
      ["drop", "tags"],
    ]);
    const first = run(
      entry(
        { mem: "512", tags: true, flags: { a: "on" }, disk: [{ gigabytes: 20, backup: 7 }, { backup: 0 }] },
        { sensitive_attributes: [mark("disk", 0, "gigabytes"), mark("tags"), mark("name")] },
      ),
      declared,
    );
    expect(first.defects.filter(({ repair }) => !repair)).toEqual([]);
    expect(first.defects[0]).toMatchObject({ code: "repair-pending", repair: "rename mem to memory" });
    expect(first.attributes).toEqual({
      memory: 512,
      cores: 4,
      flags: { a: true },
      disk: [
        { size: "20", backup: true },
        { backup: false, limit: [] },
      ],
    });
    expect(first.instance!.sensitive_attributes).toEqual([mark("disk", 0, "size"), mark("name")]);
    expect(run(first.resources, declared).defects).toEqual([]);
  });

  test("do not overwrite, drop or forget what the provider can read", () => {
    const healthy = entry({ cores: 8, name: "db", memory: 1 });
    const edits: any = [
      ["set", "cores", { value: 4 }],
      ["drop", "name"],
      ["rename", "memory", { name: "cores" }],
    ];
    const { defects, remarks, resources } = run(healthy, declare(edits, { forget: true }));
    expect({ defects, resources }).toEqual({ defects: [], resources: [healthy] });
    expect(remarks).toHaveLength(3);
  });

  test.each<[string, object, any]>([
    ["memroy, which the provider's schema does not have", { mem: 1 }, [["rename", "mem", { name: "memroy" }]]],
    ["cors, which the provider's schema does not have", {}, [["set", "cors", { value: 1 }]]],
    ["which holds another value", { mem: 1, memory: 2 }, [["rename", "mem", { name: "memory" }]]],
    [
      "again on the next run",
      { name: "a" },
      [
        ["mapValues", "name", { pairs: [["b", "c"]] }],
        ["mapValues", "name", { pairs: [["a", "b"]] }],
      ],
    ],
  ])("are refused: %s", (message, attributes, edits) => {
    expect(run(entry(attributes), declare(edits)).defects.filter(({ repair }) => !repair)).toMatchObject([
      { code: "repair-invalid", message: expect.stringContaining(message) },
    ]);
  });

  test("select by resource, with or without keys", () => {
    const resources = ["module.m[0]", "module.m[1]", "module.n"].map((module) =>
      entry({}, { index_key: "k" }, { module }),
    );
    const selected = (resource: string) =>
      run(resources, declare([["set", "cores", { value: 1 }]], { type: undefined, resource }));
    expect(selected("module.m.vm.a").defects).toHaveLength(2);
    expect(listed(selected('module.m[1].vm.a["k"]').defects)).toEqual(['repair-pending module.m[1].vm.a["k"] cores']);
    expect(selected("vm.a")).toMatchObject({
      defects: [],
      remarks: [{ message: "main/fix selects nothing in this state." }],
    });
  });

  test("reach a lower schema version only by naming it", () => {
    const older = entry({ mem: 1, old: "" }, { schema_version: 0 });
    const edits: any = [["rename", "mem", { name: "memory" }]];
    expect(run(older, declare(edits, { schemaVersion: 1 })).defects).toEqual([]);
    expect(run(older, declare(edits, { schemaVersion: 0 })).instance).toEqual({
      schema_version: 0,
      attributes: { memory: 1, old: "" },
    });
    expect(run(older, declare(edits, { schemaVersion: 0, skipUpgrader: true })).instance).toEqual({
      schema_version: 2,
      attributes: { memory: 1 },
    });
    expect(run(older, declare([], { forget: true })).resources).toEqual([older]);
    expect(run(older, declare([], { forget: true, schemaVersion: 0 })).resources).toEqual([]);
  });

  test("never forget an object because the provider is too old for it", () => {
    const newer = entry({}, { schema_version: 3 });
    expect(run(newer, declare([], { forget: true })).resources).toEqual([newer]);
    expect(run(newer, declare([], { forget: true, schemaVersion: 3 })).resources).toEqual([]);
  });
});

describe("providers", () => {
  const old = "registry.terraform.io/old/proxmox";
  const stray = entry({ onboot: 1 }, {}, { provider: `module.m.provider["${old}"].east` });

  test("a source that the configuration lacks is named with its likely heir, and replaced on request", () => {
    const { defects } = run(stray);
    expect(defects).toMatchObject([
      { code: "provider-source-changed", fix: expect.stringContaining(`${old}=${source}`) },
    ]);
    expect(run(stray, { replacements: new Map([[old, source]]) }).resources).toMatchObject([
      { provider: `module.m.provider["${source}"].east`, instances: [{ attributes: { onboot: true } }] },
    ]);
  });

  test("a provider that left the code with its resources is no defect", () => {
    expect(run(entry({}), { required: new Set() }).defects).toEqual([]);
  });

  test("OpenTofu takes Terraform's registry for its own", () => {
    const own = new Map([["registry.opentofu.org/telmate/proxmox", schemas.get(source)!]]);
    expect(run(entry({}), { schemas: own, openTofu: true }).defects).toEqual([]);
    expect(run(entry({}), { schemas: own }).defects).toHaveLength(1);
  });
});

describe("import ids", () => {
  const fixFor = (type: string, attributes: object, instance?: object, input?: Partial<Case>) =>
    run(entry(attributes, instance, { type }), input).defects[0]!.fix;
  const member = { role: "roles/viewer", member: "user:a@example.com" };

  test.each([
    ["azurerm_thing", { id: "/subscriptions/s/x" }, "/subscriptions/s/x"],
    ["azurerm_thing", { id: "https://a.invalid/?sig=s" }, "<the Azure resource id>"],
    ["google_storage_bucket", { id: "logs" }, "logs"],
    [
      "google_compute_network_peering",
      { id: "n/p", name: "p", network: "https://x/projects/a/global/networks/n" },
      "a/n/p",
    ],
    ["google_sql_user", { id: "u/%/db", project: "a", instance: "db", host: "%", name: "u" }, "a/db/%/u"],
    ["google_sql_user", { project: "a", instance: "db", host: null, name: "u" }, "a/db/u"],
    [
      "google_project_iam_member",
      { id: "a/roles/viewer/user:a@example.com", ...member },
      "a roles/viewer user:a@example.com",
    ],
    [
      "google_project_iam_binding",
      { id: "a/roles/viewer/t/d/e", ...member, condition: [{ title: "t" }] },
      "a roles/viewer t",
    ],
    ["google_project_iam_audit_config", { id: "a/audit_config/allServices", service: "allServices" }, "a allServices"],
    ["google_project_iam_member", { id: "other", ...member }, "<RESOURCE ROLE MEMBER>"],
    ["tfe_team", { id: "team-1", organization: "acme" }, "acme/team-1"],
    ["random_password", { id: "none", result: "hunter2" }, "<the value of result>"],
    ["acme_thing", { id: "hunter2" }, "<the import id, as the provider's documentation gives it>"],
  ])("%s %j imports by %s", (type, attributes, id) => {
    expect(fixFor(type, attributes)).toContain(`id: ${JSON.stringify(id)} }`);
  });

  test("one that is marked sensitive is given only in form", () => {
    const marks = { sensitive_attributes: [[{ type: "get_attr", value: "id" }]] };
    expect(fixFor("google_storage_bucket", { id: "hunter2" }, marks)).not.toContain("hunter2");
  });

  test("a plain root gets a command and a block, in which ids stay text", () => {
    const fix = fixFor("google_storage_bucket", { id: "${x}" }, { index_key: "it's" }, { repairs: undefined });
    expect(fix).toContain("terraform state rm 'google_storage_bucket.a'");
    expect(fix).toContain(`to = NEW_TYPE.NAME["it's"]\n    id = "$\${x}"`);
  });
});

test("no value is printed but a bool or number at fault that is not sensitive", () => {
  const sensitive_attributes = [[{ type: "get_attr", value: "onboot" }]];
  const { defects, text } = run(
    entry(
      {
        old: 4711,
        hidden: 4711,
        cipassword: 4711,
        onboot: 4711,
        was: 4711,
        memory: "s3cret",
        flags: { s3cret: "s3cret" },
      },
      { sensitive_attributes },
    ),
    declare([["rename", "was", { name: "tags" }]]),
  );
  expect(defects).toHaveLength(8);
  expect(text).not.toMatch(/4711|s3cret/);
  expect(run(entry({ hidden: 4711, cipassword: 4711, onboot: 4711 }, { sensitive_attributes })).text).not.toContain(
    "4711",
  );
});

test("any attributes: a repair needs no second one, shows no text, and keeps what fits", async () => {
  const { value } = fc.letrec((tie) => ({
    value: fc.oneof(
      { maxDepth: 4 },
      fc.constantFrom(null, 0, 1, 7, true, false, "true", "0", "12", "s3cret"),
      fc.array(tie("value"), { maxLength: 2 }),
      fc.dictionary(fc.constantFrom("backup", "size", "limit", "burst", "enabled", "old"), tie("value")),
    ),
  }));
  const names = fc.constantFrom(...Object.keys({ ...vm.attributes, ...vm.block_types }), "old");
  await fc.assert(
    fc.property(fc.dictionary(names, value), (attributes) => {
      const first = run(entry(attributes));
      expect(first.text).not.toContain("s3cret");
      expect(listed(run(first.resources).defects)).toEqual(listed(first.defects.filter(({ repair }) => !repair)));
      for (const [name, original] of Object.entries(attributes)) {
        if (!first.defects.some(({ attribute }) => attribute!.startsWith(name)))
          expect(first.attributes![name]).toBe(original);
      }
    }),
    { seed: 1, numRuns: 500 },
  );
});
