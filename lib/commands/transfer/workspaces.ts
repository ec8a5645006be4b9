import { PossibleWorkspace } from "../../terraform";
import { CommandError } from "../errors";
import type { Roots } from "../roots";
import { parseAssignments } from "../stack-address";
import { type Party, settingsOf } from "./parties";
import type { TransferOptions } from "./types";

/** Settles the workspace of each party. It starts no process. */
export function chooseWorkspaces(
  parties: readonly Party[],
  roots: Roots,
  options: TransferOptions,
): Map<string, PossibleWorkspace> {
  const given = parseAssignments("--workspace", options.workspace ?? [], "STACK=WORKSPACE");
  const known = [...new Set([...roots.all, ...parties].map(({ name }) => name))];
  for (const [stack, workspace] of given) {
    if (known.includes(stack) && workspace !== "") continue;
    throw new CommandError(
      `--workspace ${stack}=${workspace} is not STACK=WORKSPACE. The stacks are: ${known.join(", ")}.`,
    );
  }

  const stores = new Map<string, PossibleWorkspace>();
  let shared: { name: string; workspace: string } | undefined;
  // A stack that is gone has no selection of its own any more, so it follows the others.
  for (const party of parties.toSorted((left, right) => Number(!left.root) - Number(!right.root))) {
    const { name, root } = party;
    const settings = settingsOf(party, roots, options);
    const open = (workspace: string | undefined): PossibleWorkspace =>
      new PossibleWorkspace({ ...settings, env: { ...settings.env, TF_WORKSPACE: workspace } });
    const selected = open(undefined);
    const chosen =
      given.get(name) ?? (settings.env?.TF_WORKSPACE || (root || selected.isFixed ? undefined : shared?.workspace));
    const store = chosen === undefined ? selected : open(chosen);
    stores.set(name, store);
    if (store.isFixed || given.has(name)) continue;
    shared ??= { name, workspace: store.workspace };
    if (shared.workspace === store.workspace) continue;
    throw new CommandError(
      `${shared.name} has the workspace ${shared.workspace} selected, and ${name} has ${store.workspace}. Set TF_WORKSPACE, or give --workspace STACK=WORKSPACE for each.`,
    );
  }
  return stores;
}
