// A migration records the backend of a removed stack, and is committed. Only the settings listed here get into it.
import { holdsSecretText } from "../../matching/values/secrets";
import { isObject, type JsonObject } from "../../model/json";
import { CommandError } from "../errors";

/** Each setting is a path, such as `assume_role.role_arn`. A last step `*` stands for any key of a map. */
interface BackendRule {
  /** Names, file paths and options. */
  readonly plain: string;
  /** URLs and host names, which are recorded if they have no user information, query or fragment. */
  readonly urls?: string;
  /** What supplies a setting that is not recorded. */
  readonly variables?: Readonly<Record<string, string>>;
}

const HCP: BackendRule = {
  plain: "organization workspaces.name workspaces.prefix workspaces.project workspaces.tags workspaces.tags.*",
  urls: "hostname",
  variables: { token: "TF_TOKEN_<hostname>" },
};

const RULES: Readonly<Record<string, BackendRule>> = {
  azurerm: {
    plain: `storage_account_name container_name key resource_group_name subscription_id tenant_id client_id environment
      client_id_file_path client_certificate_path client_secret_file_path oidc_token_file_path
      ado_pipeline_service_connection_id timeout_seconds`,
    urls: "endpoint metadata_host msi_endpoint oidc_request_url",
    variables: {
      access_key: "ARM_ACCESS_KEY",
      sas_token: "ARM_SAS_TOKEN",
      client_secret: "ARM_CLIENT_SECRET",
      client_certificate: "ARM_CLIENT_CERTIFICATE",
      client_certificate_password: "ARM_CLIENT_CERTIFICATE_PASSWORD",
      oidc_token: "ARM_OIDC_TOKEN",
      oidc_request_token: "ARM_OIDC_REQUEST_TOKEN",
      oidc_request_url: "ARM_OIDC_REQUEST_URL",
      msi_endpoint: "ARM_MSI_ENDPOINT",
    },
  },
  cloud: HCP,
  consul: {
    plain: "path scheme datacenter ca_file cert_file key_file",
    urls: "address",
    variables: { access_token: "CONSUL_HTTP_TOKEN", http_auth: "CONSUL_HTTP_AUTH", address: "CONSUL_HTTP_ADDR" },
  },
  cos: {
    plain: `bucket prefix key region acl profile shared_credentials_dir cam_role_name
      assume_role.role_arn assume_role.session_name assume_role.session_duration assume_role.policy`,
    urls: "endpoint domain",
    variables: {
      secret_id: "TENCENTCLOUD_SECRET_ID",
      secret_key: "TENCENTCLOUD_SECRET_KEY",
      security_token: "TENCENTCLOUD_SECURITY_TOKEN",
      endpoint: "TENCENTCLOUD_ENDPOINT",
      "assume_role.external_id": "TENCENTCLOUD_ASSUME_ROLE_EXTERNAL_ID",
    },
  },
  gcs: {
    plain: "bucket prefix impersonate_service_account impersonate_service_account_delegates kms_encryption_key",
    urls: "storage_custom_endpoint",
    variables: {
      credentials: "GOOGLE_BACKEND_CREDENTIALS",
      access_token: "GOOGLE_OAUTH_ACCESS_TOKEN",
      encryption_key: "GOOGLE_ENCRYPTION_KEY",
      storage_custom_endpoint: "GOOGLE_BACKEND_STORAGE_CUSTOM_ENDPOINT",
    },
  },
  http: {
    plain: "update_method lock_method unlock_method retry_max retry_wait_min retry_wait_max",
    urls: "address lock_address unlock_address",
    variables: {
      address: "TF_HTTP_ADDRESS",
      lock_address: "TF_HTTP_LOCK_ADDRESS",
      unlock_address: "TF_HTTP_UNLOCK_ADDRESS",
      // Some servers take a token as the user name.
      username: "TF_HTTP_USERNAME",
      password: "TF_HTTP_PASSWORD",
      client_ca_certificate_pem: "TF_HTTP_CLIENT_CA_CERTIFICATE_PEM",
      client_certificate_pem: "TF_HTTP_CLIENT_CERTIFICATE_PEM",
      client_private_key_pem: "TF_HTTP_CLIENT_PRIVATE_KEY_PEM",
    },
  },
  kubernetes: {
    plain: `secret_suffix namespace labels.* config_path config_paths config_context config_context_auth_info
      config_context_cluster exec.api_version exec.command`,
    urls: "host proxy_url",
    variables: {
      host: "KUBE_HOST",
      proxy_url: "KUBE_PROXY_URL",
      username: "KUBE_USER",
      password: "KUBE_PASSWORD",
      token: "KUBE_TOKEN",
      client_certificate: "KUBE_CLIENT_CERT_DATA",
      client_key: "KUBE_CLIENT_KEY_DATA",
      cluster_ca_certificate: "KUBE_CLUSTER_CA_CERT_DATA",
    },
  },
  local: { plain: "path workspace_dir" },
  oci: {
    plain: `bucket namespace key workspace_key_prefix region auth config_file_profile tenancy_ocid user_ocid fingerprint
      private_key_path kms_key_id sse_customer_algorithm`,
    variables: {
      private_key: "OCI_private_key",
      private_key_password: "OCI_private_key_password",
      sse_customer_key: "OCI_sse_customer_key",
      sse_customer_key_sha256: "OCI_sse_customer_key_sha256",
    },
  },
  oss: {
    plain: `bucket prefix key region acl profile shared_credentials_file ecs_role_name tablestore_instance_name
      tablestore_table assume_role_role_arn assume_role_session_name assume_role_session_expiration assume_role_policy
      assume_role.role_arn assume_role.session_name assume_role.session_expiration assume_role.policy`,
    urls: "endpoint sts_endpoint tablestore_endpoint",
    variables: {
      access_key: "ALICLOUD_ACCESS_KEY",
      secret_key: "ALICLOUD_SECRET_KEY",
      security_token: "ALICLOUD_SECURITY_TOKEN",
      endpoint: "ALICLOUD_OSS_ENDPOINT",
    },
  },
  pg: { plain: "schema_name table_name index_name", variables: { conn_str: "PG_CONN_STR" } },
  remote: HCP,
  s3: {
    plain: `bucket key workspace_key_prefix region sts_region profile acl kms_key_id dynamodb_table max_retries retry_mode
      allowed_account_ids forbidden_account_ids shared_config_files shared_credentials_file shared_credentials_files
      custom_ca_bundle no_proxy ec2_metadata_service_endpoint_mode role_arn session_name assume_role_duration_seconds
      assume_role_policy assume_role_policy_arns assume_role_tags.* assume_role_transitive_tag_keys
      assume_role.role_arn assume_role.session_name assume_role.duration assume_role.policy assume_role.policy_arns
      assume_role.source_identity assume_role.tags.* assume_role.transitive_tag_keys
      assume_role_with_web_identity.role_arn assume_role_with_web_identity.session_name
      assume_role_with_web_identity.duration assume_role_with_web_identity.policy
      assume_role_with_web_identity.policy_arns assume_role_with_web_identity.web_identity_token_file`,
    urls: `endpoint dynamodb_endpoint iam_endpoint sts_endpoint ec2_metadata_service_endpoint http_proxy https_proxy
      endpoints.s3 endpoints.dynamodb endpoints.iam endpoints.sso endpoints.sts`,
    variables: {
      access_key: "AWS_ACCESS_KEY_ID",
      secret_key: "AWS_SECRET_ACCESS_KEY",
      token: "AWS_SESSION_TOKEN",
      sse_customer_key: "AWS_SSE_CUSTOMER_KEY",
      endpoint: "AWS_ENDPOINT_URL_S3",
      "endpoints.s3": "AWS_ENDPOINT_URL_S3",
      http_proxy: "HTTP_PROXY",
      https_proxy: "HTTPS_PROXY",
      "assume_role_with_web_identity.web_identity_token": "AWS_WEB_IDENTITY_TOKEN_FILE",
    },
  },
};

