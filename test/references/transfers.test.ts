import { frameworks } from "../support/frameworks";
import { tools } from "../support/terraform";
import { Stacks } from "../transfer/stacks";

const NAMES = ["reader", "legacy", "core"];

/** The reader's values stay, so any change shows in its plan. */
const app = (home: string, suffix = "") => `
  data(legacy, "stays"); data(core, "stays");
  const db = resource(${home}, "db${suffix}", "terraform_data");
  const zones = resource(${home}, "zones", "terraform_data", {}, { forEach: each(["eu", "us"]) });
  data(reader, "plain", db.getStringAttribute("id"));
  data(reader, "picked", lib.Fn.lookupNested(zones.fqn, ["eu", "id"]));
  data(reader, "all", lib.Fn.keys(zones.fqn));`;

test("a consumer plans as soon as transfer has run, whichever producer applies first", () => {
  const stacks = new Stacks().code(NAMES, app("legacy")).apply("legacy", "core", "reader");
  stacks.code(
    NAMES,
    `${app("core", "-v2")}
    new Transfer(core, "move-db", { fromStack: legacy, fromPath: "db", to: db });
    new Transfer(core, "move-zones", { fromStack: legacy, to: zones });`,
  );
  stacks.transfer();
  stacks.expectEmptyPlans("reader");
  for (const stack of ["legacy", "core"]) stacks.apply(stack).expectEmptyPlans("reader");
});

test.each([
  { tool: tools[0]!, framework: frameworks[0], hcl: false },
  { tool: tools.at(-1)!, framework: frameworks[1], hcl: true },
])("a consumer reads the old stack until the new one has imported: $tool.name, $framework.name", (options) => {
  const stacks = new Stacks(options).code(NAMES, app("legacy")).apply("legacy", "core", "reader");
  const id = (name: string) => JSON.stringify(stacks.ids("legacy")[`terraform_data.${name}`]);
  expect(stacks.code(NAMES, app("core", "-v2")).attempt("reader", "plan").output).toContain("Unsupported attribute");
  stacks.code(
    NAMES,
    `${app("core", "-v2")}
    new Transfer(core, "move-db", { fromStack: legacy, fromPath: "db", to: db, id: ${id("db")} });
    new Transfer(core, "move-zones", { fromStack: legacy, to: zones, ids: { eu: ${id('zones["eu"]')}, us: ${id('zones["us"]')} } });`,
  );
  const manifest = JSON.parse(stacks.project.read("cdktf.out/manifest.json"));
  expect(manifest.stacks.reader.dependencies).toEqual(["core", "legacy"]);
  stacks.expectEmptyPlans("reader");
  for (const stack of ["core", "legacy"]) stacks.apply(stack).expectEmptyPlans("reader");
});
