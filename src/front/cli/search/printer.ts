import { join, resolve } from "node:path";
import { pathToFileURL } from "node:url";
import { withSlashes } from "../../../base/platform.ts";
import { printable } from "../../../base/printable.ts";
import type { Definition } from "../../../model/definitions.ts";
import { type Correction, type Hit, type Omission, type Page, placeOf, type Snippet } from "../../../model/page.ts";
import { pathToBytes } from "../../../text/paths.ts";
import type { Io } from "../command.ts";
import { ageText, type Colour, counted, grouped, type Style, styleFor } from "../format.ts";

const DEFAULT_COLUMNS = 100;
const MIN_TEXT_COLUMNS = 16;
const HITS_PER_WRITE = 500;
const BRANCHES_NAMED = 2;
const FACET_VALUES_SHOWN = 10;

/** What leads from the caller's directory to a hit's path. `dir` is the one searched, and undefined for named repositories. */
const leadsFrom = (dir: string | undefined): ((hit: Hit) => string) => {
  const lead = dir === undefined ? undefined : withSlashes(join(dir, "x")).slice(0, -1);
  return ({ repo, path }) => lead ?? (path ? `${repo}/` : repo);
};

/** Prints hits with their snippets, or only their paths: for a reader on a terminal, and for a program in a pipe. */
export async function printHits(
  hits: readonly Hit[],
  io: Io,
  dir: string | undefined,
  onlyPaths: boolean,
): Promise<void> {
  const { isTerminal } = io.stdout;
  const hasSnippets = !onlyPaths && !hits[0]?.files;
  const format = isTerminal ? terminalFormat(hits, io, dir, hasSnippets) : pipeFormat(hits, dir, hasSnippets);
  for (let at = 0; at < hits.length; at += HITS_PER_WRITE) {
    const texts = hits.slice(at, at + HITS_PER_WRITE).map(format);
    // A program needs a name's own bytes to open the file, even where they are not UTF-8.
    await io.stdout.write(isTerminal ? texts.join("").toWellFormed() : pathToBytes(texts.join("")));
  }
}

/** It names hits by their paths, and by a branch too where a path would repeat. */
function pipeFormat(hits: readonly Hit[], dir: string | undefined, hasSnippets: boolean): (hit: Hit) => string {
  const leadOf = leadsFrom(dir);
  const pathOf = (hit: Hit): string => leadOf(hit) + hit.path;
  const counts = new Map<string, number>();
  for (const hit of hits) if (hit.branches) counts.set(pathOf(hit), (counts.get(pathOf(hit)) ?? 0) + 1);
  return (hit) => {
    const { branches, snippets } = hit;
    const name = branches && counts.get(pathOf(hit)) !== 1 ? `${pathOf(hit)}@${branches[0]}` : pathOf(hit);
    if (!hasSnippets) return `${name}\n`;
    // A hit by its path alone gets one line, not the whole of its head.
    const isHead = snippets.every(({ highlights, line }, i) => highlights.length === 0 && line === i + 1);
    const shown = isHead ? [snippets[0] ?? { line: 1, column: 1, text: "" }] : snippets;
    return shown.map(({ line, column, text }) => `${name}:${line}:${column}:${printable(text)}\n`).join("");
  };
}

function terminalFormat(
  hits: readonly Hit[],
  io: Io,
  dir: string | undefined,
  hasSnippets: boolean,
): (hit: Hit) => string {
  const style = styleFor(io.stdout, io.env);
  const { paint, link } = style;
  const leadOf = leadsFrom(dir);
  const heading = (hit: Hit): string => {
    const { path, match, pathHighlights = [], signals } = hit;
    const name = paint("path", printable(leadOf(hit))) + highlighted(path, pathHighlights, style, { base: "path" });
    const label = match === "typo" ? `  ${paint("label", "(typo)")}` : "";
    const why = signals ? `  ${paint("faint", explanation(signals))}\n` : "";
    const url = dir === undefined ? hit.url : pathToFileURL(resolve(io.cwd, dir, path).toWellFormed()).href;
    const origin = originText(hit);
    return `${link(url, name)}${label}${origin && `  ${paint("faint", printable(origin))}`}\n${why}`;
  };
  if (!hasSnippets) return heading;
  const digits = hits
    .flatMap(({ snippets }) => snippets)
    .reduce((most, { line }) => Math.max(most, `${line}`.length), 1);
  const width = Math.max(MIN_TEXT_COLUMNS, (io.stdout.columns || DEFAULT_COLUMNS) - digits - 4);
  return (hit) => `${hit === hits[0] ? "" : "\n"}${heading(hit)}${snippetsText(hit, digits, width, style)}`;
}

