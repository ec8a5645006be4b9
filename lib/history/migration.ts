import { hash } from "node:crypto";
import { type Address, isIdentifier } from "../model/address";
import { isObject, type JsonObject } from "../model/json";
import type { Transfer } from "../model/transfers";
import type { JsonFile } from "./json-file";

const FORMAT = "cdktf-migrate migration";
const VERSION = 1;

export interface RecordedMove {
  readonly from: Address;
  readonly to: Address;
  /** For the reviewer. */
  readonly why?: string;
}

/** One decision of `generate`. */
export type MigrationStatement = { readonly stack: string } & (
  | ({ readonly action: "move" } & RecordedMove)
  // The addresses are listed, since years later the code no longer tells what the subtree held.
  | {
      readonly action: "move-tree";
      readonly fromPath: string;
      readonly toPath: string;
      readonly moves: readonly RecordedMove[];
    }
  | { readonly action: "forget"; readonly from: Address }
  // It excuses the loss of these objects alone, and not of a later one under the same name.
  | { readonly action: "destroy"; readonly from: Address; readonly ids: readonly string[] }
  | { readonly action: "rename-stack"; readonly fromStack: string }
  | { readonly action: "drop-stack" }
  // `stack` is the destination, and for a swap or a shift the source too. With `together`, it applies at once with the one before.
  | ({ readonly action: "transfer"; readonly together?: boolean; readonly routes: readonly RecordedMove[] } & Pick<
      Transfer,
      "id" | "fromStack" | "rest" | "displaced"
    >)
  // Unlike those of a dropped stack, its earlier statements still count for what it hands over.
  | { readonly action: "retire-stack"; readonly backend?: JsonObject }
);

export interface Migration {
  /** The file, as messages name it. */
  readonly name: string;
  readonly statements: readonly MigrationStatement[];
}

export function readStatements(file: JsonFile): MigrationStatement[] {
  file.expectFormat(FORMAT, VERSION);
  const readMove = (item: JsonObject, at: (string | number)[]): RecordedMove => ({
    from: file.address(item.from, [...at, "from"]),
    to: file.address(item.to, [...at, "to"]),
    why: typeof item.why === "string" ? item.why : undefined,
  });
  return file.list(file.root.statements, ["statements"]).map((value, index): MigrationStatement => {
    const at = ["statements", index];
    const item = file.object(value, at);
    const text = (member: string): string => file.string(item[member], [...at, member]);
    const [stack, action] = [text("stack"), text("action")];
    const moves = (member: string): RecordedMove[] =>
      file
        .list(item[member], [...at, member])
        .map((move, position) => readMove(file.object(move, [...at, member, position]), [...at, member, position]));
    const expect = (member: string, isValid: boolean, what: string): void => {
      if (!isValid) file.fail([...at, member], `${member} is not ${what}.`);
    };
    switch (action) {
      case "move":
        return { stack, action, ...readMove(item, at) };
      case "move-tree":
        return { stack, action, fromPath: text("fromPath"), toPath: text("toPath"), moves: moves("moves") };
      case "forget":
        return { stack, action, from: file.address(item.from, [...at, "from"]) };
      case "destroy":
        return {
          stack,
          action,
          from: file.address(item.from, [...at, "from"]),
          ids: file.strings(item.ids, [...at, "ids"]),
        };
      case "rename-stack":
        return { stack, action, fromStack: text("fromStack") };
      case "drop-stack":
        return { stack, action };
      case "transfer": {
        const { rest, displaced, together } = item as Pick<Transfer, "rest" | "displaced"> & { together?: boolean };
        expect("together", [undefined, true, false].includes(together), "true or false");
        expect("id", /^[0-9a-f]{12}$/.test(text("id")), "12 hexadecimal digits");
        expect("rest", [undefined, true, false].includes(rest), "true or false");
        if (rest && text("fromStack") === stack) file.fail([...at, "rest"], "rest is not possible within one stack.");
        expect("displaced", [undefined, "forget", "destroy"].includes(displaced), '"forget" or "destroy"');
        const routes = moves("routes");
        expect(
          "routes",
          routes.every(({ from, to }) => from.type === to.type),
          "a list of routes that each keep their type",
        );
        return { stack, action, id: text("id"), fromStack: text("fromStack"), rest, displaced, together, routes };
      }
      case "retire-stack": {
        const { backend } = item as { backend?: JsonObject };
        expect(
          "backend",
          backend === undefined || isBackend(backend),
          'one backend with its settings, such as {"gcs":{"bucket":"acme"}}',
        );
        return { stack, action, backend };
      }
      default:
        return file.fail([...at, "action"], `There is no action "${action}".`, "Correct it, or upgrade cdktf-migrate.");
    }
  });
}

