import * as fc from "fast-check";
import { renderMarkdown } from "../../lib/cli/formats";
import { verifyCommand } from "../../lib/cli/commands/verify";
import { gatherEvidence } from "../../lib/commands/verify/evidence";
import { judge as judgeEvidence } from "../../lib/commands/verify/judge";
import { parseWaiver, Waivers } from "../../lib/commands/verify/waivers";
import { Address } from "../../lib/model/address";
import { Configuration } from "../../lib/model/configuration";
import { parsePlan } from "../../lib/terraform";
import { describeFailure } from "../../lib/terraform/failure";
import { terraform } from "../support/tools";
import { Root } from "../terraform/root";
import { found, verifyRoot } from "./support";

function change(text: string, actions: string, more: object = {}, outer: object = {}) {
  const { type, name, key, parent } = Address.parse(text);
  const place = { mode: "managed", module_address: parent?.text, type, name, index: key };
  return { ...place, ...outer, change: { actions: actions.split(","), ...more } };
}

function planOf(changes: any[], rest: object = {}) {
  const resources = changes.filter((each) => each.change.actions[0] !== "create");
  return JSON.stringify({
    format_version: "1.2",
    resource_changes: changes,
    prior_state: { values: { root_module: { resources } } },
    ...rest,
  });
}

function judge(config: any, changes: object[], { plan = {}, model = {} } = {}) {
  const configuration = new Configuration([config], "main");
  return judgeEvidence(
    gatherEvidence(parsePlan(planOf(changes, plan), "test"), {
      stack: "main",
      model: { configuration, statements: configuration.statements, abandoned: [], destroyed: [], ...model },
    }),
  );
}

test("an import whose project comes back with a prefix fails, and the attribute is named", () => {
  const address = "google_logging_project_bucket_config.audit";
  const id = "projects/acme/locations/global/buckets/audit";
  const root = new Root(terraform, {
    resource: { google_logging_project_bucket_config: { audit: { project: "acme" } } },
    import: [{ to: address, id }],
  });
  const details = {
    before: { id, project: "projects/acme" },
    after: { project: "acme" },
    importing: { id },
    replace_paths: [["project"]],
  };
  root.write("plan.json", planOf([change(address, "delete,create", details)]));
  const { status, output } = verifyRoot(root, "--plan", "root/plan.json");
  expect(status).toBe(1);
  expect(output).toContain("replaces it, because of project. The imported object would be destroyed.");
  expect(output).not.toContain("acme");
});

describe("an import onto an address in state", () => {
  const findings = (id: string, before: object, outer?: object) =>
    found(
      judge({ resource: { t: { a: {} } }, import: [{ to: "t.a", id }], moved: [{ from: "t.old", to: "t.a" }] }, [
        change("t.a", "no-op", { before }, outer),
      ]),
    );

  test.each([
    ["acme-logs", { id: "acme-logs" }],
    ["acme/prod/prod-qa", { id: "prod/prod-qa" }],
    ["acme/dns/var-1", { id: "var-1" }],
    ["acme/dns", { id: "ws-1", organization: "acme", name: "dns" }],
    ["acme/db/%/app", { id: "app/%/db", project: "acme" }],
    ["acme roles/viewer user:a@example.com", { id: "acme/roles/viewer/user:a@example.com" }],
    ["/subscriptions/1/resourcegroups/App", { id: "/subscriptions/1/resourceGroups/app" }],
    ["${var.id}", { id: "anything" }],
  ])("passes for %s where that is the object", (id, before) => expect(findings(id, before)).toEqual([]));

  test.each([
    ["acme-logs", { id: "logs" }],
    ["logs", { id: "acme-logs", labels: { copy: "logs" } }],
    ["logs", { id: "archive", name: "archive", replica_of: "logs" }],
    ["acme/prod/prod-qa", { id: "dev/prod-qa", project: "acme" }],
    ["acme/dns", { id: "ws-1", organization: "acme", name: "zones" }],
    ["1,1,50", { id: "7", result: 7, min: 1, max: 50 }],
  ])("fails for %s where it is another", (id, before) => expect(findings(id, before)).toEqual(["import-ignored t.a"]));

  test("fails where a move takes the address and the id is computed", () => {
    expect(findings("${var.id}", { id: "x" }, { previous_address: "t.old" })).toEqual(["import-ignored t.a"]);
  });
});

