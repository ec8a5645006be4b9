import { Construct } from "constructs";
import { NOTHING_RECORDED, type Recorded } from "../history/replay";
import { Configuration } from "../model/configuration";
import { type Diagnostic, MigrationError } from "../model/diagnostics";
import type { JsonObject } from "../model/json";
import type { Declaration, TransferDeclaration } from "./declarations";
import { type Emission, emit } from "./emitter/emit";
import { preventLosses } from "./emitter/loss-prevention";
import { createMarkerBlocks, type MarkerBlocks, type MarkerSettings } from "./emitter/markers";
import { applyToJson, blockEdits, renderHcl } from "./emitter/render";
import {
  addFragment,
  defaultDirectory,
  isStack,
  onSynthesize,
  splitTokens,
  type Stack,
  type StackOutput,
  stackFinder,
  tryFindAssetOrigin,
  withEditedHcl,
} from "./framework";
import { writeGeneratedFiles } from "./generated-files";
import { Inspection } from "./inspection";
import { LocalModules } from "./local-modules";
import { CrossStackReferences } from "./references";
import { prepareWithoutLiterals } from "./shortcuts";

const ID = "__cdktf_migrate";
const MARKER = Symbol.for("cdktf-migrate/StackMigrations");

/** Supplies a stack's generated migrations, and hears what the stack comes to. */
export interface StackTracker {
  readonly recorded: Recorded;
  getMarkerSettings(emission: Emission): MarkerSettings;
  onSynthesized(emission: Emission): void;
}

/**
 * Collects the declarations of one stack, and adds their blocks to whatever the stack renders.
 * It works on the finished output, so it sees overrides and built-in moves, and `skipValidation` cannot turn it off.
 */
export class StackMigrations extends Construct {
  public tracker?: StackTracker;
  private readonly inspection = Inspection.tryOf(this.node.root);
  private readonly declarations: Declaration[] = [];
  private readonly tokens = new Set<unknown>();
  private readonly renderBare: () => JsonObject;
  /** Transfers whose source stack may yet be created. */
  private readonly unannounced: TransferDeclaration[] = [];
  private output?: StackOutput;
  private latest?: Emission;

  private constructor(private readonly stack: Stack) {
    super(stack, ID);
    Object.defineProperty(this, MARKER, { value: true });
    onSynthesize(this, stack, (output) => (this.output = output));

    const prepare = stack.prepareStack.bind(stack);
    stack.prepareStack = () => {
      this.announceTransfers();
      prepareWithoutLiterals(this.node.root, prepare);
    };
    this.renderBare = stack.toTerraform.bind(stack);
    stack.toTerraform = () => {
      const { rendered, emission } = this.emitOrThrow();
      return this.inspection?.outlineOnly ? {} : applyToJson(rendered, emission, this.createMarkers(emission));
    };
    const renderBareHcl = stack.toHclTerraform.bind(stack);
    stack.toHclTerraform = () => {
      const { emission } = this.emitOrThrow();
      const bare = withEditedHcl(stack, blockEdits(emission), renderBareHcl);
      return { ...bare, hcl: bare.hcl + renderHcl(emission, this.createMarkers(emission)) };
    };
    CrossStackReferences.follow(stack, () => (this.latest ?? this.emit().emission).draft);
  }

  public static of(stack: Stack): StackMigrations {
    return (stack.node.tryFindChild(ID) as StackMigrations | undefined) ?? new StackMigrations(stack);
  }

  public add(declaration: Declaration): void {
    this.declarations.push(declaration);
    if (declaration.kind !== "import") return;
    for (const entry of declaration.ids) {
      const tokens = entry.collection
        ? [entry.collection]
        : splitTokens(entry.id).filter((_, index) => index % 2 === 1);
      for (const token of tokens) {
        if (this.tokens.size === 0) {
          addFragment(this, this.stack, () => ({ [ID]: [...this.tokens].map((value) => ({ value })) }));
        }
        this.tokens.add(token);
      }
    }
  }

  /** Gives a transfer into this stack to its source as well. */
  public addTransfer(declaration: TransferDeclaration, given: unknown): void {
    this.add(declaration);
    if (declaration.imported) this.add(declaration.imported);
    const source = isStack(given) ? given : this.node.root.node.tryFindChild(declaration.fromStack);
    if (!isStack(source)) this.unannounced.push(declaration);
    else if (source !== this.stack) StackMigrations.of(source).add(declaration);
  }

  private announceTransfers(): void {
    if (this.unannounced.length === 0) return;
    const tryFindStack = stackFinder(this.node.root);
    for (const declaration of this.unannounced.splice(0)) {
      const source = tryFindStack(declaration.fromStack);
      if (source && source !== this.stack) StackMigrations.of(source).add(declaration);
    }
  }

  private createMarkers(emission: Emission): MarkerBlocks {
    return createMarkerBlocks(emission, this.tracker?.getMarkerSettings(emission));
  }

  private emitOrThrow(): { rendered: JsonObject; emission: Emission } {
    const result = this.emit();
    const { output } = this;
    // A command has to be able to plan the loss that it reports.
    if (!this.inspection) {
      result.emission = preventLosses(result.emission, { isTracked: !!this.tracker, readsState: !!output });
    }
    this.output = undefined;
    const { diagnostics, draft } = result.emission;
    if (diagnostics.length > 0 && !this.inspection?.outlineOnly) {
      throw new MigrationError([...diagnostics, ...this.problemsOfOtherStacks()]);
    }
    if (output) {
      writeGeneratedFiles(output.directory, draft.files);
      for (const { path, message } of draft.warnings) output.warn(path, message);
      this.inspection?.writeOutline(output.directory, draft);
      this.tracker?.onSynthesized(result.emission);
    }
    return result;
  }

  /** The first stack to fail ends the synth, so it speaks for the others. */
  private problemsOfOtherStacks(): Diagnostic[] {
    return this.node.root.node
      .findAll()
      .filter((other): other is StackMigrations => MARKER in other && other !== this)
      .flatMap((other) => other.emit().emission.diagnostics);
  }

  private emit(): { rendered: JsonObject; emission: Emission } {
    const { stack, declarations } = this;
    const { [ID]: resolved, ...rendered } = this.renderBare();
    const tokens = new Map([...this.tokens].map((token, index) => [token, (resolved as JsonObject[])[index]?.value]));
    const directory = this.output?.directory ?? defaultDirectory(stack);
    const modules = new LocalModules();
    const configuration = new Configuration([rendered], stack.node.path, (source) =>
      modules.loaderIn(directory)(source.startsWith("./") ? (tryFindAssetOrigin(stack, source) ?? source) : source),
    );
    const recorded = this.tracker?.recorded ?? NOTHING_RECORDED;
    this.latest = emit({ stack, declarations, rendered, configuration, tokens, directory, recorded });
    return { rendered, emission: this.latest };
  }
}
