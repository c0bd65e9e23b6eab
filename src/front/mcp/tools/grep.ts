import { z } from "zod";
import { patternOf } from "../../../ops/grep/options.ts";
import { compileMatcher, type Matcher } from "../../../regex/matcher.ts";
import { counted } from "../../cli/amounts.ts";
import type { Codebase, GrepQuestion } from "../codebase.ts";
import { answerOf, clipped, countFitting, omissionNotes, shownPath } from "./answer.ts";
import { nearestNotes, orNearest } from "./nearest.ts";
import { LINE_CHARS, LONG_LINES } from "./pages.ts";
import { count, flag, line, paging, path, text, tool } from "./tool.ts";

function aroundMatch(text: string, matcher: Matcher): string {
  const bytes = Buffer.from(text);
  const [start = 0] = matcher.spans(bytes, 0, bytes.length);
  return clipped(text, LINE_CHARS, bytes.toString("utf8", 0, start).length);
}

async function grepAnswer(
  pattern: string,
  question: GrepQuestion,
  codebase: Codebase,
  signal: AbortSignal,
): Promise<string> {
  const page = codebase.grep(pattern, question, signal);
  const {
    files,
    omissions,
    notices = [],
    next,
  } = await (question.below ? orNearest(page, question.below, codebase, signal) : page);
  let matcher: Matcher | undefined;
  const shown = (text: string): string => {
    if (text.trim().length <= LINE_CHARS) return text.trim();
    matcher ??= compileMatcher(patternOf(pattern, question));
    return aroundMatch(text, matcher).trim();
  };
  const blocks = files.flatMap((file) =>
    file.lines.map(
      ({ line, text }, i) => `${i === 0 ? `${shownPath(codebase.pathOf(file))}\n` : ""}${line}: ${shown(text)}`,
    ),
  );
  const limit = countFitting(blocks);
  if (limit < blocks.length) return grepAnswer(pattern, { ...question, limit }, codebase, signal);
  // After a scan there is no index to ask for names.
  const nearest = blocks.length === 0 && notices.length === 0 ? await nearestNotes(codebase, pattern, signal) : [];
  const found =
    blocks.length > 0 ? `${counted(blocks.length, "line")} in ${counted(files.length, "file")}` : "no matches";
  const last = next ? `truncated after ${found}; narrow it, or repeat with cursor ${next}` : found;
  return answerOf(
    blocks,
    [...notices, ...nearest, ...omissionNotes(omissions), ...(matcher ? [LONG_LINES] : [])],
    last,
  );
}

export const grep = tool(
  "grep",
  "Every line that matches a regex in ripgrep's syntax, in path order. Case-sensitive, and corrects nothing. For exhaustive lists and exact text; to find something by name, use search.",
  {
    pattern: text("Matched against one line at a time"),
    path: path("Only this file or directory").optional(),
    globs: z.array(z.string().max(1000)).max(20).optional().describe("Only such files: *.go, !*_test.go, src/api/**"),
    ignoreCase: z.boolean().optional(),
    fixedStrings: flag("The pattern is plain text"),
    word: flag("Whole words only"),
    maxCount: line("Most lines per file; 1 lists the files"),
    limit: count(100, 1000, "Most lines"),
    cursor: paging(1).cursor,
  },
  ({ pattern, path: below, ...question }, ...rest) => grepAnswer(pattern, { ...question, below }, ...rest),
);
