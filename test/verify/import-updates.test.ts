import { Project } from "../support/project";
import { startStandIn } from "../support/stand-ins";
import { expectEmpty } from "../support/terraform";
import { oldestTerraform, tools } from "../support/tools";
import { Root } from "../terraform/root";
import { found, verifyRoot } from "./support";

test.each([...tools, oldestTerraform])("on $name, a handwritten import that updates fails until allowed", (tool) => {
  const root = new Root(tool, {
    resource: { terraform_data: { changed: { input: "s3cret" }, unchanged: {} } },
    import: ["changed", "unchanged"].map((name) => ({ to: `terraform_data.${name}`, id: name })),
  });
  const { status, stdout, output } = verifyRoot(root, "--strict", "--format", "json");
  expect([status, found(JSON.parse(stdout))]).toEqual([1, ["import-updates terraform_data.changed"]]);
  expect(output).toContain("updates input, output in place");
  expect(output).not.toContain("s3cret");
  expect(verifyRoot(root, "--allow", "terraform_data.changed=an import cannot read input").status).toBe(0);
});

test("an Import, a Reimport and a Transfer with an id are each checked", () => {
  const project = new Project().code(
    `new Import(stack, "import", { to: resource(stack, "a", "terraform_data", { input: "x" }), id: "a" });
     new Reimport(stack, "reimport", { fromPath: "old", to: resource(stack, "b", "terraform_data", { input: "x" }), id: "b" });
     const source = new lib.TerraformStack(app, "source");
     new Transfer(stack, "transfer", { fromStack: source, to: resource(stack, "c", "terraform_data", { input: "x" }), id: "c" });`,
    { track: "" },
  );
  expect(found(project.json(["verify", "main", "--allow", "main:=new environment"], 1))).toEqual(
    ["a", "b", "c"].map((name) => `import-updates terraform_data.${name}`),
  );
});

test("an import that only marks a value as sensitive passes", () => {
  const root = new Root(tools[0]!, {
    resource: { random_integer: { a: { min: "${sensitive(1)}", max: 9 } } },
    import: [{ to: "random_integer.a", id: "5,1,9" }],
  });
  expect(JSON.parse(verifyRoot(root, "--format", "json").stdout)).toMatchObject({
    ok: true,
    stacks: [{ updated: [{ address: "random_integer.a", attributes: [] }] }],
  });
});

test("the update of an imported bucket that verify reports is one that the apply sends", async () => {
  const google = await startStandIn("google");
  const project = new Project({ env: google.env });
  const { deployment } = project;
  const createBucket = (id: string, team: string) =>
    `provider(stack, "google").addOverride("project", "acme");
     const bucket = resource(stack, "${id}", "google_storage_bucket", { name: "logs", location: "EU", labels: { team: "${team}" } });`;
  project.deploy(createBucket("old", "team-before"), { track: "" });
  google.takeWrites();

  const reimport = `new Reimport(stack, "reimport", { fromPath: "old", to: bucket, id: "logs" });`;
  const result = project
    .code(createBucket("new", "team-after") + reimport, { track: "" })
    .json(["verify"], 1, google.env);
  expect(result.findings).toMatchObject([{ code: "import-updates", message: expect.stringMatching(/\blabels\b/) }]);
  expect(JSON.stringify(result)).not.toContain("team-");
  expect(google.takeWrites()).toEqual([]);

  project.synth().deployment.apply();
  expect(google.takeWrites()).toEqual([expect.stringContaining("/storage/v1/b/logs")]);
  expectEmpty(deployment.plan());
});
