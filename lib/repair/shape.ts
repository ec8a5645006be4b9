import { LosslessNumber } from "lossless-json";
import { isObject, type JsonObject } from "../model/json";
import type { AttributeSchema, BlockSchema, NestingMode, ValueType } from "../terraform/schemas";

/** What state must hold at one place. Blocks, nested attributes and object types all lie there alike. */
export type Shape = { readonly sensitive?: boolean; readonly computed?: boolean } & (
  | { readonly kind: "string" | "number" | "bool" | "dynamic" }
  | { readonly kind: "list" | "set" | "map"; readonly element: Shape }
  | { readonly kind: "tuple"; readonly elements: readonly Shape[] }
  | { readonly kind: "object"; readonly attributes: ReadonlyMap<string, Shape> }
);

const shapes = new WeakMap<BlockSchema, Shape>();

export function shapeOfBlock(block: BlockSchema): Shape {
  return shapes.getOrInsertComputed(block, () => {
    const attributes = new Map<string, Shape>();
    for (const [name, schema] of Object.entries(block.attributes ?? {})) {
      attributes.set(name, { ...shapeOfAttribute(schema), sensitive: schema.sensitive, computed: schema.computed });
    }
    for (const [name, { nesting_mode: mode, block: inner }] of Object.entries(block.block_types ?? {})) {
      const nested = nest(mode, shapeOfBlock(inner));
      // Such blocks can differ in type, so Terraform stores them together as one dynamic value.
      attributes.set(name, (mode === "list" || mode === "map") && holdsDynamic(nested) ? { kind: "dynamic" } : nested);
    }
    return { kind: "object", attributes };
  });
}

function shapeOfAttribute({ type = "dynamic", nested_type: nested }: AttributeSchema): Shape {
  return nested ? nest(nested.nesting_mode, shapeOfBlock({ attributes: nested.attributes })) : shapeOfType(type);
}

function nest(mode: NestingMode, element: Shape): Shape {
  return mode === "single" || mode === "group" ? element : { kind: mode, element };
}

function shapeOfType(type: ValueType): Shape {
  if (typeof type === "string") return { kind: type };
  if (type[0] === "tuple") return { kind: "tuple", elements: type[1].map(shapeOfType) };
  if (type[0] !== "object") return { kind: type[0], element: shapeOfType(type[1]) };
  const attributes = new Map(Object.entries(type[1]).map(([name, inner]) => [name, shapeOfType(inner)]));
  return { kind: "object", attributes };
}

function holdsDynamic(shape: Shape): boolean {
  if ("element" in shape) return holdsDynamic(shape.element);
  if (shape.kind === "tuple") return shape.elements.some(holdsDynamic);
  return shape.kind === "object" ? shape.attributes.values().some(holdsDynamic) : shape.kind === "dynamic";
}

/** The shape of one attribute or element, if there is a place for it. */
export function tryShapeAt(shape: Shape | undefined, step: string | number): Shape | undefined {
  if (shape?.kind === "object") return typeof step === "string" ? shape.attributes.get(step) : undefined;
  if (shape?.kind === "tuple") return typeof step === "number" ? shape.elements[step] : undefined;
  return shape && "element" in shape && (shape.kind === "map") === (typeof step === "string")
    ? shape.element
    : undefined;
}

/** As Terraform writes a type, down to the first object. */
export function describeShape(shape: Shape): string {
  if (shape.kind === "tuple") return `tuple of ${shape.elements.length}`;
  return "element" in shape ? `${shape.kind}(${describeShape(shape.element)})` : shape.kind;
}

export function isNumber(value: unknown): value is number | LosslessNumber {
  return typeof value === "number" || value instanceof LosslessNumber;
}

/** An object or a map of state, which an exact number is not. */
export function isRecord(value: unknown): value is JsonObject {
  return isObject(value) && !isNumber(value);
}

/** Null, or one of the values that the older provider SDK stores for an unset string, collection or block. */
export function isEmptyValue(value: unknown): boolean {
  if (Array.isArray(value)) return value.length === 0;
  return isRecord(value) ? Object.keys(value).length === 0 : value == null || value === "";
}

/** The kind of a value, and nothing of its content. */
export function kindOf(value: unknown): string {
  if (value === null || value === undefined) return "null";
  if (Array.isArray(value)) return "list";
  return isNumber(value) ? "number" : typeof value === "boolean" ? "bool" : typeof value;
}
