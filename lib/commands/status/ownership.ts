import { append, groupBy, uniqueBy } from "../../model/collections";
import type { Diagnostic } from "../../model/diagnostics";
import { tryIdentify } from "../../model/identity";
import type { StoredObject } from "../../model/state";
import type { StackTransfer } from "../../model/transfers";
import type { Pairs } from "./pairs";
import type { Reading } from "./readings";

interface Claim {
  readonly reading: Reading;
  readonly object: StoredObject;
  readonly key: string;
  readonly isGlobal: boolean;
}

/** Finds the objects that the states of two stacks hold. No plan warns of one, and either stack can destroy it. */
export function findDoubleOwners(all: readonly Reading[], pairs: Pairs): Diagnostic[] {
  const readings = all.filter(({ site }) => !site.isGone);
  if (new Set(readings.map(({ state }) => state.stack)).size < 2) return [];
  const claims = readings.flatMap((reading) =>
    reading.objects.flatMap((object): Claim | [] => {
      const identity = tryIdentify(object.address, object.attributes);
      return identity ? { reading, object, ...identity } : [];
    }),
  );
  const byState = new Map(
    [...groupBy(claims, ({ reading }) => reading)].map(([reading, own]) => [reading, groupBy(own, ({ key }) => key)]),
  );

  const findings: Diagnostic[] = [];
  const global = new Map<string, Claim[]>();
  for (const claim of claims) {
    const { reading, object, key, isGlobal } = claim;
    // A plain name proves nothing, unless a transfer says that the object goes there.
    const transfer = reading.standing.passage.leaving.get(object.address.text);
    const other = transfer && pairs.tryFindOther(reading, transfer);
    const [twin] = (other && byState.get(other)?.get(key)) ?? [];
    if (twin) findings.push(describe(claim, twin, transfer));
    else if (isGlobal) append(global, key, claim);
    // A name of two words repeats among hundreds, but hardly at the same address.
    else if (object.address.type === "random_pet" && Number(object.attributes.length) > 1)
      append(global, key + object.address.text, claim);
  }
  for (const sharing of global.values()) {
    const [first, ...others] = uniqueBy(sharing, ({ reading }) => reading.state.stack);
    if (first) findings.push(...others.map((other) => describe(first, other)));
  }
  return findings;
}

function describe({ reading, object }: Claim, other: Claim, transfer?: StackTransfer): Diagnostic {
  const finish = transfer?.byImport ? `Deploy ${reading.state.stack}` : 'Run "npx cdktf-migrate transfer"';
  return {
    code: "owned-twice",
    path: reading.name,
    address: object.address.text,
    message: `The same object is ${other.object.address.text} in ${other.reading.name}. Either stack can change or destroy it behind the other's back.`,
    fix: transfer
      ? `${finish}, which takes it out of this state.`
      : "Take it out of the code of one stack, and declare Removed there, which forgets it.",
  };
}
