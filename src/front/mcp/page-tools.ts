// The tools that answer with a page of files.

import type { Definition } from "../../model/definitions.ts";
import type { Hit, Page, Snippet } from "../../model/page.ts";
import type { ArgumentsOf } from "../../ops/table.ts";
import { counted, grouped } from "../cli/format.ts";
import {
  answerOf,
  clipped,
  correctionNotes,
  countFitting,
  nearestNotes,
  nearestPaths,
  omissionNotes,
  shownPath,
} from "./answer.ts";
import { bounded, type Tool, type ToolCall, text, tool } from "./tool.ts";

export const LINE_CHARS = 200;
export const LONG_LINES = "long lines are truncated at …";
const BARE_PATH = /^[^\s:]+$/;
const NAME_CHARS = 80;
/** Of one file so many lines are shown, and then so many more are given by their numbers. */
const SHOWN_LINES = 15;
const NUMBERED_LINES = 100;

type Kind = "search" | "files" | "def" | "refs" | "match";

export const fullNameOf = ({ container, name }: Definition): string =>
  clipped(container ? `${container}.${name}` : name, NAME_CHARS);

export const linesOf = ({ firstLine, lastLine }: Definition): string =>
  firstLine === lastLine ? `${firstLine}` : `${firstLine}-${lastLine}`;

export const kindOf = ({ kind, isDeclaration }: Definition): string => (isDeclaration ? `${kind} declaration` : kind);

function snippetLine({ line, text, highlights, truncated, defines, within, node }: Snippet): string {
  if (node && node.end.line > line) {
    const joined = node.text
      .split("\n")
      .map((part) => part.trim())
      .join(" ");
    return `${line}-${node.end.line}: ${clipped(joined, LINE_CHARS)}`;
  }
  const code = text.trimStart();
  const shown = clipped(code.trimEnd(), LINE_CHARS, (highlights[0]?.[0] ?? 0) - (text.length - code.length));
  const place = defines
    ? `${kindOf(defines)} ${fullNameOf(defines)}, ${linesOf(defines)}`
    : within && `in ${fullNameOf(within)}`;
  return `${line}: ${shown}${truncated && !shown.endsWith("…") ? "…" : ""}${place ? `  [${place}]` : ""}`;
}

function blockOf(hit: Hit, call: ToolCall): string {
  const { snippets, moreLines } = hit;
  const rest = snippets.slice(SHOWN_LINES).map(({ line }) => line);
  const numbers = rest.slice(0, NUMBERED_LINES).join(" ") + (rest.length > NUMBERED_LINES ? " …" : "");
  const more = rest.length + (moreLines ?? 0);
  return [
    shownPath(call.pathOf(hit)) + (hit.match === "typo" ? "  [typo]" : ""),
    ...snippets
      .slice(0, SHOWN_LINES)
      .sort((a, b) => a.line - b.line)
      .map(snippetLine),
    ...(more > 0 ? [`[+${counted(more, "line")}${numbers && `: ${numbers}`}]`] : []),
  ].join("\n");
}

/** What was cut within the files that are shown. */
function cutNotes(kind: Kind, { hits }: Page): string[] {
  const hasMore = hits.some(({ snippets, moreLines }) => moreLines || snippets.length > SHOWN_LINES);
  const hasLong = hits.some(({ snippets }) => snippets.some(({ text }) => text.trim().length > LINE_CHARS));
  const remedy = kind === "search" ? "raise snippets, or grep with a path" : "read them, or grep with a path";
  return [...(hasMore ? [`+lines are truncated; ${remedy}`] : []), ...(hasLong ? [LONG_LINES] : [])];
}

function summaryOf({ total, hits, next }: Page): string {
  const all = total.direct + (total.typo ?? 0);
  if (all === 0) return "no matches";
  const shown = hits.length < all ? `${grouped(hits.length)} of ${counted(all, "file")}` : counted(all, "file");
  if (!next) return shown;
  return hits.length < all
    ? `truncated: ${shown}; for more, repeat with cursor ${next}`
    : `${shown}; for any with typos, repeat with cursor ${next}`;
}

async function pageAnswer(kind: Kind, args: ArgumentsOf<Kind>, call: ToolCall): Promise<string> {
  const { q: text = "" } = args;
  const page = await call.ask(kind, args);
  const blocks = page.hits.map((hit) => blockOf(hit, call));
  const limit = countFitting(blocks);
  // Only a page that ends where the answer does has a cursor that skips nothing.
  if (limit < blocks.length) return pageAnswer(kind, { ...args, limit }, call);
  let nearest: string[] = [];
  if (blocks.length === 0 && (kind === "search" || kind === "match")) nearest = await nearestNotes(call, text);
  if (blocks.length === 0 && kind === "files" && BARE_PATH.test(text)) nearest = await nearestPaths(call, text);
  const notes = [
    ...correctionNotes(page),
    ...page.notices,
    ...nearest,
    ...omissionNotes(page.omissions),
    ...cutNotes(kind, page),
  ];
  return answerOf(blocks, notes, summaryOf(page));
}

const pageTool = (name: string, operation: Kind, subject: string, limit: number, description: string, own = {}): Tool =>
  tool({
    name,
    description,
    operation,
    names: { q: subject },
    own: { limit: bounded(limit, 200, "Most files"), ...own },
    answer: (args, call) => pageAnswer(operation, args, call),
  });

export const pageTools = {
  search: pageTool(
    "search",
    "search",
    "query",
    10,
    `Ranked code search; start here. Finds a name in any case or style (parse config, parse_config, parseConfig) and despite typos, its definition first. All terms must be in the file or its path. Syntax: "exact phrase", /regex/, a OR b, -excluded. Filters: path:src/ path:*.go lang:python repo:NAME sym:NAME (definitions) in:code|comment|string -is:test case:yes.`,
    {
      q: text("Names and words from the code, not a question").regex(/\S/, "give something to search for"),
      snippets: bounded(3, 100, "Most lines per file"),
    },
  ),
  def: pageTool(
    "definitions",
    "def",
    "name",
    20,
    "Where a function, type, method, constant or the like is defined, with the lines it spans, to pass to read. A misspelt or invented name gets the nearest real ones.",
  ),
  refs: pageTool(
    "references",
    "refs",
    "name",
    30,
    "Every line that uses a whole identifier, outside comments and strings, with the definition it lies in. Defining files first. It goes by name alone, so things that share a name are mixed.",
  ),
  files: pageTool(
    "files",
    "files",
    "query",
    50,
    "Finds files by words of their paths, best first, despite typos. Takes search's filters: path:src/api/ or path:*.proto alone lists files.",
  ),
  match: pageTool(
    "match",
    "match",
    "pattern",
    30,
    "Structural search with an ast-grep pattern: code in which $A stands for one syntax node and $$$A for any number, such as open($PATH, $$$REST). Spacing, line breaks and comments do not matter.",
    { q: text("Valid code with metavariables").min(1) },
  ),
};
