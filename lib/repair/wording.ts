import { formatKey } from "../model/address";
import { quote } from "../model/hcl/template";
import { EACH, formatPath, type Place } from "./attribute-path";
import type { Misfit } from "./conform";
import type { DeclaredRepair } from "./declaration";
import type { EditOutcome } from "./edits";
import type { Defect, Remark } from "./defect";
import { importIdOf, isImportable } from "./import-ids";
import type { RenameCandidates } from "./rename-candidates";
import { describeShape, isNumber, kindOf, type Shape } from "./shape";
import { addressOf, isSensitive, labelOf, printablePath, type Subject } from "./subject";

const PLACEHOLDERS: Partial<Record<Shape["kind"], string>> = {
  bool: "TRUE_OR_FALSE",
  number: "NUMBER",
  string: "TEXT",
};

/** For more candidates than this, a fix has one declaration with a placeholder. */
const MAX_CHOICES = 3;

/** Puts defects and their cures into words. No value of state gets past it but import ids and the scalar at fault. */
export class Wording {
  private readonly worded = new Map<string, Defect>();

  public constructor(
    private readonly stack: string,
    /** Whether there is an app to paste constructs into. */
    private readonly hasApp: boolean,
  ) {}

  /** @param hidden keeps the value out, whatever the schema says */
  public describeMisfit(subject: Subject, address: string, misfit: Misfit, hidden: boolean): Defect {
    const { place, value, expected: shape, converted } = misfit;
    const attribute = attributeAt(subject, place);
    if (!shape) {
      const found = kindOf(value);
      return this.shared(address, [attribute, found], () => {
        const message = `State holds ${attribute} (${found}), which the provider's schema does not have.`;
        return { ...this.repairable("attribute-unknown", address, message, `drop ${attribute}`), attribute, found };
      });
    }
    const shown = (isNumber(value) || typeof value === "boolean") && !hidden && !isSensitive(subject, place);
    const found = shown ? `${kindOf(value)} ${value.toString()}` : kindOf(value);
    const expected = describeShape(shape);
    const message = `State holds ${attribute} as ${found}, and the provider's schema has ${expected}.`;
    const details = { attribute, found, expected };
    if (converted !== undefined) {
      return this.shared(address, [attribute, found, expected], () => {
        const repair = `convert ${attribute} from ${found} to ${shown ? JSON.stringify(converted) : expected}`;
        return { ...this.repairable("attribute-mismatch", address, message, repair), ...details };
      });
    }
    const everywhere = formatPathForEachElement(subject, place);
    const placeholder = PLACEHOLDERS[shape.kind] ?? `NEW_${shape.kind.toUpperCase()}`;
    const edit =
      shown || typeof place.at(-1) === "number" || attribute.endsWith("]")
        ? `mapValues: { ${JSON.stringify(everywhere)}: [[${shown ? value.toString() : "OLD_VALUE"}, ${placeholder}]] }`
        : `set: { ${JSON.stringify(attribute)}: ${placeholder} }`;
    const ways = [
      ...(this.hasApp ? [`Say what the value means, and run doctor --fix:\n  ${stateRepair(subject, edit)}`] : []),
      this.reimport(subject),
    ];
    return {
      ...this.defect("attribute-mismatch", address, `${message} No conversion is sure to keep its meaning.`),
      ...details,
      fix: ways.join("\nOr: "),
    };
  }

