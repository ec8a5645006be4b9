import fs from "node:fs";
import path from "node:path";
import { tryFindLocalBackend, tryListLocalStates, tryReadLocalStates } from "../../constructs/local-state";
import { newcomersOf } from "../../history/audit";
import { type Newcomers, tryFindSuccessor } from "../../history/findings";
import { isBackend } from "../../history/migration";
import { NOTHING_RECORDED } from "../../history/replay";
import type { Snapshot } from "../../history/snapshot";
import { digestStateLocation, tryExplainRelocation } from "../../history/state-location";
import { isTelling, WITHHELD } from "../../matching/digest";
import { Configuration } from "../../model/configuration";
import { type JsonObject, objectsIn } from "../../model/json";
import { CommandError } from "../errors";
import { defaultStateName, formerHomeOf, renderGoneRoot } from "../gone-root";
import { tryReview } from "../review";
import type { SynthesizedStack } from "../synthesis";
import { omitCredentials, requireNoCredentials } from "./backend-settings";
import type { Baseline } from "./baseline";

// A snapshot has only a digest of its state's location, so only CDKTF's default file can be found without asking.

export const DEFAULT_STATE = "default";

/** Where a stack that is gone kept its state. */
export interface StateLocation {
  /** Absent for CDKTF's default file. */
  readonly backend?: JsonObject;
}

export function parseLocation(text: string): StateLocation {
  if (text === DEFAULT_STATE) return {};
  let backend: unknown;
  try {
    backend = JSON.parse(text);
  } catch {
    // The parser's message would quote the text, which may hold a secret.
  }
  if (!isBackend(backend)) {
    throw new CommandError(
      `--state takes STACK:=${DEFAULT_STATE}, or one backend as JSON, as in 'main:={"gcs":{"bucket":"acme","prefix":"main"}}'.`,
    );
  }
  return toLocation(backend, "--state");
}

/** @param givenBy names the setting's source in the refusal of a secret */
export function toLocation(backend: JsonObject | undefined, givenBy: string): StateLocation {
  if (backend) requireNoCredentials(backend, givenBy);
  return { backend };
}

function settingsOf({ configuration }: SynthesizedStack): JsonObject {
  const { cloud, backend } = objectsIn(configuration.files[0]?.terraform)[0] ?? {};
  return cloud ? { cloud } : (objectsIn(backend)[0] ?? {});
}

export function usesDefaultFileOf(name: string, stack: SynthesizedStack): boolean {
  return String(objectsIn(settingsOf(stack).local)[0]?.path).endsWith(defaultStateName(name));
}

/** Whether the stack's state is local, and holds something. */
export function isSeenDeployed({ configuration, homeDirectory }: SynthesizedStack): boolean {
  return Boolean(tryReadLocalStates(configuration.files[0] ?? {}, homeDirectory)?.flat().length);
}

/** Says why `heir` would start from an empty state if it took over `snapshot`, or returns nothing if it would not. */
export function tryExplainLostState(snapshot: Snapshot, heir: SynthesizedStack): string | undefined {
  const { stack: name, entries, stateLocations = [] } = snapshot;
  const { configuration, homeDirectory, environment } = heir;
  const blocks = new Set(entries.map(({ address }) => address.outermost.block));
  const deployed = tryReadLocalStates(configuration.files[0] ?? {}, homeDirectory)?.flat();
  if (deployed?.some(({ outermost }) => blocks.has(outermost.block))) return undefined;
  if (!usesDefaultFileOf(heir.name, heir)) {
    const file = stateLocations.length > 0 ? undefined : tryFindOtherStateFile(name, heir, blocks);
    return file === undefined
      ? tryExplainRelocation(heir, name, stateLocations)
      : `the objects of ${name} are in the state file ${file}, which ${heir.name} does not read`;
  }
  // A transfer brings the state over from the default file of the previous name, so it has to be there.
  const defaultRoot = new Configuration([renderGoneRoot(name, environment.directories[0] ?? ".")], name);
  const defaultLocation = digestStateLocation({ name, configuration: defaultRoot, environment });
  return stateLocations.length === 0 || stateLocations.includes(defaultLocation)
    ? undefined
    : `${heir.name} has the default state file, and ${name} had another location`;
}

