// Turns matches into selected lines and their context: line by line, or for a multiline pattern in a whole text.
import { NUL } from "../../regex/char-set.ts";
import { countLines } from "../../regex/lines.ts";
import type { Matcher } from "../../regex/matcher.ts";
import type { Emitter, SearcherOptions } from "./sink.ts";
import type { LineEnds, Submatches } from "./submatches.ts";

/** Selects the matching lines of one text and their context, a range of whole lines at a time. */
export class LineSelector {
  /** How far the search had come when it ended early. */
  position = 0;
  readonly #matcher: Matcher;
  readonly #options: SearcherOptions;
  readonly #ends: LineEnds;
  readonly #emitter: Emitter;
  #count = 0;
  #afterLeft = 0;

  constructor(matcher: Matcher, options: SearcherOptions, ends: LineEnds, emitter: Emitter) {
    this.#matcher = matcher;
    this.#options = options;
    this.#ends = ends;
    this.#emitter = emitter;
  }

  /** Searches `bytes[from, to)`. False if the rest of the text need not be read. */
  search(bytes: Buffer, from: number, to: number): boolean {
    const found = this.#matcher.matchingLines(bytes, from, to);
    if (found.length === 0 && this.#skipsToHits()) return true;
    // The sink may call the matcher, which would overwrite its answer.
    const hits = found.slice();
    const firstLine = this.#emitter.lineAt(bytes, from);
    this.position = from;
    for (let at = from, next = 0; at < to && !this.#isOver(); ) {
      if (this.#skipsToHits()) {
        if (next === hits.length) break;
        at = hits[next];
        this.#emitter.setLine(at, firstLine + hits[next + 2]);
      }
      const isHit = next < hits.length && hits[next] === at;
      const end = isHit ? hits[next + 1] : this.#ends.endOfLine(bytes, at, to);
      if (isHit) next += 3;
      if (!this.#visit(bytes, at, end, isHit !== this.#options.invert)) return false;
      at = end;
    }
    return !this.#isOver();
  }

  #skipsToHits(): boolean {
    const { invert, passthru, stopOnNonmatch } = this.#options;
    return this.#afterLeft === 0 && !invert && !passthru && !(stopOnNonmatch && this.#count > 0);
  }

  #isOver(): boolean {
    return this.#count >= this.#options.maxCount && this.#afterLeft === 0 && !this.#options.passthru;
  }

  #visit(bytes: Buffer, start: number, end: number, isSelected: boolean): boolean {
    const { maxCount, after, passthru, stopOnNonmatch } = this.#options;
    const emitter = this.#emitter;
    if (isSelected && this.#count < maxCount) {
      this.#count++;
      this.#afterLeft = after;
      if (!emitter.emitBefore(bytes, start)) return false;
      this.position = end;
      return emitter.emit(bytes, start, end, true);
    }
    // Past the limit, ripgrep still marks a match within the trailing context as one, except in these modes.
    const isMatch = isSelected && !passthru && !stopOnNonmatch && this.#ends.byte !== NUL;
    if (isMatch || stopOnNonmatch) this.position = end;
    if (this.#afterLeft > 0 || passthru) {
      this.#afterLeft = Math.max(this.#afterLeft - 1, 0);
      if (!emitter.emit(bytes, start, end, isMatch)) return false;
    }
    return !(stopOnNonmatch && this.#count > 0);
  }
}

/** Selects the lines that multiline matches touch, and their context, in a whole text. */
export function selectMultiline(
  text: Buffer,
  submatches: Submatches,
  { invert, after, passthru, maxCount }: SearcherOptions,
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
