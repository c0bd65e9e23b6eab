// The tools that look into one file.

import { DowseError } from "../../../base/errors.ts";
import { counted } from "../../cli/format.ts";
import { answerOf, clipped, countFitting, omissionNotes, RESULT_CHARS } from "./answer.ts";
import { orNearest } from "./nearest.ts";
import { fullNameOf, kindOf, linesOf } from "./pages.ts";
import { path, position, tool } from "./tool.ts";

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
  async answer({ path: given, from = 1, to = Number.POSITIVE_INFINITY, branches }, codebase, signal) {
    if (to < from) throw new DowseError("bad-argument", `to (${to}) is before from (${from}); both are line numbers`);
    const reading = codebase.ask("lines", { path: given, from, to: Math.min(to, from + MAX_LINES), branches, signal });
    const { lines, lineCount } = await orNearest(reading, given, codebase, signal);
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
  async answer({ path: given, from = 1, branches }, codebase, signal) {
    const outlining = codebase.ask("outline", { path: given, branches, signal });
    const { definitions: all, omissions } = await orNearest(outlining, given, codebase, signal);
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
