import { countLines } from "../../regex/lines.ts";
import type { Emitter } from "./emitter.ts";
import type { LineEnds } from "./line-ends.ts";
import type { SearchOptions } from "./sink.ts";
import type { Submatches } from "./submatches.ts";

/** Selects the lines that multiline matches touch, and their context, in a whole text. */
export function selectMultiline(
  text: Buffer,
  submatches: Submatches,
  { invert, after, passthru, maxCount }: SearchOptions,
  emitter: Emitter,
): void {
  const { ends, matcher } = submatches;
  const spans = submatches.enter(text);
  const touched = touchedLines(text, spans.slice(0, 2 * maxCount), ends);
  const blocks = invert ? [0, ...touched, text.length] : touched;
  let afterLeft = 0;
  // Past the limit, a line of trailing context that matches by itself is still marked as a match.
  const isOverLimit = spans.length > 2 * maxCount && !passthru && !invert;
  const emitAfter = (limit: number): boolean => {
    for (; (passthru || afterLeft > 0) && emitter.visited < limit; afterLeft--) {
      const start = emitter.visited;
      const end = ends.endOfLine(text, start, limit);
      const isMatch = isOverLimit && matcher.spans(text, start, ends.endOfText(text, start, end)).length > 0;
      if (!emitter.emit(text, start, end, isMatch)) return false;
    }
    return true;
  };
  const emitBlock = (start: number, end: number): boolean =>
    invert
      ? emitter.emitEach(text, start, end, true)
      : emitter.emit(text, start, end, true, countLines(text, start, end, ends.byte));
  for (let i = 0; i < blocks.length; i += 2) {
    const [start, end] = [blocks[i], blocks[i + 1]];
    if (start === end) continue;
    if (!(emitAfter(start) && emitter.emitBefore(text, start) && emitBlock(start, end))) return;
    afterLeft = after;
  }
  emitAfter(text.length);
}

/** The runs of whole lines that these matches touch, as pairs of offsets. Neighbouring runs are joined. */
function touchedLines(text: Buffer, spans: readonly number[], ends: LineEnds): number[] {
  const runs: number[] = [];
  let runEnd = -1;
  for (let i = 0; i < spans.length; i += 2) {
    const last = Math.max(spans[i], spans[i + 1] - 1);
    if (last < runEnd) continue;
    const start = ends.startOfLine(text, spans[i], Math.max(runEnd, 0));
    const end = ends.endOfLine(text, last, text.length);
    if (start === runEnd) runs[runs.length - 1] = end;
    else runs.push(start, end);
    runEnd = end;
  }
  return runs;
}