const BARE_URL = /^[\w.~%:/[\]+-]*$/;
/** A PostgreSQL connection string, in either syntax, with nothing but the server, the database and the TLS mode. */
const BARE_CONNECTION =
  /^postgres(?:ql)?:\/\/[\w.:,/[\]-]*(?:\?sslmode=[a-z-]+)?$|^(?:(?:host|port|dbname|sslmode)=[\w.:,/-]+(?: +|$))+$/;

interface FilteredBackend {
  readonly backend: JsonObject;
  /** The paths of the settings that were left out, each starting with the backend's type. */
  readonly omitted: readonly (readonly string[])[];
}

/** The backend, as in `{ gcs: { bucket } }`, without the settings that can be a credential. */
export function omitCredentials(backend: JsonObject): FilteredBackend {
  const omitted: string[][] = [];
  const filterMembers = (object: JsonObject, parent: readonly string[]): JsonObject =>
    Object.fromEntries(
      Object.entries(object).flatMap(([name, value]): [string, unknown][] => {
        const path = [...parent, name];
        if (parent.length === 0 || isListedBlock(path)) {
          if (isObject(value)) return [[name, filterMembers(value, path)]];
          if (Array.isArray(value) && value.every(isObject))
            return [[name, value.map((item) => filterMembers(item, path))]];
        }
        if ([value].flat().every((item) => isRecordable(path, item))) return [[name, value]];
        omitted.push(path);
        return [];
      }),
    );
  return { backend: filterMembers(backend, []), omitted };
}

/** @param source the flag or property that gave `backend`, for the error message */
export function requireNoCredentials(backend: JsonObject, source: string): void {
  const { omitted } = omitCredentials(backend);
  if (omitted.length === 0) return;
  const fixes = omitted.map(([type = "", ...path]) => {
    const setting = path.join(".");
    const variables = tryGetRule(type)?.variables ?? {};
    const channel = Object.hasOwn(variables, setting)
      ? `the environment variable ${variables[setting]}`
      : "--backend-config";
    return `Remove "${setting}" from the ${type} backend, and supply it to transfer and status with ${channel}.`;
  });
  throw new CommandError(
    `${source} has a setting that may be secret, and generate would write it to a migration. ${[...new Set(fixes)].join(" ")}`,
  );
}

function tryGetRule(type: string): BackendRule | undefined {
  return Object.hasOwn(RULES, type) ? RULES[type] : undefined;
}

function splitSettings(list = ""): string[] {
  return list.match(/\S+/g) ?? [];
}

function isListedBlock([type = "", ...path]: readonly string[]): boolean {
  const { plain, urls } = tryGetRule(type) ?? {};
  return [plain, urls].flatMap(splitSettings).some((setting) => setting.startsWith(`${path.join(".")}.`));
}

function isRecordable([type = "", ...path]: readonly string[], value: unknown): boolean {
  if (value == null || typeof value === "boolean" || value === "") return true;
  if (typeof value !== "string" && typeof value !== "number") return false;
  const [setting, text] = [path.join("."), String(value)];
  if (type === "pg" && setting === "conn_str") return BARE_CONNECTION.test(text);
  const { plain, urls } = tryGetRule(type) ?? {};
  if (splitSettings(urls).includes(setting)) return BARE_URL.test(text);
  const names = [setting, [...path.slice(0, -1), "*"].join(".")];
  if (!splitSettings(plain).some((name) => names.includes(name))) return false;
  return !holdsSecretText(text) && (!text.includes("://") || BARE_URL.test(text));
}
