import type { TerraformStack } from "cdktf";
import { type DiagnosticCode, Import, Moved, ProviderMove, Reimport, Removed, Transfer } from "cdktf-migrate";
import { Construct } from "constructs";
import { frameworks } from "../support/frameworks";
import { data, localModule, pet, provider } from "../support/resources";
import { type Build, Deployment } from "../support/terraform";
import { each, group } from "./scenarios";
import { problemsOf } from "./synth";

const T = "terraform_data";
const move = (s: Construct, from: string, to: string, id = "x") =>
  new Moved(s, id, { from: `${T}.${from}`, to: `${T}.${to}` });

/** The construct at fault is always `x`. */
type Row = [name: string, code: DiagnosticCode, address: string | undefined, fix: RegExp, build: Build];

// prettier-ignore
const findings: Row[] = [
  ["a target that is not declared", "target-not-declared", `${T}.b`, /pass the construct/, (s) => move(s, "a", "b")],
  ["a string for an index", "target-not-declared", `${T}.b["0"]`, /0, not "0"/, (s) => [data(s, "b", "v", { count: 1 }), move(s, "a", 'b["0"]')]],
  ["a key that is not declared", "target-not-declared", `${T}.a["typo"]`, /one of its keys/, (s) => new Moved(s, "x", { to: data(s, "a", "v", each(s, "new")), keys: { old: "typo" } })],
  ["a target missing from a module", "target-not-declared", `module.m.${T}.typo`, /Correct the address/, (s) => new Moved(s, "x", { fromPath: "a", to: { module: localModule(s, "m", "./modules/one"), address: `${T}.typo` } })],
  ["an import to nowhere", "target-not-declared", `${T}.a`, /pass the construct/, (s) => new Import(s, "x", { to: `${T}.a`, id: "i" })],
  ["one id for a loop", "target-not-declared", `${T}.a`, /keys in ids/, (s) => new Import(s, "x", { to: data(s, "a", "v", each(s, "k")), id: "i" })],
  ["a name that is reused", "source-still-declared", `${T}.a`, /"a-v2"/, (s) => [data(s, "a"), data(s, "b"), move(s, "a", "b")]],
  ["an index shift in place", "source-still-declared", `${T}.a[1]`, /keys: \[\[1, 0\]/, (s) => new Moved(s, "x", { to: data(s, "a", "v", { count: 2 }), keys: [[1, 0], [2, 1]] })],
  ["a swap of keys", "source-still-declared", `${T}.a["p"]`, /new id/, (s) => new Moved(s, "x", { to: data(s, "a", "v", each(s, "p", "q")), keys: { p: "q", q: "p" } })],
  ["a rename back", "same-address", `${T}.a`, /delete this declaration/, (s) => { const to = data(s, "a"); new Moved(s, "x", { fromPath: "a", to }); new Moved(s, "y", { fromPath: "b", to }); }],
  ["a re-import in place", "same-address", `${T}.a`, /"a-v2"/, (s) => new Reimport(s, "x", { fromPath: "a", to: data(s, "a"), id: "i" })],
  ["a cycle", "move-cycle", `${T}.a`, /Delete the move/, (s) => [move(s, "a", "b"), move(s, "b", "a", "y")]],
  ["two targets for one source", "ambiguous-move", `${T}.a`, /Keep one/, (s) => [data(s, "b"), data(s, "c"), move(s, "a", "b", "w"), move(s, "a", "c")]],
  ["an empty subtree", "nothing-to-move", undefined, /holds the resources/, (s) => new Moved(s, "x", { fromPath: "a", to: group(s, "b") })],
  ["a removal of what is declared", "removed-still-declared", `${T}.a`, /Delete the construct/, (s) => [data(s, "a"), new Removed(s, "x", { from: `${T}.a` })]],
  ["a removal of a declared key", "removed-still-declared", `${T}.a["k"]`, /or key/, (s) => [data(s, "a", "v", each(s, "k")), new Removed(s, "x", { from: `${T}.a["k"]` })]],
  ["a removal of what moves", "conflicting-removal", `${T}.a`, /Keep one/, (s) => [data(s, "b"), move(s, "a", "b", "w"), new Removed(s, "x", { from: `${T}.a` })]],
  ["two ids for one resource", "duplicate-import", `${T}.a`, /Keep one/, (s) => { const to = data(s, "a"); ["w", "x"].forEach((id) => new Import(s, id, { to, id })); }],
  ["a lazy id that is empty", "empty-import-id", `${T}.a`, /Give the id/, (s, { Lazy }) => new Import(s, "x", { to: data(s, "a"), id: Lazy.stringValue({ produce: () => "" }) })],
  ["an import into a remote module", "import-unprotected", `module.m.${T}.a`, /allowReplace: true/, (s) => new Import(s, "x", { to: { module: localModule(s, "m", "acme/net/aws"), address: `${T}.a` }, id: "i" })],
  ["a passthrough with no choice for the rest", "remaining-required", "module.m", /remaining: "forget"/, (s) => new ProviderMove(s, "x", { module: "module.m", providers: [provider(s, "random")] })],
  ["a passthrough beside a move out of the module", "remaining-required", "module.m", /remaining: "forget"/, (s) => [new Moved(s, "w", { from: `module.m.${T}.typo`, to: data(s, "b") }), new ProviderMove(s, "x", { module: localModule(s, "m", "./modules/one"), providers: [provider(s, "random")] })]],
  ["two providers for one name", "provider-conflict", "module.m", /moduleAlias/, (s) => new ProviderMove(s, "x", { module: "module.m", providers: [provider(s, "random"), provider(s, "random", "r")], remaining: "destroy" })],
  ["leftovers that remote state hides", "remaining-unenforceable", "module.m", /terraform state list/, (s) => { s.addOverride("terraform.cloud", { organization: "acme" }); new ProviderMove(s, "x", { module: localModule(s, "m", "./modules/one"), providers: [provider(s, "random")], remaining: "forget" }); }],
  ["a provider block that is still there", "module-edit-needed", "module.m", /delete the block provider "random"/, (s) => new ProviderMove(s, "x", { module: localModule(s, "m", "./modules/configured"), providers: [provider(s, "random")] })],
  ["a flood of old paths", "too-many-old-paths", undefined, /Delete the declarations/, (s) => { const to = data(s, "a"); for (let i = 0; i < 1000; i++) new Moved(s, `d${i}`, { fromPath: `old${i}`, to }); new Moved(s, "x", { fromPath: "last", to }); }],
];

const anyProps = (props: object | undefined) => props as never;

// prettier-ignore
const misuse: Row[] = [
  ["an address as a path", "invalid-props", undefined, /Write from: "terraform_data.a"/, (s) => new Moved(s, "x", { fromPath: `${T}.a`, to: data(s, "b") })],
  ["an address as a path, with an address as the target", "invalid-props", undefined, /Write from: "terraform_data.a"/, (s) => new Moved(s, "x", { fromPath: `${T}.a`, to: `${T}.b` })],
  ["an address in a module as a path", "invalid-props", undefined, /Write from: "module.m.terraform_data.a"/, (s) => new Moved(s, "x", { fromPath: `module.m.${T}.a`, to: data(s, "b") })],
  ["an address as the path of a removal", "invalid-props", undefined, /Write from: "terraform_data.a"/, (s) => new Removed(s, "x", { fromPath: `${T}.a`, type: T })],
  ["an address as the path of a re-import", "invalid-props", undefined, /Write from: "terraform_data.a"/, (s) => new Reimport(s, "x", { fromPath: `${T}.a`, to: data(s, "b"), id: "i" })],
  ["an address as the path of a provider's module", "invalid-props", undefined, /Write module: "module.m"/, (s) => new ProviderMove(s, "x", { fromPath: "module.m", providers: [provider(s, "random")], remaining: "forget" })],
  ["a path that starts with the stack", "invalid-props", undefined, /fromPath: "\/a"\..*"\.\/main\/a"/, (s) => new Moved(s, "x", { fromPath: "main/a", to: data(s, "b") })],
  ["an absolute path that starts with the stack", "invalid-props", undefined, /fromPath: "\/a"\..*"\/\.\/main\/a"/, (s) => new Removed(s, "x", { fromPath: "/main/a", type: T })],
  ["a path that starts with the source stack", "invalid-props", undefined, /fromPath: "\/a"/, (s, lib, app) => new Transfer(s, "x", { fromStack: new lib.TerraformStack(new Construct(app, "eu"), "old"), fromPath: "eu/old/a", to: data(s, "b") })],
  ["no props", "invalid-props", undefined, /Pass an object/, (s) => new Moved(s, "x", anyProps(undefined))],
  ["a misspelt prop", "invalid-props", undefined, /fromPath/, (s) => new Moved(s, "x", anyProps({ frompath: "a", to: data(s, "b") }))],
  ["no change", "invalid-props", undefined, /Add fromPath/, (s) => new Moved(s, "x", { to: data(s, "b") })],
  ["a path out of the stack", "invalid-props", undefined, /relative to the scope/, (s) => new Moved(s, "x", { fromPath: "../a", to: data(s, "b") })],
  ["a provider as target", "invalid-props", undefined, /resource itself/, (s) => new Moved(s, "x", { fromPath: "a", to: provider(s, "random") })],
  ["a target in another stack", "invalid-props", undefined, /another state/, (s, lib, app) => new Moved(s, "x", { fromPath: "a", to: data(new lib.TerraformStack(app, "other"), "b") })],
  ["an index in a record", "invalid-props", undefined, /\[\[0, "eu"\]\]/, (s) => new Moved(s, "x", { to: data(s, "a"), keys: { 0: "eu" } })],
  ["a token as key", "invalid-props", undefined, /no token/, (s) => new Moved(s, "x", { to: data(s, "a"), keys: { k: pet(s, "p").getStringAttribute("id") } })],
  ["a number token in a key", "invalid-props", undefined, /no token/, (s) => new Moved(s, "x", { to: data(s, "a"), keys: { k: `n${pet(s, "p").getNumberAttribute("length")}` } })],
  ["a path with no type", "invalid-props", undefined, /Add type/, (s) => new Removed(s, "x", { fromPath: "a" })],
  ["a string for a flag", "invalid-props", undefined, /destroy: true/, (s) => new Removed(s, "x", anyProps({ from: `${T}.a`, destroy: "false" }))],
  ["forgetting with no provider", "invalid-props", undefined, /Add providers/, (s) => new ProviderMove(s, "x", { module: "module.m", resources: { [`${T}.a`]: "forget" } })],
  ["a path as address", "invalid-address", "logs", /use fromPath/, (s) => new Moved(s, "x", { from: "logs", to: data(s, "b") })],
  ["an empty id", "empty-import-id", undefined, /Give the id/, (s) => new Import(s, "x", { to: data(s, "a"), id: " " })],
  ["an undefined id", "empty-import-id", undefined, /Give the id/, (s) => new Import(s, "x", { to: data(s, "a"), id: undefined })],
  ["an undefined id in a workspace", "empty-import-id", undefined, /Give the id/, (s) => new Import(s, "x", anyProps({ to: data(s, "a"), idByWorkspace: { prod: undefined } }))],
];

describe.each(frameworks.map((framework, index) => ({ framework, hcl: index === 1 })))("$framework.name", (options) => {
  const deployment = new Deployment(options);
  deployment.write("modules/one/main.tf", `resource "${T}" "a" {}`);
  deployment.write("modules/configured/main.tf", 'provider "random" {\n  region = "eu"\n}');
  deployment.write("modules/broken/main.tf", '\nresource "a" "b" {\n  c = "open\n}');

  test.each([...findings, ...misuse])("%s", (_, code, address, fix, build) => {
    const problem = { code, path: "main/x", fix: expect.stringMatching(fix), ...(address && { address }) };
    expect(problemsOf(build, deployment)).toContainEqual(expect.objectContaining(problem));
  });

  test("a module that cannot be read", () => {
    const build: Build = (s) =>
      new Import(s, "x", { to: { module: localModule(s, "m", "./modules/broken"), address: "a.b" }, id: "i" });
    expect(problemsOf(build, deployment)).toMatchObject([
      { code: "module-unreadable", path: "modules/broken/main.tf:3" },
    ]);
  });

  test("the problems of all stacks come in one run", () => {
    const problems = problemsOf((main, lib, app) => {
      for (const s of [main, new lib.TerraformStack(app, "other")]) {
        move(s, "a", "b");
        new Removed(s, "y", { from: `${T}.${data(s, "c").node.id}` });
      }
    }, deployment);
    expect(problems.map(({ path }) => path)).toEqual(["main/x", "main/y", "other/x", "other/y"]);
  });
});

test("a framework of another shape", () => {
  const build: Build = (_, __, app) => {
    const render = () => ({});
    const fake = Object.assign(new Construct(app, "fake"), {
      [Symbol.for("cdktf/TerraformStack")]: true,
      prepareStack: render,
      toTerraform: render,
      toHclTerraform: render,
    });
    new Removed(fake, "x", { from: `${T}.a` });
    (fake as unknown as TerraformStack).toTerraform();
  };
  expect(problemsOf(build)).toMatchObject([{ code: "unsupported-framework", path: "fake" }]);
});
