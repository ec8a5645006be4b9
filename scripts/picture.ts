// `npm run picture`: runs the demo, and draws what it prints about the guard for the README.
import { execFileSync } from "node:child_process";
import * as fs from "node:fs";
import * as path from "node:path";

const COLUMNS = 124;
const [CHARACTER_WIDTH, LINE_HEIGHT, MARGIN] = [7.3, 17, 16];
const COLOURS: readonly (readonly [RegExp, string])[] = [
  [/^\d\./, "#e3b341"],
  [/object-lost|problems/, "#ff7b72"],
  [/~ move/, "#79c0ff"],
  [/Decided|Plan:/, "#7ee787"],
];

const output = execFileSync(process.execPath, ["--import", "tsx", path.join(__dirname, "demo.ts")], {
  encoding: "utf8",
});
const lines = output
  .slice(output.indexOf("\n5. ") + 1, output.indexOf("\n8. "))
  .trimEnd()
  .split("\n");
const texts = lines.map((line, index) => {
  const colour = COLOURS.find(([pattern]) => pattern.test(line))?.[1] ?? "#e6edf3";
  const escaped = line.replaceAll("&", "&amp;").replaceAll("<", "&lt;");
  return `<text xml:space="preserve" x="${MARGIN}" y="${MARGIN + (index + 0.8) * LINE_HEIGHT}" fill="${colour}">${escaped}</text>`;
});
const width = Math.ceil(Math.max(COLUMNS, ...lines.map(({ length }) => length)) * CHARACTER_WIDTH + 2 * MARGIN);
const size = `width="${width}" height="${lines.length * LINE_HEIGHT + 2 * MARGIN}"`;
fs.writeFileSync(
  path.join(__dirname, "..", "docs", "demo.svg"),
  [
    `<svg xmlns="http://www.w3.org/2000/svg" ${size} font-family="Menlo, Consolas, DejaVu Sans Mono, monospace" font-size="12">`,
    `<rect ${size} rx="6" fill="#0d1117"/>`,
    ...texts,
    "</svg>\n",
  ].join("\n"),
);
