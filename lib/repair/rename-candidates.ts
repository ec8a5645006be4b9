// A schema does not record renames. So a value under a name that the schema lacks is safe to drop only if no unset
// attribute of the object could be its new name.
import { EACH, formatPath, type Place, valueAt } from "./attribute-path";
import { conform, isStubborn, type Misfit } from "./conform";
import { isEmptyValue, isRecord, type Shape, tryShapeAt } from "./shape";

/** An attribute of the schema for which state holds no value. */
interface UnsetAttribute {
  readonly path: Place;
  readonly shape: Shape;
  /** State lacks even its name. Terraform stores every attribute, so the provider that wrote the object had none. */
  readonly isMissing: boolean;
  /** The path of its block, without indexes and map keys. */
  readonly blockPath: string;
}

/** The attributes that could hold the value of an unknown attribute in the current schema. */
export interface RenameCandidates {
  /** Names in the same block, which `rename` can reach. */
  readonly siblings: readonly string[];
  /** Attributes of other blocks or of another type, which only `set` can fill. */
  readonly others: readonly Place[];
}

/**
 * Returns the candidates of each unknown attribute that has any.
 * @param mayBeConfigured whether the resource's code may set a top-level attribute or block
 */
export function findRenameCandidates(
  attributes: unknown,
  shape: Shape,
  unknownAttributes: readonly Misfit[],
  mayBeConfigured: (name: string) => boolean,
): Map<Misfit, RenameCandidates> {
  // An optional argument that the code leaves out is meant to be null.
  const expectsValue = ({ path, shape: { computed, sensitive }, isMissing }: UnsetAttribute): boolean =>
    isMissing || computed === true || sensitive === true || mayBeConfigured(String(path[0]));
  const candidates = new Map<Misfit, RenameCandidates>();
  let unsetInObject: UnsetAttribute[] | undefined;
  for (const misfit of unknownAttributes) {
    const { place: path, value } = misfit;
    if (isEmptyValue(value)) continue;
    const block = path.slice(0, -1);
    const blockPath = formatBlockPath(shape, block);
    const siblings = listUnsetInBlock(attributes, shape, block).filter(
      (unset) => expectsValue(unset) && canHoldValue(unset, value),
    );
    const oldNames = listNamesInValue(String(path.at(-1)), value);
    // Types alone would match most attributes of a large schema, so a move between blocks needs more evidence.
    const others = (unsetInObject ??= listUnsetInObject(attributes, shape).filter(expectsValue)).filter((unset) => {
      const name = String(unset.path.at(-1));
      const isSibling = unset.blockPath === blockPath;
      if (
        isSibling &&
        (siblings.some((sibling) => sibling.path.at(-1) === name) || !isUnsetIn(attributes, block, name))
      )
        return false;
      const isRelated = listNamesInShape(name, unset.shape).some((each) =>
        oldNames.some((old) => areRelated(old, each)),
      );
      return isRelated || (!isSibling && (unset.isMissing || unset.shape.sensitive) && canHoldValue(unset, value));
    });
    if (siblings.length + others.length === 0) continue;
    candidates.set(misfit, {
      siblings: siblings.map((unset) => String(unset.path.at(-1))),
      others: others.map((unset) => unset.path),
    });
  }
  return candidates;
}

function isUnsetIn(attributes: unknown, block: Place, name: string): boolean {
  return isEmptyValue(valueAt(attributes, [...block, name]));
}

function listUnsetInBlock(attributes: unknown, rootShape: Shape, block: Place): UnsetAttribute[] {
  const shape = block.reduce<Shape | undefined>((parent, step) => tryShapeAt(parent, step), rootShape);
  const values = valueAt(attributes, block);
  if (shape?.kind !== "object" || !isRecord(values)) return [];
  const blockPath = formatBlockPath(rootShape, block);
  const unset: UnsetAttribute[] = [];
  for (const [name, child] of shape.attributes) {
    const isMissing = !Object.hasOwn(values, name);
    if (isMissing || isEmptyValue(values[name]))
      unset.push({ path: [...block, name], shape: child, isMissing, blockPath });
  }
  return unset;
}

/** One entry for each attribute of the schema, however many elements its block has. */
function listUnsetInObject(attributes: unknown, rootShape: Shape): UnsetAttribute[] {
  const unsetByPath = new Map<string, UnsetAttribute>();
  const visit = (value: unknown, shape: Shape | undefined, path: Place): void => {
    if (!shape || shape.kind === "dynamic" || !(Array.isArray(value) || isRecord(value))) return;
    for (const unset of shape.kind === "object" ? listUnsetInBlock(attributes, rootShape, path) : [])
      unsetByPath.getOrInsert(`${unset.blockPath}.${unset.path.at(-1)}`, unset);
    for (const [step, child] of Array.isArray(value) ? (value as unknown[]).entries() : Object.entries(value))
      if (typeof child === "object") visit(child, tryShapeAt(shape, step), [...path, step]);
  };
  visit(attributes, rootShape, []);
  return [...unsetByPath.values()];
}

function formatBlockPath(rootShape: Shape, block: Place): string {
  let shape: Shape | undefined = rootShape;
  return formatPath(
    block.map((step) => {
      const isName = shape?.kind === "object";
      shape = tryShapeAt(shape, step);
      return isName ? step : EACH;
    }),
  );
}

/** A new attribute may also differ from the old one in being a list, or in being dynamic. */
function canHoldValue({ shape, isMissing }: UnsetAttribute, value: unknown): boolean {
  if (isMissing && shape.kind === "dynamic") return true;
  const variants = isMissing
    ? [value, [value], ...(Array.isArray(value) ? (value as unknown[]).slice(0, 1) : [])]
    : [value];
  return variants.some((variant) => !conform(variant, shape).misfits.some(isStubborn));
}

/** Whether one name contains all words of the other in a row, as `admin_password` and `password`. */
function areRelated(left: string, right: string): boolean {
  return `_${left}_`.includes(`_${right}_`) || `_${right}_`.includes(`_${left}_`);
}

function listNamesInValue(name: string, value: unknown): string[] {
  const names = new Set([name]);
  const visit = (child: unknown): void => {
    if (Array.isArray(child)) child.forEach(visit);
    for (const [key, inner] of isRecord(child) ? Object.entries(child) : []) {
      if (!isEmptyValue(inner)) names.add(key);
      visit(inner);
    }
  };
  visit(value);
  return [...names];
}

function listNamesInShape(name: string, shape: Shape): string[] {
  if ("element" in shape) return listNamesInShape(name, shape.element);
  const children = shape.kind === "object" ? [...shape.attributes] : [];
  return [name, ...children.flatMap(([childName, child]) => listNamesInShape(childName, child))];
}
