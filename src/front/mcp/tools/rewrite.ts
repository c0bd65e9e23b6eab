import { type LeftMatches, PROTECTED_KINDS } from "../../../model/preview.ts";
import { counted } from "../../cli/format.ts";
import { askNoted } from "../codebase.ts";
import { answerOf, countFitting, omissionNotes, RESULT_CHARS } from "./answer.ts";
import { nearestNotes } from "./nearest.ts";
import { position, text, tool } from "./tool.ts";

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
  async answer({ offset = 0, ...question }, codebase, signal) {
    const { diffs, files, edits, nested, refused, left, omissions, notices } = await askNoted(
      codebase,
      "rewrite",
      question,
      signal,
    );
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
      ...(files + refused.length + left.length === 0 ? await nearestNotes(codebase, question.q, signal) : []),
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
