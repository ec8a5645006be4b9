import type { Address } from "../model/address";
import { Departures } from "../model/transfers";
import type { RecordedMove } from "./migration";

/**
 * The fewest routes that carry out the journeys of single objects. `within` gives all addresses of the source that a
 * selector covers, since a route for a whole resource or module would also take along what is meant to stay or to
 * be given up.
 */
export function compactRoutes(
  journeys: readonly RecordedMove[],
  within: (selector: string) => readonly Address[],
): RecordedMove[] {
  const targets = new Map(journeys.map(({ from, to }) => [from.text, to.text]));

  const routes: RecordedMove[] = [];
  const covered = new Set<string>();
  const tried = new Set<string>();
  const tryTaking = (route: RecordedMove): boolean => {
    if (tried.has(route.from.text)) return false;
    tried.add(route.from.text);
    const departures = new Departures([{ origin: "", id: "", fromStack: "", toStack: "", routes: [route] }]);
    const inside = within(route.from.text);
    if (!inside.every((address) => departures.of(address)[0]?.to.text === targets.get(address.text))) return false;
    for (const { text } of inside) covered.add(text);
    routes.push(route);
    return true;
  };
  for (const journey of journeys.toSorted((left, right) => left.from.steps.length - right.from.steps.length)) {
    const { from, to } = journey;
    if (covered.has(from.text)) continue;
    if (from.key === to.key && tryTaking({ ...journey, from: from.withKey(undefined), to: to.withKey(undefined) }))
      continue;
    // What a module holds goes piece by piece unless all of it goes.
    if (from.isModule) tryTaking(journey);
    else routes.push(journey);
  }
  return routes;
}
