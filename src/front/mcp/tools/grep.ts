import { patternOf } from "../../../ops/grep/options.ts";
import type { ArgumentsOf } from "../../../ops/table.ts";
import { compileMatcher, type Matcher } from "../../../regex/matcher.ts";
import { counted } from "../../cli/format.ts";
import type { Codebase } from "../codebase.ts";
import { askNoted } from "../codebase.ts";
import { answerOf, clipped, countFitting, omissionNotes, shownPath } from "./answer.ts";
import { nearestNotes, orNearest } from "./nearest.ts";
import { LINE_CHARS, LONG_LINES } from "./pages.ts";
import { bounded, path, text, tool } from "./tool.ts";

function aroundMatch(text: string, matcher: Matcher): string {
  const bytes = Buffer.from(text);
  const [start = 0] = matcher.spans(bytes, 0, bytes.length);
  return clipped(text, LINE_CHARS, bytes.toString("utf8", 0, start).length);
}

async function grepAnswer(
  question: Omit<ArgumentsOf<"grep">, "q"> & { readonly q: string },
  codebase: Codebase,
  signal: AbortSignal,
): Promise<string> {
  const { q: pattern } = question;
  const page = askNoted(codebase, "grep", { ...question, q: [pattern], hidden: true }, signal);
  const { files, omissions, notices, next } = await (question.below
    ? orNearest(page, question.below, codebase, signal)
    : page);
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
  if (limit < blocks.length) return grepAnswer({ ...question, limit }, codebase, signal);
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

export const grepTool = tool({
  name: "grep",
  description:
    "Every line that matches a regex in ripgrep's syntax, in path order. Case-sensitive, and corrects nothing. For exhaustive lists and exact text; to find something by name, use search.",
  operation: "grep",
  names: { q: "pattern", below: "path" },
  own: {
    q: text("Matched against one line at a time"),
    below: path("Only this file or directory").optional(),
    limit: bounded(100, 1000, "Most lines"),
  },
  answer: grepAnswer,
});
