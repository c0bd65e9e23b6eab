import { z } from "zod";
import { counted } from "../../commands/amounts.ts";
import { PREVIEW_MODES } from "../../model/preview.ts";
import { answerOf, clipped, countFitting, omissionNotes, RESULT_CHARS } from "./answer.ts";
import { lang, where } from "./finding.ts";
import { nearestNotes } from "./nearest.ts";
import { text, tool } from "./tool.ts";

const LINE_CHARS = 500;
const CUT = `[this diff is truncated at ${RESULT_CHARS} characters, or ${LINE_CHARS} a line, and will not apply; \`dowse rewrite\` prints all of it]`;

/** A file's diff, with what is too long cut and said to be. */
function shown(diff: string, repo: string | undefined): string {
  const whole = diff.replace(/\n$/, "").split("\n");
  const lines = whole.map((line) => clipped(line, LINE_CHARS));
  const count = Math.min(lines.length, countFitting(lines));
  const isCut = count < whole.length || whole.some(({ length }) => length > LINE_CHARS);
  return [...(repo ? [`[in ${repo}]`] : []), ...lines.slice(0, count), ...(isCut ? [CUT] : [])].join("\n");
}

export const rewriteDiff = tool(
  "rewrite_diff",
  "Shows the unified diff of a search and replace across the code. It changes nothing: apply it yourself, or run `dowse rewrite [--regex|--word|--rename] PATTERN REPLACEMENT --write`.",
  {
    pattern: text("What to replace").min(1),
    replacement: text("May use the pattern's $A or $1"),
    mode: z
      .enum(PREVIEW_MODES)
      .default("structural")
      .describe("structural: as match. word: exactly this whole word. rename: every style of a name"),
    lang,
    where,
    skip: z
      .int()
      .min(0)
      .max(2 ** 31)
      .optional()
      .describe("Files to pass over, to go on"),
  },
  async ({ pattern, ...question }, codebase, signal) => {
    const { diffs, files, edits, nested, refused, omissions, notices } = await codebase.preview(
      pattern,
      question,
      signal,
    );
    const blocks = diffs.map(({ diff, repo }) => shown(diff, repo));
    const count = countFitting(blocks);
    const next = (question.skip ?? 0) + count;
    const notes = [
      ...notices,
      ...(files === 0 && refused.length === 0 ? await nearestNotes(codebase, pattern, signal) : []),
      ...(nested > 0 ? [`not replaced, as each lies in another match: ${nested}`] : []),
      ...omissionNotes(refused, "left unchanged"),
      ...omissionNotes(omissions),
    ];
    const hasCut = blocks.slice(0, count).some((block) => block.endsWith(CUT));
    const all = `${counted(edits, "edit")} in ${counted(files, "file")}, none written${hasCut ? ", not all shown" : ""}`;
    return answerOf(
      blocks.slice(0, count),
      notes,
      next < files ? `truncated: ${all}; for more, repeat with skip ${next}` : all,
    );
  },
);
