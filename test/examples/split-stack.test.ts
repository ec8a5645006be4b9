import * as fs from "node:fs";
import * as path from "node:path";
import * as ts from "typescript";
import { checkout } from "../support/shell";
import { startStandIn } from "../support/stand-ins";
import { hcpSettings } from "../support/stand-ins/hcp";
import { Stacks } from "../transfer/stacks";

test("splits the stack behind cloud, with the same passwords and no write to Google", async () => {
  const [google, hcp] = [await startStandIn("google"), await startStandIn("hcp")];
  const stacks = new Stacks({ env: { ...hcp.env, ...google.env, TF_CLOUD_HOSTNAME: hcpSettings.hostname } });
  const { project } = stacks;
  fs.symlinkSync(path.join(checkout, "node_modules/@cdktf"), project.path("node_modules/@cdktf"));
  const read = (name: string) => fs.readFileSync(path.join(checkout, `examples/split-stack/${name}.ts`), "utf8");
  const use = (source: string) => {
    for (const [name, text] of Object.entries({ settings: read("settings"), stacks: source })) {
      project.write(
        `${name}.js`,
        ts.transpile(text, { module: ts.ModuleKind.CommonJS, target: ts.ScriptTarget.ES2025 }),
      );
    }
    return stacks.code([], `require("./stacks").addStacks(app, "shop");`);
  };
  const objectsOf = (stack: string) =>
    Object.fromEntries(
      JSON.parse(stacks.run(stack, "state", "pull"))
        .resources.filter(({ type }: any) => !type.startsWith("terraform_"))
        .map(({ name, instances: [{ attributes }] }: any) => [name, attributes.result ?? attributes.id]),
    );

  use(read("before")).apply("shop");
  const { "db-password": staying, ...leaving } = objectsOf("shop");
  expect(google.takeWrites()).toEqual(["create /compute/v1/projects/acme/global/networks"]);

  const { status, output } = use(read("after")).project.cli(["transfer", "--yes"], stacks.env);
  expect({ status, output }).toEqual({ status: 0, output: expect.stringMatching(/1\. \W?shop-network\W+2\. \W?shop/) });
  expect(output).not.toContain(leaving["vpn-secret"]);
  stacks.expectEmptyPlans("shop", "shop-network");
  expect([objectsOf("shop"), objectsOf("shop-network")]).toEqual([{ "db-password": staying }, leaving]);
  expect(google.takeWrites()).toEqual([]);
});
