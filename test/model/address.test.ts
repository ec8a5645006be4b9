import { Construct } from "constructs";
import * as fc from "fast-check";
import { Address, AddressError } from "../../lib/model/address";
import { logicalId } from "../../lib/model/logical-id";
import { awkwardKey, literal, runs } from "../properties/keys";
import { frameworks } from "../support/frameworks";

test("an address survives printing, however its keys are escaped", async () => {
  const key = fc.oneof(
    awkwardKey,
    fc.string({ unit: "binary" }),
    fc.string({ unit: fc.constantFrom(...'$%{}"\\n') }),
    fc.nat(),
  );
  const property = fc.property(key, key, (outer, inner) => {
    const address = new Address("t", "a", inner, new Address("module", "m", outer));
    expect(Address.parse(address.text)).toEqual(address);
    expect(Address.parse(`module.m[${literal(outer)}].t.a[${literal(inner)}]`)).toEqual(address);
  });
  await fc.assert(property, runs(1000));
});

test.each(["", "a", "data.t.a", "t.a.b", "t.a[-1]", "t.a[k]", 't.a["${k}"]', 't.a["k]', "module.m."])(
  "%j is no address",
  (text) => {
    expect(() => Address.parse(text)).toThrow(AddressError);
  },
);

test.each(frameworks)("logical ids are those of $name", async ({ lib }) => {
  const id = fc.constantFrom(
    "Default",
    "Resource",
    "a",
    "ba",
    "a.b",
    "my-x_y",
    "é z",
    "l".repeat(130),
    "m".repeat(256),
  );
  const paths = fc.array(id, { minLength: 1, maxLength: 5 }).filter((ids) => ids.some((each) => each !== "Default"));
  const property = fc.property(paths, (ids) => {
    const stack = new lib.TerraformStack(new Construct(undefined as never, ""), "main");
    const scope = ids.slice(0, -1).reduce((parent: Construct, each) => new Construct(parent, each), stack);
    expect(logicalId(ids)).toBe(new lib.TerraformElement(scope, ids.at(-1)!).friendlyUniqueId);
  });
  await fc.assert(property, runs(300));
});
