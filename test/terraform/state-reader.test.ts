import * as fs from "node:fs";
import { StateReader, type TerraformOptions } from "../../lib/terraform";
import { FaultyTool } from "../support/faults";
import { oldestTerraform, terraform, type Tool, tools } from "../support/tools";
import { dataEntry, failureOf, Root, stateOf } from "./root";

const stateText = (name: string) => JSON.stringify(stateOf(dataEntry(name)));

/** A reader, and beside it an initialized backend as the judge. */
function open(tool: Tool, settings: object = {}, env: NodeJS.ProcessEnv = {}, options: Partial<TerraformOptions> = {}) {
  const config = { terraform: { backend: { local: { path: "own.tfstate", workspace_dir: "spaces" } }, ...settings } };
  const counter = new FaultyTool(tool);
  const [home, ours, other] = [new Root(tool, config), new Root(tool, config, env), new Root(tool, config, env)];
  const common = { ...options, homeDirectory: home.directory };
  const reader = new StateReader({ ...common, directory: ours.directory, env: { ...ours.env, ...counter.env } });
  return { home, counter, reader, judge: other.open({ ...common, withoutProviders: true }) };
}

test.each([...tools, oldestTerraform])(
  "on $name, a local state takes one process, and reads as after an init",
  async (tool) => {
    const { home, counter, reader, judge } = open(tool);
    expect(await reader.listWorkspaces()).toEqual(["default"]);
    expect((await reader.pullState("default")).exists).toBe(false);
    expect(fs.readdirSync(home.directory)).toEqual(["main.tf.json"]);

    home.write("own.tfstate", stateText("own"));
    for (const name of ["prod", "Dev"]) home.write(`spaces/${name}/terraform.tfstate`, stateText(name));
    home.write("spaces/notes.txt", "");
    fs.mkdirSync(home.path("spaces/new"));
    fs.symlinkSync(home.path("spaces/prod"), home.path("spaces/link"));

    const workspaces = await reader.listWorkspaces();
    expect(workspaces).toEqual(await judge.listWorkspaces());
    for (const name of workspaces) {
      expect((await reader.pullState(name)).text).toBe((await judge.inWorkspace(name).pullState()).text);
    }
    expect(counter.calls()).toEqual(Array(5).fill("state pull"));
    expect(home.read("own.tfstate")).toBe(stateText("own"));
  },
);

test("settings from outside the code lead to their state", async () => {
  const elsewhere = new Root(terraform, {}).write("other.tfstate", stateText("other"));
  for (const { home, reader } of [
    open(terraform, {}, {}, { backendConfig: [`path=${elsewhere}`] }),
    open(terraform, {}, { TF_CLI_ARGS_init: `-backend-config=path=${elsewhere}` }),
  ]) {
    home.write("own.tfstate", stateText("own"));
    expect((await reader.pullState("default")).objects().map(String)).toEqual(["terraform_data.other"]);
  }
});

test.each([
  ["a workspace that does not exist", {}, stateText("own"), "prdo"],
  ["a state that is cut off", {}, stateText("own").slice(0, 50), "default"],
  ["a state with a wrong entry", {}, stateText("own").replace("managed", "manged"), "default"],
  ["a version that the code rules out", { required_version: "< 1.0" }, stateText("own"), "default"],
])("%s fails as after an init", async (_, settings, text, workspace) => {
  const { home, reader, judge } = open(terraform, settings);
  home.write("own.tfstate", text);
  const { kind, message } = await failureOf(judge.inWorkspace(workspace).pullState());
  expect(await failureOf(reader.pullState(workspace))).toMatchObject({ kind, message });
});
