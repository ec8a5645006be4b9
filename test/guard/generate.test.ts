import { logicalId } from "../../lib/model/logical-id";
import { frameworks } from "../support/frameworks";
import { Project } from "../support/project";
import { applyMigration, changes, terraform, tools } from "../support/terraform";

const tofu = tools.at(-1)!;
const moves = (result: any) => Object.fromEntries(result.decisions.map(({ from, to }: any) => [from, to]));
const flags = (question: any) => question.choices.map(({ flag, value }: any) => `--${flag} ${value}`);

/** Generates with no question left, and holds the result to a real plan. */
function generateAndApply(project: Project, answers: string[] = [], actions: Record<string, string> = {}) {
  const result = project.json(["generate", ...answers]);
  project.synth({ CI: "true" });
  return { result, plan: applyMigration(project.deployment, actions) };
}

describe.each([
  { tool: terraform, framework: frameworks[0], hcl: false },
  { tool: tofu, framework: frameworks[1], hcl: true },
])("on $tool.name with $framework.name", (options) => {
  test("wraps, renames and twins are found with no question, and the plan is clean", () => {
    const app = (wrap: string, colour: string, suffix: string) => `
      provider(stack, "random");
      data(${wrap}, "logs", "logs"); data(${wrap}, "audit", "audit");
      const tree = group(stack, "${colour}"), inner = group(tree, "inner");
      pet(tree, "name"); data(inner, "one", "one"); data(inner, "two", "two");
      for (const chain of ["x", "y"]) {
        const head = data(stack, chain + "-head${suffix}", "head of " + chain);
        const middle = data(stack, chain + "-middle${suffix}", head.getStringAttribute("id"));
        data(stack, chain + "-tail${suffix}", middle.getStringAttribute("id"));
      }
      data(group(stack, "left${suffix}"), "first", "twin"); data(group(stack, "right${suffix}"), "second", "twin");
      const loop = each(["a", "b", "c"]);
      data(stack, "loop${suffix}", loop.value, { forEach: loop });`;
    const project = new Project(options).deploy(app("stack", "blue", ""));
    const after = `const storage = group(stack, "storage");` + app("storage", "green", "-v2");

    project.code(after, { track: "" }).synth().deployment.removeVersionMarker();
    const harm = Object.values(changes(project.deployment.plan()));
    expect(harm.filter((action) => action === "delete")).toHaveLength(16);

    const { result, plan } = generateAndApply(project.code(after));
    expect(Object.keys(plan.previous)).toHaveLength(16);
    expect(result.decisions.every(({ reason }: any) => reason.length > 0)).toBe(true);
    expect(moves(result)["terraform_data.loop"]).toBe("terraform_data.loop-v2");
    const { statements } = JSON.parse(project.read(result.migration));
    expect(statements.filter(({ fromPath }: any) => fromPath === "/blue")).toMatchObject([
      { action: "move-tree", toPath: "/green", moves: { length: 3 } },
    ]);
    expect(project.json(["check"]).findings).toEqual([]);
    expect(project.json(["generate"])).toMatchObject({ decisions: [], snapshots: [] });
  });

  test("answers forget, destroy and move; nothing is written until the last is given", () => {
    const project = new Project(options).deploy(`
      data(stack, "audit", "literal"); data(stack, "archive", "archive"); data(stack, "p", "same"); data(stack, "q", "same");
      data(stack, "all", "v", { forEach: each(["keep", "it's =\${x}".replace("$", "")]) });`);
    const before = project.history();
    project.code(`
      provider(stack, "random");
      data(stack, "cache", pet(stack, "seed").getStringAttribute("id")); data(stack, "m", "same"); data(stack, "n", "same");
      data(stack, "all", "v", { forEach: each(["keep"]) });`);

    const open = project.json(["generate"], 1);
    const instance = `terraform_data.all["it's ={x}"]`;
    expect(open.decisions).toEqual([]);
    expect(open.questions.map(({ address }: any) => address).sort()).toEqual(
      [instance, ...["archive", "audit", "p", "q"].map((name) => `terraform_data.${name}`)].sort(),
    );
    expect(flags(open.questions.find(({ address }: any) => address === "terraform_data.p"))).toEqual(
      expect.arrayContaining(["m", "n"].map((name) => `--move terraform_data.p=terraform_data.${name}`)),
    );
    expect(project.cli(["generate"]).stdout).toContain(`--forget 'terraform_data.all["it'\\''s ={x}"]'`);
    const answers = ["--destroy", "terraform_data.audit", "--forget", "terraform_data.archive", "--forget", instance];
    project.json(["generate", ...answers], 1);
    expect(project.history()).toEqual(before);

    const twins = ["--move", "terraform_data.p=terraform_data.n", "--move", "main:terraform_data.q=terraform_data.m"];
    project.json(["generate", ...answers, ...twins]);
    const plan = project.synth().deployment.plan();
    const tombstone = Object.keys(plan.previous).find((address) => plan.previous[address] === instance)!;
    const { previous } = applyMigration(project.deployment, {
      "terraform_data.audit": "delete",
      "terraform_data.archive": "forget",
      [tombstone]: "forget",
      "terraform_data.cache": "create",
      "random_pet.seed": "create",
    });
    expect(previous).toMatchObject({ "terraform_data.n": "terraform_data.p", "terraform_data.m": "terraform_data.q" });
  });
});

