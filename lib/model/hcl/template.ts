/** A `${...}` or `%{...}` sequence, delimiters included. */
export interface Interpolation {
  readonly source: string;
}

/** A Terraform string: literal text and the sequences between it. */
export type Template = readonly (string | Interpolation)[];

const NAMED_ESCAPES: Readonly<Record<string, string>> = {
  "\\": "\\\\",
  '"': '\\"',
  "\n": "\\n",
  "\r": "\\r",
  "\t": "\\t",
};

function escapeSequences(text: string): string {
  return text.replace(/([$%])\{/g, "$1$1{");
}

function escapeQuoted(text: string): string {
  return escapeSequences(text).replace(
    /[\\"\p{Cc}]/gu,
    (character) => NAMED_ESCAPES[character] ?? `\\u${character.charCodeAt(0).toString(16).padStart(4, "0")}`,
  );
}

function join(template: Template, escape: (text: string) => string): string {
  let joined = "";
  let literal = "";
  for (const part of template) {
    if (typeof part === "string") {
      literal += part;
      continue;
    }
    // A `$` just before `${` would escape it, so it becomes a sequence of its own.
    joined += escape(literal).replace(/[$%]+$/, (signs) => `\${"${signs}"}`) + part.source;
    literal = "";
  }
  return joined + escape(literal);
}

/** As a string in a `.tf.json` file holds it. */
export function templateToJson(template: Template): string {
  return join(template, escapeSequences);
}

/** As a quoted string in HCL. */
export function templateToHcl(template: Template): string {
  return `"${join(template, escapeQuoted)}"`;
}

export function quote(text: string): string {
  return `"${escapeQuoted(text)}"`;
}

/** The text of a template that has no sequence in it. */
export function tryLiteral(template: Template): string | undefined {
  return template.every((part) => typeof part === "string") ? template.join("") : undefined;
}
