import * as fs from "node:fs";
import { Project } from "../support/project";
import { startStandIn } from "../support/stand-ins";
import { hcpSettings } from "../support/stand-ins/hcp";
import { terraform, tools } from "../support/tools";
import { dataEntry, dataResources, Root, stateOf } from "../terraform/root";
import { found, verifyRoot } from "./support";

const settings = JSON.stringify(hcpSettings).slice(1, -1);

test.each([
  ["cloud", `new lib.CloudBackend(stack, { ${settings}, workspaces: new lib.NamedCloudWorkspace("app-prod") })`, {}],
  [
    "cloud with tags",
    `new lib.CloudBackend(stack, { ${settings}, workspaces: new lib.TaggedCloudWorkspaces(["app"]) })`,
    { TF_WORKSPACE: "app-prod" },
  ],
  ["remote", `new lib.RemoteBackend(stack, { ${settings}, workspaces: new lib.NamedRemoteWorkspace("app-prod") })`, {}],
  [
    "remote with a prefix",
    `new lib.RemoteBackend(stack, { ${settings}, workspaces: new lib.PrefixedRemoteWorkspaces("app-") })`,
    { TF_WORKSPACE: "prod" },
  ],
])(
  "a rename behind %s fails until it is generated, and nothing is written there",
  async (_name, backend, variables) => {
    const hcp = await startStandIn("hcp", {
      "app-dev": { tags: ["app"] },
      "app-prod": { tags: ["app"], state: stateOf(dataEntry("old")) },
    });
    const env = { ...hcp.env, ...variables };
    const project = new Project();
    const code = (name: string) =>
      project.code(`const stack = new lib.TerraformStack(app, "main"); ${backend}; data(stack, "${name}", null);`, {
        stack: false,
      });
    code("old").synth();
    expect(found(code("new").json(["verify"], 1, env))).toEqual(["undeclared-destroy terraform_data.old"]);

    // Without the stand-in's settings, no backend is in reach.
    project.json(["generate", "--move", "terraform_data.old=terraform_data.new"]);
    expect(project.json(["verify", "--strict"], 0, env).stacks[0].moved).toEqual([
      { from: "terraform_data.old", to: "terraform_data.new" },
    ]);
    expect(hcp.takeWrites()).toEqual([]);
  },
);

test("variable files and backend settings reach Terraform, from the directory of the command", () => {
  const project = new Project().code(
    `const stack = new lib.TerraformStack(app, "main");
    stack.addOverride("terraform.backend", { local: { path: null } });
    const names = new lib.TerraformVariable(stack, "names", { type: "list(string)" });
    data(stack, "a", null, { forEach: lib.TerraformIterator.fromList(names.listValue) });`,
    { stack: false },
  );
  const entry = dataEntry("a");
  entry.instances[0].index_key = "x";
  project.write("prod.tfstate", JSON.stringify(stateOf(entry)));
  project.write("prod.tfbackend", `path = ${JSON.stringify(project.path("prod.tfstate"))}\n`);
  project.write("same.tfvars", 'names = ["x"]\n');
  project.write("other.tfvars", 'names = ["y"]\n');

  const fromFile = ["--backend-config", "prod.tfbackend", "--var-file", "same.tfvars"];
  expect(project.json(["verify", "--strict", ...fromFile]).stacks).toMatchObject([{ emptyState: false }]);
  const fromPair = ["--backend-config", `path=${project.path("prod.tfstate")}`, "--var-file", "other.tfvars"];
  expect(found(project.json(["verify", ...fromPair], 1))).toEqual(['undeclared-destroy terraform_data.a["x"]']);
});

describe.each(tools)("$name", (tool) => {
  const failure = (root: Root) => {
    const { status, stdout, output } = verifyRoot(root, "--format", "json");
    expect(status).toBe(2);
    expect(output.slice(stdout.length)).toContain("Error: ");
    return JSON.parse(stdout).findings;
  };
  const withState = (config: object, ...entries: object[]) => {
    const root = new Root(tool, config);
    root.write("terraform.tfstate", JSON.stringify(stateOf(...entries)));
    return root;
  };

  test("a provider configuration that is gone leads to Moved and ProviderMove", () => {
    const provider = 'module.m.provider["terraform.io/builtin/terraform"].gone';
    expect(failure(withState({}, { ...dataEntry("x"), module: "module.m", provider }))).toMatchObject([
      { code: "plan-failed", address: "module.m.terraform_data.x", fix: expect.stringMatching(/Moved.*ProviderMove/) },
    ]);
  });

  test("a state that cannot be decoded leads to doctor", () => {
    expect(failure(withState({}, { ...dataEntry("x"), type: "terraform_gone" }))).toMatchObject([
      { code: "plan-failed", fix: expect.stringContaining("cdktf-migrate doctor") },
    ]);
  });

  test("a block that Terraform refuses comes with the model's advice", () => {
    const config = { ...dataResources("a", "b"), moved: [{ from: "terraform_data.a", to: "terraform_data.b" }] };
    expect(failure(withState(config, dataEntry("a")))).toMatchObject([
      { code: "source-still-declared" },
      { code: "plan-failed" },
    ]);
  });

  test("prevent_destroy on what is not imported is an error of the plan", () => {
    const a = { triggers_replace: "new", lifecycle: { prevent_destroy: true } };
    expect(failure(withState({ resource: { terraform_data: { a } } }, dataEntry("a")))).toMatchObject([
      { address: "terraform_data.a", fix: expect.stringContaining("prevent_destroy") },
    ]);
  });

  test("an import that prevent_destroy stops is a finding", () => {
    const s = { length: 4, special: false, lifecycle: { prevent_destroy: true } };
    const root = new Root(tool, {
      resource: { random_string: { s } },
      import: [{ to: "random_string.s", id: "abcd" }],
    });
    const { status, stdout } = verifyRoot(root, "--format", "json");
    expect([status, found(JSON.parse(stdout))]).toEqual([1, ["import-replaces random_string.s"]]);
  });

  test.each(["-target=terraform_data.a", "-refresh-only"])(
    "a plan with %s, which hides a destroy, does not pass",
    (flag) => {
      const root = withState(dataResources("a"), dataEntry("a"), dataEntry("lost"));
      root.run("plan", flag, "-out=saved");
      const { status, stdout } = verifyRoot(root, "--plan", "root/saved", "--format", "json");
      expect(status).toBe(1);
      expect(JSON.parse(stdout)).toMatchObject({
        stacks: [{ status: "unverified" }],
        findings: [{ code: "plan-partial" }],
      });
      expect(fs.existsSync(root.path("saved"))).toBe(true);
    },
  );
});

test("a plan that was saved with an error does not pass", () => {
  const root = new Root(terraform, dataResources("a"));
  root.write("plan.json", JSON.stringify({ format_version: "1.2", errored: true }));
  expect(verifyRoot(root, "--plan", "root/plan.json", "--allow", "root:=please").status).toBe(2);
});
