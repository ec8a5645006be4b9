import { editState, installExample, listed, withOldProviders } from "../doctor/support";
import { Project } from "../support/project";
import { withProxmox } from "../support/stand-ins/proxmox";
import { expectEmpty } from "../support/terraform";

test("0 and 1 become bools, in nested blocks too, and 7 stops the repair", () => {
  const project = new Project({ tool: withProxmox(withOldProviders({ random: "3.1.0" })) });
  const { deployment } = project;
  installExample(project, "zero-one-bools");
  const use = (version: string) =>
    project.code(
      `const stack = new (require("./${version}").VmStack)(app, "main");
       new lib.LocalBackend(stack, { path: __dirname + "/terraform.tfstate" });`,
      { stack: false, track: "" },
    );
  use("before").synth().deployment.apply();
  const { result } = deployment.state().resources[1].instances[0].attributes;
  editState(project, ({ suffix }) => Object.assign(suffix.instances[0].attributes, { special: 0, upper: 7 }));
  use("after").synth();
  expect(() => deployment.plan()).toThrow("bool is required");

  const broken = project.read("terraform.tfstate");
  const refused = project.cli(["doctor", "--fix", "--yes"]);
  expect(refused.status).toBe(1);
  expect(refused.output).toContain("State holds upper as number 7, and the provider's schema has bool.");
  expect(refused.output).toContain(
    `{ resource: "random_string.suffix", mapValues: { "upper": [[7, TRUE_OR_FALSE]] } }`,
  );
  expect(refused.output).not.toContain(result);
  expect(project.read("terraform.tfstate")).toBe(broken);

  editState(project, ({ suffix }) => (suffix.instances[0].attributes.upper = 1));
  expect(listed(project.json(["doctor", "--fix", "--yes"]).repairs)).toEqual([
    "attribute-mismatch proxmox_vm_qemu.db disk[0].backup",
    "attribute-mismatch proxmox_vm_qemu.db disk[1].backup",
    "attribute-mismatch random_string.suffix special",
    "attribute-mismatch random_string.suffix upper",
  ]);
  expect(deployment.state().resources.map(({ instances }: any) => instances[0].attributes)).toMatchObject([
    { disk: [{ backup: true }, { backup: false }] },
    { special: false, upper: true, result },
  ]);
  expectEmpty(deployment.plan());
});
