// Enough of Google Cloud for networks, peerings, empty buckets and reading a project.
import { proxyEnv } from "../../../scripts/toolchain";
import { failure, type Json, listen, type Reply, type Route, type Start } from "./server";

const networks = "/compute/v1/projects/[^/]+/global/networks";
const network = `(?<id>${networks}/[^/]+)`;
const buckets = "/storage/v1/b";
const bucket = `(?<id>${buckets}/[^/]+)`;

const project = { projectId: "acme", projectNumber: "1", name: "Acme", lifecycleState: "ACTIVE" };

/** The other APIs that google 2.18 can call. They have no routes, so a request to one fails the test. */
const OTHER_APIS = `
  ACCESS_CONTEXT_MANAGER APP_ENGINE BIGQUERY_DATA_TRANSFER BIGTABLE BIG_QUERY BINARY_AUTHORIZATION CLOUD_BUILD
  CLOUD_FUNCTIONS CLOUD_IOT CLOUD_SCHEDULER COMPOSER CONTAINER CONTAINER_ANALYSIS CONTAINER_BETA DATAFLOW DATAPROC
  DATAPROC_BETA DNS DNS_BETA FILESTORE FIRESTORE IAM IAM_CREDENTIALS IAP KMS LOGGING ML_ENGINE MONITORING PUBSUB
  REDIS RESOURCE_MANAGER_V2BETA1 RUNTIMECONFIG RUNTIME_CONFIG SECURITY_CENTER SERVICE_MANAGEMENT
  SERVICE_NETWORKING SERVICE_USAGE SOURCE_REPO SPANNER SQL STORAGE_TRANSFER TPU`.match(/\w+/g) as string[];

// An operation that is already done saves the provider from polling.
const finished: Reply = { body: { name: "operation", status: "DONE" } };

function routes(objects: Map<string, Json>): Route[] {
  const exact = (pattern: string): RegExp => new RegExp(`^${pattern}$`);

  const creates = (pattern: string, make: (id: string, body: Json) => Json, reply?: Reply): Route => ({
    method: "POST",
    pattern: exact(pattern),
    effect: "create",
    handle({ path, body }) {
      const id = `${path}/${String(body.name)}`;
      if (objects.has(id)) return failure(409, `${id} already exists.`);
      const object = make(id, body);
      objects.set(id, object);
      return reply ?? { body: object };
    },
  });

  const onObject = (
    method: Route["method"],
    pattern: string,
    effect: Route["effect"],
    handle: (object: Json, body: Json, id: string) => Reply,
  ): Route => ({
    method,
    pattern: exact(pattern),
    effect,
    handle({ params: { id = "" }, body }) {
      const object = objects.get(id);
      return object ? handle(object, body, id) : failure(404, `${id} was not found.`);
    },
  });

  const remove = (_object: Json, _body: Json, id: string): Reply => {
    objects.delete(id);
    return finished;
  };

  return [
    creates(networks, newNetwork, finished),
    onObject("GET", network, undefined, (body) => ({ body })),
    onObject("DELETE", network, "delete", remove),
    onObject("POST", `${network}/addPeering`, "create", addPeering),
    onObject("POST", `${network}/removePeering`, "delete", removePeering),

    creates(buckets, (_id, body) => ({ id: body.name, projectNumber: "1", storageClass: "STANDARD", ...body })),
    onObject("GET", bucket, undefined, (body) => ({ body })),
    onObject("GET", `${bucket}/(o|anywhereCaches)/?`, undefined, () => ({ body: { items: [] } })),
    onObject("PATCH", bucket, "update", (object, body) => ({ body: Object.assign(object, body) })),
    onObject("DELETE", bucket, "delete", remove),

    // Some releases add the version to an endpoint that has it already.
    { method: "GET", pattern: /^\/resource-manager(\/v1)+\/projects\/acme$/, handle: () => ({ body: project }) },
    { method: "GET", pattern: /^\/billing(\/v1)+\/projects\/acme\/billingInfo$/, handle: () => ({ body: {} }) },

    // The provider looks for a project id in both places, and manages without.
    { method: "GET", pattern: /^\/computeMetadata\/|\/projects\/\d+$/, handle: () => failure(404, "No such project.") },
  ];
}

function newNetwork(id: string, body: Json): Json {
  return {
    id: "1",
    selfLink: `https://compute.invalid${id}`,
    routingConfig: { routingMode: "REGIONAL" },
    networkFirewallPolicyEnforcementOrder: "AFTER_CLASSIC_FIREWALL",
    peerings: [],
    ...body,
  };
}

function addPeering(owner: Json, body: Json): Reply {
  const peerings = owner.peerings as Json[];
  const peering = body.networkPeering as Json;
  if (peerings.some(({ name }) => name === peering.name)) return failure(400, "The peering already exists.");
  peerings.push({ exportSubnetRoutesWithPublicIp: true, ...peering, state: "ACTIVE" });
  return finished;
}

function removePeering(owner: Json, body: Json): Reply {
  owner.peerings = (owner.peerings as Json[]).filter(({ name }) => name !== body.name);
  return finished;
}

export const startGoogle: Start = async (setup) => {
  const host = await listen(setup, routes(new Map(Object.entries(setup.seed))));
  return {
    ...proxyEnv(`http://${host}`),
    ...Object.fromEntries(OTHER_APIS.map((api) => [`GOOGLE_${api}_CUSTOM_ENDPOINT`, `http://${host}/${api}/v1/`])),
    GCE_METADATA_HOST: host,
    GOOGLE_OAUTH_ACCESS_TOKEN: "stand-in",
    GOOGLE_COMPUTE_CUSTOM_ENDPOINT: `http://${host}/compute/v1/`,
    GOOGLE_COMPUTE_BETA_CUSTOM_ENDPOINT: `http://${host}/compute/v1/`,
    GOOGLE_STORAGE_CUSTOM_ENDPOINT: `http://${host}/storage/v1/`,
    GOOGLE_RESOURCE_MANAGER_CUSTOM_ENDPOINT: `http://${host}/resource-manager/v1/`,
    GOOGLE_CLOUD_BILLING_CUSTOM_ENDPOINT: `http://${host}/billing/v1/`,
  };
};
