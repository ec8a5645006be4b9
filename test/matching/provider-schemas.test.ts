import { digestValue, WITHHELD } from "../../lib/matching/digest";
import { Deployment } from "../support/terraform";

/** For each sensitive argument of a block, at any depth, a body that sets nothing else. */
function listSensitiveBodies({ attributes = {}, block_types = {} }: any): Record<string, unknown>[] {
  return Object.entries<any>({ ...attributes, ...block_types }).flatMap(([name, member]) => {
    if (member.computed && !member.optional) return [];
    if (member.sensitive || member.write_only) return [{ [name]: "482913" }];
    return listSensitiveBodies(member.block ?? member.nested_type ?? {}).map((body) => ({ [name]: [body] }));
  });
}

test("no argument that a real provider marks as sensitive gets a digest", () => {
  const deployment = new Deployment();
  const names = ["azurerm", "google", "random"];
  const required_providers = Object.fromEntries(names.map((name) => [name, { source: `hashicorp/${name}` }]));
  deployment.useConfig({ terraform: { required_providers } });
  const { provider_schemas } = JSON.parse(deployment.run("providers", "schema", "-json"));
  const sensitiveArguments = Object.values<any>(provider_schemas)
    .flatMap(({ resource_schemas }) => Object.entries<any>(resource_schemas))
    .flatMap(([type, { block }]) =>
      listSensitiveBodies(block)
        .flatMap(Object.entries)
        .map(([name, value]) => ({ type, name, value })),
    );
  expect(sensitiveArguments.length).toBeGreaterThan(500);
  expect(sensitiveArguments.filter(({ type, name, value }) => digestValue(type, name, value) !== WITHHELD)).toEqual([]);
});
