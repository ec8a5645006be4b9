import { isDeepStrictEqual } from "node:util";
import { scratchAddress } from "../../constructs/emitter/scratch";
import { type Address, replaceStep } from "../../model/address";
import { groupBy } from "../../model/collections";
import { tryIdentify } from "../../model/identity";
import { markerOf, type Transfer } from "../../model/transfers";
import { tryRebind } from "./binding";
import { type Parcel, type Side, tryFindStepIn } from "./cargo";
import type { Held } from "./ledger";
import type { TransferFinding, TransferResult } from "./types";

export interface Log {
  readonly findings: TransferFinding[];
  readonly displaced: TransferResult["displaced"][number][];
}

/** Puts objects into a state from which all that leaves is out of the way. */
export function receive(side: Side, parcels: readonly Parcel[], log: Log): void {
  if (parcels.length === 0) return;
  catchUp(side, parcels);
  const present = groupBy(side.ledger.objects, slotOf);
  const slots = groupBy(parcels, ({ held, to }) => slotOf({ ...held, address: to }));
  // Somebody has copied these already.
  const copies = new Set<Held>();
  const newcomers = [...slots].flatMap(([slot, [parcel, rival]]) => {
    if (rival) log.findings.push(describeCollision(parcel, rival));
    const [occupant] = present.get(slot) ?? [];
    const isAcross = parcel.transfer.fromStack !== side.name;
    if (!isAcross || !occupant || !isDeepStrictEqual(valuesOf(occupant), valuesOf(parcel.held))) return parcel;
    copies.add(occupant);
    return [];
  });

  makeRoom(side, newcomers, copies, log);
  const dependenciesOf = dependencyMapper(parcels);
  for (const parcel of newcomers) {
    const { held, to, from, transfer } = parcel;
    const final = side.moves.destination(to, false);
    side.ledger.objects.push({
      ...held,
      address: to,
      cameFrom: transfer.fromStack === side.name && from.text === to.text ? held.cameFrom : transfer.fromStack,
      instance: { ...held.instance, dependencies: dependenciesOf(parcel) },
      provider: side.configuration ? tryRebind({ ...held, address: from }, final, side.configuration) : held.provider,
    });
  }
}

function slotOf({ address, instance }: Held): string {
  return `${address.text} ${instance.deposed ?? ""}`;
}

function valuesOf({ instance }: Held): unknown {
  return instance.attributes ?? instance.attributes_flat;
}

/** Terraform moves no resource or module to a name that is in use, so pending moves to these names happen here. */
function catchUp({ ledger, moves }: Side, parcels: readonly Parcel[]): void {
  const names = new Set(parcels.map(({ to }) => to.outermost.block));
  const taken = new Set(ledger.objects.map(({ address }) => address.text));
  const claims = new Map<string, string>();
  ledger.objects = ledger.objects.map((held) => {
    const address = moves.way(held.address).find(({ outermost }) => names.has(outermost.block));
    if (!address || taken.has(address.text)) return held;
    return claims.getOrInsertComputed(address.text, () => held.address.text) === held.address.text
      ? { ...held, address }
      : held;
  });
}

/** A route into a module claims the whole of that instance, as what it holds belongs together. */
function makeRoom(
  { name: stack, ledger }: Side,
  parcels: readonly Parcel[],
  copies: ReadonlySet<Held>,
  log: Log,
): void {
  const targets = new Map<Transfer, Set<string>>();
  const claims = new Map(
    parcels.map(({ transfer, to }) => {
      const named = targets.getOrInsertComputed(transfer, () => new Set(transfer.routes.map((route) => route.to.text)));
      return [(tryFindStepIn(named, to) ?? to).text, transfer];
    }),
  );
  const taken = new Set(ledger.objects.map(({ address }) => address.text));
  const identityOf = ({ address, instance }: Held): string | undefined =>
    tryIdentify(address, instance.attributes)?.key;
  const arriving = new Set(parcels.flatMap(({ held }) => identityOf(held) ?? []));
  ledger.objects = ledger.objects.flatMap((held): Held | [] => {
    const step = held.address.steps.findLast(({ text }) => claims.has(text));
    const transfer = step && claims.get(step.text);
    if (!transfer || copies.has(held)) return held;
    const { displaced: action, origin: path, fromStack } = transfer;
    const address = held.address.text;
    const refuse = (fix: string): Held => {
      const message = `The state of ${stack} has an object here already, which the transfer would overwrite.`;
      log.findings.push({ code: "transfer-occupied", stack, path, address, message, fix });
      return held;
    };
    // What stands here after a first run may be the very object that this run brought.
    if (ledger.tryReadReceipt(markerOf(transfer)) !== undefined) {
      return refuse(
        `This state has had the transfer before, so check the backend and the workspace of ${fromStack}. If older code made a second object there, take one out of its state.`,
      );
    }
    if (action !== "forget" && arriving.has(identityOf(held) ?? "")) {
      return refuse(
        'It has the id of an object that arrives, as after an import, so to destroy it would destroy that one. If they are one object, write displaced: "forget".',
      );
    }
    if (action === undefined) {
      return refuse(
        'Transfer that object too, or add displaced: "destroy" or displaced: "forget". If both stacks have made their own, take one out of its state.',
      );
    }
    const grave = replaceStep(held.address, step, scratchAddress(step, "destroyed").withKey(step.key));
    if (action === "destroy" && taken.has(grave.text)) {
      return refuse(`An earlier transfer left ${grave.text} to be destroyed. Deploy the code that declared it first.`);
    }
    log.displaced.push({ stack, address, action });
    return action === "destroy" ? { ...held, address: grave } : [];
  });
}

/** Dependencies order the destruction of objects that have lost their block. In another state, an old name could mean another resource. */
function dependencyMapper(parcels: readonly Parcel[]): (parcel: Parcel) => string[] | undefined {
  const blockOf = (address: Address): string => address.withoutKeys().text;
  const companions = groupBy(parcels, ({ transfer, from }) => `${transfer.fromStack} ${blockOf(from)}`);
  const names = new Map([...companions].map(([old, all]) => [old, [...new Set(all.map(({ to }) => blockOf(to)))]]));
  return ({ held, transfer: { fromStack, toStack } }) => {
    const renamed = held.instance.dependencies?.flatMap(
      (old) => names.get(`${fromStack} ${old}`) ?? (fromStack === toStack ? old : []),
    );
    return renamed?.length ? [...new Set(renamed)] : undefined;
  };
}

function describeCollision(first: Parcel, second: Parcel): TransferFinding {
  const origin = ({ from, transfer }: Parcel): string => `${from.text} of ${transfer.fromStack}`;
  return {
    code: "ambiguous-move",
    stack: second.transfer.toStack,
    path: second.transfer.origin,
    address: second.to.text,
    message: `Both ${origin(first)} and ${origin(second)} would arrive here.`,
    fix: "Give each object a resource of its own, and a Transfer that names it.",
  };
}