  /** @param olderVersion the `schemaVersion` that a declaration needs to select the object */
  public describePossibleRename(
    subject: Subject,
    { place, value }: Misfit,
    { siblings, others }: RenameCandidates,
    olderVersion: number | undefined,
  ): Defect {
    const { type } = subject.resource;
    const [address, attribute, found] = [labelOf(subject), attributeAt(subject, place), kindOf(value)];
    const otherPaths = others.map((other) => formatPathForEachElement(subject, other));
    const candidates = [...siblings, ...otherPaths].join(", ");
    // `set` writes the value of one object, so that fix is not shared with others.
    return this.shared(
      address,
      [attribute, found, type, candidates, olderVersion, others.length > 0 && address],
      () => {
        const message = `State holds ${attribute} (${found}), which the provider's schema does not have. Its new name could be one that has no value in state: ${candidates}.`;
        const path = formatPathForEachElement(subject, place);
        const version = olderVersion === undefined ? "" : `schemaVersion: ${olderVersion}, `;
        const formatRepair = (edit: string): string =>
          `  new StateRepair(this, ${constructId("repair", `${type}.${path}`)}, { type: ${JSON.stringify(type)}, ${version}${edit} });`;
        const listChoices = (names: readonly string[], placeholder: string): string[] =>
          names.length > MAX_CHOICES ? [placeholder] : names.map((name) => JSON.stringify(name));
        const drop = `drop: [${JSON.stringify(path)}]`;
        const renames = listChoices(siblings, "NEW_NAME").map((name) =>
          formatRepair(`rename: { ${JSON.stringify(path)}: ${name} }`),
        );
        const moves = listChoices(otherPaths, "[NEW_PATH]").map(
          (target) => `  ${stateRepair(subject, `${version}set: { ${target}: VALUE }, ${drop}`)}`,
        );
        const lines = this.hasApp
          ? [
              "Look it up in the provider's changelog, add one of these, and run doctor --fix.",
              ...(renames.length > 0 ? ["If it was renamed:", ...renames] : []),
              ...(moves.length > 0 ? ["If its value moved to another block or type:", ...moves] : []),
              "If the provider dropped it:",
              formatRepair(drop),
            ]
          : [
              "Look it up in the provider's changelog. Then rename or delete the attribute in the output of `terraform state pull`, increment serial, and give the result to `terraform state push`.",
            ];
        return { ...this.defect("attribute-unknown", address, message), fix: lines.join("\n"), attribute, found };
      },
    );
  }

  public newerVersion(subject: Subject, supported: number): Defect {
    const [found, expected] = [subject.instance.schema_version, supported].map((number) => `schema version ${number}`);
    const message = `State holds it in ${found}, and the provider knows only ${expected}: the provider is older than the state.`;
    return {
      ...this.defect("schema-version-newer", labelOf(subject), message),
      found,
      expected,
      fix: "Upgrade the provider to the release that last wrote this state. A lower number would have it misread the object.",
    };
  }

  /** @param subjects the instances of one resource */
  public droppedType(subjects: readonly [Subject, ...Subject[]], source: string): Defect {
    const { type } = subjects[0].resource;
    const address = addressOf(subjects[0]).withKey(undefined).text;
    const current = subjects.filter(({ instance }) => !instance.deposed);
    const message = `The provider ${source} has no resource type ${type}, so no plan can even forget it.`;
    const steps = this.hasApp
      ? [
          "Forget it, import each object as the type that took its place, and run doctor --fix:",
          `  new StateRepair(this, ${JSON.stringify(`forget-${type}`)}, { type: ${JSON.stringify(type)}, forget: true });`,
          ...(current.length > 0 ? [`  ${importConstruct(current, "NEW_RESOURCE")}`] : []),
        ]
      : [
          "Forget it, and import each object as the type that took its place:",
          `  ${stateRm(address)}`,
          ...current.map((subject) => importBlock(subject, `NEW_TYPE.NAME${keyOf(subject)}`)),
        ];
    return { ...this.defect("type-dropped", address, message), fix: steps.join("\n") };
  }

  /** A data source's entry is only a copy of what it last read. */
  public staleData(subject: Subject, { code, message, attribute, found, expected }: Defect): Defect {
    const repair = "remove the entry, which the next plan reads again";
    return { ...this.repairable(code, labelOf(subject), message, repair), attribute, found, expected };
  }

  public edit(subject: Subject, { repair, edit, place, result }: EditOutcome): Defect {
    const attribute = attributeAt(subject, place);
    if (result === "made") {
      const verb = edit.kind === "mapValues" ? "map the value of" : edit.kind;
      const action = `${verb} ${attribute}${edit.kind === "rename" ? ` to ${edit.name}` : ""}`;
      return { ...this.declared(subject, repair, action), attribute };
    }
    const target = edit.kind === "rename" ? edit.name : attribute;
    const [problem, fix] =
      result === "taken"
        ? [
            `renames ${attribute} to ${target}, which holds another value`,
            "Drop the old attribute in place of renaming it.",
          ]
        : [`writes ${target}, which the provider's schema does not have`, "Correct the name."];
    return { ...this.invalid(subject, repair, problem, fix), attribute };
  }

  public leftAlone(subject: Subject, { repair, edit, place }: EditOutcome): Remark {
    const message = `${repair.origin} does not ${edit.kind} ${attributeAt(subject, place)}, as the provider can read what is there. Only mapValues overwrites such a value.`;
    return this.remark(message, labelOf(subject));
  }

