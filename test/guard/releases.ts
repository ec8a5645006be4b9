import { snapshotBaseline } from "../../lib/commands/generate/baseline";
import { type Proposal, propose } from "../../lib/commands/generate/proposal";
import type { Answers } from "../../lib/commands/generate/types";
import { writeHistory } from "../../lib/commands/generate/write";
import { emptyStack, trackedApp } from "../../lib/commands/review";
import type { SynthesizedStack } from "../../lib/commands/synthesis";
import { AddressDraft } from "../../lib/constructs/emitter/draft";
import { settle } from "../../lib/constructs/emitter/settle";
import { Guard } from "../../lib/constructs/guard";
import { History } from "../../lib/history/history";
import { groupBy } from "../../lib/model/collections";
import { Configuration } from "../../lib/model/configuration";
import { MigrationError } from "../../lib/model/diagnostics";
import { scratchDirectory } from "../support/scratch";

/** The guard and `generate` on real files, in this process. An app has the values of an `acme_db` for each `STACK:NAME`. */
export class Releases {
  readonly directory = scratchDirectory();
  private stacks: SynthesizedStack[] = [];

  constructor(app: object) {
    this.edit(app).generate();
  }

  edit(app: object): this {
    this.stacks = [...groupBy(Object.entries(app), ([at]) => at.split(":")[0]!)].map(([name, objects]) => {
      const acme_db = Object.fromEntries(objects.map(([at, values]) => [at.split(":")[1], values]));
      const configuration = new Configuration([{ resource: { acme_db } }], name);
      return { ...emptyStack(name), configuration, outline: new AddressDraft(configuration) };
    });
    return this;
  }

  /** The codes with which a synth fails. */
  guard(): string[] {
    const history = new History(this.directory);
    const guard = new Guard(history, this.directory);
    const settled = this.stacks.flatMap(({ name, configuration, outline }) => {
      const { model, diagnostics } = settle(configuration, outline, history.recorded(name));
      guard.add(name, { model, draft: { input: { rendered: {}, directory: this.directory } } } as any);
      return diagnostics;
    });
    try {
      guard.finish([], settled);
      return [];
    } catch (error) {
      if (!(error instanceof MigrationError)) throw error;
      return error.diagnostics.map(({ code }) => code);
    }
  }

  /** Writes the files unless something is open. */
  generate(answers: Answers = {}): Proposal {
    const tracking = { directory: this.directory, otherStacks: [], diagnostics: [] };
    const app = trackedApp({ stacks: this.stacks, tracking } as any, undefined);
    const proposal = propose(snapshotBaseline(app, this.directory), answers);
    if (proposal.questions.length + proposal.findings.length === 0) writeHistory(app, proposal, false);
    return proposal;
  }
}
