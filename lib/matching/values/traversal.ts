import { tryParseExpression } from "../../model/hcl/parser";
import { HclSyntaxError, IDENTIFIER, Scanner } from "../../model/hcl/scanner";
import { templateToJson } from "../../model/hcl/template";

/**
 * An expression that starts somewhere and looks things up: `each.value.name`, `["a", "b"][count.index]`,
 * `element(local.zones, count.index)`. Operands are in their JSON form.
 */
export interface Traversal {
  readonly start: { readonly name: string; readonly args?: readonly unknown[] } | { readonly literal: unknown };
  readonly steps: readonly unknown[];
}

export function tryParseTraversal(source: string): Traversal | undefined {
  const scanner = new Scanner(source.trim());
  try {
    const start = readStart(scanner);
    const steps: unknown[] = [];
    while (scanner.next !== undefined) {
      if (scanner.accept("."))
        steps.push(scanner.match(IDENTIFIER) ?? scanner.match(/\d+|\*/y) ?? scanner.fail("name"));
      else if (scanner.accept("[")) steps.push(readOperands(scanner, "]")[0]);
      else return undefined;
    }
    return { start, steps };
  } catch (error) {
    if (error instanceof HclSyntaxError) return undefined;
    throw error;
  }
}

function readStart(scanner: Scanner): Traversal["start"] {
  const name = scanner.match(IDENTIFIER);
  if (name !== undefined) return scanner.accept("(") ? { name, args: readOperands(scanner, ")") } : { name };
  if (scanner.next === '"') return { literal: templateToJson(scanner.readQuoted()) };
  if (scanner.accept("(")) return { literal: readOperands(scanner, ")")[0] };
  if (scanner.accept("[")) readOperands(scanner, "]", false);
  else if (scanner.accept("{")) readOperands(scanner, "}", false);
  else scanner.fail("expected a name or a literal");
  const literal = tryParseExpression(scanner.text.slice(0, scanner.position));
  return typeof literal === "object" ? { literal } : scanner.fail("expected a literal");
}

function readOperands(scanner: Scanner, closer: string, parse = true): unknown[] {
  const operands: unknown[] = [];
  for (scanner.skipLines(); !scanner.accept(closer); scanner.skipLines()) {
    const start = scanner.position;
    scanner.skipExpression();
    if (scanner.position === start) scanner.fail("expected an expression");
    const source = scanner.text.slice(start, scanner.position);
    if (parse) operands.push(tryParseExpression(source) ?? `\${${source}}`);
    scanner.skipLines();
    scanner.accept(",");
  }
  return operands;
}
