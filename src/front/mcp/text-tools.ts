// The tools that answer with lines, definitions or diffs.

import { DowseError } from "../../base/errors.ts";
import { type LeftMatches, PROTECTED_KINDS } from "../../model/preview.ts";
import { patternOf } from "../../ops/grep/options.ts";
import type { Asked } from "../../ops/operation.ts";
import type { ArgumentsOf } from "../../ops/table.ts";
import { compileMatcher, type Matcher } from "../../regex/matcher.ts";
import { counted } from "../cli/format.ts";
import {
  answerOf,
  clipped,
  countFitting,
  nearestNotes,
  omissionNotes,
  orNearest,
  RESULT_CHARS,
  shownPath,
} from "./answer.ts";
import { fullNameOf, kindOf, LINE_CHARS, LONG_LINES, linesOf } from "./page-tools.ts";
import { bounded, path, position, type ToolCall, text, tool } from "./tool.ts";

function aroundMatch(text: string, matcher: Matcher): string {
  const bytes = Buffer.from(text);
  const [start = 0] = matcher.spans(bytes, 0, bytes.length);
  return clipped(text, LINE_CHARS, bytes.toString("utf8", 0, start).length);
}

async function grepAnswer(question: Asked<Omit<ArgumentsOf<"grep">, "q">>, call: ToolCall): Promise<string> {
  const { q: pattern } = question;
  const page = call.ask("grep", { ...question, q: [pattern], hidden: true });
  const { files, omissions, notices, next } = await (question.below ? orNearest(page, question.below, call) : page);
  let matcher: Matcher | undefined;
  const shown = (text: string): string => {
    if (text.trim().length <= LINE_CHARS) return text.trim();
    matcher ??= compileMatcher(patternOf(pattern, question));
    return aroundMatch(text, matcher).trim();
  };
  const blocks = files.flatMap((file) =>
    file.lines.map(
      ({ line, text }, i) => `${i === 0 ? `${shownPath(call.pathOf(file))}\n` : ""}${line}: ${shown(text)}`,
    ),
  );
  const limit = countFitting(blocks);
  if (limit < blocks.length) return grepAnswer({ ...question, limit }, call);
  // After a scan there is no index to ask for names.
  const nearest = blocks.length === 0 && notices.length === 0 ? await nearestNotes(call, pattern) : [];
  const found =
    blocks.length > 0 ? `${counted(blocks.length, "line")} in ${counted(files.length, "file")}` : "no matches";
  const last = next ? `truncated after ${found}; narrow it, or repeat with cursor ${next}` : found;
  const notes = [...notices, ...nearest, ...omissionNotes(omissions), ...(matcher ? [LONG_LINES] : [])];
  return answerOf(blocks, notes, last);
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

const LONG_LINE_CHARS = 2000;
/** No more fit, even if all are empty. */
const MAX_LINES = Math.ceil(RESULT_CHARS / 4);

const file = path("As other answers give it");

export const readTool = tool({
  name: "read",
  description:
    "Reads lines of an indexed file, as it is now. Get the range of a definition from definitions or outline.",
  operation: "lines",
  own: { path: file },
  async answer({ path: given, from = 1, to = Number.POSITIVE_INFINITY, branches }, call) {
    if (to < from) throw new DowseError("bad-argument", `to (${to}) is before from (${from}); both are line numbers`);
    const reading = call.ask("lines", { path: given, from, to: Math.min(to, from + MAX_LINES), branches });
    const { lines, lineCount } = await orNearest(reading, given, call);
    if (lines.length === 0) return answerOf([], [], `the file has ${counted(lineCount, "line")} of text`);
    const blocks = lines.map((text, i) => `${from + i}: ${clipped(text, LONG_LINE_CHARS)}`);
    const count = countFitting(blocks);
    const last = from + count - 1;
    const hasLong = lines.slice(0, count).some((text) => text.length > LONG_LINE_CHARS);
    const range = `lines ${from}-${last} of ${lineCount}`;
    return answerOf(
      blocks.slice(0, count),
      hasLong ? [`lines are truncated at ${LONG_LINE_CHARS} characters; grep shows the text around a match`] : [],
      last < Math.min(to, lineCount) ? `truncated: ${range}; for more, repeat with from ${last + 1}` : range,
    );
  },
});

export const outlineTool = tool({
  name: "outline",
  description: "All that a file defines, in order, each with its lines and kind. Much shorter than reading the file.",
  operation: "outline",
  own: { path: file, from: position(1, "Only definitions from this line on") },
  async answer({ path: given, from = 1, branches }, call) {
    const outlining = call.ask("outline", { path: given, branches });
    const { definitions: all, omissions } = await orNearest(outlining, given, call);
    const wanted = all.filter((definition) => definition.line >= from);
    const blocks = wanted.map((definition) => `${linesOf(definition)} ${kindOf(definition)} ${fullNameOf(definition)}`);
    const count = countFitting(blocks);
    if (all.length === 0)
      return answerOf([], omissionNotes(omissions), "no definitions, or none are found in its language; use read");
    if (count === blocks.length) return answerOf(blocks, [], counted(count, "definition"));
    const next = Math.max(wanted[count].line, wanted[0].line + 1);
    const last = `truncated: ${count} of ${counted(blocks.length, "definition")}; for more, repeat with from ${next}`;
    const passed = wanted.slice(count).filter((definition) => definition.line < next).length;
    const notes =
      passed > 0 ? [`${counted(passed, "more definition")} on line ${next - 1}; ask definitions by name`] : [];
    return answerOf(blocks.slice(0, count), notes, last);
  },
});

/** As much of a diff as fits an answer, from an offset on, and where that ends: with a line, unless the line is too long. */
function pieceOf(diff: string, offset: number): { text: string; end: number } {
  const limit = offset + RESULT_CHARS;
  const lineEnd = diff.lastIndexOf("\n", limit - 1) + 1;
  const splitsPair = (diff.codePointAt(limit - 1) ?? 0) > 0xffff;
  const end = diff.length <= limit ? diff.length : lineEnd > offset ? lineEnd : limit - Number(splitsPair);
  return { text: diff.slice(offset, end).replace(/\n$/, ""), end };
}

function leftNotes(left: readonly LeftMatches[]): string[] {
  const places = left.map(({ path, reason, lines }) => ({ path: [path, ...lines.slice(0, 1)].join(":"), reason }));
  const isProtected = ({ reason }: { reason: string }): boolean => PROTECTED_KINDS.some((kind) => kind === reason);
  return [
    ...omissionNotes(places.filter(isProtected), "left unless `where` names them"),
    ...omissionNotes(
      places.filter((place) => !isProtected(place)),
      "not renamed outside code and comments",
    ),
  ];
}

export const rewriteTool = tool({
  name: "rewrite_diff",
  description:
    "Shows the unified diff of a search and replace across the code. It changes nothing: apply it yourself, or run `dowse rewrite [--regex|--word|--rename] PATTERN REPLACEMENT --write`.",
  operation: "rewrite",
  names: { q: "pattern" },
  own: {
    q: text("What to replace").min(1),
    offset: position(0, "Characters of the first file's diff to pass over, to go on"),
  },
  async answer({ offset = 0, ...question }, call) {
    const { diffs, files, edits, nested, refused, left, omissions, notices } = await call.ask("rewrite", question);
    const pieces = diffs.map(({ diff }, i) => pieceOf(diff, i === 0 ? offset : 0));
    const blocks = pieces.map(({ text }, i) => (diffs[i].repo ? `[in ${diffs[i].repo}]\n${text}` : text));
    // Only the first diff is ever shown in part.
    const cut = pieces.findIndex(({ end }, i) => end < diffs[i].diff.length);
    const count = Math.min(countFitting(blocks), cut < 0 ? blocks.length : Math.max(1, cut));
    const next = (question.skip ?? 0) + count;
    const endsInLine = cut === 0 && diffs[0].diff[pieces[0].end - 1] !== "\n";
    const notes = [
      ...(endsInLine ? ["the last line goes on in the next answer"] : []),
      ...notices,
      ...(files + refused.length + left.length === 0 ? await nearestNotes(call, question.q) : []),
      ...(nested > 0 ? [`not replaced, as each lies in another match: ${nested}`] : []),
      ...omissionNotes(refused, "left unchanged"),
      ...leftNotes(left),
      ...omissionNotes(omissions),
    ];
    const all = `${counted(edits, "edit")} in ${counted(files, "file")}, none written`;
    const onward = `skip ${next}${offset > 0 ? " and offset 0" : ""}`;
    const last =
      cut === 0
        ? `truncated inside a diff: ${all}; for the rest, repeat with offset ${pieces[0].end}`
        : next < files
          ? `truncated: ${all}; for more, repeat with ${onward}`
          : all;
    if (cut === 0 && next < files) notes.push(`to pass over the rest of this file, repeat with ${onward}`);
    return answerOf(blocks.slice(0, count), notes, last);
  },
});
