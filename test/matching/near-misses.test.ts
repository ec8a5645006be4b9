import { TerraformIterator } from "cdktf";
import { digestValue, WITHHELD } from "../../lib/matching/fingerprint";
import { matchObjects } from "../../lib/matching/match";
import { data } from "../support/resources";
import { inputOf } from "./compare";
import { scenario, score } from "./refactors";
import { synth } from "./synth";

it("sees a swap of values that only mention a key", () => {
  const looped = (map: Record<string, string>) =>
    synth((stack) => {
      const forEach = TerraformIterator.fromMap(map);
      data(stack, "all", forEach.value, { forEach });
    });
  const input = inputOf(looped({ a: "key one", b: "key two" }), looped({ a: "key two", b: "key one" }));
  expect(matchObjects(input).displacements).toMatchObject([{ kind: "swap" }]);
});

it.each(["Key 2", "primary key", "KMS key for the logs, rotated yearly."])("digests %j", (text) => {
  expect(digestValue("acme_thing", "name", text)).not.toBe(WITHHELD);
});

it.each([
  "key hunter2",
  "key=swordfish",
  "key: swordfish",
  "key 123456",
  "key 'swordfish'",
  "key\nswordfish",
  "api key swordfish",
  "swordfish, the master key",
  "the key for the door is swordfish",
  "tacacs key swordfish",
  "key for login, password swordfish",
  "--key swordfish",
  "pin 123",
  "token swordfish",
])("withholds %j", (text) => {
  expect(digestValue("acme_thing", "name", text)).toBe(WITHHELD);
});

it.each<Parameters<typeof scenario>>([
  [268430404, 38, ["edit", "add", "rename", "edit", "duplicate"]],
  [1821487643, 32, ["duplicate", "rename", "edit", "stale", "add"]],
  [296491009, 17, ["duplicate", "duplicate", "stale", "wrap", "unwrap"]],
  [1755521959, 22, ["stale", "stale", "rename", "delete", "duplicate"]],
])("does not take an exact copy for an original that was renamed and edited (%i)", (...parameters) => {
  const made = scenario(...parameters);
  expect(score(made, matchObjects(made.input)).wrong).toEqual([]);
});
