import type { Position, Snippet } from "../../model/page.ts";
import { CR, LF } from "../../regex/char-set.ts";
import type { StructuralMatch } from "../../syntax/structural/types.ts";
import { pathFromBytes } from "../../text/paths.ts";
import { snippetOf } from "../search/page/snippet.ts";

/** More on each side of a match's start than a snippet shows. A minified line is not decoded once for each match. */
const REACH_BYTES = 2000;

/** Gives the positions of offsets, and is quick where each is near the last. */
function locatorOf(text: Buffer): (offset: number) => Position & { readonly lineEnd: number } {
  const endOfLine = (from: number): number => text.indexOf(LF, from) + 1 || text.length + 1;
  let [line, start, next] = [1, 0, endOfLine(0)];
  return (offset) => {
    for (; offset >= next; line++) [start, next] = [next, endOfLine(next)];
    for (; offset < start; line--) [start, next] = [start < 2 ? 0 : text.lastIndexOf(LF, start - 2) + 1, start];
    return { line, column: offset - start + 1, offset, lineEnd: next - (text[next - 2] === CR ? 2 : 1) };
  };
}

const wellFormed = (bytes: Buffer): string => pathFromBytes(bytes).toWellFormed();

/** For each match, the line on which it starts. */
export function snippetsOf(text: Buffer, matches: readonly StructuralMatch[]): Snippet[] {
  const locate = locatorOf(text);
  return matches.map(({ start, end, captures, ruleId, message }) => {
    const { lineEnd, ...first } = locate(start);
    const { lineEnd: _, ...last } = locate(end);
    const from = Math.max(start - first.column + 1, start - REACH_BYTES);
    const to = Math.min(lineEnd, start + REACH_BYTES);
    const unitsBefore = (offset: number): number => pathFromBytes(text.subarray(from, Math.min(offset, to))).length;
    return {
      ...snippetOf(first.line, text.subarray(from, to), () => [[unitsBefore(start), unitsBefore(end)]]),
      column: first.column,
      node: {
        start: first,
        end: last,
        text: wellFormed(text.subarray(start, end)),
        captures: Object.fromEntries(Object.entries(captures).map(([name, value]) => [name, value.toWellFormed()])),
        ...(ruleId !== undefined && { rule: ruleId }),
        ...(message && { message: message.toWellFormed() }),
      },
    };
  });
}
