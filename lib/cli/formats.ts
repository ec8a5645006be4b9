import { type InspectColor, styleText } from "node:util";
import type { Report, Span } from "./report";

export const FORMATS = ["text", "json", "markdown"] as const;
export type Format = (typeof FORMATS)[number];

/** Construct ids can hold anything, and a terminal would obey some of it. */
export function printable(text: string): string {
  return text.replace(
    /[[\p{Cc}\p{Bidi_Control}]--\n]/gv,
    (character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, "0")}`,
  );
}

function textOf(span: Span): string {
  return printable(typeof span === "string" ? span : span.code);
}

const HEADING_STYLES = { good: ["bold", "green"], bad: ["bold", "red"], plain: ["bold"] } as const;

export function renderText({ sections, summary }: Report, coloured: boolean): string {
  const paint = (styles: readonly InspectColor[], text: string): string =>
    coloured ? styleText(styles, text, { validateStream: false }) : text;
  const line = (spans: readonly Span[], indent: string): string =>
    indent +
    spans
      .map((span) => (typeof span === "string" ? textOf(span) : paint(["cyan"], textOf(span))))
      .join("")
      .replaceAll("\n", `\n${indent}`);
  const blocks = sections
    .filter(({ items }) => items.length > 0)
    .map(({ heading, tone, items }) => {
      const lines = items.flatMap(({ title, notes = [] }) => [
        line(title, "  "),
        ...notes.map((note) => line(note, "      ")),
      ]);
      return [paint(HEADING_STYLES[tone], printable(heading)), ...lines].join("\n");
    });
  return `${[...blocks, line(summary, "")].join("\n\n")}\n`;
}

/** A pull request comment holds 65,536 characters. */
const MAX_MARKDOWN_LENGTH = 60_000;

function fence(text: string, shortest: number): string {
  return "`".repeat((text.match(/`+/g) ?? []).reduce((longest, run) => Math.max(longest, run.length + 1), shortest));
}

function markdownLine(spans: readonly Span[]): string {
  return spans
    .map((span) => {
      const text = textOf(span).replaceAll("\n", " ");
      // A word joiner keeps an @ from mentioning anyone.
      if (typeof span === "string")
        return text.replace(/[\\`*_[\]<>&#|~$!]|:(?=\/\/)/g, "\\$&").replaceAll("@", "@&#8288;");
      const padding = /^[` ]|[` ]$/.test(text) ? " " : "";
      return fence(text, 1) + padding + text + padding + fence(text, 1);
    })
    .join("");
}

function markdownNote(spans: readonly Span[]): string {
  const text = spans.map(textOf).join("");
  if (!text.includes("\n")) return `  - ${markdownLine(spans)}`;
  return [fence(text, 3), ...text.split("\n"), fence(text, 3)].map((line) => `  ${line}`).join("\n");
}

export function renderMarkdown({ sections, summary }: Report, title: string): string {
  const filled = sections.filter(({ items }) => items.length > 0);
  const blocks = filled.map(({ heading, items }) => {
    const lines: string[] = [];
    let room = MAX_MARKDOWN_LENGTH / filled.length;
    for (const { title: spans, notes = [] } of items) {
      const text = [`- ${markdownLine(spans)}`, ...notes.map(markdownNote)].join("\n");
      if ((room -= text.length + 1) < 0) break;
      lines.push(text);
    }
    if (lines.length < items.length)
      lines.push(`- and ${items.length - lines.length} more, which the text and JSON formats list`);
    return `### ${markdownLine([heading])}\n\n${lines.join("\n")}`;
  });
  return `${[`## ${title}`, markdownLine(summary), ...blocks].join("\n\n")}\n`;
}
