import { tryParseObject, unreadable } from "./json-text";

/** A type in Terraform's JSON notation. */
export type ValueType =
  | "string"
  | "number"
  | "bool"
  | "dynamic"
  | readonly ["list" | "set" | "map", ValueType]
  | readonly ["object", Readonly<Record<string, ValueType>>]
  | readonly ["tuple", readonly ValueType[]];

export type NestingMode = "single" | "group" | "list" | "set" | "map";

/** Has either `type` or `nested_type`. */
export interface AttributeSchema {
  readonly type?: ValueType;
  readonly nested_type?: { readonly nesting_mode: NestingMode; readonly attributes?: BlockSchema["attributes"] };
  readonly required?: boolean;
  readonly optional?: boolean;
  readonly computed?: boolean;
  readonly sensitive?: boolean;
}

export interface BlockSchema {
  readonly attributes?: Readonly<Record<string, AttributeSchema>>;
  readonly block_types?: Readonly<Record<string, { readonly nesting_mode: NestingMode; readonly block: BlockSchema }>>;
}

export interface ResourceSchema {
  readonly version: number;
  readonly block: BlockSchema;
}

/** By resource type. */
export interface ProviderSchema {
  readonly managed: ReadonlyMap<string, ResourceSchema>;
  readonly data: ReadonlyMap<string, ResourceSchema>;
}

/** By provider source. A resource of state has `schemas.get(source)?.[mode].get(type)`. */
export type ProviderSchemas = ReadonlyMap<string, ProviderSchema>;

type RawProvider = Partial<Record<"resource_schemas" | "data_source_schemas", Record<string, ResourceSchema>>>;

/** Reads the output of `providers schema -json`. */
export function parseSchemas(text: string): ProviderSchemas {
  const json = tryParseObject(text);
  if (!json?.format_version) throw unreadable("The output of providers schema is not a list of schemas.");
  return new Map(
    Object.entries((json.provider_schemas ?? {}) as Record<string, RawProvider>).map(([source, raw]) => [
      source,
      {
        managed: new Map(Object.entries(raw.resource_schemas ?? {})),
        data: new Map(Object.entries(raw.data_source_schemas ?? {})),
      },
    ]),
  );
}