test("an import that the plan turns into a create fails", () => {
  const config = { resource: { t: { a: {} } }, import: [{ to: "t.a", id: "${var.empty}" }] };
  expect(found(judge(config, [change("t.a", "create")]))).toEqual(["import-missed t.a"]);
});

describe("a move whose target is created", () => {
  const config = { resource: { t: { b: {}, other: {} } }, moved: [{ from: "t.a", to: "t.b" }] };
  const changes = [change("t.b", "create"), change("t.other", "no-op")];

  test("fails although nothing is destroyed", () =>
    expect(found(judge(config, changes))).toEqual(["move-unmatched t.b"]));

  test("passes where the object was deleted outside Terraform", () => {
    expect(found(judge(config, changes, { plan: { resource_drift: [change("t.b", "delete")] } }))).toEqual([]);
  });

  test("passes in a new environment that holds only a transfer's marker, whose deletion is no loss", () => {
    const marker = change("terraform_data.cdktf_migrate_transferred_0123456789ab", "delete");
    expect(found(judge(config, [change("t.b", "create"), change("t.other", "create"), marker]))).toEqual([]);
  });

  test("passes where only a key is new", () => {
    const looped = { ...config, resource: { t: { b: { for_each: { x: 1, y: 1 } } } } };
    expect(found(judge(looped, [change('t.b["x"]', "no-op"), change('t.b["y"]', "create")]))).toEqual([]);
  });
});

test("a recorded destruction follows later moves, and does not cover a new use of its name", () => {
  const config = {
    resource: { t: { b: { for_each: { y: 1 } }, c: { for_each: {} } } },
    moved: [{ from: "t.a", to: "t.b" }],
  };
  const destroyed = ['t.a["x"]', "t.c"].map((text) => ({
    from: Address.parse(text),
    destroy: true,
    origin: "0001",
    ids: [],
  }));
  const changes = [
    change('t.b["y"]', "no-op"),
    ...['t.b["x"]', 't.b["z"]', "t.c", 't.c["later"]'].map((text) => change(text, "delete")),
    change('t.b["y"]', "delete", {}, { deposed: "0a1b" }),
  ];
  const judgement = judge(config, changes, { model: { destroyed } });
  expect(found(judgement)).toEqual(['undeclared-destroy t.b["z"]', 'undeclared-destroy t.c["later"]']);
  expect(judgement.changes.destroyed).toEqual(['t.b["x"]', "t.c", 't.b["y"] (deposed)']);
});

test("a destruction inside a module that cannot be read passes only where it is declared", () => {
  const removed = (from: string, destroy: boolean) => ({ from, lifecycle: { destroy } });
  const config = {
    module: { m: { source: "acme/network/google" } },
    removed: [removed("module.m.t.meant", true), removed("module.m.t.kept", false)],
  };
  const changes = ["meant", "kept", "other"].map((name) => change(`module.m.t.${name}`, "delete"));
  expect(found(judge(config, changes))).toEqual([
    "undeclared-destroy module.m.t.kept",
    "undeclared-destroy module.m.t.other",
  ]);
});

test.each([
  "Error: Invalid password qXrTbwPzKmeL\n",
  "Error: Login failed\n\nThe server refuses a login\n  with qXrTbwPzKmeL,\n  on db\n",
  "Error: Login failed\n\nTo work with qXrTbwPzKmeL is not allowed.\n",
])("no word of a provider's error that may be a secret is kept: %j", (text) => {
  const { message, problems } = describeFailure("terraform plan", "", text);
  expect(JSON.stringify([message, problems])).toMatch(/^(?!.*qXr).*(Invalid … …|Login failed)/);
});

test("a printed error keeps its address, and the name of an API's error", () => {
  const text = 'Error: AccessDenied by IAM\n\n  with t.a["x y"],\n  on main.tf line 1:\n';
  expect(describeFailure("terraform plan", "", text).problems).toMatchObject([
    { summary: "AccessDenied by IAM", address: 't.a["x y"]' },
  ]);
});

test("a plan that destroys what the code forgets, or forgets what it keeps, fails", () => {
  const config = { resource: { t: { b: {} } }, removed: [{ from: "t.a", lifecycle: { destroy: false } }] };
  expect(found(judge(config, [change("t.a", "delete"), change("t.b", "forget")]))).toEqual([
    "plan-mismatch t.b",
    "undeclared-destroy t.a",
  ]);
});