test("the ids of cdktf before 0.17 are recognised by name", () => {
  const body = `provider(stack, "random"); data(stack, "my-link"); pet(group(stack, "site"), "name");`;
  const names = ["main/my-link", "main/site/name"].map((path) => [path, logicalId(path.split("/"), false)]);
  const legacy = `stack.allocateLogicalId = ({ node }) => new Map(${JSON.stringify(names)}).get(node.path) ?? node.id;`;
  const project = new Project().deploy(legacy + body);
  const { result } = generateAndApply(project.code(body));
  expect(result.decisions.map(({ reason }: any) => reason)).toEqual(Array(2).fill(expect.stringContaining("0.17")));
});

test("a change of provider alias and a supported change of type are moves; another change of type is a question", () => {
  const project = new Project().deploy(`
    pet(stack, "a", { provider: provider(stack, "random", "east") }).addOverride("prefix", "shop");
    provider(stack, "null");
    resource(stack, "hook", "null_resource", { triggers: { release: "r1" } });
    resource(stack, "code", "random_string", { length: 8 }, { provider: stack.node.findChild("provider-random-east") });`);
  project.code(`
    const primary = provider(stack, "random", "primary");
    pet(stack, "b", { provider: primary }).addOverride("prefix", "shop");
    data(stack, "hook", { release: "r1" });
    resource(stack, "code", "random_password", { length: 8 }, { provider: primary });`);
  const open = project.json(["generate"], 1);
  expect(moves(open)).toEqual({ "random_pet.a": "random_pet.b", "null_resource.hook": "terraform_data.hook" });
  expect(open.questions).toMatchObject([
    { address: "random_string.code", reason: expect.stringContaining("type changed") },
  ]);

  // Even to forget an object, Terraform needs the configuration that created it.
  project.write(
    "main.js",
    project.read("main.js").replace("app.synth()", `provider(stack, "random", "east"); app.synth()`),
  );
  generateAndApply(project, ["--forget", "random_string.code"], {
    "random_string.code": "forget",
    "random_password.code": "create",
  });
  expect(project.deployment.state().resources.find(({ name }: any) => name === "b").provider).toMatch(/\.primary$/);
});

test("a state that skipped releases catches up, through a rename back and a change of keys", () => {
  const app = (name: string, keys: string) => `
    data(stack, "${name}", "database");
    const loop = each(${keys}); data(stack, "${name}-users", loop.value, { forEach: loop });`;
  const releases = [
    app("a", `{ ann: "ann@example.com", bob: "bob@example.com" }`),
    app("b", `{ ann: "ann@example.com", bob: "bob@example.com" }`),
    app("c", `{ ann: "ann@example.com", robert: "bob@example.com" }`),
    app("a", `{ ann: "ann@example.com", robert: "bob@example.com" }`),
  ];
  const project = new Project();
  for (const [index, release] of releases.entries()) {
    project.code(release).json(["generate"]);
    project.synth().deployment.workspace(`at-${index}`);
    project.deployment.apply();
  }
  for (const index of [0, 1, 2]) {
    project.deployment.workspace(`at-${index}`);
    applyMigration(project.deployment);
  }
});

