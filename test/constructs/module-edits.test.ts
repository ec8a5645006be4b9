// ProviderMove where the module stays, and the synth has to stop.
import * as fs from "node:fs";
import * as path from "node:path";
import { ProviderMove } from "cdktf-migrate";
import { localModule, provider } from "../support/resources";
import { type Build, Deployment, expectEmpty } from "../support/terraform";
import { SETUP, setups, summarize } from "./scenarios";
import { problemsOf } from "./synth";

const OWN = 'provider "random" {}\nresource "random_pet" "x" {}\nresource "random_pet" "y" {}';

describe.each(setups.crossed)(SETUP, (options) => {
  test("the printed edit makes a nested module that is gone work", () => {
    const deployment = new Deployment(options);
    deployment.write("modules/outer/main.tf", 'module "n" {\n  source = "./n"\n}');
    deployment.write("modules/outer/n/main.tf", OWN);
    deployment.synth((stack) => localModule(stack, "m", "./modules/outer"));
    deployment.apply();

    deployment.write("modules/outer/main.tf", "");
    const after: Build = (stack) => {
      const module = { module: localModule(stack, "m", "./modules/outer"), address: "module.n" };
      new ProviderMove(stack, "p", { module, providers: [provider(stack, "random", "r")], remaining: "forget" });
    };
    const problems = problemsOf(after, deployment);
    expect(problems).toMatchObject([{ code: "module-edit-needed", address: "module.m.module.n" }]);
    for (const edit of problems[0]!.fix.split(/^(?=In |Create )/m)) {
      const [, directory, text] = /^\w+ (\S+?)(?:\/main\.tf with|, add|, declare):\n([^]*)/.exec(edit)!;
      fs.mkdirSync(path.join(deployment.directory, directory!), { recursive: true });
      fs.appendFileSync(path.join(deployment.directory, directory!, "main.tf"), `${text}\n`);
    }

    deployment.synth(after);
    expect(summarize(deployment.plan())).toEqual(["x", "y"].map((id) => `forget module.m.module.n.random_pet.${id}`));
    deployment.apply();
    expectEmpty(deployment.plan());
  });

  test("a mistyped resource stops the synth", () => {
    const deployment = new Deployment(options);
    deployment.write("modules/inner/main.tf", OWN);
    deployment.synth((stack) => localModule(stack, "m", "./modules/inner"));
    deployment.apply();

    deployment.write("modules/inner/main.tf", 'resource "random_pet" "y" {}');
    const problems = problemsOf((stack) => {
      const [module, providers] = [localModule(stack, "m", "./modules/inner"), [provider(stack, "random")]];
      new ProviderMove(stack, "p", {
        module,
        providers,
        resources: { "random_pet.typo": "forget" },
        remaining: "forget",
      });
    }, deployment);
    expect(problems).toMatchObject([
      { address: "module.m.random_pet.x", fix: 'Add "random_pet.x": "forget" to resources.' },
    ]);
  });
});