test("no destroy or replacement passes without a declaration, and no value gets out", async () => {
  const actions = fc.constantFrom("no-op", "update", "create", "delete", "delete,create", "create,delete");
  const property = fc.property(fc.array(fc.tuple(actions, fc.boolean(), fc.boolean()), { maxLength: 12 }), (rows) => {
    const config: any = { resource: { t: {} }, moved: [], removed: [] };
    const expected: string[] = [];
    const changes = rows.map(([action, moves, declared], index) => {
      const [to, from] = [`t.r${index}`, moves && action !== "create" ? `t.old${index}` : undefined];
      if (from) config.moved.push({ from, to });
      if (action !== "delete") config.resource.t[`r${index}`] = {};
      else if (declared) config.removed.push({ from: to, lifecycle: { destroy: true } });
      else expected.push(`undeclared-destroy ${from ?? to}`);
      if (action.includes(",")) expected.push(`undeclared-replace ${to}`);
      const values = {
        before: { tags: { hunter2: "hunter3" } },
        after: { tags: { hunter4: 1 } },
        replace_paths: [["tags", "hunter2"]],
      };
      return change(to, action, values, { previous_address: from });
    });
    const judgement = judge(config, changes);
    expect(found(judgement)).toEqual(expected.sort());
    expect(JSON.stringify(judgement)).not.toContain("hunter");
  });
  await fc.assert(property, { seed: 1, numRuns: 300 });
});

describe("a waiver", () => {
  const allows = (waiver: string, address?: string) =>
    new Waivers([parseWaiver(waiver, ["dev", "prod"])]).tryAllow({
      code: "undeclared-destroy",
      stack: "prod",
      path: "prod",
      address,
      message: "",
      fix: "",
    });

  test.each([
    ["t.a=why", "t.a[0]", true],
    ['prod:module.m["a=b"]=why', 'module.m["a=b"].t.a', true],
    ["prod:output.*=why", "output.url", true],
    ["prod:=why", undefined, true],
    ["t.a=why", "t.ab", false],
    ["t.a[0]=why", 't.a["0"]', false],
    ["t.a=why", "module.m.t.a", false],
    ["dev:t.a=why", "t.a", false],
    ["output.*=why", "t.a", false],
    ["prod:=why", "t.a", false],
  ])("%s on %s: %s", (waiver, address, expected) =>
    expect(allows(waiver, address)?.reason).toBe(expected ? "why" : undefined),
  );

  test.each([
    ["t.a", "needs a reason"],
    ["t.a=", "needs a reason"],
    ["t.a= \t", "needs a reason"],
    ["*=why", "is not an address"],
    ["stage:t.a=why", "The stacks are: dev, prod"],
  ])("%j is refused", (waiver, message) => expect(() => allows(waiver)).toThrow(message));
});

test("the Markdown of a huge plan fits a comment, and keys stay text", () => {
  const keys = Array.from({ length: 5000 }, (_, index) => `t.a["\`<b>@team ${index}"]`);
  const { findings, changes } = judge(
    {},
    keys.map((key) => change(key, "delete")),
  );
  const stack = {
    stack: "main",
    workspace: "default",
    status: "failed",
    emptyState: false,
    notComparedWith: [],
    ...changes,
    created: keys,
  };
  const markdown = renderMarkdown(
    verifyCommand.report({ ok: false, findings, allowed: [], stacks: [stack as any] }),
    "verify",
  );
  expect(markdown.length).toBeLessThan(65_536);
  expect(markdown).toContain("Failed: 5000 findings.");
  expect(markdown.replace(/``.*?``/g, "")).not.toMatch(/<b>|@team/);
});

test.each([
  ["Saved plans not allowed for workspaces with a VCS connection", "plan-not-saved"],
  ["Saving a generated plan is currently not supported", "plan-not-saved"],
  ["Provider configuration not present", "provider-configuration-missing"],
])("the log of a remote plan is read for its error: %s", (summary, kind) => {
  const error = describeFailure(
    "terraform plan",
    `Running plan.\n  + password = "hunter2"\n╷\n│ Error: ${summary}\n│ \n│ Detail.\n╵\n`,
    "",
  );
  expect(error).toMatchObject({ kind, problems: [{ summary }] });
  expect(error.rawOutput).not.toContain("hunter2");
});