test.each([
  {
    name: "a swap of names",
    before: `data(stack, "a", "first"); data(stack, "b", "second");`,
    after: `data(stack, "a", "second"); data(stack, "b", "first");`,
    route: `data(stack, "a2", "second"); data(stack, "b2", "first");`,
    kind: "a swap",
  },
  {
    name: "a swap of keys",
    before: `const loop = each({ a: "first", b: "second" }); data(stack, "all", loop.value, { forEach: loop });`,
    after: `const loop = each({ a: "second", b: "first" }); data(stack, "all", loop.value, { forEach: loop });`,
    route: `const loop = each({ a: "second", b: "first" }); data(stack, "all2", loop.value, { forEach: loop });`,
    kind: "a swap",
  },
  {
    name: "a shift of names",
    before: `["xx", "yy", "zz"].forEach((value, index) => data(stack, "item" + index, value));`,
    after: `["yy", "zz"].forEach((value, index) => data(stack, "item" + index, value));`,
    route: `["yy", "zz"].forEach((value) => data(stack, "item-" + value, value));`,
    kind: "a shift",
    gone: "terraform_data.item0",
  },
  {
    name: "a shift of indexes",
    before: `const n = lib.TerraformCount.of(3); data(stack, "all", lib.Fn.element(["xx", "yy", "zz"], n.index), { count: n });`,
    after: `const n = lib.TerraformCount.of(2); data(stack, "all", lib.Fn.element(["yy", "zz"], n.index), { count: n });`,
    route: `const n = lib.TerraformCount.of(2); data(stack, "all2", lib.Fn.element(["yy", "zz"], n.index), { count: n });`,
    kind: "a shift",
    gone: "terraform_data.all[0]",
  },
])("$name is recognised, and its route ends clean", ({ before, after, route, kind, gone }) => {
  const project = new Project().deploy(before);
  const { questions } = project.code(after).json(["generate"], 1);
  expect(questions).toMatchObject([{ reason: expect.stringContaining(kind), advice: expect.stringContaining(" id") }]);
  expect(project.json(["check"], 1).findings).toMatchObject([{ code: "objects-displaced" }]);
  generateAndApply(project.code(route), gone ? ["--destroy", gone] : [], gone ? { [gone]: "delete" } : {});
});

test("what looks like a swap can be declared an edit", () => {
  const project = new Project().code(`data(stack, "a", "first"); data(stack, "b", "second");`).synth();
  project.code(`data(stack, "a", "second"); data(stack, "b", "first");`);
  expect(project.attemptSynth().output).toContain("[objects-displaced]");
  const [{ choices }] = project.json(["generate"], 1).questions;
  expect(project.json(["generate", "--keep", choices[0].value])).toMatchObject({
    decisions: [],
    snapshots: { length: 1 },
  });
  project.json(["check"]);
});

test("an old name cannot be used again while a migration moves away from it", () => {
  const project = new Project().code(`data(stack, "a", "database");`).synth();
  const { migration } = project.code(`data(stack, "b", "database");`).json(["generate"]);
  project.code(`data(stack, "b", "database"); data(stack, "a", "cache");`);
  expect(project.json(["generate"], 1).findings).toMatchObject([{ code: "source-still-declared", path: migration }]);
  expect(project.attemptSynth().output).toContain("source-still-declared");
  expect(project.attemptSynth().output).toMatch(/Fix: .*prune/);
  expect(project.attemptSynth().output).not.toContain("except");
});

test("an object cannot move to where a lagging state still has one that was to be destroyed", () => {
  const project = new Project().code(`data(stack, "a", "old database"); data(stack, "b", "new database");`).synth();
  project.code(`data(stack, "b", "new database");`).json(["generate", "--destroy", "terraform_data.a"]);
  const { findings } = project.code(`data(stack, "a", "new database");`).json(["generate"], 1);
  expect(findings).toMatchObject([{ code: "address-reused", address: "terraform_data.a" }]);
});

test("a renamed module is one move, with what was renamed or taken out inside it", () => {
  const project = new Project();
  const inside = (...names: [string, string][]) =>
    names
      .map(([name, value]) => `resource "terraform_data" "${name}" {\n  triggers_replace = "${value}"\n}\n`)
      .join("");
  project.write("modules/net/main.tf", inside(["vpc", "vpc"], ["nat", "gateway"], ["dns", "zone"], ["ip", "address"]));
  project.deploy(`localModule(stack, "net", "./modules/net");`);
  project.write("modules/net/main.tf", inside(["vpc", "vpc"], ["egress", "gateway"], ["ip", "address"]));
  const { result } = generateAndApply(
    project.code(`localModule(stack, "network", "./modules/net"); data(stack, "dns", "zone");`),
  );
  expect(moves(result)).toEqual({
    "module.net": "module.network",
    "module.network.terraform_data.nat": "module.network.terraform_data.egress",
    "module.network.terraform_data.dns": "terraform_data.dns",
  });
});

