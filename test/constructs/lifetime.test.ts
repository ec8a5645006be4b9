// What happens to a deployment before and after the apply that a declaration is for.
import { Moved, ProviderMove, Removed } from "cdktf-migrate";
import { frameworks } from "../support/frameworks";
import { data, localModule, provider } from "../support/resources";
import { applyMigration, type Build, Deployment, expectEmpty, tools } from "../support/terraform";
import { group } from "./scenarios";

describe.each(tools)("$name", (tool) => {
  test("a deleted module needs its passthrough for one apply only", () => {
    const deployment = new Deployment({ tool });
    deployment.write("modules/own/main.tf", 'provider "null" {}\nresource "null_resource" "x" {}');
    deployment.synth((stack) => ["kept", "gone"].map((id) => localModule(stack, id, "./modules/own")));
    deployment.apply();

    deployment.synth((stack) => [provider(stack, "null"), new Removed(stack, "r", { from: "module.kept" })]);
    expect(() => deployment.plan()).toThrow(/Provider configuration not present\s+To work with module\.kept/);

    deployment.synth((stack) => {
      const providers = [provider(stack, "null")];
      new ProviderMove(stack, "forget", { module: "module.kept", providers, remaining: "forget" });
      new ProviderMove(stack, "destroy", { module: "module.gone", providers, remaining: "destroy" });
    });
    const { actions, previous } = deployment.plan();
    expect(
      Object.entries(actions)
        .map(([address, action]) => `${action} ${previous[address] ?? address}`)
        .sort(),
    ).toEqual(["delete module.gone.null_resource.x", "forget module.kept.null_resource.x"]);
    deployment.apply();

    deployment.synth(() => undefined);
    expectEmpty(deployment.plan());
  });

  test("an app changes from cdktf to cdktn, with a declaration applied and another pending", () => {
    const deployment = new Deployment({ tool, framework: frameworks[0] });
    const at =
      (path: string, ...oldPaths: string[]): Build =>
      (stack) => {
        data(group(stack, path), "a");
        for (const fromPath of oldPaths) new Moved(stack, `from-${fromPath}`, { fromPath, to: group(stack, path) });
      };
    deployment.synth(at("blue"));
    deployment.apply();
    deployment.synth(at("green", "blue"));
    deployment.apply();

    Object.assign(deployment, { framework: frameworks[1] });
    deployment.synth(at("green", "blue"));
    expectEmpty(deployment.plan());
    deployment.synth(at("red", "blue", "green"));
    expect(Object.keys(applyMigration(deployment).previous)).toHaveLength(1);
  });
});
