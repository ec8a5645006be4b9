import type { Address } from "../model/address";
import { append } from "../model/collections";
import type { Diagnostic } from "../model/diagnostics";
import type { Move, Removal } from "../model/statements";
import { type StackTransfer, type Transfer, transfersOf } from "../model/transfers";
import { type Migration, movesIn } from "./migration";
import { StackRecord } from "./stack-record";

/** A destruction that a migration allows. It takes no block. */
export interface Destruction extends Removal {
  /** The snapshot's ids of the objects. */
  readonly ids: readonly string[];
}

/** What all migrations together say about one stack. */
export interface Recorded {
  readonly moves: readonly Move[];
  readonly forgotten: readonly Removal[];
  readonly destroyed: readonly Destruction[];
  /** Into and out of the stack. */
  readonly transfers?: readonly StackTransfer[];
  /** The migrations that move or remove its objects by a deploy, each with the first address that it vacates. */
  readonly migrations?: ReadonlyMap<string, Address>;
  /** The last migration that names the stack. */
  readonly origin?: string;
  /** The app no longer has the stack, but a state that lags behind still has objects to hand over. */
  readonly retired?: boolean;
  readonly diagnostics: readonly Diagnostic[];
}

export const NOTHING_RECORDED: Recorded = { moves: [], forgotten: [], destroyed: [], diagnostics: [] };

/** Goes through the migrations in order, and gives the outcome under each stack's present name. */
export function replay(migrations: readonly Migration[]): Map<string, Recorded> {
  const records = new Map<string, StackRecord>();
  // By id, as two branches that make the same transfer mean one.
  const transfers = new Map<string, { transfer: Transfer; source: StackRecord; destination: StackRecord }>();
  const dropped = new Set<StackRecord>();
  let step = 0;
  for (const { name: origin, statements } of migrations) {
    const recordOf = (stack: string): StackRecord =>
      Object.assign(
        records.getOrInsertComputed(stack, () => new StackRecord(stack)),
        { origin },
      );
    const moves = new Map<StackRecord, Move[]>();
    for (const statement of statements) {
      const record = recordOf(statement.action === "rename-stack" ? statement.fromStack : statement.stack);
      for (const { from, to } of movesIn(statement)) append(moves, record, { from, to, origin });
      const firstSource = "from" in statement ? statement.from : movesIn(statement)[0]?.from;
      if (firstSource) record.migrations.getOrInsert(origin, firstSource);
      switch (statement.action) {
        case "rename-stack":
          records.delete(record.name);
          records.set((record.name = statement.stack), record);
          break;
        case "drop-stack":
          records.delete(record.name);
          dropped.add(record);
          break;
        case "retire-stack":
          record.retirement = { origin, backend: statement.backend };
          break;
        case "forget":
          record.forget({ from: statement.from, destroy: false, origin });
          break;
        case "destroy":
          record.destroy({ from: statement.from, ids: statement.ids, destroy: true, origin });
          break;
        case "transfer": {
          const { id, stack: toStack, fromStack, routes, rest, displaced, together } = statement;
          if (transfers.has(id)) break;
          const source = recordOf(fromStack);
          for (const { from } of routes) source.handOver({ from, destroy: false, origin });
          const vacated = new Set(source === record ? routes.map(({ from }) => from.text) : []);
          for (const { from, to } of displaced ? [] : routes)
            if (!vacated.has(to.text)) record.receive({ from, to, origin });
          if (rest) record.inherit(source);
          const transfer = { origin, id, fromStack, toStack, routes, rest, displaced, step: together ? step : ++step };
          transfers.set(id, { transfer, source, destination: record });
        }
      }
    }
    for (const [record, added] of moves) record.addMoves(added);
  }

  const byRecord = new Map<StackRecord, Transfer[]>();
  for (const { transfer, source, destination } of transfers.values()) {
    // What went to a stack that nobody tracks any more must still not be destroyed where it came from.
    if (dropped.has(destination)) {
      for (const { from } of transfer.routes) source.forget({ from, destroy: false, origin: transfer.origin });
      continue;
    }
    const present = {
      ...transfer,
      fromStack: source.name,
      toStack: destination.name,
      fromBackend: source.retirement?.backend,
    };
    for (const record of new Set([source, destination])) append(byRecord, record, present);
  }
  return new Map(
    [...records].map(([stack, record]): [string, Recorded] => {
      const { moves, forgotten, destroyed, diagnostics, origin, retirement, migrations } = record;
      const own = transfersOf(stack, byRecord.get(record) ?? []);
      return [
        stack,
        {
          moves: [...moves],
          forgotten,
          destroyed,
          transfers: own,
          migrations,
          origin,
          retired: Boolean(retirement),
          diagnostics,
        },
      ];
    }),
  );
}
