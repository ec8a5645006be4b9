import { createHash } from "node:crypto";
import fs from "node:fs";
import path from "node:path";
import { describeVersionMismatches, tryFindVersion } from "../../history/versions/findings";
import { groupBy } from "../../model/collections";
import type { Diagnostic } from "../../model/diagnostics";
import { type StoredObject, storedObjects } from "../../model/state";
import { isMarker } from "../../model/transfers";
import { FATAL_KINDS, type Outcome, StateReader, TerraformError } from "../../terraform";
import { tolerate } from "../../terraform/errors";
import { describeLocation } from "../../terraform/outside-settings";
import { backendIn, readBackendConfig } from "../../terraform/settings";
import { forEachWithProgress, commonSettings } from "../roots";
import type { Site } from "./sites";
import { Standing } from "./standing";
import { STATES_FILE } from "./states-file";
import type { StateName, StatusOptions } from "./types";

/** One state, pulled and held against its stack. */
export interface Reading {
  readonly site: Site;
  /** For messages. */
  readonly name: string;
  readonly state: StateName;
  /** Absent if the backend has never stored a state for the workspace. */
  readonly digest?: string;
  /** Without the markers. */
  readonly objects: readonly StoredObject[];
  readonly markers: ReadonlySet<string>;
  /** Why Terraform rejects every plan of the code for this state. */
  readonly mismatches: readonly Diagnostic[];
  readonly standing: Standing;
}

export interface Readings {
  readonly readings: readonly Reading[];
  readonly failures: readonly { readonly site: Site; readonly finding: Diagnostic }[];
}

/** Pulls the states of the sites: of every workspace, or of the one that a deploy would use. */
export async function readStates(
  sites: readonly Site[],
  options: StatusOptions,
  everyWorkspace: boolean,
): Promise<Readings> {
  const failures: Readings["failures"][number][] = [];
  const successes = <Value>(outcomes: Outcome<{ site: Site; name: string }, Value>[]): Value[] =>
    outcomes.flatMap((outcome) => {
      if (outcome.ok) return [outcome.value];
      const { error, item } = outcome;
      if (!(error instanceof TerraformError) || FATAL_KINDS.includes(error.kind)) throw error;
      if (error.rawOutput !== "") options.onRawOutput?.(error.rawOutput);
      const fix = item.site.isGone
        ? `Check the backend's settings and credentials. If the backend is gone too, add {"stack":${JSON.stringify(item.site.stack.name)},"name":"gone","deleted":true} to the states in ${STATES_FILE}.`
        : "Check the backend's settings and credentials, or name only the other stacks.";
      failures.push({
        site: item.site,
        finding: { code: "state-unreadable", path: item.name, message: error.message, fix },
      });
      return [];
    });

  const opened = await forEachWithProgress(
    sites.filter(({ listed }) => !listed?.deleted).map((site) => ({ site, name: site.name })),
    options,
    async ({ site }) => {
      const reader = openBackend(site, options);
      const { type, config } = backendIn(site.stack.configuration.files);
      const location = describeLocation({
        type,
        config: { ...config, ...readBackendConfig(backendConfigOf(site, options)) },
      });
      const workspaces = everyWorkspace ? await reader.listWorkspaces() : [reader.workspace];
      if (workspaces.length === 0 && !site.isGone)
        throw new TerraformError("workspace-missing", "The backend has no workspace.");
      return workspaces.map((workspace) => ({
        site,
        name: `${site.name}, workspace ${workspace}`,
        location: location.replaceAll(site.synthesis.project.directory + path.sep, ""),
        reader,
        workspace,
      }));
    },
  );
  const pulled = await forEachWithProgress(
    successes(opened).flat(),
    options,
    async ({ site, name, location, reader, workspace }): Promise<Reading | []> => {
      // The workspace of a stack that is gone may well have been deleted.
      const stored = await reader.pullState(workspace).catch(site.isGone ? tolerate("workspace-missing") : tolerate());
      if (!stored || (site.isGone && !stored.exists)) return [];
      const { exists, text, file } = stored;
      const all = storedObjects(file);
      const objects = all.filter(({ address }) => !isMarker(address));
      const markers = new Set(all.flatMap(({ address }) => (isMarker(address) ? address.text : [])));
      return {
        site,
        name,
        state: {
          stack: site.stack.name,
          listedAs: site.listed?.name,
          workspace,
          backend: reader.backendType,
          location,
          objects: objects.length,
          ...(site.isGone && { gone: true }),
        },
        digest: exists ? createHash("sha256").update(text).digest("hex") : undefined,
        objects,
        markers,
        mismatches: site.isGone ? [] : describeVersionMismatches(name, all, site.view().markers),
        standing: new Standing(site.view(), objects, workspace, markers, exists, tryFindVersion(all)),
      };
    },
  );
  const bySite = [...groupBy(successes(pulled).flat(), ({ site }) => site).values()].map(withoutUnusedDefault);
  refuseRepeats(bySite);
  return { readings: bySite.flat(), failures };
}

/**
 * Terraform runs beside the stack, with only what its backend can refer to. So it parses no resource, fetches no
 * module and installs no provider, and relative paths still hold.
 */
function openBackend(site: Site, options: StatusOptions): StateReader {
  const { stack, listed, env, isGone } = site;
  const { varFiles, signal } = commonSettings(options);
  const directory = fs.mkdtempSync(`${stack.directory}-`);
  const { terraform, variable, locals } = stack.configuration.files[0] ?? {};
  const settings = { ...(terraform as object | undefined), required_providers: undefined, provider_meta: undefined };
  // Only OpenTofu evaluates expressions there.
  const referable = JSON.stringify(settings).includes("${") ? { variable, locals } : {};
  fs.writeFileSync(path.join(directory, "cdk.tf.json"), JSON.stringify({ terraform: settings, ...referable }));
  for (const entry of fs.readdirSync(stack.directory, { withFileTypes: true })) {
    if (entry.isFile() && !entry.name.startsWith("cdk"))
      fs.copyFileSync(path.join(stack.directory, entry.name), path.join(directory, entry.name));
  }
  return new StateReader({
    directory,
    homeDirectory: stack.homeDirectory,
    varFiles: [...varFiles, ...(listed?.varFile ?? [])],
    backendConfig: backendConfigOf(site, options),
    reuseLastInit: !listed && !isGone,
    env,
    signal,
  });
}

/** The last of each wins, so flags can add credentials to a listed state but not redirect it. */
function backendConfigOf({ listed, takesBackendConfig }: Site, options: StatusOptions): string[] {
  return takesBackendConfig ? [...commonSettings(options).backendConfig, ...(listed?.backendConfig ?? [])] : [];
}

/** Most backends list `default` whether or not anybody has deployed it. */
function withoutUnusedDefault(readings: readonly Reading[]): readonly Reading[] {
  const used = readings.filter(({ state, digest }) => digest !== undefined || state.workspace !== "default");
  return used.length > 0 ? used : readings;
}

/** Two entries that reach the same states mean that the ones meant by one of them went unread. */
function refuseRepeats(bySite: readonly (readonly Reading[])[]): void {
  const seen = new Map<string, string>();
  for (const readings of bySite) {
    const listed = readings[0]?.site.listed;
    if (!listed || readings[0]?.site.isGone || readings.every(({ digest }) => digest === undefined)) continue;
    const key = JSON.stringify([listed.stack, readings.map(({ digest }) => digest)]);
    const twin = seen.get(key);
    if (twin !== undefined)
      listed.fail(`"${listed.name}" reaches the same state as "${twin}".`, "Give each its own backendConfig or env.");
    seen.set(key, listed.name);
  }
}