export function isBackend(value: unknown): value is JsonObject {
  const [only, ...others] = isObject(value) ? Object.entries(value) : [];
  return only !== undefined && others.length === 0 && isIdentifier(only[0]) && isObject(only[1]);
}

/** A statement as its file holds it. */
function statementToJson(statement: MigrationStatement): JsonObject {
  const moveToJson = ({ from, to, why }: RecordedMove): JsonObject => ({ from: from.text, to: to.text, why });
  if (statement.action === "move-tree") return { ...statement, moves: statement.moves.map(moveToJson) };
  if (statement.action === "transfer") return { ...statement, routes: statement.routes.map(moveToJson) };
  if (statement.action === "move") return { ...statement, ...moveToJson(statement) };
  return "from" in statement ? { ...statement, from: statement.from.text } : { ...statement };
}

export function formatMigration(statements: readonly MigrationStatement[]): string {
  const lines = statements.map(statementToJson).map((statement) => {
    const name = "routes" in statement ? "routes" : "moves";
    const { [name]: list, ...rest } = statement;
    if (!Array.isArray(list) || list.length === 0) return JSON.stringify(statement);
    const members = list.map((move) => JSON.stringify(move)).join(",\n      ");
    return `${JSON.stringify(rest).slice(0, -1)},"${name}":[\n      ${members}\n    ]}`;
  });
  return `{\n  "format": "${FORMAT}",\n  "version": ${VERSION},\n  "statements": [\n    ${lines.join(",\n    ")}\n  ]\n}\n`;
}

/** What the statements do, whatever their layout and the notes for the reviewer. Snapshots store it, so it must never change. */
export function digestOf(statements: readonly MigrationStatement[]): string {
  const ends = (moves: readonly RecordedMove[]): string[] => moves.flatMap(({ from, to }) => [from.text, to.text]);
  const effects = statements.map((statement): unknown[] => {
    const { stack, action } = statement;
    switch (action) {
      case "move":
      case "move-tree":
        return [stack, "move", ends(movesIn(statement))];
      case "forget":
      case "destroy":
        return [stack, action, statement.from.text];
      case "rename-stack":
        return [stack, action, statement.fromStack];
      case "transfer":
        return [
          stack,
          action,
          statement.id,
          statement.fromStack,
          ends(statement.routes),
          statement.rest ?? false,
          statement.displaced,
          ...(statement.together ? ["together"] : []),
        ];
      default:
        return [stack, action];
    }
  });
  return hash("sha256", JSON.stringify(effects)).slice(0, 8);
}

/** The number that a migration's file name starts with, or 0. */
export function getMigrationNumber(fileName: string): number {
  return Number(/^\d*/.exec(fileName)?.[0]);
}

export function stacksNamedBy(statement: MigrationStatement): string[] {
  return "fromStack" in statement ? [statement.stack, statement.fromStack] : [statement.stack];
}

export function movesIn(statement: MigrationStatement): readonly RecordedMove[] {
  return statement.action === "move-tree" ? statement.moves : statement.action === "move" ? [statement] : [];
}
