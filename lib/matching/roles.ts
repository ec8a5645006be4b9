// A digest lets anyone confirm a guess at its value, so only an attribute whose role is listed as safe gets one.
import { anyOf, isKeyedByName, METADATA_NAME, NAME_TAG, PROVIDER } from "./attributes";
import { isSecretName, isSecretType } from "./values/secrets";

/**
 * - `identifier`: names the object, its parent, its location or its kind.
 * - `trigger`: identifies an object that has no name, whatever the shape of the value.
 * - `descriptor`: a quantity, a version or a choice among values that the provider defines.
 * - `payload`: what the object holds.
 * - `unknown`: may be any of those.
 */
export type Role = "identifier" | "trigger" | "descriptor" | "payload" | "unknown";

const matchLastWord = (words: string): RegExp => new RegExp(`(?:^|_)${anyOf(words)}$`);

const IDENTIFIER = matchLastWord(`
  names? ids? identifiers? arns? uuid guid slug title label alias prefix(?:es)? suffix family paths? path_part filename dir
  locations? regions? zones? project organization org tenant account subscription namespace parent folder scopes? groups?
  bucket repository repo branch ref stage workspace workgroup backend mount instance cluster server service resource
  database dataset table topic queue bus function pipeline application app pool disk catalog collection index container
  lake asset taxonomy hub ring keystore perimeter attestor constraint membership reservation target destination
  roles? members? principal owners? users? username groupname login email email_identity team entity accessor permissions?
  network subnetwork subnets? vpc router nat interface peering interconnect balancer gateway proxy link attachment
  domains? host hostname fqdn address(?:es)? ip cidrs? cidr_blocks? ranges? ports? protocol direction priority asn vlan
  types? kind category action method publisher offer product manager url_map instance_profile
  (?:route|crypto)_key (?:rule|project)_number (?:status|service|quota)_code queue_url`);
const DESCRIPTOR = matchLastWord(`
  size gb gib mb bytes bits cpu memory storage iops throughput bandwidth capacity count replicas length limit threshold
  quota percent percentage weight units? retries attempts concurrency min max
  timeouts? ttl retention period interval window schedule schedule_expression cron frequency duration delay
  ms sec seconds minutes hours days date time timezone expires_at
  tier class sku edition plan model shape mode level state status severity visibility access acl tenancy purpose usage
  versions? revision engine platform architectures? runtime handler image ami algorithm format encoding compression
  language language_code locale charset character_set collation strategy combiner behavior preference scheme channel
  color caching redundancy protection support enabled allowed separator override_special`);
const PAYLOAD = matchLastWord(`
  values? contents? inputs? body data text string json yaml xml base64 binary blob payload document manifest
  env variables vars parameters properties attributes args arguments command script query filter conditions statement
  description comment notes? message tags tags_all labels annotations metadata headers records rrdatas hash etag
  settings config configuration options spec template definitions? policy
  password secret token credentials? passphrase plaintext pem wo (?:external|session)_id`);

/** After a word such as "secret" or "key", only these leave no doubt that the value is not the credential itself. */
const SECRET_QUALIFIER = matchLastWord(`
  names? arns? type size length bits ttl days seconds algorithm usage version (?:route|crypto)_key key_ring
  (?:kms|master|target|crypto|managed|hsm)_key_id key_ring_id key_vault_id key_vault_(?:key|secret)_id`);

/** Attributes whose role depends on the type, as `TYPE.ATTRIBUTE`. The first match decides. */
const ROLES_BY_TYPE: readonly (readonly [RegExp, Role])[] = [
  [/^module\.source$/, "identifier"],
  // Only a resource's triggers are its identity. A module or a nested block may do anything with them.
  [/^(?:module)?\.(?:triggers|triggers_replace|keepers)$/, "payload"],
  [/\.(?:triggers|triggers_replace|keepers)$|^random_(?:pet|id)\.prefix$|^random_shuffle\.input$/, "trigger"],
  // Two grants of one role to one member differ in nothing else.
  [/^google_\w+_iam_(?:binding|member)\.condition$/, "trigger"],
  [/^(?:aws_secretsmanager|google_secret_manager)_\w+\.secret(?:_id)?$/, "identifier"],
  [/^aws_kms_\w+\.key_id$|^google_tags_\w+\.tag_value$/, "identifier"],
  [/^(?:github|gitlab|google_apigee)_\w+\.environment$/, "identifier"],
  // Every other argument of these names the object that the permission is on.
  [/^google_\w+_iam_(?:policy|binding|member)\.(?!policy_data$|condition$)/, "identifier"],
  [/^(?:snowflake|postgresql|databricks)_\w+\.schema$/, "identifier"],
  [/^aws_\w+\.environment$|^google_bigquery_\w+\.schema$|_(?:object|blob)\.source$/, "payload"],
  // The providers' schemas mark these identifiers as sensitive.
  [/^aws_pinpoint_\w+\.(?:client|bundle|team)_id$|^aws_s3_object_copy\.kms_key_id$|\.platform_principal$/, "unknown"],
  [/^vault_\w+\.(?:client|tenant|subscription|home_tenancy)_id$|^vault_rabbitmq_\w+\.username$/, "unknown"],
  [/^aws_redshiftserverless_namespace\.admin_username$|\.sql_connectivity_update_username$/, "unknown"],
  [/_auditing_policy\.storage_account_subscription_id$|_openid_connect_provider\.client_id$/, "unknown"],
  [/\.datadog_organization$|_taxii\.user_name$|_performance_monitoring\.(?:agent_account_name|tenant)$/, "unknown"],
];

const roles = new Map<string, Map<string, Role>>();

/** The role of a top-level attribute of `type`. For a member of a nested block, `type` is empty. */
export function getRole(type: string, attribute: string): Role {
  return roles
    .getOrInsertComputed(type, () => new Map<string, Role>())
    .getOrInsertComputed(attribute, () => classifyAttribute(type, attribute));
}

export function hasDigestRole(type: string, attribute: string): boolean {
  const role = getRole(type, attribute);
  return role !== "payload" && role !== "unknown";
}

function classifyAttribute(type: string, attribute: string): Role {
  const role = classifyByName(type, attribute);
  // The length of a password says something of what the object holds.
  return role === "descriptor" && isSecretType(type) ? "payload" : role;
}

function classifyByName(type: string, attribute: string): Role {
  if ([PROVIDER, NAME_TAG, METADATA_NAME].includes(attribute)) return "identifier";
  if (attribute === "key" && isKeyedByName(type)) return "identifier";
  const [, role] = ROLES_BY_TYPE.find(([pattern]) => pattern.test(`${type}.${attribute}`)) ?? [];
  if (role) return role;
  if (PAYLOAD.test(attribute)) return "payload";
  if (isSecretName(attribute) && !SECRET_QUALIFIER.test(attribute)) return "unknown";
  if (IDENTIFIER.test(attribute)) return "identifier";
  return DESCRIPTOR.test(attribute) ? "descriptor" : "unknown";
}
