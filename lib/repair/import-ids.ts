import { type Place, valueAt } from "./attribute-path";
import { isSensitive, type Subject } from "./subject";

/** Gives an attribute as text: empty if it is missing, and nothing if it is sensitive. */
type Read = (...place: Place) => string | undefined;

interface Rule {
  readonly types: RegExp;
  /** Shown where the id cannot be. */
  readonly form: string;
  readonly id?: (read: Read) => string | undefined;
}

function joined(separator: string, ...parts: (string | undefined)[]): string | undefined {
  return parts.every(Boolean) ? parts.join(separator) : undefined;
}

/** Not a data plane id, which can be a signed URL. */
function azureId(read: Read): string | undefined {
  return /^\/(subscriptions|providers)\/.*/.exec(read("id") ?? "")?.[0];
}

/** The id in state starts with the resource, and goes on with `/` and the first of these attributes. */
function iamRule(kind: string, first: string, ...others: string[]): Rule {
  return {
    types: new RegExp(`^google_\\w+_iam_${kind}$`),
    form: ["resource", first, ...others].join(" ").toUpperCase(),
    id(read) {
      const [id = "", value] = [read("id"), read(first)];
      const end = id.lastIndexOf(kind === "audit_config" ? `/audit_config/${value}` : `/${value}`);
      const title = read("condition", 0, "title");
      const conditions = title === "" ? [] : [title];
      return joined(" ", id.slice(0, Math.max(end, 0)), value, ...others.map((name) => read(name)), ...conditions);
    },
  };
}

// Many types do not import by the id that state holds, and some misread it. So a type that is not here gets no guess.
const RULES: readonly Rule[] = [
  iamRule("member", "role", "member"),
  iamRule("binding", "role"),
  iamRule("audit_config", "service"),
  {
    types: /^google_compute_network_peering$/,
    form: "PROJECT/NETWORK/NAME",
    id(read) {
      const [, project, network] = /projects\/([^/]+)\/global\/networks\/([^/]+)$/.exec(read("network") ?? "") ?? [];
      return joined("/", project, network, read("name"));
    },
  },
  {
    types: /^google_sql_user$/,
    form: "PROJECT/INSTANCE/HOST/NAME, without HOST on PostgreSQL",
    id: (read) =>
      joined("/", read("project"), read("instance"), ...(read("host") === "" ? [] : [read("host")]), read("name")),
  },
  {
    types: /^(google_(project|compute_network|storage_bucket|\w+_iam_policy)|tfe_workspace)$/,
    form: "the id in state",
    id: (read) => read("id"),
  },
  {
    types: /^azurerm_traffic_manager_endpoint$/,
    form: "the Azure resource id",
    // The types that took its place refuse `azureEndpoints` for `AzureEndpoints`.
    id: (read) => azureId(read)?.replace(/\/[a-z](?=[a-z]+Endpoints\/[^/]+$)/, (first) => first.toUpperCase()),
  },
  {
    types: /^azurerm_/,
    form: "the Azure resource id",
    id: azureId,
  },
  { types: /^tfe_team$/, form: "ORGANIZATION/TEAM_ID", id: (read) => joined("/", read("organization"), read("id")) },
  { types: /^tfe_variable$/, form: "ORGANIZATION/WORKSPACE_NAME/VARIABLE_ID, or a variable set's id for the name" },
  { types: /^tfe_team_access$/, form: "ORGANIZATION/WORKSPACE_NAME/TEAM_ACCESS_ID" },
  { types: /^random_(password|string)$/, form: "the value of result" },
];

const NO_IMPORTER = new RegExp(
  `^google_(${[
    "access_context_manager_(access_level_condition|service_perimeter_(dry_run_)?(e|in)gress_policy)",
    "backup_dr_service_config|bigquery_dataset_access|bigtable_gc_policy|container_registry",
    "compute_(backend_(bucket|service)_signed_url_key|instance_from_template)|dataproc_(cluster|job)",
    "dialogflow_encryption_spec|document_ai_warehouse_location|endpoints_service|kms_secret_ciphertext",
    "project_(default_service_accounts|iam_member_remove)|public_ca_external_account_key|service_account_key",
    "sql_ssl_cert|storage_(bucket_acl|bucket_object|default_object_acl|object_acl)|workflows_workflow",
    "vertex_ai_(dataset|endpoint_with_model_garden_deployment)",
  ].join("|")})$`,
);

export function isImportable(type: string): boolean {
  return !NO_IMPORTER.test(type);
}

/** The id that imports an object, or its form in angle brackets. */
export function importIdOf(subject: Subject): string {
  const rule = RULES.find(({ types }) => types.test(subject.resource.type));
  const read: Read = (...place) => {
    if (isSensitive(subject, place)) return undefined;
    const value = valueAt(subject.instance.attributes, place);
    return value == null ? "" : typeof value === "string" ? value : undefined;
  };
  return rule?.id?.(read) || `<${rule?.form ?? "the import id, as the provider's documentation gives it"}>`;
}