test("a resource with computed keys moves as a whole", () => {
  const app = (id: string) => `
    const names = new lib.TerraformVariable(stack, "names", { type: "list(string)", default: ["a", "b"] });
    data(stack, "${id}", "member", { forEach: lib.TerraformIterator.fromList(names.listValue) });`;
  const project = new Project().deploy(app("old"));
  expect(project.code(app("new")).attemptSynth().output).toContain("object-lost");
  const { plan } = generateAndApply(project);
  expect(Object.keys(plan.previous)).toHaveLength(2);
});

test("a cloud backend is neither reached nor changed", () => {
  const app = (id: string) => `
    const stack = new lib.TerraformStack(app, "main");
    new lib.CloudBackend(stack, { hostname: "hcp.invalid", organization: "demo", workspaces: new lib.NamedCloudWorkspace("main") });
    data(stack, "${id}", "database");`;
  const project = new Project().code(app("a"), { stack: false }).synth();
  const { terraform: settings } = project.deployment.config();
  project.code(app("b"), { stack: false }).json(["generate"], 0, { TERRAFORM_BINARY_NAME: "none-is-needed" });
  expect(project.synth().deployment.config()).toMatchObject({
    terraform: settings,
    moved: [{ from: "terraform_data.a", to: "terraform_data.b" }],
  });
});

test("an object that was destroyed does not excuse the loss of a later one with its name", () => {
  const project = new Project().code(`data(stack, "a", "first");`).synth();
  project.code("").json(["generate", "--destroy", "terraform_data.a"]);
  project.code(`data(stack, "a", "second");`).synth();
  expect(project.code("").attemptSynth().output).toContain("object-lost");
  expect(project.json(["generate", "--undeployed", "terraform_data.a"]).migration).toBeUndefined();
  project.synth();
});

test("a declaration that is deleted before generate has run becomes a migration", () => {
  const project = new Project().code(`data(stack, "a", "one");`).synth();
  project.code(`new Moved(stack, "m", { fromPath: "a", to: data(stack, "b", "two") });`).synth();
  expect(moves(project.code(`data(stack, "b", "three");`).json(["generate"]))).toEqual({
    "terraform_data.a": "terraform_data.b",
  });
});

test("wrong answers are refused, and change nothing", () => {
  const app = (id: string) => `for (const name of ["dev", "prod"]) {
    const own = new lib.TerraformStack(app, name); data(own, "stays", "s"); data(own, "${id}", "${id}"); }`;
  const project = new Project().code(app("old"), { stack: false }).synth();
  const before = project.code(app("fresh"), { stack: false }).history();
  for (const [answer, message] of [
    ["--forget terraform_data.old", "Write one of: dev:terraform_data.old, prod:terraform_data.old"],
    ["--forget dev:terraform_data.typo", "No snapshot has"],
    ["--destroy dev:terraform_data.stays", "still declares"],
    ["--move dev:terraform_data.old=terraform_data.typo", "does not declare"],
    ["--move dev:terraform_data.old=prod:terraform_data.typo", "prod does not declare"],
    [
      "--move dev:terraform_data.stays=terraform_data.fresh --move dev:terraform_data.old=terraform_data.stays --reorder dev:terraform_data.old",
      "answers no question",
    ],
    ["--transfer dev:=qa:", "none of the stacks"],
    ["--state dev:=default", "is gone from the app"],
    ["--move dev:terraform_data.old", "OLD=NEW"],
    ["--forget qa:terraform_data.old", "The stacks are: dev, prod"],
    ["--forget dev:", "is gone from the app"],
  ] as const) {
    expect(project.json(["generate", ...answer.split(" ")], 2).error).toContain(message);
  }
  const occupied = project.json(["generate", "dev", "--move", "terraform_data.old=terraform_data.stays"], 1);
  expect(occupied.questions[0].reason).toContain("another object there");
  expect(project.json(["generate", "dev", "--forget", "terraform_data.old", "--dry-run"]).migration).toBeDefined();
  expect(project.history()).toEqual(before);
});