  public declared(subject: Subject, { origin }: DeclaredRepair, action: string): Defect {
    return this.repairable("repair-pending", labelOf(subject), `${origin} has not been carried out.`, action);
  }

  public invalid(subject: Subject, { origin }: DeclaredRepair, problem: string, fix: string): Defect {
    return { ...this.defect("repair-invalid", labelOf(subject), `${origin} ${problem}.`), fix };
  }

  public remark(message: string, address?: string): Remark {
    return { stack: this.stack, address, message };
  }

  public defect(code: Defect["code"], address: string, message: string): Omit<Defect, "fix"> {
    return { code, path: this.stack, address, message };
  }

  public repairable(code: Defect["code"], address: string, message: string, repair: string): Defect {
    return { ...this.defect(code, address, message), fix: `Run doctor --fix, which will ${repair}.`, repair };
  }

  /** An upgrade gives all objects of a type the same defect, so they share its words. */
  private shared(address: string, facts: readonly unknown[], word: () => Defect): Defect {
    const first = this.worded.getOrInsertComputed(facts.join("\n"), word);
    // Thousands of copies by spread would take more memory.
    const { code, path, message, fix, repair, attribute, found, expected } = first;
    return { code, path, address, message, fix, repair, attribute, found, expected };
  }

  // `Reimport` will not do: a plan has the provider read an object even to forget it.
  private reimport(subject: Subject): string {
    const { text } = addressOf(subject);
    if (!isImportable(subject.resource.type) || subject.instance.deposed) {
      return "Go back to the provider release that wrote it, and replace the object there. It cannot be imported.";
    }
    const steps = this.hasApp
      ? [
          "Have the provider read the object afresh. Run doctor --fix with these, and then deploy:",
          `  ${stateRepair(subject, "forget: true")}`,
          `  ${importConstruct([subject], JSON.stringify(addressOf(subject).withKey(undefined).text))}`,
        ]
      : ["Have the provider read the object afresh:", `  ${stateRm(text)}`, importBlock(subject, text)];
    return steps.join("\n");
  }
}

function attributeAt(subject: Subject, place: Place): string {
  return formatPath(printablePath(subject, place));
}

function formatPathForEachElement(subject: Subject, place: Place): string {
  return formatPath(printablePath(subject, place).map((step) => (typeof step === "number" ? EACH : step)));
}

function keyOf({ instance: { index_key: key } }: Subject): string {
  return key === undefined ? "" : `[${formatKey(key)}]`;
}

function stateRepair(subject: Subject, props: string): string {
  const { text } = addressOf(subject);
  return `new StateRepair(this, ${constructId("repair", text)}, { resource: ${JSON.stringify(text)}, ${props} });`;
}

function constructId(verb: string, address: string): string {
  return JSON.stringify(`${verb}-${address}`.replace(/[^\w-]+/g, "-").replace(/-$/, ""));
}

function importConstruct(subjects: readonly Subject[], to: string): string {
  const [first] = subjects as [Subject];
  const idOf = (subject: Subject): string => JSON.stringify(importIdOf(subject));
  const { index_key: key } = first.instance;
  const address = subjects.length > 1 ? addressOf(first).withKey(undefined) : addressOf(first);
  let props = `to: ${to}, id: ${idOf(first)}`;
  if (typeof key === "string") {
    const entries = subjects.map((subject) => `${JSON.stringify(subject.instance.index_key)}: ${idOf(subject)}`);
    props = `to: ${to}, ids: { ${entries.join(", ")} }`;
  } else if (key !== undefined && subjects.every(({ instance }, position) => instance.index_key === position)) {
    props = `to: ${to}, ids: [${subjects.map(idOf).join(", ")}]`;
  } else if (key !== undefined) {
    // A list of ids has no gaps, so each instance is named by its address.
    const whole = to.startsWith('"') ? (JSON.parse(to) as string) : "NEW_TYPE.NAME";
    return subjects
      .map((subject) => {
        const target = JSON.stringify(whole + keyOf(subject));
        return `new Import(this, ${constructId("import", addressOf(subject).text)}, { to: ${target}, id: ${idOf(subject)} });`;
      })
      .join("\n  ");
  }
  return `new Import(this, ${constructId("import", address.text)}, { ${props} });`;
}

function importBlock(subject: Subject, to: string): string {
  return `  import {\n    to = ${to}\n    id = ${quote(importIdOf(subject))}\n  }`;
}

function stateRm(address: string): string {
  return `terraform state rm '${address.replaceAll("'", `'\\''`)}'`;
}