function snippetsText({ snippets, moreLines }: Hit, digits: number, width: number, style: Style): string {
  const { paint } = style;
  let [text, lastNote] = ["", ""];
  for (const snippet of snippets.toSorted((a, b) => a.line - b.line)) {
    const note = noteOn(snippet);
    const isShown = snippet.defines || snippet.node || (note !== lastNote && note.length <= width / 2);
    const tail = note && isShown ? `  ${note}` : "";
    lastNote = note;
    const code = fitted(snippet, Math.max(MIN_TEXT_COLUMNS, width - tail.length), style);
    text += `  ${paint("line", `${snippet.line}`.padStart(digits))}  ${code}${paint(snippet.defines ? "label" : "faint", tail)}\n`;
  }
  if (moreLines) text += `${" ".repeat(digits + 4)}${paint("faint", `+ ${counted(moreLines, "more line")}`)}\n`;
  return text;
}

export function facetsText({ facets }: Page, io: Io): string {
  const { paint } = styleFor(io.stdout, io.env);
  const sections = Object.entries(facets).map(([name, values]) => {
    if (values.length === 0) return "";
    const digits = `${values[0].files}`.length;
    const lines = values
      .slice(0, FACET_VALUES_SHOWN)
      .map(({ value, files }) => `  ${paint("line", `${files}`.padStart(digits))}  ${printable(value)}\n`);
    return `\n${paint("strong", name)}\n${lines.join("")}`;
  });
  return sections.join("");
}

/** A file's branches and last commit, or how many files of a repository match. */
function originText({ branches = [], lastCommit, files }: Hit): string {
  if (files) return counted(files, "file");
  const others = branches.length - BRANCHES_NAMED;
  const refs = branches.slice(0, BRANCHES_NAMED).join(", ") + (others > 0 ? ` +${others}` : "");
  return lastCommit ? `${refs} · ${lastCommit.author}, ${ageText(Date.now() - Date.parse(lastCommit.date))}` : refs;
}

/** The rule that a line matches, what it defines, or else the definition that it lies in and does not itself name. */
function noteOn({ defines, within, line, node }: Snippet): string {
  if (node?.rule) return printable(`[${node.rule}]`);
  if (defines) return `(${defines.isDeclaration ? "declares" : "defines"} ${defines.kind})`;
  if (!within || within.line === line) return "";
  // A constructor's own name may be `constructor` or `__init__`, which tells less than its type's.
  return `in ${within.kind} ${printable((within.kind === "constructor" && within.container) || within.name)}`;
}

/** A hit's score as a sum: `45.2 = match 40 + frequency 5.5 - depth 0.3`. */
function explanation(signals: NonNullable<Hit["signals"]>): string {
  const parts = Object.entries(signals).sort(([, a], [, b]) => b - a);
  const score = parts.reduce((sum, [, points]) => sum + points, 0);
  const terms = parts.map(([name, points]) => `${points < 0 ? "-" : "+"} ${name} ${Math.abs(points)}`);
  return `score ${Number(score.toFixed(2))}${parts.length > 0 ? " = " : ""}${terms.join(" ").replace(/^\+ /, "")}`;
}

/** In a pipe, a line for each definition as for a hit. On a terminal, each is indented below those around it. */
export function outlineText(path: string, definitions: readonly Definition[], io: Io): string {
  const { paint } = styleFor(io.stdout, io.env);
  const spanOf = ({ firstLine, lastLine }: Definition): string =>
    firstLine < lastLine ? `${firstLine}-${lastLine}` : `${firstLine}`;
  const width = definitions.reduce((most, definition) => Math.max(most, spanOf(definition).length), 0);
  const around: Definition[] = [];
  const lineOf = (definition: Definition): string => {
    const { name, container, line, column, isDeclaration } = definition;
    const kind = isDeclaration ? `${definition.kind} declaration` : definition.kind;
    const fullName = printable(container ? `${container}.${name}` : name);
    if (!io.stdout.isTerminal) return `${printable(path)}:${line}:${column}:${kind} ${fullName}\n`;
    while (around.length > 0 && !(around.at(-1)?.name === container && line <= (around.at(-1)?.lastLine ?? 0)))
      around.pop();
    const [indent, shown] = ["  ".repeat(around.length), around.length > 0 ? printable(name) : fullName];
    around.push(definition);
    return `${paint("line", spanOf(definition).padStart(width))}  ${indent}${paint("strong", shown)}  ${paint("faint", kind)}\n`;
  };
  return definitions.map(lineOf).join("");
}

const WORDS_NAMED = 3;
const OMISSIONS_NAMED = 5;
const LINES_NAMED = 10;

function correctionLines(corrections: readonly Correction[], { paint }: Style): string[] {
  return [...new Set(corrections.map(({ term }) => term))].map((term) => {
    const words = corrections.filter((correction) => correction.term === term);
    const named = words
      .slice(0, WORDS_NAMED)
      .map(({ word, files }) => `${paint("strong", printable(word))} (${counted(files, "file")})`);
    return `${paint("label", "corrected")} ${printable(term)} to ${named.join(", ")}${words.length > WORDS_NAMED ? " and others" : ""}`;
  });
}

