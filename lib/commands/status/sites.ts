import { History } from "../../history/history";
import type { Recorded } from "../../history/replay";
import { groupBy, uniqueBy } from "../../model/collections";
import { backendIn } from "../../terraform/settings";
import { readProject } from "../project";
import type { TerraformCommandOptions } from "../roots";
import { stackFilter, type Synthesis, type SynthesizedStack, withSynthesis } from "../synthesis";
import { GoneStacks } from "./gone-stacks";
import { StackView } from "./stack-view";
import { type ListedState, readStatesFile } from "./states-file";

/** A stack with one set of backend settings, and so one set of workspaces. */
export interface Site {
  /** For messages. */
  readonly name: string;
  readonly stack: SynthesizedStack;
  /** The app no longer has the stack, which is the source of a transfer. */
  readonly isGone: boolean;
  /** The run of the app that gave it. */
  readonly synthesis: Synthesis;
  readonly history?: History;
  /** Worked out on first use, so that Terraform can run meanwhile. */
  readonly view: () => StackView;
  readonly listed?: ListedState;
  /** False where `--backend-config` is meant for another type of backend. */
  readonly takesBackendConfig: boolean;
  readonly env: NodeJS.ProcessEnv;
}

/** Synthesizes the app, once more for each `env` in the states file, and lends the sites that were asked about. */
export function withSites<T>(
  options: TerraformCommandOptions,
  useStatesFile: boolean,
  use: (sites: readonly Site[]) => Promise<T>,
): Promise<T> {
  const all = readStatesFile(readProject(options).directory);
  const listed = all.filter(({ deleted }) => useStatesFile || deleted);
  const listedStacks = new Set(listed.map(({ stack }) => stack));
  const histories = new Map<string, History>();
  const appOf = (synthesis: Synthesis): App => {
    const directory = synthesis.tracking?.directory;
    const history =
      directory === undefined ? undefined : histories.getOrInsertComputed(directory, () => new History(directory));
    return new App(synthesis, history, listedStacks);
  };

  return withSynthesis(options, "outline", (synthesis) => {
    const own = appOf(synthesis);
    const wanted = stackFilter(options.stacks, [...synthesis.stacks.map(({ name }) => name), ...listedStacks]);
    const environments = groupBy(
      listed.filter(({ stack }) => wanted(stack) || own.gone.byName.has(stack)),
      ({ env }) => JSON.stringify(env),
    );
    const gather = ([entries, ...rest]: [ListedState, ...ListedState[]][], sites: Site[]): Promise<T> => {
      if (!entries) return use(uniqueBy(sites, ({ name }) => name));
      const proceed = (app: App): Promise<T> =>
        gather(rest, [...sites, ...entries.flatMap((entry) => app.listedSites(entry))]);
      const [{ env }] = entries;
      if (Object.keys(env).length === 0) return proceed(own);
      const withEnv = { ...options, env: { ...options.env, ...env } };
      return withSynthesis(withEnv, "outline", (other) => proceed(appOf(other)));
    };
    const unlisted = synthesis.stacks.filter(({ name }) => wanted(name) && !listedStacks.has(name));
    return gather(
      [...environments.values()],
      unlisted.flatMap((stack) => own.sitesOf(stack)),
    );
  });
}

/** One synth, and the sites that it gives. */
class App {
  public readonly gone: GoneStacks;
  private readonly records: ReadonlyMap<string, Recorded>;
  private readonly present: ReadonlyMap<string, SynthesizedStack>;
  private readonly views = new Map<string, StackView>();

  public constructor(
    private readonly synthesis: Synthesis,
    private readonly history: History | undefined,
    private readonly listedStacks: ReadonlySet<string>,
  ) {
    this.records = history?.records ?? new Map<string, Recorded>();
    this.present = new Map(synthesis.stacks.map((stack) => [stack.name, stack]));
    this.gone = new GoneStacks(synthesis, this.records);
  }

  public listedSites(entry: ListedState): Site[] {
    const stack = this.present.get(entry.stack);
    if (stack && entry.deleted) entry.fail(`The app has the stack "${entry.stack}".`, 'Take out "deleted".');
    if (stack) return this.sitesOf(stack, entry);
    const gone = this.gone.byName.get(entry.stack);
    if (gone) return [this.siteOf(gone, entry)];
    if (entry.deleted) return [];
    return entry.fail(
      `The app has no stack "${entry.stack}".`,
      'Correct the name, or give the variables that make the app declare it as "env". If it is gone, delete the entry.',
    );
  }

  /** Its own, and those of the stacks that are gone and hand objects to it. They share its environment. */
  public sitesOf(stack: SynthesizedStack, entry?: ListedState): Site[] {
    const typeOf = ({ configuration }: SynthesizedStack): string => backendIn(configuration.files).type;
    const sources = this.gone.behind(stack.name).filter(({ name }) => !this.listedStacks.has(name));
    return [
      this.siteOf(stack, entry),
      ...sources.map((source) => ({
        ...this.siteOf(source, entry),
        takesBackendConfig: typeOf(source) === typeOf(stack),
      })),
    ];
  }

  private siteOf(stack: SynthesizedStack, entry: ListedState | undefined): Site {
    const { history, records, views, synthesis } = this;
    const { name } = stack;
    const isGone = !this.present.has(name);
    return {
      name: entry ? `${name} (${entry.name})` : name,
      stack,
      isGone,
      synthesis,
      history,
      view: () =>
        views.getOrInsertComputed(
          name,
          () =>
            new StackView(
              stack,
              history?.migrations ?? [],
              history?.tryReadSnapshot(name),
              records,
              isGone,
              Boolean(history),
            ),
        ),
      listed: entry,
      takesBackendConfig: true,
      env: synthesis.project.env,
    };
  }
}
