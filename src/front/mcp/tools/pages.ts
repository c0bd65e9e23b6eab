import type { Definition } from "../../../model/definitions.ts";
import type { Hit, Snippet } from "../../../model/page.ts";
import { counted, grouped } from "../../cli/amounts.ts";
import type { Codebase, NotedPage, PageQuestion } from "../codebase.ts";
import { answerOf, clipped, countFitting, omissionNotes, shownPath } from "./answer.ts";
import { correctionNotes, nearestNotes, nearestPaths } from "./nearest.ts";

export const LINE_CHARS = 200;
export const LONG_LINES = "long lines are truncated at …";
const BARE_PATH = /^[^\s:]+$/;
const NAME_CHARS = 80;
/** Of one file so many lines are shown, and then so many more are given by their numbers. */
const SHOWN_LINES = 15;
const NUMBERED_LINES = 100;

type Kind = Parameters<Codebase["page"]>[0];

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

function blockOf(hit: Hit, codebase: Codebase): string {
  const { snippets, moreLines } = hit;
  const rest = snippets.slice(SHOWN_LINES).map(({ line }) => line);
  const numbers = rest.slice(0, NUMBERED_LINES).join(" ") + (rest.length > NUMBERED_LINES ? " …" : "");
  const more = rest.length + (moreLines ?? 0);
  return [
    shownPath(codebase.pathOf(hit)) + (hit.match === "typo" ? "  [typo]" : ""),
    ...snippets
      .slice(0, SHOWN_LINES)
      .sort((a, b) => a.line - b.line)
      .map(snippetLine),
    ...(more > 0 ? [`[+${counted(more, "line")}${numbers && `: ${numbers}`}]`] : []),
  ].join("\n");
}

/** What was cut within the files that are shown. */
function cutNotes(kind: Kind, { hits }: NotedPage): string[] {
  const hasMore = hits.some(({ snippets, moreLines }) => moreLines || snippets.length > SHOWN_LINES);
  const hasLong = hits.some(({ snippets }) => snippets.some(({ text }) => text.trim().length > LINE_CHARS));
  const remedy = kind === "search" ? "raise snippets, or grep with a path" : "read them, or grep with a path";
  return [...(hasMore ? [`+lines are truncated; ${remedy}`] : []), ...(hasLong ? [LONG_LINES] : [])];
}

function summaryOf({ total, hits, next }: NotedPage): string {
  const all = total.direct + (total.typo ?? 0);
  if (all === 0) return "no matches";
  const shown = hits.length < all ? `${grouped(hits.length)} of ${counted(all, "file")}` : counted(all, "file");
  if (!next) return shown;
  return hits.length < all
    ? `truncated: ${shown}; for more, repeat with cursor ${next}`
    : `${shown}; for any with typos, repeat with cursor ${next}`;
}

export async function pageAnswer(
  kind: Kind,
  text: string,
  question: PageQuestion,
  codebase: Codebase,
  signal: AbortSignal,
): Promise<string> {
  const page = await codebase.page(kind, text, question, signal);
  const blocks = page.hits.map((hit) => blockOf(hit, codebase));
  const limit = countFitting(blocks);
  // Only a page that ends where the answer does has a cursor that skips nothing.
  if (limit < blocks.length) return pageAnswer(kind, text, { ...question, limit }, codebase, signal);
  let nearest: string[] = [];
  if (blocks.length === 0 && (kind === "search" || kind === "match"))
    nearest = await nearestNotes(codebase, text, signal);
  if (blocks.length === 0 && kind === "files" && BARE_PATH.test(text))
    nearest = await nearestPaths(codebase, text, signal);
  const notes = [
    ...correctionNotes(page),
    ...(page.notices ?? []),
    ...nearest,
    ...omissionNotes(page.omissions),
    ...cutNotes(kind, page),
  ];
  return answerOf(blocks, notes, summaryOf(page));
}
