import os from "node:os";
import pLimit from "p-limit";

export type Outcome<Item, Value> =
  | { readonly item: Item; readonly ok: true; readonly value: Value }
  | { readonly item: Item; readonly ok: false; readonly error: unknown };

export interface ParallelOptions<Item, Value> {
  /** @default {@link defaultConcurrency} */
  readonly concurrency?: number;
  readonly onStart?: (item: Item) => void;
  readonly onFinish?: (outcome: Outcome<Item, Value>, finished: number, total: number) => void;
}

/** The number of cores, from 2 to 4, since each job starts providers of its own. */
export function defaultConcurrency(): number {
  return Math.min(Math.max(os.availableParallelism(), 2), 4);
}

/** Runs every job to its end, so that a failure leaves no process behind. Outcomes are in the order of `items`. */
export function runInParallel<Item, Value>(
  items: readonly Item[],
  job: (item: Item) => Promise<Value>,
  { concurrency, onStart, onFinish }: ParallelOptions<Item, Value> = {},
): Promise<Outcome<Item, Value>[]> {
  const limit = pLimit(concurrency ?? defaultConcurrency());
  let finished = 0;
  const settle = async (item: Item): Promise<Outcome<Item, Value>> => {
    let outcome: Outcome<Item, Value>;
    try {
      onStart?.(item);
      outcome = { item, ok: true, value: await job(item) };
    } catch (error) {
      outcome = { item, ok: false, error };
    }
    finished++;
    onFinish?.(outcome, finished, items.length);
    return outcome;
  };
  return Promise.all(items.map((item) => limit(settle, item)));
}

/** Like {@link runInParallel}, but throws the first failure once all jobs have ended. */
export async function mapInParallel<Item, Value>(
  items: readonly Item[],
  job: (item: Item) => Promise<Value>,
  options?: ParallelOptions<Item, Value>,
): Promise<Value[]> {
  return valuesOrThrow(await runInParallel(items, job, options));
}

export function valuesOrThrow<Value>(outcomes: readonly Outcome<unknown, Value>[]): Value[] {
  return outcomes.map((outcome) => {
    if (!outcome.ok) throw outcome.error;
    return outcome.value;
  });
}
