// What an attribute's name says about the object. An attribute that is not known here may be its identity.

/** Stands for the provider configuration in a fingerprint, where that is not like the default one. */
export const PROVIDER = "provider";
/** What many AWS objects have in place of a name. */
export const NAME_TAG = "tags.Name";
/** Stands for the name, the namespace and the kind of a Kubernetes object, which are in a block with its annotations. */
export const METADATA_NAME = "metadata.name";

const NAMING = /^(?:name|name_prefix|identifier|display_name|user_?name|email)$/;
const PLACING =
  /^(?:provider|project|project_id|organization|region|location|zone|zone_id|namespace|resource_group_name)$/;
const KEYED_TYPE = /_(?:object|object_copy|object_acl|variable|tag|label|attribute|metadata_item|configuration_key)$/;

export const anyOf = (words: string): string => `(?:${words.trim().split(/\s+/).join("|")})`;
const SETTING_FIRST = anyOf("min max minimum maximum desired default enable allow allowed backup retention");
const SETTING_LAST = anyOf(`
  tags tags_all labels annotations description comment input triggers triggers_replace keepers
  size gb mb cpu memory storage iops throughput capacity count length limit threshold quota
  tier class sku sku_name (?:instance|machine|node|storage|disk|replication)_type mode level
  timeouts? ttl retention period interval window schedule seconds minutes days
  version runtime handler filename hash etag image ami content content_type value values variables records rrdatas
  settings config options spec template definitions? policy acl rules? ingress egress versioning logging features
  password secret secret_data secret_string token credentials (?:user|custom)_data [a-z]+_key kms_key_id override_special`);
const SETTING = new RegExp(`^${SETTING_FIRST}_|(?:^|[_ ])${SETTING_LAST}$`);

/** Whether it holds the object's own name: `bucket` does in a bucket, but not in what a bucket holds. */
export function isOwnName(type: string, attribute: string): boolean {
  if (attribute === METADATA_NAME) return true;
  if (attribute === "key") return isKeyedByName(type);
  if (attribute === "path" && type.startsWith("vault_")) return true;
  return NAMING.test(attribute) || type.endsWith(`_${attribute.replace(/_(?:name|id|identifier)$/, "")}`);
}

/** Whether the `key` of a type is the name of an entry, as opposed to a cryptographic key or an API key. */
export function isKeyedByName(type: string): boolean {
  return KEYED_TYPE.test(type);
}

export function isKubernetesType(type: string): boolean {
  return type.startsWith("kubernetes_");
}

/** Whether it says where the object is, so that the same name elsewhere is another object. */
export function isPlace(attribute: string): boolean {
  return PLACING.test(attribute);
}

/** Whether it is known to change while the object stays the same one. */
export function isSetting(type: string, attribute: string): boolean {
  // Elsewhere, an environment is what an object belongs to.
  return SETTING.test(attribute) || (attribute === "environment" && type.startsWith("aws_"));
}