/** Lines are counted apart from whole paths, so that neither hides the other. */
export function omissionLines({ omissions }: Pick<Page, "omissions">, linesNamed = LINES_NAMED): string[] {
  const named = (some: readonly Omission[], most: number, unit: string): string[] => [
    ...some.slice(0, most).map((one) => printable(`not searched: ${placeOf(one)}: ${one.reason}`)),
    ...(some.length > most ? [`not searched: ${counted(some.length - most, `more ${unit}`)}, which --json lists`] : []),
  ];
  const paths = omissions.filter(({ line }) => line === undefined);
  const lines = omissions.filter(({ line }) => line !== undefined);
  return [...named(paths, OMISSIONS_NAMED, "path"), ...named(lines, linesNamed, "line")];
}

function summaryOf({ total, hits, next }: Page): string {
  const typos = total.typo ?? 0;
  const all = total.direct + typos;
  if (all === 0) return "no matches";
  const found = hits[0]?.files ? `${grouped(all)} ${all === 1 ? "repository" : "repositories"}` : counted(all, "file");
  const shown = hits.length < all ? `${grouped(hits.length)} of ${found}` : found;
  const split = total.direct > 0 && typos > 0 ? ` (${grouped(total.direct)} direct, ${grouped(typos)} with typos)` : "";
  const more = total.typo === null && hits.length === all ? "for any with typos" : "for more";
  return `${shown}${split}${next ? `; ${more} add --cursor ${next}, or --limit 0 for all` : ""}`;
}

/** Tells, on standard error, what was corrected, what was left out, and how to get more. */
export async function printRemarks(page: Page, io: Io): Promise<void> {
  const style = styleFor(io.stderr, io.env);
  const isRead = io.stdout.isTerminal;
  // A pipe's lines have no room for signals.
  const explained = isRead ? [] : page.hits;
  const lines = [
    ...explained.flatMap(({ path, signals }) => (signals ? `${printable(path)}: ${explanation(signals)}` : [])),
    ...omissionLines(page),
    ...correctionLines(page.corrections, style),
    ...(isRead || page.next ? [style.paint("faint", summaryOf(page))] : []),
  ];
  if (lines.length > 0) await io.stderr.write(`${isRead && page.hits.length > 0 ? "\n" : ""}${lines.join("\n")}\n`);
}

type Highlights = Snippet["highlights"];

const WIDE =
  /[\p{Emoji_Presentation}\u1100-\u115f\u2e80-\ua4cf\uac00-\ud7a3\uf900-\ufaff\ufe30-\ufe6f\uff01-\uff60\u{20000}-\u{3fffd}]/u;
const INVISIBLE = /[\p{Mn}\p{Me}\p{Cf}]/u;

function cellsOf(char: string): number {
  if (char < "\u0300") return 1;
  return INVISIBLE.test(char) ? 0 : WIDE.test(char) ? 2 : 1;
}

/** How many UTF-16 units of these characters fit in so many cells. */
function unitsIn(chars: Iterable<string>, cells: number): number {
  let [units, used] = [0, 0];
  for (const char of chars) {
    used += cellsOf(char);
    if (used > cells) break;
    units += char.length;
  }
  return units;
}

/** A range of some text with its highlights painted, safe to print. */
function highlighted(
  text: string,
  highlights: Highlights,
  style: Style,
  { from = 0, to = text.length, base }: { from?: number; to?: number; base?: Colour },
): string {
  const safe = printable(text).replaceAll("\t", " ");
  const plain = (start: number, end: number): string =>
    base ? style.paint(base, safe.slice(start, end)) : safe.slice(start, end);
  let [result, at] = ["", from];
  for (const [start, end] of highlights) {
    if (end <= from || start >= to) continue;
    const [first, last] = [Math.max(start, from), Math.min(end, to)];
    result += plain(at, first) + style.paint("match", safe.slice(first, last));
    at = last;
  }
  return result + plain(at, to);
}

/** A snippet without its indentation, cut to a width so that its first highlight shows. */
function fitted({ text, highlights, column, truncated }: Snippet, width: number, style: Style): string {
  const safe = printable(text).trimEnd();
  const indent = safe.length - safe.trimStart().length;
  const [matchStart, matchEnd] = highlights[0] ?? [indent, indent];
  let from = Math.min(indent, matchStart);
  let isCutBefore = truncated && highlights.length > 0 && column - 1 > Buffer.byteLength(text.slice(0, matchStart));
  if (from + unitsIn(safe.slice(from), width - 2) < Math.min(matchEnd, safe.length)) {
    // The match goes a third of the way in, or further if the line ends soon after it.
    const lead = unitsIn([...safe.slice(from, matchStart)].reverse(), Math.floor(width / 3));
    const start = Math.min(matchStart - lead, safe.length - unitsIn([...safe].reverse(), width - 1));
    isCutBefore ||= start > from;
    from = Math.max(from, start);
  }
  const room = width - (isCutBefore ? 1 : 0);
  const isCutAfter = from + unitsIn(safe.slice(from), room) < safe.length;
  const to = isCutAfter ? from + unitsIn(safe.slice(from), room - 1) : safe.length;
  const ellipsis = style.paint("faint", "…");
  return (
    (isCutBefore ? ellipsis : "") + highlighted(text, highlights, style, { from, to }) + (isCutAfter ? ellipsis : "")
  );
}
