/** One comparison. Its ratio is `ours / theirs`, and lower is better. */
export interface Row {
  readonly job: string;
  readonly ours: number;
  readonly theirs: number;
  readonly against: string;
  /** @default "s" */
  readonly unit?: string;
  /** The highest ratio that meets the goal, where there is one. */
  readonly goal?: number;
}

/** A line of a table of plain times. A time is absent where the job was not run. */
export type TableLine =
  { readonly heading: readonly string[] } | { readonly job: string; readonly seconds: readonly (number | undefined)[] };

export type Suite = () => Iterable<Row | TableLine> | AsyncIterable<Row | TableLine>;

/** Runs the contenders by turns, so that a slow minute hits them all, and keeps the lowest figure of each. */
export function lowest<Name extends string>(
  rounds: number,
  contenders: Record<Name, () => number>,
): Record<Name, number> {
  const best = {} as Record<Name, number>;
  for (let round = 0; round < rounds; round++) {
    for (const name of Object.keys(contenders) as Name[]) {
      const figure = contenders[name]();
      best[name] = round === 0 ? figure : Math.min(best[name], figure);
    }
  }
  return best;
}

export function thousands(number: number): string {
  return number.toLocaleString("en-US");
}
