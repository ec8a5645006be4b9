import { NONE } from "../../model/collections";
import type { Block, Configuration } from "../../model/configuration";
import { tryParseTemplate } from "../../model/hcl/parser";
import { HclSyntaxError, Scanner } from "../../model/hcl/scanner";
import type { Template } from "../../model/hcl/template";
import { forEachLabel, isObject, type JsonObject, objectsIn } from "../../model/json";

const META_ARGUMENTS = new Set(
  "// count for_each provider providers lifecycle depends_on provisioner connection".split(" "),
);
const REFERENCE = /(?<![\w.-])(?:(?:local|var|data\.[\w-]+)\.[\w-]+|each(?=\.value))/g;
/** Code after which a string is an instance key, or the path of a file of which only the content counts. */
const BEFORE_NON_VALUE = /(?:[\w\])]\[|(?<![\w-])(?:templatefile|file\w*)\((?:abspath\()?)\s*$/;
/** Code after a string that is the key of an object. */
const AFTER_KEY = /\s*=(?!=)/y;
const MAX_DEPTH = 200;

/** Searches the literal text that reaches each attribute of a root module's blocks. A reference by address is no text. */
export class LiteralSearch<T> {
  /** Locals, variable defaults and the arguments of data sources, by the reference that names them. */
  private readonly definitions = new Map<string, unknown>();
  private readonly results = new Map<string | Block, readonly T[]>();
  private depth = 0;

  /** @param isSkipped Excludes a nested member, a local, a variable or an argument of a data source. */
  public constructor(
    { files }: Configuration,
    private readonly findInText: (text: string) => readonly T[],
    private readonly isSkipped: (object: JsonObject, name: string) => boolean = () => false,
  ) {
    for (const file of files) {
      forEachLabel(file.locals, (name, value) => {
        if (!isSkipped({ [name]: value }, name)) this.definitions.set(`local.${name}`, value);
      });
      forEachLabel(file.variable, (name, body) => {
        const { default: value, sensitive } = objectsIn(body)[0] ?? {};
        if (!isSkipped({ sensitive, [name]: value }, name)) this.definitions.set(`var.${name}`, value);
      });
      forEachLabel(file.data, (type, named) => {
        // Its arguments say where a state is, not what the outputs hold.
        if (type === "terraform_remote_state") return;
        forEachLabel(named, (name, body) => {
          const values = objectsIn(body).flatMap((each) =>
            listArguments(each).flatMap((argument) => (isSkipped(each, argument) ? [] : [each[argument]])),
          );
          this.definitions.set(`data.${type}.${name}`, values);
        });
      });
    }
  }

  /** The attributes of `block` that have any result. */
  public searchBlock(block: Block): [attribute: string, results: readonly T[]][] {
    return listArguments(block.body)
      .map((name): [string, readonly T[]] => [name, this.searchAttribute(block, name)])
      .filter(([, results]) => results.length > 0);
  }

  public searchAttribute(block: Block, name: string): readonly T[] {
    return name === "source" && block.address.isModule ? NONE : this.searchValue(block.body[name], block);
  }

  private searchValue(value: unknown, block?: Block): readonly T[] {
    if (typeof value === "string")
      return this.searchTemplate((value.includes("{") && tryParseTemplate(value)) || [value], block);
    if ((!Array.isArray(value) && !isObject(value)) || this.depth >= MAX_DEPTH) return NONE;
    this.depth++;
    const results = mergeResults(
      isObject(value)
        ? Object.keys(value).map((name) => (this.isSkipped(value, name) ? NONE : this.searchValue(value[name], block)))
        : value.map((item) => this.searchValue(item, block)),
    );
    this.depth--;
    return results;
  }

  private searchTemplate(template: Template, block?: Block): readonly T[] {
    const results: (readonly T[])[] = [];
    let text = "";
    // The scanner ends a part at each `$` and `%`.
    for (const part of template) {
      text += typeof part === "string" ? part : " ";
      if (typeof part !== "string") results.push(this.searchExpression(part.source, block));
    }
    return mergeResults([this.findInText(text), ...results]);
  }

  private searchExpression(source: string, block?: Block): readonly T[] {
    const scanner = new Scanner(source);
    const results: (readonly T[])[] = [];
    try {
      for (;;) {
        const code = scanner.match(/[^"]*/y) ?? "";
        for (const [reference] of code.matchAll(REFERENCE)) results.push(this.searchReference(reference, block));
        if (scanner.next === undefined) break;
        const template = scanner.readQuoted();
        if (!BEFORE_NON_VALUE.test(code) && !scanner.match(AFTER_KEY))
          results.push(this.searchTemplate(template, block));
      }
    } catch (error) {
      // A heredoc need not balance its quotes.
      if (!(error instanceof HclSyntaxError)) throw error;
      results.push(this.findInText(source));
    }
    return mergeResults(results);
  }

  private searchReference(reference: string, block?: Block): readonly T[] {
    const key = reference === "each" ? block : reference;
    if (key === undefined) return NONE;
    return this.results.getOrInsertComputed(key, () => {
      // Ends a cycle, which Terraform would reject.
      this.results.set(key, NONE);
      return this.searchValue([typeof key === "string" ? this.definitions.get(key) : key.body.for_each]);
    });
  }
}

export function listArguments(body: JsonObject): string[] {
  return Object.keys(body).filter((name) => !META_ARGUMENTS.has(name));
}

/** A sole list is not copied, so that many readers of one large local stay cheap. */
function mergeResults<T>(lists: readonly (readonly T[])[]): readonly T[] {
  const filled = lists.filter(({ length }) => length > 0);
  return filled.length > 1 ? [...new Set(filled.flat())] : (filled[0] ?? NONE);
}
