import { isAmbientVariable } from "../../matching/values/machine";
import type { Diagnostic } from "../../model/diagnostics";
import { locationOf, textsIn, tryFindOutsideSetting } from "../../terraform/outside-settings";
import { type Backend, backendIn } from "../../terraform/settings";
import type { Reading } from "../status/readings";
import type { Site } from "../status/sites";
import { STATES_FILE, STATES_FORMAT } from "../status/states-file";

/** A backend that is set up from outside the code can be set up in other ways too, which nothing here can see. */
export function tryDescribeUnlisted(site: Site, backendConfig: readonly string[] = []): Diagnostic | undefined {
  if (site.listed || site.isGone) return undefined;
  const { name, configuration, homeDirectory } = site.stack;
  const backend = backendIn(configuration.files);
  const cause =
    backendConfig.length > 0 && backend.type !== "cloud"
      ? "it was given --backend-config"
      : (tryFindOutsideSetting(backend, homeDirectory, site.env) ?? tryFindSelector(site, backend));
  if (cause === undefined) return undefined;
  const example = { stack: name, name: "prod", backendConfig: ["prod.tfbackend"], env: { STAGE: "prod" } };
  return {
    code: "states-unlisted",
    path: name,
    message: `The stack may have states that cannot be discovered, since ${cause}.`,
    fix: `List them all in ${STATES_FILE}, each with the backendConfig or env that selects it, and commit that file:\n{ "format": "${STATES_FORMAT}", "version": 1, "states": [\n  ${JSON.stringify(example)}\n] }`,
  };
}

/** Words that an app's own default for a setting tends to be. */
const STAGES = "dev development test testing qa uat sandbox stage staging stg preprod prod production prd live".split(
  " ",
);

/** Looks among the words that locate the state for one that the app may choose anew in each run. */
function tryFindSelector({ stack, synthesis: { project } }: Site, backend: Backend): string | undefined {
  const words = (text: string): string => ` ${text.match(/[\p{L}\p{N}]+/gu)?.join(" ") ?? ""} `;
  const variables = Object.entries(stack.environment.variables).filter(([name]) => !isAmbientVariable(name));
  const inName = words(stack.name.replace(/(?<=[a-z])(?=[A-Z\d])/g, " ")).toLowerCase();
  const selectors = [
    ...variables.map(([name, value = ""]) => [value, `the value of the variable ${name}`] as const),
    ...Object.entries(project.context).flatMap(([key, value]) =>
      textsIn(value).map((text) => [text, `a value of the context key ${key}`] as const),
    ),
    ...STAGES.filter((stage) => !inName.includes(words(stage))).map((stage) => [stage, "the name of a stage"] as const),
  ].map(([value, what]) => [words(value), what] as const);
  for (const [setting, text] of locationOf(backend)) {
    // Where a value is part of the stack's name, another one gives another stack.
    const rest = words(text.replace(project.directory, "")).replaceAll(words(stack.name), " / ");
    const [, what] = selectors.find(([value]) => value.length > 3 && rest.includes(value)) ?? [];
    if (what !== undefined) return `its backend's ${setting} holds ${what}`;
  }
  return undefined;
}

/** Wrong settings read as an empty state, which has nothing pending. */
export function tryDescribeEmpty({ name, site, state, objects, markers, digest }: Reading): Diagnostic | undefined {
  const emptied = digest !== undefined && site.stack.configuration.blocks.size === 0;
  if (objects.length + markers.size > 0 || emptied) return undefined;
  return {
    code: "state-empty",
    path: name,
    message: "The state is empty, so it may not be the one that holds the stack's objects.",
    fix: `Check the backend's settings. Deploy or delete the workspace, or add "emptyWorkspaces": ${JSON.stringify([state.workspace])} to the stack's entry in ${STATES_FILE}.`,
  };
}

/** Whether the project says that the workspace holds nothing, and it does not. */
export function isKnownEmpty({ site, state, objects, markers }: Reading): boolean {
  return objects.length + markers.size === 0 && site.listed?.emptyWorkspaces.includes(state.workspace) === true;
}
