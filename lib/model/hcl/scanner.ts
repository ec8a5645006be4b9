import type { Interpolation, Template } from "./template";

export class HclSyntaxError extends Error {
  public constructor(
    message: string,
    public readonly line: number,
  ) {
    super(message);
  }
}

export const IDENTIFIER = /[\p{ID_Start}_][\p{ID_Continue}-]*/uy;
const MAX_NESTING = 200;
const SPACE = /(?:[ \t\r]+|\/\*[^]*?\*\/|(?:#|\/\/)[^\n]*)*/y;
const HEREDOC = /<<-?([\p{ID_Continue}-]+)\r?\n/uy;
const ESCAPE = /\\(?:[nrt"\\]|u[\da-fA-F]{4}|U00(?:0[\da-fA-F]|10)[\da-fA-F]{4})/y;
const ESCAPED: Readonly<Record<string, string>> = { n: "\n", r: "\r", t: "\t", '"': '"', "\\": "\\" };
const CLOSERS: Readonly<Record<string, string>> = { "(": ")", "[": "]", "{": "}" };

/** A position in HCL text, and the lexical rules for getting past what stands there. */
export class Scanner {
  public position = 0;
  private depth = 0;

  public constructor(public readonly text: string) {}

  public get next(): string | undefined {
    return this.text[this.position];
  }

  public fail(message: string): never {
    throw new HclSyntaxError(message, this.text.slice(0, this.position).split("\n").length);
  }

  public accept(expected: string): boolean {
    const found = this.text.startsWith(expected, this.position);
    if (found) this.position += expected.length;
    return found;
  }

  public expect(expected: string): void {
    if (!this.accept(expected)) this.fail(`expected ${expected}`);
  }

  /** Consumes a match of a sticky pattern. */
  public match(pattern: RegExp): string | undefined {
    pattern.lastIndex = this.position;
    const found = pattern.exec(this.text)?.[0];
    this.position += found?.length ?? 0;
    return found;
  }

  public nested<T>(read: () => T): T {
    if (++this.depth > MAX_NESTING) this.fail(`nested more than ${MAX_NESTING} levels deep`);
    const result = read();
    this.depth--;
    return result;
  }

  public skipSpace(): void {
    this.match(SPACE);
  }

  public skipLines(): void {
    do this.skipSpace();
    while (this.accept("\n"));
  }

  /** Stops at the comma, line end or closing bracket that ends an expression. */
  public skipExpression(): void {
    let end = this.position;
    for (this.skipSpace(); this.next !== undefined && !",\n)]}".includes(this.next); this.skipSpace()) {
      const closer = CLOSERS[this.next];
      if (this.next === '"') this.readQuoted();
      else if (closer) this.skipBracketed(1, closer);
      else if (!this.skipHeredoc()) this.position++;
      end = this.position;
    }
    this.position = end;
  }

  public readQuoted(): Template {
    this.expect('"');
    const template = this.readTemplate(/[^"\\\n$%]+|[$%]/y, () => this.readEscape());
    if (!this.accept('"')) this.fail(this.next === "\\" ? "unknown escape" : "the string has no closing quote");
    return template;
  }

  /** Reads the rest of the text as a string of a `.tf.json` file, where a backslash is ordinary. */
  public readUnquoted(): Template {
    return this.readTemplate(/[^$%]+|[$%]/y, () => undefined);
  }

  private readTemplate(plain: RegExp, readOther: () => string | undefined): Template {
    const parts: (string | Interpolation)[] = [];
    for (;;) {
      const part = this.match(/\$\$\{|%%\{/y)?.slice(1) ?? this.readInterpolation() ?? this.match(plain) ?? readOther();
      if (part === undefined) return parts;
      parts.push(part);
    }
  }

  private readEscape(): string | undefined {
    const escape = this.match(ESCAPE)?.slice(1);
    return escape && (ESCAPED[escape] ?? String.fromCodePoint(parseInt(escape.slice(1), 16)));
  }

  private readInterpolation(): Interpolation | undefined {
    const start = this.position;
    if ((this.next !== "$" && this.next !== "%") || this.text[start + 1] !== "{") return undefined;
    this.skipBracketed(2, "}");
    return { source: this.text.slice(start, this.position) };
  }

  private skipBracketed(openerLength: number, closer: string): void {
    this.position += openerLength;
    this.nested(() => {
      do {
        this.skipExpression();
        this.skipSpace();
      } while (this.accept(",") || this.accept("\n"));
    });
    this.expect(closer);
  }

  private skipHeredoc(): boolean {
    const marker = this.match(HEREDOC)?.replace(/^<<-?/, "").trim();
    if (marker === undefined) return false;
    const end = new RegExp(`[ \\t]*${marker}[ \\t]*(?=\\r?\\n|$)`, "y");
    while (this.match(end) === undefined) {
      this.readTemplate(/[^\n$%]+|[$%]/y, () => undefined);
      if (!this.accept("\n")) this.fail(`the heredoc has no closing ${marker}`);
    }
    return true;
  }
}