/** A state with any of `blocks`, in the directories where a local backend like that of `heir` would have left it. */
function tryFindOtherStateFile(gone: string, heir: SynthesizedStack, blocks: ReadonlySet<string>): string | undefined {
  const local = tryFindLocalBackend(heir.configuration.files[0] ?? {});
  if (!local) return undefined;
  const [projectDirectory = "."] = heir.environment.directories;
  const { path: file = "terraform.tfstate" } = local;
  const [own, former] = [path.resolve(heir.homeDirectory, file), path.resolve(formerHomeOf(gone, heir), file)];
  const [directory, parent] = [path.dirname(own), path.dirname(path.dirname(own))];
  const listEntries = (each: string): string[] =>
    fs.globSync("*", { cwd: each }).map((entry) => path.join(each, entry));
  // A directory of its own for each stack leaves the previous state in a sibling, which must not be another project.
  const siblings = path.relative(projectDirectory, parent).startsWith("..") ? [] : listEntries(parent);
  const found = [
    former,
    ...listEntries(directory).filter((each) => path.extname(each) === path.extname(own)),
    ...siblings.map((each) => path.join(each, path.basename(own))),
  ].find((candidate) =>
    tryListLocalStates({ terraform: { backend: { local: { path: candidate } } } }, heir.homeDirectory)
      ?.find(({ workspace }) => workspace === "default")
      ?.objects?.some(({ outermost }) => blocks.has(outermost.block)),
  );
  return found && path.relative(projectDirectory, found);
}

/** Whether the default file of a stack that is gone holds objects that no stack reads. */
export function hasLeftStateBehind(gone: string, { app, projectDirectory }: Baseline): boolean {
  return (
    Boolean(tryReadLocalStates(renderGoneRoot(gone, projectDirectory), projectDirectory)?.[0]?.length) &&
    !app.stacks.some((stack) => usesDefaultFileOf(gone, stack))
  );
}

/** The heir's backend with the old name in place of its own, if its name is in it. */
export function tryGuessBackend(gone: string, heir: SynthesizedStack): string | undefined {
  const settings = omitCredentials(settingsOf(heir)).backend;
  const renamed = JSON.stringify(settings, (_name, value: unknown) =>
    typeof value === "string" ? value.replaceAll(heir.name, () => gone) : value,
  );
  return settings.local || renamed === JSON.stringify(settings) ? undefined : renamed;
}

interface Heir {
  readonly stack: SynthesizedStack;
  readonly isUnchanged: boolean;
}

const heirs = new WeakMap<Snapshot, { heir?: Heir }>();
const newStacks = new WeakMap<Baseline, readonly Newcomers[]>();

/** The new stack that declares most of a snapshot's addresses, and whether it gives them the same values. */
export function tryFindHeir(snapshot: Snapshot, baseline: Baseline): Heir | undefined {
  return heirs.getOrInsertComputed(snapshot, () => ({ heir: findHeir(snapshot, baseline) })).heir;
}

function findHeir(snapshot: Snapshot, baseline: Baseline): Heir | undefined {
  const { app, stored } = baseline;
  const newcomers = newStacks.getOrInsertComputed(baseline, () =>
    app.stacks
      .filter(({ name }) => !stored.get(name)?.entries.length)
      .flatMap((stack) => tryReview(stack, undefined, NOTHING_RECORDED, []) ?? [])
      .map(newcomersOf),
  );
  const successor = tryFindSuccessor(snapshot, newcomers);
  const stack = app.stacks.find(({ name }) => name === successor);
  const review = stack && tryReview(stack, snapshot, NOTHING_RECORDED, []);
  if (!stack || !review) return undefined;
  const isUnchanged = [...review.comparison.kept].every(([object, entry]) => {
    const { fingerprint } = review.subjects.ofObject(object);
    return Object.entries(entry.fingerprint).every(
      ([name, digest]) => !isTelling(digest) || [digest, WITHHELD].includes(fingerprint[name] ?? ""),
    );
  });
  return { stack, isUnchanged };
}
