// Enough of HCP Terraform to keep state for `cloud {}` and `backend "remote"`. Plans run locally.
import * as fs from "node:fs";
import * as path from "node:path";
import { proxyEnv } from "../../../scripts/toolchain";
import { type Json, listen, type Reply, type Request, type Route, type Start } from "./server";

/** The settings that reach this stand-in, less `workspaces`. Seed one as `{ NAME: { tags?: [...], state?: {...} } }`. */
export const hcpSettings = { hostname: "hcp.invalid", organization: "demo" } as const;

interface Workspace {
  readonly name: string;
  readonly tags: string[];
  locked: boolean;
  /** As it was uploaded, since parsing would round big numbers. */
  state?: string;
}

interface StateHeader {
  readonly serial: number;
  readonly lineage: string;
  readonly outputs?: Record<string, { value: unknown; type: unknown; sensitive?: boolean }>;
}

const organization = `/api/v2/organizations/${hcpSettings.organization}`;
const byId = "/api/v2/workspaces/ws-(?<name>[^/]+)";

const refusal = (status: number, title: string): Reply => ({
  status,
  body: { errors: [{ status: `${status}`, title }] },
});
const notFound = refusal(404, "not found");
const attributesOf = ({ body }: Request): Json => (body.data as { attributes: Json }).attributes;
const headerOf = (state: string): StateHeader => JSON.parse(state) as StateHeader;

function workspaceData({ name, tags, locked }: Workspace): Json {
  const execution = { "execution-mode": "local", operations: false, "terraform-version": "latest" };
  return { type: "workspaces", id: `ws-${name}`, attributes: { name, locked, "tag-names": tags, ...execution } };
}

function showWorkspace(workspace: Workspace): Reply {
  return { body: { data: workspaceData(workspace) } };
}

function showStateVersion({ name, state }: Workspace, { origin }: Request): Reply {
  if (state === undefined) return notFound;
  const { serial } = headerOf(state);
  const attributes = { serial, status: "finalized", "hosted-state-download-url": `${origin}/states/${name}` };
  return { body: { data: { type: "state-versions", id: `sv-${name}-${serial}`, attributes } } };
}

function outputsData({ name, state }: Workspace): Json[] {
  return Object.entries(headerOf(state ?? "{}").outputs ?? {}).map(([output, { value, type, sensitive = false }]) => ({
    type: "state-version-outputs",
    id: `${name}.${output}`,
    attributes: { name: output, value, sensitive, "detailed-type": type },
  }));
}

function setLock(workspace: Workspace, { params }: Request): Reply {
  const locked = params.action === "lock";
  if (workspace.locked === locked) return refusal(409, locked ? "already locked" : "not locked");
  workspace.locked = locked;
  return showWorkspace(workspace);
}

function storeState(workspace: Workspace, request: Request): Reply {
  const { state, serial, lineage, force } = attributesOf(request);
  // The client asks for an upload URL first, and sends the state inline when it reads these words.
  if (typeof state !== "string") return refusal(422, "param is missing or the value is empty: state");
  if (!workspace.locked) return refusal(409, "lock the workspace first");
  const stored = workspace.state === undefined || force ? undefined : headerOf(workspace.state);
  if (stored && (stored.lineage !== lineage || stored.serial > Number(serial))) return refusal(409, "stale state");
  workspace.state = Buffer.from(state, "base64").toString();
  return { ...showStateVersion(workspace, request), status: 201 };
}

function routes(workspaces: Map<string, Workspace>): Route[] {
  const route = (
    method: Route["method"],
    pattern: string,
    handle: Route["handle"],
    effect?: Route["effect"],
  ): Route => ({
    method,
    pattern: new RegExp(`^${pattern}$`),
    handle,
    effect,
  });

  const found =
    (handle: (workspace: Workspace, request: Request) => Reply) =>
    (request: Request): Reply => {
      const workspace = workspaces.get(request.params.name ?? "");
      return workspace ? handle(workspace, request) : notFound;
    };

  const list = ({ query }: Request): Reply => {
    const wanted = query.get("search[tags]")?.split(",") ?? [];
    const data = [...workspaces.values()].filter(({ tags }) => wanted.every((tag) => tags.includes(tag)));
    return { body: { data: data.map(workspaceData), meta: { pagination: { "current-page": 1, "total-pages": 1 } } } };
  };

  const create = (request: Request): Reply => {
    const workspace = { name: String(attributesOf(request).name), tags: [], locked: false };
    if (workspaces.has(workspace.name)) return refusal(422, "the name is in use");
    workspaces.set(workspace.name, workspace);
    return { ...showWorkspace(workspace), status: 201 };
  };

  const showOutput = (workspace: Workspace, { params }: Request): Reply => {
    const data = outputsData(workspace).find(({ id }) => id === params.id);
    return data ? { body: { data } } : notFound;
  };

  const entitlements = { type: "entitlement-sets", id: "org", attributes: { operations: true, "state-storage": true } };
  return [
    route("GET", "/api/v2/ping", () => ({ headers: { "TFP-API-Version": "2.6" }, body: {} })),
    route("GET", `${organization}/entitlement-set`, () => ({ body: { data: entitlements } })),
    route("GET", `${organization}/workspaces`, list),
    route("POST", `${organization}/workspaces`, create, "create"),
    route("GET", `${organization}/workspaces/(?<name>[^/]+)`, found(showWorkspace)),
    route("GET", byId, found(showWorkspace)),
    // As a server without key-value tags answers.
    route("GET", `${byId}/tag-bindings`, () => notFound),
    route("PATCH", byId, found(showWorkspace), "update"),
    // Every plan locks, so a lock does not count as a write.
    route("POST", `${byId}/actions/(?<action>lock|unlock|force-unlock)`, found(setLock)),
    route("GET", `${byId}/current-state-version`, found(showStateVersion)),
    route("POST", `${byId}/state-versions`, found(storeState), "create"),
    route(
      "GET",
      "/states/(?<name>[^/]+)",
      found(({ state }) => (state ? { body: state } : notFound)),
    ),
    route(
      "GET",
      `${byId}/current-state-version-outputs`,
      found((workspace) => ({ body: { data: outputsData(workspace) } })),
    ),
    route("GET", "/api/v2/state-version-outputs/(?<id>(?<name>[^.]+)\\..+)", found(showOutput)),
  ];
}

/** Its TF_CLI_CONFIG_FILE extends the toolchain's, so its environment goes after the tool's. */
export const startHcp: Start = async (setup) => {
  const workspaces = Object.entries(setup.seed).map(([name, { tags = [], state }]): [string, Workspace] => [
    name,
    { name, tags: tags as string[], locked: false, state: state ? JSON.stringify(state) : undefined },
  ]);
  const origin = `http://${await listen(setup, routes(new Map(workspaces)))}`;

  // A `host` block takes the place of service discovery, which would need TLS.
  const services = ["tfe.v2", "tfe.v2.1"].map((service) => `    "${service}" = "${origin}/api/v2/"\n`).join("");
  const cliConfig = path.join(setup.directory, "cli.tfrc");
  const host = `host "${hcpSettings.hostname}" {\n  services = {\n${services}  }\n}\n`;
  fs.writeFileSync(cliConfig, fs.readFileSync(setup.cliConfig, "utf8") + host);
  return { ...proxyEnv(origin), TF_CLI_CONFIG_FILE: cliConfig, TF_TOKEN_hcp_invalid: "stand-in" };
};
